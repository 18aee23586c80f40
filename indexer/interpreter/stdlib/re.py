"""Regular expressions, on short text and with patterns that cannot take long."""

import math
import re
import warnings
from functools import partial

from indexer.interpreter.context import Context
from indexer.interpreter.known import NotPlainError
from indexer.interpreter.models import attribute, define, define_constant, model
from indexer.interpreter.stdlib.pure import define_pure, lifted, run_pure
from indexer.interpreter.values import External, Function, Instance, Keywords, Native, Value

_PATTERN = External("re.Pattern")
_MATCH_METHODS = ("group", "groups", "groupdict", "start", "end", "span")

_MAX_TEXT_LENGTH = 200
_MAX_PATTERN_LENGTH = 1000
_MAX_WAYS_TO_MATCH = 10**7

_LARGE_COUNT = re.compile(r"[{,]\d{3}")  # as in `a{100}`
_REPEATED_GROUP = re.compile(r"\)\s*[*+{#]")  # as in `(ab)*`; in a verbose pattern a comment may hide the repeat
_GROUP_EXTENSION = re.compile(r"(?<![\\[])\(\?")  # as in `(?:ab)`, where `?` is no choice

for _flag in ("I", "IGNORECASE", "M", "MULTILINE", "S", "DOTALL", "X", "VERBOSE", "A", "ASCII", "U", "UNICODE"):
    define_constant(f"re.{_flag}", int(re.RegexFlag[_flag]))
define_pure("re.escape", re.escape)


def _ways_to_match(pattern: str, text: str) -> int:
    """Return a bound on the ways that matching may try, since `re` itself has no limit and cannot be stopped.

    Each repeat may end anywhere in the text, and a repeated group may choose anew each time.
    """
    if len(text) > _MAX_TEXT_LENGTH or len(pattern) > _MAX_PATTERN_LENGTH or _LARGE_COUNT.search(pattern):
        return _MAX_WAYS_TO_MATCH
    repeats = sum(map(pattern.count, "*+{"))
    choices = sum(map(pattern.count, "?|")) - len(_GROUP_EXTENSION.findall(pattern))
    if _REPEATED_GROUP.search(pattern):
        rounds = len(text) + 8 * pattern.count("{")  # a counted group can repeat without taking any text
        return int((repeats + choices) ** rounds)
    return math.comb(len(text) + repeats, repeats) << choices


def _as_match(context: Context, match: re.Match[str]) -> Value:
    """Return an object whose methods ask a real match."""

    def run(name: str, args: list[Value], keywords: Keywords) -> Value:
        method = partial(vars(re.Match)[name], match)
        return run_pure(context, "", method, tuple(args), keywords)

    instance = Instance(External("re.Match"), [], {}, context.new_dict(is_namespace=True))
    for name in _MATCH_METHODS:
        instance.attributes.entries[name] = Native(partial(run, name))
    return instance


@model("re.Match.__getitem__")
def _group(context: Context, match: Instance, key: Value) -> Value:
    return context.call(context.attribute(match, "group"), [key])


@model("re.compile")
def _compile(context: Context, pattern: Value, flags: Value = 0) -> Value:
    return Instance(_PATTERN, [pattern, flags], {}, context.new_dict(is_namespace=True))


@attribute("re.Pattern.pattern")
def _source(context: Context, compiled: Instance) -> Value:
    return compiled.args[0] if compiled.args else context.unknown()


def _run(context: Context, method: str, pattern: Value, flags: Value, text: str, **options: object) -> Value:
    """Return the result of a method of `re.Pattern`. The pattern is text, or what `_compile` made."""
    if isinstance(pattern, Instance) and pattern.of == _PATTERN and len(pattern.args) == 2:
        pattern, flags = pattern.args
    if not isinstance(pattern, str) or not isinstance(flags, int) or flags & re.DEBUG:  # which would print
        return context.unknown(pattern, flags)
    ways = _ways_to_match(pattern, text)
    if ways >= _MAX_WAYS_TO_MATCH:
        return context.unknown()
    context.spend(ways // 1000 + len(pattern) // 10)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compiled = re.compile(pattern, flags)
            result = vars(re.Pattern)[method](compiled, string=text, **options)
    except (NotPlainError, re.error, TypeError, ValueError, IndexError, OverflowError):
        return context.unknown()
    return _as_match(context, result) if isinstance(result, re.Match) else lifted(context, result)


def _search_function(method: str, context: Context, pattern: Value, string: str, flags: Value = 0) -> Value:
    return _run(context, method, pattern, flags, string)


def _search_method(method: str, context: Context, compiled: Value, string: str) -> Value:
    """This takes no third argument, which for a method would be a position and not the flags."""
    return _run(context, method, compiled, 0, string)


for _name in ("match", "fullmatch", "search", "findall"):
    define(f"re.{_name}", partial(_search_function, _name))
    define(f"re.Pattern.{_name}", partial(_search_method, _name))


@model("re.split", "re.Pattern.split")
def _split(context: Context, pattern: Value, string: str, maxsplit: int = 0, flags: Value = 0) -> Value:
    return _run(context, "split", pattern, flags, string, maxsplit=maxsplit)


@model("re.sub", "re.Pattern.sub")
def _substitute(
    context: Context, pattern: Value, repl: str | Function, string: str, count: int = 0, flags: Value = 0
) -> Value:
    def call_repl(match: re.Match[str]) -> object:
        return context.plain(context.call(repl, [_as_match(context, match)]))

    replacement = repl if isinstance(repl, str) else call_repl
    return _run(context, "sub", pattern, flags, string, repl=replacement, count=count)
