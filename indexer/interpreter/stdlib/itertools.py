"""The finite part of `itertools`."""

import itertools
from collections.abc import Iterator

from indexer.interpreter.context import Context
from indexer.interpreter.known import has_gap
from indexer.interpreter.models import model
from indexer.interpreter.stdlib.iteration import iterator
from indexer.interpreter.values import MAX_SIZE, TOO_LARGE, Consumer, Stream, Unknown, Value

_MAX_ROW_LENGTH = 20


@model("itertools.chain.from_iterable")
def _flatten(context: Context, iterables: Value) -> Value:
    def produce(consumer: Consumer) -> None:
        context.each(iterables, lambda iterable: context.each(iterable, consumer))

    return Stream(produce)


@model("itertools.chain")
def _chain(context: Context, *iterables: Value) -> Value:
    return _flatten(context, iterables)


def _bounded(context: Context, rows: Iterator[Value]) -> Value:
    """Return an iterator over the rows, or an unknown if they are too many."""
    taken = list(itertools.islice(rows, MAX_SIZE + 1))
    return context.sized(iterator(context, taken), len(taken))


@model("itertools.product")
def _product(context: Context, *iterables: Value, repeat: Value = 1) -> Value:
    columns = [context.items(iterable) for iterable in iterables]
    if any(map(has_gap, columns)) or not isinstance(repeat, int):
        return context.unknown(repeat, *itertools.chain(*columns))
    row_length = max(len(columns), 1) * repeat
    if not 0 <= row_length <= _MAX_ROW_LENGTH:
        return Unknown(TOO_LARGE)
    return _bounded(context, itertools.product(*columns, repeat=repeat))


@model("itertools.combinations")
def _combinations(context: Context, iterable: Value, r: int) -> Value:
    items = context.certain_items(iterable)
    if items is None or not 0 <= r <= _MAX_ROW_LENGTH:
        return context.unknown(iterable)
    return _bounded(context, itertools.combinations(items, r))
