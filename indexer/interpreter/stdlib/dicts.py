"""Dicts and their kin, and the methods that the abstract mappings derive from a few basic ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from indexer.interpreter import operators, trace
from indexer.interpreter.attributes import may_be_missing
from indexer.interpreter.context import ATTRIBUTES, MODELS, Context, argument, model
from indexer.interpreter.guards import Guard
from indexer.interpreter.known import content_of, has_gap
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

_Method = Callable[[Context, Dict, list[Value], Keywords], Value]
"""It is given the table, and the arguments with the receiver first."""
_DICT, _USER_DICT = "builtins.dict", "collections.UserDict"
_MAPPING, _MUTABLE = "collections.abc.Mapping", "collections.abc.MutableMapping"


def _method(*names: str, least: int = 1, types: tuple[str, ...] = (_DICT,)) -> Callable[[_Method], _Method]:
    def add(method: _Method) -> _Method:
        def run(context: Context, args: list[Value], keywords: Keywords) -> Value:
            if len(args) >= least and isinstance(table := content_of(args[0]), Dict):
                return method(context, table, args, keywords)
            return context.unknown(*args)

        MODELS.update({f"{owner}.{name}": run for owner in types for name in names})
        return method

    return add


def _fill(context: Context, sources: list[Value], keywords: Keywords, put: Callable[[Value, Value], object]) -> None:
    def consumer(key: Value, value: Value) -> None:
        put(key, value)

    for source in sources[:1]:
        if source is not None:
            context.each_pair(source, consumer)
    for name, value in keywords.items():
        put(value if name == "**" else name, value)


def _make(type_name: str, context: Context, args: list[Value], keywords: Keywords) -> Value:
    made = context.new_dict()
    made.type_name = type_name
    if type_name == "collections.defaultdict" and args:
        made.factory, args = args[0], args[1:]
    _fill(context, args, keywords, partial(context.put, made))
    return made


for _name in (_DICT, _USER_DICT, "collections.OrderedDict", "collections.defaultdict", "weakref.WeakValueDictionary"):
    MODELS[_name] = partial(_make, _name)
MODELS["weakref.WeakKeyDictionary"] = MODELS[_DICT]
MODELS["types.MappingProxyType"] = lambda context, args, keywords: argument(args, keywords, 0, "mapping")
ATTRIBUTES[f"{_USER_DICT}.data"] = lambda context, owner: content_of(owner)
_BOTH = (_DICT, _USER_DICT)


@_method("__init__", "update")
def _update(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    _fill(context, args[1:], keywords, partial(context.store, table))
    return None


@_method("__ior__")
def _update_in_place(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    _update(context, table, args, keywords)
    return args[0]


@_method("__init__", types=("collections.defaultdict",))
def _start_with_factory(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    table.factory = argument(args, {}, 1, "")
    return _update(context, table, args[1:], keywords)


@_method("copy", "__or__", types=_BOTH)
def _copy(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    made = replace(context.new_dict(), type_name=table.type_name, factory=table.factory)
    for source in (table, *args[1:]):
        _fill(context, [source], {}, partial(context.put, made))
    return made


@model(f"{_DICT}.fromkeys")
def _from_keys(context: Context, args: list[Value], keywords: Keywords) -> Value:
    made = context.new_dict()
    context.each(argument(args, {}, 1, ""), lambda key: context.put(made, key, argument(args, {}, 2, "")))
    return made


@_method("__getitem__", least=2, types=_BOTH)
def _get_item(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    found = context.held(table, args[1])
    if not may_be_missing(found):
        return found
    if isinstance(args[0], Instance) and isinstance(hook := context.special(args[0], "__missing__"), Partial):
        return context.call(hook, args[1:2]) if found is MISSING else context.unknown()
    if table.factory is not None and not isinstance(context.key_of(args[1]), Unknown):
        if found is not MISSING and not table.gap:
            return either([present(found), context.call(table.factory, [])])
        context.write(table, context.key_of(args[1]), made := context.call(table.factory, []))
        return made if found is MISSING else either([made, present(found)])
    if found is not MISSING:
        context.may_raise()
        return present(found)
    context.look_for(table, args[1])
    return context.fail("KeyError", "the key is not there", within=table)


@_method("get", least=2)
def _get(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    return _or_default(context.look_for(table, args[1]), argument(args, keywords, 2, "default"))


def _or_default(found: Value, default: Value) -> Value:
    return default if found is MISSING else either([present(found), default]) if may_be_missing(found) else found


@_method("__setitem__", least=3, types=_BOTH)
def _set_item(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    context.store(table, args[1], args[2])
    return None


@_method("setdefault", least=2)
def _set_default(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    found, value = context.held(table, args[1]), argument(args, keywords, 2, "default")
    if may_be_missing(found):
        with context.perhaps(*([] if found is MISSING else [Guard()])):
            context.store(table, args[1], value)
    elif context.outlives_call(table):
        context.trace.stores.append(trace.Store(context.now(), table, context.key_of(args[1]), value, found, True))
    return _or_default(found, value)


@_method("pop", least=2)
@_method("__delitem__", least=2, types=_BOTH)
def _pop(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    found = context.held(table, args[1])
    context.remove(table, args[1])
    if args[2:]:
        return _or_default(found, args[2])
    if may_be_missing(found):
        context.may_raise()
    return context.fail("KeyError", "the key is not there", within=table) if found is MISSING else present(found)


@_method("clear", types=_BOTH)
def _clear(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    context.each(table, partial(context.remove, table))
    return None


@_method("popitem", "move_to_end", types=_BOTH)
def _not_followed(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    context.distrust(table, "the dict is changed in a way that is not followed")
    return Unknown()


@_method("__contains__", least=2, types=_BOTH)
def _contains(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    return operators.compare(context, "in", args[1], table)


@_method("__len__", types=_BOTH)
def _length(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    return Unknown("how many items it has is not known") if has_gap(pairs := context.pairs(table)) else len(pairs)


@_method("keys", "__iter__", types=_BOTH)
def _keys(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    return Stream(partial(context.each, table), is_view=True, keys_of=table)


@_method("items")
def _items(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    return Stream(lambda consumer: context.hand_over(context.pairs(table), consumer), is_view=True)


@_method("values")
def _values(context: Context, table: Dict, args: list[Value], keywords: Keywords) -> Value:
    return Stream(lambda consumer: context.each_pair(table, lambda key, value: consumer(value)), is_view=True)


def _through_item(context: Context, args: list[Value]) -> Value:
    """What `mapping[key]` gives, with MISSING for a KeyError."""
    if len(args) < 2:
        return Unknown()
    return context.catching("KeyError", lambda: operators.subscript(context, args[0], args[1]))


@model(f"{_MAPPING}.get")
def _derived_get(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return _or_default(_through_item(context, args), argument(args, keywords, 2, "default"))


@model(f"{_MAPPING}.__contains__")
def _derived_contains(context: Context, args: list[Value], keywords: Keywords) -> Value:
    found = _through_item(context, args)
    return False if found is MISSING else Unknown() if may_be_missing(found) else True


def _derived_view(name: str, context: Context, args: list[Value], keywords: Keywords) -> Value:
    def visit(consumer: Consumer, key: Value) -> None:
        value = None if name == "keys" else operators.subscript(context, args[0], key)
        consumer(key if name == "keys" else value if name == "values" else (key, value))

    return Stream(lambda consumer: context.each(args[0], partial(visit, consumer)), is_view=True)


MODELS.update({f"{_MAPPING}.{name}": partial(_derived_view, name) for name in ("keys", "values", "items")})


@model(f"{_MUTABLE}.update", f"{_USER_DICT}.__init__")
def _derived_update(context: Context, args: list[Value], keywords: Keywords) -> Value:
    setter = context.special(args[0], "__setitem__")
    _fill(context, args[1:], keywords, lambda key, value: context.call(setter, [key, value]))
    return None


@model(f"{_MUTABLE}.setdefault")
def _derived_set_default(context: Context, args: list[Value], keywords: Keywords) -> Value:
    found, value = _through_item(context, args), argument(args, keywords, 2, "default")
    if may_be_missing(found):
        with context.perhaps(*([] if found is MISSING else [Guard()])):
            context.call(context.special(args[0], "__setitem__"), [args[1], value])
    return _or_default(found, value)


@model(f"{_MUTABLE}.pop")
def _derived_pop(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if (found := _through_item(context, args)) is not MISSING:
        context.call(context.special(args[0], "__delitem__"), args[1:2])
    if args[2:]:
        return _or_default(found, args[2])
    return context.fail("KeyError", "the key is not there") if found is MISSING else present(found)
