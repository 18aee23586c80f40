"""Where Python looks for an attribute on each kind of value, and where an assignment to one lands."""

from abc import abstractmethod

from indexer.interpreter.hierarchy import (
    FROZEN,
    OBJECT,
    TYPE,
    ancestry,
    defining,
    is_standard_class,
    standard_ancestry,
    type_of,
)
from indexer.interpreter.known import (
    dotted_name,
    fingerprint,
    is_outside,
    may_be_missing,
    primary,
    resolve_pending,
    why_unknown,
)
from indexer.interpreter.members import ClassMembers
from indexer.interpreter.models import ATTRIBUTES
from indexer.interpreter.standard_names import may_define
from indexer.interpreter.values import (
    MISSING,
    Class,
    Dict,
    Either,
    External,
    Function,
    Generic,
    Instance,
    List,
    Module,
    Native,
    OutsideAttribute,
    Partial,
    Set,
    Super,
    Unknown,
    Value,
    either,
    present,
)

# A loop can take attributes of an outside name without end.
_MAX_NAME_LENGTH = 1000
_LITERAL_TYPES = frozenset([str, tuple, List, Dict, Set])


def _classes_behind(owner: Value) -> list[Value]:
    """Return the classes that an attribute may come from. For a class, these are its ancestors and its metaclass's."""
    if isinstance(owner, Super):
        owner = owner.receiver
    own = ancestry(owner) if isinstance(owner, (Class, External)) else []
    return [*own, *ancestry(type_of(owner)), OBJECT]


def _may_be_standard(owner: Value, name: str) -> bool:
    """Return whether the standard library may give an object this attribute, although we have no model of it."""
    for cls in _classes_behind(owner):
        if isinstance(cls, External):
            class_names = (cls.name, *standard_ancestry(cls))
            if any(may_define(class_name, name) for class_name in class_names):
                return True
    return False


def _is_cache_method(owner: Value, name: str) -> bool:
    """Return whether this is an attribute, such as `cache_clear`, that `functools.cache` gives a function."""
    return isinstance(owner, Function) and owner.memo is not None and may_define("functools.cache", name)


def _is_wrapped(owner: Value) -> bool:
    """Return whether a decorator that was not followed may have given an object, or its class, more attributes."""
    if isinstance(owner, Partial):
        owner = owner.function
    holders = (owner, *_classes_behind(owner))
    return any(isinstance(holder, (Class, Function)) and holder.is_wrapped for holder in holders)


def _name_for_message(owner: Value) -> str:
    if isinstance(owner, Module):
        return owner.name
    described = owner if isinstance(owner, (Class, Function)) else type_of(owner)
    return dotted_name(described) or "it"


