"""Matches a call's arguments to a function's parameters."""

from collections.abc import Sequence
from typing import NamedTuple

from indexer.interpreter.values import Keywords, Value
from indexer.source import facts as f


class BoundArguments(NamedTuple):
    given: Keywords
    more_args: list[Value]
    more_keywords: Keywords
    problem: str
    """Why Python would refuse the call, if it would."""


def bind(parameters: Sequence[f.Parameter], args: list[Value], keywords: Keywords) -> BoundArguments:
    given: Keywords = {}
    more_keywords = dict(keywords)
    stars, taken = set(), 0
    problems, needed = [], []
    for name, kind, _, default in parameters:
        if "*" in kind:
            stars.add(kind)
        elif kind != "keyword" and taken < len(args):
            given[name] = args[taken]
            taken += 1
            if kind == "either" and name in keywords:
                problems.append(f"got {name}= twice")
        elif kind != "positional" and name in more_keywords:
            given[name] = more_keywords.pop(name)
        elif default is None:
            needed.append(f"needs {name!r}")
    if more_keywords and "**" not in stars:
        problems.append(f"has no parameter {next(iter(more_keywords))!r}")
    if taken < len(args) and "*" not in stars:
        problems.append("takes fewer positional arguments")
    problems += needed
    return BoundArguments(given, args[taken:], more_keywords, problems[0] if problems else "")
