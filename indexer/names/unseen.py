"""Tells whether code that we did not run may put a name in a registry, in which case its absence proves nothing."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from indexer.constructors.uses import Answer, Program
from indexer.interpreter.values import Module
from indexer.lookups.holders import key_of
from indexer.lookups.records import RegistryKey
from indexer.lookups.search import LookupSearch
from indexer.names.deferred import DeferredRegistration, DeferredSearch
from indexer.names.plug_ins import PlugIns
from indexer.names.registrations import ZooRegistrations
from indexer.plumbing.doubts import Reason
from indexer.plumbing.paths import relative
from indexer.plumbing.spelling import intended
from indexer.zoo.assemble import Zoo

_VERSION = re.compile(r"-v\d+$")
_NUMBER = re.compile(r"\d+")


class UnseenRegistrations:
    def __init__(self, zoo: Zoo, search: LookupSearch, plug_ins: PlugIns, registrations: ZooRegistrations) -> None:
        self._zoo = zoo
        self._search = search
        self._queries = registrations.queries
        self._scripts = registrations.scripts
        self._plug_ins = plug_ins
        self.deferred = cache(self._find_deferred)
        self._callers = cache(self._find_callers)

    def _find_deferred(self, registry_key: RegistryKey) -> list[DeferredRegistration]:
        """Return the registrations into a registry that no import makes."""
        return DeferredSearch(self._zoo.machine, self._search, self._queries, registry_key).find()

    def may_run(self, program: Program, registration: DeferredRegistration) -> bool:
        """Tell whether a program may get to a deferred registration."""
        function = registration.function
        if function is None:
            return not program.imports or registration.path in program.imports
        if registration.block.class_name or function.decorators or function.name.startswith("__"):
            return True  # a framework, or Python itself, may call it
        callers = self._callers(registration.path, function.name)
        if not program.imports:
            return bool(callers)
        return any(self._scripts.may_import(script, caller) for script in program.imports for caller in callers)

    def _find_callers(self, path: str, function: str) -> set[str]:
        """Return the files that may call a function: directly, as an attribute of anything, or by `getattr`."""
        queries = self._queries
        references = queries.references(f"{self._zoo.machine.library.names[path]}.{function}")
        by_name = [evidence for text, evidence in queries.strings(function) if text.endswith(function)]
        return {evidence.path for evidence in (*references, *queries.method_calls(function), *by_name)}

    def open_answer(
        self, registry_key: RegistryKey, name: str, deferred: Sequence[DeferredRegistration], *, is_registered: bool
    ) -> Answer | None:
        """Return "we cannot tell", with its reason, if unseen code may register a name. Otherwise return None.

        `deferred` are the registrations that the program may make and that may be of this name. `is_registered` says
        that the tree does register the name, in a module that the program does not load.
        """
        for registration in deferred:
            is_named = registration.name == name if registration.is_whole else bool(registration.name)
            if is_named:
                return self._because_of(registration, registry_key, name)
        tables = self._search.holders.tables.get(registry_key, [])
        if any(table.gap or (name in table.entries and not is_registered) for table in tables):
            return Answer.open(Reason.OPEN_REGISTRY, registry_key.registry, registry_key.registry, name)
        answer = self._because_of(deferred[0], registry_key, name) if deferred else self._other_code(registry_key, name)
        if answer and not is_registered and self._is_slip(registry_key, name, deferred):
            return None  # that is far likelier than a registration out of our sight
        return answer

    def _other_code(self, registry_key: RegistryKey, name: str) -> Answer | None:
        """Return "we cannot tell" if code that has no facts, or a plug-in that was not read, may register a name."""
        tables = self._search.holders.tables.get(registry_key, [])
        if source := self._code_without_facts([table.owner for table in tables if table.owner], name):
            return Answer.open(Reason.NOT_FOLLOWED, f"what {source} registers", registry_key.registry, name)

        is_read = bool(tables) or registry_key.package in self._zoo.reading.installed.surveys
        plug_in = self._plug_ins.reaching(registry_key.package, name) if is_read else None
        if plug_in is None:
            return None
        if plug_in.is_installed:
            return Answer.open(Reason.NOT_FOLLOWED, f"what {plug_in.package} registers", registry_key.registry, name)
        return Answer.open(Reason.NOT_INSTALLED, plug_in.package, registry_key.registry, name)

    def _code_without_facts(self, registry_modules: Sequence[Module], name: str) -> str | None:
        """Return code that may register a name and has no facts: Cython that spells it, or a text for `exec`."""
        library = self._zoo.machine.library
        for path in library.tree.paths:
            if path.endswith(".pyx") and library.holds(path, name):
                return relative(path, self._zoo.base)
        registry_files = [module.path for module in registry_modules if module.path]
        for call in self._queries.calls("builtins.exec"):
            is_run_by_import = call.block.function is None
            if is_run_by_import and any(self._scripts.may_import(call.path, file) for file in registry_files):
                return f"the exec at {relative(call.path, self._zoo.base)}:{call.location().line}"
        return None

    def _because_of(self, registration: DeferredRegistration, registry_key: RegistryKey, name: str) -> Answer:
        cause = f"the registration at {relative(registration.path, self._zoo.base)}:{registration.location().line}"
        return Answer.open(Reason.NOT_FOLLOWED, cause, registry_key.registry, name)

    def _is_slip(self, registry_key: RegistryKey, name: str, deferred: Sequence[DeferredRegistration]) -> bool:
        """Tell whether a name is a misspelling of a known one, and nothing suggests that it is a name of its own."""
        known = [entry.name for entry in self._search.entries if key_of(entry) == registry_key]
        known.extend(registration.name for registration in self.deferred(registry_key) if registration.is_whole)
        meant = other_versions(name, known) or intended(name, known)
        is_of_family = not other_versions(name, meant) and any(differ_by_number(name, other) for other in meant)
        if not meant or is_of_family:
            return False
        if self._queries.defines(name) or self._queries.sets(name):
            return False
        computing = sorted({registration.path for registration in deferred if not registration.is_whole})
        return not self._queries.has_string(name, among=computing)


def other_versions(name: str, known: Iterable[str]) -> list[str]:
    """Return `Maze-v3` and `Maze-v2` for `Maze-v1`, the latest registered first."""
    stem = without_version(name)
    return [other for other in known if without_version(other) == stem and other != name][::-1]


def without_version(name: str) -> str:
    return _VERSION.sub("", name)


def differ_by_number(name: str, other: str) -> bool:
    """Tell whether two names are of one family, as `net50` and `net18` are, rather than one a slip for the other."""
    return _NUMBER.sub("", name) == _NUMBER.sub("", other)
