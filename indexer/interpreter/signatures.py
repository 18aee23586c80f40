"""Matches a call's arguments to a function's parameters."""

from collections.abc import Sequence
from typing import NamedTuple

from indexer.interpreter.values import Keywords, Value
from indexer.source import facts
from indexer.source.argument_map import ArgumentMap, map_arguments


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
    mapped = map_arguments(parameters, len(args), keywords)
    given: Keywords = {name: args[position] for name, position in mapped.positions.items()}
    more_args = args[len(given) :]
    more_keywords = dict(keywords)
    for name in mapped.by_keyword:
        given[name] = more_keywords.pop(name)
    return BoundArguments(given, more_args, more_keywords, _objection(mapped, more_args, more_keywords))


def _objection(mapped: ArgumentMap, more_args: list[Value], more_keywords: Keywords) -> str:
    if mapped.given_twice:
        return f"got {mapped.given_twice[0]}= twice"
    if more_keywords and not mapped.rest_of_keywords:
        return f"has no parameter {next(iter(more_keywords))!r}"
    if more_args and not mapped.rest_of_positions:
        return "takes fewer positional arguments"
    for parameter in mapped.unfilled:
        if parameter.default is None:
            return f"needs {parameter.name!r}"
    return ""
