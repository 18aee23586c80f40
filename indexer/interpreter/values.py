"""The values that a name can hold in the code that is being followed.

None, text, numbers, ranges, slices, paths and tuples stand for themselves. Whatever can change, or is not fully known,
is a record of this module. The records refer to one another, and `Value` at the end is the union of them all.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable
from dataclasses import field
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, TypeAlias

from indexer.interpreter.guards import Guard, Guards, cover_every_case, undecided
from indexer.plumbing.dataclass import dataclass
from indexer.source import facts

MAX_SIZE = 100_000
"""The most characters or items in a constant."""
TOO_LARGE = f"it is larger than the limit of {MAX_SIZE:,} characters or items"

# What the code sees in place of the root of the disk, as in `__file__`, and of `os.getcwd()`. Each has a private-use
# character, by which a text that is made from a path of this computer is told from a constant.
DISK = "/\uf8ff"
WORKING_DIRECTORY = "/\uf8fe"

_MAX_OPTIONS = 8
"""The most values that an `Either` tells apart. Each undecided `if` may add one."""

tick = itertools.count().__next__
"""Return a number greater than every earlier one. Each `time` field holds one, to tell which thing came first."""


@dataclass(eq=False, slots=True)
class Unknown:
    """A value that only running the code would give, such as `os.getenv("MODEL")`, with the little that is known."""

    reason: str = "its value is only known at run time"
    prefix: str = ""
    """How it starts, if it is text."""
    source: str = ""
    """The expression that gave it, where a message or the lockfile is to show that."""
    key: Hashable = None
    """How it was worked out. Two unknowns with one key are the same value."""
    guard: Guard | None = None
    """For the result of a test, the guard under which it is true."""
    truth: bool | None = None
    """Whether it counts as true, if that much is known."""


MISSING = Unknown("nothing of that name is there")
"""The result of a search that finds nothing. None cannot serve, since it is a value of the code's own."""


@dataclass(eq=False, slots=True)
class Gap(Unknown):
    """Stands in a collection for `item` where `guards` hold or, with no guards, for any number of such items.

    names = ["a"]
    if os.getenv("B"):
        names.append("b")  # ["a", Gap(item="b", guards=...)]
    """

    item: Value = field(default_factory=Unknown)
    guards: Guards = ()


@dataclass(frozen=True, slots=True)
class External:
    """Something defined outside the tree and known only by its dotted name, such as `torch.nn.Module`."""

    name: str
    from_module: bool = field(default=False, compare=False)
    """It was imported by this name, so it is no attribute of an object."""


@dataclass(eq=False, slots=True)
class Either:
    """One of several values, as `"a" if os.getenv("A") else "b"` is. Make one with `either`."""

    options: list[Value]
    key: Hashable = None
    """As `Unknown.key`."""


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
        """Return the entry's value for one reader.

        `conditions` gives the guards of a version that are still open for that reader, or None to rule it out.
        """
        ways: list[Guards] = []
        options: list[Value] = []
        subjects: list[Hashable] = []
        for version in reversed(self.versions):
            open_guards = conditions(version)
            if open_guards is None:
                continue
            if not open_guards and not ways:
                return version.value
            if open_guards:
                options.insert(0, version.value)
            else:
                # A value that the later versions would replace is only a fallback, so it comes last.
                options.append(version.value)
            ways.append(open_guards)
            # A way that rests on a condition which no other way mentions cannot be the one that was lacking.
            new_subjects = [guard.subject for guard in open_guards if guard.subject not in subjects]
            if not new_subjects and cover_every_case(ways):
                break
            subjects += new_subjects
        else:
            options.append(MISSING)
        return either(options, (self, len(self.versions)))

    def at_end(self) -> Value:
        """Return the entry's value once every module has run."""
        return self.under(lambda version: undecided(version.guards))


_SCALARS = (str, int, float, type(None))