class Attributes(ClassMembers):
    """The layer that gets and sets attributes. `Context` describes its public methods."""

    @abstractmethod
    def module_attribute(self, module: Module, name: str) -> Value:
        """Do `find_attribute` for a module."""

    def attribute(self, owner: Value, name: str) -> Value:
        value = self.find_attribute(owner, name)
        if value is MISSING:
            if _is_wrapped(owner):
                return self.unknown(owner, via=name)
            message = f"{_name_for_message(owner)} does not define {name}"
            return self.fail("AttributeError", message, name=name, within=owner)
        if may_be_missing(value):
            self.may_raise()
            return present(value)
        return value

    def find_attribute(self, owner: Value, name: str, *, plainly: bool = False) -> Value:
        if type(owner) in _LITERAL_TYPES:  # the commonest, which no hook and no stand-in concerns
            return self._of_object(owner, type_of(owner), name, plainly)
        owner = resolve_pending(owner)
        if isinstance(owner, Module):
            return self.module_attribute(owner, name)
        if isinstance(owner, External) and not is_standard_class(owner):
            return self._of_outside_name(owner, name)
        if isinstance(owner, (Class, Instance)) and not plainly:
            stand_in = self.overlay.method(owner, name)
            if stand_in:
                return stand_in
        if isinstance(owner, Either):
            options = [self.find_attribute(option, name) for option in owner.options if option is not None]
            return either(options, (fingerprint(owner), name))
        if is_outside(owner) and not isinstance(owner, External):
            self.may_raise()
            return OutsideAttribute(why_unknown(owner), key=(fingerprint(owner), name), owner=owner, name=name)
        if isinstance(owner, Super):
            return self._of_super(owner, name)
        if isinstance(owner, Generic):
            return self._of_generic(owner, name)
        if isinstance(owner, Native):
            found = MISSING if owner.wrapped is None else self.find_attribute(owner.wrapped, name)
            return self.unknown() if found is MISSING else found
        if isinstance(owner, Partial) and owner.is_method and name not in ("__self__", "__func__"):
            return self.find_attribute(owner.function, name)
        cls = type_of(owner)
        if isinstance(cls, Unknown):
            return self.unknown(owner, via=name)
        return self._of_object(owner, cls, name, plainly)

    def outside(self, name: str, *, from_module: bool = False) -> Value:
        """Return the value of a dotted name outside the tree: that of its model, as for `os.sep`, or an `External`."""
        if getter := ATTRIBUTES.get(name):
            return getter.run(self, [], {})
        if self.attempts:
            self.may_raise()
        return External(name, from_module) if len(name) < _MAX_NAME_LENGTH else Unknown()

    def _of_outside_name(self, owner: External, name: str) -> Value:
        if name == "__name__":
            return owner.name.rpartition(".")[2]
        return self.outside(f"{owner.name}.{name}")

    def _of_generic(self, owner: Generic, name: str) -> Value:
        if name == "__args__":
            return tuple(owner.args)
        if name == "__origin__":
            return owner.base
        return self.find_attribute(owner.base, name)

    def _of_super(self, owner: Super, name: str) -> Value:
        receiver = owner.receiver
        instance: Value
        cls: Value
        if isinstance(receiver, Class) and owner.after in ancestry(receiver):  # as in a class method
            instance = MISSING
            cls = receiver
        else:
            instance = receiver
            cls = type_of(receiver)
        found = self.bind_member(self.in_class(cls, name, owner.after), instance, cls)
        if found is MISSING and _may_be_standard(owner, name):
            return self.unknown()
        return found

    def _of_object(self, owner: Value, cls: Value, name: str, plainly: bool) -> Value:
        """Return an attribute of an object whose class is known, giving that class's hooks their say."""
        uses_hooks = isinstance(cls, Class) and not plainly
        if uses_hooks and isinstance(self.in_class(cls, "__getattribute__"), Function):
            found = self._ask_hook(owner, "__getattribute__", name)
        else:
            found = self._stored(owner, cls, name)
        if found is not MISSING:
            return found

        if _may_be_standard(owner, name) or _is_cache_method(owner, name):
            return self.unknown(owner, via=name)
        if uses_hooks:
            found = self._ask_hook(owner, "__getattr__", name)
        if found is MISSING and isinstance(owner, Instance) and owner.attributes.gap:
            return self.unknown(owner, via=name)
        return found

    def _ask_hook(self, owner: Value, hook: str, name: str) -> Value:
        method = self.special(owner, hook)
        if method is MISSING:
            return MISSING
        return self.catching("AttributeError", lambda: self.call(method, [name]))

    def _stored(self, owner: Value, cls: Value, name: str) -> Value:
        """Return the object's own attribute, unless its class has a data descriptor; or else its class's."""
        own: Value = MISSING
        if isinstance(owner, (Class, External)):
            own = self._of_class_itself(owner, name)
        elif isinstance(owner, (Instance, Function)) and owner.attributes:
            own = self.read(owner.attributes, name)
        member = self.in_class(cls, name)
        if own is MISSING or self._is_data_descriptor(member):
            return self.bind_member(member, owner, cls)
        if may_be_missing(own):
            return either([present(own), self.bind_member(member, owner, cls)])
        return own

    def _is_data_descriptor(self, member: Value) -> bool:
        if isinstance(member, Function):
            return member.setter is not None
        has_setter = isinstance(self.descriptor_method(member, "__set__"), Partial)
        return has_setter and self.descriptor_method(member, "__get__") is not MISSING

    def _of_class_itself(self, cls: Class | External, name: str) -> Value:
        """Return what a class has under a name, or MISSING to leave the answer to its metaclass."""
        if name in ("__name__", "__qualname__", "__module__", "__doc__"):  # which are not inherited
            return self.read(cls.scope.names, name) if isinstance(cls, Class) else MISSING
        if name in ("__dict__", "__class__") or f"builtins.type.{name}" in ATTRIBUTES:
            return MISSING
        if name in ("__subclasses__", "mro"):
            return self.bind_member(self.in_class(TYPE, name), cls, cls)
        return self.bind_member(self.in_class(cls, name), MISSING, cls)

    def namespace_of(self, owner: Value) -> Dict | None:
        if isinstance(owner, (Class, Module)):
            return owner.scope.names
        if isinstance(owner, Function):
            if owner.attributes is None:  # few functions get any, so it is made on demand
                defined_in = owner.scope.names
                owner.attributes = Dict(defined_in.owner, defined_in.born, is_namespace=True)
            return owner.attributes
        if isinstance(owner, Instance) and not owner.is_opaque:
            return owner.attributes
        return None

    def set_attribute(self, owner: Value, name: str, value: Value, *, plainly: bool = False) -> None:
        owner = primary(owner)
        cls = type_of(owner)
        if isinstance(cls, Class) and self._set_by_class(owner, cls, name, value, plainly):
            return
        if isinstance(owner, (Class, Module)):
            owner.scope.definitions.pop(name, None)
        namespace = owner.attributes if isinstance(owner, Instance) else self.namespace_of(owner)
        if namespace is not None:
            self.write(namespace, name, value)

    def _set_by_class(self, owner: Value, cls: Class, name: str, value: Value, plainly: bool) -> bool:
        """Run the hook or the descriptor that takes over an assignment, and return whether there is one."""
        is_deletion = value is MISSING
        hook = "__delattr__" if is_deletion else "__setattr__"
        # A class may take a builtin for its hook, as in `__setattr__ = dict.__setitem__`.
        if not plainly and defining(cls, hook) and isinstance(self.in_class(cls, hook), (Function, Native)):
            args: list[Value] = [name] if is_deletion else [name, value]
            self.call(self.special(owner, hook), args)
            return True

        member = self.in_class(cls, name)
        setter = member.setter if isinstance(member, Function) else self.descriptor_method(member, "__set__")
        if isinstance(setter, (Function, Partial)) and not is_deletion:
            self.call(setter, [owner, value])
            return True

        is_property = isinstance(member, Function) and member.binding == "property"
        if self.attempts and (is_property or FROZEN in cls.generated or defining(cls, "__slots__")):
            self.may_raise()  # each of these can refuse the assignment
        return False
