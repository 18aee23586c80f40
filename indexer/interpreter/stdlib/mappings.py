"""The methods that `Mapping` and `MutableMapping` derive from the few that a subclass writes itself."""

from collections.abc import Callable
from functools import partial

from indexer.interpreter import operators
from indexer.interpreter.context import Context
from indexer.interpreter.known import may_be_missing
from indexer.interpreter.models import model
from indexer.interpreter.stdlib.dicts import fill, if_missing, or_default, set_by_method
from indexer.interpreter.values import MISSING, Consumer, Stream, Unknown, Value

_MAPPING = "collections.abc.Mapping"
_MUTABLE_MAPPING = "collections.abc.MutableMapping"


def _look_up(context: Context, mapping: Value, key: Value) -> Value:
    """Return what `mapping[key]` gives, with MISSING for a `KeyError`."""
    return context.catching("KeyError", lambda: operators.subscript(context, mapping, key))


def _view(context: Context, mapping: Value, item_for: Callable[[Value], Value]) -> Stream:
    """Return a view that has one item for each key of the mapping."""

    def produce(consumer: Consumer) -> None:
        context.each(mapping, lambda key: consumer(item_for(key)))

    return Stream(produce, is_view=True)


@model(f"{_MAPPING}.get")
def _get(context: Context, mapping: Value, key: Value, default: Value = None) -> Value:
    return or_default(context, _look_up(context, mapping, key), default)


@model(f"{_MAPPING}.__contains__")
def _contains(context: Context, mapping: Value, key: Value) -> Value:
    found = _look_up(context, mapping, key)
    if found is MISSING:
        return False
    return Unknown() if may_be_missing(found) else True


@model(f"{_MAPPING}.keys")
def _keys(context: Context, mapping: Value) -> Value:
    return _view(context, mapping, lambda key: key)


@model(f"{_MAPPING}.values")
def _values(context: Context, mapping: Value) -> Value:
    return _view(context, mapping, lambda key: operators.subscript(context, mapping, key))


@model(f"{_MAPPING}.items")
def _items(context: Context, mapping: Value) -> Value:
    return _view(context, mapping, lambda key: (key, operators.subscript(context, mapping, key)))


@model(f"{_MUTABLE_MAPPING}.update", "collections.UserDict.__init__", changes=True)
def _update(context: Context, mapping: Value, source: Value = None, /, **keywords: Value) -> Value:
    fill(context, source, keywords, partial(set_by_method, context, mapping))
    return None


@model(f"{_MUTABLE_MAPPING}.setdefault")
def _set_default(context: Context, mapping: Value, key: Value, default: Value = None) -> Value:
    found = _look_up(context, mapping, key)
    if_missing(context, found, lambda: set_by_method(context, mapping, key, default))
    return or_default(context, found, default)


@model(f"{_MUTABLE_MAPPING}.pop")
def _pop(context: Context, mapping: Value, key: Value, default: Value = MISSING) -> Value:
    found = _look_up(context, mapping, key)
    if found is not MISSING:
        context.call(context.special(mapping, "__delitem__"), [key])
    return or_default(context, found, default)
