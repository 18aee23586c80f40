"""The uses that code makes of registries with scopes: `MODELS.build(dict(type=...))` and `MODELS.get("name")`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from indexer.configs.tree import UNKNOWN, Table, Value, text_at
from indexer.constructors.checker import Checker
from indexer.constructors.uses import Certainty, Fault, Program, Use
from indexer.frameworks.openmmlab.scopes import Scopes
from indexer.lookups.literals import place_of
from indexer.lookups.symbols import Symbols
from indexer.registries.ledger import Simulation
from indexer.source import facts as f
from indexer.workspace.roles import is_test

_HINT = r"""S\.(?:build\(\s*(?:dict\(|\{)|get\(\s*["'])"""
_CALL = rf"(?m)^[^>#\n]*{_HINT}"
"""Quicker than `_CALL`, which also passes over comments and examples. The registries' names end in S."""


class ScopedCalls:
    def __init__(self, m: Simulation, scopes: Scopes, checker: Checker) -> None:
        self._library, self._scopes, self.checker = m.library, scopes, checker
        self._symbols = Symbols(m, ())
        self._applies = any(profile.scope for profile in m.profiles)

    @cached_property
    def paths(self) -> Sequence[str]:
        return [path for path in self._library.names if self.takes(path)] if self._applies else []

    def takes(self, path: str) -> bool:
        if not self._applies or path not in self._library.names:
            return False
        find = self._library.tree.contents.find
        return bool(find(path, _HINT) and find(path, _CALL)) and not is_test(self._library, path)

    def reached_through(self, path: str) -> list[str]:
        return []

    def forget(self, path: str) -> None:
        """A change to code needs a new zoo."""

    def events(self, path: str) -> list[Use | Fault]:
        facts = self._library.facts(path)
        calls = self._calls(path, facts.body, is_caught=False) if isinstance(facts, f.FileFacts) else ()
        return [event for call, is_caught in calls for event in self._events(path, call, is_caught=is_caught)]

    def _calls(self, path: str, node: object, *, is_caught: bool) -> Iterator[tuple[f.Call, bool]]:
        if isinstance(node, f.FunctionDef):
            is_wanted = re.search(r"S\.(build|get)\b", node.words)
            node = self._library.body(path, node) if is_wanted else None
        if isinstance(node, f.Call):
            yield node, is_caught
        for inner in node if isinstance(node, tuple | list) else ():
            yield from self._calls(path, inner, is_caught=is_caught or isinstance(node, f.Try))

    def _events(self, path: str, call: f.Call, *, is_caught: bool) -> list[Use | Fault]:
        match call:
            case f.Call(f.Attribute(f.Name(variable), "build" | "get" as method), [argument], []):
                registry = self._scopes.registry(self._symbols.name(path, variable))
            case _:
                return []
        if registry is None:
            return []
        value, program = self._value(path, argument), Program((path,))
        # The root hands the question to the library whose scope is current, which only a run can tell.
        certainty = Certainty.POSSIBLE if is_caught or registry.scope == "mmengine" else Certainty.SURE
        if method == "get":  # which gives None for a name that is not there, and code may count on that
            name = [value] if isinstance(value, str) else []
            return [Use(registry.name, it, None, value.place, program, (), Certainty.POSSIBLE) for it in name]
        events, _ = self._scopes.call(registry, method, [value], Table(), program)
        return [replace(event, certainty=min(event.certainty, certainty)) for event in events]

    def _value(self, path: str, node: f.Expression) -> Value:
        match node:
            case f.Constant(str(text), site):
                return text_at(text, place_of(self._library, path, site, text))
            case f.Constant(value):
                return value
            case f.Display("list", items) if not any(isinstance(it, f.Starred) for it in items):
                return [self._value(path, item) for item in items]
            case f.Call(f.Name("dict"), [], keywords):
                pairs = [(it.name, it.value, it.site) for it in keywords]
            case f.DictDisplay(items):
                pairs = [(getattr(it.key, "value", None), it.value, it.site) for it in items]
            case _:
                return UNKNOWN
        table = Table()
        for key, item, site in pairs:
            if not isinstance(key, str):
                return UNKNOWN
            table.put(key, self._value(path, item), place_of(self._library, path, site, key))
        return table
