"""Conditions that could not be decided, under which code runs and values are stored.

    if torch.__version__ >= "2":
        MODELS["a"] = New  # stored under a guard
    else:
        MODELS["a"] = Old  # stored under its opposite

Both branches are followed. The guards tell a reader that one of the two stores happens, and never both.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import field
from typing import NamedTuple

from indexer.plumbing.dataclass import dataclass


class Comparison(NamedTuple):
    """The subject of a test such as `version < (2, 0)`. Each side is given by its fingerprint."""

    operator: str
    """`<`, `==` or `>`. The other three are the opposites of these."""
    left: Hashable
    right: Hashable


class ShortCircuit(NamedTuple):
    """The subject of `a and b`, or of `a or b`."""

    operator: str
    goes_on: "Guards"
    """The guards under which no operand stops it: each is true for `and`, and each is false for `or`."""


@dataclass(eq=False, slots=True)
class Guard:
    """The condition that `subject` is true or, with `holds` false, that it is not.

    Two tests that were worked out alike have the same subject. `Guard()` is a condition unrelated to any other.
    """

    subject: Hashable = field(default_factory=object)
    holds: bool = True
    equals: str = ""
    """If set, the condition is that the subject equals the constant that prints like this."""
    repeats: bool = False
    """The code under it runs any number of times."""
    is_try: bool = False
    """It says whether the body of a `try` ran to its end. A part of that body has run either way."""
    is_certain: bool = False
    """It turned out to hold, as every other way raises."""
    mentions: tuple[object, ...] = ()
    """What the names in its test were bound to."""

    def __eq__(self, other: object) -> bool:
        # Not the one that `dataclass` makes, which builds two tuples for each of very many comparisons.
        if type(other) is not Guard or self.holds != other.holds or self.equals != other.equals:
            return False
        return self.subject is other.subject or self.subject == other.subject

    def __hash__(self) -> int:
        return hash((self.subject, self.holds, self.equals))

    def opposite(self) -> "Guard":
        """Return the guard of the `else` branch."""
        return Guard(self.subject, not self.holds, self.equals, is_try=self.is_try, mentions=self.mentions)

    def excludes(self, other: "Guard") -> bool:
        """Return whether the two guards can never hold together."""
        if self.subject is other.subject or self.subject == other.subject:
            if self.equals == other.equals:
                return self.holds != other.holds
            # Nothing is equal to two different constants.
            return self.holds and other.holds and bool(self.equals and other.equals)
        if type(self.subject) is Comparison and type(other.subject) is Comparison:
            return _are_contradictory(self.subject, self.holds, other.subject, other.holds)
        if type(self.subject) is not ShortCircuit and type(other.subject) is not ShortCircuit:
            return False
        if parts := self._implied():
            return any(other.excludes(part) for part in parts)
        if parts := other._implied():
            return any(self.excludes(part) for part in parts)
        return False

    def _implied(self) -> "Guards":
        """Return the guards that hold wherever this one does: those of a true `and`, or of a false `or`."""
        if isinstance(self.subject, ShortCircuit) and self.holds == (self.subject.operator == "and"):
            return self.subject.goes_on
        return ()


Guards = tuple[Guard, ...]
"""Guards that all hold."""

UNORDERED = Guard(is_certain=True)
"""A guard that always holds. It marks the items that are surely there, but at a position that is not known."""

# The work of `cover_every_case` can double with each way.
_MAX_WAYS = 10

# How one value can compare with two bounds at once, by how the first bound compares with the second.
_POSSIBLE_OUTCOMES = {
    "==": [("<", "<"), ("==", "=="), (">", ">")],
    "<": [("<", "<"), ("==", "<"), (">", "<"), (">", "=="), (">", ">")],
    ">": [("<", "<"), ("<", "=="), ("<", ">"), ("==", ">"), (">", ">")],
}


def _are_contradictory(first: Comparison, first_holds: bool, second: Comparison, second_holds: bool) -> bool:
    """Return whether no value passes two tests of it, as none passes `major >= 3` and `major < 2`."""
    if first.left != second.left:
        return False
    order = _order_of_bounds(first.right, second.right)
    if order is None:
        return False
    for first_outcome, second_outcome in _POSSIBLE_OUTCOMES[order]:
        passes_first = (first_outcome == first.operator) == first_holds
        passes_second = (second_outcome == second.operator) == second_holds
        if passes_first and passes_second:
            return False
    return True


def _order_of_bounds(first: Hashable, second: Hashable) -> str | None:
    """Return `<`, `==` or `>`, or None if we cannot tell.

    Different texts have no order here: a version object takes "1.9" to be less than "1.10", and text does not.
    """
    if first == second:
        return "=="
    if isinstance(first, (int, float)) and isinstance(second, (int, float)):
        return "<" if first < second else ">"
    if not isinstance(first, tuple) or not isinstance(second, tuple):
        return None
    if not all(isinstance(part, int) for part in (*first, *second)):
        return None
    return "<" if first < second else ">"


def undecided(guards: Iterable[Guard]) -> Guards:
    """Return the guards that have not turned out to hold."""
    return tuple([guard for guard in guards if not guard.is_certain]) if guards else ()


def given(guards: Guards, known: Guards) -> Guards | None:
    """Return the `guards` that are still open where `known` hold, or None if one of them cannot hold there."""
    if known[: len(guards)] == guards:  # as they mostly do, which spares comparing each with all
        return ()
    remaining = []
    for guard in guards:
        if guard.is_certain or guard in known:
            continue
        if not guard.is_try and any(map(guard.excludes, known)):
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
    return tuple([guard for guard in guards if guard != dropped])
