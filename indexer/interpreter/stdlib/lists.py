"""Lists and tuples. A change that we cannot follow exactly leaves gaps in the list."""

import bisect
from functools import partial

from indexer.interpreter import operators
from indexer.interpreter.context import Context
from indexer.interpreter.known import NotPlainError, content_of, has_gap, sequence_items
from indexer.interpreter.models import define, model
from indexer.interpreter.stdlib.iteration import count_of, in_order, unordered
from indexer.interpreter.stdlib.pure import define_pure
from indexer.interpreter.values import MAX_SIZE, Gap, List, Stream, Unknown, Value

_NOT_FOLLOWED = "the list is changed in a way that cannot be worked out"


@model("builtins.list", "builtins.list.copy")
def _list(context: Context, iterable: Value = ()) -> Value:
    return context.new_list(context.items(iterable))


@model("builtins.tuple")
def _tuple(context: Context, iterable: Value = ()) -> Value:
    return tuple(context.items(iterable))


def _items(context: Context, sequence: Value) -> list[Value]:
    """Those of a list or a tuple, paid for as they will be searched."""
    items = sequence_items(content_of(sequence))
    context.spend(len(items or ()) // 100)
    return [Gap()] if items is None else items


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
        same = None if isinstance(item, Gap) else operators.equal(context, item, wanted)
        if same is not False:
            return position if same else context.unknown(item, wanted)
    return context.fail("ValueError", "it is not in the list")


@model("builtins.list.count", "builtins.tuple.count")
def _count(context: Context, sequence: Value, wanted: Value) -> Value:
    items = context.items(content_of(sequence))
    verdicts = [None if isinstance(item, Gap) else operators.equal(context, item, wanted) for item in items]
    return Unknown() if None in verdicts else verdicts.count(True)


def _is_known(span: slice) -> bool:
    return span.step != 0 and all(isinstance(bound, int | None) for bound in (span.start, span.stop, span.step))


for _method in (range.__len__, range.index, range.count):
    define_pure(f"builtins.range.{_method.__name__}", _method)


@model("builtins.str.__getitem__", "builtins.range.__getitem__")
def _characters(context: Context, text: str | range, key: int | slice) -> Value:
    if isinstance(key, slice):
        return context.sized(text[key], len(text[key])) if _is_known(key) else context.unknown(key.start, key.stop)
    return text[key] if -len(text) <= key < len(text) else context.fail("IndexError", "the index is out of range")


@model("builtins.list.__getitem__", "builtins.tuple.__getitem__")
def _item(context: Context, sequence: Value, key: int | slice) -> Value:
    items = _items(context, sequence)
    if isinstance(key, slice):
        passed = [] if key == slice(None) else items
    else:
        passed = items[: key + 1] if key >= 0 else items[key:]
    if gaps := [item for item in passed if isinstance(item, Gap)]:
        return context.unknown(gaps[0])
    if isinstance(key, int):
        return (
            items[key] if -len(items) <= key < len(items) else context.fail("IndexError", "the index is out of range")
        )
    if not _is_known(key):
        return context.unknown(key.start, key.stop)
    part = items[key]
    return context.sized(context.new_list(part) if isinstance(content_of(sequence), List) else tuple(part), len(part))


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
    if isinstance(target := content_of(receiver), List):
        _extend(context, target, iterable)
    return receiver


@model("builtins.list.insert", changes=True)
def _insert(context: Context, target: List, position: Value, item: Value) -> Value:
    is_placed = position == 0 or not has_gap(_items(context, target))
    if isinstance(position, int) and abs(position) <= MAX_SIZE and is_placed:
        context.insert(target, position, [item])
    else:
        context.insert(target, 0, [item])
        target.items[:] = unordered(context, target.items)
    return None


def _can_change(context: Context, target: List) -> bool:
    """Whether every item is known, and the change is certain. If not, the list is no longer trusted."""
    if has_gap(_items(context, target)) or context.guards_on(target):
        context.distrust(target, _NOT_FOLLOWED)
        return False
    return True


@model("builtins.list.pop", "builtins.list.__delitem__", changes=True)
def _pop(context: Context, target: List, position: int = -1) -> Value:
    if not _can_change(context, target):
        return context.unknown()
    if -len(target.items) <= position < len(target.items):
        return target.items.pop(position)
    return context.fail("IndexError", "the index is out of range")


@model("builtins.list.remove", changes=True)
def _remove(context: Context, target: List, item: Value) -> Value:
    if not _can_change(context, target):
        context.may_raise()
    elif isinstance(position := _index(context, target, item), int):
        del target.items[position]
    else:
        context.distrust(target, _NOT_FOLLOWED)
    return None


@model("builtins.list.__setitem__", changes=True)
def _set_item(context: Context, target: List, key: int | slice, value: Value) -> Value:
    if not _can_change(context, target):
        return None
    if isinstance(key, int) and -len(target.items) <= key < len(target.items):
        target.items[key] = value
    elif isinstance(key, int):
        context.fail("IndexError", "the index is out of range")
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
    target.items[:] = in_order(context, list(target.items), key, Unknown() if context.guards_on(target) else reverse)
    return None


def _insert_in_order(side: str, context: Context, target: List, item: Value) -> Value:
    search = bisect.bisect_left if side == "_left" else bisect.bisect_right
    try:
        position: Value = search(context.plain(target), context.plain(item))
    except (NotPlainError, TypeError):
        position = Unknown()
    return _insert(context, target, position, item)


for _side in ("", "_left", "_right"):
    define(f"bisect.insort{_side}", partial(_insert_in_order, _side), changes=True)


@model("random.shuffle", "heapq.heappush", "heapq.heappop", "heapq.heapify", "heapq.heapreplace")
@model("operator.setitem", "operator.delitem", "operator.iadd", "builtins.list.__imul__")
def not_followed(context: Context, target: Value, /, *args: Value, **keywords: Value) -> Value:
    """For any function that changes the collection that it is given first."""
    context.distrust(target, "it is changed in a way that is not followed")
    return context.unknown()
