"""The names that a script writes into its config, as a source of uses.

It is the `"small"` of `cfg.MODEL.BACKBONE.NAME = "small"`, and each item of `cfg["datasets"]["train"] = ["river"]`.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

from indexer.configs.tree import ConfigTable, ConfigValue, text_at
from indexer.constructors.checker import Checker
from indexer.constructors.uses import Certainty, Use
from indexer.lookups.key_paths import key_path
from indexer.lookups.literals import place_of
from indexer.names.config_names import ConfigNames
from indexer.names.resolver import NameResolver
from indexer.source import facts

_ASSIGNS_TEXT = r"""[."'](\w+)["'\]\s\\)]*(?::[^=\n]*)?=(?:[\s\\(\[]|#.*\n)*[rRuU]?["']"""
"""Any file that assigns a string, or a list of strings, to a key or an attribute matches this, with that key."""


class Overrides:
    def __init__(self, resolver: NameResolver, names: ConfigNames, checker: Checker) -> None:
        self._resolver = resolver
        self._names = names
        self._library = resolver.machine.library
        self.checker = checker

    @property
    def paths(self) -> Sequence[str]:
        return sorted(self._uses)

    def takes(self, path: str) -> bool:
        return path in self._library.names and path in self._uses

    def events(self, path: str) -> Sequence[Use]:
        return self._uses[path]

    @cached_property
    def _uses(self) -> dict[str, list[Use]]:
        last_keys = self._names.patterns.clear_last_keys
        found = {}
        for path in filter(self._resolver.scripts.is_program, self._resolver.queries.files_holding(*sorted(last_keys))):
            assigned = {key.decode() for key in self._library.tree.contents.find(path, _ASSIGNS_TEXT)}
            uses = [use for key in sorted(assigned & last_keys) for use in self._uses_at(path, key)]
            if uses:
                found[path] = uses
        return found

    def _uses_at(self, path: str, last_key: str) -> Iterator[Use]:
        """Yield the uses that a script makes by assigning to a path of keys with this end."""
        program = self._resolver.program(path)
        for config in self._assigned_configs(path, last_key):
            for name in self._names.find(path, config, is_run=lambda: True):
                match = name.match
                if match.pattern.is_clear:
                    # It is not sure, as a later merge may replace it.
                    yield self._resolver.use(match.lookup, match.name, match.name.place, program, Certainty.LIKELY)

    def _assigned_configs(self, path: str, last_key: str) -> Iterator[ConfigValue]:
        """Yield the config `{"model": {"name": "small"}}` for each assignment like `cfg.model.name = "small"`."""
        for block in self._resolver.queries.blocks_holding(last_key, among=[path]):
            for statement in block.nodes:
                if not isinstance(statement, facts.Assign):
                    continue
                _, *keys = key_path(statement.targets[0])
                if len(keys) > 1 and keys[-1] == last_key:
                    yield _nested(keys, self._strings(path, statement.value))

    def _strings(self, path: str, node: facts.Expression | None) -> ConfigValue:
        match node:
            case facts.Constant(str(text), site):
                return text_at(text, place_of(self._library, path, site, text))
            case facts.Display(_, items):
                return [self._strings(path, item) for item in items]
        return None


def _nested(keys: Sequence[str], value: ConfigValue) -> ConfigValue:
    for key in reversed(keys):
        table = ConfigTable()
        table[key] = value
        value = table
    return value
