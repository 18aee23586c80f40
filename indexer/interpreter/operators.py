"""Truth, comparison, membership and subscripts."""

import operator as op
from collections.abc import Callable, Sequence
from typing import Any

from indexer.interpreter.context import Context
from indexer.interpreter.guards import Guard, given
from indexer.interpreter.hierarchy import is_standard_class, standard_name
from indexer.interpreter.known import (
    SCALARS,
    NotPlainError,
    all_of,
    content_of,
    fingerprint,
    has_gap,
    is_there,
    is_unclear,
    may_be_missing,
    resolve_pending,
    sequence_items,
    unanimous,
    why_unknown,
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
    History,
    Instance,
    List,
    Module,
    Partial,
    Set,
    Stream,
    Unknown,
    Value,
)

_Operation = Callable[[Any, Any], Any]
_ORDER: dict[str, _Operation] = {"<": op.lt, "<=": op.le, ">": op.gt, ">=": op.ge}
_NEGATED = {"!=": "==", "is not": "is", "not in": "in"}
TYPES = (Class, External, Generic, Deferred)


def truth(context: Context, value: Value) -> bool | None:
    if isinstance(value, SCALARS):
        return bool(value)
    if isinstance(value, Dict | Set):
        return _has_items(context.pairs(value))
    if isinstance(value, List | tuple):
        return _has_items(value.items if isinstance(value, List) else value)
    if isinstance(value, Stream):
        return _has_items(context.items(value)) if value.is_view else True
    if is_unclear(value := resolve_pending(value)) and not is_standard_class(value):
        return _truth_of_unclear(context, value)
    if isinstance(value, Instance) or (isinstance(value, Class) and isinstance(value.metaclass, Class)):
        return _truth_by_class(context, value)
    return truth(context, value) if isinstance(value, SCALARS | List | tuple | Dict | Set) else True


def _has_items(items: Sequence[Value]) -> bool | None:
    if any(map(is_there, items)):
        return True
    return None if items else False


def _truth_of_unclear(context: Context, value: Value) -> bool | None:
    verdict = None
    if isinstance(value, Either):
        verdict = unanimous(truth(context, option) for option in value.options)
    elif isinstance(value, Unknown):
        verdict = value.truth
    if verdict is not None or not context.guards:
        return verdict
    remaining = given((guard_of(value),), context.guards)  # the same test may have been made on the way here
    if remaining is None:
        return False
    return None if remaining else True


def _truth_by_class(context: Context, value: Value) -> bool | None:
    for name in ("__bool__", "__len__"):
        if isinstance(method := context.special(value, name), Partial):
            return truth(context, context.call(method, []))
    if (content := content_of(value)) is not value:
        return truth(context, content)
    return None if isinstance(method, Unknown) and method is not MISSING else True


def guard_of(value: Value) -> Guard:
    """The guard under which a value is true."""
    if isinstance(value, Unknown) and value.guard:
        return Guard(value.guard.subject, value.guard.holds, value.guard.equals)
    return Guard(fingerprint(value))


def as_bool(context: Context, value: Value, *, negated: bool = False) -> Value:
    if (verdict := truth(context, value)) is not None:
        return verdict != negated
    guard = guard_of(value)
    return Unknown(why_unknown(value), guard=guard.opposite() if negated else guard)


def compare(context: Context, operator: str, left: Value, right: Value) -> Value:
    if operator in _NEGATED:
        return as_bool(context, compare(context, _NEGATED[operator], left, right), negated=True)
    left, right = resolve_pending(left), resolve_pending(right)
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
    elif operator == "in" and isinstance(right, Dict | Set):  # the same test, until the entry is written again
        entry = right.entries.get(context.key_of(left))
        guard = Guard(("in", fingerprint(left), right, entry if isinstance(entry, History) else None))
    elif operator in (">=", "<="):
        guard = Guard(("<" if operator == ">=" else ">", fingerprint(left), fingerprint(right)), holds=False)
    else:
        guard = Guard((operator, fingerprint(left), fingerprint(right)))
    return Unknown(why_unknown(left if is_unclear(left) else right), guard=guard)


def _for_every_option(test: Callable[[Value, Value], bool | None], left: Value, right: Value) -> bool | None:
    ones, others = (side.options if isinstance(side, Either) else [side] for side in (left, right))
    return unanimous(test(one, other) for one in ones for other in others)


