"""Says what a registry has under a name. A library with more rules than a plain table has a subclass."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol

from indexer.configs.tree import CONTAINERS, UNKNOWN, ConfigTable, Text, children
from indexer.constructors.code import Class, Code, Function
from indexer.constructors.uses import ANY_REGISTRY, NO_REGISTRY, Answer, Fault, Program, Use
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Reason
from indexer.plumbing.errors import CLOSE
from indexer.plumbing.findings import Location, Suggestion, suggest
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
    fails: bool = False

    @staticmethod
    def failure(problem: str, advice: str, *, is_absent: bool = False) -> Importing:
        return Importing((), problem, advice, is_absent, fails=True)


class Holdings(Protocol):
    """The registrations of the tree and its installed dependencies. `names/registrations.py` explains each method."""

    def registry_name(self, value: object) -> str | None: ...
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
class RegistryValue:
    """A registry, as a value that code holds."""

    name: str


class Catalogue:
    """Tells which values of code are registries, and what each answers to a name."""

    name_key = "type"
    """The key that names a component, in a table whose way to a registry was not followed."""

    def __init__(self, code: Code, holdings: Holdings) -> None:
        self.code = code
        self.holdings = holdings
        self._answers: dict[tuple[str, str, Program], Answer] = {}

    # How code asks

    def registry(self, value: object) -> RegistryValue | None:
        """Return the registry that a value is, if it is one."""
        name = self.holdings.registry_name(value)
        return RegistryValue(name) if name else None

    def call(
        self, registry: RegistryValue, method: str, args: list[object], keywords: ConfigTable, program: Program
    ) -> tuple[list[Use | Fault], object]:
        """Return the uses and the result of a registry's method other than `get`."""
        return [*self.unfollowed([*args, *keywords.values()], program)], UNKNOWN

    def builder(
        self, callee: object, args: list[object], keywords: ConfigTable
    ) -> tuple[RegistryValue, str, list[object], ConfigTable] | None:
        """Return the call of a registry's method that a function stands for, if there is one."""
        return None

    def later_methods(self, arguments: ConfigTable) -> Sequence[str]:
        """Return the methods that the library calls on a component after making it, and that may build more."""
        return ()

    def unfollowed(self, value: object, program: Program) -> Iterator[Use]:
        """Yield the outermost components in a value that goes where we cannot follow."""
        if type(value) is ConfigTable:
            name = value.get(self.name_key)
            if isinstance(name, Text) or (isinstance(name, str) and value.place):  # a config may compute the name
                place = name.place if isinstance(name, Text) else None
                yield Use(ANY_REGISTRY, name, value.without(self.name_key), place, program)
                return
        for child in children(value):
            if type(child) in CONTAINERS:
                yield from self.unfollowed(child, program)

    # What it answers

    def find(self, use: Use) -> Answer:
        key = use.registry, str(use.name), use.program
        if key not in self._answers:
            self._answers[key] = self._find_path(use.name) if use.registry == NO_REGISTRY else self.search(*key)
        return self._answers[key]

    def search(self, registry: str, name: str, program: Program) -> Answer:
        """Return a registry's answer to a name. A subclass adds the relatives that its library asks too."""
        if registry == ANY_REGISTRY:
            return self.among(list(self.holdings.registries()), name, program, is_guess=True)
        return self.among([registry], name, program)

    def names(self, registry: str, typed: str, program: Program) -> dict[str, str]:
        """Return the names that a registry answers to, each with the one that holds it. `typed` may pick a scope."""
        return self.names_in(self.holdings.registries() if registry == ANY_REGISTRY else [registry])

    def names_in(self, registries: Iterable[str], prefix: str = "") -> dict[str, str]:
        """Return the names of some registries, each with the first that holds it."""
        holders = {}
        for registry in reversed(list(registries)):
            holders.update({prefix + name: registry for name in self.holdings.entries(registry)})
        return holders

    def is_open(self, registry: str, name: str) -> bool:
        """Tell whether a registry may hold a name unknown to us."""
        return bool(self.holdings.hidden_by(registry, name))

    def is_unread(self, registry: str) -> bool:
        """Tell whether a registry belongs to a library that is not installed."""
        return False

    def installed_instead(self, entry: Entry) -> tuple[str, Location] | None:
        """Return the problem and the script, if a framework's scripts get an installed copy that lacks the entry."""
        return None

    def among(self, registries: Sequence[str], name: str, program: Program, *, is_guess: bool = False) -> Answer:
        """Ask some registries in turn. For a guess they have no order, and none of them may be meant."""
        if is_guess:
            registries = list(filter(program.sees, registries))
        elif not all(map(program.sees, registries)):
            return Answer.open(Reason.NOT_FOLLOWED, "which copy of its package is imported")
        held = [(registry, entry) for registry in registries for entry in self.holdings.entries(registry).get(name, ())]
        loaded = [(registry, entry) for registry, entry in held if self.holdings.may_load(program, entry)]
        if loaded:
            return self._answer_for_loaded(registries, name, loaded, is_guess=is_guess, is_sole=len(held) == 1)
        if not registries or (is_guess and not held):
            return Answer("open")
        asked = [held[0][0]] if is_guess else registries
        if answer := self._answer_if_open(asked, name, program):
            return answer
        if held:
            return self._answer_for_unloaded(name, *held[0])
        return Answer(
            "unknown",
            registry=registries[0],
            name=name,
            problem=f"{name!r} is not in {registries[0]}",
            advice=self.advice(registries, name, program),
            suggestion=None if self._registries_holding(name) else self._suggestion_among(registries, name),
        )

    def _answer_for_loaded(
        self,
        registries: Sequence[str],
        name: str,
        loaded: Sequence[tuple[str, Entry]],
        *,
        is_guess: bool,
        is_sole: bool,
    ) -> Answer:
        """Return the answer for a name that is loaded. It has a target only if no other class may be meant."""
        holder = loaded[0][0]
        rivals = self._prevailing([entry for registry, entry in loaded if is_guess or registry == holder])
        if is_sole and (instead := self.installed_instead(rivals[0])):
            problem, script = instead
            advice = "install this copy in its place, or put its directory on the import path"
            related = self.holdings.location(rivals[0], "registered at"), script
            return Answer("unloaded", self.code.target(rivals[0]), holder, name, problem, advice, related)
        # An earlier registry that we cannot see all of may have the name too.
        earlier = [] if is_guess else registries[: registries.index(holder)]
        is_clear = len({id(entry.value) for entry in rivals}) == 1 and not any(map(self.is_unread, earlier))
        return Answer("found", self.code.target(rivals[0]) if is_clear else None, holder, name)

    def _prevailing(self, entries: list[Entry]) -> list[Entry]:
        """Return those of one name's registrations that a lookup may get."""
        forced = [entry for entry in entries if entry.forced]
        in_force = forced or [entry for entry in entries if not entry.shadowed] or entries
        if len(in_force) == 1:
            return in_force
        # A library registers a class that only raises in place of one whose dependency is missing.
        return [entry for entry in in_force if not self.code.only_raises(entry.value)] or in_force

    def _answer_if_open(self, asked: Sequence[str], name: str, program: Program) -> Answer | None:
        """Return why a name that we do not see loaded may be there all the same, if it may."""
        if program.is_open:
            return Answer.open(Reason.NOT_FOLLOWED, "what its config imports")
        for registry in asked:
            if self.is_open(registry, name):
                if self.is_unread(registry):
                    return Answer.open(Reason.NOT_INSTALLED, registry.partition(".")[0])
                return Answer.open(Reason.OPEN_REGISTRY, registry)
        return None

    def _answer_for_unloaded(self, name: str, registry: str, entry: Entry) -> Answer:
        return Answer(
            "unloaded",
            registry=registry,
            name=name,
            problem=f"{name!r} is registered in {registry}, by a module that nothing here imports",
            advice=self.how_to_load(entry),
            related=(self.holdings.location(entry, "registered at"),),
        )

    def how_to_load(self, entry: Entry) -> str:
        return f"import {self.holdings.module_name(entry)} first"

    def advice(self, asked: Sequence[str], name: str, program: Program) -> str:
        """Return what to do about a name that none of the asked registries has."""
        if holders := self._registries_holding(name):
            return f"it is in {holders[0]}, which is not asked here"
        return self._suggestion_among(asked, name).question or "register it, or name another"

    def _registries_holding(self, name: str) -> list[str]:
        return sorted(registry for registry in self.holdings.registries() if name in self.holdings.entries(registry))

    def _suggestion_among(self, asked: Sequence[str], name: str) -> Suggestion:
        return suggest(name, self.names_in(asked), CLOSE)

    def _find_path(self, dotted: str) -> Answer:
        """Return the answer for a class or function that is named by its import path."""
        target = self.code.find(dotted)
        if isinstance(target, (Class, Function)):
            return Answer("found", target, NO_REGISTRY, dotted)
        module, _, name = dotted.rpartition(".")
        if self.holdings.import_from("/", module).fails and not isinstance(self.code.find(module), Class):
            return Answer("unknown", name=dotted, problem=f"cannot import {dotted}: there is no module {module}")
        members = self.code.members(module)
        if members is None or name in members:
            return Answer("open")
        suggestion = suggest(name, members, CLOSE)
        problem = f"cannot import {dotted}: {module} has no {name!r}"
        return Answer("unknown", name=dotted, problem=problem, advice=suggestion.question, suggestion=suggestion)
