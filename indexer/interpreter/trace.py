"""What the interpreter saw happen, in order. It draws no conclusions: `registries` and `graph` do."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import field
from typing import NamedTuple

from indexer.interpreter.guards import Guards, undecided
from indexer.interpreter.values import Class, Consumer, Function, Module, Scope, Table, Value, tick
from indexer.plumbing.dataclass import dataclass
from indexer.source import facts


class Site(NamedTuple):
    """A numbered place in a Python file, or a line and column in any file."""

    path: str
    number: int = -1
    line: int = 0
    column: int = 1


@dataclass(eq=False, slots=True)
class Frame:
    """One call of a function that we read."""

    function: Function
    args: list[Value]
    keywords: dict[str, Value]
    caller: Frame | None
    steps: int
    """How many steps had been taken when it began, or when it last made progress."""
    stores: int
    """How many stores the trace had when it began."""
    keeps_site: bool
    """What happens inside is put down to the caller's site, where the arguments were written."""
    depth: int
    guards: Guards
    """The guards under which it began."""
    result: Value = None
    consumer: Consumer | None = None
    """In a generator, what takes its items."""
    time: int = field(default_factory=tick)

    def stack(self) -> Iterator[Frame]:
        """Yield this call and then those that led to it."""
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.caller


@dataclass(eq=False, slots=True)
class Step:
    """One run of the statement that events are put down to. `Machine.replay` can run it again."""

    statement: facts.Statement
    scope: Scope
    subject: Value = None
    """The class or function that it defines."""
    time: int = field(default_factory=tick)


@dataclass(eq=False, slots=True)
class Moment:
    """Where, and under which conditions, something happened."""

    owner: Module
    """The module whose top level was running."""
    site: Site
    conditions: Guards = ()
    """Every guard that had been entered, even those that later turned out to hold."""
    frame: Frame | None = None
    step: Step | None = None
    is_caught: bool = False
    """A `try` around it would catch more than a failed import."""
    time: int = field(default_factory=tick)

    @property
    def guards(self) -> Guards:
        """The conditions that are still undecided."""
        return undecided(self.conditions)

    @property
    def subject(self) -> Value:
        """The class or function that the running statement defines."""
        return self.step.subject if self.step else None


@dataclass(eq=False, slots=True)
class Store:
    """`table[key] = value`, or a call that does the same, in a dict that outlives the running call."""

    at: Moment
    table: Table
    key: Hashable
    """An `Unknown` if it could not be worked out."""
    value: Value
    previous: Value
    """What the key held before, or MISSING."""
    is_kept_out: bool = False
    """The key was there, and `setdefault` left it."""


@dataclass(eq=False, slots=True)
class Deletion:
    """`del table[key]`, or a call that does the same."""

    at: Moment
    table: Table
    key: Hashable


@dataclass(eq=False, slots=True)
class KeyTest:
    """A test of whether a key is there, such as `key in table` or `table.get(key)`."""

    at: Moment
    table: Table
    key: Hashable
    found: Value


@dataclass(eq=False, slots=True)
class ImportEvent:
    """The import of one module, by a statement or by a call."""

    at: Moment
    name: str
    """The absolute name by which it was asked for. For one that is not known, how that starts."""
    module: Module | None
    """None for one outside the tree."""
    is_vague: bool = False
    """Its name could not be worked out."""
    missing: str = ""
    """The first package on the way that the tree does not have."""


@dataclass(eq=False, slots=True)
class Raised:
    """An exception that nothing catches."""

    at: Moment
    type: str
    message: str
    name: str = ""
    """The name that was not found, if that is the cause."""
    within: Value = None
    """Where that name was looked for."""
    is_explicit: bool = False
    """It comes from `raise` or `assert`, and not from our own idea of Python."""


@dataclass(eq=False, slots=True)
class GaveUp:
    """Code that was not followed to its end."""

    at: Moment
    words: set[str]
    """The names that the code mentions."""
    fault: str = ""
    """The error of our own that ended it, where no limit did."""


@dataclass
class Trace:
    """The events of each kind, oldest first."""

    stores: list[Store] = field(default_factory=list)
    deletes: list[Deletion] = field(default_factory=list)
    lookups: list[KeyTest] = field(default_factory=list)
    imports: list[ImportEvent] = field(default_factory=list)
    classes: list[Class] = field(default_factory=list)
    raised: list[Raised] = field(default_factory=list)
    gave_up: list[GaveUp] = field(default_factory=list)
