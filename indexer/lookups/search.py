"""Finds every ask: first in the registries' own code, then in what calls that. Text decides which files are parsed."""

from __future__ import annotations

import fnmatch
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from indexer.configs.tree import Value
from indexer.interpreter import values as v
from indexer.interpreter.hierarchy import resolution_order
from indexer.interpreter.known import content_of
from indexer.interpreter.standard_names import fixed_names
from indexer.lookups.flow import LookupFlow
from indexer.lookups.records import NameLookup, RegistryKey
from indexer.lookups.symbols import Definition, Symbols
from indexer.registries.homes import find_homes
from indexer.registries.ledger import Entry, Simulation
from indexer.source import facts as f
from indexer.workspace.roles import is_test

_MAX_ROUNDS = 8
_Word = tuple[str, str]
"""A variable and its method, `[` for a subscript. A function has no method."""


class LookupSearch:
    def __init__(self, m: Simulation, entries: Sequence[Entry]) -> None:
        """Registries with scopes are left out. Their lookups follow rules of their own."""
        self._m = m
        self.entries = [entry for entry in entries if not entry.profile.scope]
        self.tables: dict[RegistryKey, list[v.Table]] = defaultdict(list)
        self._shelves: dict[int, list[RegistryKey]] = defaultdict(list)
        self._unread: dict[object, list[RegistryKey]] = defaultdict(list)
        self._holders: dict[int, tuple[Value, set[str]]] = {}
        self._variables: dict[RegistryKey, set[str]] = defaultdict(set)
        self._homes: dict[str, set[str]] = defaultdict(set)
        """The files that define an asking function of each name."""
        self._asks: dict[object, list[NameLookup]] = {}
        self._summaries: dict[object, list[NameLookup]] = {}
        self.packages = {it.owner.name.partition(".")[0] for it in self.entries if it.owner.is_dependency}
        self._note_registries()
        self.symbols = Symbols(m, self.packages)

    def _note_registries(self) -> None:
        known = self._m.ledger.registries
        for registry_key, table in dict.fromkeys((RegistryKey(it.registry, it.kind), it.table) for it in self.entries):
            self.tables[registry_key] += [table] if table else []
            self._shelves[id(table)] += [registry_key] if table else []
        homes = find_homes(self._m.modules.values(), [it for tables in self.tables.values() for it in tables])
        for registry_key, tables in self.tables.items():
            registry = known[registry_key.registry]
            held = [
                (registry.holder, registry_key.registry),
                *((homes[it].holder, homes[it].name) for it in tables if it in homes),
            ]
            for holder, name in held:
                holder = v.External(name) if holder is None else holder
                self._holders.setdefault(id(holder), (holder, set()))[1].add(name.rpartition(".")[2])
                self._variables[registry_key].add(name.rpartition(".")[2])
                if not tables:
                    self._unread[holder].append(registry_key)
            self.packages.update(
                it.owner.name.partition(".")[0] for it in tables if it.owner and it.owner.is_dependency
            )

    def variables(self, registry_key: RegistryKey) -> set[str]:
        """The names by which code knows a registry."""
        return self._variables[registry_key]

    # What a flow asks

    def shelves(self, symbol: Value) -> Sequence[RegistryKey]:
        """Those that a dict holds. One whose keys are tuples, or that kinds share, is not asked for a plain name."""
        found = self._shelves.get(id(content_of(symbol)), ()) if isinstance(symbol, v.Dict | v.Instance) else ()
        return found if len(found) == 1 else ()

    def unread_call(self, owner: Value, method: str) -> Sequence[RegistryKey]:
        """Those that a call asks by convention, where we could not see which dict the registry fills."""
        if not isinstance(owner, v.External | v.Instance | v.Class):
            return ()
        if not method:
            name = owner.name if isinstance(owner, v.External) else ""
            asked = {it for pattern, it in self._stand_ins.items() if fnmatch.fnmatchcase(name, pattern)}
            return [registry_key for registry_key in self.tables if registry_key.registry in asked]
        shelves = self._unread.get(owner) or self._unread.get(getattr(owner, "of", None), [])
        is_plain = method == "get" and len(shelves) == 1 and _is_named_for(shelves[0])
        return [it for it in shelves if is_plain or method == f"get_{it.kind}_class"]

    @cached_property
    def _stand_ins(self) -> dict[str, str]:
        return {call: registry for profile in self._m.profiles for call, registry in profile.lookups.items()}

    def asks_of(self, function: Definition) -> Sequence[NameLookup]:
        """Those that it makes of its parameters. A registry's own methods are read when they are met."""
        if function.key not in self._summaries and self._is_holder(function.receiver):
            self._summaries[function.key] = []
            self._read(function)
        return self._summaries.get(function.key, ())

    def _is_holder(self, value: Value) -> bool:
        return value is not None and (id(value) in self._holders or id(getattr(value, "of", None)) in self._holders)

    # The search

    @cached_property
    def lookups(self) -> list[NameLookup]:
        library = self._m.library
        installed = (
            it for it in self._m.modules.values() if it.is_dependency and it.name.partition(".")[0] in self.packages
        )
        paths = [path for path in library.names if not is_test(library, path)]
        paths += sorted(it.path for it in installed if it.path)
        words = set(self._first_words())
        for _ in range(_MAX_ROUNDS):
            if not words:
                break
            phrases = _phrases(words)
            files = [it for it in paths if self._mentions(it, phrases) and self._may_reach(it, words)]
            library.expect(files)
            words = {word for path in files for word in self._read_file(path, words)}
        return [lookup for lookups in self._asks.values() for lookup in lookups]

    def _first_words(self) -> Iterator[_Word]:
        yield from ((call.rpartition(".")[2], "") for call in self._stand_ins)
        for holder, names in self._holders.values():
            methods = {"[", "get"} if self.shelves(holder) else set()
            if self._unread.get(holder if not isinstance(holder, v.Dict) else None):
                methods |= {"get", *(f"get_{it.kind}_class" for it in self._unread[holder])}
            cls = holder.of if isinstance(holder, v.Instance) else holder
            for base in resolution_order(cls) if isinstance(cls, v.Class) else ():
                for name, function in base.scope.definitions.items() if isinstance(base, v.Class) else ():
                    method = self.symbols.attribute(holder, name)
                    if isinstance(method, Definition) and function.definition.parameters[1:] and self.asks_of(method):
                        methods.add(name)
            names = names | ({holder.definition.name} if isinstance(holder, v.Class) else set())
            yield from ((name, method) for name in names for method in methods)

    def _mentions(self, path: str, phrases: dict[str, set[str]]) -> bool:
        holds = self._m.library.holds
        return any(holds(path, phrase) for name in phrases if holds(path, name) for phrase in phrases[name])

    def _may_reach(self, path: str, words: set[_Word]) -> bool:
        """A function of a common name, such as `main`, is not ours in a file that merely has one of its own."""
        library = self._m.library
        if path not in library.names or any(
            self._homes[name] & {path} or method for name, method in words if library.holds(path, name)
        ):
            return True
        sketch = library.sketch(path)
        imported = {it.name for it in (*sketch.imports, *sketch.lazy_imports, *sketch.script_imports)}
        return any(name in imported or "*" in imported or library.holds(path, f".{name}(") for name, _ in words)

    def _read_file(self, path: str, words: set[_Word]) -> Iterator[_Word]:
        """Reads the code that mentions one of the words, and gives those of the functions that prove to be asking."""
        facts = self._m.library.facts(path)
        if not isinstance(facts, f.FileFacts):
            return
        if path in self._m.library.names:
            spellings = self._m.library.sketch(path).spellings
            words = {(spelling, method) for name, method in words for spelling in spellings(name)}
        is_wanted = self._test_for(path, words)
        top = [it for it in f.statements(facts.body) if isinstance(it, f.Assign | f.Evaluate)]
        if path in self._m.library.names and is_wanted(f.words(top)):
            self._asks[path] = LookupFlow(self, path).module(facts.body)
        for node, owner in _functions(facts.body):
            if is_wanted(set(node.words.split())):
                function = Definition(path, node)
                before = len(self._summaries.get(function.key, ()))
                summary = self._read(function)
                for lookup in self._asks[function.key]:
                    lookup.callers = (owner or node.name,)
                if len(summary) > before and not owner:
                    self._homes[node.name].add(path)
                    yield node.name, ""

    def _test_for(self, path: str, words: set[_Word]) -> Callable[[set[str]], bool]:
        """Tells by the dotted names in some code whether it may use one of the words."""
        functions = {name for name, method in words if not method}
        ends = tuple(f".{name}" if method == "[" else f".{name}.{method}" for name, method in words if method)

        def is_wanted(mentioned: set[str]) -> bool:
            calls = (word for word in sorted(mentioned) if word.rpartition(".")[2] in functions)
            return any(f".{word}".endswith(ends) for word in mentioned) or any(
                "import" in mentioned or self._may_be_function(path, word) for word in calls
            )

        return is_wanted

    def _may_be_function(self, path: str, word: str) -> bool:
        """`options.get` and `json.load` are not the `get` and the `load` of a registry's package."""
        head, dot, _ = word.partition(".")
        owner = self.symbols.name(path, head) if dot else None
        is_standard = isinstance(owner, v.External) and owner.name.partition(".")[0] in fixed_names("standard_library")
        return not dot or (owner is not None and not is_standard)

    def _read(self, function: Definition) -> list[NameLookup]:
        body = self._m.library.body(function.path, function.node) or []
        lookups = self._asks[function.key] = LookupFlow(self, function.path).function(function, body)
        # Two keys tell well enough where in a config a name is.
        kept = [it for it in lookups if it.origin.parameter and len(it.origin.named_keys) < 2]
        self._summaries[function.key] = _merged(kept)
        return self._summaries[function.key]


