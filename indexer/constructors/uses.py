"""The records that the check of uses is made of.

A `Use` is a place that asks a registry for a name, with the arguments that it will pass:

    model = dict(type="ResNet", depth=50)

The registry gives an `Answer`. Where the name or the arguments are wrong that leads to a `Fault`, and where we cannot
tell, to a `Doubt`.
"""

from __future__ import annotations

from dataclasses import replace
from enum import IntEnum
from typing import Literal

from indexer.configs.tree import ConfigError, ConfigTable, Place
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import Location, Suggestion

ANY_REGISTRY = "*"
"""The registry of a component whose way to a real one could not be followed."""
NO_REGISTRY = ""
"""The registry of a class or function that is named directly: by its dotted path, or in code."""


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
    scripts: tuple[str, ...] = ()
    """Those that are known to start it. A dotted path may name a module beside one of them."""

    def within(self, scope: str) -> Program:
        """Return the same program, for a part of a config that switches to a scope."""
        if scope == self.scope:
            return self
        return replace(self, scope=scope, library=self.library or self.scope)

    def sees(self, registry: str) -> bool:
        """Tell whether the program means the tree's own registry when it uses that registry's dotted name."""
        package = registry.partition(".")[0]
        return package not in self.foreign


@dataclass(frozen=True, eq=False)
class Use:
    """A place that asks a registry for a name."""

    registry: str
    """As the lockfile names it, or `ANY_REGISTRY`, or `NO_REGISTRY`."""
    name: str
    arguments: ConfigTable | None
    """The keywords, or None if the name is only looked up. A missing one is reported at the table's place, if any."""
    place: Place | None
    """The range of the name. None if library code supplies it."""
    program: Program
    positional: tuple[object, ...] = ()
    certainty: Certainty = Certainty.SURE
    target: object = None
    """What is called, where no lookup is needed to know."""
    kind: str = ""
    """Which of a registry's kinds is asked for, where that is known."""


@dataclass(frozen=True)
class Answer:
    """What a registry says to a name."""

    verdict: Literal["found", "unknown", "unloaded", "open"]
    """`open` means that we cannot tell. The checker makes a doubt of it, from `reason` and `cause`."""
    target: object = None
    registry: str = ""
    """The registry that holds the name, or for an unknown one, the one that was asked."""
    name: str = ""
    """As it is registered: without a scope's prefix."""
    problem: str = ""
    advice: str = ""
    related: tuple[Location, ...] = ()
    suggestion: Suggestion | None = None
    reason: Reason | None = None
    """Why it is open. Without one, the registry is said to have names that its source does not show."""
    cause: str = ""
    """What is to blame, as for a `Doubt`. The faults of unknown names that share a cause are reported as one."""
    certainty: Certainty | None = None
    """How sure it is that the name fails where the program runs. By default an unloaded name is only likely to."""

    @staticmethod
    def open(reason: Reason, cause: str, registry: str = "", name: str = "") -> Answer:
        """Return the answer "we cannot tell", as in `Answer.open(Reason.NOT_INSTALLED, "mmcv")`."""
        return Answer("open", registry=registry, name=name, reason=reason, cause=cause)


@dataclass(frozen=True)
class Fault:
    """What one of the rules for uses reports. docs/reference/rules.md describes them."""

    rule: str
    place: Place
    subject: str
    problem: str
    advice: str = ""
    related: tuple[Location, ...] = ()
    certainty: Certainty = Certainty.SURE
    is_misspelling: bool = False
    """Its key is so near a parameter's name that no code can be meant to take it out."""
    cause: str = ""
    """If it is given, faults that share it are reported as one."""
    suggestion: Suggestion | None = None
    if_named: Fault | None = None
    """For a note about a config, the error that it becomes where the user has asked for that very config."""

    @staticmethod
    def for_error(error: ConfigError) -> Fault:
        """Return the fault of a config that does not load."""
        return Fault(
            rule="invalid-config",
            place=error.place,
            subject=error.subject or error.problem,
            problem=error.problem,
            advice=error.advice,
            related=error.related,
            suggestion=error.suggestion,
        )

    @staticmethod
    def for_absent_bases(error: ConfigError, folder: str) -> Fault:
        """Return the note for a base whose whole folder is missing.

        That folder may be a submodule's, or that of the library over which the project is meant to be copied.
        """
        return Fault(
            rule="absent-bases",
            place=error.place,
            subject=folder,
            problem=f"configs that inherit from {folder}/ are not checked, as that folder is not here",
            advice=f"{error.problem}; fetch it to check them",
            if_named=Fault("invalid-config", error.place, folder, error.problem),
        )


UseEvent = Use | Fault | Doubt
"""What reading a file or following a constructor comes upon."""
