"""The built-ins and standard functions whose results we work out. Any other call gives an opaque instance."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from indexer.interpreter import attributes, containers, definitions, filesystem, texts
from indexer.interpreter.values import (
    MAX_SIZE,
    TOO_LARGE,
    Class,
    External,
    Function,
    Gap,
    Generic,
    Instance,
    Module,
    NotPlainError,
    Partial,
    Scope,
    SetValue,
    Unknown,
    Value,
    dotted_name,
    doubt,
    is_open,
    plain,
    truth,
)
from indexer.registries.registering import note_unknown
from indexer.source import facts as f

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine

_PURE: dict[str, Callable[..., object]] = {
    "float": float, "abs": abs, "min": min, "max": max, "math.sqrt": math.sqrt, "math.ceil": math.ceil,
    "math.floor": math.floor, "int": lambda value=0: int(value) if len(str(value)) < 100 else Unknown(TOO_LARGE),
}  # fmt: skip
_COLLECTIONS = {"list": "list", "iter": "list", "tuple": "tuple", "set": "set", "frozenset": "set"}
_PLAIN_TYPES = {f"builtins.{cls.__name__}": cls for cls in (str, int, float, bool, list, tuple, dict)}


def call(m: Machine, callee: External, args: list[Value], keywords: dict[str, Value]) -> Value:
    name = (dotted_name(callee) or "").removeprefix("builtins.")
    if name in _PURE:
        return texts.pure(_PURE[name], args, keywords)
    for model in (_sequences, _objects, _imports, filesystem.call):
        if (result := model(m, name, args, keywords)) is not NotImplemented:
            return result
    return Instance(callee, args, keywords)


def _sequences(m: Machine, name: str, args: list[Value], keywords: dict[str, Value]) -> Value:
    if name in _COLLECTIONS:
        return containers.make(_COLLECTIONS[name], containers.items(m, args[0]) if args else [])
    match name, args:
        case "dict" | "collections.OrderedDict" | "pydantic.ConfigDict", _:
            given = {Gap() if key == "**" else key: value for key, value in keywords.items()}
            return dict(containers.pairs(m, args[0]) if args else []) | given
        case "len", [str() | list() | tuple() | dict() as value]:
            m.budget.spend(len(value) // 50)
            return len(value) if isinstance(value, str) or not is_open(value) else Unknown()
        case "range", _:
            span = texts.pure(range, args, {})
            if isinstance(span, range) and span[MAX_SIZE:]:
                return Unknown(TOO_LARGE)
            return list(span) if isinstance(span, range) else span
        case "sorted", [value]:
            found = containers.items(m, value)
            result = texts.pure(sorted, [found], keywords)
            return result if isinstance(result, list) else [*found, Gap("their order is not known")]
        case "reversed", [value]:
            return containers.items(m, value)[::-1]
        case "enumerate", [value, *rest]:
            found, start = containers.items(m, value), rest[0] if rest else keywords.get("start", 0)
            return list(enumerate(found, start)) if isinstance(start, int) and not is_open(found) else doubt(*found)
        case "zip" | "itertools.product" | "itertools.chain", _:
            return _combine(name, [containers.items(m, arg) for arg in args], keywords)
        case "map", [function, value]:
            return [it if isinstance(it, Gap) else m.call(function, [it]) for it in containers.items(m, value)]
        case "any" | "all", [value]:
            verdicts = {truth(item) for item in containers.items(m, value)}
            decisive = name == "any"
            return decisive if decisive in verdicts else Unknown() if None in verdicts else not decisive
    return NotImplemented


def _combine(name: str, lists: list[list[Value]], keywords: dict[str, Value]) -> Value:
    if name == "itertools.chain":
        return [item for items in lists for item in items]
    if any(map(is_open, lists)) or "repeat" in keywords:
        return doubt(*(item for items in lists for item in items))
    if name == "zip":
        return list(zip(*lists, strict=False))
    return Unknown(TOO_LARGE) if math.prod(map(len, lists)) > MAX_SIZE else list(itertools.product(*lists))


def _objects(m: Machine, name: str, args: list[Value], keywords: dict[str, Value]) -> Value:
    match name, args:
        case "str", [value]:
            return texts.formatted(value, "s")
        case "bool", [value]:
            return doubt(value) if (verdict := truth(value)) is None else verdict
        case "getattr", [owner, str(attribute), *default]:
            value = m.attribute(owner, attribute)
            return default[0] if default and value is attributes.MISSING and isinstance(owner, Class) else value
        case "getattr", [owner, attribute, *_] if m.registrars.holds_registrars(owner):
            note_unknown(m, "which method of the registry is meant", attribute)
            return doubt(attribute)
        case "hasattr", [Class() | Module() as owner, str(attribute)]:
            value = m.attribute(owner, attribute)
            return False if value is attributes.MISSING else doubt(value) if isinstance(value, Unknown) else True
        case "setattr", [owner, str(attribute), value]:
            return attributes.put(m, owner, attribute, value)
        case "isinstance", [value, types]:
            return _is_instance(value, list(types) if isinstance(types, tuple) else [types])
        case "issubclass", [Class() as cls, Class() as base]:
            return base in attributes.resolution_order(cls)
        case "callable", [Class() | Function() | Partial() | str() | None as value]:
            return not (value is None or isinstance(value, str))
        case "functools.partial", [function, *rest]:
            return Partial(function, rest, keywords)
        case "staticmethod" | "classmethod" | "property", [Function() as function]:
            return replace(function, binding=name.removesuffix("method"))
        case ("typing.cast", [_, value]) | ("typing.final" | "abc.abstractmethod", [value]):
            return value
        case "copy.copy" | "copy.deepcopy", [list() | dict() as value]:
            try:
                return plain(value)
            except NotPlainError:
                return type(value)(value) if name == "copy.copy" else Unknown()
        case "typing.get_args", [Generic() as generic]:
            return tuple(generic.args)
        case "type", [None]:
            return None
        case "type", [str(title), tuple(bases), dict(namespace)] if m.owner in m.modules:
            module = m.modules[m.owner]
            body = Scope(
                "class", module, module.scope, names={k: v for k, v in namespace.items() if isinstance(k, str)}
            )
            cls = Class(f"{module.name}.{title}", f.ClassDef(title, [], [], [], None, [], 0), body, list(bases))
            definitions.finish_class(m, cls)
            return cls
    return NotImplemented


def _is_instance(value: Value, types: list[Value]) -> Value:
    names = [dotted_name(cls) or "" for cls in types]
    if isinstance(value, Class) and "builtins.type" in names:
        return True
    is_plain = value is None or isinstance(value, str | int | float | list | tuple | dict | Class | Function)
    if not is_plain or isinstance(value, SetValue):
        return doubt(value)
    if any(isinstance(value, _PLAIN_TYPES[name]) for name in names if name in _PLAIN_TYPES):
        return True
    return False if all(name in _PLAIN_TYPES or name == "builtins.type" for name in names) else Unknown()


def _imports(m: Machine, name: str, args: list[Value], keywords: dict[str, Value]) -> Value:
    if name in ("importlib.util.spec_from_file_location", "runpy.run_module", "runpy.run_path", "exec"):
        m.vague_imports.append((m.owner, ""))
    if name not in ("importlib.import_module", "__import__"):
        return NotImplemented
    wanted = args[0] if args else keywords.get("name")
    package = args[1] if len(args) > 1 else keywords.get("package")
    text = wanted if isinstance(wanted, str) else getattr(wanted, "prefix", "")
    if level := len(text) - len(text.lstrip(".")):
        is_known = isinstance(package, str)
        text = f"{package.rsplit('.', level - 1)[0]}.{text[level:]}" if isinstance(package, str) else ""
        wanted = wanted if is_known else None
    if isinstance(wanted, str):
        module = m.import_module(text.rstrip("."))
        return module if name != "__import__" else Unknown()
    m.vague_imports.append((m.owner, text))
    return doubt(wanted)