@dataclass(eq=False, slots=True)
class Table:
    """What dicts, sets and namespaces share.

    Its own methods show it as it is once every module has run. Running code reads and writes it through `Tables`.
    """

    owner: Module | None = None
    """The module that was running when it was made."""
    born: Guards = ()
    """The guards under which it was made."""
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
        """Return the value under a key. An entry that may or may not be there counts as there."""
        entry = self.entries.get(key, MISSING)
        if isinstance(entry, History):
            entry = present(entry.at_end())
        return default if entry is MISSING else entry

    def named(self) -> dict[str, Value]:
        """Return the entries that have text for a key."""
        named = {}
        for key, entry in self.entries.items():
            if isinstance(entry, History):
                entry = present(entry.at_end())
            if isinstance(key, str) and entry is not MISSING:
                named[key] = entry
        return named

    def object_entries(self) -> dict[Hashable, Value | History]:
        """Return the entries other than text, numbers and None. No edit to a module's constants changes them."""
        return {key: entry for key, entry in dict.items(self.entries) if not isinstance(entry, _SCALARS)}

    def objects(self) -> dict[str, Value]:
        """Return what `named` does, for a caller that has no use for text, numbers and None."""
        return Table(entries=self.object_entries(), time=0).named()

    def __contains__(self, key: Hashable) -> bool:
        return self.get(key, MISSING) is not MISSING


@dataclass(eq=False, slots=True)
class Dict(Table):
    """A dict of any standard kind, or a namespace."""

    is_namespace: bool = False
    """It holds variables or attributes, so that stores in it stay out of the trace."""
    type_name: str = "builtins.dict"
    factory: Value = None
    """What makes a missing value, in a `defaultdict`."""
    written: DictLiteral | None = None


class DictLiteral(NamedTuple):
    """The `{...}` that made a dict, where a repeated key still shows."""

    path: str
    items: list[tuple[Value, Value, int]]
    """Each key with its value and its site."""


@dataclass(eq=False, slots=True)
class Set(Table):
    """A set or a frozen set. Its items keep the order of their adding, so that no answer depends on the hash seed."""

    type_name: str = "builtins.set"


@dataclass(eq=False, slots=True)
class List:
    """A list. A `Gap` among its items stands for those that are not certain."""

    items: list[Value]
    born: Guards = ()
    """The guards under which it was made."""


@dataclass(eq=False, slots=True)
class Stream:
    """An iterator, a generator or a view. It hands each of its items to a consumer, as it makes them."""

    produce: Callable[[Consumer], None]
    is_view: bool = False
    """It can be gone through again."""
    ahead: list[Value] | None = None
    """The items still to come, once it has been started."""
    keys_of: Dict | None = None
    """The dict, if this is a view of its keys."""


@dataclass(eq=False, slots=True)
class Scope:
    """The variables of a module, a class body, a comprehension or one call of a function."""

    kind: Literal["module", "class", "function", "comprehension"]
    module: Module
    names: Dict
    parent: Scope | None = None
    """Where a name is looked for next."""
    prefix: str = ""
    """The start of the dotted name of whatever is defined in it, such as `models.gpt.`."""
    outer: dict[str, Scope] = field(default_factory=dict)
    """Where names declared `global` or `nonlocal` live."""
    returns: list[Value] = field(default_factory=list)
    """The value of each `return` that was followed."""
    exits: list[str] = field(default_factory=list)
    """Each `break` and `return` that was followed."""
    annotated: dict[str, tuple[facts.Assign, Value]] = field(default_factory=dict)
    """In a class body: each annotation and what it meant at that point."""
    assigned: dict[str, facts.Assign] = field(default_factory=dict)
    """In a module or a class body: the last assignment to each name."""
    definitions: dict[str, Function] = field(default_factory=dict)
    """What each `def` made, before any decorator replaced it."""
    made: Class | None = None
    """For a class body, its class."""
    class_name: str = ""
    """The name of the innermost class statement around it, which private names are mangled with."""

    def mangled(self, name: str) -> str:
        """Return a name as Python stores it: `__size` in the class `Model` is `_Model__size`."""
        if self.class_name and name[:2] == "__" and not name.endswith("__"):
            return f"_{self.class_name.lstrip('_')}{name}"
        return name

    def as_written(self, name: str) -> str:
        """Return a name of a class body without its mangling."""
        short = name.removeprefix(f"_{self.class_name.lstrip('_')}")
        return short if self.mangled(short) == name else name


