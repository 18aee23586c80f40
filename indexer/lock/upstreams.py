"""The lockfiles of the libraries that this tree extends."""

from collections.abc import Sequence

from indexer.lock.index import Index
from indexer.lock.records import RegistryRecord


class Upstreams:
    def __init__(self, indexes: Sequence[Index] = ()) -> None:
        self.indexes = list(indexes)
        self.registries = {record.name: record for index in indexes for record in index.all(RegistryRecord)}
        self._registry_names = {alias: it.name for it in self.registries.values() for alias in (it.name, *it.exports)}
        self._targets = {
            alias: target for index in indexes for target, cls in index.classes.items() for alias in cls.exports
        }
        self.packages = {record.name.partition(".")[0] for record in self.registries.values()}

    def registry(self, name: str) -> str | None:
        """The upstream registry that goes by this name, wherever it is imported from."""
        return self._registry_names.get(name)

    def target(self, name: str) -> str:
        """Where a class that is imported under this name is defined."""
        return self._targets.get(name, name)

    def holding(self, target: str) -> Index | None:
        return next((index for index in self.indexes if target in index.classes or target in index.functions), None)

    @staticmethod
    def label(index: Index) -> str:
        """What to call an upstream: the package that its registries live in."""
        names = [entry.target or entry.registry for entry in index.own]
        return index.build.package or (min(names).partition(".")[0] if names else "upstream")
