"""The built-in functions over iterables."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from indexer.interpreter import arithmetic, operators
from indexer.interpreter.context import Context, StopError
from indexer.interpreter.guards import UNORDERED
from indexer.interpreter.known import (
    NotPlainError,
    content_of,
    has_gap,
    is_iterator,
    is_there,
    may_be_missing,
    possible_items,
)
from indexer.interpreter.models import define, model
from indexer.interpreter.values import (
    MAX_SIZE,
    MISSING,
    TOO_LARGE,
    Consumer,
    Gap,
    Instance,
    Partial,
    Stream,
    Unknown,
    Value,
    either,
    present,
)

_UNKNOWN_ITEMS = "the items are only known at run time"


def iterator(context: Context, items: list[Value]) -> Stream:
    """Return an iterator over items that have been worked out already."""
    return Stream(partial(context.hand_over, items), ahead=items)


def count_of(items: list[Value]) -> Value:
    """Return the number of the items, or an unknown if any may not be there."""
    return len(items) if all(map(is_there, items)) else Unknown("how many items it has is not known")


def unordered(context: Context, items: list[Value]) -> list[Value]:
    """Return the items, marked as being in an order that is not known."""
    return [item if isinstance(item, Gap) else context.uncertain(item, (UNORDERED,)) for item in items]


def in_order(context: Context, items: list[Value], key: Value, reverse: Value) -> list[Value]:
    """Return the items as `sorted` would, or marked as unordered if their order cannot be told."""
    context.spend(len(items))
    is_reversed = operators.truth(context, reverse)
    if is_reversed is None or has_gap(possible_items(items)):
        return unordered(context, items)
    try:
        ranks = [_rank(context, item, key) for item in possible_items(items)]
        positions = sorted(range(len(items)), key=ranks.__getitem__, reverse=is_reversed)
    except (NotPlainError, TypeError):
        return unordered(context, items)
    return [_placed(items[position]) for position in positions]


def _rank(context: Context, item: Value, key: Value) -> Any:
    """Return the plain value that an item is sorted by."""
    if key is not None:
        item = context.call(key, [item])
    return context.plain(item)


def _placed(item: Value) -> Value:
    """Return an item without its gap, if only its position was in doubt."""
    return item.item if isinstance(item, Gap) and is_there(item) else item


@model("builtins.sorted")
def _sorted(context: Context, iterable: Value, *, key: Value = None, reverse: Value = False) -> Value:
    return context.new_list(in_order(context, context.items(iterable), key, reverse))


def _min_or_max(is_max: bool, context: Context, *args: Value, key: Value = None, default: Value = MISSING) -> Value:
    items = context.items(args[0]) if len(args) == 1 else list(args)
    if not items:
        return context.fail("ValueError", "it is empty") if default is MISSING else default
    best = in_order(context, items, key, reverse=is_max)[0]
    if isinstance(best, Gap):
        return context.unknown(*items[:9])  # a few are enough to find the reason in
    return best


define("builtins.max", partial(_min_or_max, True))
define("builtins.min", partial(_min_or_max, False))


@model("builtins.len")
def _len(context: Context, sized: Value) -> Value:
    if isinstance(sized, Stream):
        return count_of(context.items(sized))
    method = context.special(sized, "__len__")
    if method is MISSING:
        return context.fail("TypeError", "it has no length")
    return context.call(method, [])


@model("builtins.range")
def _range(context: Context, first: int, stop: int | None = None, step: int = 1) -> Value:
    if step == 0:
        return context.fail("ValueError", "the step is zero")
    numbers = range(first) if stop is None else range(first, stop, step)
    is_too_long = bool(numbers[MAX_SIZE:])  # `len` would overflow for a huge one
    return Unknown(TOO_LARGE) if is_too_long else numbers


@model("builtins.iter")
def _iter(context: Context, source: Value) -> Value:
    if is_iterator(source):
        return source
    if isinstance(source, Instance) and content_of(source) is source:
        method = context.special(source, "__iter__")
        if isinstance(method, Partial):
            return context.call(method, [])
    return iterator(context, context.items(source))


@model("builtins.next")
def _next(context: Context, source: Value, default: Value = MISSING) -> Value:
    options, has_item = _next_items(context, source)
    if has_item:
        return either(options)
    if default is not MISSING:
        return either([*options, default])
    if not options:
        return context.fail("StopIteration", "it has no more items")
    context.may_raise()
    return either(options)


def _next_items(context: Context, source: Value) -> tuple[list[Value], bool]:
    """Return the items that may come next from an iterator, and whether one of them surely does."""
    method = context.special(source, "__next__") if isinstance(source, Instance) else MISSING
    if not isinstance(method, Partial):
        return _first_passing(context, source, lambda item: True)
    item = context.catching("StopIteration", lambda: context.call(method, []))
    if item is MISSING:
        return [], False
    return [present(item)], not may_be_missing(item)


def _first_passing(context: Context, source: Value, test: Callable[[Value], bool | None]) -> tuple[list[Value], bool]:
    """Return the items that may be the first to pass a test, and whether one of them surely does."""
    candidates: list[Value] = []
    stop = StopError()
    start = context.guards

    def visit(item: Value) -> None:
        verdict = test(item)
        if verdict is not False:
            candidates.append(item)
        if verdict and context.is_in_step(start):
            raise stop

    try:
        context.each(source, visit)
    except StopError as error:
        if error is not stop:
            raise
        context.guards = start
        return candidates, True
    return candidates, False


def _any_or_all(stops_at: bool, context: Context, iterable: Value) -> Value:
    """`any` stops at the first true item and gives True. `all` does the same with False."""

    def stops(item: Value) -> bool | None:
        verdict = operators.truth(context, item)
        return None if verdict is None else verdict == stops_at

    candidates, surely_stops = _first_passing(context, iterable, stops)
    if surely_stops:
        return stops_at
    return context.unknown(*candidates) if candidates else not stops_at


define("builtins.any", partial(_any_or_all, True))
define("builtins.all", partial(_any_or_all, False))


@model("builtins.bool")
def _bool(context: Context, value: Value = False) -> Value:
    return operators.as_bool(context, value)


@model("builtins.sum")
def _sum(context: Context, iterable: Value, start: Value = 0) -> Value:
    total = start
    for item in context.items(iterable):
        total = arithmetic.binary(context, "+", total, item)
    return total


@model("builtins.reversed")
def _reversed(context: Context, sequence: Value) -> Value:
    if isinstance(sequence, Instance):
        method = context.special(sequence, "__reversed__")
        if isinstance(method, Partial):
            return context.call(method, [])
    return iterator(context, context.items(sequence)[::-1])


@model("builtins.enumerate")
def _enumerate(context: Context, iterable: Value, start: Value = 0) -> Value:
    def produce(consumer: Consumer) -> None:
        number = start
        guards = context.guards

        def visit(item: Value) -> None:
            nonlocal number
            # After one item that may not be there, no later number is known.
            if not (isinstance(number, int) and context.is_in_step(guards)):
                number = Unknown("its position is not known")
            consumer((number, item))
            if isinstance(number, int):
                number += 1

        context.each(iterable, visit)

    return Stream(produce)


def _zipped(context: Context, sources: tuple[Value, ...]) -> list[Value]:
    """Return what `zip` gives: the rows up to the first gap in any source, and then a gap."""
    if has_gap(sources):
        return [Gap(_UNKNOWN_ITEMS)]
    # An iterator that is given twice, as in `zip(items, items)`, feeds both its columns in turn.
    iterators: dict[Stream, Iterator[Value]] = {}
    columns: list[Iterable[Value]] = []
    for source in sources:
        if is_iterator(source):
            if source not in iterators:
                iterators[source] = iter(context.items(source))
            columns.append(iterators[source])
        else:
            columns.append(context.items(source))

    rows: list[Value] = []
    for row in zip(*columns, strict=False):
        if has_gap(row):
            unknown_row = tuple(Unknown() for _ in row)
            rows.append(Gap(_UNKNOWN_ITEMS, item=unknown_row))
            break
        rows.append(row)

    for source, rest in iterators.items():
        source.ahead = [Gap(_UNKNOWN_ITEMS)] if context.guards or has_gap(rows) else list(rest)
    return rows


@model("builtins.zip")
def _zip(context: Context, *sources: Value, strict: Value = False) -> Value:
    return iterator(context, _zipped(context, sources))


@model("builtins.map")
def _map(context: Context, function: Value, first: Value, *others: Value) -> Value:
    def produce(consumer: Consumer) -> None:
        if others:
            rows = _zipped(context, (first, *others))
            context.hand_over(rows, lambda row: consumer(context.call(function, context.items(row))))
        else:
            context.each(first, lambda item: consumer(context.call(function, [item])))

    return Stream(produce)


def pass_on_if(context: Context, test: Value, item: Value, consumer: Consumer) -> None:
    """Hand an item to the consumer if the test is true, and under the test's guard if that is not known."""
    verdict = operators.truth(context, test)
    if verdict:
        consumer(item)
    elif verdict is None:
        with context.perhaps(operators.guard_of(test)):
            consumer(item)


@model("builtins.filter")
def _filter(context: Context, function: Value, iterable: Value) -> Value:
    def visit(consumer: Consumer, item: Value) -> None:
        test = item if function is None else context.call(function, [item])
        pass_on_if(context, test, item, consumer)

    return Stream(lambda consumer: context.each(iterable, partial(visit, consumer)))


@model("builtins.slice")
def _slice(context: Context, first: Value, stop: Value = MISSING, step: Value = None) -> Value:
    # As plain objects, since mypy takes a minute to try each kind of value for each of the three bounds.
    bounds: list[object] = [first, stop, step]
    if stop is MISSING:
        return slice(bounds[0])
    return slice(*bounds)
