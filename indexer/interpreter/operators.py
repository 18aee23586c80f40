"""Truth, comparison, membership and subscripts."""

import operator as op
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from indexer.interpreter.context import Context
from indexer.interpreter.guards import Guard, given
from indexer.interpreter.hierarchy import is_standard_class, standard_name
from indexer.interpreter.known import (
    NotPlainError,
    content_of,
    fingerprint,
    has_gap,
    is_unclear,
    listed,
    plain,
    settled,
    why,
)
from indexer.interpreter.values import (
    MISSING,
    Class,
    Deferred,
    Dict,
    Either,
    External,
    Function,
    Gap,
    Generic,
    Instance,
    List,
    Module,
    Partial,
    Set,
    Stream,
    Unknown,
    Value,
    either,
)

_Operation = Callable[[Any, Any], Any]
_ORDER: dict[str, _Operation] = {"<": op.lt, "<=": op.le, ">": op.gt, ">=": op.ge}
_NEGATED = {"!=": "==", "is not": "is", "not in": "in"}
_SCALARS = (str, int, float, bool, type(None), PurePosixPath)
TYPES = (Class, External, Generic, Deferred)


def truth(context: Context, value: Value) -> bool | None:
    if value is None or isinstance(value, str | int | float):
        return bool(value)
    if isinstance(value, List | tuple | Dict | Set):
        items = context.pairs(value) if isinstance(value, Dict | Set) else listed(value)
        return None if items and all(isinstance(item, Gap) for item in items) else bool(items)
    if isinstance(value, Either):
        verdicts = {truth(context, option) for option in value.options}
        if len(verdicts) == 1 and None not in verdicts:
            return verdicts.pop()
    if isinstance(value, Unknown) and value.truth is not None:
        return value.truth
    if is_unclear(value := settled(value)) and not is_standard_class(value):
        remaining = given((guard_of(value),), context.guards) if context.guards else value
        return False if remaining is None else True if remaining == () else None
    if isinstance(value, Instance) or (isinstance(value, Class) and isinstance(value.metaclass, Class)):
        for name in ("__bool__", "__len__"):
            if isinstance(method := context.special(value, name), Partial):
                return truth(context, context.call(method, []))
        if (content := content_of(value)) is not value:
            return truth(context, content)
        return None if isinstance(method, Unknown) and method is not MISSING else True
    return truth(context, tuple(context.items(value))) if isinstance(value, Stream) and value.is_view else True


def guard_of(value: Value) -> Guard:
    """The guard under which a value is true."""
    if isinstance(value, Unknown) and value.guard:
        return Guard(value.guard.subject, value.guard.holds, value.guard.equals)
    return Guard(fingerprint(value))


def as_bool(context: Context, value: Value, *, negated: bool = False) -> Value:
    if (verdict := truth(context, value)) is not None:
        return verdict != negated
    guard = guard_of(value)
    return Unknown(why(value), guard=guard.opposite() if negated else guard)


def compare(context: Context, operator: str, left: Value, right: Value) -> Value:
    if operator in _NEGATED:
        return as_bool(context, compare(context, _NEGATED[operator], left, right), negated=True)
    left, right = settled(left), settled(right)
    if operator == "in":
        verdict = contains(context, right, left)
    elif operator in _ORDER:
        verdict = _ordered(context, operator, left, right)
    else:
        verdict = identical(left, right) if operator == "is" else equal(context, left, right)
    if verdict is not None:
        return verdict
    if operator == "==" and isinstance(right, str):
        guard = Guard((fingerprint(left), "=="), equals=repr(right))
    elif operator in (">=", "<="):
        guard = Guard(("<" if operator == ">=" else ">", fingerprint(left), fingerprint(right)), holds=False)
    else:
        guard = Guard((operator, fingerprint(left), fingerprint(right)))
    return Unknown(why(left if is_unclear(left) else right), guard=guard)


def _for_every_option(test: Callable[[Value, Value], bool | None], left: Value, right: Value) -> bool | None:
    ones, others = (side.options if isinstance(side, Either) else [side] for side in (left, right))
    verdicts = {test(one, other) for one in ones for other in others}
    return verdicts.pop() if len(verdicts) == 1 else None


def identical(left: Value, right: Value) -> bool | None:
    if left is right and not isinstance(left, Gap):
        return True
    if isinstance(left, Either) or isinstance(right, Either):
        return _for_every_option(identical, left, right)
    if isinstance(left, External) and isinstance(right, External) and standard_name(left) == standard_name(right):
        return True
    unclear = [side for side in (left, right) if is_unclear(side) and not is_standard_class(side)]
    if unclear:
        other = right if unclear[0] is left else left
        is_ours = isinstance(other, Class | Function) and not other.scope.module.is_dependency
        is_text = isinstance(unclear[0], Unknown) and unclear[0].prefix and not is_unclear(other)
        return False if (is_ours and isinstance(unclear[0], External)) or (is_text and other is None) else None
    if type(left) is type(right) and isinstance(left, (*_SCALARS, tuple)) and left == right:
        return True if isinstance(left, int) and abs(left) < 256 else None
    return False


