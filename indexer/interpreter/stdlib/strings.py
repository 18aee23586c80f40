"""Text and numbers, worked on only where the result stays small."""

import math
import re
import string
from functools import partial
from pathlib import PurePosixPath

from indexer.interpreter import arithmetic
from indexer.interpreter.context import ATTRIBUTES, MODELS, Context, argument, model
from indexer.interpreter.known import content_of, listed, text_of, why
from indexer.interpreter.printing import WIDE, formatted
from indexer.interpreter.stdlib.pure import pure, run_pure
from indexer.interpreter.values import MAX_SIZE, TOO_LARGE, Dict, Gap, Keywords, Set, Unknown, Value

_METHODS = (
    "capitalize casefold count endswith find index isalnum isalpha isascii isdecimal isdigit isidentifier islower"
    " isnumeric isspace istitle isupper lower lstrip partition removeprefix removesuffix rfind rindex rpartition"
    " rsplit rstrip split splitlines startswith strip swapcase title upper __len__"
)
_LONGEST_TEMPLATE = 1000

MODELS.update({f"builtins.str.{name}": pure(getattr(str, name)) for name in _METHODS.split()})
MODELS.update({f"builtins.{function.__name__}": pure(function) for function in (float, abs, divmod, ord, chr)})
MODELS.update({f"math.{name}": pure(getattr(math, name)) for name in ("sqrt", "ceil", "floor", "log", "log2", "log10")})
MODELS["builtins.int"] = pure(lambda *args: int(*args) if len(str(args)) < 100 else Unknown(TOO_LARGE))
MODELS["builtins.round"] = pure(lambda number, digits=None: round(number, digits and max(digits, -99)))
for _name in ("ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits", "punctuation"):
    ATTRIBUTES[f"string.{_name}"] = partial(lambda text, context, owner: text, getattr(string, _name))


def _padded(name: str, text: str, width: int, *fill: str) -> object:
    return getattr(text, name)(width, *fill) if width < MAX_SIZE else Unknown(TOO_LARGE)


MODELS.update({f"builtins.str.{name}": pure(partial(_padded, name)) for name in ("zfill", "ljust", "rjust", "center")})


@model("builtins.str.replace")
def _replace(context: Context, args: list[Value], keywords: Keywords) -> Value:
    def bounded(text: str, old: str, new: str, *count: int) -> object:
        return text.replace(old, new, *count) if len(new) * text.count(old) < MAX_SIZE else Unknown(TOO_LARGE)

    return run_pure(context, bounded, args, keywords)


@model("builtins.str.join")
def _join(context: Context, args: list[Value], keywords: Keywords) -> Value:
    parts = argument(args, keywords, 1, "iterable")
    if isinstance(parts, Set) and len(parts.entries) > 1:
        return Unknown("a set has no fixed order")
    text: Value = ""
    for number, part in enumerate(context.items(parts)):
        if isinstance(part, Gap):
            return Unknown(part.reason, text_of(text) or "")
        text = arithmetic.binary(context, "+", text, content_of(args[0]) if number else "")
        text = arithmetic.binary(context, "+", text, content_of(part))
    return text


@model("builtins.str")
def _str(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return formatted(context, args[0], "s") if len(args) == 1 else Unknown() if args or keywords else ""


MODELS["builtins.repr"] = lambda context, args, keywords: formatted(context, argument(args, {}, 0, ""), "r")
MODELS["builtins.format"] = lambda context, args, keywords: formatted(
    context, argument(args, {}, 0, ""), "", argument(args, {}, 1, "", "")
)


@model("builtins.str.format")
def _format(context: Context, args: list[Value], keywords: Keywords) -> Value:
    template = text_of(argument(args, {}, 0, "")) or ""
    try:
        fields = list(string.Formatter().parse(template))
    except ValueError:
        return context.fail("ValueError", "the format is not valid")
    text: Value = ""
    position = 0
    for literal, field, spec, conversion in fields:
        text = arithmetic.binary(context, "+", text, literal)
        if field is not None:
            head, *attributes = field.split(".")
            position += not head
            index = position if not head else int(head) + 1 if head.isdecimal() and len(head) < 4 else len(args)
            value = argument(args, keywords, index, head, Unknown())
            for name in attributes:
                value = context.attribute(value, name) if name.isidentifier() else Unknown()
            piece = formatted(context, value, conversion or "", Unknown() if "{" in (spec or "") else spec or "")
            text = arithmetic.binary(context, "+", text, piece)
    return text


@model("builtins.str.__mod__")
def _interpolate(context: Context, args: list[Value], keywords: Keywords) -> Value:
    template, values = text_of(args[0]) or "", argument(args, {}, 1, "")
    flat = list(values.named().values()) if isinstance(values, Dict) else listed(values) or [values]
    widths = re.findall(r"%(?:\([^)]*\))?([-+ #.*\d]*)", template[:_LONGEST_TEMPLATE])
    unclear = [value for value in flat if not (value is None or isinstance(value, str | int | float | PurePosixPath))]
    if unclear or any(map(WIDE.search, widths)) or len(template) > _LONGEST_TEMPLATE:
        return Unknown(why(unclear[0]) if unclear else TOO_LARGE, prefix=template.partition("%")[0])
    return run_pure(context, template.__mod__, [values], {})
