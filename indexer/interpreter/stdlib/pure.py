"""Runs one of Python's own functions, where every argument is an ordinary value."""

from collections.abc import Callable
from typing import Any

from indexer.interpreter.context import Context, Model
from indexer.interpreter.known import NotPlainError, listed, plain
from indexer.interpreter.values import Keywords, Value


def lifted(context: Context, result: Any) -> Value:
    """One of Python's own values as one of ours."""
    if isinstance(result, list | tuple):
        items = [lifted(context, item) for item in result]
        return context.sized(context.new_list(items) if isinstance(result, list) else tuple(items), len(items))
    if isinstance(result, dict):
        made = context.new_dict()
        made.entries.update((key, lifted(context, value)) for key, value in result.items())
        return made
    value: Value = result
    return context.sized(value, len(value)) if isinstance(value, str) else value


def run_pure(context: Context, function: Callable[..., Any], args: list[Value], keywords: Keywords) -> Value:
    try:
        result = function(*map(plain, args), **{name: plain(value) for name, value in keywords.items()})
    except (NotPlainError, TypeError):
        inner = [item for arg in args for item in listed(arg) or ()]
        return context.unknown(*args, *keywords.values(), *inner, via=getattr(function, "__name__", ""))
    except (ArithmeticError, LookupError, ValueError) as error:
        return context.fail("ValueError" if isinstance(error, ValueError) else type(error).__name__, "the call fails")
    return lifted(context, result)


def pure(function: Callable[..., Any]) -> Model:
    return lambda context, args, keywords: run_pure(context, function, args, keywords)
