"""Unary and binary operators, on values that are known and of a bounded size."""

from collections.abc import Callable
from operator import add, and_, floordiv, lshift, matmul, mod, mul, or_, pow, rshift, sub, truediv, xor
from typing import Any

from indexer.interpreter.context import Context
from indexer.interpreter.known import content_of, fingerprint, is_unclear, why_unknown
from indexer.interpreter.operators import TYPE_LIKE, as_bool, call_operator_method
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
_MAX_PREFIX_LENGTH = 1000
_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": add, "-": sub, "*": mul, "/": truediv, "//": floordiv, "%": mod, "**": pow,
    "<<": lshift, ">>": rshift, "|": or_, "&": and_, "^": xor, "@": matmul,
}  # fmt: skip
METHOD_NAMES = {symbol: function.__name__.rstrip("_") for symbol, function in _OPERATIONS.items()}
"""The word in the names of each operator's methods: `add` for `+`, which has `__add__`, `__radd__` and `__iadd__`."""


def unary(context: Context, operator: str, value: Value) -> Value:
    """Return the result of `not`, `-`, `+` or `~`."""
    if operator == "not":
        return as_bool(context, value, negated=True)
    value = content_of(value)
    if operator == "-" and isinstance(value, (int, float)):
        return -value
    if operator == "+" and isinstance(value, (int, float)):
        return +value
    if operator == "~" and isinstance(value, int):
        return ~int(value)
    return context.unknown(value, via=operator)


def binary(context: Context, operator: str, left: Value, right: Value) -> Value:
    """Return the result of an operator such as `+` or `|`. Comparisons are in `operators`."""
    if isinstance(left, (int, float)) and isinstance(right, (int, float)):
        return _on_numbers(context, operator, left, right)
    if operator == "|" and _is_union_of_types(left, right):
        return Generic(External("typing.Union"), [left, right])
    if operator == "+":
        joined = _joined(context, left, right)
        if joined is not MISSING:
            return joined
    if operator == "*":
        if isinstance(left, int) and not isinstance(right, Instance):
            left, right = right, left
        if isinstance(left, (str, List, tuple)) and isinstance(right, int):
            return _repeated(context, left, right)

    name = METHOD_NAMES[operator]
    result = call_operator_method(context, left, f"__{name}__", right)
    if result is MISSING:
        result = call_operator_method(context, right, f"__r{name}__", left)
    if result is not MISSING:
        return result

    if content_of(left) is not left or content_of(right) is not right:
        return binary(context, operator, content_of(left), content_of(right))
    if isinstance(left, Stream) and left.is_view:  # as in `table.keys() - other`
        return binary(context, operator, context.new_set(context.items(left)), right)
    return context.unknown(left, right, via=operator)


def concatenated(context: Context, pieces: list[Value]) -> Value:
    """Return pieces of text as one. Where one is not known, the result still tells how it starts."""
    known: list[str] = []
    for piece in pieces:
        if not isinstance(piece, str):
            break
        known.append(piece)
    size = sum(map(len, known))
    start = "".join(known) if size <= MAX_SIZE else ""
    text = context.sized(start, size)
    for piece in pieces[len(known) :]:
        text = binary(context, "+", text, piece)
    return text


def _is_union_of_types(left: Value, right: Value) -> bool:
    has_type = isinstance(left, TYPE_LIKE) or isinstance(right, TYPE_LIKE)
    return has_type and not isinstance(left, (Dict, Set))


def _joined(context: Context, left: Value, right: Value) -> Value:
    """Return `left + right` for text, lists and tuples, even if one side is not known; otherwise MISSING."""
    if isinstance(left, str) and isinstance(right, str):
        return context.sized(left + right, len(left) + len(right))
    if isinstance(left, (Instance, Class)) and not is_unclear(left):
        return MISSING
    is_sequence = isinstance(left, (List, tuple)) or (isinstance(right, (List, tuple)) and is_unclear(left))
    if is_sequence and not isinstance(right, str):
        items = context.items(left) + context.items(right)
        is_tuple = isinstance(left, tuple) or isinstance(right, tuple)
        sequence = tuple(items) if is_tuple else context.new_list(items)
        return context.sized(sequence, len(items))
    if isinstance(left, str) and is_unclear(right):
        prefix = left + right.prefix if isinstance(right, Unknown) else left
        return Unknown(why_unknown(right), prefix[:_MAX_PREFIX_LENGTH], key=("+", left, fingerprint(right)))
    if isinstance(left, Unknown) and left.prefix:
        return Unknown(left.reason, left.prefix, key=("+", fingerprint(left), fingerprint(right)))
    return MISSING


def _repeated(context: Context, sequence: str | List | tuple[Value, ...], times: int) -> Value:
    length = len(sequence.items) if isinstance(sequence, List) else len(sequence)
    size = length * max(times, 0)
    if size > MAX_SIZE or abs(times) > MAX_SIZE:
        return Unknown(TOO_LARGE)
    repeated = context.new_list(sequence.items * times) if isinstance(sequence, List) else sequence * times
    return context.sized(repeated, size)


def _on_numbers(context: Context, operator: str, left: float, right: float) -> Value:
    if operator in ("**", "<<") and abs(right) > _MAX_INTEGER_BITS:
        return Unknown(TOO_LARGE)  # even working it out could take any time
    try:
        result = _OPERATIONS[operator](left, right)
    except (ArithmeticError, TypeError, ValueError) as error:
        return context.fail(type(error).__name__, "the arithmetic fails")
    if isinstance(result, int) and result.bit_length() > _MAX_INTEGER_BITS:
        return Unknown(TOO_LARGE)
    return result if isinstance(result, (int, float)) else Unknown()  # a power may be a complex number
