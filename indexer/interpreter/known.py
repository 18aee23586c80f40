"""What is known of a value, as far as that can be told without following any more code."""

import math
from collections.abc import Callable, Hashable, Sequence
from pathlib import PurePosixPath
from typing import Any, TypeGuard

from indexer.interpreter.guards import Guard, undecided
from indexer.interpreter.values import (
    DISK,
    MAX_SIZE,
    MISSING,
    WORKING_DIRECTORY,
    Class,
    Deferred,
    Dict,
    Either,
    EnumMember,
    External,
    Function,
    Gap,
    Generic,
    History,
    Instance,
    List,
    Native,
    OutsideAttribute,
    PendingName,
    Set,
    Stream,
    Table,
    Unknown,
    Value,
)
from indexer.plumbing.codec import ABSENT, Json

SCALARS = str | int | float | PurePosixPath | range | None
"""The values that stand for themselves and hold no others."""

# These are asked about for nearly every value, and a set of the exact types is several times quicker than `isinstance`.
_OUTSIDE = frozenset([External, OutsideAttribute])
_UNCLEAR = frozenset([*_OUTSIDE, Unknown, Gap, Either, PendingName, Deferred])
_MAY_WRAP = (Function, Instance, Native, Either, PendingName)

# Pending names, and wrappers, can point at one another in a circle.
_MAX_LINKS = 20
_MAX_DEPTH = 50
_MAX_KEY_PARTS = 100


class NotPlainError(Exception):
    """A value cannot be copied into ordinary Python values."""


def resolve_pending(value: Value) -> Value:
    """Return what a `PendingName` turned out to be, if that is known by now; any other value as it is."""
    if type(value) is not PendingName:
        return value
    for _ in range(_MAX_LINKS):
        if not isinstance(value, PendingName) or value.name not in value.module.scope.names:
            break
        value = value.module.scope.names.get(value.name)
    return value


def primary(value: Value) -> Value:
    """Return the first of a value's options that is not a mere fallback. Here that is the class, and not None:

    try:
        from fast import Attention
    except ImportError:
        Attention = None
    """
    if type(value) is PendingName:
        value = resolve_pending(value)
    if type(value) is Either:
        for option in map(resolve_pending, value.options):
            if option is not None and not isinstance(option, Unknown):
                return option
    return value


def is_outside(value: Value) -> bool:
    """Return whether a value is, or was made by, code that we do not read."""
    return type(value) in _OUTSIDE or (type(value) is Instance and value.is_opaque)


def is_unclear(value: Value) -> bool:
    """Return whether a value could be of any type."""
    return type(value) in _UNCLEAR or (type(value) is Instance and value.is_opaque)


def outside_name(value: Value) -> str:
    """Return the dotted name at the root of an outside value: `lib.Registry` for `lib.Registry("a").register`."""
    while is_outside(value) and isinstance(value, (Instance, OutsideAttribute)):
        value = value.of if isinstance(value, Instance) else value.owner
    return value.name if isinstance(value, External) else ""


def content_of(value: Value) -> Value:
    """Return the dict, list or text that an instance of a subclass is; any other value as it is."""
    if isinstance(value, Instance) and value.content is not MISSING and not value.is_opaque:
        return value.content
    return value


def text_of(value: Value) -> str | None:
    """Return the text that a value is, or None."""
    value = content_of(value)
    return value if isinstance(value, str) else None


def sequence_items(value: Value) -> list[Value] | None:
    """Return the items of a list or a tuple, or None for any other value."""
    if isinstance(value, List):
        return value.items
    return list(value) if isinstance(value, tuple) else None


def is_iterator(value: Value) -> TypeGuard[Stream]:
    """Return whether a value is a stream that going through uses up."""
    return isinstance(value, Stream) and not value.is_view


def may_be_missing(value: Value) -> bool:
    """Return whether the result of a search is MISSING, or has that among its options."""
    return value is MISSING or (type(value) is Either and MISSING in value.options)


def has_gap(items: Sequence[Value]) -> bool:
    """Return whether some of the items, or their positions, are not certain."""
    return Gap in map(type, items)


def first_gap(items: Sequence[Value]) -> int | None:
    """Return the position of the first gap among the items, or None."""
    return list(map(type, items)).index(Gap) if has_gap(items) else None


def is_there(item: Value) -> bool:
    """Return whether an item of a collection is certain, even if its position is not."""
    if not isinstance(item, Gap):
        return True
    return bool(item.guards) and not undecided(item.guards)


def possible_items(items: list[Value]) -> list[Value]:
    """Return the items, with those that may or may not be there as if they were."""
    return [item.item if isinstance(item, Gap) and item.guards else item for item in items]


def unwrapped(value: Value) -> Value:
    """Return the definition behind the wrappers that say what they wrap, as `functools.wraps` makes them do."""
    if not isinstance(value, _MAY_WRAP):
        return value
    for _ in range(_MAX_LINKS):
        value = primary(value)
        inner: Value = None
        if isinstance(value, Native):
            inner = value.wrapped
        elif isinstance(value, (Function, Instance)) and value.attributes:
            inner = value.attributes.get("__wrapped__")
        if inner is None:
            break
        value = inner
    return value


