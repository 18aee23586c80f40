"""Turns frozen dataclasses into JSON data and back, naming the key of anything that does not fit.

A field's annotation says how it is read. It may be `str`, `int`, `bool`, an enum, a `Literal`, another record, `Json`,
or one of `X | None`, `tuple[X, ...]` and `dict[str, X]`.
"""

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
"""Takes the data, and whether unknown keys are refused."""
_SCALARS = (str, int, float, type(None))
_SCALAR_NOUNS: dict[object, str] = {str: "text", int: "a whole number", bool: "true or false"}
_MAX_QUOTED = 60


class Absent(enum.Enum):
    """Stands where no JSON value is known, since `None` is itself a JSON value."""

    ABSENT = "absent"

    def __repr__(self) -> str:
        return "ABSENT"


ABSENT = Absent.ABSENT


class MisfitError(Exception):
    """Data that does not have the shape of its record. `key` is the way to it, as in `.tables[0].kind`."""

    def __init__(self, problem: str, key: str = "") -> None:
        super().__init__(problem)
        self.problem = problem
        self.key = key

    def __str__(self) -> str:
        return f"{self.key.lstrip('.')}: {self.problem}" if self.key else self.problem


def encode(value: object) -> Json:
    """Return JSON data for a record. Fields that hold their default are left out."""
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, (tuple, list)):
        return [item if type(item) is str else encode(item) for item in value]
    if isinstance(value, dict):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, enum.Enum):
        return value.name

    record_class: Any = type(value)
    encoded = {}
    for name, default in _defaults(record_class).items():
        held = getattr(value, name)
        # The types are compared too, since `0 == False`.
        if held is default or (type(held) is type(default) and held == default):
            continue
        encoded[name] = held if type(held) is str else encode(held)  # most fields are text, and a call costs time
    return encoded


def decode(cls: type[T], data: Json, *, strict: bool = False) -> T:
    """Return the record that `data` describes. Unknown keys are refused if `strict`, and otherwise passed over."""
    try:
        return cast(T, _decoder_for(cast(Any, cls))(data, strict))
    except RecursionError:
        raise MisfitError("nested too deeply") from None


@functools.cache
def _defaults(cls: Any) -> dict[str, object]:
    """Return the default of each field of a record, with `dataclasses.MISSING` for one that is required."""
    defaults = {}
    for field in dataclasses.fields(cls):
        if field.default_factory is dataclasses.MISSING:
            defaults[field.name] = field.default
        else:
            defaults[field.name] = field.default_factory()
    return defaults


@functools.cache
def _fields(cls: Any) -> tuple[dict[str, _Decoder], list[str]]:
    """Return the decoder of each field of a record, and the names of those that are required."""
    decoders = {name: _decoder_for(hint) for name, hint in get_type_hints(cls).items()}
    required = [name for name, default in _defaults(cls).items() if default is dataclasses.MISSING]
    return decoders, required


@functools.cache
def _decoder_for(hint: Any) -> _Decoder:
    """Return the function that reads data of an annotated type."""
    if hint is Any:
        return lambda data, strict: data
    origin = get_origin(hint)
    arguments = get_args(hint)
    if origin in (Union, types.UnionType):
        decode_present = _decoder_for(arguments[0])
        return lambda data, strict: None if data is None else decode_present(data, strict)
    if origin is Literal:
        return functools.partial(_decode_choice, arguments)
    if origin is tuple:
        return functools.partial(_decode_sequence, _decoder_for(arguments[0]))
    if origin is dict:
        return functools.partial(_decode_mapping, _decoder_for(arguments[1]))
    if isinstance(hint, enum.EnumMeta):
        members: dict[str, enum.Enum] = dict(hint.__members__)
        return lambda data, strict: members[_decode_choice(tuple(members), data, strict)]
    if hint in _SCALAR_NOUNS:
        return functools.partial(_decode_scalar, hint)
    return functools.partial(_decode_record, hint)


def _decode_scalar(hint: type, data: Json, strict: bool) -> Any:
    if type(data) is not hint:
        raise _misfit(_SCALAR_NOUNS[hint], data)
    return data


def _decode_choice(choices: tuple[str, ...], data: Json, strict: bool) -> Any:
    if data not in choices:
        raise _misfit("one of " + ", ".join(choices), data)
    return data


def _decode_sequence(decode_item: _Decoder, data: Json, strict: bool) -> Any:
    if isinstance(data, str):  # people write `roots = "src"` for a list of one
        data = [data]
    if not isinstance(data, list):
        raise _misfit("a list", data)
    return tuple([_decode_at(index, decode_item, item, strict) for index, item in enumerate(data)])


def _decode_mapping(decode_value: _Decoder, data: Json, strict: bool) -> Any:
    if not isinstance(data, dict):
        raise _misfit("a table", data)
    return {str(key): _decode_at(str(key), decode_value, value, strict) for key, value in data.items()}


def _decode_record(cls: Any, data: Json, strict: bool) -> Any:
    if not isinstance(data, dict):
        raise _misfit("a table", data)
    decoders, required = _fields(cls)
    values = {}
    for key, value in data.items():
        if key in decoders:
            values[key] = _decode_at(key, decoders[key], value, strict)
        elif strict:
            advice = did_you_mean(str(key), decoders) or "the keys are " + ", ".join(decoders)
            raise MisfitError(sentence("unknown key", advice), f".{key}")
    for name in required:
        if name not in values:
            raise MisfitError("this key is required", f".{name}")
    return cls(**values)


def _decode_at(key: str | int, decoder: _Decoder, data: Json, strict: bool) -> Any:
    """Decode what lies under a key or an index, and add that to the way to any misfit inside."""
    try:
        return decoder(data, strict)
    except MisfitError as error:
        step = f"[{key}]" if isinstance(key, int) else f".{key}"
        error.key = step + error.key
        raise


def _misfit(wanted: str, data: Json) -> MisfitError:
    if isinstance(data, dict):
        found = "a table"
    elif isinstance(data, list):
        found = "a list"
    else:
        found = repr(data)[:_MAX_QUOTED]
    return MisfitError(f"expected {wanted}, found {found}")
