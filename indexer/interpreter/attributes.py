"""Attributes: where Python looks for one on each kind of value, and how it binds what it finds."""

from abc import abstractmethod
from functools import partial

from indexer.interpreter.context import ATTRIBUTES, MODELS, Context
from indexer.interpreter.hierarchy import (
    OBJECT,
    ancestry,
    is_standard_class,
    outside_ancestors,
    standard_ancestry,
    type_of,
)
from indexer.interpreter.known import dotted_name, fingerprint, is_outside, primary, settled, why
from indexer.interpreter.values import (
    MISSING,
    Class,
    Either,
    External,
    Function,
    Generic,
    Instance,
    Module,
    Native,
    Part,
    Partial,
    Super,
    Unknown,
    Value,
    either,
    present,
)

_MAX_NAME = 1000
_BINDINGS = {"__new__": "static", "__init_subclass__": "class", "fromkeys": "class", "cwd": "class"}
_PARTLY_MODELLED = {f"builtins.{name}" for name in ("str", "int", "float", "bytes", "tuple")} | {"pathlib.Path"}
_UNMODELLED = frozenset(
    "__annotations__ __closure__ __code__ __defaults__ __dir__ __doc__ __eq__ __flags__ __format__ __globals__"
    " __hash__ __kwdefaults__ __ne__ __orig_bases__ __parameters__ __reduce__ __repr__ __slots__ __str__"
    " __traceback__ __cause__ __context__ __abstractmethods__ __dataclass_fields__ errno msg".split()
)


def may_be_missing(value: Value) -> bool:
    return value is MISSING or (isinstance(value, Either) and MISSING in value.options)


