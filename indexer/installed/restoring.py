"""Enters a survey in a machine's ledger, as if the library had been imported there."""

from collections.abc import Sequence
from functools import cache

from indexer.installed.code import local_path
from indexer.installed.records import KeptName, KeptRegistry, LibrarySurvey, TableAddress
from indexer.installed.tables import container_at
from indexer.interpreter.guards import Guard
from indexer.interpreter.trace import ImportEvent, Moment, Site
from indexer.interpreter.values import External, Module, Table
from indexer.registries.homes import find_homes
from indexer.registries.ledger import DISCOVERED, Entry, KnownRegistry, RegistrationFault, SimulatedProgram, Simulation
from indexer.registries.profiles import choose
from indexer.registries.profiles.schema import Profile
from indexer.workspace.finder import ModuleSpec

_BEFORE_ALL = -1
"""The time of a library's registrations. Whoever registers with a library has imported it first."""


def name_tables(machine: Simulation, survey: LibrarySurvey) -> None:
    """Tell the ledger of a survey's registries, and of those of their dicts that the machine has made."""
    for registry in survey.registries:
        known = machine.ledger.registries.get(registry.name)
        if known is None:
            known = KnownRegistry(_profile_of(machine, registry), style=registry.style, is_outside=registry.is_outside)
            machine.ledger.registries[registry.name] = known
        known.is_open |= registry.is_open
        for address in registry.tables:
            table = table_at(machine, address)
            if table is None:
                continue
            machine.ledger.tables.setdefault((table, address.prefix), (registry.name, registry.kind))
            if known.holder is None and known.profile is DISCOVERED:
                # No profile describes this registry, so its holder is sought from the module that made the dict.
                for home in find_homes(modules=[], tables=[table]).values():
                    known.holder, known.file = home.holder, home.module.path


def table_at(machine: Simulation, address: TableAddress) -> Table | None:
    """Return the dict at an address, if its module has run."""
    spec = machine.finder.installed(address.module)
    module = machine.modules.get(spec.path or "") if spec else None
    container = container_at(module, address.steps) if module else None
    return container if isinstance(container, Table) else None


def _profile_of(machine: Simulation, registry: KeptRegistry) -> Profile:
    if not registry.profile:
        return DISCOVERED
    for profile in machine.profiles:
        if profile.name == registry.profile:
            return profile
    return next((profile for profile in choose.built_in() if profile.name == registry.profile), DISCOVERED)


class Restorer:
    """Makes the entries of one survey. Their modules are not run: a target is only a dotted name until it is needed."""

    def __init__(self, machine: Simulation, survey: LibrarySurvey, earlier: Sequence[LibrarySurvey]) -> None:
        """What the `earlier` surveys have is in the ledger already."""
        self._machine = machine
        self._known: set[tuple[str, KeptName]] = set()
        for before in earlier:
            self._known.update((registry.name, kept) for registry in before.registries for kept in registry.names)
        self._survey = survey
        self._starter = Module(survey.package, None)
        self._module = cache(self._find_module)
        self._external = cache(External)  # so that two names of one class have the very same value

    def restore(self) -> list[Entry]:
        """Add the survey to the ledger, and return its entries."""
        ledger = self._machine.ledger
        ledger.programs.append(SimulatedProgram("dependency", self._survey.package, self._starter))
        entries = []
        for registry in self._survey.registries:
            profile = ledger.registries[registry.name].profile
            tables = [table for (table, _), place in ledger.tables.items() if place == (registry.name, registry.kind)]
            for kept in registry.names:
                if self._known and (registry.name, kept) in self._known:
                    continue
                entry = Entry(self._moment_of(kept), profile, registry.name, registry.kind, kept.name, registry.repeat)
                entry.target = kept.target
                entry.value = self._external(kept.target) if kept.target else None
                entry.forced = kept.forced
                entry.table = tables[0] if len(tables) == 1 else None
                entries.append(entry)
        ledger.entries += entries
        for computed in self._survey.computed:  # registrations of whose name at most the start is known
            moment = Moment(self._module(computed.module), Site(""))
            fault = RegistrationFault(
                moment, subject="", problem="", advice="", registry=computed.registry, prefix=computed.prefix
            )
            ledger.unknown.append(fault)
        return entries

    def _moment_of(self, kept: KeptName) -> Moment:
        site = Site(self._module(kept.site_module or kept.module).path or "", kept.site)
        conditions = (Guard(),) if kept.is_conditional else ()
        return Moment(self._module(kept.module), site, conditions, time=_BEFORE_ALL)

    def _find_module(self, name: str) -> Module:
        """Return a module, and note that the library's start-up imports it."""
        machine = self._machine
        if name in self._survey.modules:
            path = local_path(machine.library, self._survey.modules[name])
            folder = path.removesuffix("/__init__.py")
            spec = ModuleSpec(name, path, (folder,) if folder != path else (), is_dependency=True)
        else:
            spec = machine.finder.installed(name) or ModuleSpec(name, None, is_dependency=True)
        module = machine.module_at(spec)
        machine.trace.imports.append(ImportEvent(Moment(self._starter, Site("")), name, module))
        return module
