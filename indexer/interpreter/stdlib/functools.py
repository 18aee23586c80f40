"""`functools`: partial calls, wrappers, caches and `reduce`."""

from dataclasses import replace

from indexer.interpreter.context import Context
from indexer.interpreter.models import attribute, model
from indexer.interpreter.values import MISSING, External, Function, Keywords, Native, Partial, Value

_WRAPPER_ASSIGNMENTS = ("__name__", "__qualname__", "__module__", "__doc__")


@model("functools.partial")
def _partial(context: Context, function: Value, /, *args: Value, **keywords: Value) -> Value:
    return Partial(function, list(args), keywords)


@attribute("functools.partial.func")
def _function(context: Context, owner: Partial) -> Value:
    return owner.function


@attribute("functools.partial.args")
def _arguments(context: Context, owner: Partial) -> Value:
    return tuple(owner.args)


@attribute("functools.partial.keywords")
def _keywords(context: Context, owner: Partial) -> Value:
    return context.call(External("builtins.dict"), [], owner.keywords)


@model("functools.partialmethod")
def _partial_method(context: Context, function: Value, /, *args: Value, **keywords: Value) -> Value:
    def run(call_args: list[Value], call_keywords: Keywords) -> Value:
        receiver = call_args[:1]
        return context.call(function, [*receiver, *args, *call_args[1:]], keywords | call_keywords)

    binding = function.binding if isinstance(function, Function) else "instance"
    return Native(run, binding=binding)


@model("functools.update_wrapper")
def _update_wrapper(
    context: Context, wrapper: Value, wrapped: Value, assigned: Value = _WRAPPER_ASSIGNMENTS, updated: Value = None
) -> Value:
    if isinstance(wrapper, Partial):  # which has no attributes of its own here
        return Native(lambda args, keywords: context.call(wrapper, args, keywords), wrapped)
    names = [name for name in context.items(assigned) if isinstance(name, str)]
    if isinstance(wrapped, Function) and wrapped.attributes:
        names += wrapped.attributes.named()
    for name in names:
        value = context.find_attribute(wrapped, name)
        if value is not MISSING:
            context.set_attribute(wrapper, name, value)
    context.set_attribute(wrapper, "__wrapped__", wrapped)
    return wrapper


@model("functools.wraps")
def _wraps(context: Context, wrapped: Value, assigned: Value = _WRAPPER_ASSIGNMENTS, updated: Value = None) -> Value:
    return Partial(External("functools.update_wrapper"), [], {"wrapped": wrapped, "assigned": assigned})


@model("functools.cache")
def _cache(context: Context, function: Value, size: int | None = None) -> Value:
    """`size` is a parameter of our own, for `lru_cache`."""
    if not isinstance(function, Function):
        return function
    return replace(function, memo=context.new_dict(is_namespace=True), memo_size=size)


@model("functools.lru_cache")
def _bounded_cache(context: Context, maxsize: Value = 128, typed: Value = False) -> Value:
    if isinstance(maxsize, Function):  # `@lru_cache` with no parentheses
        return _cache(context, maxsize, 128)
    return Partial(External("functools.cache"), [], {"size": maxsize})


@model("functools.cached_property")
def _cached_property(context: Context, function: Function) -> Value:
    return replace(function, binding="property", memo=context.new_dict(is_namespace=True))


@model("functools.singledispatch", "functools.singledispatchmethod")
def _single_dispatch(context: Context, function: Value) -> Value:
    """Which of its implementations runs is not worked out."""
    return Native(lambda args, keywords: context.unknown(*args), function)


@model("functools.reduce")
def _reduce(context: Context, function: Value, iterable: Value, initial: Value = MISSING) -> Value:
    items = context.certain_items(iterable)
    if items is not None and initial is not MISSING:
        items.insert(0, initial)
    if not items:
        return context.unknown(iterable)
    total = items[0]
    for item in items[1:]:
        total = context.call(function, [total, item])
    return total
