"""The values that names can be bound to. None, text, numbers and tuples stand for themselves."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, TypeAlias

from indexer.interpreter.guards import Guard, Guards, cover_every_case, undecided
from indexer.source import facts as f

MAX_SIZE = 100_000
"""The most characters or items in a constant."""
TOO_LARGE = f"it is larger than the limit of {MAX_SIZE:,} characters or items"
# Paths start with one of these marks, so that nothing of this machine can pass for a constant.
DISK, WORKING_DIRECTORY = "/\uf8ff", "/\uf8fe"
_MAX_OPTIONS = 8

tick = itertools.count().__next__
"""A number that tells which of two things came first."""


@dataclass(eq=False, slots=True)
class Unknown:
    reason: str = "its value is only known at run time"
    prefix: str = ""
    """How it starts, if it is text."""
    source: str = ""
    key: Hashable = None
    """How it was worked out. Two unknowns with one key are the same value."""
    guard: Guard | None = None
    """For the result of a test, the guard under which it is true."""
    truth: bool | None = None
    """Whether it counts as true, if that much is known."""


MISSING = Unknown("nothing of that name is there")


@dataclass(eq=False, slots=True)
class Gap(Unknown):
    """Among the items of a collection: `item` where `guards` hold, or with no guards any number of such items."""

    item: Value = field(default_factory=Unknown)
    guards: Guards = ()


@dataclass(frozen=True, slots=True)
class External:
    """Something defined outside the tree, known only by its dotted name."""

    name: str
    from_module: bool = field(default=False, compare=False)
    """It was imported by this name, so it is no attribute of an object."""


@dataclass(eq=False, slots=True)
class Either:
    """One of several values, after ways that could not be told apart."""

    options: list[Value]
    key: Hashable = None


class Version(NamedTuple):
    """What an entry holds once `owner` has run, where `guards` hold. MISSING stands for its deletion."""

    value: Value
    owner: Module | None
    guards: Guards


@dataclass(eq=False, slots=True)
class History:
    """An entry that was written under a guard, or by another module than the one that made its table."""

    versions: list[Version]

    def under(self, conditions: Callable[[Version], Guards | None]) -> Value:
        """Its value, given what is still open of each version's conditions; None rules a version out."""
        ways: list[Guards] = []
        options: list[Value] = []
        for version in reversed(self.versions):
            if (remaining := conditions(version)) is None:
                continue
            if not remaining and not ways:
                return version.value
            if remaining:
                options.insert(0, version.value)
            else:  # what the others would replace is only a fallback
                options.append(version.value)
            ways.append(remaining)
            if cover_every_case(ways):
                break
        else:
            options.append(MISSING)
        return either(options, (self, len(self.versions)))


@dataclass(eq=False, slots=True)
class Table:
    """What dicts, sets and namespaces share. Its own methods show it as it is once every module has run."""

    owner: Module | None = None
    born: Guards = ()
    entries: dict[Hashable, Value | History] = field(default_factory=dict)
    gap: Gap | None = None
    """Set if it may hold more than we know of."""
    keys: dict[Hashable, Value] | None = None
    """The keys that do not stand for themselves, such as the members of an enum of text."""
    is_ordered: bool = True
    """The order of its entries is known."""
    has_outside_keys: bool = False
    """An outside name is among its keys, and may be equal to any other key."""
    time: int = field(default_factory=tick)

    def get(self, key: Hashable, default: Value = None) -> Value:
        held = self.entries.get(key, MISSING)
        if isinstance(held, History):
            held = present(held.under(lambda version: undecided(version.guards)))
        return default if held is MISSING else held

    def named(self) -> dict[str, Value]:
        """Its entries that have text for a key."""
        found = {}
        for key, held in self.entries.items():
            value = self.get(key, MISSING) if isinstance(held, History) else held
            if isinstance(key, str) and value is not MISSING:
                found[key] = value
        return found

    def __contains__(self, key: Hashable) -> bool:
        return self.get(key, MISSING) is not MISSING


