"""The ledger: what the simulated programs did to the registries, in order.

An `Entry` is one registration. The rest of this package fills the ledger, `graph/` marks what is loaded, and `zoo/`
turns it into the records of a lockfile.
"""

from collections.abc import Hashable
from dataclasses import field
from typing import Literal, NamedTuple

from indexer.interpreter.guards import Guards
from indexer.interpreter.trace import Moment, Site
from indexer.interpreter.values import Module, Table, Value
from indexer.lock.kinds import in_words
from indexer.lock.upstreams import Upstreams
from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass
from indexer.registries.profiles.schema import Profile, Refusal, Repeat
from indexer.schemas.inspector import Inspector
from indexer.workspace.library import Library

DISCOVERED = Profile("")
"""Stands for the profile of a registry that was found from its own code."""
ProgramKind = Literal["start-up", "dependency", "script", "mention", "file"]
"""A `mention` loads what a config, a shell script or a README names. A `file` is imported by us alone."""


class Turn(NamedTuple):
    """One file's place in start-up. Steps come in a fixed order, and the files of one step, such as a scan, do not."""

    step: int = 0
    file_number: int = 0


_FIRST_TURN = Turn()


@dataclass(eq=False)
class Event:
    """Something that a program did to a registry."""

    at: Moment

    @property
    def site(self) -> Site:
        return self.at.site

    @property
    def owner(self) -> Module:
        """The module whose top level was running."""
        return self.at.owner

    @property
    def guards(self) -> Guards:
        return self.at.guards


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
    """The names of other entries that it lists, by their kind."""
    unregistrable_kinds: tuple[str, ...] = ()
    """The kinds among its `references` that its registry has no means to hold, so that none is looked for there."""
    refused_for: tuple[Refusal, ...] = ()
    """What its registrar would refuse, other than a repeated name."""
    config: Value = None
    forced: bool = False
    """It replaces whatever had the name, on purpose."""
    tolerant: bool = False
    """The code looks before it registers, or catches the error of a repeat."""
    implied: bool = False
    """It comes with another registration, and is not written anywhere itself."""
    by_path: bool = False
    """Its target was given as text, to be imported when first used."""
    written_path: str = ""
    """That text, once it has been resolved."""
    pinned: tuple[str, ...] | None = None
    """The targets of its `references`, where the registry allows these and no others."""
    missing: str = ""
    """Why its target is not there."""
    table: Table | None = None
    """The dict that the registry's own code keeps it in, where that code was followed."""
    seen_repeat: Repeat = "unknown"
    """What that code did, if it found the name taken."""
    turn: Turn = _FIRST_TURN
    """The turn of start-up that made it."""
    loaded: bool | None = True
    """Whether the library's own start-up makes it. None if that cannot be told."""
    loaded_by: tuple[str, ...] = ()
    """The scripts and configs that load it, where start-up does not."""
    shadowed: bool = False
    """Another entry of its name is known to be the one in force."""
    removed_in: set[Module] = field(default_factory=set)
    """The modules that may unregister it."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.registry, self.kind, self.name

    @property
    def referenced_names(self) -> list[tuple[str, str]]:
        """The kind and the name of each of its `references`."""
        return [(kind, name) for kind, names in self.references.items() for name in names]

    @property
    def label(self) -> str:
        """As a message names it."""
        return f"{in_words(self.kind)} {self.name!r}"

    @property
    def subject(self) -> str:
        """As a baseline knows it, with the kind as the registry spells it."""
        return f"{self.kind} {self.name!r}"


@dataclass(eq=False)
class Removal(Event):
    """A name that is taken out again. `key` is its registry, kind and name."""

    key: tuple[str, str, str]


@dataclass(eq=False)
class RegisteredDirectory(Event):
    """A directory that start-up scans for files to import."""

    kind: str
    path: str | None
    """None if it could not be worked out."""


@dataclass(eq=False)
class RegistrationFault(Event):
    """A registration that cannot be worked out, or that its registry would refuse."""

    subject: str
    problem: str
    advice: str
    is_quiet: bool = False
    """It is no more than something that we cannot tell."""
    registry: str = ""
    kind: str = ""
    """The registry and the kind are set if it is the name that could not be worked out."""
    prefix: str = ""
    """How a name that could not be worked out starts."""
    cause: Value = None
    """The value that could not be worked out."""
    is_registry_unknown: bool = False
    """That value is what the call is made on."""


@dataclass(eq=False)
class KnownRegistry:
    """One registry, whether a profile knows it or it was discovered."""

    profile: Profile
    holder: Value = None
    """The object, class or dict by which users know it."""
    file: str | None = None
    style: str = ""
    """How a discovered one is filled: by a `call`, a `subclass` or a `table`."""
    is_open: bool = False
    """It may hold names that we could not work out."""
    is_outside: bool = False
    """Its source is not at hand, so neither is what its own library puts in it."""
    repeats: dict[str, Repeat] = field(default_factory=dict)
    """What a repeated name does, for each of its kinds."""


@dataclass(frozen=True, eq=False)
class SimulatedProgram:
    """One start of Python. Its starter imports what the program begins with."""

    kind: ProgramKind
    name: str
    starter: Module


@dataclass
class Ledger:
    """All that is known of the registries so far. It grows as more programs are run."""

    entries: list[Entry] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    directories: list[RegisteredDirectory] = field(default_factory=list)
    unknown: list[RegistrationFault] = field(default_factory=list)
    """Registrations that could not be worked out."""
    refused: list[RegistrationFault] = field(default_factory=list)
    """Calls that the registry would refuse."""
    registries: dict[str, KnownRegistry] = field(default_factory=dict)
    tables: dict[tuple[Table, Hashable], tuple[str, str]] = field(default_factory=dict)
    """The registry and the kind that each dict holds. Where keys are tuples, each start of one is a table."""
    compartments: dict[Table, tuple[str, ...]] = field(default_factory=dict)
    """Where a profile's kind is spread over several dicts, the keys that lead to each. Names clash only within one."""
    explained: set[Moment] = field(default_factory=set)
    """What happened inside a profile's registrar, and so is accounted for."""
    unmatched: list[tuple[str, str, list[str]]] = field(default_factory=list)
    """Each declaration that matches nothing: its file, its text, and the near matches."""
    programs: list[SimulatedProgram] = field(default_factory=list)
    turns: list[tuple[int, Turn]] = field(default_factory=lambda: [(0, _FIRST_TURN)])
    """When each turn of start-up began."""


class Simulation(Inspector):
    """The interpreter, with the profiles that apply and the ledger that is being filled."""

    def __init__(self, library: Library, profiles: list[Profile], upstreams: Upstreams) -> None:
        super().__init__(library, upstreams, {name for profile in profiles for name in profile.links.required})
        self.profiles = profiles
        self.ledger = Ledger()
        self.muted: Module | None = None
        """While this module runs, a registrar is only its source: a profile has already accounted for the call."""

    @property
    def is_muted(self) -> bool:
        """Whether the running module is inside a registrar whose call is already accounted for."""
        return self.muted is self.owner
