"""What `typing` does at run time."""

from indexer.interpreter.context import Context
from indexer.interpreter.models import define_constant, model
from indexer.interpreter.values import Generic, Value

define_constant("typing.TYPE_CHECKING", False)
define_constant("typing_extensions.TYPE_CHECKING", False)


@model("typing.final", "typing.override", "typing.runtime_checkable", "typing.no_type_check")
def _unchanged(context: Context, definition: Value) -> Value:
    return definition


@model("typing.cast")
def _cast(context: Context, typ: Value, val: Value) -> Value:
    return val


@model("typing.get_args")
def _arguments(context: Context, generic: Generic) -> Value:
    return tuple(generic.args)
