"""What the simulated start-up did to the registries, in order."""

from dataclasses import dataclass, field
from typing import NamedTuple

from indexer.interpreter.values import Guard, Value
from indexer.plumbing.codec import Json
from indexer.registries.profiles.schema import Profile, Repeat


class Site(NamedTuple):
    """A numbered place in a Python file, or a line and column in any file."""

    path: str
    number: int = 0
    line: int = 0
    column: int = 1


@dataclass(eq=False)
class Event:
    site: Site
    owner: str
    guards: tuple[Guard, ...]


@dataclass(eq=False)
class Entry(Event):
    """One name, registered once."""

    profile: Profile
    registry: str
    kind: str
    name: str
    repeat: Repeat
    value: Value = None
    target: str | None = None
    arguments: dict[str, Json] = field(default_factory=dict)
    references: dict[str, tuple[str, ...]] = field(default_factory=dict)
    config: Value = None
    forced: bool = False
    implied: bool = False
    """It comes with another registration, and is not written anywhere itself."""
    by_path: bool = False
    """Its target was given as text, to be imported when first used."""
    written_path: str = ""
    pinned: tuple[str, ...] | None = None
    missing: str = ""
    """Why its target is not there."""
    turn: tuple[int, int] = (0, 0)
    """The step of start-up that made it, and the file within that step. Files of one step come in no fixed order."""
    loaded: bool | None = True
    shadowed: bool = False
    removed_in: set[str] = field(default_factory=set)
    """The modules that may unregister it."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.registry, self.kind, self.name

    @property
    def label(self) -> str:
        return f"{self.kind} {self.name!r}"


@dataclass(eq=False)
class Removal(Event):
    key: tuple[str, str, str]
    position: int
    """How many entries there were before it."""


@dataclass(eq=False)
class Directory(Event):
    kind: str
    path: str | None
    """None if it could not be worked out."""


@dataclass(frozen=True)
class Fault:
    site: Site
    subject: str
    problem: str
    advice: str


@dataclass
class Ledger:
    entries: list[Entry] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    directories: list[Directory] = field(default_factory=list)
    unknown: list[Fault] = field(default_factory=list)
    """Registrations that could not be worked out."""
    refused: list[Fault] = field(default_factory=list)
    """Calls that the registry would refuse."""
    registries: dict[str, tuple[Profile, Value]] = field(default_factory=dict)
    turn: tuple[int, int] = (0, 0)

    def add(self, entry: Entry) -> Entry:
        entry.turn = self.turn
        self.entries.append(entry)
        return entry
