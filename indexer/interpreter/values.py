"""The values that names can be bound to. Text, numbers, lists, tuples and dicts stand for themselves."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

from indexer.interpreter.budget import charge
from indexer.plumbing.codec import ABSENT, Json
from indexer.source import facts as f

Value = Any
MAX_SIZE = 100_000
"""The most characters or items in a constant."""
MAX_INTEGER_BITS = 1024
# Paths start with one of these marks, so that nothing of this machine can pass for a constant.
DISK, WORKING_DIRECTORY = "/\uf8ff", "/\uf8fe"


@dataclass(eq=False, slots=True)
class Unknown:
    reason: str = "its value is only known at run time"
    prefix: str = ""
    """How it starts, if it is text."""
    source: str = ""


class Gap(Unknown):
    """Inside a list or among a dict's keys: any number of items that we could not work out."""


TOO_LARGE = f"it is larger than the limit of {MAX_SIZE:,} characters or items"


class SetValue(list[Value]):
    """A set, in the order it was written, so that no answer depends on the hash seed."""


@dataclass(frozen=True, slots=True)
class External:
    """Something defined outside the tree, known only by its dotted name."""

    name: str
    from_module: bool = field(default=False, compare=False)
    """It was imported by this name, so it is no attribute of an object."""


@dataclass(eq=False, slots=True)
class Either:
    """What a name holds after branches that could not be told apart."""

    options: list[Value]


@dataclass(eq=False, slots=True)
class Scope:
    kind: Literal["module", "class", "function"]
    module: Module
    parent: Scope | None = None
    prefix: str = ""
    names: dict[str, Value] = field(default_factory=dict)
    outer: dict[str, Scope] = field(default_factory=dict)
    """Where names declared `global` or `nonlocal` live."""
    returns: list[Value] = field(default_factory=list)
    annotated: dict[str, tuple[f.Assign, Value]] = field(default_factory=dict)
    """In a class body: each annotation and what it meant at that point."""
    assigned: dict[str, f.Assign] = field(default_factory=dict)


class Module:
    def __init__(self, name: str, path: str | None) -> None:
        self.name, self.path = name, path
        self.scope = Scope("module", self, prefix=f"{name}.")
        self.running = False
        self.lazy_annotations = False
        self.doc: str | None = None
        self.stars: list[str] = []
        """The outside modules that it imports `*` from."""
        self.needs: set[str] = set()
        """The third-party packages that it imports unconditionally."""


@dataclass(eq=False, slots=True)
class Late:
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
    binding: str = "instance"
    decorators: list[Value] = field(default_factory=list)
    attributes: dict[str, Value] = field(default_factory=dict)
    defaults: dict[str, Value] | None = None


@dataclass(eq=False, slots=True)
class Class:
    target: str
    definition: f.ClassDef
    scope: Scope
    bases: list[Value]
    keywords: dict[str, Value] = field(default_factory=dict)
    is_dataclass: bool = False
    variable: str = ""
    """For one made by a factory, the module-level name that it was first assigned to."""
    first_instance: Instance | None = None
    order: list[Value] | None = None


@dataclass(eq=False, slots=True)
class Instance:
    """The result of calling a class of the tree, or anything outside it."""

    of: Value
    args: list[Value]
    keywords: dict[str, Value]
    attributes: dict[str, Value] = field(default_factory=dict)
    variable: str = ""


@dataclass(eq=False, slots=True)
class Member:
    """A member of an enum."""

    of: Class
    name: str
    value: Value
    is_its_value: bool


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


@dataclass(eq=False, slots=True)
class Native:
    """A callable that we model ourselves."""

    run: Callable[[list[Value], dict[str, Value]], Value]


class Guard(NamedTuple):
    """A condition that we could not decide, under which some code runs."""

    subject: Hashable
    holds: bool = True
    equals: str = ""
    tolerant: bool = False
    """The code looks before it registers, or catches the error of a repeat."""

    def excludes(self, other: Guard) -> bool:
        if self.subject != other.subject:
            return False
        if self.equals == other.equals:
            return self.holds != other.holds
        return self.holds and other.holds and bool(self.equals and other.equals)


class NotPlainError(Exception):
    pass


def settled(value: Value) -> Value:
    """What a late name turned out to be, if that is known by now."""
    for _ in range(20):
        if type(value) is not Late or value.name not in value.module.scope.names:
            break
        value = value.module.scope.names[value.name]
    return value