class Module:
    """A module or a package. One with no path is a namespace package, or stands for whoever starts a program."""

    def __init__(self, name: str, path: str | None, *, is_dependency: bool = False) -> None:
        self.name = name
        self.path = path
        self.is_dependency = is_dependency
        """It belongs to an installed package, and not to the tree."""
        self.scope = Scope("module", self, Dict(self, is_namespace=True), prefix=f"{name}.")
        self.state: Literal["found", "running", "ran"] = "found"
        self.lazy_annotations = False
        """It has `from __future__ import annotations`."""
        self.doc: str | None = None
        self.stars: list[str] = []
        """The outside modules that it imports `*` from."""
        self.imports: dict[tuple[Module, Guards], None] = {}
        """What it imported, in order. Each is here once, since every program that loads it goes through them."""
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

    expression: facts.Expression
    scope: Scope


@dataclass(eq=False, slots=True)
class Function:
    """A function or a lambda whose source we have. A property is its getter, with another `binding`."""

    target: str
    """Its dotted name."""
    definition: facts.FunctionDef
    scope: Scope
    """The scope in which it was defined."""
    defaults: dict[str, Value] = field(default_factory=dict)
    binding: str = "instance"
    """How it is bound as a member of a class: `instance`, `class`, `static` or `property`."""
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
    """A class whose source we have, or that such source makes by a call."""

    target: str
    """Its dotted name."""
    definition: facts.ClassDef
    scope: Scope
    """Its body."""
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
    """Its method resolution order, once `hierarchy.resolution_order` has worked it out."""
    generated: dict[str, Value] = field(default_factory=dict)
    """The members that the standard library gives it, such as a dataclass's constructor."""
    subclasses: Set = field(default_factory=Set)
    time: int = field(default_factory=tick)


@dataclass(eq=False, slots=True)
class Instance:
    """The result of calling a class that we read, or anything outside."""

    of: Value
    """What was called."""
    args: list[Value]
    keywords: dict[str, Value]
    attributes: Dict = field(default_factory=lambda: Dict(is_namespace=True))
    variable: str = ""
    """The module-level name that it was first assigned to."""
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
    """An attribute of what an outside call returned, as `outside.Registry("models").register` is."""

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
    """A callable that is our own Python code, such as the model of `dict.get`."""

    run: Callable[[list[Value], dict[str, Value]], Value]
    wrapped: Value = None
    """The function that it stands for."""
    binding: str = "static"
    """As `Function.binding`."""


@dataclass(eq=False, slots=True)
class Super:
    """The result of `super()`, which looks in the receiver's classes that come after `after`."""

    after: Class
    receiver: Value


Value: TypeAlias = (
    bool | int | float | str | tuple["Value", ...] | PurePosixPath | slice | range | Unknown | External | Either
    | Dict | Set | List | Stream | Module | PendingName | Deferred | Function | Class | Instance | Generic | Partial
    | Native | Super | None
)  # fmt: skip
Keywords: TypeAlias = dict[str, Value]
"""The keyword arguments of a call. The key `**` stands for those that could not be worked out."""
Consumer: TypeAlias = Callable[[Value], None]
"""What takes the items of an iterable one by one, as the body of a loop does."""


def either(options: list[Value], key: Hashable = None) -> Value:
    """Return a value that is one of the options: the option itself, if they are all the same.

    Those past a limit become one `Unknown`. MISSING is always kept, since it says that there may be no value at all.
    """
    if len(options) == 1 and not isinstance(options[0], Either):
        return options[0]
    distinct: list[Value] = []
    seen: set[object] = set()
    for value in _flattened(options):
        # The types must agree, since `1 == True`.
        identity = (type(value), value) if isinstance(value, (str, int, float, External)) else id(value)
        if identity not in seen and (len(distinct) <= _MAX_OPTIONS or value is MISSING):
            seen.add(identity)
            distinct.append(value)
    if len(distinct) > _MAX_OPTIONS:
        dropped = distinct[_MAX_OPTIONS:]
        distinct[_MAX_OPTIONS:] = [Unknown()]
        if MISSING in dropped:
            distinct.append(MISSING)
    if len(distinct) == 1:
        return distinct[0]
    return Either(distinct, key)


def _flattened(options: list[Value]) -> list[Value]:
    values = []
    for option in options:
        if type(option) is Either:
            values += option.options
        else:
            values.append(option)
    return values


def present(value: Value) -> Value:
    """Return a value without its option of being MISSING."""
    if type(value) is Either and MISSING in value.options:
        return either([option for option in value.options if option is not MISSING], value.key)
    return value
