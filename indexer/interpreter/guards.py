"""Conditions that could not be decided, under which code runs and values are stored.

    if torch.__version__ >= "2":
        MODELS["a"] = New  # stored under a guard
    else:
        MODELS["a"] = Old  # stored under its opposite

Both branches are followed. The guards tell a reader that one of the two stores happens, and never both.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field


@dataclass(unsafe_hash=True, slots=True)
class Guard:
    """The condition that `subject` is true or, with `holds` false, that it is not.

    Two tests that were worked out alike have the same subject. `Guard()` is a condition unrelated to any other.
    """

    subject: Hashable = field(default_factory=object)
    holds: bool = True
    equals: str = ""
    """If set, the condition is that the subject equals the constant that prints like this."""
    repeats: bool = field(default=False, compare=False)
    """The code under it runs any number of times."""
    is_try: bool = field(default=False, compare=False)
    """It says whether the body of a `try` ran to its end. A part of that body has run either way."""
    is_certain: bool = field(default=False, compare=False)
    """It turned out to hold, as every other way raises."""
    mentions: tuple[object, ...] = field(default=(), compare=False)
    """What the names in its test were bound to."""

    def opposite(self) -> "Guard":
        """Return the guard of the `else` branch."""
        return Guard(self.subject, not self.holds, self.equals, is_try=self.is_try, mentions=self.mentions)

    def excludes(self, other: "Guard") -> bool:
        """Return whether the two guards can never hold together."""
        if self.subject != other.subject:
            return False
        if self.equals == other.equals:
            return self.holds != other.holds
        # Nothing is equal to two different constants.
        return self.holds and other.holds and bool(self.equals and other.equals)


Guards = tuple[Guard, ...]
"""Guards that all hold."""

UNORDERED = Guard(is_certain=True)
"""A guard that always holds. It marks the items that are surely there, but at a position that is not known."""

# The work of `cover_every_case` can double with each way.
_MAX_WAYS = 10


def undecided(guards: Iterable[Guard]) -> Guards:
    """Return the guards that have not turned out to hold."""
    return tuple(guard for guard in guards if not guard.is_certain)


def given(guards: Guards, known: Guards) -> Guards | None:
    """Return the `guards` that are still open where `known` hold, or None if one of them cannot hold there."""
    remaining = []
    for guard in guards:
        if guard.is_certain or guard in known:
            continue
        if not guard.is_try and any(guard.excludes(other) for other in known):
            return None
        remaining.append(guard)
    return tuple(remaining)


def cover_every_case(ways: Sequence[Guards]) -> bool:
    """Return whether one of these ways is always taken, as one branch of an `if` with an `else` is."""
    if not all(ways):
        return True  # a way with no guards is always taken
    if not 1 < len(ways) <= _MAX_WAYS:
        return False
    pivot = ways[0][0]
    opposite = pivot.opposite()
    # The case in which the first way is not taken has fewer ways left, and so is the quicker to fail.
    for holding, failing in ((opposite, pivot), (pivot, opposite)):
        remaining = [_without(way, holding) for way in ways if failing not in way]
        if not remaining or not cover_every_case(remaining):
            return False
    return True


def _without(guards: Guards, dropped: Guard) -> Guards:
    return tuple(guard for guard in guards if guard != dropped)
