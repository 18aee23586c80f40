"""Arithmetic and comparison, on values that are known and of a bounded size."""

from __future__ import annotations

import operator as op
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from indexer.interpreter import containers, texts
from indexer.interpreter.values import (
    MAX_INTEGER_BITS,
    MAX_SIZE,
    TOO_LARGE,
    Class,
    Deferred,
    Either,
    External,
    Function,
    Gap,
    Generic,
    Instance,
    Late,
    Member,
    Module,
    NotPlainError,
    SetValue,
    Unknown,
    Value,
    doubt,
    plain,
    text_of,
    truth,
    why,
)

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine

UNCLEAR = (Unknown, Either, External, Instance, Late)

_Operation = Callable[[Any, Any], Any]
_ARITHMETIC: dict[str, _Operation] = {
    "+": op.add, "-": op.sub, "*": op.mul, "/": op.truediv, "//": op.floordiv, "%": op.mod, "**": op.pow,
    "<<": op.lshift, ">>": op.rshift, "|": op.or_, "&": op.and_, "^": op.xor,
}  # fmt: skip
_ORDER: dict[str, _Operation] = {"<": op.lt, "<=": op.le, ">": op.gt, ">=": op.ge}
_NEGATED = {"!=": "==", "is not": "is", "not in": "in"}
_TYPES = (Class, External, Generic, Deferred)
_UNIQUE = (Class, Function, Module, Member)


def binary(m: Machine, operator: str, left: Value, right: Value) -> Value:
    left, right = (side.value if isinstance(side, Member) and side.is_its_value else side for side in (left, right))
    if isinstance(left, int | float) and isinstance(right, int | float):
        return _arithmetic(operator, left, right)
    if operator == "+":
        return _concatenate(m, left, right)
    if operator == "*":
        sequence, times = (right, left) if isinstance(left, int) else (left, right)
        if isinstance(sequence, str | list | tuple) and isinstance(times, int) and abs(times) < 2**31:
            return Unknown(TOO_LARGE) if len(sequence) * times > MAX_SIZE else sized(m, sequence * times)
    if operator == "%" and isinstance(left, str):
        return sized(m, texts.interpolate(left, right))
    if operator == "/" and {type(left), type(right)} - {str} == {PurePosixPath}:
        return sized(m, left / right)
    if operator == "|":
        if isinstance(left, dict):
            return sized(m, left | dict(containers.pairs(m, right)))
        if isinstance(left, SetValue):
            return sized(m, containers.make("set", left + containers.items(m, right)))
        if isinstance(left, _TYPES) or isinstance(right, _TYPES):
            return Generic(External("typing.Union"), [left, right])
    return doubt(left, right)


def sized(m: Machine, value: Value) -> Value:
    """The value, paid for by its size, or unknown if it is past the limit."""
    size = len(value) if isinstance(value, str | list | tuple | dict) else 0
    size = len(str(value)) if isinstance(value, PurePosixPath) else size
    m.budget.spend(size // (20 if isinstance(value, str) else 4))
    return Unknown(TOO_LARGE) if size > MAX_SIZE else value


def _concatenate(m: Machine, left: Value, right: Value) -> Value:
    if type(left) is type(right) and isinstance(left, str | list | tuple):
        return sized(m, left + right)
    if isinstance(left, list | tuple) or isinstance(right, list | tuple):
        return sized(m, containers.items(m, left) + containers.items(m, right))
    if isinstance(left, str):
        return Unknown(why(right), prefix=(left + getattr(right, "prefix", ""))[:1000])
    return Unknown(why(left), prefix=left.prefix) if isinstance(left, Unknown) else doubt(left, right)


def _arithmetic(operator: str, left: Value, right: Value) -> Value:
    if operator in ("**", "<<") and abs(right) > MAX_INTEGER_BITS:
        return Unknown(TOO_LARGE)
    try:
        result = _ARITHMETIC[operator](left, right)
    except (ArithmeticError, TypeError, ValueError, KeyError):
        return Unknown()
    if isinstance(result, int) and result.bit_length() > MAX_INTEGER_BITS:
        return Unknown(TOO_LARGE)
    return Unknown() if isinstance(result, complex) else result


def unary(operator: str, value: Value) -> Value:
    if operator == "not":
        return doubt(value) if (verdict := truth(value)) is None else not verdict
    if isinstance(value, int | float) and operator != "~":
        return -value if operator == "-" else value
    return ~int(value) if isinstance(value, int) else doubt(value)


def compare(m: Machine, operator: str, left: Value, right: Value) -> bool | None:
    if operator in _NEGATED:
        return None if (verdict := compare(m, _NEGATED[operator], left, right)) is None else not verdict
    if operator == "in":
        return _contains(m, right, left)
    if operator in _ORDER:
        try:
            return bool(_ORDER[operator](plain(left), plain(right)))
        except (NotPlainError, TypeError):
            return None
    if left is None or right is None:
        other = right if left is None else left
        is_made_here = isinstance(other, Instance) and isinstance(other.of, Class)
        return None if isinstance(other, UNCLEAR) and not is_made_here else other is None
    if isinstance(left, _UNIQUE) and isinstance(right, _UNIQUE):
        return left is right
    if isinstance(left, list | tuple | dict):
        m.budget.spend(len(left))
    try:
        return bool(plain(left) == plain(right)) and (operator == "==" or type(left) is type(right))
    except NotPlainError:
        sides = (left, right)
        return (
            False
            if any(isinstance(s, _UNIQUE) for s in sides) and not any(isinstance(s, UNCLEAR) for s in sides)
            else None
        )


def _contains(m: Machine, container: Value, item: Value) -> bool | None:
    if isinstance(container, str):
        return None if (text := text_of(item)) is None else text in container
    if isinstance(container, dict) and not isinstance(key := containers.as_key(item), Gap) and key in container:
        return True
    if isinstance(item, str) and isinstance(container, dict | list | tuple):
        m.budget.spend(len(container) // 50)
        if all(type(other) is str for other in container):
            return item in container
    verdicts = {compare(m, "==", item, other) for other in containers.items(m, container)}
    return True if True in verdicts else None if None in verdicts else False
