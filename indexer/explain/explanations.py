"""The answer of `why`. docs/reference/commands.md says what each cause means."""

from typing import Literal

from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Location

Cause = Literal[
    "loaded",
    "conditional",
    "other program",
    "not imported",
    "overwritten",
    "missing target",
    "elsewhere",
    "removed",
    "other name",
    "unreadable",
    "not registered",
    "misspelt",
    "unknown",
]


@dataclass(frozen=True)
class Addition:
    """What to write, so that the name is found."""

    file: str | None
    """None for whichever script needs it."""
    text: str
    where: str = ""
    """Its place in that file, in words."""


@dataclass(frozen=True)
class Explanation:
    """Whether a program has a name, and why."""

    loaded: bool | None
    """None if that cannot be told."""
    cause: Cause
    reason: str
    chain: tuple[Location, ...] = ()
    """The places that show it, such as the imports that lead to the registration."""
    addition: Addition | None = None
