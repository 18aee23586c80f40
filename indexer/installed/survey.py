"""Imports an installed library in a machine of its own, and sums up what that does to registries."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial

from indexer.installed.code import InstalledCode
from indexer.installed.machines import ImportingMachine
from indexer.installed.records import (
    ComputedName,
    Errand,
    KeptName,
    KeptRegistry,
    LibrarySurvey,
    TableAddress,
    package_of,
)
from indexer.installed.restoring import name_tables
from indexer.installed.tables import containers_of, tables_filled_by
from indexer.installed.tags import listed_tags
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.values import Function, Module, Table
from indexer.registries import startup
from indexer.registries.calls import functions_behind, outermost_name
from indexer.registries.discovery import discover
from indexer.registries.ledger import Entry
from indexer.registries.profiles import choose
from indexer.registries.profiles.schema import Profile
from indexer.registries.registrars import Registrars
from indexer.registries.repeats import settle_repeats
from indexer.registries.tables import TableReader
from indexer.workspace.contents import Contents
from indexer.workspace.distributions import HUGE, python_files


def take_survey(code: InstalledCode, errand: Errand, earlier: Sequence[LibrarySurvey]) -> LibrarySurvey:
    """Return what an errand adds to the `earlier` surveys: of the same package, or of one that it plugs into."""
    package = errand.package
    is_huge = code.size_of(package) > HUGE
    profiles = list(errand.own_profiles) if is_huge else _profiles_for(code, errand)
    done = {module for survey in earlier for module in survey.modules}
    machine = ImportingMachine(code, package, profiles, done)
    machine.readable.update(survey.package for survey in earlier)
    machine.overlay = Registrars(machine)
    if is_huge:
        machine.only = errand.modules
    _run(machine, errand)

    for survey in earlier:
        name_tables(machine, survey)
    discover(machine)
    TableReader(machine).read()
    settle_repeats(machine)
    return _SurveyMaker(machine).survey().with_digest()


def _profiles_for(code: InstalledCode, errand: Errand) -> list[Profile]:
    texts = {path: code.content(path) for path in python_files(code.locate(errand.package))}
    return choose.choose((), errand.own_profiles, Contents(texts))


def _run(machine: ImportingMachine, errand: Errand) -> None:
    with startup.running(machine, "dependency", errand.package):
        if not errand.modules:
            startup.start_installed(machine, errand.package)
        for written in errand.modules:
            name, _, attribute = written.partition(":")
            module = machine.import_module(name)
            function = machine.reveal(machine.find_attribute(module, attribute)) if attribute else None
            if isinstance(function, Function) and not function.definition.parameters:
                with machine.perhaps_failing():
                    machine.call(function, [])
        startup.import_all_locations(machine, errand.package)


class _SurveyMaker:
    def __init__(self, machine: ImportingMachine) -> None:
        self._machine = machine
        self._ledger = machine.ledger
        imported = {event.module for event in machine.trace.imports if event.module and event.module.state == "ran"}
        self._modules = {module for module in imported if package_of(module.name) == machine.package}
        self._starters = {program.starter for program in machine.ledger.programs}
        self._tags_in = cache(partial(listed_tags, machine))

    def _is_author(self, module: Module) -> bool:
        return module in self._modules or module in self._starters

    def survey(self) -> LibrarySurvey:
        machine = self._machine
        files = {module.name: machine.code.portable(module.path) for module in self._modules if module.path}
        computed = {
            ComputedName(self._module_of(fault.owner, fault.site.path), fault.registry, fault.prefix): None
            for fault in self._ledger.unknown
            if fault.registry and self._is_author(fault.owner)
        }
        imports = {package_of(event.name) for event in machine.trace.imports if self._is_author(event.at.owner)}
        return LibrarySurvey(
            package=machine.package,
            modules=dict(sorted(files.items())),
            registries=tuple(self._registries()),
            tables=tuple(tables_filled_by(machine, self._is_author)),
            computed=tuple(computed),
            imports=tuple(sorted(imports - fixed_names("standard_library") - {machine.package})),
        )

    def _module_of(self, owner: Module, path: str) -> str:
        """Return the module to put something down to. What the start-up itself calls goes by its site's file."""
        module = owner if owner.path else self._machine.modules.get(path)
        return module.name if module else self._machine.package

    def _registries(self) -> list[KeptRegistry]:
        names: dict[tuple[str, str], dict[tuple[str, str | None], KeptName]] = defaultdict(dict)
        entries: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        removed = {removal.key: removal.at.time for removal in self._ledger.removals if not removal.guards}
        for entry in self._ledger.entries:
            if self._is_author(entry.owner) and entry.at.time >= removed.get(entry.key, 0):
                entries[entry.registry, entry.kind].append(entry)
                names[entry.registry, entry.kind].setdefault((entry.name, entry.target), self._kept(entry))
        addresses = self._addresses()
        registries = []
        for name, kind in dict.fromkeys([*names, *addresses]):
            known = self._ledger.registries[name]
            # The modules of a huge package that were not run may add to a registry that calls fill.
            is_partial = self._machine.only is not None and known.style != "table"
            registry = KeptRegistry(
                name=name,
                kind=kind,
                profile=known.profile.name,
                repeat=known.repeats.get(kind, "unknown"),
                names=tuple(names[name, kind].values()),
                tables=tuple(addresses[name, kind]),
                registrars=_registrars_of(entries[name, kind]),
                style=known.style,
                is_open=known.is_open or is_partial,
                is_outside=known.is_outside,
                lists_tags=known.profile.tags is not None,
                overrides_tag=known.profile.tags.unless if known.profile.tags else "",
            )
            registries.append(registry)
        return registries

    def _kept(self, entry: Entry) -> KeptName:
        module = self._module_of(entry.owner, entry.site.path)
        at = self._machine.modules.get(entry.site.path)
        return KeptName(
            name=entry.name,
            module=module,
            site=entry.site.number if at else -1,
            target=entry.target and entry.target.replace(":", "."),
            site_module=at.name if at and at.name != module else "",
            forced=entry.forced,
            is_conditional=bool(entry.guards),
            tags=self._tags_in(entry.owner, entry.profile.tags).get(entry.name) if entry.profile.tags else None,
        )

    def _addresses(self) -> dict[tuple[str, str], list[TableAddress]]:
        """Return the way to each registry's dicts, if it starts at a module of this package."""
        homes: dict[Table, TableAddress] = {}
        owners = {table.owner: None for table, _ in self._ledger.tables if table.owner}
        for module in [*owners, *sorted(self._modules, key=lambda module: module.name)]:
            if all(table in homes for table, _ in self._ledger.tables):
                break
            for steps, container in containers_of(module):
                if isinstance(container, Table):
                    homes.setdefault(container, TableAddress(module.name, steps))
        addresses = defaultdict(list)
        for (table, prefix), place in self._ledger.tables.items():
            parts = prefix if isinstance(prefix, tuple) else ()
            if table in homes and all(isinstance(part, str) for part in parts):
                addresses[place].append(TableAddress(homes[table].module, homes[table].steps, parts))
        return addresses


def _registrars_of(entries: Sequence[Entry]) -> tuple[str, ...]:
    functions = functions_behind(entries)
    return tuple(sorted({f"{package_of(function.target)}.{outermost_name(function)}" for function in functions}))
