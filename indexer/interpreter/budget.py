"""Bounds the work that one statement can cause, so that no source can stall a build."""

from contextvars import ContextVar

STEPS = 200_000
CALL_DEPTH = 40
REASON = f"working it out takes more than the limit of {STEPS:,} steps"

_SECOND_CHANCES = 10
_SPARE_STEPS = 500


class ExhaustedError(Exception):
    pass


class Budget:
    """Each top-level statement gets `STEPS`, until its module has used up that much several times over."""

    def __init__(self) -> None:
        self.left = self._granted = STEPS
        self.spent = 0
        self.depth = 0

    def resume(self) -> None:
        _CURRENT.set(self)

    def renew(self) -> None:
        self.resume()
        self.spent += self._granted - self.left
        self.left = self._granted = STEPS

    def renew_within_module(self) -> None:
        self.renew()
        if self.spent > STEPS * _SECOND_CHANCES:
            self.left = self._granted = _SPARE_STEPS

    def spend(self, steps: int = 1) -> None:
        self.left -= steps
        if self.left < 0:
            raise ExhaustedError


_CURRENT: ContextVar[Budget] = ContextVar("budget")


def charge(steps: int) -> None:
    """Bills work that was done where no machine is at hand. The next step is the one that fails."""
    if budget := _CURRENT.get(None):
        budget.left -= steps
