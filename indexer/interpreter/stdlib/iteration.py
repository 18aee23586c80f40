"""The built-in functions over iterables."""

from collections.abc import Callable
from functools import partial

from indexer.interpreter import arithmetic, operators
from indexer.interpreter.context import Context, StopError
from indexer.interpreter.guards import UNORDERED
from indexer.interpreter.known import NotPlainError, content_of, has_gap, is_there, may_be_missing, possible_items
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


def iterator(context: Context, items: list[Value]) -> Stream:
    return Stream(partial(context.hand_over, items), ahead=items)


def unordered(context: Context, items: list[Value]) -> list[Value]:
    return [item if isinstance(item, Gap) else context.uncertain(item, (UNORDERED,)) for item in items]


def in_order(context: Context, items: list[Value], key: Value, reverse: Value) -> list[Value]:
    """The items sorted, as far as their order can be told."""
    context.spend(len(items))
    is_reversed = operators.truth(context, reverse)
    if is_reversed is None or has_gap(possible_items(items)):
        return unordered(context, items)
    try:
        ranks = [context.plain(item if key is None else context.call(key, [item])) for item in possible_items(items)]
        order = sorted(range(len(items)), key=ranks.__getitem__, reverse=is_reversed)
    except (NotPlainError, TypeError):
        return unordered(context, items)
    return [_placed(items[position]) for position in order]


def _placed(item: Value) -> Value:
    return item.item if isinstance(item, Gap) and is_there(item) else item


@model("builtins.sorted")
def _sorted(context: Context, iterable: Value, *, key: Value = None, reverse: Value = False) -> Value:
    return context.new_list(in_order(context, context.items(iterable), key, reverse))


def _extreme(is_max: bool, context: Context, *args: Value, key: Value = None, default: Value = MISSING) -> Value:
    items = context.items(args[0]) if len(args) == 1 else list(args)
    if not items:
        return context.fail("ValueError", "it is empty") if default is MISSING else default
    best = in_order(context, items, key, is_max)[0]
    return context.unknown(*items[:9]) if isinstance(best, Gap) else best


define("builtins.max", partial(_extreme, True))
define("builtins.min", partial(_extreme, False))


def count_of(items: list[Value]) -> Value:
    return len(items) if all(map(is_there, items)) else Unknown("how many items it has is not known")


@model("builtins.len")
def _len(context: Context, sized: Value) -> Value:
    if isinstance(sized, Stream):
        return count_of(context.items(sized))
    method = context.special(sized, "__len__")
    return context.fail("TypeError", "it has no length") if method is MISSING else context.call(method, [])


@model("builtins.range")
def _range(context: Context, first: int, stop: int | None = None, step: int = 1) -> Value:
    if step == 0:
        return context.fail("ValueError", "the step is zero")
    span = range(first) if stop is None else range(first, stop, step)
    return Unknown(TOO_LARGE) if span[MAX_SIZE:] else span


@model("builtins.iter")
def _iter(context: Context, source: Value) -> Value:
    if isinstance(source, Stream) and not source.is_view:
        return source
    is_own_kind = isinstance(source, Instance) and content_of(source) is source
    if is_own_kind and isinstance(method := context.special(source, "__iter__"), Partial):
        return context.call(method, [])
    return iterator(context, context.items(source))


@model("builtins.next")
def _next(context: Context, source: Value, default: Value = MISSING) -> Value:
    if isinstance(source, Instance) and isinstance(step := context.special(source, "__next__"), Partial):
        found = context.catching("StopIteration", lambda: context.call(step, []))
        options = [] if found is MISSING else [present(found)]
        is_certain = not may_be_missing(found)
    else:
        options, is_certain = _until(context, source, lambda item: True)
    if is_certain:
        return either(options)
    if default is not MISSING:
        return either([*options, default])
    if not options:
        return context.fail("StopIteration", "it has no more items")
    context.may_raise()
    return either(options)


def _until(context: Context, source: Value, test: Callable[[Value], bool | None]) -> tuple[list[Value], bool]:
    """The items that may be the first to pass a test, and whether one of them surely does."""
    found: list[Value] = []
    stop, guards = StopError(), context.guards

    def visit(item: Value) -> None:
        if (verdict := test(item)) is not False:
            found.append(item)
            if verdict and context.is_in_step(guards):
                raise stop

    try:
        context.each(source, visit)
    except StopError as error:
        if error is not stop:
            raise
        context.guards = guards
        return found, True
    return found, False


def _any_is(wanted: bool, context: Context, iterable: Value) -> Value:
    def test(item: Value) -> bool | None:
        verdict = operators.truth(context, item)
        return None if verdict is None else verdict == wanted

    found, is_certain = _until(context, iterable, test)
    if is_certain:
        return wanted
    return context.unknown(*found) if found else not wanted


define("builtins.any", partial(_any_is, True))
define("builtins.all", partial(_any_is, False))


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
    if isinstance(sequence, Instance) and isinstance(method := context.special(sequence, "__reversed__"), Partial):
        return context.call(method, [])
    return iterator(context, context.items(sequence)[::-1])


@model("builtins.enumerate")
def _enumerate(context: Context, iterable: Value, start: Value = 0) -> Value:
    def produce(consumer: Consumer) -> None:
        number, guards = start, context.guards

        def visit(item: Value) -> None:
            nonlocal number
            if not (isinstance(number, int) and context.is_in_step(guards)):
                number = Unknown("its position is not known")
            consumer((number, item))
            if isinstance(number, int):
                number += 1

        context.each(iterable, visit)

    return Stream(produce)


def _rows(context: Context, sources: tuple[Value, ...]) -> list[Value]:
    """What `zip` gives: the rows up to the first gap in any source, and then a gap."""
    if has_gap(sources):
        return [Gap("the items are only known at run time")]
    rows: list[Value] = []
    for row in zip(*map(context.items, sources), strict=False):
        if has_gap(row):
            return [*rows, Gap("the items are only known at run time", item=tuple(Unknown() for _ in row))]
        rows.append(row)
    return rows


@model("builtins.zip")
def _zip(context: Context, *sources: Value, strict: Value = False) -> Value:
    return iterator(context, _rows(context, sources))


@model("builtins.map")
def _map(context: Context, function: Value, first: Value, *others: Value) -> Value:
    def produce(consumer: Consumer) -> None:
        if others:
            rows = _rows(context, (first, *others))
            context.hand_over(rows, lambda row: consumer(context.call(function, context.items(row))))
        else:
            context.each(first, lambda item: consumer(context.call(function, [item])))

    return Stream(produce)


def pass_on_if(context: Context, test: Value, item: Value, consumer: Consumer) -> None:
    verdict = operators.truth(context, test)
    if verdict:
        consumer(item)
    elif verdict is None:
        with context.perhaps(operators.guard_of(test)):
            consumer(item)


@model("builtins.filter")
def _filter(context: Context, function: Value, iterable: Value) -> Value:
    def visit(consumer: Consumer, item: Value) -> None:
        pass_on_if(context, item if function is None else context.call(function, [item]), item, consumer)

    return Stream(lambda consumer: context.each(iterable, partial(visit, consumer)))


@model("builtins.slice")
def _slice(context: Context, first: Value, stop: Value = MISSING, step: Value = None) -> Value:
    # As plain objects, since mypy takes a minute to try each kind of value for each of the three bounds.
    bounds: list[object] = [first, stop, step]
    if stop is MISSING:
        return slice(bounds[0])
    return slice(*bounds)
