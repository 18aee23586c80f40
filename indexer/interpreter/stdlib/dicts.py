"""Dicts, and the standard classes that behave as one."""

from collections.abc import Callable
from functools import partial

from indexer.interpreter import operators
from indexer.interpreter.context import Context
from indexer.interpreter.guards import Guard
from indexer.interpreter.known import content_of, may_be_missing
from indexer.interpreter.models import attribute, define, model
from indexer.interpreter.stdlib.iteration import count_of
from indexer.interpreter.stdlib.lists import not_followed
from indexer.interpreter.trace import Store
from indexer.interpreter.values import (
    MISSING,
    Consumer,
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


def _of_dict_and_user_dict(*methods: str) -> list[str]:
    """Return the dotted names of methods that a `UserDict` has as a dict has. It derives its others from these."""
    names = [f"builtins.dict.{method}" for method in methods]
    return names + [f"collections.UserDict.{method}" for method in methods]


def fill(context: Context, source: Value, keywords: Keywords, put: Callable[[Value, Value], None]) -> None:
    """Call `put` with each key and value that `dict(source, **keywords)` would hold."""
    if source is not None:
        context.each_pair(source, put)
    for name, value in keywords.items():
        key = value if name == "**" else name  # the unknown keywords have unknown names too
        put(key, value)


def or_default(context: Context, found: Value, default: Value = MISSING, *, within: Value = None) -> Value:
    """Return what a search `found`, with the default in place of MISSING. With no default, that is a `KeyError`."""
    if not may_be_missing(found):
        return found
    if default is not MISSING:
        return default if found is MISSING else either([present(found), default])
    if found is MISSING:
        return context.fail("KeyError", "the key is not there", within=within)
    context.may_raise()
    return present(found)


def if_missing(context: Context, found: Value, action: Callable[[], object]) -> None:
    """Run an action if a search found nothing, and under a guard if it may have."""
    if found is MISSING:
        action()
    elif may_be_missing(found):
        with context.perhaps(Guard()):
            action()


def set_by_method(context: Context, mapping: Value, key: Value, value: Value) -> None:
    """Do `mapping[key] = value` through the mapping's own `__setitem__`."""
    context.call(context.special(mapping, "__setitem__"), [key, value])


# Making


def _new(type_name: str, context: Context, source: Value = None, /, **keywords: Value) -> Dict:
    table = context.new_dict()
    table.type_name = type_name
    fill(context, source, keywords, partial(context.put, table))
    return table


for _name in ("builtins.dict", "collections.UserDict", "collections.OrderedDict", "weakref.WeakValueDictionary"):
    define(_name, partial(_new, _name))
define("weakref.WeakKeyDictionary", partial(_new, "builtins.dict"))
# What is written to a chain of mappings lands in the first.
define("collections.ChainMap", not_followed)


@model("collections.defaultdict")
def _new_defaultdict(context: Context, factory: Value = None, source: Value = None, /, **keywords: Value) -> Value:
    table = _new("collections.defaultdict", context, source, **keywords)
    table.factory = factory
    return table


@model("collections.defaultdict.__init__")
def _init_defaultdict(
    context: Context, table: Dict, factory: Value = None, source: Value = None, /, **keywords: Value
) -> Value:
    table.factory = factory
    return _update(context, table, source, **keywords)


@model("types.MappingProxyType")
def _proxy(context: Context, mapping: Value) -> Value:
    return mapping


@model(*_of_dict_and_user_dict("copy", "__or__"))
def _copy(context: Context, table: Dict, other: Value = None) -> Value:
    copy = _new(table.type_name, context, table)
    copy.factory = table.factory
    fill(context, other, {}, partial(context.put, copy))
    return copy


@model("builtins.dict.fromkeys")
def _from_keys(context: Context, cls: Value, keys: Value, value: Value = None) -> Value:
    mapping = context.call(cls, [])
    if isinstance(mapping, Dict):
        context.each(keys, lambda key: context.put(mapping, key, value))
    else:
        context.each(keys, lambda key: set_by_method(context, mapping, key, value))
    return mapping


# Reading


@attribute("collections.UserDict.data")
def _data(context: Context, table: Dict) -> Value:
    return table


@model(*_of_dict_and_user_dict("__getitem__"))
def _get_item(context: Context, receiver: Value, key: Value) -> Value:
    table = content_of(receiver)
    if not isinstance(table, Dict):
        return context.unknown(receiver)
    found = context.held(table, key)
    if not may_be_missing(found):
        # Inside a `try`, taking an item is a way of asking whether it is there.
        return context.look_for(table, key) if context.attempts else found
    if isinstance(receiver, Instance):
        hook = context.special(receiver, "__missing__")
        if isinstance(hook, Partial):
            return context.call(hook, [key]) if found is MISSING else context.unknown()
    if table.factory is not None:
        return _get_or_make(context, table, key, found)
    if found is MISSING:
        context.look_for(table, key)
    return or_default(context, found, within=table)


def _get_or_make(context: Context, table: Dict, key: Value, found: Value) -> Value:
    """Return the item of a `defaultdict` for a key that may not be there, and keep it."""
    default = context.call(table.factory, [])
    result = default if found is MISSING else either([default, present(found)])
    if isinstance(context.key_of(key), Unknown):
        context.open(table, "a key is only known at run time")
    else:
        context.put(table, key, default if table.gap else result)
    return result


@model("builtins.dict.get")
def _get(context: Context, table: Dict, key: Value, default: Value = None) -> Value:
    return or_default(context, context.look_for(table, key), default)


@model(*_of_dict_and_user_dict("__contains__"))
def _contains(context: Context, table: Dict, key: Value) -> Value:
    return operators.compare(context, "in", key, table)


@model(*_of_dict_and_user_dict("__len__"))
def _length(context: Context, table: Dict) -> Value:
    return count_of(context.pairs(table))


@model(*_of_dict_and_user_dict("keys", "__iter__"))
def _keys(context: Context, table: Dict) -> Value:
    return Stream(partial(context.each, table), is_view=True, keys_of=table)


@model("builtins.dict.items")
def _items(context: Context, table: Dict) -> Value:
    return Stream(lambda consumer: context.hand_over(context.pairs(table), consumer), is_view=True)


@model("builtins.dict.values")
def _values(context: Context, table: Dict) -> Value:
    def produce(consumer: Consumer) -> None:
        context.each_pair(table, lambda key, value: consumer(value))

    return Stream(produce, is_view=True)


# Changing


@model(*_of_dict_and_user_dict("__setitem__"), changes=True)
def _set_item(context: Context, table: Dict, key: Value, value: Value) -> Value:
    context.store(table, key, value)
    return None


@model("builtins.dict.__init__", "builtins.dict.update", changes=True)
def _update(context: Context, table: Dict, source: Value = None, /, **keywords: Value) -> Value:
    fill(context, source, keywords, partial(context.store, table))
    return None


@model("builtins.dict.__ior__")
def _update_in_place(context: Context, receiver: Value, source: Value) -> Value:
    table = content_of(receiver)
    if isinstance(table, Dict):
        _update(context, table, source)
    return receiver


@model("builtins.dict.setdefault", changes=True)
def _set_default(context: Context, table: Dict, key: Value, default: Value = None) -> Value:
    found = context.held(table, key)
    if_missing(context, found, lambda: context.store(table, key, default))
    if not may_be_missing(found) and context.outlives_call(table):
        kept_out = Store(context.now(), table, context.key_of(key), default, found, is_kept_out=True)
        context.trace.stores.append(kept_out)
    return or_default(context, found, default)


@model("builtins.dict.pop", *_of_dict_and_user_dict("__delitem__"), changes=True)
def _pop(context: Context, table: Dict, key: Value, default: Value = MISSING) -> Value:
    found = context.held(table, key)
    context.remove(table, key)
    return or_default(context, found, default, within=table)


@model("builtins.dict.popitem", changes=True)
def _pop_last(context: Context, table: Dict) -> Value:
    match context.pairs(table):
        case [*_, (key, value)]:
            context.remove(table, key)
            return key, value
    return not_followed(context, table)


@model(*_of_dict_and_user_dict("clear"))
def _clear(context: Context, table: Dict) -> Value:
    context.each(table, partial(context.remove, table))
    return None


@model("collections.OrderedDict.move_to_end")
def _move_to_end(context: Context, table: Dict, key: Value, last: Value = True) -> Value:
    table.is_ordered = False
    return None
