"""Runs one of Python's own functions, where every argument is an ordinary value."""

from collections.abc import Callable

from indexer.interpreter.context import Context
from indexer.interpreter.known import SCALARS, NotPlainError, sequence_items
from indexer.interpreter.models import define
from indexer.interpreter.values import Keywords, Unknown, Value


def lifted(context: Context, result: object) -> Value:
    """One of Python's own values as one of ours."""
    if isinstance(result, list | tuple):
        items = [lifted(context, item) for item in result]
        return context.sized(context.new_list(items) if isinstance(result, list) else tuple(items), len(items))
    if isinstance(result, dict):
        made = context.new_dict()
        made.entries.update((key, lifted(context, value)) for key, value in result.items())
        return context.sized(made, len(result))
    if isinstance(result, str):
        return context.sized(result, len(result))
    return result if isinstance(result, SCALARS | Unknown) else Unknown()


def run_pure(
    context: Context, name: str, function: Callable[..., object], args: tuple[Value, ...], keywords: Keywords
) -> Value:
    try:
        result = function(*map(context.plain, args), **{key: context.plain(value) for key, value in keywords.items()})
    except (NotPlainError, TypeError, AttributeError, NotImplementedError):
        inner = [item for arg in args for item in (sequence_items(arg) or [])[:20]]
        return context.unknown(*args, *keywords.values(), *inner, via=name)
    except (ArithmeticError, LookupError, ValueError) as error:
        return context.fail("ValueError" if isinstance(error, ValueError) else type(error).__name__, "the call fails")
    return lifted(context, result)


def define_pure(name: str, function: Callable[..., object]) -> None:
    """The function must be quick, and touch nothing but its arguments."""

    def run(context: Context, /, *args: Value, **keywords: Value) -> Value:
        return run_pure(context, name, function, args, keywords)

    define(name, run)