def equal(context: Context, left: Value, right: Value) -> bool | None:
    if type(left) in _SCALARS and type(right) in _SCALARS:
        return left == right
    context.spend()
    if isinstance(left, Either) or isinstance(right, Either):
        return left is right or _for_every_option(lambda one, other: equal(context, one, other), left, right)
    for one, other in ((left, right), (right, left)):
        if (
            isinstance(one, Instance)
            and not one.is_opaque
            and isinstance(test := context.special(one, "__eq__"), Partial)
        ):
            verdict = context.call(test, [other])
            if verdict != External("builtins.NotImplemented"):
                return truth(context, verdict)
    if content_of(left) is not left or content_of(right) is not right:
        return equal(context, content_of(left), content_of(right))
    if type(left) is type(right) and (ones := listed(left)) is not None and (others := listed(right)) is not None:
        if has_gap(ones) or has_gap(others):
            return None
        return len(ones) == len(others) and _all([equal(context, *pair) for pair in zip(ones, others, strict=True)])
    if isinstance(left, Dict | Set) and isinstance(right, Dict | Set) and type(left) is type(right):
        ones, others = context.pairs(left), context.pairs(right)
        if has_gap(ones) or has_gap(others):
            return None
        pairs = (pair for pair in ones if isinstance(pair, tuple))
        return len(ones) == len(others) and _all([_holds(context, right, *pair) for pair in pairs])
    compares_parts = (isinstance(side, Stream | Partial | Generic) for side in (left, right))
    return None if left is not right and any(compares_parts) else identical(left, right)


def _holds(context: Context, table: Dict | Set, key: Value, value: Value) -> bool | None:
    return False if (found := context.held(table, key)) is MISSING else equal(context, found, value)


def _all(verdicts: list[bool | None]) -> bool | None:
    return False if False in verdicts else None if None in verdicts else True


def _ordered(context: Context, operator: str, left: Value, right: Value) -> bool | None:
    if isinstance(left, Set) and isinstance(right, Set):
        small, large = (left, right) if operator[0] == "<" else (right, left)
        is_within = _all([contains(context, large, item) for item in context.items(small)])
        same = equal(context, left, right) if len(operator) == 1 else False
        return is_within and (None if same is None else not same)
    if isinstance(left, Instance) and not left.is_opaque:
        if isinstance(test := context.special(left, f"__{_ORDER[operator].__name__}__"), Partial):
            return truth(context, context.call(test, [right]))
    try:
        return bool(_ORDER[operator](plain(left), plain(right)))
    except (NotPlainError, TypeError):
        return None


def contains(context: Context, container: Value, item: Value) -> bool | None:
    if isinstance(container, str):
        return text in container if isinstance(text := content_of(item), str) else None
    if isinstance(container, Dict | Set):
        found = context.look_for(container, item)
        return False if found is MISSING else None if isinstance(found, Either) and MISSING in found.options else True
    if isinstance(container, Either):
        return _for_every_option(lambda one, other: contains(context, one, other), container, item)
    if is_unclear(container):
        return None
    if isinstance(container, Instance | Class) and (test := context.special(container, "__contains__")) is not MISSING:
        return truth(context, context.call(test, [item]))
    if isinstance(content := content_of(container), str):
        return contains(context, content, item)
    if isinstance(container, Stream) and container.keys_of is not None:
        return contains(context, container.keys_of, item)
    verdict: bool | None = False
    items = listed(container)
    for other in context.items(container) if items is None else items:
        is_gap = isinstance(other, Gap)
        same = other is item or equal(context, item, other.item if isinstance(other, Gap) else other)
        if same and not is_gap:
            return True
        verdict = verdict if same is False else None
    context.spend(len(items or ()) // 20)
    return verdict


def subscript(context: Context, owner: Value, key: Value) -> Value:
    owner = settled(owner)
    if isinstance(owner, Either):
        return either([subscript(context, option, key) for option in owner.options if option is not None])
    if isinstance(owner, External) and owner.name == "os.environ":
        return context.call(External("os.getenv"), [key])
    if isinstance(owner, Class):
        for method in (context.special(owner, "__getitem__"), context.find_attribute(owner, "__class_getitem__")):
            if isinstance(method, Partial):
                return context.call(method, [key])
    if isinstance(owner, (*TYPES, Module)):
        return Generic(owner, list(key) if isinstance(key, tuple) else [key])
    if is_unclear(owner):
        return context.unknown(owner, key, via="[]")
    if (method := context.special(owner, "__getitem__")) is MISSING:
        return context.fail("TypeError", "it cannot be subscripted")
    return context.call(method, [key])
