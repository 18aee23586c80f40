"""`object`, `type`, `super`, and the built-in functions that ask about objects."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from indexer.interpreter.attributes import may_be_missing
from indexer.interpreter.context import ATTRIBUTES, MODELS, Context, argument, model
from indexer.interpreter.guards import Guard
from indexer.interpreter.hierarchy import (
    OBJECT,
    TYPE,
    ancestry,
    bases_of,
    is_fully_read,
    is_standard_class,
    is_subclass,
    metaclass_for,
    outside_ancestors,
    standard_name,
    type_of,
)
from indexer.interpreter.known import content_of, fingerprint, is_unclear, listed, primary, settled, text_of, why
from indexer.interpreter.printing import formatted
from indexer.interpreter.values import (
    MISSING,
    Class,
    Dict,
    Either,
    External,
    Function,
    Gap,
    Instance,
    Keywords,
    Module,
    Native,
    Partial,
    Stream,
    Super,
    Unknown,
    Value,
    either,
    present,
)

_CONTAINERS = {"builtins.dict", "collections.UserDict", "builtins.list", "builtins.set"}
_CONSTANTS = {"builtins.str", "builtins.int", "builtins.float", "builtins.tuple", "builtins.frozenset"}
_PROTOCOLS = {"Callable": "__call__", "Iterable": "__iter__", "Sized": "__len__"}


def _first(args: list[Value]) -> Value:
    return settled(args[0]) if args else Unknown()


@model("builtins.object.__new__")
def _new(context: Context, args: list[Value], keywords: Keywords) -> Value:
    cls = _first(args)
    if len(args) == 4 and isinstance(args[3], Dict) and not is_fully_read(cls):  # a metaclass with an unread base
        return _new_class(context, args, keywords)
    instance = Instance(cls, args[1:], keywords, context.new_dict(is_namespace=True))
    for name in sorted(outside_ancestors(cls) & (_CONTAINERS | _CONSTANTS)):
        instance.content = context.call(External(name), args[1:2] if name in _CONSTANTS else [])
    if isinstance(cls, Class):
        cls.first_instance = cls.first_instance or instance
    return instance


@model("builtins.object.__init__")
def _start(context: Context, args: list[Value], keywords: Keywords) -> Value:
    """A constructor that we do not read is taken to keep its keywords as attributes, and may set any others."""
    if isinstance(instance := _first(args), Instance) and not is_fully_read(instance.of):
        for name, value in keywords.items():
            context.write(instance.attributes, name, value)
        instance.attributes.gap = Gap("it may be set by a base outside the tree")
    return None


@model("builtins.type.__new__")
def _new_class(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if len(args) == 4 and (name := text_of(args[1])) and isinstance(namespace := content_of(args[3]), Dict):
        bases = context.items(args[2])
        return context.make_class(metaclass_for(args[0], bases), name, bases, namespace, keywords)
    return context.unknown(*args)


@model("builtins.type.__call__")
def _instantiate(context: Context, args: list[Value], keywords: Keywords) -> Value:
    cls = _first(args)
    made = context.call(context.find_attribute(cls, "__new__", plainly=True), args, keywords)
    if isinstance(made, Instance | Class) and is_subclass(type_of(made), cls):
        context.call(context.special(made, "__init__"), args[1:], keywords)
    return made


@model("builtins.type")
def _type(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if len(args) == 1:
        return context.unknown(args[0], via="type") if isinstance(cls := type_of(_first(args)), Unknown) else cls
    made = _new_class(context, [TYPE, *args], keywords)
    if isinstance(made, Class) and made.metaclass != TYPE:
        context.call(context.special(made, "__init__"), args, keywords)
    return made


@model("abc.ABCMeta")
def _abstract_type(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return _new_class(context, [External("abc.ABCMeta"), *args], keywords)


@model("abc.ABCMeta.register")
def _virtual_subclass(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if isinstance(args[0], Class):
        args[0].generated["(virtual subclasses)"] = True
    return args[-1]


for _name in ("builtins.object.__init_subclass__", "builtins.type.__init__", "builtins.print"):
    MODELS[_name] = lambda context, args, keywords: None
for _name in ("typing.final", "typing.override", "typing.cast", "typing.runtime_checkable", "typing.no_type_check"):
    MODELS[_name] = lambda context, args, keywords: args[-1] if args else MISSING
MODELS["builtins.type.__subclasses__"] = lambda context, args, keywords: (
    context.new_list(context.items(args[0].subclasses)) if isinstance(args[0], Class) else Unknown()
)
MODELS["builtins.type.mro"] = lambda context, args, keywords: context.new_list(list(_order(args[0])))
MODELS["builtins.BaseException.__str__"] = lambda context, args, keywords: _message(context, args[0])
MODELS["builtins.BaseException.__init__"] = lambda context, args, keywords: _keep_arguments(args)
MODELS["builtins.slice"] = lambda context, args, keywords: slice(*args) if 0 < len(args) < 4 else MISSING
ATTRIBUTES["typing.TYPE_CHECKING"] = ATTRIBUTES["typing_extensions.TYPE_CHECKING"] = lambda context, owner: False
ATTRIBUTES["builtins.object.__class__"] = lambda context, owner: type_of(owner)
ATTRIBUTES["builtins.object.__dict__"] = lambda context, owner: _namespace(context, owner)
ATTRIBUTES["builtins.type.__mro__"] = lambda context, owner: _order(owner)
ATTRIBUTES["builtins.BaseException.args"] = lambda context, owner: tuple(getattr(owner, "args", [Gap()]))
ATTRIBUTES["builtins.type.__bases__"] = lambda context, owner: (
    tuple(bases_of(owner)) or (OBJECT,) if isinstance(owner, Class) else Unknown()
)
ATTRIBUTES["types.MethodType.__self__"] = lambda context, owner: owner.args[0] if isinstance(owner, Partial) else None
ATTRIBUTES["types.MethodType.__func__"] = lambda context, owner: getattr(owner, "function", None)
ATTRIBUTES["types.FunctionType.__func__"] = lambda context, owner: (
    owner if isinstance(owner, Function) and owner.binding in ("static", "class") else MISSING
)


def _keep_arguments(args: list[Value]) -> None:
    if isinstance(args[0], Instance):
        args[0].args = args[1:]


def _message(context: Context, error: Value) -> Value:
    is_plain = (
        isinstance(error, Instance)
        and len(error.args) == 1
        and not is_subclass(error.of, External("builtins.KeyError"))
    )
    return formatted(context, error.args[0], "s") if is_plain and isinstance(error, Instance) else Unknown()


def _order(cls: Value) -> tuple[Value, ...]:
    is_whole = all(isinstance(base, Class) or base == External("abc.ABC") for base in ancestry(cls))
    return (*ancestry(cls), *([] if is_whole else [Gap("a base is outside the tree")]), OBJECT)


def _introspect(name: str, context: Context, owner: Value) -> Value:
    if isinstance(owner, External):
        module, _, short = owner.name.rpartition(".")
        return module if name == "__module__" else Unknown() if name == "__doc__" else short
    if isinstance(owner, Instance) and name in ("__module__", "__doc__"):
        return context.find_attribute(owner.of, name)
    if not isinstance(owner, Class | Function):
        return MISSING
    module, doc = owner.scope.module.name, owner.definition.doc
    if name == "__doc__":  # whose white space we do not keep
        return doc if doc is None or "\n" not in doc else Unknown(prefix=doc[:1], truth=True)
    facts = {"__name__": owner.target.rpartition(".")[2], "__qualname__": owner.target.removeprefix(f"{module}.")}
    return facts.get(name, module)


for _name in ("__name__", "__qualname__", "__module__", "__doc__"):
    ATTRIBUTES[f"builtins.object.{_name}"] = partial(_introspect, _name)


def _namespace(context: Context, owner: Value) -> Value:
    if isinstance(owner, Function) and owner.attributes is None:
        owner.attributes = context.new_dict(is_namespace=True)
    if isinstance(owner, Class | Module):
        return owner.scope.names
    return (
        owner.attributes if isinstance(owner, Instance | Function) and not is_unclear(owner) else context.unknown(owner)
    )


MODELS["builtins.vars"] = lambda context, args, keywords: (
    _namespace(context, _first(args)) if args else context.scope.names
)
MODELS["builtins.locals"] = lambda context, args, keywords: context.scope.names
MODELS["builtins.globals"] = lambda context, args, keywords: context.scope.module.scope.names


@model("builtins.dir")
def _dir(context: Context, args: list[Value], keywords: Keywords) -> Value:
    owner = _first(args) if args else context.scope.module
    if not isinstance(owner, Module | Class | Instance) or is_unclear(owner):
        return context.unknown(owner)
    homes = [owner, *ancestry(owner.of)] if isinstance(owner, Instance) else ancestry(owner)
    names = [name for home in homes if not is_unclear(home) for name in context.items(_namespace(context, home))]
    certain = sorted({name for name in names if isinstance(name, str)})
    others = Gap("Python adds names of its own", item=Unknown(prefix="__"))
    is_whole = isinstance(owner, Module) or all(is_standard_class(home) for home in homes if is_unclear(home))
    return context.new_list(
        [*certain, *(name for name in names if isinstance(name, Gap)), others if is_whole else Gap()]
    )


@model("builtins.super")
def _super(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if len(args) == 2:
        return Super(args[0], args[1]) if isinstance(args[0], Class) and not is_unclear(args[1]) else context.unknown()
    frame = context.frame
    cls = frame.function.scope.made if frame else None
    return (
        Super(cls, frame.args[0])
        if frame and cls and frame.args and not is_unclear(frame.args[0])
        else context.unknown()
    )


def _verdict(verdict: bool | None, test: str, args: list[Value]) -> Value:
    reason = next((why(arg) for arg in args if is_unclear(arg)), "it depends on a base outside the tree")
    return Unknown(reason, guard=Guard((test, *map(fingerprint, args)))) if verdict is None else verdict


def is_instance(context: Context, value: Value, types: Value) -> bool | None:
    if isinstance(value, Either) or isinstance(types, tuple):
        if isinstance(value, Either):
            verdicts = {is_instance(context, option, types) for option in value.options}
            return verdicts.pop() if len(verdicts) == 1 else None
        verdicts = {is_instance(context, value, option) for option in listed(types) or ()}
        return True if True in verdicts else None if None in verdicts else False
    name = standard_name(types)
    if isinstance(value, Unknown) and value.prefix:
        value = ""
    if isinstance(value, Class) and is_standard_class(types):
        return name in ("builtins.type", OBJECT.name) or name in outside_ancestors(value.metaclass)
    if name.startswith("collections.abc.") and not is_unclear(value):
        if (method := _PROTOCOLS.get(name.rpartition(".")[2])) and not isinstance(value, Stream):
            return _has(context, value, method)
        if name.endswith(".Sequence") and not isinstance(value, Instance):
            return isinstance(value, str) or listed(value) is not None
    return is_subclass(type_of(value), types)


def _has(context: Context, value: Value, method: str) -> bool | None:
    if isinstance(value, Function | Partial | Native | Class) and method == "__call__":
        return True
    if isinstance(value, Dict | Module) or is_unclear(value):
        return None if is_unclear(value) else isinstance(value, Dict) and method != "__call__"
    found = context.special(value, method)
    return False if found is MISSING else None if is_unclear(found) else True


@model("builtins.isinstance")
def _isinstance(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return _verdict(is_instance(context, _first(args), _first(args[1:])), "isinstance", args)


@model("builtins.issubclass")
def _issubclass(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if not (is_unclear(cls := _first(args)) or isinstance(cls, Class)):
        return context.fail("TypeError", "issubclass needs a class")
    return _verdict(is_subclass(cls, _first(args[1:])), "issubclass", args)


@model("builtins.callable")
def _callable(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return _verdict(
        True if is_standard_class(_first(args)) else _has(context, _first(args), "__call__"), "callable", args
    )


def _get(plainly: bool, context: Context, args: list[Value], keywords: Keywords) -> Value:
    owner, name = _first(args), _first(args[1:])
    if (text := text_of(name)) is None:
        context.overlay.unknown_attribute(owner, name)
        return context.unknown(name, owner, via="getattr")
    if len(args) < 3 and not plainly:
        return context.attribute(owner, text)
    found = context.find_attribute(owner, text, plainly=plainly)
    if args[2:] and (may_be_missing(found) or (isinstance(found, External) and is_unclear(owner))):
        return args[2] if found is MISSING else either([present(found), args[2]])
    return context.fail("AttributeError", f"it has no {text}") if found is MISSING else present(found)


MODELS["builtins.getattr"] = partial(_get, False)
MODELS["builtins.object.__getattribute__"] = partial(_get, True)


@model("builtins.hasattr")
def _hasattr(context: Context, args: list[Value], keywords: Keywords) -> Value:
    owner, name = _first(args), text_of(_first(args[1:]))
    if name is None or is_unclear(owner):
        return _verdict(None, "hasattr", args)
    found = context.find_attribute(owner, name)
    is_doubtful = may_be_missing(found) or (isinstance(found, Unknown) and not _is_declared(owner, name))
    return False if found is MISSING else _verdict(None if is_doubtful else True, "hasattr", args)


def _is_declared(owner: Value, name: str) -> bool:
    homes = [owner, *ancestry(owner.of)] if isinstance(owner, Instance) else ancestry(owner)
    tables = (
        home.attributes if isinstance(home, Instance) else getattr(getattr(home, "scope", 0), "names", ())
        for home in homes
    )
    return any(name in table for table in tables)


def _set(plainly: bool, context: Context, args: list[Value], keywords: Keywords) -> Value:
    owner, value = primary(_first(args)), argument(args, {}, 2, "", MISSING)
    if (name := text_of(_first(args[1:]))) is not None:
        context.set_attribute(owner, name, value, plainly=plainly)
    elif isinstance(namespace := _namespace(context, owner), Dict):
        context.open(namespace, "an attribute is set under a name that is not known")
    return None


for _name in ("setattr", "delattr"):
    MODELS[f"builtins.{_name}"], MODELS[f"builtins.object.__{_name}__"] = partial(_set, False), partial(_set, True)


def _rebinding(binding: str) -> Callable[[Context, list[Value], Keywords], Value]:
    def rebind(context: Context, args: list[Value], keywords: Keywords) -> Value:
        function = argument(args, keywords, 0, "fget")
        if isinstance(function, Function):
            return replace(function, binding=binding, setter=argument(args, keywords, 1, "fset"))
        if isinstance(function, Native):
            return replace(function, binding=binding)
        return function if binding == "static" else MISSING

    return rebind


for _binding, _names in {
    "static": ("builtins.staticmethod", "abc.abstractstaticmethod"),
    "class": ("builtins.classmethod", "abc.abstractclassmethod"),
    "property": ("builtins.property", "abc.abstractproperty"),
}.items():
    MODELS.update(dict.fromkeys(_names, _rebinding(_binding)))
MODELS["types.FunctionType.setter"] = lambda context, args, keywords: (
    replace(args[0], setter=args[-1]) if isinstance(args[0], Function) else Unknown()
)
MODELS["types.FunctionType.deleter"] = lambda context, args, keywords: args[0]


@model("abc.abstractmethod")
def _abstract(context: Context, args: list[Value], keywords: Keywords) -> Value:
    context.set_attribute(_first(args), "__isabstractmethod__", True)
    return _first(args)


@model("types.SimpleNamespace")
def _simple_namespace(context: Context, args: list[Value], keywords: Keywords) -> Value:
    made = Instance(External("types.SimpleNamespace"), args, keywords, context.new_dict(is_namespace=True))
    made.attributes.entries.update(keywords.items())
    made.attributes.gap = Gap() if "**" in keywords or args else None
    return made