def primary(value: Value) -> Value:
    """Of several things that a name may be, the first that is not a mere fallback."""
    value = settled(value)
    if isinstance(value, Either):
        return next((o for o in map(settled, value.options) if o is not None and not isinstance(o, Unknown)), value)
    return value


def either(options: list[Value]) -> Value:
    distinct: list[Value] = []
    for option in options:
        for value in option.options if isinstance(option, Either) else [option]:
            if len(distinct) < 8 and not any(_same(value, other) for other in distinct):
                distinct.append(value)
    return distinct[0] if len(distinct) == 1 else Either(distinct)


def _same(one: Value, other: Value) -> bool:
    return one is other or (type(one) is type(other) and isinstance(one, str | int | float | External) and one == other)


def truth(value: Value) -> bool | None:
    if isinstance(value, Either):
        verdicts = {truth(option) for option in value.options}
        return verdicts.pop() if len(verdicts) == 1 else None
    if isinstance(value, list | tuple | dict):
        return None if value and all(isinstance(item, Gap) for item in value) else bool(value)
    if value is None or isinstance(value, str | int | float):
        return bool(value)
    return True if isinstance(value, Class | Function | Module | PurePosixPath | Partial) else None


def is_open(container: Value) -> bool:
    return any(isinstance(item, Gap) for item in container)


def plain(value: Value) -> Value:
    """A copy made of ordinary Python values only. Raises NotPlainError if any part is something else."""
    room = MAX_SIZE

    def copy(item: Value, depth: int) -> Value:
        nonlocal room
        room -= 1 + (len(item) if isinstance(item, str) else 0)
        if room < -1 or depth > 50:
            raise NotPlainError
        if item is None or isinstance(item, str | int | float | PurePosixPath):
            return item
        if isinstance(item, list | tuple):
            return type(item)(copy(part, depth + 1) for part in item)
        if isinstance(item, dict):
            return {copy(key, depth + 1): copy(part, depth + 1) for key, part in item.items()}
        if isinstance(item, Member) and item.is_its_value:
            return copy(item.value, depth + 1)
        raise NotPlainError

    try:
        return copy(value, 0)
    finally:
        charge((MAX_SIZE - room) // 4)


def text_of(value: Value) -> str | None:
    value = value.value if isinstance(value, Member) and value.is_its_value else value
    return value if isinstance(value, str) else None


def to_json(value: Value) -> Json:
    """The value as JSON data, or ABSENT."""

    def convert(item: Value) -> Json:
        if isinstance(item, dict):
            if any(type(key) not in (str, int) for key in item):
                raise NotPlainError
            return {str(convert(key)): convert(part) for key, part in item.items()}
        if isinstance(item, list | tuple):
            return [convert(part) for part in item]
        is_path = isinstance(item, str) and (DISK[1] in item or WORKING_DIRECTORY[1] in item)
        if is_path or isinstance(item, PurePosixPath) or (isinstance(item, float) and not math.isfinite(item)):
            raise NotPlainError
        return item

    try:
        return convert(plain(value.value if isinstance(value, Member) else value))
    except NotPlainError:
        return ABSENT


def dotted_name(value: Value) -> str | None:
    """The name of a class, function or outside thing, without its type arguments."""
    value = primary(value)
    while isinstance(value, Generic):
        value = value.base
    if isinstance(value, External):
        return value.name.replace("typing_extensions.", "typing.")
    return value.target if isinstance(value, Class | Function) else None


def why(value: Value) -> str:
    """Why a value is not the constant that was hoped for."""
    if isinstance(value, Unknown):
        return value.reason
    if isinstance(value, Either):
        return "it depends on a condition that is only decided at run time"
    if isinstance(value, External):
        return f"{value.name} is outside the indexed tree"
    if isinstance(value, Instance) and (maker := dotted_name(value.of)):
        return f"it comes from calling {maker.removeprefix('builtins.')}"
    if isinstance(value, Late):
        return f"{value.module.name} does not define {value.name}"
    return "it is not text"


def doubt(*values: Value) -> Unknown:
    """An unknown result, for the reason of the first of these that is not a constant."""
    unclear = (Unknown, Either, External, Instance, Late)
    return next((Unknown(why(value)) for value in values if isinstance(value, unclear)), Unknown())
