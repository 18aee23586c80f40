"""Decides what is loaded, which registrations can meet, and which of two is in force."""

import bisect
from collections import defaultdict
from itertools import combinations
from posixpath import dirname

from indexer.graph.loading import Loading
from indexer.interpreter.values import Module
from indexer.registries.ledger import Entry, Program, Simulation
from indexer.registries.startup import run_script
from indexer.workspace.roles import cannot_be_imported, is_test, package_of, project_of

MAX_SITES = 50
_MAX_PROGRAMS = 5


class Settler:
    def __init__(self, m: Simulation, loading: Loading) -> None:
        self._m, self._loading = m, loading

    def run_telling_scripts(self) -> bool:
        """Runs the scripts that may register a name twice, and tells whether there were any."""
        m = self._m
        owners = defaultdict(set)
        for entry in m.ledger.entries:
            if entry.repeat != "allowed" and not entry.owner.is_dependency:
                owners[entry.key].add(entry.owner)
        shared = {frozenset(group) for group in owners.values() if len(group) > 1 and not self._start_together(group)}
        scripts = {script.path for group in shared for script in self._loading.scripts_importing(group) if script.path}
        for path in sorted(scripts := scripts | self._scripts_with_other_names()):
            run_script(m, path)
        return bool(scripts)

    def _start_together(self, modules: set[Module]) -> bool:
        packages = {package_of(self._m.library, module.path or "") for module in modules}
        return modules <= self._loading.sure and len(packages) == 1

    def _scripts_with_other_names(self) -> set[str]:
        """Those that edit `sys.path`, and then import a part of a registering file's name as if it were the whole."""
        library = self._m.library
        modules = {entry.owner for entry in self._m.ledger.entries if entry.repeat != "allowed"}
        tails = {module.name.split(".", cut)[-1] for module in modules for cut in range(1, module.name.count(".") + 1)}
        found = set()
        for path in library.names:
            if library.sketch(path).edits_path and not is_test(library, path):
                imports = [it for it in library.sketch(path).imports if not it.level]
                if any({it.module, f"{it.module}.{it.name}"} & tails for it in imports):
                    found.add(path)
        return found

    def settle(self) -> list[Entry]:
        """The entries that are not unregistered again, in order, with `loaded` and `shadowed` filled in."""
        m, loading = self._m, self._loading
        entries = sorted(m.ledger.entries, key=lambda entry: entry.at.time)
        started = {self._package(entry) for entry in entries if entry.owner in loading.possible}
        groups: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
        for entry in entries:
            entry.turn = m.ledger.turns[bisect.bisect(m.ledger.turns, (entry.at.time,)) - 1][1]
            entry.loaded = self._is_loaded(entry, started)
            if entry.owner not in loading.possible and not entry.owner.is_dependency:
                entry.loaded_by = tuple(loading.other_loaders(entry.owner)[:_MAX_PROGRAMS])
            groups[entry.key].append(entry)
        self._apply_removals(groups)
        for group in groups.values():
            for first, second in combinations(group[:MAX_SITES], 2):
                self._shadow(first, second)
        kept = {entry for group in groups.values() for entry in group}
        return [entry for entry in entries if entry in kept]

    def _package(self, entry: Entry) -> str | None:
        return package_of(self._m.library, entry.owner.path) if entry.owner.path else None

    def _is_loaded(self, entry: Entry, started: set[str | None]) -> bool | None:
        if entry.missing and entry.by_path and entry.profile.manifest:
            return False
        if entry.owner in self._loading.possible:
            return True if entry.owner in self._loading.sure and not entry.guards else None
        if entry.profile.startup.scans:
            return False if self._m.ledger.directories else None
        # A script, or a package whose import registers nothing, has no start-up to be left out of.
        return False if (package := self._package(entry)) is not None and package in started else None

    def _apply_removals(self, groups: dict[tuple[str, str, str], list[Entry]]) -> None:
        loading = self._loading
        for removal in self._m.ledger.removals:
            group = groups[removal.key]
            later = (entry for entry in group if entry.at.time > removal.at.time and entry.owner is removal.owner)
            if replacement := next(later, None):  # to unregister and then register is to override on purpose
                replacement.forced = True
            for entry in [entry for entry in group if entry.at.time < removal.at.time]:
                is_elsewhere = entry.owner is not removal.owner and (entry.loaded and removal.owner not in loading.sure)
                if removal.guards or is_elsewhere:
                    entry.removed_in.add(removal.owner)
                    entry.loaded = entry.loaded and (None if removal.owner in loading.possible else True)
                else:
                    group.remove(entry)

    def _shadow(self, first: Entry, second: Entry) -> None:
        if first.repeat == "allowed" or False in (first.loaded, second.loaded) or not self.can_meet(first, second):
            return
        if second.forced or (self.order_is_known(first, second) and not second.guards):
            loser = second if second.repeat in ("raises", "keeps first") and not second.forced else first
            loser.shadowed = True
        elif first.forced:
            second.shadowed = True

    def order_is_known(self, first: Entry, second: Entry) -> bool:
        if first.owner.is_dependency or first.owner in self._loading.imported_with(second.owner):
            return True
        return bool(first.loaded and second.loaded) and (first.turn[0] != second.turn[0] or first.turn == second.turn)

    def can_meet(self, one: Entry, other: Entry) -> bool:
        """Whether one run of a program can make both, or will once the one that nothing loads yet is imported."""
        loading, compartments = self._loading, self._m.ledger.compartments
        if len({compartments[it.table] for it in (one, other) if it.table in compartments}) > 1:
            return False
        if loading.stands_in_for(one, other) or loading.stands_in_for(other, one):
            return False
        if loading.is_alternative(one.owner, other.owner) or loading.is_alternative(other.owner, one.owner):
            return False
        if one.owner is not other.owner and not (one.loaded or other.loaded) and self._declines(one, other):
            return False
        if self._may_do_without(one, other) or self._may_do_without(other, one):
            return False
        if any(mine.excludes(guard) for mine in one.guards for guard in other.guards):
            return False
        if any(entry.owner.path and cannot_be_imported(self._m.library, entry.owner.path) for entry in (one, other)):
            return one.owner is other.owner
        if one.owner.is_dependency != other.owner.is_dependency:
            return (one if one.owner.is_dependency else other).owner in loading.possible
        if programs := self.common_programs(one, other):
            return any(self._can_meet_in(program, one, other) for program in programs)
        return self._would_meet(one, other) or self._would_meet(other, one)

    def _declines(self, *entries: Entry) -> bool:
        """Whether a module first raises ImportError under a test of its own, as one for other hardware does."""
        return any(
            error.is_explicit and error.type == "ImportError" and error.at.guards and error.at.frame is None
            for entry in entries
            for error in self._m.trace.raised
            if error.at.owner is entry.owner and error.at.time < entry.at.time
        )

    def _may_do_without(self, stub: Entry, other: Entry) -> bool:
        """Whether one is made under a condition, after a try at importing what the other's module cannot lack."""
        if stub.owner is other.owner or not stub.guards:
            return False
        outside = [it for it in self._m.trace.imports if it.module is None and it.missing]
        tried = {it.missing for it in outside if it.at.owner is stub.owner and any(g.is_try for g in it.at.guards)}
        return any(it.at.owner is other.owner and not it.at.guards and it.missing in tried for it in outside)

    def common_programs(self, one: Entry, other: Entry) -> list[Program]:
        """Those that load both. Of them, the files that we alone import count only if there is no other."""
        theirs = self._loading.programs_of(other.owner)
        programs = [program for program in self._loading.programs_of(one.owner) if program in theirs]
        return [program for program in programs if program.kind != "file"] or programs

    def _can_meet_in(self, program: Program, one: Entry, other: Entry) -> bool:
        theirs = self._loading.guards(other, program)
        return not any(mine.excludes(guard) for mine in self._loading.guards(one, program) for guard in theirs)

    def _would_meet(self, newcomer: Entry, other: Entry) -> bool:
        """Whether a file that no program loads lies in the package of the other, or loads a part of its start-up."""
        library, loading = self._m.library, self._loading
        path, other_path = newcomer.owner.path, other.owner.path or other.site.path
        starts = [program for program in loading.programs_of(other.owner) if program.kind == "start-up"]
        if path is None or newcomer.owner in loading.sure:
            return False
        package = package_of(library, path)
        if starts and package is not None and package == package_of(library, other_path):
            return True
        if starts and self._extends(newcomer, other):
            return True
        if newcomer.loaded_by or package != package_of(library, other_path):
            return False
        return project_of(library, path) == project_of(library, other_path) and (
            package is not None or not other.loaded_by or dirname(path) == dirname(other_path)
        )

    def _extends(self, newcomer: Entry, other: Entry) -> bool:
        """Whether a file registers with the library whose own start-up makes the other registration."""
        home = package_of(self._m.library, other.owner.path or other.site.path)
        reached = self._loading.imported_with(newcomer.owner)
        registry = self._m.ledger.registries[other.registry].file
        is_its_library = home is not None and registry is not None and package_of(self._m.library, registry) == home
        return is_its_library and any(module.path == registry for module in reached)
