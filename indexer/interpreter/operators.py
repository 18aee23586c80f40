"""Truth, comparison, membership and subscripts. A test gives True, False, or None where its outcome is not known."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from operator import ge, gt, le, lt
from typing import Any

from indexer.interpreter.context import Context
from indexer.interpreter.guards import Comparison, Guard, given
from indexer.interpreter.hierarchy import is_standard_class, standard_name
from indexer.interpreter.known import (
    SCALARS,
    NotPlainError,
    content_of,
    fingerprint,
    has_gap,
    is_iterator,
    is_there,
    is_unclear,
    may_be_missing,
    resolve_pending,
    sequence_items,
    text_of,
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
from indexer.interpreter.verdicts import all_of, unanimous

_ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {"<": lt, "<=": le, ">": gt, ">=": ge}
_NEGATION_OF = {"!=": "==", "is not": "is", "not in": "in"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}
_NOT_IMPLEMENTED = External("builtins.NotImplemented")
TYPE_LIKE = (Class, External, Generic, Deferred)
"""The values that may be types in an annotation."""


def truth(context: Context, value: Value) -> bool | None:
    """Return whether a value counts as true."""
    if isinstance(value, SCALARS):
        return bool(value)
    if isinstance(value, (Dict, Set)):
        return _has_items(context.pairs(value))
    if isinstance(value, List):
        return _has_items(value.items)
    if isinstance(value, tuple):
        return _has_items(value)
    if isinstance(value, Stream):
        return _has_items(context.items(value)) if value.is_view else True

    value = resolve_pending(value)
    if is_unclear(value) and not is_standard_class(value):
        return _truth_of_unclear(context, value)
    if isinstance(value, Instance) or (isinstance(value, Class) and isinstance(value.metaclass, Class)):
        return _truth_by_class(context, value)
    if isinstance(value, SCALARS | List | tuple | Dict | Set):  # what a pending name turned out to be
        return truth(context, value)
    return True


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
    # The same test may have been made on the way here.
    still_open = given((guard_of(value),), context.guards)
    if still_open is None:
        return False
    return None if still_open else True


def _truth_by_class(context: Context, value: Value) -> bool | None:
    for name in ("__bool__", "__len__"):
        method = context.special(value, name)
        if isinstance(method, Partial):
            return truth(context, context.call(method, []))
    content = content_of(value)
    if content is not value:
        return truth(context, content)
    may_have_length = isinstance(method, Unknown) and method is not MISSING
    return None if may_have_length else True


def guard_of(value: Value) -> Guard:
    """Return the guard under which a value is true. It is a new one, as a guard is changed when it is confirmed."""
    if isinstance(value, Unknown) and value.guard:
        return Guard(value.guard.subject, value.guard.holds, value.guard.equals)
    return Guard(fingerprint(value))


def as_bool(context: Context, value: Value, *, negated: bool = False) -> Value:
    """Return `bool(value)`, or `not value`. If that is not known, the result carries its guard."""
    verdict = truth(context, value)
    if verdict is not None:
        return not verdict if negated else verdict
    guard = guard_of(value)
    return Unknown(why_unknown(value), guard=guard.opposite() if negated else guard)


def compare(context: Context, operator: str, left: Value, right: Value) -> Value:
    """Return the result of a comparison, `is` and `in` among them. If it is not known, it carries its guard."""
    if operator == "!=" and isinstance(left, Instance):
        result = call_operator_method(context, left, "__ne__", right)
        if result is not MISSING:
            return result
    if operator in _NEGATION_OF:
        return as_bool(context, compare(context, _NEGATION_OF[operator], left, right), negated=True)
    left = resolve_pending(left)
    right = resolve_pending(right)
    if operator == "in":
        verdict = contains(context, right, left)
    elif operator == "is":
        verdict = identical(left, right)
    elif operator in _ORDERINGS:
        verdict = _ordered(context, operator, left, right)
    else:
        verdict = equal(context, left, right)
    if verdict is not None:
        return verdict
    guard = _guard_of_comparison(context, operator, left, right)
    return Unknown(why_unknown(left if is_unclear(left) else right), guard=guard)


def _guard_of_comparison(context: Context, operator: str, left: Value, right: Value) -> Guard:
    """Return the guard of an undecided comparison, in a form that the same test and its opposite share."""
    if operator in _MIRRORED and is_unclear(right) and not is_unclear(left):
        return _guard_of_comparison(context, _MIRRORED[operator], right, left)
    if operator == "==" and isinstance(right, str):
        return Guard((fingerprint(left), "=="), equals=repr(right))
    if operator == "in" and isinstance(right, (Dict, Set)):
        # Each write makes a new history, and so the test stays the same only until the entry is written again.
        entry = right.entries.get(context.key_of(left))
        history = entry if isinstance(entry, History) else None
        return Guard(("in", fingerprint(left), right, history))
    sides = fingerprint(left), fingerprint(right)
    if operator == ">=":
        return Guard(Comparison("<", *sides), holds=False)
    if operator == "<=":
        return Guard(Comparison(">", *sides), holds=False)
    if operator in ("is", "in"):
        return Guard((operator, *sides))
    return Guard(Comparison(operator, *sides))


def _for_every_option(test: Callable[[Value, Value], bool | None], left: Value, right: Value) -> bool | None:
    """Return the verdict that a test gives whatever each side turns out to be, or None if that makes a difference."""
    left_options = left.options if isinstance(left, Either) else [left]
    right_options = right.options if isinstance(right, Either) else [right]
    return unanimous(test(one, other) for one, other in product(left_options, right_options))


def identical(left: Value, right: Value) -> bool | None:
    """Return whether `left is right`."""
    if left is right and not isinstance(left, Gap):
        return True
    if isinstance(left, Either) or isinstance(right, Either):
        return _for_every_option(identical, left, right)
    if isinstance(left, External) and isinstance(right, External) and standard_name(left) == standard_name(right):
        return True
    for one, other in ((left, right), (right, left)):
        if is_unclear(one) and not is_standard_class(one):
            return False if _cannot_be(one, other) else None
    if type(left) is not type(right):
        return False
    # Python keeps one object for each small integer. Whether other equal constants are one object is up to it.
    if isinstance(left, int) and left == right and abs(left) < 256:
        return True
    if isinstance(left, tuple) or (isinstance(left, SCALARS) and left == right):
        return None
    return False


def _cannot_be(unclear: Value, other: Value) -> bool:
    """Return whether enough is known of an unclear value to tell that it is not the other."""
    if isinstance(unclear, External):
        return isinstance(other, (Class, Function)) and not other.scope.module.is_dependency
    is_text = isinstance(unclear, Unknown) and bool(unclear.prefix)
    return is_text and other is None


def call_operator_method(context: Context, owner: Value, name: str, other: Value) -> Value:
    """Return the result of a method such as `__add__`: MISSING if there is none, or if it gives `NotImplemented`."""
    if is_unclear(owner):
        return MISSING
    method = context.special(owner, name)
    if not isinstance(method, Partial):
        return MISSING
    result = context.call(method, [other])
    return MISSING if result == _NOT_IMPLEMENTED else result


def equal(context: Context, left: Value, right: Value) -> bool | None:
    """Return whether `left == right`."""
    if isinstance(left, SCALARS) and isinstance(right, SCALARS):
        return left == right
    context.spend()
    if isinstance(left, Either) or isinstance(right, Either):
        return left is right or _for_every_option(partial(equal, context), left, right)
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Instance):
            result = call_operator_method(context, one, "__eq__", other)
            if result is not MISSING:
                return truth(context, result)
    if content_of(left) is not left or content_of(right) is not right:
        return equal(context, content_of(left), content_of(right))

    if isinstance(left, List) and isinstance(right, List):
        return _equal_sequences(context, left.items, right.items)
    if isinstance(left, tuple) and isinstance(right, tuple):
        return _equal_sequences(context, left, right)
    if isinstance(left, (Dict, Set)) and isinstance(right, (Dict, Set)) and type(left) is type(right):
        return _equal_tables(context, left, right)
    # These are compared by their parts, which we do not do.
    if left is not right and any(isinstance(side, (Stream, Partial, Generic)) for side in (left, right)):
        return None
    return identical(left, right)


def _equal_sequences(context: Context, left: Sequence[Value], right: Sequence[Value]) -> bool | None:
    if has_gap(left) or has_gap(right):
        return None
    context.spend(len(left) // 20)
    if len(left) != len(right):
        return False
    return all_of([equal(context, one, other) for one, other in zip(left, right, strict=True)])


def _equal_tables(context: Context, left: Dict | Set, right: Dict | Set) -> bool | None:
    left_pairs = context.pairs(left)
    right_pairs = context.pairs(right)
    if has_gap(left_pairs) or has_gap(right_pairs):
        return None
    if len(left_pairs) != len(right_pairs):
        return False
    if left.type_name == right.type_name == "collections.OrderedDict":
        return _equal_sequences(context, left_pairs, right_pairs)
    return all_of([_has_pair(context, right, *pair) for pair in left_pairs if isinstance(pair, tuple)])


def _has_pair(context: Context, table: Dict | Set, key: Value, value: Value) -> bool | None:
    found = context.held(table, key)
    return False if found is MISSING else equal(context, found, value)


def _ordered(context: Context, operator: str, left: Value, right: Value) -> bool | None:
    """Return the verdict of `<`, `<=`, `>` or `>=`."""
    if isinstance(left, Set) and isinstance(right, Set):
        return _ordered_sets(context, operator, left, right)
    ordering = _ORDERINGS[operator]
    if isinstance(left, Instance):
        result = call_operator_method(context, left, f"__{ordering.__name__}__", right)
        if result is not MISSING:
            return truth(context, result)
    try:
        return bool(ordering(context.plain(left), context.plain(right)))
    except (NotPlainError, TypeError):
        return None


def _ordered_sets(context: Context, operator: str, left: Set, right: Set) -> bool | None:
    subset, superset = (left, right) if operator in ("<", "<=") else (right, left)
    is_subset = all_of([contains(context, superset, item) for item in context.items(subset)])
    if operator in ("<=", ">="):
        return is_subset
    are_equal = equal(context, left, right)
    if not is_subset:
        return is_subset
    return None if are_equal is None else not are_equal


def contains(context: Context, container: Value, item: Value) -> bool | None:
    """Return whether `item in container`."""
    if isinstance(container, str):
        context.spend(len(container) // 100)
        text = text_of(item)
        return None if text is None else text in container
    if isinstance(container, range) and isinstance(item, int):
        return item in container
    if isinstance(container, (Dict, Set)):
        found = context.look_for(container, item)
        if found is MISSING:
            return False
        return None if may_be_missing(found) else True
    if isinstance(container, Either):
        return _for_every_option(partial(contains, context), container, item)
    if is_unclear(container):
        return None
    if isinstance(container, (Instance, Class)):
        method = context.special(container, "__contains__")
        if method is not MISSING:
            return truth(context, context.call(method, [item]))
    content = content_of(container)
    if isinstance(content, str):
        return contains(context, content, item)
    if isinstance(container, Stream) and container.keys_of is not None:
        return contains(context, container.keys_of, item)
    items = sequence_items(container)
    if items is None:
        items = context.items(container)
    if is_iterator(container):
        container.ahead = [Gap("a search has used up some of its items")]
    return _is_among(context, item, items)


def _is_among(context: Context, wanted: Value, items: list[Value]) -> bool | None:
    context.spend(len(items) // 20)
    verdict: bool | None = False
    for item in items:
        candidate = item.item if isinstance(item, Gap) else item
        is_same = item is wanted or equal(context, wanted, candidate)
        if is_same and is_there(item):
            return True
        if is_same is not False:
            verdict = None
    return verdict


def subscript(context: Context, owner: Value, key: Value) -> Value:
    """Return `owner[key]`. For a type, as in `list[int]`, that is a `Generic`."""
    owner = resolve_pending(owner)
    if isinstance(owner, Either):
        return context.for_each_option(owner, lambda option: subscript(context, option, key))
    if isinstance(owner, External) and owner.name == "os.environ":
        return context.call(External("os.getenv"), [key])
    if isinstance(owner, Class):
        for method in (context.special(owner, "__getitem__"), context.find_attribute(owner, "__class_getitem__")):
            if isinstance(method, Partial):
                return context.call(method, [key])
    if isinstance(owner, (*TYPE_LIKE, Module)):
        return Generic(owner, list(key) if isinstance(key, tuple) else [key])
    if is_unclear(owner):
        return context.unknown(owner, key, via="[]")
    method = context.special(owner, "__getitem__")
    if method is MISSING:
        return context.fail("TypeError", "it cannot be subscripted")
    return context.call(method, [key])