class Attributes(Context):
    @abstractmethod
    def module_attribute(self, module: Module, name: str) -> Value: ...

    def attribute(self, owner: Value, name: str) -> Value:
        value = self.find_attribute(owner, name)
        if value is MISSING:
            title = owner.name if isinstance(owner, Module) else (dotted_name(type_of(owner)) or "it")
            return self.fail("AttributeError", f"{title} does not define {name}", name=name, within=owner)
        if type(value) is Either and MISSING in value.options:
            self.may_raise()
            return present(value)
        return value

    def find_attribute(self, owner: Value, name: str, *, plainly: bool = False) -> Value:
        owner = settled(owner)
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
            return Part(why(owner), key=(fingerprint(owner), name), owner=owner, name=name)
        if isinstance(owner, Super):
            is_class = isinstance(owner.receiver, Class) and owner.after in ancestry(owner.receiver)
            cls = owner.receiver if is_class else type_of(owner.receiver)
            return self._bind(self.in_class(cls, name, owner.after), MISSING if is_class else owner.receiver, cls)
        if isinstance(owner, Generic):
            parts: dict[str, Value] = {"__args__": tuple(owner.args), "__origin__": owner.base}
            return parts[name] if name in parts else self.find_attribute(owner.base, name)
        if isinstance(owner, Native):
            return self.unknown() if owner.wrapped is None else self.find_attribute(owner.wrapped, name)
        if isinstance(owner, Partial) and owner.is_method and name not in ("__self__", "__func__"):
            return self.find_attribute(owner.function, name)
        if isinstance(cls := type_of(owner), Unknown):
            return self.unknown(owner, via=name)
        return self._of_object(owner, cls, name, plainly)

    def _of_outside_name(self, owner: External, name: str) -> Value:
        if name == "__name__":
            return owner.name.rpartition(".")[2]
        return self.outside(f"{owner.name}.{name}")

    def outside(self, name: str, *, from_module: bool = False) -> Value:
        if known := ATTRIBUTES.get(name):
            return known(self, None)
        if self.attempts:
            self.may_raise()
        return External(name, from_module) if len(name) < _MAX_NAME else Unknown()

    def _of_object(self, owner: Value, cls: Value, name: str, plainly: bool) -> Value:
        own: Value = MISSING
        if isinstance(owner, Class | External):
            own = self._of_class_itself(owner, name)
        elif isinstance(owner, Instance | Function) and owner.attributes:
            own = self.read(owner.attributes, name)
        if not may_be_missing(own):
            return own
        found = self._bind(self.in_class(cls, name), owner, cls)
        if found is MISSING and not plainly and isinstance(cls, Class):
            fallback = self.special(owner, "__getattr__")
            found = (
                MISSING if fallback is MISSING else self.catching("AttributeError", lambda: self.call(fallback, [name]))
            )
        if found is MISSING and self._may_have_more(owner, cls, name):
            found = self.unknown(owner, via=name)
        return found if own is MISSING else either([present(own), found])

    def _of_class_itself(self, cls: Class | External, name: str) -> Value:
        if name in ("__name__", "__qualname__", "__module__", "__doc__"):  # which are not inherited
            return self.read(cls.scope.names, name) if isinstance(cls, Class) else MISSING
        if name in ("__dict__", "__class__") or f"builtins.type.{name}" in ATTRIBUTES:
            return MISSING
        if name in ("__subclasses__", "mro"):
            return self._bind(self.in_class(External("builtins.type"), name), cls, cls)
        return self._bind(self.in_class(cls, name), MISSING, cls)

    def _may_have_more(self, owner: Value, cls: Value, name: str) -> bool:
        if name in _UNMODELLED or (isinstance(owner, Instance) and owner.attributes.gap):
            return True
        described = owner if isinstance(owner, Class | External) else cls
        return (isinstance(described, External) and not isinstance(owner, Function | Instance | None)) or not (
            _PARTLY_MODELLED.isdisjoint(outside_ancestors(described))
        )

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
                is_unread |= not is_standard_class(base)
                if is_unread and name == "__init__":  # which need not hand on to the next class
                    break
            if not may_be_missing(value):
                return either([*doubtful, settled(value)]) if doubtful else settled(value)
            if value is not MISSING:
                doubtful.append(present(value))
        last = self._modelled(OBJECT.name, name)
        if last is MISSING and is_unread:
            last = Unknown(f"{name} may come from a base outside the tree", key=(fingerprint(cls), name))
        return either([*doubtful, last])

    def _in_standard_class(self, base: Value, name: str) -> Value:
        for ancestor in standard_ancestry(base):
            if (found := self._modelled(ancestor, name)) is not MISSING:
                return found
        return MISSING

    def _modelled(self, cls: str, name: str) -> Value:
        if method := MODELS.get(f"{cls}.{name}"):
            return Native(partial(method, self), binding=_BINDINGS.get(name, "instance"))
        if getter := ATTRIBUTES.get(f"{cls}.{name}"):
            return Native(lambda args, keywords: getter(self, args[0]), binding="property")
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
        if isinstance(getter := self._descriptor(member, "__get__"), Partial):
            return self.call(getter, [None if instance is MISSING else instance, cls])
        return member

    def _descriptor(self, member: Value, name: str) -> Value:
        return self.special(member, name) if isinstance(member, Instance) and isinstance(member.of, Class) else MISSING

    def special(self, owner: Value, name: str) -> Value:
        if isinstance(cls := type_of(owner), Unknown):
            return self.unknown(owner, via=name)
        return self._bind(self.in_class(cls, name), owner, cls)

    def set_attribute(self, owner: Value, name: str, value: Value, *, plainly: bool = False) -> None:
        owner = primary(owner)
        if isinstance(owner, Instance | Class) and isinstance(cls := type_of(owner), Class):
            hook = "__delattr__" if value is MISSING else "__setattr__"
            if not plainly and isinstance(self.in_class(cls, hook), Function):
                self.call(self.special(owner, hook), [name] if value is MISSING else [name, value])
                return
            member = self.in_class(cls, name)
            if isinstance(member, Function) and member.setter is not None and value is not MISSING:
                self.call(member.setter, [owner, value])
                return
            if isinstance(setter := self._descriptor(member, "__set__"), Partial) and value is not MISSING:
                self.call(setter, [owner, value])
                return
        if isinstance(owner, Function) and owner.attributes is None:
            owner.attributes = self.new_dict(is_namespace=True)
            owner.attributes.owner, owner.attributes.born = owner.scope.names.owner, owner.scope.names.born
        if isinstance(owner, Class | Module):
            owner.scope.definitions.pop(name, None)
            self.write(owner.scope.names, name, value)
        elif isinstance(owner, Instance | Function) and owner.attributes is not None:
            self.write(owner.attributes, name, value)
