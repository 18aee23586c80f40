"""Loads the configs that the user names, each by the rules of the framework that claims it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from indexer.configs.documents import Documents
from indexer.configs.loading import FileAccess, LoadedConfig
from indexer.frameworks import all_frameworks
from indexer.frameworks.protocol import CommandWord, RunOptions, refuse_overrides
from indexer.pipeline.request import Request
from indexer.pipeline.run import take_snapshot
from indexer.plumbing.stack import deep_recursion
from indexer.workspace.cache import Cache
from indexer.workspace.tree import Tree

if TYPE_CHECKING:
    from indexer.registries.ledger import Simulation
    from indexer.uses.gathering import Uses


class ConfigFiles:
    def __init__(self, request: Request, files: FileAccess, cleanup: ExitStack) -> None:
        self._request = request
        self._files = files
        self._frameworks = [framework(files) for framework in all_frameworks()]
        self._documents = Documents(files)
        self._cleanup = cleanup

    def load(self, path: str, overrides: Sequence[CommandWord] = (), *, resolves: bool = False) -> LoadedConfig:
        """Return the config that a program would get, if it were given these overrides."""
        run = RunOptions(overrides, resolves, self._read_code, lambda: self.uses.codebase)
        for framework in self._frameworks:
            if config := framework.load_for_run(path, run):
                return config
            if not overrides and (config := framework.load(path)):
                return config
        if overrides:
            raise refuse_overrides(path)
        return self._documents.load(path)

    def _read_code(self, text: str) -> "Simulation | None":
        contents = self._tree.contents
        is_mentioned = any(path.endswith(".py") and contents.holds(path, text) for path in contents)
        return self._machine if is_mentioned else None

    @cached_property
    def _tree(self) -> Tree:
        return take_snapshot(self._request)

    @cached_property
    def _machine(self) -> "Simulation":
        from indexer.lock.upstreams import Upstreams
        from indexer.pipeline.reading import open_library
        from indexer.registries.ledger import Simulation

        library = self._cleanup.enter_context(open_library(self._request, self._tree, Cache()))
        self._cleanup.enter_context(deep_recursion())
        return Simulation(library, [], Upstreams([]))

    @cached_property
    def uses(self) -> "Uses":
        """What the configs name in the tree's code. It costs as much as a `build`."""
        from indexer.pipeline.configs import open_uses
        from indexer.pipeline.inputs import Inputs
        from indexer.pipeline.reading import read_zoo

        zoo = self._cleanup.enter_context(read_zoo(self._request, self._tree, Cache()))
        return open_uses(self._request, zoo, Inputs(self._tree), self._files.variables)


@contextmanager
def open_config_files(request: Request, files: FileAccess) -> Iterator[ConfigFiles]:
    """The tree's code is read only if a framework needs it, and can be for as long as the block lasts."""
    with ExitStack() as cleanup:
        yield ConfigFiles(request, files, cleanup)
