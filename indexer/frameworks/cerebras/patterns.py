"""Judges text against a `pattern`, in time that no pattern can blow up, as pydantic's own engine does.

Python's engine backtracks, so it only parses here. We follow every way at once, as a set of positions.
"""

import functools
import importlib
import re
import sys
import warnings
from typing import Any

MAX_STEPS = 200_000
_PARSER = "re._parser" if sys.version_info >= (3, 11) else "sre_parse"
_DIALECT = re.compile(r"\(\?[^:P]|\[[^]]*\[|&&|--|~~|\\[<>]|\{(?!\d+(,\d*)?\})")
"""Syntax that Python and Rust read differently: flags, nested classes, set operations, word edges, loose braces."""
_CATEGORIES = {"DIGIT": r"\d", "NOT_DIGIT": r"\D", "SPACE": r"\s", "NOT_SPACE": r"\S", "WORD": r"\w", "NOT_WORD": r"\W"}


class _UnjudgedError(Exception):
    pass


def fails(pattern: str, text: str) -> bool:
    """Whether the text surely has no match. Only printable ASCII is judged, on which all engines agree."""
    if (parsed := _parse(pattern)) is None or not (text.isascii() and text.isprintable()):
        return False
    try:
        return not _Matcher(text).ends(parsed, set(range(len(text) + 1)))
    except (_UnjudgedError, RecursionError):
        return False


@functools.cache
def _parse(pattern: str) -> Any:
    if len(pattern) > 1000 or _DIALECT.search(pattern):
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return importlib.import_module(_PARSER).parse(pattern)
    except (re.error, OverflowError, RecursionError):
        return None


class _Matcher:
    def __init__(self, text: str) -> None:
        self._text, self._steps = text, 0

    def ends(self, parts: Any, places: set[int]) -> set[int]:
        """Where a match of these parts can end, if it starts at one of these places."""
        self._spend(1)
        for operation, argument in parts:
            self._spend(len(places) + 1)
            places = self._step(operation.name, argument, places)
        return places

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise _UnjudgedError

    def _step(self, operation: str, argument: Any, places: set[int]) -> set[int]:
        match operation:
            case "SUBPATTERN":
                return self.ends(argument[-1], places)
            case "BRANCH":
                return {end for option in argument[1] for end in self.ends(option, places)}
            case "AT" if argument.name.startswith(("AT_BEGINNING", "AT_END")):
                return places & {len(self._text) if argument.name.startswith("AT_END") else 0}
            case "MAX_REPEAT" | "MIN_REPEAT":
                return self._repeat(argument[0], argument[1], argument[2], places)
            case "ANY" | "LITERAL" | "NOT_LITERAL" | "IN":
                return {at + 1 for at in places if at < len(self._text) and _takes(operation, argument, self._text[at])}
        raise _UnjudgedError

    def _repeat(self, least: int, most: int, parts: Any, places: set[int]) -> set[int]:
        for _ in range(least):
            places = self.ends(parts, places)
        reached = set(places)
        for _ in range(min(most - least, len(self._text))):
            if not (places := self.ends(parts, places) - reached):
                break
            reached |= places
        return reached


def _takes(operation: str, argument: Any, character: str) -> bool:
    match operation:
        case "IN":
            is_negated = bool(argument[0][0].name == "NEGATE")
            return is_negated != any(_takes(name.name, inner, character) for name, inner in argument[is_negated:])
        case "RANGE":
            return bool(argument[0] <= ord(character) <= argument[1])
        case "CATEGORY":
            return bool(re.match(_CATEGORIES[argument.name.removeprefix("CATEGORY_")], character))
    return operation == "ANY" or bool(ord(character) == argument) == (operation == "LITERAL")
