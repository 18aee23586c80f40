"""Turns frozen dataclasses into JSON data and back, naming the key of anything that does not fit."""

import dataclasses
import enum
import functools
import types
from collections.abc import Callable
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from indexer.plumbing.errors import did_you_mean, sentence

T = TypeVar("T")
Json = Any
_Decoder = Callable[[Json, bool], Any]
_SCALARS = (str, int, float, type(None))
_NOUNS: dict[object, str] = {str: "text", int: "a whole number", bool: "true or false"}


class Absent(enum.Enum):
    """Stands where no JSON value is known, since `None` is itself a JSON value."""

    ABSENT = "absent"

    def __repr__(self) -> str:
        return "ABSENT"


ABSENT = Absent.ABSENT


class MisfitError(Exception):
    """Data that does not have the shape of its record."""

    def __init__(self, problem: str, key: str = "") -> None:
        super().__init__(problem)
        self.problem, self.key = problem, key

    def __str__(self) -> str:
        return f"{self.key.lstrip('.')}: {self.problem}" if self.key else self.problem


def encode(value: object) -> Json:
    """JSON data for a record. Fields that hold their default are left out."""
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, (tuple, list)):
        return [encode(item) for item in value]
    if isinstance(value, dict):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, enum.Enum):
        return value.name
    kind: Any = type(value)
    encoded = {}
    for name, default in _defaults(kind).items():
        held = getattr(value, name)
        if held is not default and not (type(held) is type(default) and held == default):
            encoded[name] = held if type(held) is str else encode(held)
    return encoded


def decode(cls: type[T], data: Json, *, strict: bool = False) -> T:
    """The record that `data` describes. Unknown keys are refused if `strict`, and otherwise passed over."""
    try:
        return cast(T, _decoder(cast(Any, cls))(data, strict))
    except RecursionError:
        raise MisfitError("nested too deeply") from None


@functools.cache
def _defaults(cls: Any) -> dict[str, object]:
    return {
        field.name: field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        for field in dataclasses.fields(cls)
    }


@functools.cache
def _members(cls: Any) -> tuple[dict[str, _Decoder], list[str]]:
    decoders = {name: _decoder(hint) for name, hint in get_type_hints(cls).items()}
    return decoders, [name for name, default in _defaults(cls).items() if default is dataclasses.MISSING]


@functools.cache
def _decoder(hint: Any) -> _Decoder:
    origin, args = get_origin(hint), get_args(hint)
    if hint is Any:
        return lambda data, strict: data
    if origin in (Union, types.UnionType):
        inner = _decoder(args[0])
        return lambda data, strict: None if data is None else inner(data, strict)
    if origin is Literal:
        return functools.partial(_choice, args)
    if origin is tuple:
        return functools.partial(_sequence, _decoder(args[0]))
    if origin is dict:
        return functools.partial(_mapping, _decoder(args[1]))
    if isinstance(hint, enum.EnumMeta):
        members: dict[str, enum.Enum] = dict(hint.__members__)
        return lambda data, strict: members[_choice(tuple(members), data, strict)]
    return functools.partial(_scalar if hint in _NOUNS else _record, hint)


def _misfit(wanted: str, data: Json) -> MisfitError:
    found = "a table" if isinstance(data, dict) else "a list" if isinstance(data, list) else repr(data)[:60]
    return MisfitError(f"expected {wanted}, found {found}")


def _scalar(hint: type, data: Json, strict: bool) -> Any:
    if type(data) is not hint:
        raise _misfit(_NOUNS[hint], data)
    return data


def _choice(choices: tuple[str, ...], data: Json, strict: bool) -> Any:
    if data not in choices:
        raise _misfit("one of " + ", ".join(choices), data)
    return data


def _at(key: str | int, decoder: _Decoder, data: Json, strict: bool) -> Any:
    try:
        return decoder(data, strict)
    except MisfitError as error:
        error.key = (f"[{key}]" if isinstance(key, int) else f".{key}") + error.key
        raise


def _sequence(item: _Decoder, data: Json, strict: bool) -> Any:
    if isinstance(data, str):
        data = [data]
    if not isinstance(data, list):
        raise _misfit("a list", data)
    return tuple([_at(number, item, value, strict) for number, value in enumerate(data)])


def _mapping(item: _Decoder, data: Json, strict: bool) -> Any:
    if not isinstance(data, dict):
        raise _misfit("a table", data)
    return {str(key): _at(str(key), item, value, strict) for key, value in data.items()}


def _record(cls: Any, data: Json, strict: bool) -> Any:
    if not isinstance(data, dict):
        raise _misfit("a table", data)
    decoders, required = _members(cls)
    values = {}
    for key, value in data.items():
        if key in decoders:
            values[key] = _at(key, decoders[key], value, strict)
        elif strict:
            advice = did_you_mean(str(key), decoders) or "the keys are " + ", ".join(decoders)
            raise MisfitError(sentence("unknown key", advice), f".{key}")
    for name in required:
        if name not in values:
            raise MisfitError("this key is required", f".{name}")
    return cls(**values)
