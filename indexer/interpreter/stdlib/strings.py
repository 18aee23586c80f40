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
from indexer.interpreter.printing import WIDE, formatted
from indexer.interpreter.stdlib.pure import define_pure, run_pure
from indexer.interpreter.values import MAX_SIZE, TOO_LARGE, Dict, Gap, Keywords, Set, Unknown, Value

_METHODS = (
    "capitalize casefold count endswith find index isalnum isalpha isascii isdecimal isdigit isidentifier islower"
    " isnumeric isspace istitle isupper lower lstrip partition removeprefix removesuffix rfind rindex rpartition"
    " rsplit rstrip split splitlines startswith strip swapcase title upper __len__"
)
_LONGEST_TEMPLATE = 1000
_MOST_DIGITS = 100


def _integer(value: str = "0", *base: int) -> object:
    return int(value, *base) if len(str(value)) < _MOST_DIGITS else Unknown(TOO_LARGE)


def _rounded(number: float, ndigits: int | None = None) -> object:
    return round(number, ndigits) if abs(ndigits or 0) < _MOST_DIGITS else Unknown(TOO_LARGE)


def _padded(pad: Callable[..., str], text: str, width: int, *fill: str) -> object:
    return pad(text, width, *fill) if width < MAX_SIZE else Unknown(TOO_LARGE)


def _replaced(text: str, old: str, new: str, count: int = -1) -> object:
    return text.replace(old, new, count) if len(new) * text.count(old) < MAX_SIZE else Unknown(TOO_LARGE)


for _name in _METHODS.split():
    define_pure(f"builtins.str.{_name}", vars(str)[_name])
for _pad in (str.zfill, str.ljust, str.rjust, str.center):
    define_pure(f"builtins.str.{_pad.__name__}", partial(_padded, _pad))
for _name in ("sqrt", "ceil", "floor", "log", "log2", "log10"):
    define_pure(f"math.{_name}", vars(math)[_name])
for _name in ("ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits", "punctuation"):
    define_constant(f"string.{_name}", vars(string)[_name])
define_pure("builtins.str.replace", _replaced)
define_pure("builtins.int", _integer)
define_pure("builtins.round", _rounded)
define_pure("builtins.float", float)
define_pure("builtins.abs", abs)
define_pure("builtins.divmod", divmod)
define_pure("builtins.ord", ord)
define_pure("builtins.chr", chr)
define_pure("json.loads", lambda text: json.loads(text, parse_int=_integer))


@model("builtins.str.join")
def _join(context: Context, separator: str, parts: Value) -> Value:
    if isinstance(parts, Set) and len(parts.entries) > 1:
        return Unknown("a set has no fixed order")
    pieces: list[Value] = []
    for part in context.items(parts):
        if isinstance(part, Gap):
            return concatenated(context, [*pieces[1:], Unknown(part.reason)])
        pieces += [separator, content_of(part)]
    return concatenated(context, pieces[1:])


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
        fields = list(string.Formatter().parse(template))
    except ValueError:
        return context.fail("ValueError", "the format is not valid")
    given = keywords | ({} if has_gap(args) else {str(position): arg for position, arg in enumerate(args)})
    pieces: list[Value] = []
    position = 0
    for literal, field, spec, conversion in fields:
        pieces.append(literal)
        if field is None:
            continue
        if field[:1] in ("", ".", "["):
            field, position = f"{position}{field}", position + 1
        shape = Unknown() if "{" in (spec or "") else spec or ""
        pieces.append(formatted(context, _field(context, field, given), conversion or "", shape))
    return concatenated(context, pieces)


def _field(context: Context, field: str, given: Keywords) -> Value:
    head, *attributes = field.split(".")
    value = given[head] if head in given else context.unknown(*given.values())
    for name in attributes:
        value = context.attribute(value, name) if name.isidentifier() else Unknown()
    return value


@model("builtins.str.__mod__")
def _interpolate(context: Context, template: str, values: Value) -> Value:
    start = template.partition("%")[0]
    if len(template) > _LONGEST_TEMPLATE or any(map(WIDE.search, re.findall(r"[%)]([-+ #.*\d]*)", template))):
        return Unknown(TOO_LARGE, start)
    parts = list(values.named().values()) if isinstance(values, Dict) else sequence_items(values) or [values]
    if unclear := [part for part in parts if not isinstance(part, SCALARS)]:
        return Unknown(why_unknown(unclear[0]), start)
    return run_pure(context, "%", template.__mod__, (values,), {})
