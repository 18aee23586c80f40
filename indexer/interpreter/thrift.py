"""The limit on work that a whole run spends on calls that register nothing.

Each statement and each call has its own limit (see `state.py`). A tree the size of torch stays within all of those,
and still makes millions of steps in thousands of calls that only build its operators.
Of some fifty real trees, one other reaches this limit, and loses no name to it. The next needs two thirds.
"""

from collections import Counter

FRUITLESS_STEPS = 600_000
"""How many steps a run may take in calls that store nothing under a name, before it gets choosy."""
STEPS_PER_NAME = 100
"""How many more it gets for each name that is stored, since a helper may work out each name of a very large zoo."""
FRUITLESS_STEPS_PER_FUNCTION = 2_000
"""From then on, a function is no longer followed once such calls of it have taken this many more than its others."""


class Thrift:
    """Keeps the account, and says which functions are no longer followed."""

    def __init__(self) -> None:
        self.names_stored = 0
        """How often something other than plain data was stored under a known name, in a dict that lasts."""
        self.spared: set[str] = set()
        """The functions of which a call has been passed over."""
        self._total = 0
        self._by_function: Counter[str] = Counter()
        """How many more steps each function has taken in calls that stored no name than in those that did."""

    def balance(self) -> tuple[int, int]:
        """Return how the account stands as a call begins, for `note_call`."""
        return self.names_stored, self._total

    def note_call(self, function: str, steps: int, balance_before: tuple[int, int]) -> None:
        """Count a call that has ended."""
        names_before, total_before = balance_before
        if self.names_stored > names_before:
            self._by_function[function] -= steps
        else:
            self._by_function[function] += steps
            self._total = total_before + steps  # in which the calls that it made are counted already

    @property
    def is_spent(self) -> bool:
        return self._total > FRUITLESS_STEPS + STEPS_PER_NAME * self.names_stored

    def allows(self, function: str) -> bool:
        return not self.is_spent or self._by_function[function] <= FRUITLESS_STEPS_PER_FUNCTION
