"""A directed graph of modules that answers one question: what can be reached from where.

Every check asks that many times, and to import networkx for it would take longer than all the answers.
"""

from collections import defaultdict
from collections.abc import Iterable

from indexer.interpreter.values import Module


class Links:
    """Which modules import which."""

    def __init__(self) -> None:
        self._imported: dict[Module, set[Module]] = defaultdict(set)
        self._importers: dict[Module, set[Module]] = defaultdict(set)

    def add(self, importer: Module, imported: Module) -> None:
        self._imported[importer].add(imported)
        self._importers[imported].add(importer)

    def has(self, importer: Module, imported: Module) -> bool:
        return imported in self._imported[importer]

    def below(self, modules: Iterable[Module]) -> set[Module]:
        """Return some modules, with all that they import, however remotely."""
        return _reachable(modules, self._imported)

    def above(self, modules: Iterable[Module]) -> set[Module]:
        """Return some modules, with all that import one of them, however remotely."""
        return _reachable(modules, self._importers)


def _reachable(starts: Iterable[Module], neighbours: dict[Module, set[Module]]) -> set[Module]:
    reached = set(starts)
    newest = reached
    while newest:
        newest = set().union(*[neighbours[module] for module in newest]) - reached
        reached |= newest
    return reached
