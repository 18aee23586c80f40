"""Finds the third-party packages without which a module cannot be imported."""

from collections import defaultdict

from indexer.graph.loading import Loading
from indexer.interpreter.values import Module
from indexer.registries.ledger import Simulation


class Needs:
    """For each package outside the tree, the modules that surely import it, directly or not."""

    def __init__(self, machine: Simulation, loading: Loading) -> None:
        self._loading = loading
        own_prefixes = tuple(f"{package}." for package in machine.library.packages.values())
        importers: dict[str, set[Module]] = defaultdict(set)
        for event in machine.trace.imports:
            is_third_party = event.missing and not event.missing.startswith(own_prefixes)
            if is_third_party and not event.at.owner.is_dependency and not event.at.guards:
                importers[event.missing].add(event.at.owner)
        # One search for each package: one for each model would take time in the square of the zoo's size.
        self._needed_by = {package: loading.surely_running(modules) for package, modules in importers.items()}

    def of(self, module: Module) -> set[str]:
        """Return the packages that importing a module surely imports."""
        imported = self._loading.with_packages(module)
        return {package for package, modules in self._needed_by.items() if not modules.isdisjoint(imported)}
