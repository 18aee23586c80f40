"""`object`, `type`, `super`, exceptions and `abc`: how classes and their instances are made."""

from indexer.interpreter.context import Context
from indexer.interpreter.hierarchy import (
    OBJECT,
    TYPE,
    VIRTUAL_SUBCLASSES,
    abstract_names,
    ancestry,
    bases_of,
    is_fully_read,
    is_subclass,
    metaclass_for,
    outside_ancestors,
    type_of,
)
from indexer.interpreter.known import content_of, is_unclear, resolve_pending, text_of
from indexer.interpreter.models import attribute, model
from indexer.interpreter.printing import formatted
from indexer.interpreter.values import Class, Dict, External, Gap, Instance, Super, Unknown, Value

# An instance of a subclass of one of these has such a value as its `content`.
_MUTABLE_BASES = {"builtins.dict", "collections.UserDict", "builtins.list", "builtins.set"}
_IMMUTABLE_BASES = {"builtins.str", "builtins.int", "builtins.float", "builtins.tuple", "builtins.frozenset"}


@model("builtins.object.__new__")
def _new_instance(context: Context, cls: Value, /, *args: Value, **keywords: Value) -> Value:
    cls = resolve_pending(cls)
    ancestors = outside_ancestors(cls)
    if "typing.TypedDict" in ancestors:
        return context.call(External("builtins.dict"), list(args), keywords)
    match args:
        case (str(), tuple(), Dict()) if not is_fully_read(cls):  # a metaclass with an unread base
            return _new_class(context, cls, *args, **keywords)

    instance = Instance(cls, list(args), keywords, context.new_dict(is_namespace=True))
    for base in sorted(ancestors & (_MUTABLE_BASES | _IMMUTABLE_BASES)):
        # A mutable one starts empty, and `__init__` fills it.
        content_args = list(args[:1]) if base in _IMMUTABLE_BASES else []
        instance.content = context.call(External(base), content_args)
    if isinstance(cls, Class) and cls.first_instance is None:
        cls.first_instance = instance
    return instance


@model("builtins.object.__init__")
def _init_instance(context: Context, instance: Value, /, *args: Value, **keywords: Value) -> Value:
    """A constructor that we do not read is taken to keep its keywords as attributes, and may set any others."""
    if isinstance(instance, Instance) and not is_fully_read(instance.of):
        for name, value in keywords.items():
            context.write(instance.attributes, name, value)
        instance.attributes.gap = Gap("it may be set by a base outside the tree")
    return None


@model("builtins.object.__init_subclass__", "builtins.type.__init__", "builtins.print")
def _do_nothing(context: Context, /, *args: Value, **keywords: Value) -> Value:
    return None


@model("builtins.type.__new__")
def _new_class(
    context: Context, metaclass: Value, name: Value, bases: Value, body: Value, /, **keywords: Value
) -> Value:
    class_name = text_of(name)
    members = content_of(body)
    if not class_name or not isinstance(members, Dict):
        return context.unknown(name, body)
    base_list = context.items(bases)
    return context.make_class(metaclass_for(metaclass, base_list), class_name, base_list, members, keywords)


@model("builtins.type.__call__")
def _instantiate(context: Context, cls: Value, /, *args: Value, **keywords: Value) -> Value:
    if context.attempts and isinstance(cls, Class) and abstract_names(cls):
        context.may_raise()
    new = context.find_attribute(cls, "__new__", plainly=True)
    instance = context.call(new, [cls, *args], keywords)
    if isinstance(instance, (Instance, Class)) and is_subclass(type_of(instance), cls):
        context.call(context.special(instance, "__init__"), list(args), keywords)
    return instance


@model("builtins.type")
def _type(context: Context, first: Value, /, *rest: Value, **keywords: Value) -> Value:
    """Stand for both `type(value)` and `type(name, bases, namespace)`."""
    if not rest:
        return _class_of(context, first)
    if len(rest) != 2:
        return context.unknown(*rest)
    cls = _new_class(context, TYPE, first, *rest, **keywords)
    if isinstance(cls, Class) and cls.metaclass != TYPE:
        context.call(context.special(cls, "__init__"), [first, *rest], keywords)
    return cls


@attribute("builtins.object.__class__")
def _class_of(context: Context, owner: Value) -> Value:
    cls = type_of(resolve_pending(owner))
    return context.unknown(owner, via="type") if isinstance(cls, Unknown) else cls


@model("builtins.type.__subclasses__")
def _subclasses(context: Context, cls: Class) -> Value:
    return context.new_list(context.items(cls.subclasses))


@attribute("builtins.type.__mro__")
def _mro(context: Context, cls: Value) -> Value:
    order = ancestry(cls)
    if all(isinstance(base, Class) or base == External("abc.ABC") for base in order):
        return (*order, OBJECT)
    return (*order, Gap("a base is outside the tree"), OBJECT)


@model("builtins.type.mro")
def _mro_as_list(context: Context, cls: Value) -> Value:
    return context.new_list(context.items(_mro(context, cls)))


@attribute("builtins.type.__bases__")
def _bases(context: Context, cls: Class) -> Value:
    return tuple(bases_of(cls)) or (OBJECT,)


@model("builtins.super")
def _super(context: Context, cls: Value = None, receiver: Value = None) -> Value:
    frame = context.frame
    if cls is None and frame and frame.args:
        cls = frame.function.scope.made
        receiver = frame.args[0]
    if isinstance(cls, Class) and not is_unclear(receiver):
        return Super(cls, receiver)
    return context.unknown()


@model("builtins.BaseException.__init__")
def _init_exception(context: Context, error: Instance, *args: Value) -> Value:
    error.args = list(args)
    return None


@attribute("builtins.BaseException.args")
def _exception_args(context: Context, error: Instance) -> Value:
    return tuple(error.args)


@model("builtins.BaseException.__str__")
def _exception_message(context: Context, error: Instance) -> Value:
    if len(error.args) != 1 or is_subclass(error.of, External("builtins.KeyError")):  # which quotes its key
        return Unknown()
    return formatted(context, error.args[0], "s")


@model("abc.ABCMeta")
def _new_abstract_class(context: Context, name: Value, bases: Value, body: Value, /, **keywords: Value) -> Value:
    return _new_class(context, External("abc.ABCMeta"), name, bases, body, **keywords)


@model("abc.ABCMeta.register")
def _add_virtual_subclass(context: Context, cls: Value, subclass: Value) -> Value:
    if isinstance(cls, Class):
        cls.generated[VIRTUAL_SUBCLASSES] = True
    return subclass


@model("abc.abstractmethod")
def _abstract_method(context: Context, function: Value) -> Value:
    context.set_attribute(function, "__isabstractmethod__", True)
    return function


@model("types.SimpleNamespace")
def _simple_namespace(context: Context, /, **attributes: Value) -> Instance:
    instance = Instance(External("types.SimpleNamespace"), [], attributes, context.new_dict(is_namespace=True))
    for name, value in attributes.items():
        if name == "**":
            instance.attributes.gap = Gap()
        else:
            instance.attributes.entries[name] = value
    return instance


def partly_known(context: Context, **attributes: Value) -> Instance:
    """Return an object of the standard library, of which we know only these attributes."""
    instance = _simple_namespace(context, **attributes)
    instance.attributes.gap = Gap()
    return instance
