"""Models that run one of Python's own functions, such as `str.lower`, where every argument is an ordinary value."""

from collections.abc import Callable

from indexer.interpreter.context import Context
from indexer.interpreter.known import SCALARS, NotPlainError, sequence_items
from indexer.interpreter.models import define
from indexer.interpreter.values import Keywords, Unknown, Value

_ITEMS_SEARCHED_FOR_REASON = 20


def lifted(context: Context, result: object) -> Value:
    """Return one of Python's own values as one of ours. This is the reverse of `Context.plain`."""
    if isinstance(result, (list, tuple)):
        items = [lifted(context, item) for item in result]
        sequence = context.new_list(items) if isinstance(result, list) else tuple(items)
        return context.sized(sequence, len(items))
    if isinstance(result, dict):
        table = context.new_dict()
        for key, value in result.items():
            table.entries[key] = lifted(context, value)
        return context.sized(table, len(result))
    if isinstance(result, str):
        return context.sized(result, len(result))
    return result if isinstance(result, SCALARS | Unknown) else Unknown()


def run_pure(
    context: Context, name: str, function: Callable[..., object], args: tuple[Value, ...], keywords: Keywords
) -> Value:
    """Return the result of a function on plain copies of the arguments, or an unknown if there are no such copies."""
    try:
        plain_args = [context.plain(arg) for arg in args]
        plain_keywords = {key: context.plain(value) for key, value in keywords.items()}
        result = function(*plain_args, **plain_keywords)
    except (NotPlainError, TypeError, AttributeError, NotImplementedError):
        # The unknown takes its reason from the first unclear value, which may be inside a list.
        culprits = [*args, *keywords.values()]
        for arg in args:
            culprits += (sequence_items(arg) or [])[:_ITEMS_SEARCHED_FOR_REASON]
        return context.unknown(*culprits, via=name)
    except ValueError:
        return context.fail("ValueError", "the call fails")
    except (ArithmeticError, LookupError) as error:
        return context.fail(type(error).__name__, "the call fails")
    return lifted(context, result)


def define_pure(name: str, function: Callable[..., object]) -> None:
    """Make a function of plain values the model of `name`. It must be quick, and touch nothing but its arguments."""

    def run(context: Context, /, *args: Value, **keywords: Value) -> Value:
        return run_pure(context, name, function, args, keywords)

    define(name, run)
