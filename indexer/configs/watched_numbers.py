"""Positive numbers that note whether their size has had a part in a check.

    def __init__(self, rate, depth):
        if rate < 0:                   # any positive rate gives the same
            raise ValueError(rate)
        self.rate = rate
        self.stages = STAGES[depth]    # another depth may not

In a sweep, commands differ in such numbers. If no size mattered, the verdict on one command is that on all.
"""

from collections.abc import Callable
from typing import Any

from indexer.configs.tree import Place

_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
_CONVERSIONS = ("hash", "neg", "str", "repr", "format")


class WatchedNumber:
    """An `int` or a `float` whose operators note their use.

    Python's built-in functions read a number without its operators. Whoever hands one to them calls `note_size`.
    """

    place: Place
    has_mattered = False


def note_size(value: object) -> None:
    """Note that a result depends on a value, in case that is a watched number."""
    if isinstance(value, WatchedNumber):
        value.has_mattered = True
    elif type(value) is slice:
        for bound in (value.start, value.stop, value.step):
            note_size(bound)


def against_zero(value: object, other: object) -> object:
    """Return a value to compare with another. Against zero, one positive number is as good as any."""
    is_zero = type(other) in (int, float) and other == 0
    return 1 if is_zero and isinstance(value, WatchedNumber) else value


def is_kept_by(function: str, value: object) -> bool:
    """Tell whether a built-in function gives a watched number back as it is, as `int` does a whole one."""
    return isinstance(value, WatchedNumber) and function == ("int" if isinstance(value, int) else "float")


def _noting(operator: Callable[..., object]) -> Callable[..., object]:
    def noting_operator(*operands: object) -> object:
        result = operator(*operands)
        if result is not NotImplemented:  # which it is for an operand that is no number, whatever the size
            for operand in operands:
                note_size(operand)
        return result

    return noting_operator


def _watched_type(number_type: type) -> Any:
    reflected = [f"r{name}" for name in _ARITHMETIC]
    names = [f"__{name}__" for name in (*_COMPARISONS, *_ARITHMETIC, *reflected, *_CONVERSIONS)]
    operators = {name: _noting(getattr(number_type, name)) for name in names}
    return type(f"Watched{number_type.__name__.title()}", (WatchedNumber, number_type), operators)


_WATCHED_TYPES = {int: _watched_type(int), float: _watched_type(float)}


def watched(number: float, place: Place) -> WatchedNumber:
    """Return a positive number as one that is watched. `place` is where it is written."""
    result: WatchedNumber = _WATCHED_TYPES[type(number)](number)
    result.place = place
    return result
