"""Class records, ordered by inheritance."""

from collections.abc import Mapping

from indexer.interpreter.linearize import linearize
from indexer.lock.records import ClassRecord

_MAX_ANCESTRY = 200


class Hierarchy:
    def __init__(self, classes: Mapping[str, ClassRecord]) -> None:
        self.classes = classes
        self._orders: dict[str, list[str]] = {}

    def mro(self, target: str, below: tuple[str, ...] = ()) -> list[str]:
        """A class and its ancestors in resolution order. One that was not read has no known ancestors."""
        if target not in self._orders:
            record = self.classes.get(target)
            if record is None or len(below) > _MAX_ANCESTRY:
                return [target]
            below = (*below, target)
            orders = [self.mro(base, below) for base in record.bases if base not in below]
            self._orders[target] = linearize(target, orders)
        return self._orders[target]

    def lineage(self, target: str) -> list[ClassRecord]:
        return [self.classes[name] for name in self.mro(target) if name in self.classes]