def identical(left: Value, right: Value) -> bool | None:
    if left is right and not isinstance(left, Gap):
        return True
    if isinstance(left, Either) or isinstance(right, Either):
        return _for_every_option(identical, left, right)
    if isinstance(left, External) and isinstance(right, External) and standard_name(left) == standard_name(right):
        return True
    for one, other in ((left, right), (right, left)):
        if is_unclear(one) and not is_standard_class(one):
            is_ours = isinstance(other, Class | Function) and not other.scope.module.is_dependency
            is_text = isinstance(one, Unknown) and bool(one.prefix)
            return False if (is_ours and isinstance(one, External)) or (is_text and other is None) else None
    if type(left) is not type(right):
        return False
    if isinstance(left, int) and left == right and abs(left) < 256:
        return True
    # Whether equal constants are one object is up to the implementation.
    return None if isinstance(left, tuple) or (isinstance(left, SCALARS) and left == right) else False


def ask(context: Context, owner: Value, name: str, other: Value) -> Value:
    """What an operator's method makes of the other operand: MISSING if there is none, or it is not implemented."""
    if is_unclear(owner) or not isinstance(method := context.special(owner, name), Partial):
        return MISSING
    result = context.call(method, [other])
    return MISSING if result == External("builtins.NotImplemented") else result


def equal(context: Context, left: Value, right: Value) -> bool | None:
    if isinstance(left, SCALARS) and isinstance(right, SCALARS):
        return left == right
    context.spend()
    if isinstance(left, Either) or isinstance(right, Either):
        return left is right or _for_every_option(lambda one, other: equal(context, one, other), left, right)
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Instance) and (verdict := ask(context, one, "__eq__", other)) is not MISSING:
            return truth(context, verdict)
    if content_of(left) is not left or content_of(right) is not right:
        return equal(context, content_of(left), content_of(right))
    if (
        type(left) is type(right)
        and (ones := sequence_items(left)) is not None
        and (others := sequence_items(right)) is not None
    ):
        if has_gap(ones) or has_gap(others):
            return None
        context.spend(len(ones) // 20)
        return len(ones) == len(others) and all_of([equal(context, *pair) for pair in zip(ones, others, strict=True)])
    if isinstance(left, Dict | Set) and isinstance(right, Dict | Set) and type(left) is type(right):
        ones, others = context.pairs(left), context.pairs(right)
        if has_gap(ones) or has_gap(others):
            return None
        pairs = (pair for pair in ones if isinstance(pair, tuple))
        return len(ones) == len(others) and all_of([_holds(context, right, *pair) for pair in pairs])
    compares_parts = (isinstance(side, Stream | Partial | Generic) for side in (left, right))
    return None if left is not right and any(compares_parts) else identical(left, right)


def _holds(context: Context, table: Dict | Set, key: Value, value: Value) -> bool | None:
    return False if (found := context.held(table, key)) is MISSING else equal(context, found, value)


def _ordered(context: Context, operator: str, left: Value, right: Value) -> bool | None:
    if isinstance(left, Set) and isinstance(right, Set):
        small, large = (left, right) if operator[0] == "<" else (right, left)
        is_within = all_of([contains(context, large, item) for item in context.items(small)])
        same = equal(context, left, right) if len(operator) == 1 else False
        return is_within and (None if same is None else not same)
    method = f"__{_ORDER[operator].__name__}__"
    if isinstance(left, Instance) and (verdict := ask(context, left, method, right)) is not MISSING:
        return truth(context, verdict)
    try:
        return bool(_ORDER[operator](context.plain(left), context.plain(right)))
    except (NotPlainError, TypeError):
        return None


def contains(context: Context, container: Value, item: Value) -> bool | None:
    if isinstance(container, str):
        context.spend(len(container) // 100)
        return text in container if isinstance(text := content_of(item), str) else None
    if isinstance(container, range) and isinstance(item, int):
        return item in container
    if isinstance(container, Dict | Set):
        found = context.look_for(container, item)
        if found is MISSING:
            return False
        return None if may_be_missing(found) else True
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
    items = sequence_items(container)
    return _is_among(context, item, context.items(container) if items is None else items)


def _is_among(context: Context, wanted: Value, items: list[Value]) -> bool | None:
    context.spend(len(items) // 20)
    verdict: bool | None = False
    for item in items:
        same = item is wanted or equal(context, wanted, item.item if isinstance(item, Gap) else item)
        if same and is_there(item):
            return True
        if same is not False:
            verdict = None
    return verdict


def subscript(context: Context, owner: Value, key: Value) -> Value:
    owner = resolve_pending(owner)
    if isinstance(owner, Either):
        return context.for_each_option(owner, lambda option: subscript(context, option, key))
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
