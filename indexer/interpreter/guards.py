"""Conditions that could not be decided, under which code runs and values are stored."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field


@dataclass(unsafe_hash=True, slots=True)
class Guard:
    """That `subject` is true, or equals the constant that prints as `equals`; or with `holds` false, that it is not."""

    subject: Hashable = field(default_factory=object)
    holds: bool = True
    equals: str = ""
    repeats: bool = field(default=False, compare=False)
    """The code under it runs any number of times."""
    is_try: bool = field(default=False, compare=False)
    """It says whether the body of a `try` ran to its end. A part of that body has run either way."""
    is_certain: bool = field(default=False, compare=False)
    """It turned out to hold, as every other way raises."""
    mentions: tuple[object, ...] = field(default=(), compare=False)
    """What the names in its test were bound to."""

    def opposite(self) -> "Guard":
        return Guard(self.subject, not self.holds, self.equals, is_try=self.is_try, mentions=self.mentions)

    def excludes(self, other: "Guard") -> bool:
        if self.subject != other.subject:
            return False
        if self.equals == other.equals:
            return self.holds != other.holds
        return self.holds and other.holds and bool(self.equals and other.equals)


Guards = tuple[Guard, ...]
UNORDERED = Guard(is_certain=True)
"""It always holds, and marks the items that are surely there, but at a position that is not known."""
_MAX_WAYS = 10


def undecided(guards: Iterable[Guard]) -> Guards:
    return tuple(guard for guard in guards if not guard.is_certain)


def given(guards: Guards, known: Guards) -> Guards | None:
    """Those of `guards` that are still open where `known` hold, or None if one of them cannot hold there."""
    remaining = []
    for guard in guards:
        if guard.is_certain or guard in known:
            continue
        if not guard.is_try and any(guard.excludes(other) for other in known):
            return None
        remaining.append(guard)
    return tuple(remaining)


def cover_every_case(ways: Sequence[Guards]) -> bool:
    """Whether one of these ways is always taken, as one arm of an `if` with an `else` is."""
    if not all(ways):
        return True
    if not 1 < len(ways) <= _MAX_WAYS:
        return False
    pivot = ways[0][0]
    # The case in which the first way is not taken has fewer ways left, and so is the quicker to fail.
    for holding, failing in ((pivot.opposite(), pivot), (pivot, pivot.opposite())):
        left = [tuple(guard for guard in way if guard != holding) for way in ways if failing not in way]
        if not left or not cover_every_case(left):
            return False
    return True
