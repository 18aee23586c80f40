"""String methods and formatting, run only on plain values and only where the result stays small."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from indexer.interpreter.values import (
    MAX_SIZE,
    TOO_LARGE,
    Member,
    Native,
    NotPlainError,
    SetValue,
    Unknown,
    Value,
    doubt,
    plain,
)

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine

_METHODS = frozenset(
    "capitalize casefold count endswith find index isalnum isalpha isdigit isidentifier islower isupper lower lstrip "
    "partition removeprefix removesuffix rfind rindex rpartition rsplit rstrip split splitlines startswith strip "
    "swapcase title upper replace join format zfill".split()
)
_SIMPLE_FIELDS = re.compile(r"(?:[^{}]|\{\{|\}\}|\{\w*(?:![rs])?(?::(?:[^{}\d]|\d{1,2}(?!\d))*)?\})*")
_WIDE = re.compile(r"\d{3}|\*")


def pure(function: Callable[..., Any], args: list[Value], keywords: dict[str, Value]) -> Value:
    """Calls one of Python's own functions, if every argument is an ordinary value."""
    try:
        return function(*plain(args), **plain(keywords))
    except (NotPlainError, ArithmeticError, LookupError, TypeError, ValueError):
        inner = [item for arg in args if isinstance(arg, list | tuple) for item in arg]
        return doubt(*args, *keywords.values(), *inner)


def method(m: Machine, text: str, name: str) -> Value:
    def run(args: list[Value], keywords: dict[str, Value]) -> Value:
        m.budget.spend(len(text) // 20)
        if name == "format" and not (
            _SIMPLE_FIELDS.fullmatch(text[:1000]) and _prints_alike([*args, *keywords.values()])
        ):
            return Unknown(doubt(*args, *keywords.values()).reason, prefix=text.partition("{")[0])
        if name == "join" and args and isinstance(args[0], SetValue):
            return Unknown("a set has no fixed order")
        return pure(bounded, args, keywords)

    def bounded(*args: Any, **keywords: Any) -> Value:
        growth = 1
        if name in ("replace", "format"):
            growth = len(repr((args, keywords))) * text.count(args[0] if name == "replace" else "{")
        elif name in ("join", "zfill"):
            growth = len(text) * len(args[0]) if name == "join" else args[0]
        if growth > MAX_SIZE or (name == "format" and len(text) > 1000):
            return Unknown(TOO_LARGE)
        return getattr(text, name)(*args, **keywords)

    return Native(run) if name in _METHODS else Unknown()


def _prints_alike(values: list[Value]) -> bool:
    """Whether these print the same on every Python. Members of a `str` enum do not."""
    return all(value is None or isinstance(value, str | int | float | PurePosixPath) for value in values)


def formatted(value: Value, conversion: str = "", spec: Value = "") -> Value:
    if isinstance(value, Member) and any(getattr(base, "name", "") == "enum.StrEnum" for base in value.of.order or []):
        value = value.value
    if isinstance(value, Member):
        return Unknown("how an enum member prints depends on the Python version; use its .value")
    if not _prints_alike([value]) or not isinstance(spec, str) or _WIDE.search(spec):
        return doubt(value, spec)
    return pure(format, [{"r": repr, "a": ascii, "s": str}[conversion](value) if conversion else value, spec], {})


def interpolate(template: str, values: Value) -> Value:
    flat = list(values.values() if isinstance(values, dict) else values if isinstance(values, tuple) else [values])
    widths = re.findall(r"%(?:\([^)]*\))?([-+ #.*\d]*)", template[:1000])
    if not _prints_alike(flat) or any(map(_WIDE.search, widths)) or len(template) > 1000:
        return Unknown(doubt(*flat).reason, prefix=template.partition("%")[0])
    return pure(template.__mod__, [values], {})