def _is_named_for(registry_key: RegistryKey) -> bool:
    """Whether the registry is for this kind alone, rather than one with a method for each kind."""
    return registry_key.registry.rpartition(".")[2] != "registry"


def _merged(lookups: Sequence[NameLookup]) -> list[NameLookup]:
    """One for each name and registry, however many times it is looked up there."""
    merged: dict[object, NameLookup] = {}
    for lookup in lookups:
        first = merged.setdefault((lookup.registry_key, lookup.origin), lookup)
        if first is not lookup:
            best = max(first, lookup, key=lambda it: (it.is_sure, not it.is_soft))
            origin = lookup.origin if lookup.origin.is_loose else first.origin
            merged[lookup.registry_key, lookup.origin] = replace(
                best, origin=origin, passing=first.passing or lookup.passing
            )
    return list(merged.values())


def _functions(block: f.Block, owner: str = "") -> Iterator[tuple[f.FunctionDef, str]]:
    """Each with the name of its class, if it is a method."""
    for statement in f.statements(block):
        if isinstance(statement, f.FunctionDef):
            yield statement, owner
        elif isinstance(statement, f.ClassDef):
            yield from _functions(statement.body, statement.name)


def _phrases(words: set[_Word]) -> dict[str, set[str]]:
    """For each name, the texts of which a file that uses it has one."""
    found: dict[str, set[str]] = defaultdict(set)
    for name, method in words:
        found[name] |= {name + {"": "(", "[": "["}.get(method, f".{method}("), f"{name} as "}
    return found
