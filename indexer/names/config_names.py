"""Decides which strings in a YAML, JSON or TOML config are names, which registry each goes to, and how sure that is.

Two keys that code follows to a registry, as in `MODELS[config["model"]["name"]]`, show a name by themselves. One key
does not, since a file of CI jobs has a `name` too. There something else must show it: the file is given to a script,
the file or its neighbours have registered names, or the string is a *slip*, a likely misspelling of one. A slip counts
as a registered name does, so one more misspelling never takes a finding away.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache, cached_property
from posixpath import basename, dirname

from indexer.configs.tree import ConfigTable, ConfigValue, children
from indexer.constructors.uses import Certainty, Program, Use
from indexer.interpreter.hierarchy import resolution_order
from indexer.interpreter.values import Class, Function
from indexer.lookups.patterns import KeyMatch, KeyPattern, KeyPatterns, MatchStrength, declared_pattern, patterns_of
from indexer.lookups.records import ANY_KEY, NameLookup, RegistryKey
from indexer.names.resolver import NameResolver
from indexer.names.unseen import differ_by_number
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt
from indexer.plumbing.paths import is_within
from indexer.plumbing.spelling import intended
from indexer.registries.profiles.schema import Profile
from indexer.workspace.roles import project_of


@dataclass(frozen=True)
class ConfigName:
    """A string in a config that is taken for a name."""

    use: Use
    """Its use, by any program."""
    match: KeyMatch
    callers: frozenset[str]
    """The functions and classes by which a script is known to look it up."""
    doubt: Doubt | None = None
    """It is not registered, and yet that is not reported."""


class ConfigNames:
    def __init__(self, resolver: NameResolver, configs: Callable[[], Iterable[tuple[str, ConfigValue]]]) -> None:
        """`configs` gives each config of the tree with its values."""
        self._resolver = resolver
        self._library = resolver.machine.library
        self._configs = configs
        self._may_serve = cache(self._find_whether_serves)
        self._is_known = cache(self._find_whether_known)
        self._confirmed: dict[Hashable, set[str]] | None = None

    def forget(self) -> None:
        """The text of some config has changed."""
        self._confirmed = None

    def find(self, path: str, values: ConfigValue, is_run: Callable[[], bool]) -> list[ConfigName]:
        """Return the names in a config. `is_run` tells whether a script is known to be given the file."""
        groups = self._matches_by_place(path, values)
        chosen = [max(matches, key=self._rank) for matches in groups]
        clear = [match for match in chosen if match.pattern.is_clear]

        @cache
        def is_config() -> bool:
            return any(map(self._is_name, clear)) or is_run()

        names = []
        for match, rivals in zip(chosen, groups, strict=True):
            certainty = self._certainty(path, match, is_config)
            if certainty is None:
                continue
            alike = [rival for rival in rivals if _leads_as_surely(rival, match.lookup.registry_key)]
            lookup = _joint_lookup(match, alike or [match])
            use = self._resolver.use(lookup, match.name, match.name.place, Program(), certainty)
            if use.name == match.name:
                use = _with_arguments(use, alike or [match])
            doubt = self._resolver.doubt_about(lookup, use)
            names.append(ConfigName(use, match, _callers(match, alike, clear), doubt))
        return names

    def usual_place(self, registry_key: RegistryKey, name: str) -> tuple[tuple[str, ...], NameLookup] | None:
        """Return the keys under which a new config should have a name, and the lookup that reads them.

        They are those that configs have for this name, or else for others of its registry, or else a pattern's.
        """
        matches = []
        for path, values in self._configs():
            found = self.find(path, values, is_run=lambda: False)
            matches += [other.match for other in found if other.match.lookup.registry_key == registry_key]
        patterns = [
            pattern
            for pattern in self.patterns.all
            if pattern.lookup.registry_key == registry_key and pattern.strength > MatchStrength.ANYWHERE
        ]
        if not matches:
            best = max((pattern for pattern in patterns if not pattern.skipped), key=_usefulness, default=None)
            return (best.keys, best.lookup) if best else None
        examples = [match for match in matches if match.name == name] or matches
        ((keys, _),) = Counter(match.keys for match in examples).most_common(1)
        fitting = [pattern for pattern in patterns if _ends_with(keys, pattern.keys) and not pattern.skipped]
        fitting = fitting or [match.pattern for match in matches if match.keys == keys]
        return keys, max(fitting, key=_usefulness).lookup

    # Where the patterns match

    @cached_property
    def patterns(self) -> KeyPatterns:
        """The patterns that the zoo's code makes, and those that profiles and settings declare."""
        lookups = [lookup for lookup in self._resolver.lookup_search.lookups if lookup.origin.literal is None]
        patterns = [pattern for lookup in lookups for pattern in patterns_of(lookup)]
        with_derived_names = {lookup.registry_key for lookup in lookups if lookup.origin.is_derived}
        for profile in self._resolver.machine.profiles:
            for declared in profile.names:
                for key in self._resolver.registered:
                    if key.kind == declared.kind and self._applies_to(profile, key):
                        patterns.append(declared_pattern(declared, key, is_derived=key in with_derived_names))
        return KeyPatterns(patterns)

    def _applies_to(self, profile: Profile, registry_key: RegistryKey) -> bool:
        """Tell whether a profile is for a registry. A team's own is for any, and a library's for those it knows."""
        entries = next(iter(self._resolver.registered[registry_key].values()), None)
        return bool(profile.origin) or not entries or entries[0].profile.name == profile.name

    def _matches_by_place(self, path: str, values: ConfigValue) -> list[list[KeyMatch]]:
        """Return the matches of each string. One that a YAML alias puts under several keys counts once for each."""
        groups: dict[Hashable, list[KeyMatch]] = defaultdict(list)
        for match in self._matches(path, values):
            groups[match.keys, match.name.place, str(match.name)].append(match)
        return list(groups.values())

    def _matches(self, path: str, values: ConfigValue) -> Iterator[KeyMatch]:
        foreign = self._resolver.holdings.foreign_packages(path)
        for match in self.patterns.matches(values):
            if match.lookup.registry_key.package in foreign or not self._may_serve(dirname(path), match.lookup.path):
                continue
            # A key that the file does have is a part of the config, and not the way to it.
            if not any(_has_key(match.holders[0], key) for key in match.pattern.skipped):
                yield match

    def _find_whether_serves(self, directory: str, code: str) -> bool:
        """Tell whether the configs in a directory may be for the code in a file, and not for a sibling project."""
        if code not in self._library.names:
            return True
        package = self._library.names[code].partition(".")[0]
        is_shared = self._resolver.machine.finder.library_package(package) is not None
        return is_shared or is_within(directory, project_of(self._library, code))

    def _rank(self, match: KeyMatch) -> tuple[int, ...]:
        """Where several registries are asked for one place, the one that has the name is meant."""
        lookup = match.lookup
        return (
            match.pattern.is_clear,
            self._is_registered(match),
            not match.pattern.skipped,
            match.pattern.strength,
            lookup.is_sure and not lookup.is_soft,
            len(self._resolver.registered[lookup.registry_key]),
        )

    # Whether a string is meant as a name

    def _certainty(self, path: str, match: KeyMatch, is_config: Callable[[], bool]) -> Certainty | None:
        """Return how sure it is that a string gets to the registry, or None if it is not taken for a name at all."""
        pattern = match.pattern
        is_registered = self._is_registered(match)
        if pattern.strength is MatchStrength.ANYWHERE:
            return self._certainty_anywhere(match)
        if not is_registered and self._is_in_component_defaults(match):
            return None
        is_guess = bool(pattern.skipped) or (pattern.strength is MatchStrength.AT_TOP and pattern.keys[0] == ANY_KEY)
        if is_guess and not self._confirmed_at(match):
            return None
        if pattern.strength is not MatchStrength.DECLARED and self._may_be_for_other_code(match):
            return Certainty.POSSIBLE if pattern.is_clear else None
        if pattern.is_clear:
            return Certainty.SURE

        # One key, at the top of the file. Something else must show that it holds a name.
        is_document = match.lookup.origin.is_document
        if is_config():
            return Certainty.SURE if is_document else Certainty.LIKELY
        if self._is_name(match) or (is_document and dirname(path) in self._confirmed_at(match)):
            return Certainty.LIKELY
        return Certainty.LIKELY if self._is_defined_beside_components(match) else None

    def _certainty_anywhere(self, match: KeyMatch) -> Certainty | None:
        """One key at any depth shows so little that only a slip is reported, and only where others have names."""
        # Runs, jobs and experiments have a `name` too, so a key above must say what sort of thing this one names.
        sort = match.lookup.registry_key.kind.partition("_")[0]
        if match.keys[-1].lower() == "name" and not any(sort in key.lower() for key in match.keys[:-1]):
            return None
        if self._is_registered(match):
            return Certainty.POSSIBLE
        if self._is_name(match) and self._confirmed_at(match) and not self._is_in_component_defaults(match):
            return Certainty.LIKELY
        return None

    def _is_registered(self, match: KeyMatch) -> bool:
        return match.name in self._resolver.registered[match.lookup.registry_key]

    def _is_name(self, match: KeyMatch) -> bool:
        """Tell whether a string is a registered name, or a slip for one."""
        return self._is_known(match.lookup.registry_key, str(match.name))

    def _find_whether_known(self, registry_key: RegistryKey, name: str) -> bool:
        names = self._resolver.registered[registry_key]
        return name in names or any(not differ_by_number(name, other) for other in intended(name, names))

    def _confirmed_at(self, match: KeyMatch) -> set[str]:
        """Return the directories in which some config has a name where this pattern leads, under the same keys."""
        if self._confirmed is None:
            self._confirmed = defaultdict(set)
            for path, values in self._configs():
                for other in self._matches(path, values):
                    if self._is_name(other):
                        self._confirmed[other.pattern, other.keys[-2:]].add(dirname(path))
        return self._confirmed.get((match.pattern, match.keys[-2:]), set())

    def _component_files(self, registry_key: RegistryKey) -> list[str]:
        entries = [entry for entries in self._resolver.registered[registry_key].values() for entry in entries]
        return sorted({entry.site.path for entry in entries if entry.site.path in self._library.names})

    def _is_defined_beside_components(self, match: KeyMatch) -> bool:
        """Tell whether a string names a class or a function that lies among the registered ones."""
        directories = set(map(dirname, self._component_files(match.lookup.registry_key)))
        neighbours = [path for path in self._resolver.queries.files if dirname(path) in directories]
        return self._resolver.queries.defines(match.name, among=neighbours) is not None

    def _is_in_component_defaults(self, match: KeyMatch) -> bool:
        """Tell whether a component names this file as its own. It has been chosen by the time that the file is read."""
        config = match.name.place.file
        ending = f"{basename(dirname(config))}/{basename(config)}"
        strings = self._resolver.queries.strings(ending, among=self._component_files(match.lookup.registry_key))
        return any(text.endswith(ending) for text, _ in strings)

    def _may_be_for_other_code(self, match: KeyMatch) -> bool:
        """Tell whether a string that is like no registered name may be read by other code than this lookup's."""
        queries = self._resolver.queries
        if self._is_registered(match):
            return False
        if self._is_name(match):  # a slip, unless it names a package that the code imports
            return bool(queries.importers(match.name.lower())) and self._is_one_of_several(match.lookup)
        if self._is_one_of_several(match.lookup) or self._is_in_unchosen_component(match):
            return True
        key = match.keys[-1]
        if queries.branches_on(key, match.name):
            return True
        definition = queries.defines(match.name)
        if definition is None:
            return False
        project = project_of(self._library, definition)
        neighbours = [path for path in queries.files if is_within(path, project)]
        return queries.gets_attribute_named_by(key, among=neighbours) is not None

    def _is_one_of_several(self, lookup: NameLookup) -> bool:
        """Tell whether an `if` with `elif`s chooses between a lookup, or its function, and other code."""
        queries = self._resolver.queries
        return lookup.is_one_of_several or any(map(queries.is_only_called_in_elif_chains, lookup.callers))

    def _is_in_unchosen_component(self, match: KeyMatch) -> bool:
        """Tell whether the lookup is in the code of a registered component, which this config does not choose."""
        names: set[str] = set()
        for caller in match.lookup.callers:
            names |= self._names_by_definition.get((match.lookup.path, caller), set())
        return bool(names) and names.isdisjoint(_strings_in(match.holders[0]))

    @cached_property
    def _names_by_definition(self) -> dict[tuple[str | None, str], set[str]]:
        """The registered names of each function or class, and of its subclasses, by its file and its own name."""
        names: dict[tuple[str | None, str], set[str]] = defaultdict(set)
        for entry in self._resolver.lookup_search.entries:
            definitions = resolution_order(entry.value) if isinstance(entry.value, Class) else [entry.value]
            for definition in definitions:
                if isinstance(definition, Class | Function):
                    names[definition.scope.module.path, definition.definition.name].add(entry.name)
        return names


