"""The built-in functions over iterables, and itertools."""

import itertools
import math
from collections.abc import Callable
from functools import partial

from indexer.interpreter import arithmetic, operators
from indexer.interpreter.attributes import may_be_missing
from indexer.interpreter.context import MODELS, Context, StopError, argument, model
from indexer.interpreter.guards import Guard
from indexer.interpreter.known import NotPlainError, content_of, has_gap, is_unclear, plain
from indexer.interpreter.values import (
    MAX_SIZE,
    MISSING,
    TOO_LARGE,
    Consumer,
    Gap,
    Instance,
    Keywords,
    List,
    Partial,
    Stream,
    Unknown,
    Value,
    either,
    present,
)


def _first(args: list[Value]) -> Value:
    return args[0] if args else Unknown()


def _iterator(context: Context, items: list[Value]) -> Stream:
    return Stream(partial(context.hand_over, items), ahead=items)


def in_order(context: Context, items: list[Value], keywords: Keywords) -> list[Value]:
    """The items sorted. Where their order cannot be told, each is there under a guard that holds."""
    context.spend(len(items))
    key, reverse = keywords.get("key"), operators.truth(context, keywords.get("reverse"))
    try:
        if not has_gap(items) and reverse is not None:
            ranks = [plain(item if key is None else context.call(key, [item])) for item in items]
            return [items[at] for at in sorted(range(len(items)), key=ranks.__getitem__, reverse=reverse)]
    except (NotPlainError, TypeError):
        pass
    return [item if isinstance(item, Gap) else context.uncertain(item, (Guard(is_certain=True),)) for item in items]


