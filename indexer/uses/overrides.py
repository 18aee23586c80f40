"""The names that a script writes into its config, as in `cfg.MODEL.BACKBONE.NAME = "x"`."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from indexer.configs.tree import Table, Value, text_at
from indexer.constructors.checker import Checker
from indexer.constructors.uses import Certainty, Fault, Use
from indexer.lookups.literals import place_of
from indexer.lookups.patterns import MatchStrength
from indexer.names.config_names import ConfigNames
from indexer.names.resolver import NameResolver
from indexer.source import facts as f

_SETS_TEXT = r"""\.(\w+) *= *[(\[]?\s*["']"""


class Overrides:
    def __init__(self, plain: NameResolver, names: ConfigNames, checker: Checker) -> None:
        self._plain, self._names, self.checker, self._library = plain, names, checker, plain.machine.library

    @cached_property
    def _uses(self) -> dict[str, list[Use]]:
        plain, ends = self._plain, self._names.patterns.clear_ends
        found = {}
        for path in plain.unseen.holding(*(f".{it.decode()}" for it in sorted(ends))):
            keys = ends.intersection(self._library.tree.contents.find(path, _SETS_TEXT))
            if keys and plain.scripts.is_program(path):
                found[path] = list(self._find(path, {it.decode() for it in keys}))
        return {path: uses for path, uses in found.items() if uses}

    def _find(self, path: str, ends: set[str]) -> Iterator[Use]:
        facts = self._library.facts(path)
        statements = list(f.statements(facts.body)) if isinstance(facts, f.FileFacts) else []
        for node in [it for it in statements if isinstance(it, f.FunctionDef)]:
            if not ends.isdisjoint(re.split("[ .]", node.words)):
                statements += f.statements(self._library.body(path, node) or [])
        program = self._plain.program(path)
        for statement in statements:
            if isinstance(statement, f.Assign) and len(keys := (f.dotted(statement.targets[0]) or "").split(".")) > 2:
                value = self._texts(path, statement.value) if keys[-1] in ends else None
                for key in reversed(keys[1:]):
                    inner, value = value, Table()
                    value[key] = inner
                for named in self._names.find(path, value, lambda: True):
                    match = named.match
                    if match.pattern.strength >= MatchStrength.DECLARED:  # a later merge may replace it
                        yield self._plain.use(
                            match.pattern.lookup, match.name, match.name.place, program, Certainty.LIKELY
                        )

    def _texts(self, path: str, node: f.Expression | None) -> Value:
        match node:
            case f.Constant(str(text), site):
                return text_at(text, place_of(self._library, path, site, text))
            case f.Display(_, items):
                return [self._texts(path, item) for item in items]
        return None

    @property
    def paths(self) -> Sequence[str]:
        return sorted(self._uses)

    def takes(self, path: str) -> bool:
        return path in self._library.names and path in self._uses

    def events(self, path: str) -> list[Use | Fault]:
        return [*self._uses[path]]

    def reached_through(self, path: str) -> list[str]:
        return []

    def forget(self, path: str) -> None:
        """A change to code needs a new zoo."""
