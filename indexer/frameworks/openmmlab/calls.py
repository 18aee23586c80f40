"""The uses that code makes of registries with scopes: `MODELS.build(dict(type=...))` and `MODELS.get("name")`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from indexer.configs.tree import UNKNOWN, ConfigTable, ConfigValue, Text, text_at
from indexer.constructors.checker import Checker
from indexer.constructors.uses import Certainty, Fault, Program, Use
from indexer.frameworks.openmmlab.registries import ENGINE, ScopedRegistry
from indexer.frameworks.openmmlab.scopes import Scopes
from indexer.frameworks.protocol import Codebase
from indexer.lookups.key_paths import text_of
from indexer.lookups.literals import place_of
from indexer.source import facts
from indexer.workspace.roles import is_test

# These only pick the files to parse.
_LIBRARY_PREFIX = "mm"
_MAY_CALL = r"""\.\s*(?:build\s*\(\s*(?:dict\s*\(|[{#])|get\s*\(\s*["'#])"""
_RECEIVER = rf"\b(\w+)\s*{_MAY_CALL}"


class ScopedCalls:
    def __init__(self, codebase: Codebase, scopes: Scopes, checker: Checker) -> None:
        self.checker = checker
        self._machine = codebase.zoo.machine
        self._library = self._machine.library
        self._queries = codebase.resolver.queries
        self._scopes = scopes
        self._events = cache(self._find_events)

    @cached_property
    def paths(self) -> Sequence[str]:
        return list(filter(self.takes, self._library.names))

    def takes(self, path: str) -> bool:
        return path in self._library.names and bool(self._events(path))

    def events(self, path: str) -> list[Use | Fault]:
        return self._events(path)

    @cached_property
    def _has_scoped_registry(self) -> bool:
        return any(registry.profile.scope for registry in self._machine.ledger.registries.values())

    def _registries_called(self, path: str) -> dict[str, ScopedRegistry]:
        """Return the globals of a file that are registries, and may be called there with a constant."""
        find = self._library.tree.contents.find
        sketch = self._library.sketch(path)
        imports = (*sketch.imports, *sketch.lazy_imports, *sketch.script_imports)
        may_have_one = self._has_scoped_registry or any(each.module.startswith(_LIBRARY_PREFIX) for each in imports)
        if not may_have_one or not find(path, _MAY_CALL):
            return {}
        names = {statement.alias or statement.name for statement in sketch.imports}
        names |= {binding.name for binding in sketch.bindings if not binding.owner}
        receivers = {receiver.decode() for receiver in find(path, _RECEIVER)}
        found = {}
        for variable in sorted(receivers if "*" in names else receivers & names):
            if registry := self._scopes.registry(self._queries.symbols.name(path, variable)):
                found[variable] = registry
        return found

    def _find_events(self, path: str) -> list[Use | Fault]:
        registries = self._registries_called(path)
        if not registries or is_test(self._library, path):
            return []
        events: list[Use | Fault] = []
        for block in self._queries.blocks_mentioning(set(registries), among=[path]):
            caught = {id(node) for outer in block.nodes if isinstance(outer, facts.Try) for node in facts.walk(outer)}
            for node in block.nodes:
                match node:
                    case facts.Call(facts.Attribute(facts.Name(variable), method), [argument], []):
                        if variable in registries and variable not in block.local_bindings:
                            events += self._call(path, registries[variable], method, argument, id(node) in caught)
        return events

    def _call(
        self, path: str, registry: ScopedRegistry, method: str, argument: facts.Expression, is_caught: bool
    ) -> Iterator[Use | Fault]:
        program = Program((path,))
        if method == "get":
            # It gives None for a name that is not there, and code may count on that.
            if isinstance(name := self._value(path, argument), Text):
                yield Use(registry.name, name, None, name.place, program, certainty=Certainty.POSSIBLE)
        elif method == "build":
            # mmengine's own registry hands the question to the library whose scope is current, which a run decides.
            is_sure = not is_caught and registry.scope != ENGINE
            events, _ = self._scopes.call(registry, method, [self._value(path, argument)], ConfigTable(), program)
            yield from (event if is_sure else replace(event, certainty=Certainty.POSSIBLE) for event in events)

    def _value(self, path: str, node: facts.Expression) -> ConfigValue:
        """Return what an expression is, as far as it is written out."""
        match node:
            case facts.Constant(str(text), site):
                return text_at(text, place_of(self._library, path, site, text))
            case facts.Constant(value):
                return value
            case facts.Display("list", items) if not any(isinstance(item, facts.Starred) for item in items):
                return [self._value(path, item) for item in items]
            case facts.Call(facts.Name("dict"), [], keywords):
                return self._table(path, [(keyword.name, keyword.value, keyword.site) for keyword in keywords])
            case facts.DictDisplay(entries):
                return self._table(path, [(text_of(entry.key), entry.value, entry.site) for entry in entries])
        return UNKNOWN

    def _table(self, path: str, entries: list[tuple[str | None, facts.Expression, int]]) -> ConfigValue:
        """Each entry is a key, or None for a computed one, with its value and its site."""
        table = ConfigTable()
        for key, value, site in entries:
            if key is None:
                return UNKNOWN
            table.put(key, self._value(path, value), place_of(self._library, path, site, key))
        return table
