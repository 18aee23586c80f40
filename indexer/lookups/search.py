"""Finds every lookup of a zoo: first those in the registries' own code, then those in what calls that, and so on.

    def build(config): return MODELS[config["name"]]()      # round 1 finds this, by `MODELS[`
    def main(config): build(config["model"])                # round 2 finds this, by `build(`

Text only picks the files to parse.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from indexer.interpreter import values
from indexer.interpreter.hierarchy import resolution_order
from indexer.interpreter.standard_names import fixed_names
from indexer.lookups.blocks import CodeBlock, code_blocks
from indexer.lookups.flow import find_lookups
from indexer.lookups.holders import RegistryHolders
from indexer.lookups.library_calls import LibraryLookups
from indexer.lookups.queries import CodeQueries
from indexer.lookups.records import STANDARD_FUNCTIONS, ConfigFunctions, NameLookup, Origin, RegistryKey
from indexer.lookups.symbols import Definition, Receiver, Symbols
from indexer.source import facts
from indexer.zoo.reading import Reading

_MAX_ROUNDS = 8
"""How many calls deep a name is followed."""
_SUBSCRIPT = "["


class _Entrance(NamedTuple):
    """A way into a registry: a function, or a variable and its method. A subscript or a dict counts as a method."""

    name: str
    method: str = ""

    @property
    def pattern(self) -> str:
        """A regular expression that any file matches which takes this way, or imports it under an alias."""
        gap = r"(?:[\s\\)]|#.*\n)*"  # what may stand between two tokens
        if self.method == _SUBSCRIPT:
            use = r"\["
        elif self.method:
            use = rf"\.{gap}{re.escape(self.method)}{gap}[(\[]"
        else:
            use = r"\("
        return rf"{re.escape(self.name)}{gap}(?:{use}|as\s)"


class LookupSearch:
    def __init__(self, reading: Reading, queries: CodeQueries, functions: ConfigFunctions) -> None:
        self._machine = machine = reading.machine
        self.installed = reading.installed
        self._library = machine.library
        self._queries = queries
        self.entries = [entry for entry in reading.entries if not entry.profile.scope]
        """The registrations, but for those in registries with scopes, whose lookups follow a framework's rules."""
        self.holders = RegistryHolders(machine, self.entries)
        self.functions = functions | STANDARD_FUNCTIONS
        self._packages = self.installed.searched & self.installed.surveys.keys()
        self.symbols = Symbols(machine, self._packages)
        self.library_lookups = LibraryLookups(reading.installed, self.symbols)
        self._defined_in: dict[str, set[str]] = defaultdict(set)
        """The files that define each function that has been found to make a lookup."""
        self._lookups: dict[Hashable, list[NameLookup]] = {}
        self._summaries: dict[Hashable, list[NameLookup]] = {}

    @cached_property
    def lookups(self) -> list[NameLookup]:
        """Every lookup in the tree, other than in its tests, and in the installed packages that have registries."""
        paths = [*self._queries.files, *self._installed_files()]
        entrances = set(self._first_entrances())
        for _ in range(_MAX_ROUNDS):
            if not entrances:
                break
            files = self._files_that_may_take(paths, entrances)
            self._library.expect(files)
            entrances = {entrance for path in files for entrance in self._read_file(path, entrances)}
        return [lookup for lookups in self._lookups.values() for lookup in lookups]

    def summary(self, function: Definition) -> Sequence[NameLookup]:
        """Return the lookups that a function makes of its parameters, as far as the search has come.

        A registry's own methods are read when they are met.
        """
        if function.key not in self._summaries and self.holders.is_holder(function.receiver):
            self._summaries[function.key] = []  # it may call itself
            self._read_function(function, CodeBlock(self._library, function.path, function.node))
        return self._summaries.get(function.key, ())

    def _installed_files(self) -> list[str]:
        return [path for package in sorted(self._packages) for path in self.installed.files_of(package)]

    def _first_entrances(self) -> Iterator[_Entrance]:
        for dotted in self.holders.lookup_functions:
            yield _Entrance(dotted.rpartition(".")[2])
        for asked in self.library_lookups:
            name = asked.function.dotted.rpartition(".")[2]
            yield from (_Entrance(name), _Entrance(name, _SUBSCRIPT))
        for holder, variables in self.holders:
            names = set(variables)
            methods = self.holders.conventional_methods(holder)
            if self.holders.held_in(holder):
                methods |= {_SUBSCRIPT, "get"}
            if isinstance(holder, Receiver):
                methods.update(self._asking_methods(holder))
                methods.update(self.holders.dicts_in(holder))
            if isinstance(holder, values.Class):
                names.add(holder.definition.name)
            yield from (_Entrance(name, method) for name in names for method in methods)

    def _asking_methods(self, holder: Receiver) -> Iterator[str]:
        """Yield the names of a holder's methods that look up what they are given."""
        cls = holder.of if isinstance(holder, values.Instance) else holder
        if not isinstance(cls, values.Class):
            return
        for base in resolution_order(cls):
            if not isinstance(base, values.Class):
                continue
            methods = {}
            for name, function in base.scope.definitions.items():
                method = self.symbols.attribute(holder, name)
                if isinstance(method, Definition) and function.definition.parameters[1:]:
                    methods[name] = method
                    self._library.expect_body(method.path, method.node)
            yield from (name for name, method in methods.items() if self.summary(method))

    # Picking what to read

    def _files_that_may_take(self, paths: list[str], entrances: set[_Entrance]) -> list[str]:
        """Return the files that, by their text and imports, may take one of these ways."""
        by_name: dict[str, list[_Entrance]] = defaultdict(list)
        for entrance in sorted(entrances):
            by_name[entrance.name].append(entrance)
        found = set()
        for name, named in by_name.items():
            for path in self._library.each_holding(name, [path for path in paths if path not in found]):
                if any(self._may_take(path, entrance) for entrance in named):
                    found.add(path)
        return [path for path in paths if path in found]

    def _may_take(self, path: str, entrance: _Entrance) -> bool:
        if not self._spells(path, entrance):
            return False
        return path not in self._library.names or bool(entrance.method) or self._may_import(path, entrance.name)

    def _spells(self, path: str, entrance: _Entrance) -> bool:
        contents = self._library.tree.contents
        if path in contents:
            return bool(contents.find(path, entrance.pattern))
        return bool(re.search(entrance.pattern.encode(errors="replace"), self._library.content(path)))

    def _may_import(self, path: str, function: str) -> bool:
        """A function of a common name, such as `main`, is not the one sought in a file that merely has its own."""
        if path in self._defined_in[function] or self._library.holds(path, f".{function}"):
            return True
        return any(statement.name in (function, "*") for statement in self._queries.import_statements(path))

    def _takes(self, path: str, mentioned: set[str], entrances: set[_Entrance]) -> bool:
        """Tell from the dotted names that some code mentions whether it may take one of these ways."""
        names = set(".".join(mentioned).split("."))
        entrances = {entrance for entrance in entrances if entrance.name in names}
        functions = {entrance.name for entrance in entrances if not entrance.method}
        endings = []
        for name, method in entrances:
            # Where a line break stands before the dot, the variable and its method are mentioned apart.
            if method == _SUBSCRIPT or (method and f".{method}" in mentioned):
                endings.append(f".{name}")
            if method:
                endings.append(f".{name}.{method}")
        if any(f".{word}".endswith(tuple(endings)) for word in mentioned):
            return True
        calls = [word for word in sorted(mentioned) if word.rpartition(".")[2] in functions]
        return any("import" in mentioned or self._may_be_function(path, word) for word in calls)

    def _may_be_function(self, path: str, dotted: str) -> bool:
        """`options.get` and `json.load` are not the `get` and the `load` of a registry's package."""
        head, dot, _ = dotted.partition(".")
        if not dot:
            return True
        owner = self.symbols.name(path, head)
        if isinstance(owner, values.External):
            return owner.name.partition(".")[0] not in fixed_names("standard_library")
        return owner is not None

    # Reading it

    def _read_file(self, path: str, entrances: set[_Entrance]) -> Iterator[_Entrance]:
        """Read the code that may take one of these ways, and yield the functions that prove to be ways themselves."""
        module, *functions = code_blocks(self._library, path)
        if path in self._library.names:
            spellings = self._library.sketch(path).spellings
            entrances = {_Entrance(alias, method) for name, method in entrances for alias in spellings(name)}
            simple = [
                node for node in facts.statements(module.body) if isinstance(node, (facts.Assign, facts.Evaluate))
            ]
            if self._takes(path, facts.words(simple), entrances):
                self._lookups[path] = find_lookups(self, module)

        for block in functions:
            if not block.function or not self._takes(path, set(block.function.words.split()), entrances):
                continue
            function = Definition(path, block.function)
            known_before = len(self._summaries.get(function.key, ()))
            self._read_function(function, block)
            for lookup in self._lookups[function.key]:
                lookup.callers = (block.class_name or function.node.name,)
            is_callable_by_name = not block.class_name or function.node.name == "__init__"
            if len(self._summaries[function.key]) > known_before and is_callable_by_name:
                self._defined_in[block.class_name or function.node.name].add(path)
                yield _Entrance(block.class_name or function.node.name)

    def _read_function(self, function: Definition, block: CodeBlock) -> None:
        lookups = find_lookups(self, block, function.receiver)
        if function.is_inherited:  # the names that it spells may be for the tables of other subclasses
            lookups = [lookup for lookup in lookups if not isinstance(lookup.origin.literal, facts.Constant)]
        self._lookups[function.key] = lookups
        # Two keys tell well enough where in a config a name is, so such a lookup is not followed into the callers.
        unplaced = [lookup for lookup in lookups if lookup.origin.parameter and len(lookup.origin.named_keys) < 2]
        if block.class_name and function.receiver is None:
            # A zoo's own classes are built through its registries, where `constructors` follows their arguments.
            unplaced = [lookup for lookup in unplaced if lookup.library_call]
        self._summaries[function.key] = _merged(unplaced)


def _merged(lookups: Sequence[NameLookup]) -> list[NameLookup]:
    """Return one lookup for each name and registry, however many times it is looked up there."""
    merged: dict[tuple[RegistryKey, Origin], NameLookup] = {}
    for lookup in lookups:
        key = lookup.registry_key, lookup.origin
        earlier = merged.setdefault(key, lookup)
        if earlier is not lookup:
            strictest = max(earlier, lookup, key=lambda either: (either.is_sure, not either.is_soft))
            origin = lookup.origin if lookup.origin.is_derived else earlier.origin
            merged[key] = replace(strictest, origin=origin, passing=earlier.passing or lookup.passing)
    return list(merged.values())
