"""How values turn into text, in f-strings and by `str`, `repr` and `format`."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath

from indexer.interpreter.context import Context
from indexer.interpreter.known import SCALARS, NotPlainError, is_unclear, sequence_items, text_of
from indexer.interpreter.values import Dict, Instance, Partial, Unknown, Value

WIDE_FORMAT = re.compile(r"\d{3}|\*")
"""Matches a format specification that could make text of any length."""
_CONVERSIONS: dict[str, Callable[[object], str]] = {"r": repr, "a": ascii, "s": str}
_MAX_DEPTH = 10


def formatted(context: Context, value: Value, conversion: str = "", spec: Value = "") -> Value:
    """Return what `f"{value!conversion:spec}"` gives."""
    if isinstance(value, Instance) and not value.is_opaque:  # an opaque one comes from a call that we did not follow
        value = _printed_by_its_class(context, value, conversion)
        conversion = ""
    is_text = isinstance(value, str) or (isinstance(value, Unknown) and value.prefix)  # only text has a known start
    if is_text and not conversion and spec == "":
        return value
    if isinstance(spec, str) and not WIDE_FORMAT.search(spec) and _prints_plainly(context, value):
        with suppress(NotPlainError, KeyError, OverflowError, TypeError, ValueError):
            shown = context.plain(value)
            if conversion:
                shown = _CONVERSIONS[conversion](shown)
            text = format(shown, spec)
            return context.sized(text, len(text))
    result = context.unknown(value, spec, via="format")
    may_be_text = is_unclear(value) or isinstance(value, str)
    if not may_be_text:
        result.truth = True  # only text can print as nothing
    return result


def _printed_by_its_class(context: Context, instance: Instance, conversion: str) -> Value:
    """Return the result of an instance's `__format__`, `__str__` or `__repr__`, whichever Python would call.

    A method that we can follow comes bound to the instance, as a `Partial`.
    """
    if not conversion:
        method = context.special(instance, "__format__")
        if isinstance(method, Partial):
            return context.call(method, [""])
    if conversion not in ("r", "a"):
        method = context.special(instance, "__str__")
        if isinstance(method, Partial):
            return context.call(method, [])
        text = text_of(instance)
        if text is not None:
            return text
    method = context.special(instance, "__repr__")
    if isinstance(method, Partial):
        return context.call(method, [])
    return Unknown("it depends on how an object prints")


def _prints_plainly(context: Context, value: Value, depth: int = 0) -> bool:
    """Return whether a value prints as its plain copy does. A set does not, as it prints in no fixed order."""
    if isinstance(value, Dict):
        if value.type_name != "builtins.dict":
            return False
        parts: list[Value] | None = context.pairs(value)
    else:
        parts = sequence_items(value)
    if parts is None:
        if isinstance(value, PurePosixPath):
            return depth == 0  # in a collection it shows its class, which depends on the system
        return isinstance(value, SCALARS)
    context.spend(len(parts))
    return depth < _MAX_DEPTH and all(_prints_plainly(context, part, depth + 1) for part in parts)
