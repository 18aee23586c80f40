"""The built-in functions that ask about objects: their names, their attributes and their types."""

from functools import partial

from indexer.interpreter.context import Context
from indexer.interpreter.guards import Guard
from indexer.interpreter.hierarchy import (
    OBJECT,
    TYPE,
    alternatives,
    ancestry,
    is_standard_class,
    is_subclass,
    outside_ancestors,
    standard_name,
    type_of,
)
from indexer.interpreter.known import (
    fingerprint,
    is_unclear,
    may_be_missing,
    primary,
    resolve_pending,
    text_of,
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
    List,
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
from indexer.interpreter.verdicts import any_of, unanimous

# The abstract classes that any object with the method is an instance of.
_METHOD_BY_PROTOCOL = {
    "collections.abc.Callable": "__call__",
    "collections.abc.Iterable": "__iter__",
    "collections.abc.Sized": "__len__",
}


def _test_result(verdict: bool | None, test: str, *args: Value) -> Value:
    """Return a verdict or, if there is none, an unknown whose guard is that of the same test anywhere else."""
    if verdict is not None:
        return verdict
    reasons = (why_unknown(arg) for arg in args if is_unclear(arg))
    reason = next(reasons, "it depends on a base outside the tree")
    return Unknown(reason, guard=Guard((test, *map(fingerprint, args))))


# Names and namespaces


def _describing_attribute(name: str, context: Context, owner: Value) -> Value:
    """Return an object's `__name__`, `__qualname__`, `__module__` or `__doc__`."""
    if isinstance(owner, Instance) and name in ("__module__", "__doc__"):
        return context.find_attribute(owner.of, name)
    if name == "__doc__":
        return _docstring(owner)
    if isinstance(owner, External):
        module, _, short_name = owner.name.rpartition(".")
        return module if name == "__module__" else short_name
    if not isinstance(owner, (Class, Function)):
        return MISSING
    module = owner.scope.module.name
    if name == "__name__":
        return owner.target.rpartition(".")[2]
    if name == "__qualname__":
        return owner.target.removeprefix(f"{module}.")
    return module


def _docstring(owner: Value) -> Value:
    if not isinstance(owner, (Class, Function)):
        return Unknown()
    doc = owner.definition.doc
    if doc is not None and "\n" in doc:
        return Unknown(prefix=doc[:1], truth=True)  # the facts do not keep its white space
    return doc


for _name in ("__name__", "__qualname__", "__module__", "__doc__"):
    define_attribute(f"builtins.object.{_name}", partial(_describing_attribute, _name))


@attribute("builtins.object.__dict__")
def _namespace(context: Context, owner: Value) -> Value:
    table = context.namespace_of(resolve_pending(owner))
    return context.unknown(owner) if table is None else table


@model("builtins.vars", "builtins.locals")
def _vars(context: Context, owner: Value = MISSING) -> Value:
    if owner is not MISSING:
        return _namespace(context, owner)
    if context.scope.kind != "function":
        return context.scope.names
    snapshot = context.new_dict(is_namespace=True)  # changing it leaves the variables as they are
    context.each_pair(context.scope.names, partial(context.put, snapshot))
    # Python gives a method that mentions `super` this hidden variable.
    if context.frame and "super" in context.frame.function.definition.words.split():
        context.put(snapshot, "__class__", context.frame.function.scope.made)
    return snapshot


@model("builtins.globals")
def _globals(context: Context) -> Value:
    return context.scope.module.scope.names


@model("builtins.eval")
def _value_of_name(context: Context, name: str, /) -> Value:
    """Text that is a plain name is looked up. No other text is followed."""
    for scope in (context.scope, context.scope.module.scope):
        found = context.read(scope.names, name)
        if found is not MISSING:
            return present(found)
    return MISSING


def _attribute_holders(owner: Value) -> list[Value]:
    """Return the object, and the classes that it gets attributes from."""
    return [owner, *ancestry(owner.of)] if isinstance(owner, Instance) else ancestry(owner)


@model("builtins.dir")
def list_names(context: Context, owner: Value = MISSING) -> Value:
    """Return what `dir` gives: the certain names in order, and then gaps for the others."""
    owner = context.scope.module if owner is MISSING else context.look_into(resolve_pending(owner))
    if not isinstance(owner, (Module, Class, Instance)) or is_unclear(owner):
        return context.unknown(owner)
    names: list[Value] = []
    rest = Gap("Python adds names of its own", item=Unknown(prefix="__"))
    for holder in _attribute_holders(owner):
        table = context.namespace_of(holder)
        if table is not None:
            names += context.items(table)
        elif standard_name(holder) not in ("abc.ABC", "typing.Generic"):  # which have no public names
            rest = Gap("a base is outside the tree")
    certain = sorted({name for name in names if isinstance(name, str)})
    uncertain = [name for name in names if isinstance(name, Gap)]
    return context.new_list([*certain, *uncertain, rest])


# Types


@model("builtins.isinstance")
def _isinstance(context: Context, value: Value, types: Value) -> Value:
    value = resolve_pending(value)
    classes = alternatives(resolve_pending(types))
    context.spend(len(classes))
    verdict = any_of(_is_instance(context, value, cls) for cls in classes)
    return _test_result(verdict, "isinstance", value, types)


def _is_instance(context: Context, value: Value, cls: Value) -> bool | None:
    if isinstance(value, Either):
        return unanimous(_is_instance(context, option, cls) for option in value.options)
    name = standard_name(cls)
    if isinstance(value, Unknown) and value.prefix:
        value = ""  # it is text, and any text gives the same answer
    if isinstance(value, Class) and is_standard_class(cls):
        return name in (TYPE.name, OBJECT.name) or name in outside_ancestors(value.metaclass)
    if isinstance(value, Function) and name == f"builtins.{value.binding}method":
        return None  # a `classmethod` is one in its class's `__dict__`, and none once it has been looked up
    if name in _METHOD_BY_PROTOCOL:
        return _has_special_method(context, value, _METHOD_BY_PROTOCOL[name])
    if name == "collections.abc.Sequence" and not (is_unclear(value) or isinstance(value, Instance)):
        return isinstance(value, (str, range, tuple, List))
    return is_subclass(type_of(value), cls)


def _has_special_method(context: Context, value: Value, method: str) -> bool | None:
    """Return whether an object's type has `__call__`, `__iter__` or `__len__`."""
    if isinstance(value, Function) and value.binding == "property":
        return False
    if method == "__call__" and (isinstance(value, (Function, Partial, Native, Class)) or is_standard_class(value)):
        return True
    if is_unclear(value) or isinstance(value, Stream):
        return None
    if isinstance(value, Module):
        return False
    if isinstance(value, Dict):
        return method != "__call__"
    found = context.special(value, method)
    if found is MISSING:
        return False
    return None if is_unclear(found) else True


@model("builtins.issubclass")
def _issubclass(context: Context, cls: Value, types: Value) -> Value:
    cls = resolve_pending(cls)
    if not (is_unclear(cls) or isinstance(cls, Class)):
        return context.fail("TypeError", "issubclass needs a class")
    return _test_result(is_subclass(cls, resolve_pending(types)), "issubclass", cls, types)


@model("builtins.callable")
def _callable(context: Context, value: Value) -> Value:
    verdict = _has_special_method(context, resolve_pending(value), "__call__")
    return _test_result(verdict, "callable", value)


# Attributes by name


@model("builtins.getattr")
def _getattr(context: Context, owner: Value, name: Value, default: Value = MISSING) -> Value:
    text = text_of(name)
    if text is None:
        context.overlay.unknown_attribute(owner, name)
        return context.unknown(name, owner, via="getattr")
    if default is MISSING:
        found = context.attribute(owner, text)
        # A module whose members were listed has been read. So must these be, to tell what each of them is.
        return context.look_into(found) if context.is_looked_into(owner) else found
    found = context.find_attribute(owner, text)
    if found is MISSING:
        return default
    is_guess = isinstance(found, External) and is_unclear(owner)  # an outside name seems to have every attribute
    if may_be_missing(found) or is_guess:
        return either([present(found), default])
    return found


@model("builtins.object.__getattribute__")
def _getattribute(context: Context, owner: Value, name: str) -> Value:
    found = context.find_attribute(owner, name, plainly=True)
    if found is MISSING:
        return context.fail("AttributeError", f"it has no {name}")
    return present(found)


@model("builtins.hasattr")
def _hasattr(context: Context, owner: Value, name: Value) -> Value:
    owner = resolve_pending(owner)
    text = text_of(name)
    if text is None or is_unclear(owner):
        return _test_result(None, "hasattr", owner, name)
    found = context.find_attribute(owner, text)
    if found is MISSING:
        return False
    tables = [context.namespace_of(holder) for holder in _attribute_holders(owner)]
    if may_be_missing(found) or isinstance(found, PendingName):
        return Unknown(why_unknown(found), guard=Guard())  # a guard of its own: it may be set before the next such test
    is_declared = any(table is not None and text in table for table in tables)
    if isinstance(found, (Unknown, External)) and not is_declared:
        return _test_result(None, "hasattr", owner, name)
    return True


def _setattr(plainly: bool, context: Context, owner: Value, name: Value, value: Value = MISSING) -> Value:
    """Do `setattr` or, with no value, `delattr`."""
    text = text_of(name)
    if text is not None:
        context.set_attribute(owner, text, value, plainly=plainly)
        return None
    table = context.namespace_of(primary(owner))
    if table is not None:
        context.open(table, "an attribute is set under a name that is not known")
    return None


for _name in ("setattr", "delattr"):
    define(f"builtins.{_name}", partial(_setattr, False))
    define(f"builtins.object.__{_name}__", partial(_setattr, True))
