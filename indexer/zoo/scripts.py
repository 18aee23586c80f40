"""Finds the scripts of a tree, and what each may import when it is run."""

from functools import cache, cached_property

from indexer.interpreter.values import Module
from indexer.workspace.roles import is_test, package_of
from indexer.zoo.assemble import Zoo

_ANY_MODULE = ""
"""The prefix that every module's name has."""


class Scripts:
    """The files that are run and never imported. A script's own imports are all that is loaded with it."""

    def __init__(self, zoo: Zoo) -> None:
        self._machine = zoo.machine
        self._loading = zoo.loading
        self._library = zoo.machine.library
        self._registering = {entry.owner for entry in zoo.entries}
        self._reach = cache(self._find_reach)
        self._unseen_prefix = cache(self._find_unseen_prefix)

    @cached_property
    def paths(self) -> list[str]:
        """The programs that say so themselves, as by testing `__name__`. Tests are left out."""
        declared = [path for path in self._library.names if self._library.sketch(path).is_script]
        return [path for path in declared if not is_test(self._library, path) and self.is_program(path)]

    def is_program(self, path: str) -> bool:
        """Tell whether a file is only ever run."""
        module = self._loading.module_of(path)
        importers = self._loading.importers(module)
        if any(importer.path for importer in importers):
            return False
        if self._loading.is_script(module):
            return True
        # A file outside any package that nothing imports is there to be run, unless it is a forgotten component.
        return not importers and package_of(self._library, path) is None and module not in self._registering

    def files_loaded(self, script: str) -> list[str]:
        """Return the files of the tree that a script's imports lead to, and the script itself."""
        paths = [module.path for module in self._reach(script)]
        return sorted(path for path in paths if path and path in self._library.names)

    def may_import(self, script: str, path: str) -> bool:
        """Tell whether running a script may import a file, perhaps by a name that we could not work out."""
        reached = self._reach(script)
        wanted = self._loading.module_of(path)
        if wanted in reached:
            return True
        prefixes = map(self._unseen_prefix, reached)
        return any(prefix is not None and wanted.name.startswith(prefix) for prefix in prefixes)

    def _find_reach(self, script: str) -> set[Module]:
        packages_above = map(self._machine.module_at, self._machine.finder.lineage(script))
        return self._loading.all_imported([self._loading.module_of(script), *packages_above])

    def _find_unseen_prefix(self, module: Module) -> str | None:
        """Return how the names start that a module may import out of our sight. None if it imports none so."""
        if module.path is None or module.path not in self._library.names:
            return None
        sketch = self._library.sketch(module.path)
        if not sketch.is_readable or sketch.runs_text:
            return _ANY_MODULE
        if not sketch.imports_by_name:
            return None
        if sketch.imports_by_name_later or sketch.is_script or module.state != "ran":
            return _ANY_MODULE  # the interpreter has not seen those imports
        prefixes = {event.name for event in self._machine.trace.imports if event.is_vague and event.at.owner is module}
        if len(prefixes) > 1:
            return _ANY_MODULE
        return next(iter(prefixes), None)