@dataclass(eq=False, slots=True)
class Dict(Table):
    is_namespace: bool = False
    type_name: str = "builtins.dict"
    factory: Value = None
    """What makes a missing value, in a `defaultdict`."""
    written: DictLiteral | None = None


class DictLiteral(NamedTuple):
    """The display that made a dict, where a repeated key still shows: each key with its value and site."""

    path: str
    items: list[tuple[Value, Value, int]]


@dataclass(eq=False, slots=True)
class Set(Table):
    """Its items keep the order in which they were added, so that no answer depends on the hash seed."""

    type_name: str = "builtins.set"


@dataclass(eq=False, slots=True)
class List:
    items: list[Value]
    born: Guards = ()


@dataclass(eq=False, slots=True)
class Stream:
    """An iterator, a generator or a view. It hands each of its items to a consumer, as it makes them."""

    produce: Callable[[Consumer], None]
    is_view: bool = False
    """It can be gone through again."""
    ahead: list[Value] | None = None
    """The items still to come, once it has been started."""
    keys_of: Dict | None = None


@dataclass(eq=False, slots=True)
class Scope:
    kind: Literal["module", "class", "function", "comprehension"]
    module: Module
    names: Dict
    parent: Scope | None = None
    prefix: str = ""
    outer: dict[str, Scope] = field(default_factory=dict)
    """Where names declared `global` or `nonlocal` live."""
    returns: list[Value] = field(default_factory=list)
    exits: list[str] = field(default_factory=list)
    """Each `break` and `return` that was followed."""
    annotated: dict[str, tuple[f.Assign, Value]] = field(default_factory=dict)
    """In a class body: each annotation and what it meant at that point."""
    assigned: dict[str, f.Assign] = field(default_factory=dict)
    definitions: dict[str, Function] = field(default_factory=dict)
    """What each `def` made, before any decorator replaced it."""
    made: Class | None = None
    """For a class body, its class."""
    class_name: str = ""
    """That of the innermost class statement around it, which private names are mangled with."""

    def mangled(self, name: str) -> str:
        if self.class_name and name.startswith("__") and not name.endswith("__"):
            return f"_{self.class_name.lstrip('_')}{name}"
        return name

    def as_written(self, name: str) -> str:
        """A name of a class body, without its mangling."""
        short = name.removeprefix(f"_{self.class_name.lstrip('_')}")
        return short if self.mangled(short) == name else name


class Module:
    def __init__(self, name: str, path: str | None, *, is_dependency: bool = False) -> None:
        self.name, self.path, self.is_dependency = name, path, is_dependency
        self.scope = Scope("module", self, Dict(self, is_namespace=True), prefix=f"{name}.")
        self.state: Literal["found", "running", "ran"] = "found"
        self.lazy_annotations = False
        self.doc: str | None = None
        self.stars: list[str] = []
        """The outside modules that it imports `*` from."""
        self.imports: list[tuple[Module, Guards]] = []
        self.directories: tuple[str, ...] = ()
        """Where its submodules are, unless it changes its `__path__`."""
        self.added_paths: list[Value] = []
        """What it puts on `sys.path`."""
        self.may_fail = False
        """Importing it does something whose success we cannot vouch for."""
        self.replacement: Value = None
        """What it has put in its own place in `sys.modules`."""

    def __repr__(self) -> str:
        return f"<module {self.name}>"


@dataclass(eq=False, slots=True)
class PendingName:
    """A name taken from a module that had not got that far, in an import cycle."""

    module: Module
    name: str


@dataclass(eq=False, slots=True)
class Deferred:
    """An annotation that is read only once every module has run."""

    expression: f.Expression
    scope: Scope


@dataclass(eq=False, slots=True)
class Function:
    target: str
    definition: f.FunctionDef
    scope: Scope
    defaults: dict[str, Value] = field(default_factory=dict)
    binding: str = "instance"
    decorators: list[Value] = field(default_factory=list)
    attributes: Dict | None = None
    setter: Value = None
    memo: Dict | None = None
    """Its results so far, if it is cached."""
    memo_size: int | None = None
    is_wrapped: bool = False
    """A decorator that was not followed may have given it more attributes, or other parameters."""
    time: int = field(default_factory=tick)