def _leads_as_surely(match: KeyMatch, registry_key: RegistryKey) -> bool:
    return match.lookup.registry_key == registry_key and match.pattern.strength >= MatchStrength.AT_TOP


def _joint_lookup(chosen: KeyMatch, alike: Sequence[KeyMatch]) -> NameLookup:
    """Return the chosen match's lookup, with what the other lookups of that place and registry add."""
    exceptions = frozenset(name for match in alike for name in match.lookup.exceptions)
    # Where a profile says that the section is built, a lookup that gives None raises a moment later.
    return replace(chosen.lookup, exceptions=exceptions, is_soft=chosen.lookup.is_soft and not _is_declared(alike))


def _is_declared(matches: Sequence[KeyMatch]) -> bool:
    return any(match.pattern.strength is MatchStrength.DECLARED for match in matches)


def _with_arguments(use: Use, matches: Sequence[KeyMatch]) -> Use:
    """Add the arguments that the strongest match passes. Where others pass different ones, any may come."""
    strongest_first = sorted(matches, key=lambda match: -match.pattern.strength)
    ways = [arguments for arguments in map(KeyMatch.arguments, strongest_first) if arguments]
    if not ways:
        return use
    keywords, positional = ways[0]
    for way in ways:
        if way.keywords.is_open or way.keywords.keys() != keywords.keys() or len(way.positional) != len(positional):
            keywords.is_open = True
    return replace(use, arguments=keywords, positional=min((way.positional for way in ways), key=len))


