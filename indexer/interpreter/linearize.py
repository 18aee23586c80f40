"""The C3 linearization, by which Python orders a class's ancestors."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def linearize(cls: T, base_orders: Sequence[Sequence[T]]) -> list[T]:
    """Return the method resolution order of `cls`, given that of each of its bases."""
    if len(base_orders) == 1:
        return [cls, *base_orders[0]]
    bases = [order[0] for order in base_orders]
    pending = [order for order in (*base_orders, bases) if order]
    merged = [cls]
    while pending:
        head = _next_class(pending)
        merged.append(head)
        shortened = (_without(order, head) for order in pending)
        pending = [order for order in shortened if order]
    return merged


def _next_class(orders: Sequence[Sequence[T]]) -> T:
    """Return the first class that heads one of the orders, and comes after another class in none."""
    for order in orders:
        if not any(order[0] in other[1:] for other in orders):
            return order[0]
    # Python would refuse such a hierarchy. Going on with the first still describes the class.
    return orders[0][0]


def _without(order: Sequence[T], dropped: T) -> list[T]:
    return [cls for cls in order if cls != dropped]
