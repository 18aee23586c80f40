"""Judges text against a field's `pattern`, in time that no pattern can blow up, as pydantic's own engine does.

Python's engine backtracks, so here it only parses the pattern. The matcher then follows every way at once, by keeping
the set of positions in the text that a match can have reached.
"""

import functools
import importlib
import re
import sys
import warnings
from typing import Any

MAX_STEPS = 200_000
_MAX_PATTERN_LENGTH = 1000
_PARSER = "re._parser" if sys.version_info >= (3, 11) else "sre_parse"
_DIALECT = re.compile(r"\(\?[^:P]|\[[^]]*\[|&&|--|~~|\\[<>]|\{(?!\d+(,\d*)?\})")
"""Syntax that Python and Rust read differently: flags, nested classes, set operations, word edges, loose braces."""
_CATEGORIES = {"DIGIT": r"\d", "NOT_DIGIT": r"\D", "SPACE": r"\s", "NOT_SPACE": r"\S", "WORD": r"\w", "NOT_WORD": r"\W"}

_Parsed = Any
"""A part of the tree that Python's parser of patterns makes, which has no public types."""


class _UnjudgedError(Exception):
    """The pattern uses a feature that is not followed, or takes too many steps."""


def fails(pattern: str, text: str) -> bool:
    """Tell whether the text surely has no match. Only printable ASCII is judged, on which all engines agree."""
    parts = _parse(pattern)
    if parts is None or not (text.isascii() and text.isprintable()):
        return False
    every_position = set(range(len(text) + 1))
    try:
        return not _PatternMatcher(text).ends(parts, every_position)
    except (_UnjudgedError, RecursionError):
        return False


@functools.cache
def _parse(pattern: str) -> _Parsed | None:
    if len(pattern) > _MAX_PATTERN_LENGTH or _DIALECT.search(pattern):
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return importlib.import_module(_PARSER).parse(pattern)
    except (re.error, OverflowError, RecursionError):
        return None


class _PatternMatcher:
    """Matches the parts of a pattern against one text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._steps = 0

    def ends(self, parts: _Parsed, positions: set[int]) -> set[int]:
        """Return where a match of these parts can end, if it starts at one of these positions."""
        self._spend(1)
        for operation, argument in parts:
            self._spend(len(positions) + 1)
            positions = self._step(operation.name, argument, positions)
        return positions

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise _UnjudgedError

    def _step(self, operation: str, argument: _Parsed, positions: set[int]) -> set[int]:
        match operation:
            case "SUBPATTERN":
                return self.ends(argument[-1], positions)
            case "BRANCH":
                reached = set()
                for option in argument[1]:
                    reached |= self.ends(option, positions)
                return reached
            case "AT" if argument.name.startswith("AT_BEGINNING"):
                return positions & {0}
            case "AT" if argument.name.startswith("AT_END"):
                return positions & {len(self._text)}
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, parts = argument
                return self._repeat(least, most, parts, positions)
            case "ANY" | "LITERAL" | "NOT_LITERAL" | "IN":
                inside = positions - {len(self._text)}
                return {position + 1 for position in inside if _takes(operation, argument, self._text[position])}
        raise _UnjudgedError

    def _repeat(self, least: int, most: int, parts: _Parsed, positions: set[int]) -> set[int]:
        for _ in range(least):
            positions = self.ends(parts, positions)
        reached = set(positions)
        for _ in range(min(most - least, len(self._text))):
            positions = self.ends(parts, positions) - reached
            if not positions:
                break
            reached |= positions
        return reached


def _takes(operation: str, argument: _Parsed, character: str) -> bool:
    """Tell whether a part that stands for one character, such as `a`, `.` or `[^0-9]`, matches this one."""
    match operation:
        case "ANY":
            return True
        case "LITERAL":
            return bool(ord(character) == argument)
        case "IN" if argument[0][0].name == "NEGATE":
            return not _takes_any(argument[1:], character)
        case "IN":
            return _takes_any(argument, character)
        case "RANGE":
            return bool(argument[0] <= ord(character) <= argument[1])
        case "CATEGORY":
            return bool(re.match(_CATEGORIES[argument.name.removeprefix("CATEGORY_")], character))
    return bool(ord(character) != argument)


def _takes_any(members: _Parsed, character: str) -> bool:
    return any(_takes(operation.name, argument, character) for operation, argument in members)
