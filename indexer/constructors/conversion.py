"""Turns the interpreter's values into those that a constructor is followed with."""

from collections.abc import Sequence
from typing import Any

from indexer.configs.tree import UNKNOWN, ConfigTable, ConfigValue
from indexer.interpreter import values
from indexer.interpreter.known import resolve_pending
from indexer.interpreter.values import Class, External, Function, Instance, Module

Definition = Class | Function | External | Instance | Module
"""The interpreter's values that stay as they are."""
CodeValue = ConfigValue | Definition
"""What a name in code stands for: a constant, held as a config would hold it, or a definition."""

# A longer or deeper constant is data, and has no bearing on what is built.
_MAX_ITEMS = 40
_MAX_DEPTH = 4


def from_interpreter(value: values.Value, depth: int = 0) -> CodeValue:
    """Return one of the interpreter's values as a config's, or `UNKNOWN` if it is not known well enough."""
    if value is None or isinstance(value, (str, int, float, Definition)):
        return value
    value = resolve_pending(value)
    if isinstance(value, values.Either):
        return _only_definition(value)
    if isinstance(value, (Class, Function, Instance)):
        return value
    if depth >= _MAX_DEPTH:
        return UNKNOWN
    if isinstance(value, tuple) and _is_short_and_whole(value):
        return tuple(_converted(value, depth + 1))
    if isinstance(value, values.List) and _is_short_and_whole(value.items):
        return _converted(value.items, depth + 1)
    if isinstance(value, values.Dict) and not value.gap and len(value.entries) < _MAX_ITEMS:
        table = ConfigTable()
        for key in value.entries:
            table[key] = from_interpreter(value.get(key, values.Unknown()), depth + 1)
        table.is_open = not table  # an empty dict is there to be filled later
        return table
    return UNKNOWN


def _converted(items: Sequence[values.Value], depth: int) -> list[Any]:
    return [from_interpreter(item, depth) for item in items]


def _is_short_and_whole(items: Sequence[values.Value]) -> bool:
    return len(items) < _MAX_ITEMS and not any(isinstance(item, values.Gap) for item in items)


def _only_definition(either: values.Either) -> CodeValue:
    """Return the class that `try: import X / except ImportError: X = None` binds, where it binds one."""
    options = []
    for option in map(resolve_pending, either.options):
        if option is not None and not isinstance(option, values.Unknown):
            options.append(option)
    if len(options) == 1 and isinstance(options[0], (External, Class, Function, Instance)):
        return options[0]
    return UNKNOWN
