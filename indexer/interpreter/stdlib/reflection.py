"""The built-in functions that ask about objects: their names, their attributes and their types."""

from functools import partial

from indexer.interpreter.context import Context
from indexer.interpreter.guards import Guard
from indexer.interpreter.hierarchy import (
    OBJECT,
    alternatives,
    ancestry,
    is_standard_class,
    is_subclass,
    outside_ancestors,
    standard_name,
    type_of,
)
from indexer.interpreter.known import (
    any_of,
    fingerprint,
    is_unclear,
    may_be_missing,
    primary,
    resolve_pending,
    sequence_items,
    text_of,
    unanimous,
    why_unknown,
)
from indexer.interpreter.models import attribute, define, define_attribute, model
from indexer.interpreter.values import (
    MISSING,
    Class,
    Dict,
    Either,
    External,
    Function,
    Gap,
    Instance,
    Module,
    Native,
    Partial,
    PendingName,
    Stream,
    Unknown,
    Value,
    either,
    present,
)

_PROTOCOLS = {
    "collections.abc.Callable": "__call__",
    "collections.abc.Iterable": "__iter__",
    "collections.abc.Sized": "__len__",
}


def _introspect(name: str, context: Context, owner: Value) -> Value:
    if isinstance(owner, External):
        module, _, short = owner.name.rpartition(".")
        if name == "__doc__":
            return Unknown()
        return module if name == "__module__" else short
    if isinstance(owner, Instance) and name in ("__module__", "__doc__"):
        return context.find_attribute(owner.of, name)
    if not isinstance(owner, Class | Function):
        return Unknown() if name == "__doc__" else MISSING
    module, doc = owner.scope.module.name, owner.definition.doc
    if name == "__doc__":  # whose white space we do not keep
        return doc if doc is None or "\n" not in doc else Unknown(prefix=doc[:1], truth=True)
    names = {"__name__": owner.target.rpartition(".")[2], "__qualname__": owner.target.removeprefix(f"{module}.")}
    return names.get(name, module)


for _name in ("__name__", "__qualname__", "__module__", "__doc__"):
    define_attribute(f"builtins.object.{_name}", partial(_introspect, _name))


@attribute("builtins.object.__dict__")
def _namespace(context: Context, owner: Value) -> Value:
    namespace = context.namespace_of(resolve_pending(owner))
    return context.unknown(owner) if namespace is None else namespace


@model("builtins.vars", "builtins.locals")
def _vars(context: Context, owner: Value = MISSING) -> Value:
    if owner is not MISSING:
        return _namespace(context, owner)
    if context.scope.kind != "function":
        return context.scope.names
    snapshot = context.new_dict(is_namespace=True)  # changing it leaves the variables as they are
    context.each_pair(context.scope.names, partial(context.put, snapshot))
    if context.frame and "super" in context.frame.function.definition.words.split():
        context.put(snapshot, "__class__", context.frame.function.scope.made)
    return snapshot


@model("builtins.eval")
def _value_of_name(context: Context, name: str, /) -> Value:
    """Text that is a plain name is looked up. No other text is followed."""
    for scope in (context.scope, context.scope.module.scope):
        if (found := context.read(scope.names, name)) is not MISSING:
            return present(found)
    return MISSING


@model("builtins.globals")
def _globals(context: Context) -> Value:
    return context.scope.module.scope.names


def _homes(owner: Value) -> list[Value]:
    """Where an object's attributes come from."""
    return [owner, *ancestry(owner.of)] if isinstance(owner, Instance) else ancestry(owner)


@model("builtins.dir")
def list_names(context: Context, owner: Value = MISSING) -> Value:
    owner = context.scope.module if owner is MISSING else resolve_pending(owner)
    if not isinstance(owner, Module | Class | Instance) or is_unclear(owner):
        return context.unknown(owner)
    names: list[Value] = []
    others = Gap("Python adds names of its own", item=Unknown(prefix="__"))
    for home in _homes(owner):
        if (namespace := context.namespace_of(home)) is not None:
            names += context.items(namespace)
        elif standard_name(home) not in ("abc.ABC", "typing.Generic"):
            others = Gap("a base is outside the tree")
    certain = sorted({name for name in names if isinstance(name, str)})
    return context.new_list([*certain, *(name for name in names if isinstance(name, Gap)), others])


def _verdict(verdict: bool | None, test: str, *args: Value) -> Value:
    if verdict is not None:
        return verdict
    reason = next((why_unknown(arg) for arg in args if is_unclear(arg)), "it depends on a base outside the tree")
    return Unknown(reason, guard=Guard((test, *map(fingerprint, args))))


