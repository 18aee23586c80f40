"""Lists and tuples. A change that we cannot follow exactly leaves gaps in the list."""

import bisect
from collections.abc import Callable
from functools import partial

from indexer.interpreter import operators
from indexer.interpreter.context import MODELS, Context, argument, model
from indexer.interpreter.known import NotPlainError, content_of, has_gap, listed, plain
from indexer.interpreter.stdlib.iteration import in_order
from indexer.interpreter.values import MAX_SIZE, MISSING, TOO_LARGE, Gap, Keywords, List, Stream, Unknown, Value

_Change = Callable[[Context, list[Value], list[Value]], Value]


@model("builtins.list")
def _list(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return context.new_list(context.items(args[0]) if args else [])


@model("builtins.tuple")
def _tuple(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return tuple(context.items(args[0]) if args else [])


@model("builtins.list.__init__", "builtins.list.extend")
def _extend(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if isinstance(target := content_of(args[0]), List) and args[1:]:
        guards = context.guards_since(target.born)
        target.items += [context.uncertain(item, guards) for item in context.items(args[1])]
        if len(target.items) > MAX_SIZE:
            target.items[:] = [Gap(TOO_LARGE)]
    return None


@model("builtins.list.append")
def _append(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return _extend(context, [args[0], tuple(args[1:])], {})


@model("builtins.list.__iadd__")
def _add_in_place(context: Context, args: list[Value], keywords: Keywords) -> Value:
    _extend(context, args, keywords)
    return args[0]


MODELS["builtins.list.copy"] = lambda context, args, keywords: context.new_list(list(listed(content_of(args[0])) or []))


def _index_of(context: Context, items: list[Value], wanted: Value) -> Value:
    for position, item in enumerate(items):
        if (same := None if isinstance(item, Gap) else operators.equal(context, item, wanted)) is not False:
            return position if same else context.unknown(item, wanted)
    return context.fail("ValueError", "it is not in the list")


def _count(context: Context, items: list[Value], wanted: Value) -> Value:
    verdicts = [None if isinstance(item, Gap) else operators.equal(context, item, wanted) for item in items]
    return Unknown() if None in verdicts else verdicts.count(True)


def _item(context: Context, args: list[Value], keywords: Keywords) -> Value:
    sequence, key = content_of(args[0]), content_of(argument(args, {}, 1, ""))
    items = sequence if isinstance(sequence, str) else listed(sequence) or []
    try:
        if isinstance(key, slice) and not (isinstance(items, list) and has_gap(items)):
            part = items[slice(plain(key.start), plain(key.stop), plain(key.step))]
            context.spend(len(part) // 20)
            return (
                part if isinstance(part, str) else context.new_list(part) if isinstance(sequence, List) else tuple(part)
            )
        if isinstance(key, int) and (
            isinstance(items, str) or not has_gap(items[: key + 1] if key >= 0 else items[key:])
        ):
            return items[key]
    except IndexError:
        return context.fail("IndexError", "the index is out of range")
    except (NotPlainError, TypeError, ValueError):
        pass
    return context.unknown(key, *(item for item in items[:50] if isinstance(item, Gap)))


def _length(context: Context, args: list[Value], keywords: Keywords) -> Value:
    items = listed(content_of(args[0])) or []
    context.spend(len(items) // 50)
    return Unknown("how many items it has is not known") if has_gap(items) else len(items)


def _search(
    find: Callable[[Context, list[Value], Value], Value], context: Context, args: list[Value], _: Keywords
) -> Value:
    return find(context, listed(content_of(args[0])) or [], args[1]) if len(args) == 2 else Unknown()


MODELS["builtins.str.__getitem__"] = _item
for _type in ("builtins.list", "builtins.tuple"):
    MODELS[f"{_type}.__getitem__"], MODELS[f"{_type}.__len__"] = _item, _length
    MODELS[f"{_type}.index"], MODELS[f"{_type}.count"] = partial(_search, _index_of), partial(_search, _count)
for _type in ("builtins.list", "builtins.tuple", "builtins.str"):
    MODELS[f"{_type}.__iter__"] = lambda context, args, keywords: Stream(partial(context.each, content_of(args[0])))


def _changes(*names: str) -> Callable[[_Change], _Change]:
    """For a change that needs every item to be known. It gives MISSING if it cannot be made after all."""

    def add(change: _Change) -> _Change:
        def run(context: Context, args: list[Value], keywords: Keywords) -> Value:
            if not isinstance(target := content_of(argument(args, {}, 0, "")), List):
                return context.unknown(*args)
            context.spend(len(target.items) // 50)
            is_known = not (has_gap(target.items) or context.guards_since(target.born) or keywords)
            if is_known and (result := change(context, target.items, args[1:])) is not MISSING:
                return result
            if change is _insert and len(args) == 3:  # only the order is in doubt
                target.items.insert(0, context.uncertain(args[2], context.guards_since(target.born)))
            context.distrust(target, "the list is changed in a way that cannot be worked out")
            return Unknown()

        MODELS.update(dict.fromkeys(names, run))
        return change

    return add


@_changes("builtins.list.insert")
def _insert(context: Context, items: list[Value], args: list[Value]) -> Value:
    if len(args) != 2 or not isinstance(args[0], int) or abs(args[0]) > MAX_SIZE:
        return MISSING
    items.insert(args[0], args[1])
    return None


@_changes("builtins.list.pop", "builtins.list.__delitem__")
def _pop(context: Context, items: list[Value], args: list[Value]) -> Value:
    if not isinstance(position := args[0] if args else -1, int):
        return MISSING
    return items.pop(position) if -len(items) <= position < len(items) else context.fail("IndexError", "nothing to pop")


@_changes("builtins.list.remove")
def _remove(context: Context, items: list[Value], args: list[Value]) -> Value:
    if not isinstance(position := _index_of(context, items, args[0] if args else None), int):
        return MISSING
    del items[position]
    return None


@_changes("builtins.list.__setitem__")
def _set_item(context: Context, items: list[Value], args: list[Value]) -> Value:
    match args:
        case [int(position), value] if -len(items) <= position < len(items):
            items[position] = value
        case [slice(start=int() | None, stop=int() | None, step=None) as span, value]:
            items[span] = context.items(value)
        case _:
            return MISSING
    return None


@_changes("builtins.list.clear")
def _clear(context: Context, items: list[Value], args: list[Value]) -> Value:
    items.clear()
    return None


@_changes("builtins.list.reverse")
def _reverse(context: Context, items: list[Value], args: list[Value]) -> Value:
    items.reverse()
    return None


@_changes("bisect.insort", "bisect.insort_left", "bisect.insort_right")
def _insort(context: Context, items: list[Value], args: list[Value]) -> Value:
    try:
        items.insert(bisect.bisect(plain(tuple(items)), plain(args[0])), args[0])
    except (NotPlainError, TypeError, IndexError):
        return MISSING
    return None


@_changes("random.shuffle", *(f"heapq.{name}" for name in ("heappush", "heappop", "heapify", "heapreplace")))
def _not_followed(context: Context, items: list[Value], args: list[Value]) -> Value:
    return MISSING


@model("builtins.list.sort")
def _sort(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if isinstance(target := content_of(args[0]), List):
        is_certain = not context.guards_since(target.born)
        target.items[:] = in_order(context, target.items, keywords if is_certain else {"reverse": Unknown()})
    return None
