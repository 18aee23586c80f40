"""`contextlib`. The `with` statement itself knows `suppress`."""

from indexer.interpreter.context import Context
from indexer.interpreter.models import model
from indexer.interpreter.values import External, Instance, Keywords, Native, Stream, Unknown, Value


def _manager(generator: Value) -> Value:
    """Return a context manager that holds a generator. The `with` statement runs its body inside that."""
    if not isinstance(generator, Stream):
        return Unknown()
    return Instance(External("contextlib.contextmanager"), [], {}, content=generator, is_opaque=True)


@model("contextlib.contextmanager")
def _context_manager(context: Context, function: Value) -> Value:
    def start(args: list[Value], keywords: Keywords) -> Value:
        return _manager(context.call(function, args, keywords))

    return Native(start, wrapped=function, binding="instance")


@model("contextlib.nullcontext")
def _null_context(context: Context, enter_result: Value = None) -> Value:
    return _manager(Stream(lambda consumer: consumer(enter_result)))
