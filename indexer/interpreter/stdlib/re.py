"""Regular expressions, on short text and with patterns that cannot take long."""

import math
import re
import warnings
from functools import partial
from typing import Any

from indexer.interpreter.context import ATTRIBUTES, MODELS, Context, model
from indexer.interpreter.known import NotPlainError, is_unclear, plain
from indexer.interpreter.stdlib.pure import lifted, run_pure
from indexer.interpreter.values import MISSING, External, Function, Instance, Keywords, Native, Unknown, Value

_FUNCTIONS = ("match", "fullmatch", "search", "findall", "split", "sub")
_MATCH_METHODS = ("group", "groups", "groupdict", "start", "end", "span", "__getitem__")
_LONGEST_TEXT = 200
_MOST_WAYS = 10**8
_REPEAT = re.compile(r"(?<!\\)[*+{]")
_REPEATED_GROUP = re.compile(r"(?<!\\)\)[*+{]")

for _flag in ("I", "IGNORECASE", "M", "MULTILINE", "S", "DOTALL", "X", "VERBOSE", "A", "ASCII", "U", "UNICODE"):
    ATTRIBUTES[f"re.{_flag}"] = partial(lambda flag, context, owner: flag, int(getattr(re, _flag)))
MODELS["re.escape"] = lambda context, args, keywords: run_pure(context, re.escape, args, keywords)


def _is_quick(pattern: str, text: str) -> bool:
    """By a bound on the ways to try: each repeat may end anywhere, and a repeated group may do so each time."""
    repeats, size = len(_REPEAT.findall(pattern)), min(len(text), _LONGEST_TEXT)
    ways = (
        (repeats + pattern.count("|")) ** size
        if _REPEATED_GROUP.search(pattern)
        else math.comb(size + repeats, repeats)
    )
    return len(text) < _LONGEST_TEXT and ways * 2 ** pattern.count("?") < _MOST_WAYS


def _object(context: Context, name: str, methods: dict[str, Any]) -> Instance:
    made = Instance(External(name), [], {}, context.new_dict(is_namespace=True))
    made.attributes.entries.update((name, Native(method)) for name, method in methods.items())
    return made


def _as_match(context: Context, match: re.Match[str]) -> Value:
    return _object(
        context, "re.Match", {name: partial(run_pure, context, getattr(match, name)) for name in _MATCH_METHODS}
    )


def _run(name: str, context: Context, args: list[Value], keywords: Keywords) -> Value:
    def replacement(match: re.Match[str]) -> Any:
        return plain(context.call(args[1], [_as_match(context, match)]))

    if args and isinstance(compiled := args[0], Instance) and compiled.of == External("re.Pattern"):
        args, keywords = [compiled.args[0], *args[1:]], keywords | {"flags": compiled.args[1]}
    try:
        given = [replacement if isinstance(arg, Function) else plain(arg) for arg in args]
        text = given[2 if name == "sub" else 1]
        if isinstance(given[0], str) and isinstance(text, str) and _is_quick(given[0], text):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                result = getattr(re, name)(*given, **{key: plain(value) for key, value in keywords.items()})
            return _as_match(context, result) if isinstance(result, re.Match) else lifted(context, result)
    except (NotPlainError, re.error, TypeError, ValueError, IndexError, OverflowError):
        pass
    return context.unknown(*filter(is_unclear, args))


MODELS.update({f"re.{name}": partial(_run, name) for name in _FUNCTIONS})


@model("re.compile")
def _compile(context: Context, args: list[Value], keywords: Keywords) -> Value:
    if not args:
        return MISSING

    def method(name: str, given: list[Value], named: Keywords) -> Value:
        is_plain = len(given) == (2 if name == "sub" else 1)
        return _run(name, context, [made, *given], named) if is_plain else Unknown()

    made = _object(context, "re.Pattern", {name: partial(method, name) for name in _FUNCTIONS})
    made.args = [args[0], args[1] if args[1:] else keywords.get("flags", 0)]
    made.attributes.entries["pattern"] = args[0]
    return made


MODELS["re.Match.__getitem__"] = lambda context, args, keywords: context.call(
    context.attribute(args[0], "group"), args[1:]
)
