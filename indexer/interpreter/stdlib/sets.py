"""Sets and frozen sets."""

from collections.abc import Callable
from functools import partial

from indexer.interpreter import operators
from indexer.interpreter.context import MODELS, Context, model
from indexer.interpreter.guards import Guard
from indexer.interpreter.known import content_of, has_gap
from indexer.interpreter.values import MISSING, Keywords, Set, Stream, Unknown, Value

_Change = Callable[[Context, Set, Value], None]
_BOTH = ("builtins.set", "builtins.frozenset")


def _make(type_name: str, context: Context, args: list[Value], keywords: Keywords) -> Value:
    return context.new_set(context.items(args[0]) if args else [], type_name)


def _add_all(context: Context, target: Set, other: Value) -> None:
    context.each(other, lambda item: context.put(target, item, True))


def _remove_all(context: Context, target: Set, other: Value) -> None:
    context.hand_over(context.items(other), partial(context.remove, target))


def _keep_only(context: Context, target: Set, other: Value) -> None:
    allowed = context.new_set(context.items(other))

    def visit(item: Value) -> None:
        if not isinstance(item, Unknown) and not (verdict := operators.contains(context, allowed, item)):
            with context.perhaps(*([Guard()] if verdict is None else [])):
                context.remove(target, item)

    context.each(target, visit)


def _in_place(change: _Change, gives_itself: bool, context: Context, args: list[Value], keywords: Keywords) -> Value:
    if isinstance(target := content_of(args[0]), Set):
        for other in args[1:]:
            change(context, target, other)
    return args[0] if gives_itself else None


def _on_a_copy(change: _Change, context: Context, args: list[Value], keywords: Keywords) -> Value:
    original = content_of(args[0])
    copy = context.new_set(context.items(original), original.type_name if isinstance(original, Set) else _BOTH[0])
    return _in_place(change, True, context, [copy, *args[1:]], {})


for _change, _symbol, _copying, _changing in (
    (_add_all, "or", "union", "update"),
    (_remove_all, "sub", "difference", "difference_update"),
    (_keep_only, "and", "intersection", "intersection_update"),
):
    MODELS.update(
        {f"{it}.{name}": partial(_on_a_copy, _change) for it in _BOTH for name in (f"__{_symbol}__", _copying)}
    )
    MODELS[f"builtins.set.{_changing}"] = partial(_in_place, _change, False)
    MODELS[f"builtins.set.__i{_symbol}__"] = partial(_in_place, _change, True)
MODELS["builtins.set.__init__"] = MODELS["builtins.set.update"]
MODELS["builtins.set.add"] = partial(_in_place, lambda context, target, item: context.put(target, item, True), False)
MODELS["builtins.set.discard"] = partial(_in_place, Context.remove, False)
MODELS["builtins.set.clear"] = lambda context, args, keywords: _in_place(_remove_all, False, context, args * 2, {})


@model("builtins.set.remove")
def _remove(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if isinstance(target := content_of(args[0]), Set) and args[1:] and context.held(target, args[1]) is MISSING:
        return context.fail("KeyError", "it is not in the set")
    return _in_place(Context.remove, False, context, args, keywords)


@model("builtins.set.pop", "builtins.set.symmetric_difference_update", "builtins.set.__ixor__")
def _not_followed(context: Context, args: list[Value], keywords: Keywords) -> Value:
    context.distrust(args[0], "the set is changed in a way that is not followed")
    return Unknown()


def _length(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return (
        Unknown("how many items it has is not known")
        if has_gap(items := context.items(content_of(args[0])))
        else len(items)
    )


def _relation(operator: str, context: Context, args: list[Value], keywords: Keywords) -> Value:
    return operators.compare(
        context, operator, _make(_BOTH[0], context, args, {}), _make(_BOTH[0], context, args[1:], {})
    )


for _type in _BOTH:
    MODELS[_type], MODELS[f"{_type}.__len__"] = partial(_make, _type), _length
    MODELS[f"{_type}.copy"] = partial(_on_a_copy, _add_all)
    MODELS[f"{_type}.issubset"], MODELS[f"{_type}.issuperset"] = partial(_relation, "<="), partial(_relation, ">=")
    MODELS[f"{_type}.__iter__"] = lambda context, args, keywords: Stream(partial(context.each, content_of(args[0])))
    MODELS[f"{_type}.isdisjoint"] = lambda context, args, keywords: operators.as_bool(
        context, _on_a_copy(_keep_only, context, args, {}), negated=True
    )
