"""Masks the values of a typed command that had no part in its verdict, so that the verdict serves other commands too.

    python train.py --seed 7 --out runs/a --set rate=0.1
    python train.py --seed <whole number> --out <text> --set rate=<fraction>

Within each of these kinds, a parser treats all values alike, unless it has a list of choices.
"""

import math
import re
from collections.abc import Collection, Sequence

from indexer.launches.launch import CONFIG_SUFFIXES

_WHOLE_NUMBER = re.compile(r"[1-9][0-9]{0,17}")
_FRACTION = re.compile(r"(?=.*[.eE])[0-9.]{1,20}(?:[eE][-+]?[0-9]{1,2})?")
_TEXT = re.compile(r"[\w./~][\w./~:,+-]*", re.ASCII)
_MASK = "\0"
"""No word of a real command has it."""


def value_in(word: str) -> str:
    """Return the `7` of `--seed=7`, of `seed=7` or of `7`."""
    return word[word.find("=") + 1 :]


def kind_of_value(value: str) -> str | None:
    """Return the kind of a value, or None for one that may be judged by itself, such as zero, a flag or a config."""
    try:
        number = float(value)
    except ValueError:
        return "text" if _TEXT.fullmatch(value) and not value.endswith(CONFIG_SUFFIXES) else None
    if _WHOLE_NUMBER.fullmatch(value):
        return "whole number"
    return "fraction" if _FRACTION.fullmatch(value) and 0 < number < math.inf else None


def masked(words: Sequence[str], positions: Collection[int]) -> tuple[str, ...]:
    """Return a command in which the values at some positions are replaced by their kinds, if they have any."""
    result = []
    for position, word in enumerate(words):
        value = value_in(word)
        kind = kind_of_value(value) if position in positions else None
        result.append(word.removesuffix(value) + _MASK + kind if kind else word)
    return tuple(result)