def _callers(chosen: KeyMatch, alike: Sequence[KeyMatch], clear: Sequence[KeyMatch]) -> frozenset[str]:
    """Return the callers that look a name up, with those of its whole section unless a profile declares the place."""
    matches = [chosen, *alike]
    if not _is_declared(alike):
        matches += [match for match in clear if match.keys[0] == chosen.keys[0]]
    return frozenset(caller for match in matches for caller in match.lookup.callers)


def _usefulness(pattern: KeyPattern) -> tuple[int, ...]:
    """How much a pattern tells of where a new config should have the name and its arguments."""
    return bool(pattern.lookup.passing), pattern.is_rooted, pattern.strength


def _ends_with(keys: Sequence[str], patterns: Sequence[str]) -> bool:
    pairs = zip(reversed(keys), reversed(patterns), strict=False)
    return len(keys) >= len(patterns) and all(key == pattern or fnmatchcase(key, pattern) for key, pattern in pairs)


def _has_key(value: ConfigValue, key: str) -> bool:
    return (type(value) is ConfigTable and key in value) or any(_has_key(child, key) for child in children(value))


def _strings_in(value: ConfigValue) -> Iterator[str]:
    """Yield every string in a config, keys included."""
    if isinstance(value, str):
        yield value
    if type(value) is ConfigTable:
        yield from (key for key in value if isinstance(key, str))
    for child in children(value):
        yield from _strings_in(child)