def dotted_name(value: Value) -> str | None:
    """Return the name of a class, a function or an outside thing, without its type arguments."""
    value = unwrapped(value)
    while isinstance(value, Generic):
        value = value.base
    if isinstance(value, External):
        return value.name.replace("typing_extensions.", "typing.")
    return value.target if isinstance(value, (Class, Function)) else None


def why_unknown(value: Value) -> str:
    """Return, for a message, why a value is not the constant that was hoped for."""
    if isinstance(value, Unknown):
        return value.reason
    if isinstance(value, Either):
        return "it depends on a condition that is only decided at run time"
    if isinstance(value, External):
        return f"{value.name} is outside the indexed tree"
    if isinstance(value, Instance):
        maker = dotted_name(value.of) or outside_name(value)
        if maker:
            return f"it comes from calling {maker.removeprefix('builtins.')}"
    if isinstance(value, PendingName):
        return f"{value.module.name} does not define {value.name}"
    return "it is not text"


def fingerprint(value: Value, depth: int = 0) -> Hashable:
    """Return a key that is equal for two values that were worked out alike.

    It is how `if outside.has_gpu():` gets the same guard in two places: an outside call is taken to answer alike each
    time. A value that is too large to compare cheaply gets a key that is equal to no other.
    """
    if isinstance(value, (Unknown, Either)):
        if value.key is not None and not _is_small(value.key):
            value.key = None
        return value if value.key is None else value.key
    if isinstance(value, slice):
        value = ("slice", value.start, value.stop, value.step)
    if isinstance(value, Instance) and value.is_opaque and depth < 3:
        value = (value.of, *value.args, *value.keywords.items())
    if not isinstance(value, tuple):
        return value
    if depth >= 4 or len(value) >= 10:
        return object()
    return tuple([fingerprint(item, depth + 1) for item in value])


def _is_small(key: Hashable) -> bool:
    """Return whether a key has few parts. Keys are made of keys, so comparing two could otherwise take any time."""
    parts = [key]
    for part in parts:  # which grows meanwhile
        if isinstance(part, tuple):
            parts += part
        elif type(part) is Guard:
            parts.append(part.subject)
        else:
            continue
        if len(parts) >= _MAX_KEY_PARTS:
            return False
    return True


def plain(value: Value, spend: Callable[[int], None] | None = None) -> Any:
    """Return a copy made of ordinary Python values only, with a list for a set. `spend` is told the cost in steps.

    Raises NotPlainError if any part is something else or is not certain, or if the whole is too large.
    """
    if isinstance(value, SCALARS) and spend is None:
        return value
    room = MAX_SIZE

    def copy(item: Value, depth: int) -> Any:
        nonlocal room
        room -= 1
        if isinstance(item, str):
            room -= len(item)
        if room < -1 or depth > _MAX_DEPTH:
            raise NotPlainError
        if isinstance(item, SCALARS):
            return item
        if isinstance(item, tuple):
            return tuple(copy(part, depth + 1) for part in item)
        if isinstance(item, List):
            return [copy(part, depth + 1) for part in item.items]
        if isinstance(item, Dict):
            return {copy(key, depth + 1): copy(part, depth + 1) for key, part in _certain_entries(item)}
        if isinstance(item, Set):
            return [copy(key, depth + 1) for key, _ in _certain_entries(item)]
        content = content_of(item)
        if content is item:
            raise NotPlainError
        return copy(content, depth + 1)

    try:
        return copy(value, 0)
    finally:
        if spend:
            spend((MAX_SIZE - room) // 100)


def _certain_entries(table: Table) -> list[tuple[Any, Value]]:
    """Return a table's keys with their values. Raises NotPlainError if any of them, or their order, is in doubt."""
    if table.gap or not table.is_ordered:
        raise NotPlainError
    pairs: list[tuple[Any, Value]] = []
    for key, entry in table.entries.items():
        value = entry.at_end() if isinstance(entry, History) else entry
        if isinstance(value, Either):
            raise NotPlainError
        if value is not MISSING:
            pairs.append((key, value))
    return pairs


def to_json(value: Value) -> Json:
    """Return a value as JSON data, or ABSENT if it is not known or has no such form."""
    if isinstance(value, EnumMember):
        value = value.value
    try:
        return _as_json(plain(value))
    except (NotPlainError, TypeError):
        return ABSENT


def _as_json(data: object) -> Json:
    if isinstance(data, dict):
        if any(type(key) not in (str, int) for key in data):
            raise NotPlainError
        return {str(_as_json(key)): _as_json(part) for key, part in data.items()}
    if isinstance(data, (list, tuple)):
        return [_as_json(part) for part in data]
    if isinstance(data, (PurePosixPath, range)):
        raise NotPlainError
    if isinstance(data, float) and not math.isfinite(data):
        raise NotPlainError
    if isinstance(data, str) and (DISK[1] in data or WORKING_DIRECTORY[1] in data):
        raise NotPlainError  # it holds a path of this machine
    return data
