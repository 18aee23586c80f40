"""Attributes: where Python looks for one on each kind of value, and how it binds what it finds."""

from abc import abstractmethod
from functools import partial

from indexer.interpreter.context import Context
from indexer.interpreter.hierarchy import (
    FROZEN,
    OBJECT,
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
from indexer.interpreter.models import ATTRIBUTES, MODELS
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
    Module,
    Native,
    OutsideAttribute,
    Partial,
    Super,
    Unknown,
    Value,
    either,
    present,
)
from indexer.workspace.library import Library

_MAX_NAME = 1000
_BINDINGS = {"__new__": "static", "__init_subclass__": "class", "fromkeys": "class", "cwd": "class"}


def _classes_behind(owner: Value) -> list[Value]:
    """Those that an attribute may come from. For a class, these are its ancestors and its metaclass's."""
    if isinstance(owner, Super):
        owner = owner.receiver
    own = ancestry(owner) if isinstance(owner, Class | External) else []
    return [*own, *ancestry(type_of(owner)), OBJECT]


def _may_be_standard(owner: Value, name: str) -> bool:
    """Whether the standard library gives it such an attribute, of which we have no model."""
    outside = [cls for cls in _classes_behind(owner) if isinstance(cls, External)]
    return any(may_define(ancestor, name) for cls in outside for ancestor in (cls.name, *standard_ancestry(cls)))


def _is_cache_method(owner: Value, name: str) -> bool:
    return isinstance(owner, Function) and owner.memo is not None and may_define("functools.cache", name)


def _is_wrapped(owner: Value) -> bool:
    if isinstance(owner, Partial):
        owner = owner.function
    return any(isinstance(it, Class | Function) and it.is_wrapped for it in (owner, *_classes_behind(owner)))


