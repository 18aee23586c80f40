"""Finds the packages that may add names to a registry, reads those that can be read, and tells of the rest.

A package can add to a registry only if it can reach it. An installed one shows that by its imports and its entry
points. One that is not installed may build on an installed library, but not on the project that imports it, unless
that project loads plug-ins.
"""

from collections import defaultdict
from functools import cache, cached_property
from itertools import islice
from posixpath import dirname
from typing import NamedTuple

from indexer.installed.records import package_of
from indexer.interpreter.standard_names import fixed_names
from indexer.lookups.queries import CodeQueries
from indexer.workspace.distributions import entry_points, python_files
from indexer.zoo.reading import Reading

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
    def __init__(self, reading: Reading, queries: CodeQueries) -> None:
        self._reading = reading
        self._machine = reading.machine
        self._library = reading.machine.library
        self._installed = reading.installed
        self._queries = queries
        self._imports_package = cache(self._find_import)
        self._imported = cache(self._find_imported)
        self._declared_for = cache(self._find_declared)
        self._hosts_done: set[str] = set()

    def start(self, host: str) -> bool:
        """Read what the plug-ins of an installed library register. Tell whether there were any to read."""
        if host in self._hosts_done or host not in self._installed.surveys:
            return False
        self._hosts_done.add(host)
        wanted = dict(self._declared_for(host))
        for package in sorted(self._installed.used_names):
            if self._installed.has(package) and self._may_reach(package, host):
                wanted.setdefault(package, [])
        started = [self._installed.start(package, modules, plugs_into=host) for package, modules in wanted.items()]
        if any(started):
            self._reading.take_in()
        return any(started)

    def reaching(self, host: str, name: str) -> PlugIn | None:
        """Return a package that may register a name with a registry of the package `host`, unseen by us."""
        # How its entry points are loaded is for the host to say. It may put their names in a namespace, say.
        for package in self._declared_for(host):
            return PlugIn(package, is_installed=True)
        # A script shows what is loaded along with the tree's own registry. A library's may be asked from any file.
        for package in self._imported(only_by_scripts=host not in self._installed.surveys):
            if self._may_reach(package, host) and not self._is_fully_read(package, host, name):
                return PlugIn(package, self._library.locate(package) is not None)
        return None

    def _is_fully_read(self, package: str, host: str, name: str) -> bool:
        """Tell whether a plug-in registers as it is imported, and does not write this name in code that was not run."""
        registries = [registry for survey in self._installed.surveys.get(package, ()) for registry in survey.registries]
        if not any(registry.names and package_of(registry.name) == host for registry in registries):
            return False
        return not self._queries.has_string(name, among=self._files_of(package))

    def _may_reach(self, package: str, host: str) -> bool:
        surveys = self._installed.surveys.get(host, ())
        if package == host or package in self._library.files:
            return False
        if any(package in survey.imports for survey in surveys):
            return False  # what a library builds on does not build on that library
        if self._library.locate(package):
            return self._imports_package(package, host)
        return bool(surveys) or self._loads_plug_ins

    def _find_imported(self, *, only_by_scripts: bool) -> list[str]:
        """Return the packages outside the tree and the standard library that its files import."""
        packages: set[str] = set()
        for path in self._queries.files:
            sketch = self._library.sketch(path)
            if only_by_scripts and not sketch.is_script:
                continue
            in_functions = () if only_by_scripts else sketch.lazy_imports
            for statement in (*sketch.imports, *sketch.script_imports, *in_functions):
                package = package_of(statement.module)
                if statement.level or package in fixed_names("standard_library"):
                    continue
                if not self._machine.finder.top(package, path, [dirname(path)]):
                    packages.add(package)
        return sorted(packages)

    @cached_property
    def _loads_plug_ins(self) -> bool:
        return bool(self._queries.calls(*_ENTRY_POINT_LOADERS))

    def _find_declared(self, host: str) -> dict[str, list[str]]:
        """Return the other packages that have entry points in a group such as `host.envs`, each with their values."""
        directories = self._library.environment.directories
        for directory in directories:
            self._library.content(f"{directory}/")  # so that a kept result ends when a package is installed
        declared = defaultdict(list)
        for group, value in entry_points(directories, host):
            package = package_of(value.partition(":")[0])
            is_for_host = package_of(group) == host or group.startswith(f"{host}_")
            if is_for_host and package != host and package not in self._library.files:
                declared[package].append(value)
        return dict(declared)

    def _find_import(self, package: str, wanted: str) -> bool:
        """Tell whether an installed package imports another."""
        return bool(self._queries.importers(wanted, among=self._files_of(package)))

    def _files_of(self, package: str) -> list[str]:
        return list(islice(python_files(self._library.locate(package)), _MAX_FILES))
