"""Class records, ordered by inheritance."""

from collections.abc import Mapping

from indexer.interpreter.linearize import linearize
from indexer.lock.records import ClassRecord

_MAX_ANCESTRY = 200
"""A longer chain of bases would overflow the stack."""


class Hierarchy:
    """Class records by their dotted names, with the resolution order of each."""

    def __init__(self, classes: Mapping[str, ClassRecord]) -> None:
        self.classes = classes
        self._orders: dict[str, list[str]] = {}

    def mro(self, target: str, descendants: tuple[str, ...] = ()) -> list[str]:
        """Return a class and its ancestors in resolution order. One that was not read has no known ancestors."""
        if target not in self._orders:
            record = self.classes.get(target)
            if record is None or len(descendants) > _MAX_ANCESTRY:
                return [target]
            descendants = (*descendants, target)
            # `class A(A)`, over an import of the same name, makes a circle of names.
            orders = [self.mro(base, descendants) for base in record.bases if base not in descendants]
            self._orders[target] = linearize(target, orders)
        return self._orders[target]

    def lineage(self, target: str) -> list[ClassRecord]:
        """Return the records of a class and of those ancestors that were read, in resolution order."""
        return [self.classes[name] for name in self.mro(target) if name in self.classes]
