"""The one tree that every config format is read into: ordinary Python values that remember where they were written."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from indexer.plumbing.codec import Json
from indexer.plumbing.findings import Location, Suggestion

MAX_BYTES = 4 * 2**20
MAX_DEPTH = 100
MAX_VALUES = 500_000

Value = Any
"""A `Table`, a list or tuple of values, a `Text`, another scalar, an `Imported`, or an `Unknown`."""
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
class Unknown:
    """What cannot be worked out without running something."""

    source: str = "unknown"


UNKNOWN = Unknown()


@dataclass(frozen=True)
class Imported:
    """What a Python config imports, by its dotted name."""

    name: str
    place: Place


class Table(dict[Any, Value]):
    """A mapping. `places` has the range of each key that a config wrote; one that code added has none."""

    __slots__ = ("has_attributes", "is_open", "leftovers", "place", "places")

    def __init__(self, place: Place | None = None) -> None:
        self.place = place
        self.places: dict[Any, Place] = {}
        self.is_open = False
        """It may hold keys that we don't know of."""
        self.has_attributes = False
        """It is a library's config object, whose keys are attributes too and whose `update` goes deep."""
        self.leftovers: frozenset[str] = frozenset()
        """The keys that a base wrote for another component than the one now named."""

    def put(self, key: Any, value: Value, place: Place | None = None) -> None:
        self[key] = value
        if place := place or getattr(key, "place", None):
            self.places[key] = place
        else:
            self.places.pop(key, None)

    def copy(self) -> Table:
        other = Table(self.place)
        other.update(self)
        other.places = self.places.copy()
        other.is_open, other.has_attributes, other.leftovers = self.is_open, self.has_attributes, self.leftovers
        return other

    def without(self, *keys: str) -> Table:
        other = self.copy()
        for key in keys:
            other.pop(key, None)
        return other


CONTAINERS = (Table, list, tuple)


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
        self.is_of_chain = False
        """The fault is in no one file: the bases form a cycle, or go too deep."""


def read_disk(path: str) -> bytes | None:
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1)
    except OSError as error:
        raise ConfigError(Place(path), f"cannot read the file: {error.strerror}") from None


def deep_copy(value: Value, *, with_attributes: bool = False) -> Value:
    if type(value) is Table:
        other = value.copy()
        other.has_attributes |= with_attributes
        for key, item in value.items():
            if type(item) in CONTAINERS:
                other[key] = deep_copy(item, with_attributes=with_attributes)
        return other
    if type(value) in CONTAINERS:
        return type(value)([deep_copy(item, with_attributes=with_attributes) for item in value])
    return value


def is_within_limits(value: Value) -> bool:
    """A value that holds itself, or one part many times over, is past them too."""
    level, room = [value], MAX_VALUES
    for _ in range(MAX_DEPTH + 1):
        room -= sum(map(len, level))
        if room < 0 or not level:
            return room >= 0
        level = [it for outer in level for it in children(outer) if type(it) in CONTAINERS]
    return False


def children(value: Value) -> Any:
    return value.values() if type(value) is Table else value if type(value) in CONTAINERS else ()


def tables(value: Value) -> Iterator[Table]:
    """Every table in a value, outermost first."""
    if type(value) is Table:
        yield value
    for item in children(value):
        if type(item) in CONTAINERS:
            yield from tables(item)


def to_json(value: Value) -> Json:
    """What JSON cannot hold is given as text: an unknown value as its source, in angle brackets."""
    if isinstance(value, dict):
        return {
            key if isinstance(key, str | int | float | None) else str(key): to_json(it) for key, it in value.items()
        }
    if isinstance(value, list | tuple | range):
        return [to_json(item) for item in value]
    if isinstance(value, Unknown):
        return f"<{value.source}>"
    if isinstance(value, Imported):
        return value.name
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return str(value)
