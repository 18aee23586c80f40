"""Lists, tuples and the other sequences. A change that we cannot follow exactly leaves gaps in the list."""

import bisect
from collections.abc import Callable, Sized
from functools import partial
from typing import Any

from indexer.interpreter import operators
from indexer.interpreter.context import Context
from indexer.interpreter.known import NotPlainError, content_of, first_gap, has_gap, sequence_items
from indexer.interpreter.models import define, model
from indexer.interpreter.stdlib.iteration import count_of, in_order, unordered
from indexer.interpreter.stdlib.pure import define_pure
from indexer.interpreter.values import MAX_SIZE, Gap, List, Stream, Unknown, Value

_NOT_FOLLOWED = "the list is changed in a way that cannot be worked out"


def _items(context: Context, sequence: Value) -> list[Value]:
    """Return the items of a list or a tuple, and pay for a search through them."""
    items = sequence_items(content_of(sequence))
    context.spend(len(items or ()) // 100)
    return [Gap()] if items is None else items


def _is_known(key: slice) -> bool:
    return key.step != 0 and all(isinstance(bound, int | None) for bound in (key.start, key.stop, key.step))


def _is_in_range(index: int, sequence: Sized) -> bool:
    return -len(sequence) <= index < len(sequence)


def _out_of_range(context: Context) -> Value:
    return context.fail("IndexError", "the index is out of range")


def _equals_item(context: Context, item: Value, wanted: Value) -> bool | None:
    return None if isinstance(item, Gap) else operators.equal(context, item, wanted)


# Making and reading


@model("builtins.list", "builtins.list.copy")
def _list(context: Context, iterable: Value = ()) -> Value:
    return context.new_list(context.items(iterable))


@model("builtins.tuple")
def _tuple(context: Context, iterable: Value = ()) -> Value:
    return tuple(context.items(iterable))


@model("builtins.list.__len__", "builtins.tuple.__len__")
def _length(context: Context, sequence: Value) -> Value:
    return count_of(_items(context, sequence))


@model("builtins.list.__iter__", "builtins.tuple.__iter__", "builtins.str.__iter__", "builtins.range.__iter__")
def _iterate(context: Context, sequence: Value) -> Value:
    return Stream(partial(context.each, content_of(sequence)))


@model("builtins.list.index", "builtins.tuple.index")
def _index(context: Context, sequence: Value, wanted: Value) -> Value:
    for position, item in enumerate(_items(context, sequence)):
        context.spend()
        is_equal = _equals_item(context, item, wanted)
        if is_equal:
            return position
        if is_equal is None:
            return context.unknown(item, wanted)
    return context.fail("ValueError", "it is not in the list")


@model("builtins.list.count", "builtins.tuple.count")
def _count(context: Context, sequence: Value, wanted: Value) -> Value:
    verdicts = [_equals_item(context, item, wanted) for item in context.items(content_of(sequence))]
    return Unknown() if None in verdicts else verdicts.count(True)


define_pure("builtins.range.__len__", range.__len__)
define_pure("builtins.range.index", range.index)
define_pure("builtins.range.count", range.count)


@model("builtins.str.__getitem__", "builtins.range.__getitem__")
def _get_from_constant(context: Context, sequence: str | range, key: int | slice) -> Value:
    if isinstance(key, int):
        return sequence[key] if _is_in_range(key, sequence) else _out_of_range(context)
    if not _is_known(key):
        return context.unknown(key.start, key.stop)
    part = sequence[key]
    return context.sized(part, len(part))


@model("builtins.list.__getitem__", "builtins.tuple.__getitem__")
def _get_item(context: Context, sequence: Value, key: int | slice) -> Value:
    items = _items(context, sequence)
    counted = _counted_items(items, key)
    gap = first_gap(counted)
    if gap is not None:
        return context.unknown(counted[gap])
    if isinstance(key, int):
        return items[key] if _is_in_range(key, items) else _out_of_range(context)
    if not _is_known(key):
        return context.unknown(key.start, key.stop)
    part = items[key]
    result = context.new_list(part) if isinstance(content_of(sequence), List) else tuple(part)
    return context.sized(result, len(part))


def _counted_items(items: list[Value], key: int | slice) -> list[Value]:
    """Return the items that must be certain for a subscript to be: `items[1]` is known whatever comes after it."""
    if isinstance(key, slice):
        return [] if key == slice(None) else items
    return items[: key + 1] if key >= 0 else items[key:]


# Adding, which works under guards too


@model("builtins.list.__init__", "builtins.list.extend", changes=True)
def _extend(context: Context, target: List, iterable: Value = ()) -> Value:
    context.insert(target, len(target.items), context.items(iterable))
    return None


@model("builtins.list.append", changes=True)
def _append(context: Context, target: List, item: Value) -> Value:
    context.insert(target, len(target.items), [item])
    return None


@model("builtins.list.__iadd__")
def _add_in_place(context: Context, receiver: Value, iterable: Value) -> Value:
    target = content_of(receiver)
    if isinstance(target, List):
        _extend(context, target, iterable)
    return receiver


@model("builtins.list.insert", changes=True)
def _insert(context: Context, target: List, position: Value, item: Value) -> Value:
    can_count = position == 0 or not has_gap(_items(context, target))
    if isinstance(position, int) and abs(position) <= MAX_SIZE and can_count:
        context.insert(target, position, [item])
    else:
        context.insert(target, 0, [item])
        target.items[:] = unordered(context, target.items)
    return None


def _insert_in_order(find_position: Callable[[Any, Any], int], context: Context, target: List, item: Value) -> Value:
    try:
        position: Value = find_position(context.plain(target), context.plain(item))
    except (NotPlainError, TypeError):
        position = Unknown()
    return _insert(context, target, position, item)


define("bisect.insort", partial(_insert_in_order, bisect.bisect_right), changes=True)
define("bisect.insort_right", partial(_insert_in_order, bisect.bisect_right), changes=True)
define("bisect.insort_left", partial(_insert_in_order, bisect.bisect_left), changes=True)


# Other changes, which are followed only where all is certain


def _can_change(context: Context, target: List) -> bool:
    """Return whether every item is known, and the change is certain. If not, the list is no longer trusted."""
    if has_gap(_items(context, target)) or context.guards_on(target):
        context.distrust(target, _NOT_FOLLOWED)
        return False
    return True


@model("builtins.list.pop", "builtins.list.__delitem__", changes=True)
def _pop(context: Context, target: List, position: int = -1) -> Value:
    if not _can_change(context, target):
        return context.unknown()
    if not _is_in_range(position, target.items):
        return _out_of_range(context)
    return target.items.pop(position)


@model("builtins.list.remove", changes=True)
def _remove(context: Context, target: List, item: Value) -> Value:
    if not _can_change(context, target):
        context.may_raise()
        return None
    position = _index(context, target, item)
    if isinstance(position, int):
        del target.items[position]
    else:
        context.distrust(target, _NOT_FOLLOWED)
    return None


@model("builtins.list.__setitem__", changes=True)
def _set_item(context: Context, target: List, key: int | slice, value: Value) -> Value:
    if not _can_change(context, target):
        return None
    if isinstance(key, int) and _is_in_range(key, target.items):
        target.items[key] = value
    elif isinstance(key, int):
        _out_of_range(context)
    elif _is_known(key) and key.step is None:
        target.items[key] = context.items(value)
    else:
        context.distrust(target, _NOT_FOLLOWED)
    return None


@model("builtins.list.clear", changes=True)
def _clear(context: Context, target: List) -> Value:
    if _can_change(context, target):
        target.items.clear()
    return None


@model("builtins.list.reverse", changes=True)
def _reverse(context: Context, target: List) -> Value:
    if _can_change(context, target):
        target.items.reverse()
    return None


@model("builtins.list.sort", changes=True)
def _sort(context: Context, target: List, *, key: Value = None, reverse: Value = False) -> Value:
    if context.guards_on(target):
        reverse = Unknown()  # a sort that may not happen leaves the order unknown
    target.items[:] = in_order(context, list(target.items), key, reverse)
    return None


@model("random.shuffle", "heapq.heappush", "heapq.heappop", "heapq.heapify", "heapq.heapreplace")
@model("operator.setitem", "operator.delitem", "operator.iadd", "builtins.list.__imul__")
def not_followed(context: Context, target: Value, /, *args: Value, **keywords: Value) -> Value:
    """Stand for any function that changes the collection that it is given first, in a way that we do not work out."""
    context.distrust(target, "it is changed in a way that is not followed")
    return context.unknown()
