"""Text and numbers, worked on only where the result stays small."""

import json
import math
import re
import string
from collections.abc import Callable
from functools import partial

from indexer.interpreter.arithmetic import concatenated
from indexer.interpreter.context import Context
from indexer.interpreter.known import SCALARS, content_of, has_gap, sequence_items, why_unknown
from indexer.interpreter.models import define_constant, model
from indexer.interpreter.printing import WIDE_FORMAT, formatted
from indexer.interpreter.stdlib.pure import define_pure, run_pure
from indexer.interpreter.values import MAX_SIZE, TOO_LARGE, Dict, Gap, Keywords, Set, Unknown, Value

# These give no more text than a small multiple of what they are given.
_TEXT_METHODS = (
    "capitalize casefold count endswith find index isalnum isalpha isascii isdecimal isdigit isidentifier islower"
    " isnumeric isspace istitle isupper lower lstrip partition removeprefix removesuffix rfind rindex rpartition"
    " rsplit rstrip split splitlines startswith strip swapcase title upper __len__"
)
_MAX_TEMPLATE_LENGTH = 1000
_MAX_DIGITS = 100
_PERCENT_SPEC = re.compile(r"[%)]([-+ #.*\d]*)")
"""Finds the flags, width and precision of each `%5.2f` or `%(name)5.2f`."""


def _int(value: str = "0", *base: int) -> object:
    return int(value, *base) if len(str(value)) < _MAX_DIGITS else Unknown(TOO_LARGE)


def _round(number: float, ndigits: int | None = None) -> object:
    return round(number, ndigits) if abs(ndigits or 0) < _MAX_DIGITS else Unknown(TOO_LARGE)


def _pad(method: Callable[..., str], text: str, width: int, *fill: str) -> object:
    return method(text, width, *fill) if width < MAX_SIZE else Unknown(TOO_LARGE)


def _replace(text: str, old: str, new: str, count: int = -1) -> object:
    return text.replace(old, new, count) if len(new) * text.count(old) < MAX_SIZE else Unknown(TOO_LARGE)


for _name in _TEXT_METHODS.split():
    define_pure(f"builtins.str.{_name}", vars(str)[_name])
for _method in (str.zfill, str.ljust, str.rjust, str.center):
    define_pure(f"builtins.str.{_method.__name__}", partial(_pad, _method))
for _name in ("sqrt", "ceil", "floor", "log", "log2", "log10"):
    define_pure(f"math.{_name}", vars(math)[_name])
for _name in ("ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits", "punctuation"):
    define_constant(f"string.{_name}", vars(string)[_name])
define_pure("builtins.str.replace", _replace)
define_pure("builtins.int", _int)
define_pure("builtins.round", _round)
define_pure("builtins.float", float)
define_pure("builtins.abs", abs)
define_pure("builtins.divmod", divmod)
define_pure("builtins.ord", ord)
define_pure("builtins.chr", chr)
define_pure("json.loads", lambda text: json.loads(text, parse_int=_int))


@model("builtins.str.join")
def _join(context: Context, separator: str, parts: Value) -> Value:
    if isinstance(parts, Set) and len(parts.entries) > 1:
        return Unknown("a set has no fixed order")
    pieces: list[Value] = []
    for part in context.items(parts):
        if isinstance(part, Gap):
            pieces.append(Unknown(part.reason))
            break
        if pieces:
            pieces.append(separator)
        pieces.append(content_of(part))
    return concatenated(context, pieces)


@model("builtins.str")
def _str(context: Context, value: Value = "") -> Value:
    return formatted(context, value, "s")


@model("builtins.repr")
def _repr(context: Context, value: Value) -> Value:
    return formatted(context, value, "r")


@model("builtins.format")
def _format_value(context: Context, value: Value, spec: Value = "") -> Value:
    return formatted(context, value, "", spec)


@model("builtins.str.format")
def _format(context: Context, template: str, /, *args: Value, **keywords: Value) -> Value:
    context.spend(len(template) // 20)
    try:
        parts = list(string.Formatter().parse(template))
    except ValueError:
        return context.fail("ValueError", "the format is not valid")
    arguments = dict(keywords)
    if not has_gap(args):
        arguments |= {str(position): arg for position, arg in enumerate(args)}

    pieces: list[Value] = []
    next_position = 0
    for literal, field_name, spec, conversion in parts:
        pieces.append(literal)
        if field_name is None:
            continue
        if field_name[:1] in ("", ".", "["):  # as in `{}` and `{.name}`
            field_name = f"{next_position}{field_name}"
            next_position += 1
        value = _field_value(context, field_name, arguments)
        spec = spec or ""
        has_nested_field = "{" in spec
        pieces.append(formatted(context, value, conversion or "", Unknown() if has_nested_field else spec))
    return concatenated(context, pieces)


def _field_value(context: Context, field_name: str, arguments: Keywords) -> Value:
    """Return what a field such as `{0.name}` stands for. One with a subscript is unknown."""
    argument, *attributes = field_name.split(".")
    value = arguments[argument] if argument in arguments else context.unknown(*arguments.values())
    for name in attributes:
        value = context.attribute(value, name) if name.isidentifier() else Unknown()
    return value


def _percent_arguments(values: Value) -> list[Value]:
    """Return the values that may be printed, given what stands to the right of `%`."""
    if isinstance(values, Dict):
        return list(values.named().values())
    return sequence_items(values) or [values]


@model("builtins.str.__mod__")
def _interpolate(context: Context, template: str, values: Value) -> Value:
    prefix = template.partition("%")[0]
    if len(template) > _MAX_TEMPLATE_LENGTH or any(map(WIDE_FORMAT.search, _PERCENT_SPEC.findall(template))):
        return Unknown(TOO_LARGE, prefix)
    for argument in _percent_arguments(values):
        if not isinstance(argument, SCALARS):
            return Unknown(why_unknown(argument), prefix)
    return run_pure(context, "%", template.__mod__, (values,), {})
