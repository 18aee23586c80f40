"""The lockfiles of the libraries that this tree extends."""

from collections.abc import Sequence

from indexer.lock.index import Index
from indexer.lock.records import Registration, RegistryRecord


class Upstreams:
    """The registries and classes that upstream lockfiles describe, so that their source need not be here."""

    def __init__(self, indexes: Sequence[Index] = ()) -> None:
        self.indexes = list(indexes)
        self.registries: dict[str, RegistryRecord] = {}
        self._targets: dict[str, str] = {}
        for index in indexes:
            self.registries.update(index.registries)
            for target, cls in index.classes.items():
                self._targets.update(dict.fromkeys(cls.exports, target))
        self._registry_names: dict[str, str] = {}
        for registry in self.registries.values():
            self._registry_names.update(dict.fromkeys((registry.name, *registry.exports), registry.name))
        self.packages = {name.partition(".")[0] for name in self.registries}

    @property
    def registrations(self) -> list[Registration]:
        return [record for index in self.indexes for record in index.registrations]

    def registry(self, name: str) -> str | None:
        """Return the upstream registry that goes by this name, wherever it is imported from."""
        return self._registry_names.get(name)

    def target(self, name: str) -> str:
        """Return where a class that is imported under this name is defined."""
        return self._targets.get(name, name)

    def holding(self, target: str) -> Index | None:
        """Return the first upstream that describes a class or function."""
        for index in self.indexes:
            if target in index.classes or target in index.functions:
                return index
        return None

    @staticmethod
    def label(index: Index) -> str:
        """Return what to call an upstream: the package that it was built from, or that its registrations live in."""
        if index.build.package:
            return index.build.package
        names = [registration.target or registration.registry for registration in index.own]
        return min(names, default="upstream").partition(".")[0]
