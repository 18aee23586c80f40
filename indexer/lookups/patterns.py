"""Finds the places in a config that the keys of an ask lead to."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from fnmatch import fnmatchcase

from indexer.configs.operations import GAP
from indexer.configs.tree import CONTAINERS, UNKNOWN, Table, Text, Unknown, Value, text_at
from indexer.lookups.records import ANY_KEY, EACH, NameLookup, Origin, Passing, RegistryKey
from indexer.registries.profiles.schema import NamePlace

_HOLDER = re.compile(r"(?i)_*(?:args|cfg|conf|config|hparams|opts?|options|params|settings)")
_QUOTED = re.compile(r"""(["'])([^"'\\]+)\1""")
_PLACEHOLDER = re.compile(r"[$%{}<>]|\?\?\?")


class MatchStrength(IntEnum):
    """How well the keys of an ask tell that a place is meant."""

    ANYWHERE = 0
    """One key, somewhere."""
    AT_TOP = 1
    """One key, at the top."""
    DECLARED = 2
    """A profile or a setting says so."""
    FOLLOWED = 3
    """Two keys or more."""


@dataclass(frozen=True, eq=False)
class KeyPattern:
    lookup: NameLookup
    keys: tuple[str, ...]
    strength: MatchStrength
    is_rooted: bool


@dataclass(frozen=True)
class KeyMatch:
    pattern: KeyPattern
    name: Text
    keys: tuple[str, ...]
    """Those from the top of the config to the name."""
    holders: tuple[Value, ...]
    """The mapping or list in which each of the keys was looked up."""

    def arguments(self) -> tuple[Table, tuple[Value, ...]] | None:
        """The keywords and the positional arguments that the component gets, if the code passes it a mapping."""
        lookup, passing = self.pattern.lookup, self.pattern.lookup.passing
        if (
            not passing
            or passing.spread.literal
            or passing.spread.parameter != lookup.origin.parameter
            or self.pattern.strength is MatchStrength.ANYWHERE
        ):
            return None
        shared = 0
        while lookup.origin.keys[shared:] and lookup.origin.keys[: shared + 1] == passing.spread.keys[: shared + 1]:
            shared += 1
        if not 0 < (up := len(lookup.origin.keys) - shared) <= len(self.pattern.keys):
            return None
        table = self.holders[-up]
        for key in passing.spread.keys[shared:]:
            if type(table) is not Table or key in (EACH, ANY_KEY):
                return None
            table = table.get(key) or Table(self.name.place)
        if type(table) is not Table:
            return None
        keywords = settled(table).without(*passing.taken, *(self.keys[-1:] if table is self.holders[-1] else ()))
        if passing.drops_none:
            keywords = keywords.without(*(key for key, it in keywords.items() if it is None or isinstance(it, Unknown)))
        keywords.place = self.name.place
        keywords.is_open = passing.is_open or passing.drops_none
        for key in passing.supplied:
            keywords.put(key, UNKNOWN)
        return keywords, (GAP,) if passing.is_open and passing.positional else (UNKNOWN,) * passing.positional


def settled(value: Value) -> Value:
    """A copy in which what a loader would fill in is unknown."""
    if type(value) is Table:
        copy = value.copy()
        copy.update((key, settled(item)) for key, item in value.items())
        return copy
    if type(value) in CONTAINERS:
        return [settled(item) for item in value]
    return UNKNOWN if isinstance(value, str) and _PLACEHOLDER.search(value) else value


def followed(lookup: NameLookup) -> Iterator[KeyPattern]:
    """The code may keep the config in an attribute, and may be handed only a part of it."""
    origin, keys = lookup.origin, lookup.origin.keys
    starts = [0] if origin.parameter != "self" else [0, 1] if len(origin.named_keys) > 1 else []
    while starts and starts[-1] < len(keys) - 1 and _HOLDER.fullmatch(keys[starts[-1]]):
        starts.append(starts[-1] + 1)
    if len(origin.named_keys) == 1 and origin.parameter.isidentifier() and not _HOLDER.fullmatch(origin.parameter):
        yield KeyPattern(
            lookup, (origin.parameter, *keys), MatchStrength.FOLLOWED, is_rooted=False
        )  # a part is passed by its key
    for start in starts:
        rest = Origin(keys=keys[start:])
        is_named = bool(rest.keys) and rest.keys[0] in rest.named_keys
        if len(rest.named_keys) > 1:
            yield KeyPattern(lookup, rest.keys, MatchStrength.FOLLOWED, is_rooted=origin.is_document or not is_named)
        elif rest.named_keys:
            yield KeyPattern(lookup, rest.keys, MatchStrength.AT_TOP, is_rooted=True)
            if is_named and not origin.is_document:
                yield KeyPattern(lookup, rest.keys, MatchStrength.ANYWHERE, is_rooted=False)


def declared(name: NamePlace, registry_key: RegistryKey, *, is_loose: bool) -> KeyPattern:
    keys = tuple(name.at.split("."))
    spread = Origin(keys=(*keys[:-1], *filter(None, name.arguments.split("."))))
    passing = Passing(spread, frozenset(name.supplied)) if name.arguments else None
    lookup = NameLookup(registry_key, Origin(keys=keys, is_loose=is_loose), "", passing=passing, callers=name.asked_by)
    return KeyPattern(lookup, keys, MatchStrength.DECLARED, is_rooted=True)


class KeyPatterns:
    def __init__(self, patterns: Iterable[KeyPattern]) -> None:
        self._rooted: dict[tuple[str, ...], list[KeyPattern]] = defaultdict(list)
        self._floating: dict[str, dict[tuple[str, ...], list[KeyPattern]]] = defaultdict(lambda: defaultdict(list))
        self._words: set[tuple[bytes, ...]] = set()
        self.clear_ends: set[bytes] = set()
        """The last keys of the places that surely hold a name."""
        self.all = list(patterns)
        for pattern in self.all:
            (self._rooted if pattern.is_rooted else self._floating[pattern.keys[0]])[pattern.keys].append(pattern)
            words = [key.encode(errors="replace") for key in pattern.keys if key != EACH and ANY_KEY not in key]
            self._words.add(tuple(words[-1:]))
            self.clear_ends.update(words[-1:] if pattern.strength >= MatchStrength.DECLARED else ())

    def __bool__(self) -> bool:
        return bool(self._words)

    def may_be_in(self, data: bytes) -> bool:
        return any(all(word in data for word in words) for words in self._words)

    def matches(self, values: Value) -> Iterator[KeyMatch]:
        for keys, patterns in self._rooted.items():
            yield from _matches(patterns, values, keys, (), ())
        if self._floating:
            yield from self._below(values, (), ())

    def _below(self, value: Value, trail: tuple[str, ...], holders: tuple[Value, ...]) -> Iterator[KeyMatch]:
        for key, item in _entries(value):
            for keys, patterns in self._floating[key].items() if key in self._floating else ():
                yield from _matches(patterns, value, keys, trail, holders)
            if type(item) in CONTAINERS:
                yield from self._below(item, (*trail, key), (*holders, value))


def _entries(value: Value) -> Iterable[tuple[str, Value]]:
    if type(value) is Table:
        return ((str(key), item) for key, item in value.items())
    return ((EACH, item) for item in value) if type(value) in CONTAINERS else ()


def _matches(
    patterns: Sequence[KeyPattern],
    value: Value,
    keys: Sequence[str],
    trail: tuple[str, ...],
    holders: tuple[Value, ...],
) -> Iterator[KeyMatch]:
    if not keys:
        if isinstance(value, Text) and not _PLACEHOLDER.search(value):
            yield from (KeyMatch(pattern, value, trail, holders) for pattern in patterns)
        return
    for key, item in _under(value, keys[0]):
        yield from _matches(patterns, item, keys[1:], (*trail, key), (*holders, value))


def _under(value: Value, key: str) -> Iterable[tuple[str, Value]]:
    if key != EACH:
        if ANY_KEY in key:
            return (entry for entry in _entries(value) if fnmatchcase(entry[0], key))
        return [(key, value[key])] if type(value) is Table and key in value else []
    if type(value) is Table:
        return ((EACH, text_at(it, place)) for it, place in value.places.items() if isinstance(it, str))
    return ((EACH, it) for it in _tuple_items(value)) if isinstance(value, Text) else _entries(value)


def _tuple_items(text: Text) -> Iterator[Text]:
    """YAML has no tuples, so `("a", "b")` is text there, which yacs reads as Python would."""
    place = text.place
    is_spelled = place.end_column - place.column == len(text)
    for item in _QUOTED.finditer(text) if text.startswith("(") and text.endswith(")") and "," in text else ():
        start, end = place.column + item.start(2), place.column + item.end(2)
        yield text_at(item[2], place._replace(column=start, end_column=end) if is_spelled else place)
