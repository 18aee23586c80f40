"""The paths of configs that Python code spells and then loads, as in `load("configs/small.yaml")`."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from indexer.configs.tree import Place
from indexer.constructors.uses import Certainty, Fault, UseEvent
from indexer.frameworks import is_python_config
from indexer.frameworks.protocol import Codebase
from indexer.launches.readers import is_needed
from indexer.lookups.literals import place_of
from indexer.lookups.queries import Evidence
from indexer.plumbing.doubts import Doubt
from indexer.plumbing.paths import is_absolute

_SUFFIXES = (".yaml", ".yml", ".toml", ".py")
_QUOTED_PATH = r"""["']([\w.+-][\w.+/-]{0,300}\.(?:ya?ml|toml|py))["']"""
"""It only picks the files and the constants that are worth a parse."""


class CodePaths:
    def __init__(self, codebase: Codebase) -> None:
        self.checker = codebase.checker
        self._library = codebase.zoo.machine.library
        self._queries = codebase.resolver.queries
        self._launches = codebase.launches
        self._files = codebase.launches.files
        self._events: dict[str, list[UseEvent]] = {}

    @cached_property
    def paths(self) -> Sequence[str]:
        return [path for path in self._queries.files if self.events(path)]

    def takes(self, path: str) -> bool:
        return path in self._library.names and bool(self.events(path))

    def events(self, path: str) -> Sequence[UseEvent]:
        if path not in self._events:
            self._events[path] = [event for written in self._spelled_in(path) for event in self._judge(path, written)]
        return self._events[path]

    def files_named(self, path: str) -> Iterator[tuple[Place, str]]:
        """Yield each string constant of a file that is the path of a config, and that config."""
        for written in self._spelled_in(path):
            if config := self._files.find(written, self._files.starts(path)):
                yield from ((self._place(found, written), config) for found in self._constants(path, written))

    def _spelled_in(self, path: str) -> list[str]:
        contents = self._library.tree.contents
        suffixes = [suffix for suffix in _SUFFIXES if contents.holds(path, suffix)]
        if not any(contents.holds(path, suffix + quote) for suffix in suffixes for quote in "\"'"):
            return []
        if is_python_config(path, contents.unnoted(path)):  # its framework looks for its bases
            return []
        return sorted({written.decode() for written in contents.find(path, _QUOTED_PATH)})

    def _constants(self, path: str, written: str) -> list[Evidence]:
        return [found for text, found in self._queries.strings(written, among=[path]) if text == written]

    def _judge(self, path: str, written: str) -> Iterator[Fault | Doubt]:
        if is_absolute(written) or self._files.ending_with(written):
            return
        starts = self._files.starts(path)
        absence = self._files.absence(written, starts)
        # A library may start the path at a folder of its own, such as the package's.
        if not (absence.is_slip or absence.is_among_its_kind) or self._files.find(written, starts):
            return
        for constant in self._constants(path, written):
            openings = self._launches.flow.of_constant(constant.block, written)
            loaders = [opening.loader for opening in openings if opening.loader]
            if not is_needed(openings) or (written.endswith(".py") and not loaders):
                continue
            if any(loader.has_own_folder for loader in loaders) and openings[0].block is constant.block:
                continue
            # Only a call that has the constant in it is sure to get it. A variable may be set again.
            is_direct = any(constant.site == getattr(argument, "site", None) for argument in openings[0].call.args)
            certainty = Certainty.SURE if is_direct else Certainty.LIKELY
            yield self._launches.absent.event(absence, self._place(constant, written), "config", certainty)

    def _place(self, constant: Evidence, written: str) -> Place:
        return place_of(self._library, constant.path, constant.site, written)
