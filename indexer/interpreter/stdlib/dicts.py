"""Dicts and their kin."""

from collections.abc import Callable
from functools import partial

from indexer.interpreter import operators, trace
from indexer.interpreter.context import Context
from indexer.interpreter.guards import Guard
from indexer.interpreter.known import content_of, may_be_missing
from indexer.interpreter.models import attribute, define, model
from indexer.interpreter.stdlib.iteration import count_of
from indexer.interpreter.stdlib.lists import not_followed
from indexer.interpreter.values import (
    MISSING,
    Dict,
    Instance,
    Keywords,
    Partial,
    Stream,
    Unknown,
    Value,
    either,
    present,
)


def _both(*methods: str) -> list[str]:
    """A `UserDict` has these as a dict has. It derives its other methods from them."""
    return [f"{owner}.{method}" for owner in ("builtins.dict", "collections.UserDict") for method in methods]


def fill(context: Context, source: Value, keywords: Keywords, put: Callable[[Value, Value], None]) -> None:
    if source is not None:
        context.each_pair(source, put)
    for name, value in keywords.items():
        put(value if name == "**" else name, value)


def _make(type_name: str, context: Context, source: Value = None, /, **keywords: Value) -> Dict:
    made = context.new_dict()
    made.type_name = type_name
    fill(context, source, keywords, partial(context.put, made))
    return made


for _name in ("builtins.dict", "collections.UserDict", "collections.OrderedDict", "weakref.WeakValueDictionary"):
    define(_name, partial(_make, _name))
define("weakref.WeakKeyDictionary", partial(_make, "builtins.dict"))
# What is written to a chain of mappings lands in the first.
define("collections.ChainMap", not_followed)


@model("collections.defaultdict")
def _make_with_factory(context: Context, factory: Value = None, source: Value = None, /, **keywords: Value) -> Value:
    made = _make("collections.defaultdict", context, source, **keywords)
    made.factory = factory
    return made


@model("collections.defaultdict.__init__")
def _start_with_factory(
    context: Context, table: Dict, factory: Value = None, source: Value = None, /, **keywords: Value
) -> Value:
    table.factory = factory
    return _update(context, table, source, **keywords)


@model("types.MappingProxyType")
def _proxy(context: Context, mapping: Value) -> Value:
    return mapping


@attribute("collections.UserDict.data")
def _data(context: Context, table: Dict) -> Value:
    return table


@model("builtins.dict.__init__", "builtins.dict.update", changes=True)
def _update(context: Context, table: Dict, source: Value = None, /, **keywords: Value) -> Value:
    fill(context, source, keywords, partial(context.store, table))
    return None


@model("builtins.dict.__ior__")
def _update_in_place(context: Context, receiver: Value, source: Value) -> Value:
    if isinstance(table := content_of(receiver), Dict):
        _update(context, table, source)
    return receiver


@model(*_both("copy", "__or__"))
def _copy(context: Context, table: Dict, other: Value = None) -> Value:
    made = _make(table.type_name, context, table)
    made.factory = table.factory
    fill(context, other, {}, partial(context.put, made))
    return made


@model("builtins.dict.fromkeys")
def _from_keys(context: Context, cls: Value, keys: Value, value: Value = None) -> Value:
    made = context.new_dict()
    context.each(keys, lambda key: context.put(made, key, value))
    return made


@model(*_both("__getitem__"))
def _get_item(context: Context, receiver: Value, key: Value) -> Value:
    if not isinstance(table := content_of(receiver), Dict):
        return context.unknown(receiver)
    found = context.held(table, key)
    if not may_be_missing(found):
        return context.look_for(table, key) if context.attempts else found  # in a `try`, to take is to ask
    if isinstance(receiver, Instance) and isinstance(hook := context.special(receiver, "__missing__"), Partial):
        return context.call(hook, [key]) if found is MISSING else context.unknown()
    if table.factory is not None:
        return _from_factory(context, table, key, found)
    if found is MISSING:
        context.look_for(table, key)
    return or_default(context, found, within=table)


def _from_factory(context: Context, table: Dict, key: Value, found: Value) -> Value:
    made = context.call(table.factory, [])
    result = made if found is MISSING else either([made, present(found)])
    if isinstance(context.key_of(key), Unknown):
        context.open(table, "a key is only known at run time")
    else:
        context.put(table, key, made if table.gap else result)
    return result


def or_default(context: Context, found: Value, default: Value = MISSING, *, within: Value = None) -> Value:
    """The outcome of a lookup. With no default, a key that is not there raises."""
    if not may_be_missing(found):
        return found
    if default is not MISSING:
        return default if found is MISSING else either([present(found), default])
    if found is MISSING:
        return context.fail("KeyError", "the key is not there", within=within)
    context.may_raise()
    return present(found)


def if_missing(context: Context, found: Value, action: Callable[[], object]) -> None:
    if found is MISSING:
        action()
    elif may_be_missing(found):
        with context.perhaps(Guard()):
            action()


@model("builtins.dict.get")
def _get(context: Context, table: Dict, key: Value, default: Value = None) -> Value:
    return or_default(context, context.look_for(table, key), default)


@model(*_both("__setitem__"), changes=True)
def _set_item(context: Context, table: Dict, key: Value, value: Value) -> Value:
    context.store(table, key, value)
    return None


@model("builtins.dict.setdefault", changes=True)
def _set_default(context: Context, table: Dict, key: Value, default: Value = None) -> Value:
    found = context.held(table, key)
    if_missing(context, found, lambda: context.store(table, key, default))
    if not may_be_missing(found) and context.outlives_call(table):
        kept_out = trace.Store(context.now(), table, context.key_of(key), default, found, is_kept_out=True)
        context.trace.stores.append(kept_out)
    return or_default(context, found, default)


@model("builtins.dict.pop", *_both("__delitem__"), changes=True)
def _pop(context: Context, table: Dict, key: Value, default: Value = MISSING) -> Value:
    found = context.held(table, key)
    context.remove(table, key)
    return or_default(context, found, default, within=table)


@model(*_both("clear"))
def _clear(context: Context, table: Dict) -> Value:
    context.each(table, partial(context.remove, table))
    return None


@model("builtins.dict.popitem", changes=True)
def _pop_last(context: Context, table: Dict) -> Value:
    match context.pairs(table):
        case [*_, (key, value)]:
            context.remove(table, key)
            return key, value
    return not_followed(context, table)


@model("collections.OrderedDict.move_to_end")
def _move_to_end(context: Context, table: Dict, key: Value, last: Value = True) -> Value:
    table.is_ordered = False
    return None


@model(*_both("__contains__"))
def _contains(context: Context, table: Dict, key: Value) -> Value:
    return operators.compare(context, "in", key, table)


@model(*_both("__len__"))
def _length(context: Context, table: Dict) -> Value:
    return count_of(context.pairs(table))


@model(*_both("keys", "__iter__"))
def _keys(context: Context, table: Dict) -> Value:
    return Stream(partial(context.each, table), is_view=True, keys_of=table)


@model("builtins.dict.items")
def _items(context: Context, table: Dict) -> Value:
    return Stream(lambda consumer: context.hand_over(context.pairs(table), consumer), is_view=True)


@model("builtins.dict.values")
def _values(context: Context, table: Dict) -> Value:
    return Stream(lambda consumer: context.each_pair(table, lambda key, value: consumer(value)), is_view=True)
