"""Matches a call's arguments to a function's parameters."""

from collections.abc import Sequence

from indexer.interpreter.values import Value
from indexer.source import facts as f


def bind(
    parameters: Sequence[f.Parameter], args: list[Value], keywords: dict[str, Value]
) -> tuple[dict[str, Value], str]:
    """The value of each parameter that was given one, and the reason if Python would refuse the call."""
    positional = [p.name for p in parameters if p.kind in ("positional", "either")]
    by_keyword = {p.name for p in parameters if p.kind in ("either", "keyword")}
    stars = {p.kind: p.name for p in parameters if "*" in p.kind}
    given = dict(zip(positional, args, strict=False))
    extra = {name: value for name, value in keywords.items() if name not in by_keyword}
    problems = [f"got {name}= twice" for name in keywords if name in given and name in by_keyword]
    given |= {name: value for name, value in keywords.items() if name in by_keyword}
    if "**" in stars:
        given[stars["**"]] = extra
    else:
        problems += [f"has no parameter {name!r}" for name in extra]
    if "*" in stars:
        given[stars["*"]] = tuple(args[len(positional) :])
    elif len(args) > len(positional):
        problems.append("takes fewer positional arguments")
    problems += [f"needs {p.name!r}" for p in parameters if p.name not in given and p.default is None]
    return given, problems[0] if problems else ""
