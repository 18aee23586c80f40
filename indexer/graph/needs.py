"""The third-party packages that importing a model's module imports."""

from collections import defaultdict

from indexer.graph.loading import Loading
from indexer.interpreter.values import Module
from indexer.registries.ledger import Simulation


class Needs:
    def __init__(self, m: Simulation, loading: Loading) -> None:
        self._loading = loading
        importers: dict[str, set[Module]] = defaultdict(set)
        own = tuple(f"{package}." for package in m.library.packages.values())
        for event in m.trace.imports:
            is_from_tree = not event.at.owner.is_dependency
            if event.missing and is_from_tree and not event.at.guards and not event.missing.startswith(own):
                importers[event.missing].add(event.at.owner)
        # One search for each package: one for each model would take time in the square of the zoo's size.
        self._needed_by = {package: loading.surely_running(modules) for package, modules in importers.items()}

    def of(self, module: Module) -> set[str]:
        imported = self._loading.with_packages(module)
        return {package for package, modules in self._needed_by.items() if not modules.isdisjoint(imported)}
