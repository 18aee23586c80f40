"""Pydantic's lax rules for single values. Where its versions differ, the most lenient one is followed."""

import math
import operator
import re
from collections.abc import Callable
from typing import Any

from indexer.frameworks.cerebras import patterns
from indexer.lock.records import Shape

REFUSED = object()
"""What `coerce` returns for a value that pydantic would not convert."""
TRUE_WORDS = ("1", "on", "t", "true", "y", "yes")
FALSE_WORDS = ("0", "off", "f", "false", "n", "no")

_INTEGER = re.compile(r"\s*([-+]?[0-9_]+)(?:\.0*)?\s*")


def _is_multiple(value: float, step: float) -> bool:
    # Pydantic allows for rounding in the same way, so that 0.3 is a multiple of 0.1.
    is_off = abs(math.remainder(value, step)) > 1e-9 * max(1, abs(value))
    return not is_off


_BOUNDS: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
    "gt": ("greater than {}", operator.gt),
    "ge": ("at least {}", operator.ge),
    "lt": ("less than {}", operator.lt),
    "le": ("at most {}", operator.le),
    "multiple_of": ("a multiple of {}", _is_multiple),
    "min_length": ("of a length of at least {}", lambda value, limit: len(value) >= limit),
    "max_length": ("of a length of at most {}", lambda value, limit: len(value) <= limit),
}
"""For each bound that a field can set: its words, and the test that a value must pass."""


def kind_of(value: object) -> str:
    """Return the type of a value as shapes name it: `none`, `int`, `str` and so on."""
    if value is None:
        return "none"
    return type(value).__name__


def coerce(value: object, kind: str, *, strict: bool = False) -> object:
    """Return the value as pydantic would convert it to that kind of scalar, or REFUSED."""
    given_kind = kind_of(value)
    if given_kind == kind or (kind == "float" and given_kind == "int"):
        return value
    if strict:
        return REFUSED
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if not isinstance(value, str | int | float):
        return REFUSED
    try:
        if kind == "float":
            return _to_float(value)
        if kind == "int":
            return _to_int(value)
    except (ValueError, OverflowError):
        return REFUSED
    if kind == "bool":
        return _to_bool(value)
    if kind == "str" and isinstance(value, str):
        return value
    return REFUSED


def _to_float(value: str | float) -> object:
    if not isinstance(value, str):
        return float(value)
    if not value.strip().isascii():  # Python reads the digits of every script, and pydantic does not
        return REFUSED
    return float(value.replace("_", ""))


def _to_int(value: str | float) -> object:
    if isinstance(value, str):
        match = _INTEGER.fullmatch(value)
        if match:
            return int(match.group(1).replace("_", ""))
    elif value == int(value):
        return int(value)
    return REFUSED


def _to_bool(value: str | float) -> object:
    if isinstance(value, str):
        if value.lower() in (*TRUE_WORDS, *FALSE_WORDS):
            return value.lower() in TRUE_WORDS
    elif value in (0, 1):
        return value == 1
    return REFUSED


def is_choice(value: object, shape: Shape) -> bool:
    """Tell whether a value is one of a `Literal`'s or an enum's. An enum converts its input first."""
    is_enum = bool(shape.name)
    for choice in shape.values:
        if value == choice:
            return True
        if is_enum and coerce(value, kind_of(choice)) == choice:
            return True
    return False


def broken_rule(value: object, shape: Shape) -> str | None:
    """Return the first rule that a value of the right type breaks, in words such as "at least 1"."""
    if shape.finite and isinstance(value, float) and not math.isfinite(value):
        return "a finite number"
    if shape.pattern and isinstance(value, str) and patterns.fails(shape.pattern, value):
        return f"text that matches {shape.pattern!r}"
    for name, limit in shape.bounds.items():
        if name not in _BOUNDS:
            continue
        if shape.kind == "set" and name != "min_length":  # a set drops its repeats before it is measured
            continue
        words, holds = _BOUNDS[name]
        try:
            if not holds(value, limit):
                return words.format(limit)
        except (TypeError, ValueError, OverflowError):  # the bound is for another member of a union
            continue
    return None
