"""Matches the arguments of a call with the parameters of a function, as Python does.

It deals in positions and names, not in values, so that every kind of evaluator can use it with values of its own.
"""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import field

from indexer.plumbing.dataclass import dataclass
from indexer.source import facts


@dataclass(slots=True)
class ArgumentMap:
    """Where the arguments of one call go."""

    positions: dict[str, int] = field(default_factory=dict)
    """The parameters that are filled by position, each with the index of its argument. Any later one is extra."""
    by_keyword: list[str] = field(default_factory=list)
    """The parameters that are filled by the keyword of their name."""
    unfilled: list[facts.Parameter] = field(default_factory=list)
    """The parameters that get no argument, whether or not they have a default."""
    given_twice: list[str] = field(default_factory=list)
    """The parameters that get both a position and a keyword."""
    rest_of_positions: str | None = None
    """The name of `*args`, if the function has it."""
    rest_of_keywords: str | None = None
    """The name of `**kwargs`, if the function has it."""


def map_arguments(
    parameters: Sequence[facts.Parameter], positional_count: int, keywords: Collection[Hashable]
) -> ArgumentMap:
    """Return where so many positional arguments, and these keywords, go."""
    mapped = ArgumentMap()
    for parameter in parameters:
        name = parameter.name
        if parameter.kind == "*":
            mapped.rest_of_positions = name
        elif parameter.kind == "**":
            mapped.rest_of_keywords = name
        elif parameter.kind != "keyword" and len(mapped.positions) < positional_count:
            mapped.positions[name] = len(mapped.positions)
            if parameter.kind == "either" and name in keywords:
                mapped.given_twice.append(name)
        elif parameter.kind != "positional" and name in keywords:
            mapped.by_keyword.append(name)
        else:
            mapped.unfilled.append(parameter)
    return mapped
