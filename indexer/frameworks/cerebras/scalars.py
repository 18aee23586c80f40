"""Pydantic's lax rules for single values. Where its versions differ, the most lenient one is followed."""

import math
import operator
import re
from collections.abc import Callable
from typing import Any

from indexer.frameworks.cerebras import patterns
from indexer.lock.records import Shape

REFUSED = object()
TRUE_WORDS, FALSE_WORDS = ("1", "on", "t", "true", "y", "yes"), ("0", "off", "f", "false", "n", "no")

_INTEGER = re.compile(r"\s*([-+]?[0-9_]+)(?:\.0*)?\s*")
_BOUNDS: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
    "gt": ("greater than {}", operator.gt),
    "ge": ("at least {}", operator.ge),
    "lt": ("less than {}", operator.lt),
    "le": ("at most {}", operator.le),
    "multiple_of": (
        "a multiple of {}",
        lambda value, step: not abs(math.remainder(value, step)) > 1e-9 * max(1, abs(value)),
    ),
    "min_length": ("of a length of at least {}", lambda value, limit: len(value) >= limit),
    "max_length": ("of a length of at most {}", lambda value, limit: len(value) <= limit),
}


def kind_of(value: object) -> str:
    return "none" if value is None else type(value).__name__


def coerce(value: Any, kind: str, *, strict: bool = False) -> Any:
    """The value as that kind of scalar, or REFUSED."""
    if kind_of(value) == kind or (kind, kind_of(value)) == ("float", "int"):
        return value
    if strict or not isinstance(value, str | bytes | int | float):
        return REFUSED
    text = value.decode(errors="replace") if isinstance(value, bytes) else value
    try:
        if kind == "float" and (not isinstance(text, str) or text.strip().isascii()):
            return float(text.replace("_", "") if isinstance(text, str) else text)
        if kind == "int" and isinstance(text, str):
            return int(match.group(1).replace("_", "")) if (match := _INTEGER.fullmatch(text)) else REFUSED
        if kind == "int":
            return int(text) if text == int(text) else REFUSED
    except (ValueError, OverflowError):
        return REFUSED
    if kind == "bool":
        word = text.lower() if isinstance(text, str) else "1" if text == 1 else "0" if text == 0 else ""
        return word in TRUE_WORDS if word in (*TRUE_WORDS, *FALSE_WORDS) else REFUSED
    return text if kind == "str" and isinstance(text, str) else REFUSED


def is_choice(value: object, shape: Shape) -> bool:
    """An enum, which has a name, converts its input first; a `Literal` does not."""
    return any(
        value == choice or (bool(shape.name) and coerce(value, kind_of(choice)) == choice) for choice in shape.values
    )


def broken_rule(value: object, shape: Shape) -> str | None:
    """What a value of the right type must also be, if it is not."""
    if shape.finite and isinstance(value, float) and not math.isfinite(value):
        return "a finite number"
    if shape.pattern and isinstance(value, str) and patterns.fails(shape.pattern, value):
        return f"text that matches {shape.pattern!r}"
    for name, limit in shape.bounds.items():
        if shape.kind == "set" and name != "min_length":  # its repeats do not count
            continue
        try:
            if name in _BOUNDS and not _BOUNDS[name][1](value, limit):
                return _BOUNDS[name][0].format(limit)
        except (TypeError, ValueError, OverflowError):
            continue
    return None
