"""Tells whether a package that we have not read may add names to a registry.

A package can add to a registry only if it can reach it. An installed one shows that by its imports and its entry
points. One that is not installed may build on an installed library, but not on the project that imports it, unless
that project loads plug-ins.
"""

import os
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from posixpath import dirname
from typing import NamedTuple

from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.values import Module
from indexer.lookups.queries import CodeQueries
from indexer.registries.ledger import Simulation

_MAX_FILES = 200
"""How many files of an installed package are searched, from its top down. A plug-in is small, and registers early."""
_ENTRY_POINT_LOADERS = (
    "importlib.metadata.entry_points",
    "importlib_metadata.entry_points",
    "pkg_resources.iter_entry_points",
)


class PlugIn(NamedTuple):
    package: str
    is_installed: bool


class PlugIns:
    def __init__(self, machine: Simulation, queries: CodeQueries) -> None:
        self._machine = machine
        self._library = machine.library
        self._queries = queries
        self._imports_package = cache(self._find_import)
        self._dependencies = cache(self._find_dependencies)

    def reaching(self, registry_modules: Sequence[Module]) -> PlugIn | None:
        """Return an unread package that may register with the registry that these modules make."""
        for module in registry_modules:
            home = module.name.partition(".")[0]
            for group, package in self._entry_points:
                if group.partition(".")[0] == home and self._is_unread(package, home):
                    return PlugIn(package, is_installed=True)
            for package in self._imported_by_scripts:
                if self._is_unread(package, home) and self._may_reach(package, module):
                    return PlugIn(package, self._library.locate(package) is not None)
        return None

    def _is_unread(self, package: str, home: str) -> bool:
        return package != home and package not in self._machine.followed and package not in self._library.files

    def _may_reach(self, package: str, registry_module: Module) -> bool:
        home = registry_module.name.partition(".")[0]
        if registry_module.is_dependency and package in self._dependencies(home):
            return False  # what a library builds on does not build on that library
        if self._library.locate(package):
            return self._imports_package(package, home)
        return registry_module.is_dependency or self._loads_plug_ins

    @cached_property
    def _imported_by_scripts(self) -> list[str]:
        """The packages outside the tree and the standard library that scripts import."""
        packages: set[str] = set()
        for path in self._queries.files:
            sketch = self._library.sketch(path)
            if not sketch.is_script:
                continue
            for statement in (*sketch.imports, *sketch.script_imports):
                package = statement.module.partition(".")[0]
                if statement.level or package in fixed_names("standard_library"):
                    continue
                if not self._machine.finder.top(package, path, [dirname(path)]):
                    packages.add(package)
        return sorted(packages)

    @cached_property
    def _loads_plug_ins(self) -> bool:
        return bool(self._queries.calls(*_ENTRY_POINT_LOADERS))

    @cached_property
    def _entry_points(self) -> list[tuple[str, str]]:
        """The group and the top package of each entry point in the environment. Only metadata is read."""
        directories = list(self._library.environment.directories)
        if not directories:
            return []
        from importlib.metadata import distributions  # slow to import, and seldom needed

        declared = [point for distribution in distributions(path=directories) for point in distribution.entry_points]
        return sorted({(point.group, point.value.partition(":")[0].partition(".")[0].strip()) for point in declared})

    def _find_import(self, package: str, wanted: str) -> bool:
        """Tell whether an installed package imports another."""
        return bool(self._queries.importers(wanted, among=islice(self._files_of(package), _MAX_FILES)))

    def _files_of(self, package: str) -> Iterator[str]:
        """Yield the Python files of an installed package, the shallowest first."""
        module = self._machine.finder.installed(package)
        if module is None:
            return
        if module.path and not module.directories:
            yield module.path
        directories = list(module.directories)
        for directory in directories:
            _, folders, names = next(os.walk(directory), (directory, [], []))
            yield from (f"{directory}/{name}" for name in sorted(names) if name.endswith(".py"))
            directories += [f"{directory}/{folder}" for folder in sorted(folders) if folder.isidentifier()]

    def _find_dependencies(self, library: str) -> set[str]:
        """Return the packages that the modules of an installed library import, as far as it has been read."""
        packages: set[str] = set()
        for module in self._machine.modules.values():
            if module.path and module.is_dependency and module.name.partition(".")[0] == library:
                statements = self._queries.import_statements(module.path)
                packages.update(statement.module.partition(".")[0] for statement in statements if not statement.level)
        return packages
