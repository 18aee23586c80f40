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

_MATCH_METHODS = (re.Match.group, re.Match.groups, re.Match.groupdict, re.Match.start, re.Match.end, re.Match.span)
_PATTERN = External("re.Pattern")
_LONGEST_TEXT, _LONGEST_PATTERN = 200, 1000
_MOST_WAYS = 10**7
_REPEATED_GROUP = re.compile(r"\)\s*[*+{#]")

for _flag in ("I", "IGNORECASE", "M", "MULTILINE", "S", "DOTALL", "X", "VERBOSE", "A", "ASCII", "U", "UNICODE"):
    define_constant(f"re.{_flag}", int(re.RegexFlag[_flag]))
define_pure("re.escape", re.escape)


def _ways(pattern: str, text: str) -> int:
    """A bound on the ways to try: each repeat may end anywhere, and a repeated group may choose anew each time."""
    if len(text) > _LONGEST_TEXT or len(pattern) > _LONGEST_PATTERN or re.search(r"[{,]\d{3}", pattern):
        return _MOST_WAYS
    repeats = sum(map(pattern.count, "*+{"))
    choices = sum(map(pattern.count, "?|")) - len(re.findall(r"(?<![\\[])\(\?", pattern))
    if _REPEATED_GROUP.search(pattern):
        return int((repeats + choices) ** (len(text) + 8 * pattern.count("{")))
    return math.comb(len(text) + repeats, repeats) << choices


def _as_match(context: Context, match: re.Match[str]) -> Value:
    def run(name: str, args: list[Value], keywords: Keywords) -> Value:
        return run_pure(context, "", partial(vars(re.Match)[name], match), tuple(args), keywords)

    made = Instance(External("re.Match"), [], {}, context.new_dict(is_namespace=True))
    for method in _MATCH_METHODS:
        made.attributes.entries[method.__name__] = Native(partial(run, method.__name__))
    return made


@model("re.Match.__getitem__")
def _group(context: Context, match: Instance, key: Value) -> Value:
    return context.call(context.attribute(match, "group"), [key])


@model("re.compile")
def _compile(context: Context, pattern: Value, flags: Value = 0) -> Value:
    return Instance(_PATTERN, [pattern, flags], {}, context.new_dict(is_namespace=True))


@attribute("re.Pattern.pattern")
def _source(context: Context, compiled: Instance) -> Value:
    return compiled.args[0] if compiled.args else context.unknown()


def _run(context: Context, method: str, pattern: Value, flags: Value, text: str, options: dict[str, object]) -> Value:
    if isinstance(pattern, Instance) and pattern.of == _PATTERN and len(pattern.args) == 2:
        pattern, flags = pattern.args
    if not isinstance(pattern, str) or not isinstance(flags, int) or flags & re.DEBUG:
        return context.unknown(pattern, flags)
    if (ways := _ways(pattern, text)) >= _MOST_WAYS:
        return context.unknown()
    context.spend(ways // 1000 + len(pattern) // 10)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            result = vars(re.Pattern)[method](re.compile(pattern, flags), string=text, **options)
    except (NotPlainError, re.error, TypeError, ValueError, IndexError, OverflowError):
        return context.unknown()
    return _as_match(context, result) if isinstance(result, re.Match) else lifted(context, result)


def _find(method: str, context: Context, pattern: Value, string: str, flags: Value = 0) -> Value:
    return _run(context, method, pattern, flags, string, {})


def _find_with(method: str, context: Context, compiled: Value, string: str) -> Value:
    return _find(method, context, compiled, string)


for _name in ("match", "fullmatch", "search", "findall"):
    define(f"re.{_name}", partial(_find, _name))
    define(f"re.Pattern.{_name}", partial(_find_with, _name))


@model("re.split", "re.Pattern.split")
def _split(context: Context, pattern: Value, string: str, maxsplit: int = 0, flags: Value = 0) -> Value:
    return _run(context, "split", pattern, flags, string, {"maxsplit": maxsplit})


@model("re.sub", "re.Pattern.sub")
def _substitute(
    context: Context, pattern: Value, repl: str | Function, string: str, count: int = 0, flags: Value = 0
) -> Value:
    def replacement(match: re.Match[str]) -> object:
        return context.plain(context.call(repl, [_as_match(context, match)]))

    options: dict[str, object] = {"repl": repl if isinstance(repl, str) else replacement, "count": count}
    return _run(context, "sub", pattern, flags, string, options)
