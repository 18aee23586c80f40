"""The one tree that every config format is read into: ordinary Python values that remember where they were written."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Collection, Hashable, Iterator
from datetime import date, time
from enum import Enum, auto
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Location, Suggestion

# Real configs stay far below these. They stop a data file, or an alias that repeats itself, from taking minutes.
MAX_BYTES = 4 * 2**20
MAX_DEPTH = 100
MAX_VALUES = 500_000

Reader = Callable[[str], bytes | None]
"""Gives the bytes of the file at an absolute path, or None if there is no such file."""


class Place(NamedTuple):
    """A range in a file. Lines and columns count characters from 1, and the end lies just past the last one."""

    file: str
    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1

    def location(self, label: str = "") -> Location:
        return Location(self.file, self.line, self.column, label)


class Text(str):
    """A string as a file spells it. Its place leaves out the quotes. A string that was computed is a plain `str`."""

    __slots__ = ("place",)
    place: Place


def text_at(value: str, place: Place) -> Text:
    text = Text(value)
    text.place = place
    return text


@dataclass(frozen=True, eq=False)
class UnknownValue:
    """What cannot be worked out without running something."""

    source: str = "unknown"


UNKNOWN = UnknownValue()


@dataclass(frozen=True)
class Imported:
    """What a Python config imports, by its dotted name."""

    name: str
    place: Place


class ProgramObject:
    """The base of what only code can put into a config, such as a class, a function or a registry."""

    __slots__ = ()


Scalar: TypeAlias = str | bytes | int | float | complex | date | time | range | None


class ConfigTable(dict[Any, Any]):
    """A mapping of a config. Its keys are nearly always strings, but YAML and Python allow any scalar.

    Its values are `ConfigValue`s, except while a constructor is followed: code can put any of its objects there.
    """

    __slots__ = ("has_attributes", "is_open", "leftovers", "place", "places")

    def __init__(self, place: Place | None = None) -> None:
        self.place = place
        self.places: dict[Hashable, Place] = {}
        """The range of each key that a config wrote. A key that code added has none."""
        self.is_open = False
        """It may hold keys that we don't know of."""
        self.has_attributes = False
        """It is a library's config object, whose keys are attributes too and whose `update` goes deep."""
        self.leftovers: frozenset[str] = frozenset()
        """The keys that a base config wrote for another component than the one now named.

        If `dict(type="Adam")` is merged over `dict(type="SGD", momentum=0.9)`, then `momentum` is left over.
        """

    def put(self, key: Hashable, value: object, place: Place | None = None) -> None:
        """Set a key, and record where it was written: at `place`, or else where the key's own text stands."""
        self[key] = value
        if place is None and isinstance(key, Text):
            place = key.place
        if place:
            self.places[key] = place
        else:
            self.places.pop(key, None)

    def copy(self) -> ConfigTable:
        other = ConfigTable(self.place)
        other.update(self)
        other.places = self.places.copy()
        other.is_open = self.is_open
        other.has_attributes = self.has_attributes
        other.leftovers = self.leftovers
        return other

    def without(self, *keys: Hashable) -> ConfigTable:
        other = self.copy()
        for key in keys:
            other.pop(key, None)
        return other


ConfigValue: TypeAlias = (
    Scalar | ConfigTable | list["ConfigValue"] | tuple["ConfigValue", ...] | Imported | UnknownValue | ProgramObject
)
"""All that a config can hold."""
ValueT = TypeVar("ValueT")
CONTAINERS = (ConfigTable, list, tuple)
"""Test for these by `type(value) in CONTAINERS`. A named tuple of ours, such as a `Place`, is no container."""


class LoadFailure(Enum):
    """The ways in which a config may fail to load."""

    REFUSED = auto()
    """It parses, and its library would refuse it, as for a missing base."""
    ENDLESS_BASES = auto()
    """Its bases form a cycle, or go too deep."""
    SYNTAX = auto()
    CONFLICT = auto()
    """It has the markers of an unfinished merge."""
    ENCODING = auto()
    EMPTY = auto()
    UNREADABLE = auto()
    """We cannot read it, though a program may: for its size, or its several documents."""


class ConfigError(Exception):
    """A config that its library would not load, or that is past one of our limits."""

    def __init__(
        self,
        place: Place,
        problem: str,
        advice: str = "",
        *related: Location,
        subject: str = "",
        suggestion: Suggestion | None = None,
        missing: str = "",
        kind: LoadFailure = LoadFailure.REFUSED,
    ) -> None:
        super().__init__(problem)
        self.place = place
        self.problem = problem
        self.advice = advice
        self.related = related
        self.subject = subject
        self.suggestion = suggestion
        self.missing = missing
        """The file that was looked for in vain."""
        self.kind = kind


def read_disk(path: str) -> bytes | None:
    """Return the bytes of a file, up to one past the limit, or None if there is no such file."""
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1)
    except OSError as error:
        raise ConfigError(Place(path), f"cannot read the file: {error.strerror}", kind=LoadFailure.UNREADABLE) from None


def children(value: object) -> Collection[ConfigValue]:
    """Return the values that lie directly in a table, a list or a tuple. Anything else has none."""
    if type(value) is ConfigTable:
        return value.values()
    if type(value) is list or type(value) is tuple:
        return value
    return ()


def tables(value: object) -> Iterator[ConfigTable]:
    """Yield every table in a value, outermost first."""
    if type(value) is ConfigTable:
        yield value
    for child in children(value):
        if type(child) in CONTAINERS:
            yield from tables(child)


def deep_copy(value: ValueT, *, with_attributes: bool = False) -> ValueT:
    """Return a copy that shares no container. `with_attributes` makes each of its tables a config object."""
    if isinstance(value, ConfigTable) and type(value) is ConfigTable:  # no subclass; `isinstance` is for mypy
        table = value.copy()
        table.has_attributes |= with_attributes
        for key, child in value.items():
            if type(child) in CONTAINERS:
                table[key] = deep_copy(child, with_attributes=with_attributes)
        return cast(ValueT, table)
    if type(value) in CONTAINERS:
        copies = [deep_copy(child, with_attributes=with_attributes) for child in children(value)]
        return cast(ValueT, copies if type(value) is list else tuple(copies))
    return value


def is_within_limits(container: ConfigTable | list[ConfigValue]) -> bool:
    """Tell whether a container is small and shallow enough. One that holds itself, or one part very often, is not."""
    level: list[Any] = [container]
    room = MAX_VALUES
    for _ in range(MAX_DEPTH + 1):
        room -= sum(map(len, level))
        if room < 0:
            return False
        if not level:
            return True
        level = [child for outer in level for child in children(outer) if type(child) in CONTAINERS]
    return False


def to_json(value: ConfigValue) -> Json:
    """Return a value as JSON data. What JSON cannot hold becomes text: an unknown value its source, in `<>`."""
    if isinstance(value, dict):
        return {_json_key(key): to_json(child) for key, child in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [to_json(child) for child in value]
    if isinstance(value, UnknownValue):
        return f"<{value.source}>"
    if isinstance(value, Imported):
        return value.name
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return str(value)


def _json_key(key: Hashable) -> str | int | float | None:
    return key if isinstance(key, str | int | float | None) else str(key)
