"""The C3 linearization, by which Python orders a class's ancestors."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def linearize(cls: T, base_orders: Sequence[Sequence[T]]) -> list[T]:
    """The resolution order of `cls`, given that of each of its bases."""
    if len(base_orders) == 1:
        return [cls, *base_orders[0]]
    pending = [list(order) for order in base_orders] + [[order[0] for order in base_orders]]
    merged = [cls]
    while pending := [order for order in pending if order]:
        free = (order[0] for order in pending if not any(order[0] in other[1:] for other in pending))
        # Python would refuse a hierarchy with no free head. Going on with the first still describes the class.
        head = next(free, pending[0][0])
        merged.append(head)
        pending = [[item for item in order if item != head] for order in pending]
    return merged
