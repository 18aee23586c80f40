"""Unary and binary operators, on values that are known and of a bounded size."""

import operator as op
from collections.abc import Callable
from itertools import takewhile
from typing import Any

from indexer.interpreter.context import Context
from indexer.interpreter.known import (
    content_of,
    fingerprint,
    is_unclear,
    why_unknown,
)
from indexer.interpreter.operators import TYPES, as_bool, ask
from indexer.interpreter.values import (
    MAX_SIZE,
    MISSING,
    TOO_LARGE,
    Class,
    Dict,
    External,
    Generic,
    Instance,
    List,
    Set,
    Stream,
    Unknown,
    Value,
)

_MAX_INTEGER_BITS = 1024
_Operation = Callable[[Any, Any], Any]
_ARITHMETIC: dict[str, _Operation] = {
    "+": op.add, "-": op.sub, "*": op.mul, "/": op.truediv, "//": op.floordiv, "%": op.mod, "**": op.pow,
    "<<": op.lshift, ">>": op.rshift, "|": op.or_, "&": op.and_, "^": op.xor, "@": op.matmul,
}  # fmt: skip
METHOD_NAMES = {symbol: function.__name__.rstrip("_") for symbol, function in _ARITHMETIC.items()}


def unary(context: Context, operator: str, value: Value) -> Value:
    if operator == "not":
        return as_bool(context, value, negated=True)
    if isinstance(value := content_of(value), int | float) and operator != "~":
        return -value if operator == "-" else +value
    return ~int(value) if isinstance(value, int) else context.unknown(value, via=operator)


def binary(context: Context, operator: str, left: Value, right: Value) -> Value:
    if isinstance(left, int | float) and isinstance(right, int | float):
        return _arithmetic(context, operator, left, right)
    if operator == "|" and (isinstance(left, TYPES) or isinstance(right, TYPES)) and not isinstance(left, Dict | Set):
        return Generic(External("typing.Union"), [left, right])
    if operator == "+" and (joined := _sum(context, left, right)) is not MISSING:
        return joined
    if operator == "*" and isinstance(left, int) and not isinstance(right, Instance):
        left, right = right, left
    if operator == "*" and isinstance(left, str | List | tuple) and isinstance(right, int):
        return _repeated(context, left, right)
    name = METHOD_NAMES[operator]
    for one, other, method in ((left, right, f"__{name}__"), (right, left, f"__r{name}__")):
        if (result := ask(context, one, method, other)) is not MISSING:
            return result
    if content_of(left) is not left or content_of(right) is not right:
        return binary(context, operator, content_of(left), content_of(right))
    if isinstance(left, Stream) and left.is_view:
        return binary(context, operator, context.new_set(context.items(left)), right)
    return context.unknown(left, right, via=operator)


def concatenated(context: Context, pieces: list[Value]) -> Value:
    """Pieces of text as one. Where one is not known, the result still tells how it starts."""
    known = list(takewhile(lambda piece: isinstance(piece, str), pieces))
    size = sum(len(str(piece)) for piece in known)
    text = context.sized("".join(map(str, known)) if size <= MAX_SIZE else "", size)
    for piece in pieces[len(known) :]:
        text = binary(context, "+", text, piece)
    return text


def _sum(context: Context, left: Value, right: Value) -> Value:
    if isinstance(left, str) and isinstance(right, str):
        return context.sized(left + right, len(left) + len(right))
    if isinstance(left, Instance | Class) and not is_unclear(left):
        return MISSING
    is_sequence = isinstance(left, List | tuple) or (isinstance(right, List | tuple) and is_unclear(left))
    if is_sequence and not isinstance(right, str):
        items = context.items(left) + context.items(right)
        is_tuple = isinstance(left, tuple) or isinstance(right, tuple)
        return context.sized(tuple(items) if is_tuple else context.new_list(items), len(items))
    if isinstance(left, str) and is_unclear(right):
        start = left + (right.prefix if isinstance(right, Unknown) else "")
        return Unknown(why_unknown(right), start[:1000], key=("+", left, fingerprint(right)))
    if isinstance(left, Unknown) and left.prefix:
        return Unknown(left.reason, left.prefix, key=("+", fingerprint(left), fingerprint(right)))
    return MISSING


def _repeated(context: Context, sequence: str | List | tuple[Value, ...], times: int) -> Value:
    size = len(sequence.items if isinstance(sequence, List) else sequence) * max(times, 0)
    if size > MAX_SIZE or abs(times) > MAX_SIZE:
        return Unknown(TOO_LARGE)
    repeated = context.new_list(sequence.items * times) if isinstance(sequence, List) else sequence * times
    return context.sized(repeated, size)


def _arithmetic(context: Context, operator: str, left: float, right: float) -> Value:
    if operator in ("**", "<<") and abs(right) > _MAX_INTEGER_BITS:
        return Unknown(TOO_LARGE)
    try:
        result = _ARITHMETIC[operator](left, right)
    except (ArithmeticError, TypeError, ValueError) as error:
        return context.fail(type(error).__name__, "the arithmetic fails")
    if isinstance(result, int) and result.bit_length() > _MAX_INTEGER_BITS:
        return Unknown(TOO_LARGE)
    return result if isinstance(result, int | float) else Unknown()
