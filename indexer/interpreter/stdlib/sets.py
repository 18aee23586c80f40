"""Sets and frozen sets.

Union, difference and intersection are each written once, as a change to a set. Their methods and operators apply that
change to the set itself, or to a copy.
"""

from collections.abc import Callable
from functools import partial

from indexer.interpreter import operators
from indexer.interpreter.context import Context
from indexer.interpreter.guards import Guard
from indexer.interpreter.known import content_of
from indexer.interpreter.models import define, model
from indexer.interpreter.stdlib.iteration import count_of
from indexer.interpreter.stdlib.lists import not_followed
from indexer.interpreter.values import MISSING, Set, Stream, Unknown, Value

_Change = Callable[[Context, Set, Value], None]


def _add_all(context: Context, target: Set, other: Value) -> None:
    context.each(other, lambda item: context.put(target, item, True))


def _remove_all(context: Context, target: Set, other: Value) -> None:
    # The items are gathered first, as `other` may be the target itself.
    context.hand_over(context.items(other), partial(context.remove, target))


def _keep_only(context: Context, target: Set, other: Value) -> None:
    allowed = context.new_set(context.items(other))

    def visit(item: Value) -> None:
        if isinstance(item, Unknown):
            return  # it stands for the set's gap, which stays
        is_allowed = operators.contains(context, allowed, item)
        if is_allowed is False:
            context.remove(target, item)
        elif is_allowed is None:
            with context.perhaps(Guard()):
                context.remove(target, item)

    context.each(target, visit)


def _in_place(change: _Change, context: Context, target: Set, *others: Value) -> Value:
    for other in others:
        change(context, target, other)
    return None


def _augmented(change: _Change, context: Context, receiver: Value, other: Value) -> Value:
    target = content_of(receiver)
    if isinstance(target, Set):
        change(context, target, other)
    return receiver


def _on_a_copy(change: _Change, context: Context, original: Set, *others: Value) -> Value:
    copy = context.new_set(context.items(original), original.type_name)
    _in_place(change, context, copy, *others)
    return copy


def _new(type_name: str, context: Context, iterable: Value = ()) -> Value:
    return context.new_set(context.items(iterable), type_name)


def _length(context: Context, target: Set) -> Value:
    return count_of(context.pairs(target))


def _iterate(context: Context, target: Set) -> Value:
    return Stream(partial(context.each, target))


def _compare(operator: str, context: Context, target: Set, other: Value) -> Value:
    return operators.compare(context, operator, target, context.new_set(context.items(other)))


def _is_disjoint(context: Context, target: Set, other: Value) -> Value:
    common = _on_a_copy(_keep_only, context, target, other)
    return operators.as_bool(context, common, negated=True)


@model("builtins.set.add", changes=True)
def _add(context: Context, target: Set, item: Value) -> Value:
    context.put(target, item, True)
    return None


@model("builtins.set.discard", changes=True)
def _discard(context: Context, target: Set, item: Value) -> Value:
    context.remove(target, item)
    return None


@model("builtins.set.remove", changes=True)
def _remove(context: Context, target: Set, item: Value) -> Value:
    found = context.held(target, item)
    if found is MISSING:
        return context.fail("KeyError", "it is not in the set")
    if found is not True:
        context.may_raise()
    return _discard(context, target, item)


@model("builtins.set.clear")
def _clear(context: Context, target: Set) -> Value:
    _remove_all(context, target, target)
    return None


def _define_operation(change: _Change, *, operator: str, copying: str, changing: str) -> None:
    """Define the four ways to write one operation, such as `a | b`, `a |= b`, `a.union(b)` and `a.update(b)`."""
    define(f"builtins.set.{changing}", partial(_in_place, change), changes=True)
    define(f"builtins.set.__i{operator}__", partial(_augmented, change))
    for type_name in ("builtins.set", "builtins.frozenset"):
        define(f"{type_name}.__{operator}__", partial(_on_a_copy, change))
        define(f"{type_name}.{copying}", partial(_on_a_copy, change))


_define_operation(_add_all, operator="or", copying="union", changing="update")
_define_operation(_remove_all, operator="sub", copying="difference", changing="difference_update")
_define_operation(_keep_only, operator="and", copying="intersection", changing="intersection_update")

define("builtins.set.__init__", partial(_in_place, _add_all))
for _name in ("pop", "symmetric_difference_update", "__ixor__"):
    define(f"builtins.set.{_name}", not_followed)

for _type in ("builtins.set", "builtins.frozenset"):
    define(_type, partial(_new, _type))
    define(f"{_type}.copy", partial(_on_a_copy, _add_all))
    define(f"{_type}.__len__", _length)
    define(f"{_type}.__iter__", _iterate)
    define(f"{_type}.issubset", partial(_compare, "<="))
    define(f"{_type}.issuperset", partial(_compare, ">="))
    define(f"{_type}.isdisjoint", _is_disjoint)
