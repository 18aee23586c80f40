"""The `operator` module: a few operators as functions, and the getters that sorting uses as keys."""

from functools import partial

from indexer.interpreter import arithmetic, operators
from indexer.interpreter.context import Context
from indexer.interpreter.models import define, model
from indexer.interpreter.values import Keywords, Native, Value


def _binary(symbol: str, context: Context, left: Value, right: Value) -> Value:
    return arithmetic.binary(context, symbol, left, right)


for _name, _symbol in {"add": "+", "sub": "-", "mul": "*", "or_": "|", "and_": "&"}.items():
    define(f"operator.{_name}", partial(_binary, _symbol))


@model("operator.itemgetter")
def _item_getter(context: Context, key: Value) -> Value:
    def get(args: list[Value], keywords: Keywords) -> Value:
        return operators.subscript(context, args[0], key) if args else context.unknown()

    return Native(get)


@model("operator.attrgetter")
def _attribute_getter(context: Context, path: str) -> Value:
    def get(args: list[Value], keywords: Keywords) -> Value:
        value = args[0] if args else context.unknown()
        for name in path.split("."):
            context.spend()
            value = context.attribute(value, name)
        return value

    return Native(get)