@model("builtins.sorted")
def _sorted(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return context.new_list(in_order(context, context.items(_first(args)), keywords))


def _extreme(is_max: bool, context: Context, args: list[Value], keywords: Keywords) -> Value:
    items = context.items(args[0]) if len(args) == 1 else args
    if not items:
        return keywords["default"] if "default" in keywords else context.fail("ValueError", "it is empty")
    best = in_order(context, items, {"key": keywords.get("key"), "reverse": is_max})[0]
    return context.unknown(*items[:9]) if isinstance(best, Gap) else best


MODELS["builtins.max"], MODELS["builtins.min"] = partial(_extreme, True), partial(_extreme, False)


@model("builtins.len")
def _len(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if isinstance(view := _first(args), Stream):
        return len(items) if (items := context.certain_items(view)) is not None else Unknown()
    method = context.special(_first(args), "__len__")
    return context.fail("TypeError", "it has no length") if method is MISSING else context.call(method, [])


@model("builtins.range")
def _range(context: Context, args: list[Value], keywords: Keywords) -> Value:
    try:
        span = range(*plain(tuple(args)))
    except (NotPlainError, TypeError, ValueError):
        return context.unknown(*args)
    return Unknown(TOO_LARGE) if span[MAX_SIZE:] else context.sized(tuple(span), len(span))


@model("builtins.iter")
def _iter(context: Context, args: list[Value], keywords: Keywords) -> Value:
    source = _first(args)
    if isinstance(source, Stream) and not source.is_view:
        return source
    if isinstance(source, Instance) and content_of(source) is source and not source.is_opaque:
        return context.call(context.special(source, "__iter__"), [])
    return _iterator(context, context.items(source)) if len(args) == 1 else Unknown()


@model("builtins.next")
def _next(context: Context, args: list[Value], keywords: Keywords) -> Value:
    source = _first(args)
    if isinstance(source, Instance) and isinstance(step := context.special(source, "__next__"), Partial):
        found = context.catching("StopIteration", lambda: context.call(step, []))
        options, is_certain = ([], False) if found is MISSING else ([present(found)], not may_be_missing(found))
    else:
        options, is_certain = _until(context, source, lambda item: True)
    if not is_certain and (args[1:] or not options):
        options.append(args[1] if args[1:] else context.fail("StopIteration", "it has no more items"))
    return either(options)


def _until(context: Context, source: Value, test: Callable[[Value], bool | None]) -> tuple[list[Value], bool]:
    """The items that may be the first to pass a test, and whether one of them surely does."""
    found: list[Value] = []
    stop, guards = StopError(), context.guards

    def visit(item: Value) -> None:
        if (verdict := test(item)) is not False:
            found.append(item)
            if verdict and not context.guards_since(guards):
                raise stop

    try:
        context.each(source, visit)
    except StopError as error:
        if error is not stop:
            raise
        context.guards = guards
        return found, True
    return found, False


def _any_is(wanted: bool, context: Context, args: list[Value], keywords: Keywords) -> Value:
    def test(item: Value) -> bool | None:
        return None if (verdict := operators.truth(context, item)) is None else verdict == wanted

    found, is_certain = _until(context, _first(args), test)
    return wanted if is_certain else context.unknown(*found[:3], via=f"any {wanted}") if found else not wanted


MODELS["builtins.any"], MODELS["builtins.all"] = partial(_any_is, True), partial(_any_is, False)
MODELS["builtins.bool"] = lambda context, args, keywords: operators.as_bool(context, args[0] if args else False)


@model("builtins.sum")
def _sum(context: Context, args: list[Value], keywords: Keywords) -> Value:
    total = argument(args, keywords, 1, "start", 0)
    for item in context.items(_first(args)):
        total = arithmetic.binary(context, "+", total, item)
    return total


@model("functools.reduce")
def _reduce(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if len(args) < 2 or (items := context.certain_items(args[1])) is None or not (items := args[2:] + items):
        return context.unknown(*args)
    total = items[0]
    for item in items[1:]:
        total = context.call(args[0], [total, item])
    return total


@model("builtins.reversed")
def _reversed(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return _iterator(context, context.items(_first(args))[::-1])


@model("builtins.enumerate")
def _enumerate(context: Context, args: list[Value], keywords: Keywords) -> Value:
    def produce(consumer: Consumer) -> None:
        number, guards = argument(args, keywords, 1, "start", 0), context.guards

        def visit(item: Value) -> None:
            nonlocal number
            if context.guards_since(guards) or not isinstance(number, int):
                number = Unknown("its position is not known")
            consumer((number, item))
            number = number + 1 if isinstance(number, int) else number

        context.each(_first(args), visit)

    if isinstance(source := _first(args), List) and has_gap(source.items):
        keywords, args = {"start": Unknown()}, args[:1]
    return Stream(produce)


def _rows(context: Context, sources: list[Value]) -> list[Value]:
    """What `zip` gives: the rows up to the first gap in any source, and then a gap."""
    rows: list[Value] = []
    for row in zip(*map(context.items, sources), strict=False):
        if has_gap(row):
            return [*rows, Gap("the items are only known at run time", item=tuple(Unknown() for _ in row))]
        rows.append(row)
    return rows


MODELS["builtins.zip"] = lambda context, args, keywords: _iterator(context, _rows(context, args))


@model("builtins.map")
def _map(context: Context, args: list[Value], keywords: Keywords) -> Value:
    def produce(consumer: Consumer) -> None:
        if len(args) == 2:
            context.each(args[1], lambda item: consumer(context.call(args[0], [item])))
        else:
            context.hand_over(_rows(context, args[1:]), lambda row: consumer(context.call(args[0], context.items(row))))

    return Stream(produce)


@model("builtins.filter")
def _filter(context: Context, args: list[Value], keywords: Keywords) -> Value:
    def visit(consumer: Consumer, item: Value) -> None:
        result = item if args[0] is None else context.call(args[0], [item])
        if (verdict := operators.truth(context, result)) is not False:
            with context.perhaps(*([] if verdict else [operators.guard_of(result)])):
                consumer(item)

    return Stream(lambda consumer: context.each(args[1], partial(visit, consumer))) if len(args) == 2 else Unknown()


@model("itertools.chain.from_iterable")
def _flatten(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return Stream(lambda consumer: context.each(_first(args), lambda inner: context.each(inner, consumer)))


MODELS["itertools.chain"] = lambda context, args, keywords: _flatten(context, [tuple(args)], {})


@model("itertools.product")
def _product(context: Context, args: list[Value], keywords: Keywords) -> Value:
    lists, repeat = [context.items(arg) for arg in args], keywords.get("repeat", 1)
    if any(map(has_gap, lists)) or not isinstance(repeat, int) or not 0 <= repeat < 20:
        return context.unknown(*(item for items in lists for item in items if is_unclear(item)))
    if (size := math.prod(map(len, lists)) ** repeat) > MAX_SIZE:
        return Unknown(TOO_LARGE)
    return context.sized(_iterator(context, list(itertools.product(*lists, repeat=repeat))), size)
