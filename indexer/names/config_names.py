"""Which registry each name in a YAML, JSON or TOML config goes to, and how sure that is."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename, dirname

from indexer.configs.tree import Place, Table, Value
from indexer.constructors.uses import Certainty, Program, Use
from indexer.interpreter.hierarchy import resolution_order
from indexer.interpreter.values import Class, Function
from indexer.lookups import patterns
from indexer.lookups.patterns import KeyMatch, KeyPatterns, MatchStrength
from indexer.lookups.records import NameLookup, RegistryKey
from indexer.names.resolver import NameResolver
from indexer.plumbing.errors import near
from indexer.plumbing.paths import is_within
from indexer.workspace.roles import project_of

_COMMON_KEYS = {"id", "key", "kind", "mode", "name", "type", "version"}
_MANY_STRANGE = 3


@dataclass(frozen=True)
class ConfigName:
    use: Use
    """For any program."""
    match: KeyMatch
    callers: frozenset[str]


class ConfigNames:
    def __init__(self, plain: NameResolver, everything: Callable[[], Iterable[tuple[str, Value]]]) -> None:
        """`everything` gives the tree's configs with their values."""
        self._plain, self._everything, self._library = plain, everything, plain.machine.library
        self._is_visible: dict[tuple[str, str], bool] = {}

    @cached_property
    def patterns(self) -> KeyPatterns:
        lookups = [it for it in self._plain.lookup_search.lookups if it.origin.literal is None]
        found = [pattern for lookup in lookups for pattern in patterns.followed(lookup)]
        loose = {lookup.registry_key for lookup in lookups if lookup.origin.is_loose}
        for profile in self._plain.machine.profiles:
            for name in profile.names:
                # A library's conventions are for the registries that its profile knows.
                shelves = (it for it in self._plain.shelves if it.kind == name.kind)
                own = (it for it in shelves if profile.origin or self._profile_of(it) in (profile.name, None))
                found += (patterns.declared(name, it, is_loose=it in loose) for it in own)
        return KeyPatterns(found)

    def _profile_of(self, registry_key: RegistryKey) -> str | None:
        return next((entries[0].profile.name for entries in self._plain.shelves[registry_key].values()), None)

    @cached_property
    def _has_groups(self) -> bool:
        return bool(self._plain.unseen.holding("hydra"))

    def _matches(self, path: str, values: Value) -> Iterator[KeyMatch]:
        found = list(self.patterns.matches(values))
        if type(values) is Table and self._has_groups:  # where a folder's name is the key above each file in it
            grouped = Table()
            grouped[basename(dirname(path))] = values
            found += (
                it
                for it in self.patterns.matches(grouped)
                if it.pattern.strength >= MatchStrength.DECLARED and it.holders[1:]
            )
        foreign = self._plain.holdings.foreign_packages(path)
        for match in found:
            lookup = match.pattern.lookup
            if lookup.registry_key.registry.partition(".")[0] not in foreign and self._sees(path, lookup.path):
                yield match

    def _sees(self, config: str, code: str) -> bool:
        """Whether a config may be meant for the code in a file, and not for a sibling project."""
        if code not in self._library.names:
            return True
        if (key := (dirname(config), code)) not in self._is_visible:
            package = self._library.names[code].partition(".")[0]
            is_shared = self._plain.machine.finder.library_package(package) is not None
            self._is_visible[key] = is_shared or is_within(config, project_of(self._library, code))
        return self._is_visible[key]

    def find(self, path: str, values: Value, is_run: Callable[[], bool]) -> list[ConfigName]:
        """One for each place. `is_run` tells whether a script is known to be given the file."""
        by_place: dict[Place, list[KeyMatch]] = defaultdict(list)
        for match in self._matches(path, values):
            by_place[match.name.place._replace(end_line=hash(str(match.name)))].append(match)
        chosen = [(self._best(matches), matches) for matches in by_place.values()]
        clear = [it for it, _ in chosen if it.pattern.strength >= MatchStrength.DECLARED]
        is_ours = any(map(self._is_held, clear))
        found = []
        for match, others in chosen:
            certainty = self._certainty(match, lambda: is_ours or is_run())
            if certainty is not None:
                same = [
                    it
                    for it in others
                    if it.pattern.lookup.registry_key == match.pattern.lookup.registry_key
                    and it.pattern.strength >= MatchStrength.AT_TOP
                ]
                found.append(
                    ConfigName(self._use(match, same or [match], certainty), match, _askers(match, same, clear))
                )
        return found

    def usual_place(self, registry_key: RegistryKey, name: str) -> tuple[tuple[str, ...], NameLookup] | None:
        """The keys under which the tree's configs have this name, or else its like; or under which they would."""
        found = [it.match for path, values in self._everything() for it in self.find(path, values, lambda: False)]
        found = [it for it in found if it.pattern.lookup.registry_key == registry_key]
        places = Counter(it.keys for it in [it for it in found if it.name == name] or found)
        options = [
            it
            for it in self.patterns.all
            if it.lookup.registry_key == registry_key and it.strength > MatchStrength.ANYWHERE
        ]
        if places:
            ((keys, _),) = places.most_common(1)
            options = [it for it in options if _ends_with(keys, it.keys)] or [
                it.pattern for it in found if it.keys == keys
            ]
        best = max(options, key=lambda it: (bool(it.lookup.passing), it.is_rooted, it.strength), default=None)
        return (keys if places else best.keys, best.lookup) if best else None

    def _is_held(self, match: KeyMatch) -> bool:
        return match.name in self._plain.shelves[match.pattern.lookup.registry_key]

    def _best(self, matches: Sequence[KeyMatch]) -> KeyMatch:
        """Where several registries are asked for one place, the one that has the name is meant."""

        def rank(match: KeyMatch) -> tuple[object, ...]:
            lookup, strength = match.pattern.lookup, match.pattern.strength
            size = len(self._plain.shelves[lookup.registry_key])
            return (
                strength >= MatchStrength.DECLARED,
                self._is_held(match),
                strength,
                lookup.is_sure and not lookup.is_soft,
                size,
            )

        return max(matches, key=rank)

    def _use(self, match: KeyMatch, same: Sequence[KeyMatch], certainty: Certainty) -> Use:
        lookups: list[NameLookup] = [it.pattern.lookup for it in same]
        lookup = replace(match.pattern.lookup, exceptions=frozenset().union(*(it.exceptions for it in lookups)))
        # A lookup that gives None raises a moment later, wherever the config's section is known to be built.
        lookup.is_soft &= all(it.pattern.strength is not MatchStrength.DECLARED for it in same)
        use = self._plain.use(lookup, match.name, match.name.place, Program(), certainty)
        ways = [it for it in (other.arguments() for other in sorted(same, key=lambda it: -it.pattern.strength)) if it]
        if not ways or use.name != match.name:
            return use
        keywords, positional = ways[0]
        keywords.is_open |= any(other.is_open or other.keys() != keywords.keys() for other, _ in ways)
        if any(len(other) != len(positional) for _, other in ways):
            positional, keywords.is_open = min((other for _, other in ways), key=len), True
        return replace(use, arguments=keywords, positional=positional)

    def _certainty(self, match: KeyMatch, is_config: Callable[[], bool]) -> Certainty | None:
        """None if the place is not taken to be a use at all."""
        pattern, is_held = match.pattern, self._is_held(match)
        names = self._plain.shelves[pattern.lookup.registry_key]
        is_common = match.keys[-1].lower() in _COMMON_KEYS
        if not is_held and self._is_a_default(match):
            return None
        if pattern.strength is MatchStrength.ANYWHERE:
            stem = pattern.lookup.registry_key.kind.partition("_")[0]
            is_apt = match.keys[-1].lower() != "name" or any(stem in key.lower() for key in match.keys[:-1])
            is_slip = is_apt and not is_held and near(match.name, names, 0.8) and self._tally(match)[0]
            return Certainty.LIKELY if is_slip else Certainty.POSSIBLE if is_held and is_apt else None
        if pattern.strength is not MatchStrength.DECLARED and not is_held:
            if self._is_for_another(match) and not near(match.name, names, 0.85):
                return None
            known, strange = self._tally(match)
            if strange >= _MANY_STRANGE and strange > known:  # the key means something else in these files
                return None
        if pattern.strength >= MatchStrength.DECLARED:
            return Certainty.SURE
        if is_config():
            return Certainty.SURE if pattern.lookup.origin.is_document else Certainty.LIKELY
        if pattern.lookup.origin.is_document and not is_common:
            return Certainty.LIKELY
        is_defined = (match.name[:1].isupper() or not is_common) and self._plain.unseen.defining(match.name)
        is_related = is_held or is_defined or near(match.name, names, 0.8)
        return Certainty.LIKELY if is_related else None

    def _is_a_default(self, match: KeyMatch) -> bool:
        """Whether a component of that registry names the file. It has been chosen by the time that the file is read."""
        config = match.name.place.file
        end = f"{basename(dirname(config))}/{basename(config)}"
        homes = {
            it.site.path for held in self._plain.shelves[match.pattern.lookup.registry_key].values() for it in held
        }
        as_text = rf"""{re.escape(end)}["']"""
        contents = self._library.tree.contents
        return any(it in contents and contents.holds(it, end) and contents.find(it, as_text) for it in sorted(homes))

    def _is_for_another(self, match: KeyMatch) -> bool:
        """Whether the code that asks is that of a registered component, which this config does not choose."""
        lookup = match.pattern.lookup
        names = set().union(*(self._names_of.get((lookup.path, asker), ()) for asker in lookup.callers))
        return bool(names) and names.isdisjoint(_texts(match.holders[0]))

    @cached_property
    def _names_of(self) -> dict[tuple[str | None, str], set[str]]:
        """By its file and its own name, the registered names of each definition and of its subclasses."""
        found: dict[tuple[str | None, str], set[str]] = defaultdict(set)
        for entry in self._plain.lookup_search.entries:
            for it in resolution_order(entry.value) if isinstance(entry.value, Class) else [entry.value]:
                if isinstance(it, Class | Function):
                    found[it.scope.module.path, it.definition.name].add(entry.name)
        return found

    def _tally(self, match: KeyMatch) -> tuple[int, int]:
        """Of the names that the tree's configs have at such a place, how many are registered and how many are not."""
        names = self._written.get((match.pattern, match.keys[-2:]), set())
        known = len(names & self._plain.shelves[match.pattern.lookup.registry_key].keys())
        return known, len(names) - known

    @cached_property
    def _written(self) -> dict[object, set[str]]:
        found: dict[object, set[str]] = defaultdict(set)
        for path, values in self._everything():
            for match in self._matches(path, values):
                found[match.pattern, match.keys[-2:]].add(str(match.name))
        return found


def _texts(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Table | list):
        for item in [*value, *value.values()] if isinstance(value, Table) else value:
            yield from _texts(item)


def _ends_with(keys: Sequence[str], patterns: Sequence[str]) -> bool:
    ends = zip(reversed(keys), reversed(patterns), strict=False)
    return len(keys) >= len(patterns) and all(key == it or fnmatchcase(key, it) for key, it in ends)


def _askers(match: KeyMatch, same: Sequence[KeyMatch], clear: Sequence[KeyMatch]) -> frozenset[str]:
    """A part is built along with the whole of its section, unless a profile knows better."""
    is_declared = any(it.pattern.strength is MatchStrength.DECLARED for it in same)
    kin = [] if is_declared else [it for it in clear if it.keys[0] == match.keys[0]]
    return frozenset(name for it in (match, *same, *kin) for name in it.pattern.lookup.callers)
