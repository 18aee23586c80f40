"""Finds the places in a config that the keys of a lookup lead to.

The lookup `MODELS[config.model.name]` makes the pattern `("model", "name")`. We seldom know which part of a file
`config` is, so that matches wherever a `model` has a `name`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from fnmatch import fnmatchcase
from typing import NamedTuple

from indexer.configs.tree import CONTAINERS, UNKNOWN, ConfigTable, ConfigValue, Text, UnknownValue, children, text_at
from indexer.lookups.passing import positional_arguments
from indexer.lookups.records import ANY_KEY, EACH, NameLookup, Origin, Passing, RegistryKey
from indexer.plumbing.dataclass import dataclass
from indexer.registries.profiles import schema

_QUOTED = re.compile(r"""(["'])([^"'\\]+)\1""")
_PLACEHOLDER = re.compile(r"[$%{}<>]|\?\?\?")
"""The marks of a config's value that a loader, or the user, is to fill in."""


class MatchStrength(IntEnum):
    """How well the keys of a lookup tell that a place is meant."""

    ANYWHERE = 0
    """One key, somewhere in the config."""
    AT_TOP = 1
    """One key, at the top of the config."""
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
    """The keys start at the top of the config."""
    skipped: tuple[str, ...] = ()
    """The lookup's first keys, which this pattern takes for the way to the config rather than for keys in it.

    In `MODELS[trainer.settings.model.name]`, `settings` may be either.
    """

    @property
    def is_clear(self) -> bool:
        """Whether the keys alone show that a place holds a name."""
        return self.strength >= MatchStrength.DECLARED


class ComponentArguments(NamedTuple):
    keywords: ConfigTable
    positional: tuple[ConfigValue, ...]


@dataclass(frozen=True)
class KeyMatch:
    """A string in a config that a pattern leads to."""

    pattern: KeyPattern
    name: Text
    keys: tuple[str, ...]
    """The keys from the top of the config to the name."""
    holders: tuple[ConfigValue, ...]
    """The mapping or list in which each of those keys was looked up."""

    @property
    def lookup(self) -> NameLookup:
        return self.pattern.lookup

    def arguments(self) -> ComponentArguments | None:
        """Return what the component is called with, if the code passes it a mapping of this config."""
        passing = self.lookup.passing
        mapping = self._spread_mapping(passing) if passing else None
        if passing is None or mapping is None:
            return None
        keywords = table_without_placeholders(mapping).without(*passing.taken)
        if mapping is self.holders[-1]:
            keywords = keywords.without(self.keys[-1])
        if passing.drops_none:
            may_be_none = [key for key, value in keywords.items() if value is None or isinstance(value, UnknownValue)]
            keywords = keywords.without(*may_be_none)
        keywords.place = self.name.place
        keywords.is_open = passing.is_open or passing.drops_none
        for key in passing.supplied:
            keywords.put(key, UNKNOWN)  # with no place, as it may or may not be passed
        return ComponentArguments(keywords, positional_arguments(passing))

    def _spread_mapping(self, passing: Passing) -> ConfigTable | None:
        """Go up from the name to where its keys part from those of the mapping, and down from there to the mapping."""
        origin = self.lookup.origin
        spread = passing.spread
        if spread.literal or spread.parameter != origin.parameter or self.pattern.strength is MatchStrength.ANYWHERE:
            return None
        shared = 0
        while shared < len(origin.keys) and origin.keys[: shared + 1] == spread.keys[: shared + 1]:
            shared += 1
        levels_up = len(origin.keys) - shared
        if not 0 < levels_up <= len(self.pattern.keys):
            return None
        mapping = self.holders[-levels_up]
        for key in spread.keys[shared:]:
            if type(mapping) is not ConfigTable or key in (EACH, ANY_KEY):
                return None
            mapping = mapping.get(key) or ConfigTable(self.name.place)
        return mapping if type(mapping) is ConfigTable else None


def without_placeholders(value: ConfigValue) -> ConfigValue:
    """Return a copy in which what a loader would fill in, such as `${size}`, is unknown."""
    if type(value) is ConfigTable:
        return table_without_placeholders(value)
    if type(value) in CONTAINERS:
        return [without_placeholders(item) for item in children(value)]
    return UNKNOWN if isinstance(value, str) and _PLACEHOLDER.search(value) else value


def table_without_placeholders(table: ConfigTable) -> ConfigTable:
    copy = table.copy()
    copy.update((key, without_placeholders(item)) for key, item in table.items())
    return copy


def patterns_of(lookup: NameLookup) -> Iterator[KeyPattern]:
    """Yield a pattern for each of a lookup's keys at which the config may start."""
    origin = lookup.origin
    if origin.is_own_attribute and len(origin.named_keys) < 2:
        return  # `self.name` says nothing of a config
    for start in range(len(origin.keys)):
        # A method's first attribute is where it keeps the config, or else a section of it.
        skipped = origin.keys[1:start] if origin.is_own_attribute else origin.keys[:start]
        if start and (origin.is_document or (skipped and skipped[-1] in (EACH, ANY_KEY))):
            return
        keys = origin.keys[start:]
        named_keys = Origin(keys=keys).named_keys
        starts_with_name = keys[0] in named_keys
        if len(named_keys) > 1:
            yield KeyPattern(lookup, keys, MatchStrength.FOLLOWED, origin.is_document or not starts_with_name, skipped)
        elif named_keys:
            yield KeyPattern(lookup, keys, MatchStrength.AT_TOP, is_rooted=True, skipped=skipped)
            if starts_with_name and not origin.is_document and not skipped:
                yield KeyPattern(lookup, keys, MatchStrength.ANYWHERE, is_rooted=False)


def declared_pattern(declared: schema.NamePlace, registry_key: RegistryKey, *, is_derived: bool) -> KeyPattern:
    """Return the pattern of a `names` entry in a profile or in the settings."""
    keys = tuple(declared.at.split("."))
    passing = None
    if declared.arguments:
        below = [key for key in declared.arguments.split(".") if key]
        passing = Passing(Origin(keys=(*keys[:-1], *below)), frozenset(declared.supplied))
    origin = Origin(keys=keys, is_derived=is_derived)
    lookup = NameLookup(registry_key, origin, "", passing=passing, callers=declared.asked_by)
    return KeyPattern(lookup, keys, MatchStrength.DECLARED, is_rooted=True)


_PatternsByKeys = dict[tuple[str, ...], list[KeyPattern]]


class _Position(NamedTuple):
    """A value in a config, and the way to it."""

    value: ConfigValue
    keys: tuple[str, ...] = ()
    holders: tuple[ConfigValue, ...] = ()

    def enter(self, key: str, item: ConfigValue) -> _Position:
        return _Position(item, (*self.keys, key), (*self.holders, self.value))


class KeyPatterns:
    """All the patterns of a zoo, arranged so that one pass over a config finds their matches."""

    def __init__(self, patterns: Iterable[KeyPattern]) -> None:
        self.all = list(patterns)
        self._rooted: _PatternsByKeys = defaultdict(list)
        self._by_first_key: dict[str, _PatternsByKeys] = {}
        self._last_keys: set[bytes] = set()
        self.clear_last_keys: set[str] = set()
        """The last keys of the patterns that surely lead to a name."""
        for pattern in self.all:
            if pattern.is_rooted:
                self._rooted[pattern.keys].append(pattern)
            else:
                self._by_first_key.setdefault(pattern.keys[0], defaultdict(list))[pattern.keys].append(pattern)
            spelled = [key for key in pattern.keys if key != EACH and ANY_KEY not in key]
            last_key = spelled[-1] if spelled else ""
            self._last_keys.add(last_key.encode(errors="replace"))
            if last_key and pattern.is_clear:
                self.clear_last_keys.add(last_key)

    def may_be_in(self, text: bytes) -> bool:
        """Tell from a config's text whether it is worth loading."""
        return any(key in text for key in self._last_keys)

    def matches(self, config: ConfigValue) -> Iterator[KeyMatch]:
        top = _Position(config)
        for keys, patterns in self._rooted.items():
            yield from _follow(patterns, keys, top)
        if self._by_first_key:
            yield from self._matches_anywhere(top)

    def _matches_anywhere(self, position: _Position) -> Iterator[KeyMatch]:
        for key, item in _entries(position.value):
            if key in self._by_first_key:
                for keys, patterns in self._by_first_key[key].items():
                    yield from _follow(patterns, keys, position)
            if type(item) in CONTAINERS:
                yield from self._matches_anywhere(position.enter(key, item))


def _follow(patterns: Sequence[KeyPattern], keys: Sequence[str], position: _Position) -> Iterator[KeyMatch]:
    if keys:
        for key, item in _under(position.value, keys[0]):
            yield from _follow(patterns, keys[1:], position.enter(key, item))
    elif isinstance(position.value, Text) and not _PLACEHOLDER.search(position.value):
        yield from (KeyMatch(pattern, position.value, position.keys, position.holders) for pattern in patterns)


def _entries(value: ConfigValue) -> Iterable[tuple[str, ConfigValue]]:
    if type(value) is ConfigTable:
        return ((str(key), item) for key, item in value.items())
    return ((EACH, item) for item in children(value))


def _under(value: ConfigValue, key: str) -> Iterable[tuple[str, ConfigValue]]:
    """Return what one key of a pattern leads to, each with the key as the config has it."""
    if key == EACH:
        return ((EACH, item) for item in _looped_over(value))
    if ANY_KEY in key:
        return ((written, item) for written, item in _entries(value) if fnmatchcase(written, key))
    if type(value) is ConfigTable and key in value:
        return [(key, value[key])]
    return ()


def _looped_over(value: ConfigValue) -> Iterable[ConfigValue]:
    if type(value) is ConfigTable:
        return (text_at(key, place) for key, place in value.places.items() if isinstance(key, str))
    if isinstance(value, Text):
        return _tuple_items(value)
    return children(value)


def _tuple_items(text: Text) -> Iterator[Text]:
    """YAML has no tuples, so `("a", "b")` is a string there, which some loaders read as Python would."""
    if not (text.startswith("(") and text.endswith(")") and "," in text):
        return
    place = text.place
    is_written_plainly = place.end_column - place.column == len(text)
    for item in _QUOTED.finditer(text):
        exact = place._replace(column=place.column + item.start(2), end_column=place.column + item.end(2))
        yield text_at(item[2], exact if is_written_plainly else place)
