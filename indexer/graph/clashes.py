"""Decides whether one run of a program can make both of two registrations."""

from collections.abc import Iterable
from posixpath import dirname

from indexer.graph.loading import Loading
from indexer.interpreter.guards import Guard
from indexer.registries.ledger import Entry, SimulatedProgram, Simulation
from indexer.workspace.roles import cannot_be_imported, package_of, project_of


class Clashes:
    """Two registrations of one name are a duplicate only if they can meet."""

    def __init__(self, machine: Simulation, loading: Loading) -> None:
        self._machine = machine
        self._library = machine.library
        self._loading = loading

    def can_meet(self, one: Entry, other: Entry) -> bool:
        """Tell whether one program can make both, or will once the one that nothing loads yet is imported."""
        if self._are_kept_apart(one, other) or _exclude_each_other(one.guards, other.guards):
            return False
        if self._is_alternative(one, other) or self._is_alternative(other, one):
            return False
        if self._cannot_be_imported(one) or self._cannot_be_imported(other):
            return one.owner is other.owner
        if one.owner.is_dependency != other.owner.is_dependency:
            installed = one if one.owner.is_dependency else other
            return installed.owner in self._loading.possible
        if programs := self._common_programs(one, other):
            return any(self._can_meet_in(program, one, other) for program in programs)
        return self._would_meet(one, other) or self._would_meet(other, one)

    def _are_kept_apart(self, one: Entry, other: Entry) -> bool:
        """Tell whether the registry stores the two in different dicts."""
        compartments = self._machine.ledger.compartments
        return len({compartments[entry.table] for entry in (one, other) if entry.table in compartments}) > 1

    def _cannot_be_imported(self, entry: Entry) -> bool:
        return entry.owner.path is not None and cannot_be_imported(self._library, entry.owner.path)

    # The ways in which code offers one registration in place of another

    def _is_alternative(self, entry: Entry, other: Entry) -> bool:
        return (
            self._is_opposite_to_import(entry, other)
            or self._is_in_branch_not_taken(entry, other)
            or self._is_for_other_machines(entry, other)
            or self._is_for_missing_package(entry, other)
        )

    def _is_opposite_to_import(self, stub: Entry, real: Entry) -> bool:
        """Tell whether the stub is made in the branch opposite to an import of the real one.

        try:
            from .fast import Conv
        except ImportError:
            @register("conv")
            class Conv: ...
        """
        if not stub.guards or real.owner is stub.owner:
            return False
        if real.owner in self._loading.sure and not any(guard.is_try for guard in stub.guards):
            return False  # something else imports the real one whichever branch is taken
        for edge in self._loading.followed_from[stub.owner]:
            if _exclude_each_other(stub.guards, edge.guards) and real.owner in self._loading.reach(edge.imported):
                return True
        return False

    def _is_in_branch_not_taken(self, entry: Entry, other: Entry) -> bool:
        """Tell whether the entry's module is imported only in branches that were not taken, beside the other's.

        if BACKEND == "old":  # a constant, which says otherwise
            from . import old_ops
        else:
            from . import new_ops
        """
        loading = self._loading
        if entry.owner in loading.possible:
            return False
        importers = loading.importers(entry.owner)
        for importer in importers:
            edges = [edge for edge in loading.edges_to(entry.owner) if edge.importer is importer]
            is_passed_over = importer.state == "ran" and not any(edge.site or edge.is_lazy for edge in edges)
            if not is_passed_over or loading.is_script(importer) or other.owner not in loading.reach(importer):
                return False
        return bool(importers)

    def _is_for_other_machines(self, entry: Entry, other: Entry) -> bool:
        """Tell whether the entry's module first raises ImportError under a test, as one for other hardware does."""
        if entry.owner is other.owner or entry.loaded or other.loaded:
            return False
        for error in self._machine.trace.raised:
            is_earlier = error.at.owner is entry.owner and error.at.time < entry.at.time and error.at.frame is None
            if is_earlier and error.is_explicit and error.type == "ImportError" and error.at.guards:
                return True
        return False

    def _is_for_missing_package(self, stub: Entry, real: Entry) -> bool:
        """Tell whether the stub stands under a condition, after a try at importing what the real one cannot lack."""
        if stub.owner is real.owner or not stub.guards:
            return False
        tried = set()
        required = set()
        for event in self._machine.trace.imports:
            if event.module is not None or not event.missing:
                continue
            if event.at.owner is stub.owner and any(guard.is_try for guard in event.at.guards):
                tried.add(event.missing)
            elif event.at.owner is real.owner and not event.at.guards:
                required.add(event.missing)
        return not tried.isdisjoint(required)

    # Programs

    def _common_programs(self, one: Entry, other: Entry) -> list[SimulatedProgram]:
        """Return the programs that load both entries.

        A file that no program imports is run as a program of its own. Those count only if there is no real one.
        """
        of_other = self._loading.programs_of(other.owner)
        common = [program for program in self._loading.programs_of(one.owner) if program in of_other]
        return [program for program in common if program.kind != "file"] or common

    def _can_meet_in(self, program: SimulatedProgram, one: Entry, other: Entry) -> bool:
        return not _exclude_each_other(self._loading.guards(one, program), self._loading.guards(other, program))

    def _would_meet(self, newcomer: Entry, other: Entry) -> bool:
        """Tell whether a file that no program loads with the other would clash with it as soon as it is imported."""
        path = newcomer.owner.path
        if path is None or newcomer.owner in self._loading.sure:
            return False
        other_path = other.owner.path or other.site.path
        package = package_of(self._library, path)
        is_same_package = package == package_of(self._library, other_path)
        is_started = any(program.kind == "start-up" for program in self._loading.programs_of(other.owner))
        if is_started and ((package is not None and is_same_package) or self._extends(newcomer, other)):
            return True
        if newcomer.loaded_by or not is_same_package or _register_one_thing(newcomer, other):
            return False
        if project_of(self._library, path) != project_of(self._library, other_path):
            return False
        # Of two files outside any package, one that a script loads belongs to that script's folder.
        return package is not None or not other.loaded_by or dirname(path) == dirname(other_path)

    def _extends(self, newcomer: Entry, other: Entry) -> bool:
        """Tell whether the newcomer's file imports the registry of the library that makes the other entry."""
        library = package_of(self._library, other.owner.path or other.site.path)
        registry_file = self._machine.ledger.registries[other.registry].file
        if library is None or registry_file is None or package_of(self._library, registry_file) != library:
            return False
        return any(module.path == registry_file for module in self._loading.imported_with(newcomer.owner))


def _register_one_thing(one: Entry, other: Entry) -> bool:
    """Tell whether two entries have the very same component, as those of two scripts that each call one set-up do."""
    return one.target is not None and one.target == other.target and (one.by_path or one.value is other.value)


def _exclude_each_other(guards: Iterable[Guard], others: Iterable[Guard]) -> bool:
    return any(guard.excludes(other) for guard in guards for other in others)
