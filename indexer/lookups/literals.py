"""The uses that Python code makes: a name that is written in a call, or as the default of a command-line option."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Protocol

from indexer.configs.formats import spelled
from indexer.configs.operations import GAP
from indexer.configs.tree import UNKNOWN, Place, Table
from indexer.constructors.checker import Checker
from indexer.constructors.uses import Certainty, Fault, Program, Use
from indexer.lookups.passing import written
from indexer.lookups.records import NameLookup, Passing
from indexer.lookups.search import LookupSearch
from indexer.source import facts as f
from indexer.workspace.library import Library


class Registries(Protocol):
    """`graph/answers.py` explains each method."""

    @property
    def lookup_search(self) -> LookupSearch: ...
    def use(self, lookup: NameLookup, name: str, place: Place, program: Program, certainty: Certainty) -> Use: ...
    def program(self, path: str) -> Program: ...


def place_of(library: Library, path: str, site: int, text: str) -> Place:
    line, column, _ = library.span(path, site)
    return spelled(path, library.content(path), line, column, text)


class LiteralNames:
    def __init__(self, library: Library, registries: Registries, checker: Checker) -> None:
        self._library, self._registries, self.checker = library, registries, checker

    @cached_property
    def _names(self) -> dict[str, list[tuple[NameLookup, f.Constant, Certainty]]]:
        found = defaultdict(list)
        for lookup in self._registries.lookup_search.lookups:
            literal, keys = lookup.origin.literal, lookup.origin.keys
            if lookup.path not in self._library.names:
                continue
            # A default may be a placeholder that every run replaces.
            if isinstance(literal, f.Constant) and isinstance(literal.value, str):
                found[lookup.path].append((lookup, literal, Certainty.LIKELY if keys else Certainty.SURE))
            elif len(keys) == 1 and lookup.origin.parameter not in ("self", "cls"):
                found[lookup.path] += ((lookup, *it) for it in self._defaults(lookup.path, keys[0]))
        self._library.expect_positions((path, it[1].site) for path, names in found.items() for it in names)
        return {path: names for path, names in found.items() if names}

    def _defaults(self, path: str, attribute: str) -> Iterator[tuple[f.Constant, Certainty]]:
        """Those of the file's argparse options that end up in this attribute."""
        if not self._library.holds(path, "add_argument"):
            return
        text = self._library.content(path)
        is_replaced = re.search(rb"\.%s *=[^=]|set_defaults\(" % re.escape(attribute.encode()), text)
        statements = self._library.statements(path)
        blocks: list[object] = [[it for it in statements if isinstance(it, f.Evaluate)]]
        for node in statements:
            if isinstance(node, f.FunctionDef) and "add_argument" in node.words:
                blocks.append(self._library.body(path, node))
        for call in f.walk(blocks):
            if (
                isinstance(call, f.Call)
                and isinstance(call.function, f.Attribute)
                and call.function.name == "add_argument"
            ):
                given = {it.name: it.value for it in call.keywords if isinstance(it.value, f.Constant)}
                flags = [str(it.value) for it in call.args if isinstance(it, f.Constant)]
                flag = next((it for it in flags if it.startswith("--")), "".join(flags[:1]))
                destination = given["dest"].value if "dest" in given else flag.lstrip("-").replace("-", "_")
                if destination == attribute and "default" in given and isinstance(given["default"].value, str):
                    is_unused = is_replaced or ("required" in given and given["required"].value)
                    yield given["default"], Certainty.POSSIBLE if is_unused else Certainty.LIKELY

    @property
    def paths(self) -> Sequence[str]:
        return sorted(self._names)

    def takes(self, path: str) -> bool:
        return path in self._library.names and path in self._names

    def reached_through(self, path: str) -> list[str]:
        return []

    def forget(self, path: str) -> None:
        """A change to code needs a new zoo."""

    def events(self, path: str) -> list[Use | Fault]:
        uses: dict[object, Use] = {}
        for lookup, literal, certainty in self._names[path]:
            name = str(literal.value)
            place = place_of(self._library, path, literal.site, name)
            use = self._registries.use(lookup, name, place, self._registries.program(path), certainty)
            if lookup.call and lookup.origin.literal is literal and not lookup.origin.keys:
                use = self._with_arguments(use, lookup.call, place)
            elif lookup.passing and lookup.passing.spread.literal:
                use = self._with_passed(use, lookup.passing, place)
            other = uses.get((lookup.registry_key, place))
            uses[lookup.registry_key, place] = other if other and other.certainty >= use.certainty else use
        return [*uses.values()]

    def _with_passed(self, use: Use, passing: Passing, place: Place) -> Use:
        """With the keywords that are written for a builder, as that passes them on."""
        keywords = Table(place)
        keywords.is_open = passing.is_open
        for name, value, site in written(passing.spread.literal) or ():
            may_be_none = value == f.Constant(None) or not isinstance(value, f.Constant)
            if name is None or (passing.drops_none and may_be_none):
                keywords.is_open = True
            elif name not in passing.taken:
                keywords.put(name, UNKNOWN, place_of(self._library, place.file, site, name))
        for name in sorted(passing.supplied.difference(keywords)):
            keywords.put(name, UNKNOWN, place if name in passing.stated else None)
        positional = (GAP,) if passing.is_open and passing.positional else (UNKNOWN,) * passing.positional
        return replace(use, arguments=keywords, positional=positional)

    def _with_arguments(self, use: Use, call: f.Call, place: Place) -> Use:
        keywords = Table(place)
        for keyword in call.keywords:
            if keyword.name:
                keywords.put(keyword.name, UNKNOWN, place_of(self._library, place.file, keyword.site, keyword.name))
        keywords.is_open = len(keywords) < len(call.keywords)
        positional = tuple(GAP if isinstance(it, f.Starred) else UNKNOWN for it in call.args)
        return replace(use, arguments=keywords, positional=positional)
