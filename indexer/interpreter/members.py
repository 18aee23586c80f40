"""Finds a member along a class's resolution order, and binds it as the descriptor protocol does."""

from functools import partial

from indexer.interpreter.context import Context
from indexer.interpreter.hierarchy import OBJECT, ancestry, is_standard_class, standard_ancestry, type_of
from indexer.interpreter.known import fingerprint, may_be_missing, resolve_pending
from indexer.interpreter.models import ATTRIBUTES, MODELS
from indexer.interpreter.values import (
    MISSING,
    Class,
    Either,
    External,
    Function,
    Instance,
    Native,
    Partial,
    Unknown,
    Value,
    either,
    present,
)
from indexer.workspace.library import Library

# The standard classes' methods that take no instance.
_STANDARD_BINDINGS = {"__new__": "static", "__init_subclass__": "class", "fromkeys": "class", "cwd": "class"}


class ClassMembers(Context):
    """The layer that looks in classes. A standard class's members are the models that are named after them."""

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._standard_members: dict[tuple[str, str], Value] = {}

    def special(self, owner: Value, name: str) -> Value:
        cls = type_of(owner)
        if isinstance(cls, Unknown):
            return self.unknown(owner, via=name)
        return self.bind_member(self.in_class(cls, name), owner, cls)

    def descriptor_method(self, member: Value, name: str) -> Value:
        """Return a method such as `__get__` of a member that is an instance of a class that we read, or MISSING."""
        if isinstance(member, Instance) and isinstance(member.of, Class):
            return self.special(member, name)
        return MISSING

    def in_class(self, cls: Value, name: str, after: Class | None = None) -> Value:
        """Return a member of a class or of its ancestors, not yet bound, or MISSING. `after` is as for `super`."""
        order = ancestry(cls)
        if after is not None and after in order:
            order = order[order.index(after) + 1 :]
        conditional: list[Value] = []  # members that are defined under a guard, so that the search goes on
        passed_unread_base = False
        for base in order:
            if type(base) is Class:
                names = base.scope.names
                member = self.read(names, name) if name in names.entries else MISSING
                if member is MISSING:
                    member = base.generated.get(name, MISSING)
                passed_unread_base |= names.gap is not None
                if member is MISSING:
                    continue
            else:
                member = self._in_standard_class(base, name)
                passed_unread_base = passed_unread_base or not is_standard_class(base)
                if passed_unread_base and name == "__init__":
                    break  # a constructor that we do not read need not hand on to the next class
            if not may_be_missing(member):
                member = resolve_pending(member)
                return either([*conditional, member]) if conditional else member
            if member is not MISSING:
                conditional.append(present(member))

        member = self._in_standard_class(OBJECT, name)
        if member is MISSING and passed_unread_base:
            member = Unknown(f"{name} may come from a base outside the tree", key=(fingerprint(cls), name))
        return either([*conditional, member]) if conditional else member

    def _in_standard_class(self, base: Value, name: str) -> Value:
        if not isinstance(base, External):
            return MISSING
        member = self._standard_members.get((base.name, name))
        if member is None:
            member = self._modelled_member(base, name)
            self._standard_members[base.name, name] = member
        return member

    def _modelled_member(self, base: External, name: str) -> Value:
        class_names = [OBJECT.name] if base == OBJECT else standard_ancestry(base)
        for class_name in class_names:
            if method := MODELS.get(f"{class_name}.{name}"):
                return Native(partial(method.run, self), binding=_STANDARD_BINDINGS.get(name, "instance"))
            if getter := ATTRIBUTES.get(f"{class_name}.{name}"):
                return Native(partial(getter.run, self), binding="property")
        return MISSING

    def bind_member(self, member: Value, instance: Value, cls: Value) -> Value:
        """Return what a member of a class gives as an attribute: a bound method, a property's value, or itself.

        `instance` is MISSING where the member is taken from the class.
        """
        if isinstance(member, (Function, Native)):
            if member.binding == "class":
                return Partial(member, [cls], is_method=True)
            if member.binding == "static" or instance is MISSING:
                return member
            if member.binding == "instance":
                return Partial(member, [instance], is_method=True)
            return self.call(member, [instance])  # a property
        if isinstance(member, Either):
            return either([self.bind_member(option, instance, cls) for option in member.options], member.key)
        getter = self.descriptor_method(member, "__get__")
        if isinstance(getter, Partial):
            return self.call(getter, [None if instance is MISSING else instance, cls])
        return member
