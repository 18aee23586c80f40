"""Lists, tuples, sets and dicts, which may hold gaps where their items are not known."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from indexer.interpreter.values import (
    MAX_SIZE,
    TOO_LARGE,
    Class,
    External,
    Function,
    Gap,
    Generic,
    Member,
    Native,
    NotPlainError,
    SetValue,
    Unknown,
    Value,
    doubt,
    either,
    is_open,
    plain,
    primary,
    settled,
    why,
)
from indexer.registries import tables

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine

_CONDITIONAL = "it is changed under a condition that is only decided at run time"
_CHANGES = {"insert", "remove", "pop", "clear", "sort", "reverse", "discard", "popitem"}


def as_key(value: Value) -> Value:
    if isinstance(value, str | Class | Function | External):
        return value
    try:
        hash(key := plain(value))
    except (NotPlainError, TypeError):
        return value if isinstance(value, Member) else Gap(why(value))
    return key


def make(kind: str, values: list[Value]) -> Value:
    if kind == "set":
        return SetValue({as_key(value): value for value in values}.values())
    return tuple(values) if kind == "tuple" else values


def items(m: Machine, value: Value) -> list[Value]:
    """What iterating gives."""
    value = settled(value)
    if isinstance(value, Class) and (members := [v for v in value.scope.names.values() if isinstance(v, Member)]):
        return list(members)
    if not isinstance(value, list | tuple | dict | str):
        return [Gap(why(value))]
    m.budget.spend(len(value) // 4)
    return list(value)


def pairs(m: Machine, value: Value) -> list[tuple[Value, Value]]:
    """What `dict(value)` would hold."""
    if isinstance(value, dict):
        m.budget.spend(len(value) // 4)
        return list(value.items())
    return [
        (as_key(pair[0]), pair[1]) if isinstance(pair, list | tuple) and len(pair) == 2 else (Gap(why(pair)), Unknown())
        for pair in items(m, value)
    ]


def get(m: Machine, owner: Value, key: Value) -> Value:
    if isinstance(owner, External) and owner.name == "sys.modules" and isinstance(key, str):
        return m.modules.get(key) or External(key)
    if isinstance(owner, External) and owner.name == "os.environ":
        return Unknown("it comes from the environment")
    if isinstance(owner, Class) and isinstance(key, str) and isinstance(owner.scope.names.get(key), Member):
        return owner.scope.names[key]
    if isinstance(primary(owner), External | Class | Generic):
        return Generic(primary(owner), list(key) if isinstance(key, tuple) else [key])
    if isinstance(owner, dict):
        return settled(owner.get(as_key(key), doubt(key)))
    if isinstance(owner, str | list | tuple) and isinstance(key, int | slice):
        m.budget.spend(len(owner) // 50)
        try:
            return Unknown() if not isinstance(owner, str) and is_open(owner) else owner[key]
        except (IndexError, ValueError):
            pass
    return doubt(owner, key)


def put(m: Machine, owner: Value, key: Value, value: Value) -> None:
    if isinstance(owner, dict):
        key = as_key(key)
        tables.note_item(m, owner, key, value)
        if m.guards and key not in owner:
            owner[Gap(_CONDITIONAL)] = Unknown()
        owner[key] = either([value, owner[key]]) if m.guards and key in owner else value
    elif isinstance(owner, list):
        if isinstance(key, int) and -len(owner) <= key < len(owner) and not m.guards:
            owner[key] = value
        else:
            forget(owner)


def remove(m: Machine, owner: Value, key: Value) -> Value:
    if isinstance(owner, dict):
        tables.note_removal(m, owner, key)
        if not m.guards and not isinstance(as_key(key), Gap):
            return owner.pop(as_key(key), Unknown())
    if isinstance(owner, dict | list):
        forget(owner)
    return Unknown()


def forget(owner: list[Value] | dict[Value, Value]) -> None:
    """After a change that we could not follow, nothing is known of a container's items."""
    owner.clear()
    if isinstance(owner, dict):
        owner[Gap(_CONDITIONAL)] = Unknown()
    else:
        owner.append(Gap(_CONDITIONAL))


def extend(m: Machine, owner: list[Value], more: list[Value]) -> None:
    if len(owner) + len(more) > MAX_SIZE:
        owner[:] = [Gap(TOO_LARGE)]
    else:
        owner += [Gap(_CONDITIONAL)] if m.guards else more
        if isinstance(owner, SetValue):
            m.budget.spend(len(owner) // 4)
            owner[:] = make("set", owner)


def update(m: Machine, owner: dict[Value, Value], other: Value) -> None:
    for key, value in pairs(m, other):
        put(m, owner, key, value)


def method(m: Machine, owner: Value, name: str) -> Value:
    run = _dict_method if isinstance(owner, dict) else _list_method
    return Native(lambda args, keywords: run(m, owner, name, args, keywords))


def _dict_method(
    m: Machine, owner: dict[Value, Value], name: str, args: list[Value], keywords: dict[str, Value]
) -> Value:
    m.budget.spend(len(owner) // (4 if name in ("keys", "values", "items", "copy") else 100))
    match name, args:
        case "keys" | "copy", []:
            return list(owner) if name == "keys" else dict(owner)
        case "values" | "items", []:
            return [key if isinstance(key, Gap) else (key, v) if name == "items" else v for key, v in owner.items()]
        case "update", _:
            for other in (*args, keywords):
                update(m, owner, other)
            return None
        case "get" | "setdefault" | "pop", [key, *rest]:
            if as_key(key) in owner:
                return remove(m, owner, key) if name == "pop" else settled(owner[as_key(key)])
            default = doubt(key) if isinstance(as_key(key), Gap) or is_open(owner) else rest[0] if rest else None
            if name == "setdefault":
                put(m, owner, key, default)
            return default
    if name in _CHANGES:
        forget(owner)
    return Unknown()


def _list_method(m: Machine, owner: Value, name: str, args: list[Value], keywords: dict[str, Value]) -> Value:
    m.budget.spend(0 if name == "append" else len(owner) // 4)
    if isinstance(owner, list) and name in ("append", "add", "extend", "update") and len(args) == 1:
        return extend(m, owner, args if name in ("append", "add") else items(m, args[0]))
    if name == "copy":
        return type(owner)(owner)
    if name not in _CHANGES or isinstance(owner, tuple):
        return Unknown()
    is_simple = all(item is None or isinstance(item, str | int | float | PurePosixPath) for item in (*owner, *args))
    is_blind = name in ("insert", "pop", "clear", "reverse") and not is_open(owner)
    if (is_simple or is_blind) and not m.guards and not keywords:
        try:
            return getattr(owner, name)(*args)
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
            pass
    forget(owner)
    return Unknown()
