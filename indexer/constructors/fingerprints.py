"""Tells when two uses are alike, so that the checker follows a constructor once for both.

These two have one *shape*, since neither magnitudes nor paths have a bearing on whether names and keys fit:

    dict(type="Loader", batch_size=8, root="data/train.txt")
    dict(type="Loader", batch_size=2, root="data/val.txt")
"""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from indexer.configs.operations import GAP
from indexer.configs.tree import CONTAINERS, ConfigTable, Place, UnknownValue, children
from indexer.configs.watched_numbers import WatchedNumber
from indexer.constructors.uses import Use
from indexer.plumbing.doubts import Doubt
from indexer.plumbing.findings import Location

_PATH = re.compile(r"[^/]*/(?:.*[/.].*)?")
"""Text that cannot be a component's name."""


def shape(use: Use) -> Hashable:
    """Return what a use shares with every other that has the same faults, wherever it is written."""
    return _fingerprint(use, _shape_of)


def identity(use: Use) -> Hashable:
    """Return what a use shares only with one that has the same values at the same places."""
    return _fingerprint(use, _identity_of)


class DoubtsOfShape:
    """The doubts of one use, which hold for every other that has its shape."""

    def __init__(self, doubts: list[Doubt], origin: Use) -> None:
        self._doubts = doubts
        self._origin = origin

    @cached_property
    def _doubted_places(self) -> dict[int, Location]:
        """The places of the first use at which there is a doubt, each by its number among all its places."""
        doubted = {(doubt.place.file, doubt.place.line, doubt.place.column): doubt.place for doubt in self._doubts}
        places = enumerate(_places_of(self._origin) if doubted else ())
        return {number: doubted[place[:3]] for number, place in places if place and place[:3] in doubted}

    def for_use(self, use: Use) -> list[Doubt]:
        """Return the doubts at the matching places of a use."""
        if not self._doubted_places:
            return self._doubts
        moves = {}
        for number, new in enumerate(islice(_places_of(use), max(self._doubted_places) + 1)):
            if new and number in self._doubted_places and new.location() != self._doubted_places[number]:
                moves[self._doubted_places[number]] = new.location()
        return [replace(doubt, place=moves[doubt.place]) if doubt.place in moves else doubt for doubt in self._doubts]


def _fingerprint(use: Use, mark: Callable[[object], object]) -> Hashable:
    lookup = use.name, mark(use.place), use.registry, use.kind, use.program, use.target
    return lookup, mark(use.arguments), tuple(map(mark, use.positional))


def _shape_of(value: object) -> object:
    kind = type(value)
    if type(value) is ConfigTable:
        return value.is_open, not value.place, frozenset(value.places), *value, *map(_shape_of, value.values())
    if type(value) is list or type(value) is tuple:
        return kind, *map(_shape_of, value)
    if isinstance(value, str):
        is_path = "/" in value and _PATH.fullmatch(value)
        return str if is_path else (kind, value)
    if kind is int or kind is float or kind is Place:
        return kind, bool(value)
    if value is None or kind is bool:
        return value
    return _identity_of(value)


def _identity_of(value: object) -> object:
    kind = type(value)
    if type(value) is ConfigTable:
        return value.is_open, value.place, *value.places.items(), *value, *map(_identity_of, value.values())
    if type(value) is list or type(value) is tuple:
        return kind, *map(_identity_of, value)
    if isinstance(value, UnknownValue):
        return UnknownValue, value is GAP
    if isinstance(value, WatchedNumber):  # whose size would be taken to matter if it were hashed
        return value.place
    if isinstance(value, Hashable):
        return value, getattr(value, "place", None)
    return kind


def _places_of(use: Use) -> Iterator[Place | None]:
    """Yield the places of a use's name, keys and texts, in an order that depends only on its shape."""
    yield use.place
    pending: list[object] = [use.arguments, use.positional]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield getattr(value, "place", None)
        elif type(value) is ConfigTable:
            yield value.place
            yield from map(value.places.get, value)
        if type(value) in CONTAINERS:
            pending.extend(children(value))
