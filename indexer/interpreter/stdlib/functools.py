"""functools, contextlib and copy."""

from dataclasses import replace

from indexer.interpreter.context import ATTRIBUTES, MODELS, Context, argument, model
from indexer.interpreter.known import content_of, is_unclear
from indexer.interpreter.values import (
    MISSING,
    Dict,
    External,
    Function,
    Gap,
    Instance,
    Keywords,
    List,
    Member,
    Native,
    Partial,
    Set,
    Stream,
    Unknown,
    Value,
)

_COPIED = ("__name__", "__qualname__", "__module__", "__doc__")


@model("functools.partial")
def _partial(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return Partial(args[0], args[1:], keywords) if args else MISSING


ATTRIBUTES["functools.partial.func"] = lambda context, owner: getattr(owner, "function", None)
ATTRIBUTES["functools.partial.args"] = lambda context, owner: tuple(getattr(owner, "args", ()))


@model("functools.partialmethod")
def _partial_method(context: Context, args: list[Value], keywords: Keywords) -> Value:
    def run(given: list[Value], named: Keywords) -> Value:
        return context.call(args[0], [*given[:1], *args[1:], *given[1:]], keywords | named)

    binding = args[0].binding if args and isinstance(args[0], Function) else "instance"
    return Native(run, binding=binding) if args else MISSING


@model("functools.update_wrapper")
def _update_wrapper(context: Context, args: list[Value], keywords: Keywords) -> Value:
    wrapper, wrapped = argument(args, keywords, 0, "wrapper"), argument(args, keywords, 1, "wrapped")
    if isinstance(wrapper, Partial):
        return Native(lambda given, named: context.call(wrapper, given, named), wrapped)
    own = wrapped.attributes.named() if isinstance(wrapped, Function) and wrapped.attributes else {}
    for name in (*_COPIED, *own):
        if (value := context.find_attribute(wrapped, name)) is not MISSING:
            context.set_attribute(wrapper, name, value)
    context.set_attribute(wrapper, "__wrapped__", wrapped)
    return wrapper


@model("functools.wraps")
def _wraps(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return Partial(External("functools.update_wrapper"), [], {"wrapped": argument(args, keywords, 0, "wrapped")})


@model("functools.lru_cache", "functools.cache")
def _cached(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if args and isinstance(args[0], Function):
        return replace(args[0], memo=context.new_dict(is_namespace=True))
    return External("functools.cache") if not args or isinstance(args[0], int | None) else args[0]


@model("functools.cached_property")
def _cached_property(context: Context, args: list[Value], keywords: Keywords) -> Value:
    cached = _cached(context, args, keywords)
    return replace(cached, binding="property") if isinstance(cached, Function) else MISSING


@model("contextlib.contextmanager")
def _context_manager(context: Context, args: list[Value], keywords: Keywords) -> Value:
    """The `with` statement runs its body inside the generator that such a manager holds."""

    def start(given: list[Value], named: Keywords) -> Value:
        generator = context.call(args[0], given, named)
        made = Instance(External("contextlib.contextmanager"), [], {}, content=generator, is_opaque=True)
        return made if isinstance(generator, Stream) else Unknown()

    return Native(start, args[0], "instance") if args else MISSING


def _copy(context: Context, value: Value, copies: dict[int, Value] | None) -> Value:
    """`copies` holds what a deep copy has made so far."""

    def inner(item: Value) -> Value:
        return item if copies is None or isinstance(item, Gap) else _copy(context, item, copies)

    context.spend()
    known = {} if copies is None else copies
    if id(value) in known:
        return known[id(value)]
    if isinstance(value, tuple):
        return tuple(map(inner, value))
    if isinstance(value, List):
        known[id(value)] = items = context.new_list([])
        items.items += map(inner, value.items)
    elif isinstance(value, Set):
        known[id(value)] = context.new_set(context.items(value), value.type_name)
    elif isinstance(value, Dict):
        made = context.new_dict(is_namespace=value.is_namespace)
        known[id(value)], made.type_name, made.factory = made, value.type_name, value.factory
        context.each_pair(value, lambda key, item: context.put(made, key, inner(item)))
    elif isinstance(value, Instance) and not is_unclear(value) and not isinstance(value, Member):
        known[id(value)] = twin = Instance(value.of, value.args, value.keywords)
        attributes = _copy(context, value.attributes, copies)
        twin.attributes = attributes if isinstance(attributes, Dict) else twin.attributes
        twin.content = MISSING if content_of(value) is value else _copy(context, value.content, copies)
    return known.get(id(value), value)


MODELS["copy.copy"] = lambda context, args, keywords: _copy(context, argument(args, keywords, 0, "x"), None)
MODELS["copy.deepcopy"] = lambda context, args, keywords: _copy(context, argument(args, keywords, 0, "x"), {})
