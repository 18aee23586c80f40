"""The entry points of `pyproject.toml`, as uses of dotted names."""

from collections.abc import Sequence
from functools import cached_property

from indexer.constructors.uses import NO_REGISTRY, Program, Use
from indexer.frameworks.protocol import Codebase
from indexer.launches.entry_points import declared_in
from indexer.workspace.roles import is_test


class EntryPoints:
    def __init__(self, codebase: Codebase) -> None:
        self.checker = codebase.checker
        self._library = codebase.zoo.machine.library
        self._files = codebase.launches.files

    @cached_property
    def paths(self) -> Sequence[str]:
        return list(filter(self.takes, self._library.tree.paths))

    def takes(self, path: str) -> bool:
        return path.endswith("/pyproject.toml") and not is_test(self._library, path) and bool(self.events(path))

    def events(self, path: str) -> list[Use]:
        uses = []
        for entry in declared_in(path, self._files.read_text(path).encode()):
            dotted = f"{entry.module}.{entry.attribute}".rstrip(".")
            if entry.written and "." in dotted:
                uses.append(Use(NO_REGISTRY, dotted, None, entry.written.place, Program()))
        return uses