class Attributes(Context):
    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._standard_members: dict[tuple[Value, str], Value] = {}

    @abstractmethod
    def module_attribute(self, module: Module, name: str) -> Value: ...

    def attribute(self, owner: Value, name: str) -> Value:
        value = self.find_attribute(owner, name)
        if value is MISSING and _is_wrapped(owner):
            return self.unknown(owner, via=name)
        if value is MISSING:
            described = owner if isinstance(owner, Class | Function) else type_of(owner)
            title = owner.name if isinstance(owner, Module) else (dotted_name(described) or "it")
            return self.fail("AttributeError", f"{title} does not define {name}", name=name, within=owner)
        if may_be_missing(value):
            self.may_raise()
            return present(value)
        return value

    def find_attribute(self, owner: Value, name: str, *, plainly: bool = False) -> Value:
        owner = resolve_pending(owner)
        if isinstance(owner, Module):
            return self.module_attribute(owner, name)
        if isinstance(owner, External) and not is_standard_class(owner):
            return self._of_outside_name(owner, name)
        if isinstance(owner, Class | Instance) and not plainly and (summary := self.overlay.method(owner, name)):
            return summary
        if isinstance(owner, Either):
            options = [option for option in owner.options if option is not None]
            return either([self.find_attribute(option, name) for option in options], (fingerprint(owner), name))
        if is_outside(owner) and not isinstance(owner, External):
            self.may_raise()
            return OutsideAttribute(why_unknown(owner), key=(fingerprint(owner), name), owner=owner, name=name)
        if isinstance(owner, Super):
            return self._of_super(owner, name)
        if isinstance(owner, Generic):
            parts: dict[str, Value] = {"__args__": tuple(owner.args), "__origin__": owner.base}
            return parts[name] if name in parts else self.find_attribute(owner.base, name)
        if isinstance(owner, Native):
            found = MISSING if owner.wrapped is None else self.find_attribute(owner.wrapped, name)
            return self.unknown() if found is MISSING else found
        if isinstance(owner, Partial) and owner.is_method and name not in ("__self__", "__func__"):
            return self.find_attribute(owner.function, name)
        if isinstance(cls := type_of(owner), Unknown):
            return self.unknown(owner, via=name)
        return self._of_object(owner, cls, name, plainly)

    def _of_super(self, owner: Super, name: str) -> Value:
        is_class = isinstance(owner.receiver, Class) and owner.after in ancestry(owner.receiver)
        cls = owner.receiver if is_class else type_of(owner.receiver)
        found = self._bind(self.in_class(cls, name, owner.after), MISSING if is_class else owner.receiver, cls)
        return self.unknown() if found is MISSING and _may_be_standard(owner, name) else found

    def _of_outside_name(self, owner: External, name: str) -> Value:
        if name == "__name__":
            return owner.name.rpartition(".")[2]
        return self.outside(f"{owner.name}.{name}")

    def outside(self, name: str, *, from_module: bool = False) -> Value:
        if known := ATTRIBUTES.get(name):
            return known.run(self, [], {})
        if self.attempts:
            self.may_raise()
        return External(name, from_module) if len(name) < _MAX_NAME else Unknown()

    def _of_object(self, owner: Value, cls: Value, name: str, plainly: bool) -> Value:
        has_hooks = isinstance(cls, Class) and not plainly
        if has_hooks and isinstance(self.in_class(cls, "__getattribute__"), Function):
            found = self._ask_hook(owner, "__getattribute__", name)
        else:
            found = self._stored(owner, cls, name)
        if found is MISSING and (_may_be_standard(owner, name) or _is_cache_method(owner, name)):
            return self.unknown(owner, via=name)
        if found is MISSING and has_hooks:
            found = self._ask_hook(owner, "__getattr__", name)
        if found is MISSING and isinstance(owner, Instance) and owner.attributes.gap:
            return self.unknown(owner, via=name)
        return found

    def _ask_hook(self, owner: Value, hook: str, name: str) -> Value:
        if (method := self.special(owner, hook)) is MISSING:
            return MISSING
        return self.catching("AttributeError", lambda: self.call(method, [name]))

    def _stored(self, owner: Value, cls: Value, name: str) -> Value:
        """The object's own attribute, unless its class has a data descriptor; or else its class's."""
        own: Value = MISSING
        if isinstance(owner, Class | External):
            own = self._of_class_itself(owner, name)
        elif isinstance(owner, Instance | Function) and owner.attributes:
            own = self.read(owner.attributes, name)
        member = self.in_class(cls, name)
        if own is MISSING or self._takes_stores(member):
            return self._bind(member, owner, cls)
        return either([present(own), self._bind(member, owner, cls)]) if may_be_missing(own) else own

    def _takes_stores(self, member: Value) -> bool:
        if isinstance(member, Function):
            return member.setter is not None
        return (
            isinstance(self.descriptor_method(member, "__set__"), Partial)
            and self.descriptor_method(member, "__get__") is not MISSING
        )

    def _of_class_itself(self, cls: Class | External, name: str) -> Value:
        if name in ("__name__", "__qualname__", "__module__", "__doc__"):  # which are not inherited
            return self.read(cls.scope.names, name) if isinstance(cls, Class) else MISSING
        if name in ("__dict__", "__class__") or f"builtins.type.{name}" in ATTRIBUTES:
            return MISSING
        if name in ("__subclasses__", "mro"):
            return self._bind(self.in_class(External("builtins.type"), name), cls, cls)
        return self._bind(self.in_class(cls, name), MISSING, cls)

    def in_class(self, cls: Value, name: str, after: Class | None = None) -> Value:
        """A member of a class or of its ancestors, not yet bound."""
        order = ancestry(cls)
        if after is not None and after in order:
            order = order[order.index(after) + 1 :]
        doubtful: list[Value] = []
        is_unread = False
        for base in order:
            if isinstance(base, Class):
                value = self.read(base.scope.names, name)
                value = base.generated.get(name, MISSING) if value is MISSING else value
                is_unread |= base.scope.names.gap is not None
            else:
                value = self._in_standard_class(base, name)
                is_unread = is_unread or not is_standard_class(base)
                if is_unread and name == "__init__":  # which need not hand on to the next class
                    break
            if not may_be_missing(value):
                return either([*doubtful, resolve_pending(value)]) if doubtful else resolve_pending(value)
            if value is not MISSING:
                doubtful.append(present(value))
        last = self._in_standard_class(OBJECT, name)
        if last is MISSING and is_unread:
            last = Unknown(f"{name} may come from a base outside the tree", key=(fingerprint(cls), name))
        return either([*doubtful, last]) if doubtful else last

    def _in_standard_class(self, base: Value, name: str) -> Value:
        if not isinstance(base, External):
            return MISSING
        if (member := self._standard_members.get((base, name))) is None:
            member = self._standard_members[base, name] = self._modelled(base, name)
        return member

    def _modelled(self, base: External, name: str) -> Value:
        for cls in [OBJECT.name] if base == OBJECT else standard_ancestry(base):
            if method := MODELS.get(f"{cls}.{name}"):
                return Native(partial(method.run, self), binding=_BINDINGS.get(name, "instance"))
            if getter := ATTRIBUTES.get(f"{cls}.{name}"):
                return Native(partial(getter.run, self), binding="property")
        return MISSING

    def _bind(self, member: Value, instance: Value, cls: Value) -> Value:
        """`instance` is MISSING where the member is taken from the class."""
        if isinstance(member, Function | Native):
            if member.binding == "class":
                return Partial(member, [cls], is_method=True)
            if member.binding == "static" or instance is MISSING:
                return member
            if member.binding == "instance":
                return Partial(member, [instance], is_method=True)
            return self.call(member, [instance])
        if isinstance(member, Either):
            return either([self._bind(option, instance, cls) for option in member.options], member.key)
        if isinstance(getter := self.descriptor_method(member, "__get__"), Partial):
            return self.call(getter, [None if instance is MISSING else instance, cls])
        return member

    def descriptor_method(self, member: Value, name: str) -> Value:
        return self.special(member, name) if isinstance(member, Instance) and isinstance(member.of, Class) else MISSING

    def special(self, owner: Value, name: str) -> Value:
        if isinstance(cls := type_of(owner), Unknown):
            return self.unknown(owner, via=name)
        return self._bind(self.in_class(cls, name), owner, cls)

    def namespace_of(self, owner: Value) -> Dict | None:
        if isinstance(owner, Class | Module):
            return owner.scope.names
        if isinstance(owner, Function):
            home = owner.scope.names
            owner.attributes = owner.attributes or Dict(home.owner, home.born, is_namespace=True)
            return owner.attributes
        return owner.attributes if isinstance(owner, Instance) and not owner.is_opaque else None

    def set_attribute(self, owner: Value, name: str, value: Value, *, plainly: bool = False) -> None:
        owner = primary(owner)
        if isinstance(cls := type_of(owner), Class) and self._set_by_class(owner, cls, name, value, plainly):
            return
        if isinstance(owner, Class | Module):
            owner.scope.definitions.pop(name, None)
        namespace = owner.attributes if isinstance(owner, Instance) else self.namespace_of(owner)
        if namespace is not None:
            self.write(namespace, name, value)

    def _set_by_class(self, owner: Value, cls: Class, name: str, value: Value, plainly: bool) -> bool:
        """Runs the hook or the descriptor that takes over an assignment, and tells whether there is one."""
        hook = "__delattr__" if value is MISSING else "__setattr__"
        # A class may take a builtin for its hook, as in `__setattr__ = dict.__setitem__`.
        if not plainly and defining(cls, hook) and isinstance(self.in_class(cls, hook), Function | Native):
            self.call(self.special(owner, hook), [name] if value is MISSING else [name, value])
            return True
        member = self.in_class(cls, name)
        setter = member.setter if isinstance(member, Function) else self.descriptor_method(member, "__set__")
        if isinstance(setter, Function | Partial) and value is not MISSING:
            self.call(setter, [owner, value])
            return True
        is_property = isinstance(member, Function) and member.binding == "property"
        if self.attempts and (is_property or FROZEN in cls.generated or defining(cls, "__slots__")):
            self.may_raise()
        return False
