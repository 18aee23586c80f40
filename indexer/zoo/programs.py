"""Answers one question: can this program have made that registration by the time it looks the name up?"""

from functools import cache

from indexer.interpreter.values import Module
from indexer.plumbing.dataclass import dataclass
from indexer.registries.ledger import Entry
from indexer.zoo.assemble import Zoo
from indexer.zoo.scripts import Scripts


@dataclass(frozen=True)
class ProgramStart:
    """What is known of how a program starts. With no field given, it stands for any program of the tree."""

    scripts: tuple[str, ...] = ()
    """The files of which one is run. Empty if it may be any script."""
    imports: tuple[str, ...] = ()
    """The files that are imported besides, such as those that a config lists."""
    libraries: frozenset[str] | None = None
    """The packages that a framework starts for it, besides the registry's own. None if no framework says."""


class Programs:
    """The programs of a zoo, and the registrations that each may make."""

    def __init__(self, zoo: Zoo, scripts: Scripts) -> None:
        self._machine = zoo.machine
        self._loading = zoo.loading
        self._scripts = scripts
        self._importers = cache(zoo.loading.all_importers)

    def may_load(self, program: ProgramStart, entry: Entry) -> bool:
        """Tell whether a program that asks the entry's registry may find the entry there. False only if it cannot."""
        if entry.owner.is_dependency or entry.owner.path is None:
            return True
        if self._is_loaded_by_start_up(program, entry) or self._is_plug_in(entry.owner):
            return True
        if self._is_imported_by_framework(program, entry.owner):
            return True
        home = self._registry_module(entry)
        if home is entry.owner:
            return True  # whoever has the registry has this entry
        if program.scripts:
            return self._is_imported_by_scripts(program.scripts, entry.owner, home)
        if self._is_imported_by_any_script(entry.owner):
            return True
        # If no program that we know imports the registry itself, then we do not know the one that asks it.
        return home is not None and not self._is_imported_at_all(program, home, entry)

    def _is_loaded_by_start_up(self, program: ProgramStart, entry: Entry) -> bool:
        if not program.scripts and program.libraries is None:
            return entry.loaded is not False  # any package's start-up will do
        if program.scripts and entry.profile.startup.scans:
            return True  # a script may add directories to those that start-up scans
        return self._starts_with_library(program, entry.owner, entry.registry)

    def _starts_with_library(self, program: ProgramStart, module: Module, registry: str) -> bool:
        """Tell whether a module is loaded by the registry's own library, or by another that the program starts."""
        libraries = {registry.partition(".")[0], *(program.libraries or ())}
        if module in self._loading.possible and module.name.partition(".")[0] in libraries:
            return True
        importers = self._importers(module)
        start_ups = (known for known in self._machine.ledger.programs if known.kind == "start-up")
        return any(start_up.name in libraries and start_up.starter in importers for start_up in start_ups)

    def _is_plug_in(self, module: Module) -> bool:
        """Tell whether an installed package imports a module, or a document tells how to have it loaded."""
        for importer in self._importers(module):
            is_document = importer.path is None and not importer.name.endswith(".py")
            if importer.is_dependency or (is_document and self._machine.library.exists(importer.name)):
                return True
        return False

    def _is_imported_by_framework(self, program: ProgramStart, module: Module) -> bool:
        """Tell whether the program's extra imports lead to a module. They run top levels, and call no function."""
        if not program.imports:
            return False
        targets = {module}
        for event in self._machine.trace.imports:
            if event.is_vague and module.name.startswith(event.name):
                targets.add(event.at.owner)  # it imports a computed name, which may be this module's
        return any(importer.path in program.imports for target in targets for importer in self._importers(target))

    def _is_imported_by_scripts(self, scripts: tuple[str, ...], module: Module, home: Module | None) -> bool:
        # A script that never gets to the registry does not ask it, whatever else it does with the same config.
        asking = [script for script in scripts if home is None or self._scripts.may_import(script, home.path or "")]
        return not asking or any(self._scripts.may_import(script, module.path or "") for script in asking)

    def _is_imported_by_any_script(self, module: Module) -> bool:
        return any(map(self._loading.is_script, self._importers(module)))

    def _is_imported_at_all(self, program: ProgramStart, module: Module, entry: Entry) -> bool:
        return (
            self._starts_with_library(program, module, entry.registry)
            or self._is_plug_in(module)
            or self._is_imported_by_framework(program, module)
            or self._is_imported_by_any_script(module)
        )

    def _registry_module(self, entry: Entry) -> Module | None:
        """Return the module of the tree that makes the entry's registry. None if it is made outside."""
        home = entry.table.owner if entry.table else None
        if home is None:
            # The registry's code was not followed, but it is named after a module that the entry's file imports.
            imported = self._loading.reach(entry.owner)
            named = [module for module in imported if entry.registry.startswith(f"{module.name}.")]
            home = max(named, key=lambda module: len(module.name), default=None)
        return home if home and home.path in self._machine.library.names else None
