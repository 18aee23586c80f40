"""Looks attributes up on modules, classes and instances."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from indexer.interpreter import containers, filesystem, imports, texts
from indexer.interpreter.linearize import linearize
from indexer.interpreter.values import (
    Class,
    Either,
    External,
    Function,
    Generic,
    Instance,
    Late,
    Member,
    Module,
    Partial,
    Unknown,
    Value,
    doubt,
    either,
    primary,
    settled,
)

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine

_OBJECT = External("builtins.object")
MISSING = Unknown("no such attribute is defined")


def bases_of(cls: Class) -> list[Value]:
    bases = []
    for base in map(primary, cls.bases):
        while isinstance(base, Generic):
            base = base.base
        if base is not cls and base != _OBJECT:
            bases.append(base if isinstance(base, Class | External | Late) else Unknown())
    return bases


def resolution_order(cls: Class) -> list[Value]:
    if cls.order is not None:
        return cls.order
    cls.order = [cls]  # late names can close a circle
    orders = [resolution_order(base) if isinstance(base, Class) else [base] for base in bases_of(cls)]
    order = linearize(cls, orders)[:200]
    cls.order = None if any(isinstance(base, Late) for base in order) else order
    return order


def defining(cls: Class, name: str) -> Class | None:
    return next((base for base in resolution_order(cls) if isinstance(base, Class) and name in base.scope.names), None)


def is_fully_read(cls: Class) -> bool:
    harmless = ("builtins.", "abc.", "typing.")
    return all(
        isinstance(b, Class) or (isinstance(b, External) and b.name.startswith(harmless)) for b in resolution_order(cls)
    )


def get(m: Machine, owner: Value, name: str) -> Value:
    owner = settled(owner)
    if isinstance(owner, Module):
        return imports.module_attribute(m, owner, name)
    if isinstance(owner, External):
        return imports.outside(f"{owner.name}.{name}")
    if isinstance(owner, Class | Instance):
        if hook := m.registrars.method(owner, name):
            return hook
        return _of_class(m, owner, name, None) if isinstance(owner, Class) else _of_instance(m, owner, name)
    if isinstance(owner, Either):
        return either([get(m, option, name) for option in owner.options if option is not None])
    if isinstance(owner, Function):
        return owner.attributes.get(name, _introspected(owner, name))
    if isinstance(owner, Member):
        if name in ("name", "value"):
            return getattr(owner, name)
        return get(m, owner.value, name) if owner.is_its_value else Unknown()
    if isinstance(owner, str):
        return texts.method(m, owner, name)
    if isinstance(owner, filesystem.ModuleInfo) and name in owner.fields:
        return owner[owner.fields.index(name)]
    if isinstance(owner, list | tuple | dict):
        return containers.method(m, owner, name)
    if isinstance(owner, PurePosixPath):
        return filesystem.path_attribute(m, owner, name)
    if isinstance(owner, Generic) and name == "__args__":
        return tuple(owner.args)
    return doubt(owner)


def _introspected(owner: Class | Function, name: str) -> Value:
    module = owner.scope.module.name
    facts = {
        "__name__": owner.definition.name,
        "__qualname__": owner.target.removeprefix(f"{module}."),
        "__module__": module,
        "__doc__": owner.definition.doc,
    }
    return facts.get(name, MISSING)


def _of_class(m: Machine, cls: Class, name: str, instance: Instance | None) -> Value:
    home = cls if name in ("__name__", "__qualname__") else defining(cls, name)
    if home is None or name not in home.scope.names:
        value = _introspected(cls, name)
        return (
            value
            if value is not MISSING or is_fully_read(cls)
            else Unknown(f"{name} may come from a base outside the tree")
        )
    value = settled(home.scope.names[name])
    if not isinstance(value, Function) or value.binding == "static":
        return value
    if value.binding == "class":
        return Partial(value, [cls])
    if instance is None:
        return value
    return m.call(value, [instance]) if value.binding == "property" else Partial(value, [instance])


def _of_instance(m: Machine, instance: Instance, name: str) -> Value:
    if name in instance.attributes:
        return instance.attributes[name]
    if not isinstance(instance.of, Class):
        return MISSING if instance.of == _OBJECT else doubt(instance)
    return instance.of if name == "__class__" else _of_class(m, instance.of, name, instance)


def put(m: Machine, owner: Value, name: str, value: Value) -> None:
    owner = primary(owner)
    if isinstance(owner, Class | Module | Instance | Function):
        names = owner.scope.names if isinstance(owner, Class | Module) else owner.attributes
        names[name] = either([value, names[name]]) if m.guards and name in names else value
