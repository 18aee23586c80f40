"""Logic with three values: a verdict is True, False, or None where it is not known."""

from collections.abc import Iterable


def any_of(verdicts: Iterable[bool | None]) -> bool | None:
    """Return whether any verdict is true."""
    distinct = set(verdicts)
    if True in distinct:
        return True
    return None if None in distinct else False


def all_of(verdicts: Iterable[bool | None]) -> bool | None:
    """Return whether every verdict is true."""
    distinct = set(verdicts)
    if False in distinct:
        return False
    return None if None in distinct else True


def unanimous(verdicts: Iterable[bool | None]) -> bool | None:
    """Return the verdict that all share, or None if they differ."""
    distinct = set(verdicts)
    return distinct.pop() if len(distinct) == 1 else None