def _is_instance(context: Context, value: Value, cls: Value) -> bool | None:
    if isinstance(value, Either):
        return unanimous(_is_instance(context, option, cls) for option in value.options)
    name = standard_name(cls)
    if isinstance(value, Unknown) and value.prefix:
        value = ""
    if isinstance(value, Class) and is_standard_class(cls):
        return name in ("builtins.type", OBJECT.name) or name in outside_ancestors(value.metaclass)
    if isinstance(value, Function) and name == f"builtins.{value.binding}method":
        return None  # it is one in its class's `__dict__`, and none once it has been looked up
    if name in _PROTOCOLS:
        return _has_special(context, value, _PROTOCOLS[name])
    if name == "collections.abc.Sequence" and not (is_unclear(value) or isinstance(value, Instance)):
        return isinstance(value, str | range) or sequence_items(value) is not None
    return is_subclass(type_of(value), cls)


def _has_special(context: Context, value: Value, method: str) -> bool | None:
    if isinstance(value, Function) and value.binding == "property":
        return False
    if method == "__call__" and (isinstance(value, Function | Partial | Native | Class) or is_standard_class(value)):
        return True
    if is_unclear(value) or isinstance(value, Stream):
        return None
    if isinstance(value, Dict | Module):
        return isinstance(value, Dict) and method != "__call__"
    found = context.special(value, method)
    if found is MISSING:
        return False
    return None if is_unclear(found) else True


@model("builtins.isinstance")
def _isinstance(context: Context, value: Value, types: Value) -> Value:
    value, options = resolve_pending(value), alternatives(resolve_pending(types))
    context.spend(len(options))
    return _verdict(any_of(_is_instance(context, value, cls) for cls in options), "isinstance", value, types)


@model("builtins.issubclass")
def _issubclass(context: Context, cls: Value, types: Value) -> Value:
    cls = resolve_pending(cls)
    if not (is_unclear(cls) or isinstance(cls, Class)):
        return context.fail("TypeError", "issubclass needs a class")
    return _verdict(is_subclass(cls, resolve_pending(types)), "issubclass", cls, types)


@model("builtins.callable")
def _callable(context: Context, value: Value) -> Value:
    return _verdict(_has_special(context, resolve_pending(value), "__call__"), "callable", value)


@model("builtins.getattr")
def _getattr(context: Context, owner: Value, name: Value, default: Value = MISSING) -> Value:
    if (text := text_of(name)) is None:
        context.overlay.unknown_attribute(owner, name)
        return context.unknown(name, owner, via="getattr")
    if default is MISSING:
        return context.attribute(owner, text)
    found = context.find_attribute(owner, text)
    if found is MISSING:
        return default
    if may_be_missing(found) or (isinstance(found, External) and is_unclear(owner)):
        return either([present(found), default])
    return found


@model("builtins.object.__getattribute__")
def _getattribute(context: Context, owner: Value, name: str) -> Value:
    found = context.find_attribute(owner, name, plainly=True)
    return context.fail("AttributeError", f"it has no {name}") if found is MISSING else present(found)


@model("builtins.hasattr")
def _hasattr(context: Context, owner: Value, name: Value) -> Value:
    owner, text = resolve_pending(owner), text_of(name)
    if text is None or is_unclear(owner):
        return _verdict(None, "hasattr", owner, name)
    if (found := context.find_attribute(owner, text)) is MISSING:
        return False
    tables = [context.namespace_of(home) for home in _homes(owner)]
    is_declared = any(table is not None and text in table for table in tables)
    is_guess = isinstance(found, Unknown | External) and not is_declared
    if may_be_missing(found) or isinstance(found, PendingName):  # it may be set before the next such test
        return Unknown(why_unknown(found), guard=Guard())
    return _verdict(None if is_guess else True, "hasattr", owner, name)


def _setattr(plainly: bool, context: Context, owner: Value, name: Value, value: Value = MISSING) -> Value:
    if (text := text_of(name)) is not None:
        context.set_attribute(owner, text, value, plainly=plainly)
    elif (namespace := context.namespace_of(primary(owner))) is not None:
        context.open(namespace, "an attribute is set under a name that is not known")
    return None


for _name in ("setattr", "delattr"):
    define(f"builtins.{_name}", partial(_setattr, False))
    define(f"builtins.object.__{_name}__", partial(_setattr, True))
