"""The uses that Python code makes: a name that is written in a call, or as the default of a command-line option.

create_model("small", width=8)
parser.add_argument("--model", default="small")     # where the file goes on to `create_model(args.model)`
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Protocol

from indexer.configs.formats import spelled
from indexer.configs.operations import GAP
from indexer.configs.tree import UNKNOWN, ConfigTable, Place
from indexer.constructors.checker import Checker
from indexer.constructors.uses import Certainty, Program, Use, UseEvent
from indexer.lookups.key_paths import text_of
from indexer.lookups.passing import positional_arguments, written_keywords
from indexer.lookups.queries import CodeQueries
from indexer.lookups.records import NameLookup, Passing, RegistryKey
from indexer.lookups.search import LookupSearch
from indexer.plumbing.doubts import Doubt
from indexer.source import facts
from indexer.workspace.library import Library


class UseMaker(Protocol):
    """What is needed here of `names.resolver.NameResolver`, which explains each member."""

    queries: CodeQueries

    @property
    def lookup_search(self) -> LookupSearch: ...
    def program(self, path: str) -> Program: ...
    def use(self, lookup: NameLookup, name: str, place: Place, program: Program, certainty: Certainty) -> Use: ...
    def doubt_about(self, lookup: NameLookup, use: Use) -> Doubt | None: ...


class _WrittenName(NamedTuple):
    lookup: NameLookup
    constant: facts.Constant
    certainty: Certainty


def place_of(library: Library, path: str, site: int, text: str) -> Place:
    """Return the range of a string constant or a keyword, without any quotes."""
    line, column, _ = library.span(path, site)
    return spelled(path, library.content_for_positions(path), line, column, text)


class LiteralNames:
    """The Python files of the tree, as a source of uses."""

    def __init__(self, library: Library, resolver: UseMaker, checker: Checker) -> None:
        self._library = library
        self._resolver = resolver
        self.checker = checker

    @property
    def paths(self) -> Sequence[str]:
        return sorted(self._names)

    def takes(self, path: str) -> bool:
        return path in self._library.names and path in self._names

    def reached_through(self, path: str) -> list[str]:
        return []

    def forget(self, path: str) -> None:
        """A change to code needs a new zoo."""

    def events(self, path: str) -> list[UseEvent]:
        """Return one use for each place and registry. Of several ways there, the surest counts."""
        surest: dict[tuple[RegistryKey, Place | None], tuple[NameLookup, Use]] = {}
        for written in self._names[path]:
            use = self._use(path, written)
            key = written.lookup.registry_key, use.place
            if key not in surest or use.certainty > surest[key][1].certainty:
                surest[key] = written.lookup, use
        events: list[UseEvent] = []
        for lookup, use in surest.values():
            doubt = self._resolver.doubt_about(lookup, use)
            events += [use, doubt] if doubt else [use]
        return events

    # Finding the names

    @cached_property
    def _names(self) -> dict[str, list[_WrittenName]]:
        by_file: dict[str, list[_WrittenName]] = defaultdict(list)
        for lookup in self._resolver.lookup_search.lookups:
            path = lookup.origin.file or lookup.path
            if path in self._library.names:
                for written in self._names_reaching(lookup):
                    by_file[path].append(written)
        for path, names in by_file.items():
            self._library.expect_positions((path, written.constant.site) for written in names)
        return dict(by_file)

    def _names_reaching(self, lookup: NameLookup) -> Iterator[_WrittenName]:
        origin = lookup.origin
        if isinstance(origin.literal, facts.Constant) and isinstance(origin.literal.value, str):
            yield _WrittenName(lookup, origin.literal, Certainty.LIKELY if origin.is_default else Certainty.SURE)
        elif len(origin.keys) == 1 and not origin.is_own_attribute:
            yield from self._option_defaults(lookup, attribute=origin.keys[0])

    def _option_defaults(self, lookup: NameLookup, attribute: str) -> Iterator[_WrittenName]:
        """Yield the defaults of the argparse options in the lookup's file that end up in this attribute."""
        for option in self._resolver.queries.method_calls("add_argument", [lookup.path]):
            keywords = {keyword.name: keyword.value for keyword in option.call.keywords}
            default = keywords.get("default")
            if not isinstance(default, facts.Constant) or text_of(default) is None:
                continue
            if (text_of(keywords.get("dest")) or _destination(option.call)) != attribute:
                continue
            is_unused = keywords.get("required") == facts.Constant(True) or self._is_replaced(lookup.path, attribute)
            yield _WrittenName(lookup, default, Certainty.POSSIBLE if is_unused else Certainty.LIKELY)

    def _is_replaced(self, path: str, attribute: str) -> bool:
        """Tell whether a file may put something else in the place of an option's default."""
        queries = self._resolver.queries
        for site in queries.method_calls("set_defaults", [path]):
            if any(keyword.name in (attribute, None) for keyword in site.call.keywords):
                return True
        return queries.sets(attribute, among=[path]) is not None

    # Making their uses

    def _use(self, path: str, written: _WrittenName) -> Use:
        lookup = written.lookup
        name = str(written.constant.value)
        place = place_of(self._library, path, written.constant.site, name)
        use = self._resolver.use(lookup, name, place, self._resolver.program(lookup.path), written.certainty)
        if path != lookup.path:
            return use  # its arguments are written in another file
        if lookup.call and lookup.origin.literal is written.constant and not lookup.origin.is_default:
            return self._with_arguments(use, lookup.call, place)
        if lookup.passing and lookup.passing.spread.literal:
            return self._with_passed_keywords(use, lookup.passing, place)
        return use

    def _with_arguments(self, use: Use, call: facts.Call, place: Place) -> Use:
        """Add the arguments of `MODELS["small"](width=8)`."""
        keywords = ConfigTable(place)
        for keyword in call.keywords:
            if keyword.name:
                keywords.put(keyword.name, UNKNOWN, place_of(self._library, place.file, keyword.site, keyword.name))
            else:
                keywords.is_open = True
        positional = tuple(GAP if isinstance(argument, facts.Starred) else UNKNOWN for argument in call.args)
        return replace(use, arguments=keywords, positional=positional)

    def _with_passed_keywords(self, use: Use, passing: Passing, place: Place) -> Use:
        """Add the keywords of `create_model("small", width=8)`, as that function passes them on."""
        keywords = ConfigTable(place)
        keywords.is_open = passing.is_open
        for name, value, site in written_keywords(passing.spread.literal) or ():
            may_be_none = not isinstance(value, facts.Constant) or value.value is None
            if name is None or (passing.drops_none and may_be_none):
                keywords.is_open = True
            elif name not in passing.taken:
                keywords.put(name, UNKNOWN, place_of(self._library, place.file, site, name))
        # A keyword with no place may or may not be passed, so it is never reported.
        for name in sorted(passing.supplied.difference(keywords)):
            keywords.put(name, UNKNOWN, place if name in passing.stated else None)
        return replace(use, arguments=keywords, positional=positional_arguments(passing))


def _destination(add_argument: facts.Call) -> str:
    """Return the attribute that argparse names after an option's first long flag."""
    flags = [flag for flag in map(text_of, add_argument.args) if flag]
    long_flags = [flag for flag in flags if flag.startswith("--")]
    return next(iter(long_flags + flags), "").lstrip("-").replace("-", "_")