@dataclass(eq=False, slots=True)
class Class:
    target: str
    definition: f.ClassDef
    scope: Scope
    bases: list[Value]
    keywords: dict[str, Value] = field(default_factory=dict)
    metaclass: Value = None
    is_dataclass: bool = False
    is_wrapped: bool = False
    """A decorator that was not followed may have given it more members."""
    variable: str = ""
    """For one made by a factory, the module-level name that it was first assigned to."""
    first_instance: Instance | None = None
    order: list[Value] | None = None
    generated: dict[str, Value] = field(default_factory=dict)
    """The members that the standard library gives it, such as a dataclass's constructor."""
    subclasses: Set = field(default_factory=Set)
    time: int = field(default_factory=tick)


@dataclass(eq=False, slots=True)
class Instance:
    """The result of calling a class that we read, or anything outside."""

    of: Value
    args: list[Value]
    keywords: dict[str, Value]
    attributes: Dict = field(default_factory=lambda: Dict(is_namespace=True))
    variable: str = ""
    content: Value = MISSING
    """The dict, list or text that it is, where its class extends one. For an opaque one, what it proved to be."""
    is_opaque: bool = False
    """It comes from a call that was not followed, and may be anything."""
    time: int = field(default_factory=tick)


@dataclass(eq=False, slots=True)
class EnumMember(Instance):
    """A member of an enum."""

    name: str = ""
    value: Value = None


@dataclass(eq=False, slots=True)
class OutsideAttribute(Unknown):
    """An attribute of an outside result."""

    owner: Value = None
    name: str = ""


@dataclass(eq=False, slots=True)
class Generic:
    """`base[args]`, as types are written."""

    base: Value
    args: list[Value]


@dataclass(eq=False, slots=True)
class Partial:
    """A callable with some arguments given, which a bound method also is."""

    function: Value
    args: list[Value]
    keywords: dict[str, Value] = field(default_factory=dict)
    is_method: bool = False


@dataclass(eq=False, slots=True)
class Native:
    """A callable that we model ourselves."""

    run: Callable[[list[Value], dict[str, Value]], Value]
    wrapped: Value = None
    """The function that it stands for."""
    binding: str = "static"


@dataclass(eq=False, slots=True)
class Super:
    after: Class
    receiver: Value


Value: TypeAlias = (
    bool | int | float | str | tuple["Value", ...] | PurePosixPath | slice | range | Unknown | External | Either
    | Dict | Set | List | Stream | Module | PendingName | Deferred | Function | Class | Instance
    | Generic | Partial | Native | Super | None
)  # fmt: skip
Keywords: TypeAlias = dict[str, Value]
Consumer: TypeAlias = Callable[[Value], None]


def either(options: list[Value], key: Hashable = None) -> Value:
    distinct: list[Value] = []
    for value in _flattened(options):
        has_room = len(distinct) <= _MAX_OPTIONS or value is MISSING
        if has_room and not any(_same(value, other) for other in distinct):
            distinct.append(value)
    if len(distinct) > _MAX_OPTIONS:
        dropped = distinct[_MAX_OPTIONS:]
        distinct[_MAX_OPTIONS:] = [Unknown(), MISSING] if MISSING in dropped else [Unknown()]
    return distinct[0] if len(distinct) == 1 else Either(distinct, key)


def _flattened(options: list[Value]) -> Iterator[Value]:
    for option in options:
        yield from option.options if isinstance(option, Either) else [option]


def _same(one: Value, other: Value) -> bool:
    return one is other or (type(one) is type(other) and isinstance(one, str | int | float | External) and one == other)


def present(value: Value) -> Value:
    """The value, where it is there at all."""
    if isinstance(value, Either) and MISSING in value.options:
        return either([option for option in value.options if option is not MISSING], value.key)
    return value
