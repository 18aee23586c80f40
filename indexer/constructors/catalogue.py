"""Says what a registry has under a name. A library with more rules than a plain table has a subclass."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from indexer.configs.tree import CONTAINERS, UNKNOWN, Table, Text, Value, children
from indexer.constructors.code import Class, Code, Function
from indexer.constructors.uses import ANY_REGISTRY, NO_REGISTRY, Answer, Fault, Program, Use
from indexer.plumbing.errors import did_you_mean
from indexer.plumbing.findings import Location
from indexer.registries.ledger import Entry


@dataclass(frozen=True)
class Importing:
    """What the import of a name comes to."""

    files: tuple[str, ...] = ()
    """Those of the tree that it runs: the packages above, and then the module."""
    problem: str = ""
    advice: str = ""
    is_absent: bool = False
    """It is not here, and may well be installed where the program runs."""


class Holdings(Protocol):
    """The registrations of the tree and of its installed dependencies. `graph/holdings.py` explains each method."""

    def registry_name(self, value: Value) -> str | None: ...
    def registries(self) -> Iterable[str]: ...
    def entries(self, registry: str) -> Mapping[str, Sequence[Entry]]: ...
    def hidden_by(self, registry: str, name: str) -> set[str]: ...
    def load_package(self, name: str, *modules: str) -> bool: ...
    def lacks(self, package: str) -> bool: ...
    def has_module(self, name: str) -> bool | None: ...
    def import_from(self, path: str, name: str) -> Importing: ...
    def foreign_packages(self, path: str) -> frozenset[str]: ...
    def may_load(self, program: Program, entry: Entry) -> bool: ...
    def module_name(self, entry: Entry) -> str: ...
    def location(self, entry: Entry, label: str) -> Location: ...


@dataclass(frozen=True)
class Registry:
    name: str


class Catalogue:
    name_key = "type"
    """The key that names a component, in a table whose way to a registry was not followed."""

    def __init__(self, code: Code, holdings: Holdings) -> None:
        self.code, self.holdings = code, holdings
        self._answers: dict[tuple[str, str, Program], Answer] = {}

    # How code asks

    def registry(self, value: Value) -> Registry | None:
        name = self.holdings.registry_name(value)
        return Registry(name) if name else None

    def call(
        self, registry: Registry, method: str, args: list[Value], keywords: Table, program: Program
    ) -> tuple[list[Use | Fault], Value]:
        """The uses and the result of a registry's method other than `get`."""
        return [*self.unfollowed([*args, *keywords.values()], program)], UNKNOWN

    def builder(
        self, callee: Value, args: list[Value], keywords: Table
    ) -> tuple[Registry, str, list[Value], Table] | None:
        """If a function stands for a registry's method: that call."""
        return None

    def later_methods(self, arguments: Table) -> Sequence[str]:
        """What the library calls on a component after making it, and that may build more."""
        return ()

    def unfollowed(self, value: Value, program: Program) -> Iterator[Use]:
        """The outermost components in a value that goes where we cannot follow."""
        name: Value = value.get(self.name_key) if type(value) is Table else None
        if isinstance(name, Text):
            yield Use(ANY_REGISTRY, name, value.without(self.name_key), name.place, program)
        else:
            for item in children(value):
                if type(item) in CONTAINERS:
                    yield from self.unfollowed(item, program)

    # What it answers

    def find(self, use: Use) -> Answer:
        key = use.registry, str(use.name), use.program
        if key not in self._answers:
            self._answers[key] = self._find_path(use.name) if use.registry == NO_REGISTRY else self.search(*key)
        return self._answers[key]

    def search(self, registry: str, name: str, program: Program) -> Answer:
        if registry == ANY_REGISTRY:
            return self.among(list(self.holdings.registries()), name, program, is_guess=True)
        return self.among([registry], name, program)

    def names(self, registry: str, typed: str, program: Program) -> dict[str, str]:
        """The names that it would answer to, each with the registry that holds it. `typed` may pick a scope."""
        return self.names_in(self.holdings.registries() if registry == ANY_REGISTRY else [registry])

    def names_in(self, registries: Iterable[str], prefix: str = "") -> dict[str, str]:
        """Where several have a name, the first prevails."""
        return {prefix + name: it for it in reversed([*registries]) for name in self.holdings.entries(it)}

    def is_open(self, registry: str, name: str) -> bool:
        """Whether it may hold the name unknown to us."""
        return bool(self.holdings.hidden_by(registry, name))

    def among(self, registries: Sequence[str], name: str, program: Program, *, is_guess: bool = False) -> Answer:
        """Asks the registries in turn. For a guess they have no order, and none of them may be meant."""
        if is_guess:
            registries = list(filter(program.sees, registries))
        elif not all(map(program.sees, registries)):
            return Answer("open")
        held = [(registry, it) for registry in registries for it in self.holdings.entries(registry).get(name, ())]
        loaded = [(registry, entry) for registry, entry in held if self.holdings.may_load(program, entry)]
        if loaded:
            rivals = [entry for registry, entry in loaded if is_guess or registry == loaded[0][0]]
            rivals = [it for it in rivals if it.forced] or [it for it in rivals if not it.shadowed] or rivals
            rivals = [it for it in rivals if not rivals[1:] or not self.code.only_raises(it.value)] or rivals
            if len(held) == 1 and (hiding := self.installed_instead(rivals[0])):
                advice = "install this copy in its place, or put its directory on the import path"
                related = self.holdings.location(rivals[0], "registered at"), hiding[1]
                return Answer("unloaded", self.code.target(rivals[0]), held[0][0], name, hiding[0], advice, related)
            # An earlier registry that we cannot see all of may have the name too.
            earlier = [] if is_guess else registries[: registries.index(loaded[0][0])]
            is_clear = len({id(it.value) for it in rivals}) == 1 and not any(map(self.is_unread, earlier))
            return Answer("found", self.code.target(rivals[0]) if is_clear else None, loaded[0][0], name)
        asked = [held[0][0]] if is_guess and held else registries
        if program.is_open or not asked or (is_guess and not held) or any(self.is_open(it, name) for it in asked):
            return Answer("open")
        if held:
            registry, entry = held[0]
            problem = f"{name!r} is registered in {registry}, by a module that nothing here imports"
            location = self.holdings.location(entry, "registered at")
            return Answer("unloaded", None, registry, name, problem, self.how_to_load(entry), (location,))
        problem = f"{name!r} is not in {registries[0]}"
        return Answer("unknown", None, registries[0], name, problem, self.advice(registries, name, program))

    def installed_instead(self, entry: Entry) -> tuple[str, Location] | None:
        """Return the problem and the script, if a framework's scripts get an installed copy that lacks the entry."""
        return None

    def is_unread(self, registry: str) -> bool:
        """Whether it belongs to a library that is not installed."""
        return False

    def how_to_load(self, entry: Entry) -> str:
        return f"import {self.holdings.module_name(entry)} first"

    def advice(self, asked: Sequence[str], name: str, program: Program) -> str:
        others = sorted(registry for registry in self.holdings.registries() if name in self.holdings.entries(registry))
        if others:
            return f"it is in {others[0]}, which is not asked here"
        choices = (other for registry in asked for other in self.holdings.entries(registry))
        return did_you_mean(name, choices, 0.7) or "register it, or name another"

    def _find_path(self, dotted: str) -> Answer:
        """A class or function that is named by its import path."""
        module, _, name = dotted.rpartition(".")
        if isinstance(target := self.code.find(dotted), Class | Function):
            return Answer("found", target, NO_REGISTRY, dotted)
        if self.holdings.import_from("/", module).problem and not isinstance(self.code.find(module), Class):
            return Answer("unknown", None, NO_REGISTRY, dotted, f"cannot import {dotted}: there is no module {module}")
        if (members := self.code.members(module)) is not None and name not in members:
            problem = f"cannot import {dotted}: {module} has no {name!r}"
            return Answer("unknown", None, NO_REGISTRY, dotted, problem, did_you_mean(name, members, 0.7))
        return Answer("open")
