"""How values turn into text."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from indexer.interpreter.context import Context
from indexer.interpreter.known import SCALARS, NotPlainError, content_of, is_unclear
from indexer.interpreter.values import Dict, Instance, List, Partial, Unknown, Value

WIDE = re.compile(r"\d{3}|\*")
"""A format that could make text of any length."""
_CONVERSIONS: dict[str, Callable[[object], str]] = {"r": repr, "a": ascii, "s": str}


def formatted(context: Context, value: Value, conversion: str = "", spec: Value = "") -> Value:
    """What an f-string makes of a value."""
    if isinstance(value, Instance) and not value.is_opaque:
        value, conversion = _by_its_class(context, value, conversion), ""
    if isinstance(value, str) and not conversion and spec == "":
        return value
    if isinstance(value, Unknown) and value.prefix and not conversion and spec == "":
        return value
    if isinstance(spec, str) and not WIDE.search(spec) and _prints_plainly(context, value):
        try:
            shown = context.plain(value)
            text = format(_CONVERSIONS[conversion](shown) if conversion else shown, spec)
            return context.sized(text, len(text))
        except (NotPlainError, KeyError, OverflowError, TypeError, ValueError):
            pass
    result = context.unknown(value, spec, via="format")
    result.truth = None if is_unclear(value) or isinstance(value, str) else True
    return result


def _by_its_class(context: Context, instance: Instance, conversion: str) -> Value:
    if not conversion and isinstance(method := context.special(instance, "__format__"), Partial):
        return context.call(method, [""])
    for name in ("__repr__",) if conversion in ("r", "a") else ("__str__", "__repr__"):
        if isinstance(method := context.special(instance, name), Partial):
            return context.call(method, [])
        if isinstance(content := content_of(instance), str) and name == "__str__":
            return content
    return Unknown("it depends on how an object prints")


def _prints_plainly(context: Context, value: Value, depth: int = 0) -> bool:
    """Whether it is of Python's own types throughout. A set prints in no fixed order."""
    if isinstance(value, Dict):
        if value.type_name != "builtins.dict":
            return False
        parts = context.pairs(value)
    elif isinstance(value, List | tuple):
        parts = value.items if isinstance(value, List) else list(value)
    else:
        return isinstance(value, SCALARS) and not (depth and isinstance(value, PurePosixPath))
    context.spend(len(parts))
    return depth < 10 and all(_prints_plainly(context, part, depth + 1) for part in parts)
