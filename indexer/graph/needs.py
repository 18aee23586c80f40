"""The third-party packages that importing a model's module imports."""

from collections import defaultdict

from indexer.graph.loading import Loading
from indexer.interpreter.values import Module
from indexer.registries.ledger import Simulation


class Needs:
    def __init__(self, m: Simulation, loading: Loading) -> None:
        self._loading = loading
        self._direct: dict[Module, set[str]] = defaultdict(set)
        self._all: dict[Module, set[str]] = {}
        own = tuple(f"{package}." for package in m.library.packages.values())
        for event in m.trace.imports:
            is_from_tree = not event.at.owner.is_dependency
            if event.missing and is_from_tree and not event.at.guards and not event.missing.startswith(own):
                self._direct[event.at.owner].add(event.missing)

    def of(self, module: Module) -> set[str]:
        if module not in self._all:
            importers = self._loading.imported_with(module) & self._direct.keys()
            self._all[module] = {package for importer in importers for package in self._direct[importer]}
        return self._all[module]
