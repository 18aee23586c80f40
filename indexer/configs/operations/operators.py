"""Python's operators over config values."""

import operator
from collections.abc import Callable

from indexer.configs.operations.calls import WIDE_FORMAT, call_method
from indexer.configs.operations.containers import GAP, MAX_ITEMS, SCALARS, attempt, is_plain, truth, update
from indexer.configs.tree import UNKNOWN, ConfigTable, UnknownValue
from indexer.configs.watched_numbers import against_zero

_MAX_EXPONENT = 1024
"""A larger power or shift could take Python minutes."""
_ARITHMETIC: dict[str, Callable[..., object]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "//": operator.floordiv,
    "%": operator.mod, "**": operator.pow, "&": operator.and_, "|": operator.or_, ">>": operator.rshift,
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "<<": operator.lshift,
}  # fmt: skip
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_NEGATIONS = {"is not": "is", "not in": "in"}


def unary(sign: str, value: object) -> object:
    """Return the result of `not`, `-` or `+`."""
    if sign == "not":
        holds = truth(value)
        return UNKNOWN if holds is None else not holds
    if isinstance(value, (int, float)):
        return {"-": -value, "+": value}.get(sign, UNKNOWN)
    return UNKNOWN


def binary(sign: str, left: object, right: object) -> object:
    """Return the result of any operator but `and` and `or`."""
    if sign in _NEGATIONS:
        return unary("not", binary(_NEGATIONS[sign], left, right))
    if sign == "is":
        return _is_same(left, right)
    if sign == "in":
        return _is_in(left, right)

    # Sequences can be joined and repeated even where their items are unknown.
    if sign == "+" and type(left) is type(right) and type(left) in (list, tuple):
        return attempt(operator.add, left, right)
    if sign == "*" and isinstance(right, (list, tuple, str)):
        left, right = right, left
    if sign == "*" and isinstance(left, (list, tuple, str)) and isinstance(right, int):
        return attempt(operator.mul, left, right) if len(left) * right <= MAX_ITEMS else UNKNOWN

    if sign in _COMPARISONS:
        left, right = against_zero(left, right), against_zero(right, left)
    if sign in _ARITHMETIC and is_plain(left) and is_plain(right) and _is_safe(sign, left, right):
        return attempt(_ARITHMETIC[sign], left, right)
    return UNKNOWN


def _is_same(left: object, right: object) -> object:
    """Return `left is right`. Only None, True and False have the same identity here as in the program."""
    if isinstance(right, bool | None) and not isinstance(left, UnknownValue):
        return left is right
    return UNKNOWN


def _is_in(member: object, container: object) -> object:
    if type(container) is ConfigTable and isinstance(member, SCALARS):
        is_unsure = container.is_open and container.get(member, UNKNOWN) is UNKNOWN
        return UNKNOWN if is_unsure else member in container
    if is_plain(member) and is_plain(container):
        return attempt(operator.contains, container, member)
    return UNKNOWN


def _is_safe(sign: str, left: object, right: object) -> bool:
    """Tell whether Python's own operator is quick on these, and gives a value of the tree."""
    if sign in ("**", "<<") and isinstance(right, int):
        return right <= _MAX_EXPONENT
    if sign == "%" and isinstance(left, str):
        return not WIDE_FORMAT.search(left)
    return not (sign == "|" and type(left) is ConfigTable)  # which would give a plain dict, with no places


def augmented(sign: str, left: object, right: object) -> object:
    """Return what `+=` and its like assign. A list or a table is changed in place."""
    if type(left) is ConfigTable and sign == "|":
        update(left, right)
    elif type(left) is list and sign == "+":
        call_method(left, "extend", [right], ConfigTable())
    elif type(left) is list:
        result = binary(sign, left, right)
        left[:] = result if type(result) is list else [GAP]
    else:
        return binary(sign, left, right)
    return left


def formatted(value: object, conversion: str, spec: object) -> object:
    """Return one field of an f-string, as in `{value!r:>8}`."""
    if not isinstance(spec, str):
        return UNKNOWN
    converter = f"!{conversion}" if conversion else ""
    return call_method("{" + converter + ":" + spec + "}", "format", [value], ConfigTable())
