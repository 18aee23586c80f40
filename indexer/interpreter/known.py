"""What is known of a value, as far as that can be told without running anything."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import PurePosixPath
from typing import Any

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
    Table,
    Unknown,
    Value,
)
from indexer.plumbing.codec import ABSENT, Json

SCALARS = str | int | float | PurePosixPath | range | None
_MAX_DEPTH = 50
_MAX_KEY_PARTS = 100


class NotPlainError(Exception):
    pass


def resolve_pending(value: Value) -> Value:
    """What a late name turned out to be, if that is known by now."""
    for _ in range(20):
        if not isinstance(value, PendingName) or value.name not in value.module.scope.names:
            break
        value = value.module.scope.names.get(value.name)
    return value


def primary(value: Value) -> Value:
    """Of several things that a name may be, the first that is not a mere fallback."""
    value = resolve_pending(value)
    if isinstance(value, Either):
        for option in map(resolve_pending, value.options):
            if option is not None and not isinstance(option, Unknown):
                return option
    return value


def is_outside(value: Value) -> bool:
    """Whether it is, or was made by, code that we do not read."""
    return isinstance(value, External | OutsideAttribute) or (isinstance(value, Instance) and value.is_opaque)


def is_unclear(value: Value) -> bool:
    """Whether it could be of any type."""
    return isinstance(value, Unknown | Either | PendingName | Deferred) or is_outside(value)


def outside_name(value: Value) -> str:
    """The dotted name from which calls and attributes lead to an outside value."""
    while is_outside(value) and isinstance(value, Instance | OutsideAttribute):
        value = value.of if isinstance(value, Instance) else value.owner
    return value.name if isinstance(value, External) else ""


def content_of(value: Value) -> Value:
    """The dict, list or text that an instance of a subclass is; any other value as it is."""
    if isinstance(value, Instance) and value.content is not MISSING and not value.is_opaque:
        return value.content
    return value


def text_of(value: Value) -> str | None:
    value = content_of(value)
    return value if isinstance(value, str) else None


def sequence_items(value: Value) -> list[Value] | None:
    """The items of a list or a tuple."""
    if isinstance(value, List):
        return value.items
    return list(value) if isinstance(value, tuple) else None


def may_be_missing(value: Value) -> bool:
    return value is MISSING or (isinstance(value, Either) and MISSING in value.options)


def has_gap(items: Sequence[Value]) -> bool:
    return Gap in map(type, items)


def is_there(item: Value) -> bool:
    """Whether an item of a collection is certain, even if its position is not."""
    return not isinstance(item, Gap) or (bool(item.guards) and not undecided(item.guards))


def any_of(verdicts: Iterable[bool | None]) -> bool | None:
    """`any`, where None stands for a verdict that is not known."""
    found = set(verdicts)
    if True in found:
        return True
    return None if None in found else False


def all_of(verdicts: Iterable[bool | None]) -> bool | None:
    found = set(verdicts)
    if False in found:
        return False
    return None if None in found else True


def unanimous(verdicts: Iterable[bool | None]) -> bool | None:
    found = set(verdicts)
    return found.pop() if len(found) == 1 else None


def possible_items(items: list[Value]) -> list[Value]:
    """The items, with those that may or may not be there as if they were."""
    return [item.item if isinstance(item, Gap) and item.guards else item for item in items]


def unwrapped(value: Value) -> Value:
    """The definition behind the wrappers that say what they wrap."""
    for _ in range(20):
        value = primary(value)
        inner = value.wrapped if isinstance(value, Native) else None
        if isinstance(value, Function | Instance) and value.attributes:
            inner = value.attributes.get("__wrapped__")
        if inner is None:
            break
        value = inner
    return value


def dotted_name(value: Value) -> str | None:
    """The name of a class, function or outside thing, without its type arguments."""
    value = unwrapped(value)
    while isinstance(value, Generic):
        value = value.base
    if isinstance(value, External):
        return value.name.replace("typing_extensions.", "typing.")
    return value.target if isinstance(value, Class | Function) else None


def fingerprint(value: Value, depth: int = 0) -> Hashable:
    """Equal for two values that were worked out alike. An outside call is taken to answer alike each time."""
    if isinstance(value, Unknown | Either):
        if value.key is not None and not _is_small(value.key):
            value.key = None
        return value if value.key is None else value.key
    if isinstance(value, slice):
        value = ("slice", value.start, value.stop, value.step)
    if isinstance(value, Instance) and is_outside(value) and depth < 3:
        value = (value.of, *value.args, *value.keywords.items())
    if isinstance(value, tuple):
        return tuple(fingerprint(item, depth + 1) for item in value) if depth < 4 and len(value) < 10 else object()
    return value


def _is_small(key: Hashable) -> bool:
    """Keys are made of keys, so without a bound comparing two of them could take any time."""
    pending = [key]
    for _ in range(_MAX_KEY_PARTS):
        if not pending:
            return True
        part = pending.pop()
        if isinstance(part, tuple):
            pending += part
        elif isinstance(part, Guard):
            pending.append(part.subject)
    return False


def plain(value: Value, spend: Callable[[int], None] | None = None) -> Any:
    """A copy made of ordinary Python values only. Raises NotPlainError if any part is something else."""
    room = MAX_SIZE

    def copy(item: Value, depth: int) -> Any:
        nonlocal room
        room -= 1 + (len(item) if isinstance(item, str) else 0)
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
        if (content := content_of(item)) is not item:
            return copy(content, depth + 1)
        raise NotPlainError

    try:
        return value if isinstance(value, SCALARS) and spend is None else copy(value, 0)
    finally:
        if spend:
            spend((MAX_SIZE - room) // 100)


def _certain_entries(table: Table) -> list[tuple[Any, Value]]:
    if table.gap or not table.is_ordered:
        raise NotPlainError
    found: list[tuple[Any, Value]] = []
    for key, held in table.entries.items():
        value = held.under(lambda version: undecided(version.guards)) if isinstance(held, History) else held
        if isinstance(value, Either):
            raise NotPlainError
        if value is not MISSING:
            found.append((key, value))
    return found


def to_json(value: Value) -> Json:
    """The value as JSON data, or ABSENT."""

    def convert(item: object) -> Json:
        if isinstance(item, dict):
            if any(type(key) not in (str, int) for key in item):
                raise NotPlainError
            return {str(convert(key)): convert(part) for key, part in item.items()}
        if isinstance(item, list | tuple):
            return [convert(part) for part in item]
        is_path = isinstance(item, str) and (DISK[1] in item or WORKING_DIRECTORY[1] in item)
        if is_path or isinstance(item, PurePosixPath | range) or (isinstance(item, float) and not math.isfinite(item)):
            raise NotPlainError
        return item

    try:
        return convert(plain(value.value if isinstance(value, EnumMember) else value))
    except (NotPlainError, TypeError):
        return ABSENT


def why_unknown(value: Value) -> str:
    """Why a value is not the constant that was hoped for."""
    if isinstance(value, Unknown):
        return value.reason
    if isinstance(value, Either):
        return "it depends on a condition that is only decided at run time"
    if isinstance(value, External):
        return f"{value.name} is outside the indexed tree"
    if isinstance(value, Instance) and (maker := dotted_name(value.of) or outside_name(value)):
        return f"it comes from calling {maker.removeprefix('builtins.')}"
    if isinstance(value, PendingName):
        return f"{value.module.name} does not define {value.name}"
    return "it is not text"
