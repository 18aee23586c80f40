"""Matches a call's arguments to a function's parameters."""

from collections.abc import Sequence
from typing import NamedTuple

from indexer.interpreter.values import Keywords, Value
from indexer.source import facts


class BoundArguments(NamedTuple):
    """Where the arguments of one call land."""

    given: Keywords
    """The argument of each named parameter that got one."""
    more_args: list[Value]
    """What is left for `*args`."""
    more_keywords: Keywords
    """What is left for `**kwargs`."""
    problem: str
    """Why Python would refuse the call, if it would."""


def bind(parameters: Sequence[facts.Parameter], args: list[Value], keywords: Keywords) -> BoundArguments:
    """Return where each argument lands, and the first of Python's objections to the call."""
    given: Keywords = {}
    more_keywords = dict(keywords)
    positionals_taken = 0
    stars = set()
    problems = []
    missing = []
    for name, kind, _annotation, default in parameters:
        if "*" in kind:
            stars.add(kind)
        elif kind != "keyword" and positionals_taken < len(args):
            given[name] = args[positionals_taken]
            positionals_taken += 1
            if kind == "either" and name in keywords:
                problems.append(f"got {name}= twice")
        elif kind != "positional" and name in more_keywords:
            given[name] = more_keywords.pop(name)
        elif default is None:
            missing.append(name)

    more_args = args[positionals_taken:]
    if more_keywords and "**" not in stars:
        problems.append(f"has no parameter {next(iter(more_keywords))!r}")
    if more_args and "*" not in stars:
        problems.append("takes fewer positional arguments")
    if missing:
        problems.append(f"needs {missing[0]!r}")
    return BoundArguments(given, more_args, more_keywords, problems[0] if problems else "")
