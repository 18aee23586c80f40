"""A use is a place that asks a registry for a name, with the arguments that it will pass."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal

from indexer.configs.tree import Place, Table, Value
from indexer.plumbing.findings import Location

ANY_REGISTRY = "*"
"""For a component whose way to a registry could not be followed."""
NO_REGISTRY = ""
"""For a class or function that is named directly: by its dotted path, or in code."""


class Certainty(IntEnum):
    """How sure it is that running gets there. Faults are errors if sure, warnings if likely, and else not reported."""

    POSSIBLE = 0
    LIKELY = 1
    SURE = 2


@dataclass(frozen=True)
class Program:
    """What has been imported by the time of a use, besides the libraries' own start-up."""

    imports: tuple[str, ...] = ()
    """Files of the tree."""
    scope: str | None = None
    """The library whose registries are asked first, where registries have scopes."""
    is_open: bool = False
    """It imports something that we could not read, which may register any name."""
    foreign: frozenset[str] = frozenset()
    """The tree's packages that it may not mean by their names: a sibling project's, or one of two with one name."""
    library: str | None = None
    """The library whose tools run it, if that is not `scope`. A part of a config may switch to another scope."""

    def within(self, scope: str) -> Program:
        return replace(self, scope=scope, library=self.library or self.scope) if scope != self.scope else self

    def sees(self, registry: str) -> bool:
        return registry.partition(".")[0] not in self.foreign


@dataclass(frozen=True, eq=False)
class Use:
    registry: str
    """As the lockfile names it, or `ANY_REGISTRY`, or `NO_REGISTRY`."""
    name: str
    arguments: Table | None
    """The keywords, or None if the name is only looked up. A missing one is reported at the table's place, if any."""
    place: Place | None
    """The range of the name. None if library code supplies it."""
    program: Program
    positional: tuple[Value, ...] = ()
    certainty: Certainty = Certainty.SURE
    target: Value = None
    """What is called, where no lookup is needed to know."""
    kind: str = ""
    """Which of a registry's kinds is asked for, where that is known."""


@dataclass(frozen=True)
class Answer:
    """What a registry says to a name."""

    verdict: Literal["found", "unknown", "unloaded", "open"]
    """`open` means that we cannot tell."""
    target: Value = None
    registry: str = ""
    """The registry that holds the name, or for an unknown one, the one that was asked."""
    name: str = ""
    """As it is registered: without a scope's prefix."""
    problem: str = ""
    advice: str = ""
    related: tuple[Location, ...] = ()


@dataclass(frozen=True)
class Fault:
    """What one of the rules for uses reports. docs/rules.md describes them."""

    rule: str
    place: Place
    subject: str
    problem: str
    advice: str = ""
    related: tuple[Location, ...] = ()
    certainty: Certainty = Certainty.SURE
    is_misspelling: bool = False
    cause: str = ""
    """If it is given, faults that share it are reported as one."""
