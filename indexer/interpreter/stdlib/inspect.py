"""inspect, and what typing tells of types."""

from functools import partial

from indexer.interpreter import operators
from indexer.interpreter.context import MODELS, Context, argument, model
from indexer.interpreter.hierarchy import (
    defining,
    is_fully_read,
    is_standard_class,
    outside_ancestors,
    resolution_order,
)
from indexer.interpreter.known import is_unclear, primary, unwrapped
from indexer.interpreter.values import (
    MISSING,
    Class,
    Consumer,
    External,
    Function,
    Generic,
    Keywords,
    Module,
    Stream,
    Unknown,
    Value,
)


def _is_a(cls: type, context: Context, args: list[Value], keywords: Keywords) -> Value:
    subject = argument(args, keywords, 0, "object")
    if is_standard_class(subject):
        return cls is Class
    if is_unclear(subject) or (isinstance(subject, Function) and subject.memo is not None):
        return context.unknown(subject, via=cls.__name__)
    return isinstance(subject, cls)


MODELS.update({f"inspect.is{cls.__name__.lower()}": partial(_is_a, cls) for cls in (Class, Function, Module)})
MODELS["inspect.unwrap"] = lambda context, args, keywords: unwrapped(argument(args, keywords, 0, "func"))
MODELS["inspect.getmro"] = lambda context, args, keywords: context.attribute(args[0], "__mro__") if args else MISSING
MODELS["typing.get_args"] = lambda context, args, keywords: (
    tuple(args[0].args) if args and isinstance(args[0], Generic) else MISSING
)


@model("inspect.isabstract")
def _is_abstract(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if not isinstance(cls := argument(args, keywords, 0, "object"), Class):
        return context.unknown(cls) if is_unclear(cls) else False
    if "abc.ABCMeta" not in outside_ancestors(cls.metaclass):
        return False if is_fully_read(cls) else Unknown("it depends on a base outside the tree")
    for name in {
        name for base in resolution_order(cls) if isinstance(base, Class) for name in base.scope.names.named()
    }:
        home = defining(cls, name)
        member = primary(home.scope.names.get(name)) if home else None
        if isinstance(member, Function) and member.attributes and member.attributes.get("__isabstractmethod__"):
            return True
    return False


@model("inspect.getmembers")
def _members(context: Context, args: list[Value], keywords: Keywords) -> Value:
    owner, test = argument(args, keywords, 0, "object"), argument(args, keywords, 1, "predicate")
    if not isinstance(owner, Module | Class):
        return MISSING

    def visit(consumer: Consumer, name: Value) -> None:
        if isinstance(name, Unknown) and name.prefix and test is not None:
            return  # what Python adds by itself is no class or function of the module
        member = context.attribute(owner, name) if isinstance(name, str) else Unknown()
        result = True if test is None else context.call(test, [member])
        if (verdict := operators.truth(context, result)) is not False:
            with context.perhaps(*([] if verdict else [operators.guard_of(result)])):
                consumer((name, member))

    names = context.call(External("builtins.dir"), [owner])
    return context.new_list(context.items(Stream(lambda consumer: context.each(names, partial(visit, consumer)))))
