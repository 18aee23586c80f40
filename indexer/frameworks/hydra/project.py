"""A tree's Hydra apps, each with the search path that it composes from."""

from collections.abc import Sequence
from functools import cached_property
from posixpath import basename, dirname

from indexer.configs.loading import FileAccess
from indexer.configs.tree import Place
from indexer.frameworks.hydra.apps import App, AppFinder, StoredConfig
from indexer.frameworks.hydra.code_values import CodeValues
from indexer.frameworks.hydra.composing import Primary
from indexer.frameworks.hydra.files import ConfigFile
from indexer.frameworks.hydra.search_path import SUFFIX, ConfigFolders, SearchPath, StoredConfigs
from indexer.lookups.queries import CodeQueries
from indexer.plumbing.paths import absolute, ancestors, is_within
from indexer.registries.ledger import Simulation
from indexer.workspace.roles import is_test, project_of

_PLUGIN_BASE = "hydra.plugins.search_path_plugin.SearchPathPlugin"


class HydraProject:
    def __init__(self, machine: Simulation, queries: CodeQueries, files: FileAccess) -> None:
        self.queries = queries
        self.library = machine.library
        self.code_values = CodeValues(machine, queries)
        self.folders = ConfigFolders(files.read, files.listing)
        self._finder = AppFinder(queries, self.code_values, self._find_package)
        self._scripts_reading: dict[str, list[str]] = {}

    @cached_property
    def apps(self) -> list[App]:
        return self._finder.apps()

    def apps_reading(self, path: str) -> list[App]:
        """Return the apps whose config folder is the nearest around a file."""
        around = [app for app in self.apps if app.folders and is_within(path, app.folders[0])]
        # All these folders lie on the way to one file, so the deepest of them sorts last.
        nearest = max((app.folders or () for app in around), default=())
        return [app for app in around if app.folders == nearest]

    def scripts_reading(self, path: str) -> list[str]:
        """Return the scripts of the apps that read a file and are started by `hydra.main`."""
        if path not in self._scripts_reading:
            self._scripts_reading[path] = sorted({app.script for app in self.apps_reading(path) if app.task})
        return self._scripts_reading[path]

    def configs_of(self, app: App) -> list[str]:
        """Return the configs in an app's folder, with those that may be primary first."""
        if not app.folders:
            return []
        folder = app.folders[0]
        paths = [path for path in self.library.tree.paths if path.endswith(SUFFIX) and is_within(path, folder)]
        paths = [path for path in paths if app in self.apps_reading(path)]
        # Where code lies in the folder, so may the YAML of any other tool, and that of tests.
        if any(name.endswith(".py") and name != "__init__.py" for name in self.folders.names(folder)):
            paths = [path for path in paths if not is_test(self.library, path) and self.folders.has_hydras_marks(path)]
        return sorted(paths, key=lambda path: (dirname(path) != folder, path))

    def primary(self, app: App, name: str | None, place: Place, folders: Sequence[str] | None = None) -> Primary:
        """Return the start of a composition by an app. `folders` replace its own, as `--config-path` does."""
        folders = app.folders if folders is None else folders
        is_open = folders is None or self._has_plugin
        search_path = SearchPath(self.folders, folders or (), self._store(app), app.is_legacy, is_open)
        return Primary(search_path, name, place, lambda written: self._search_folder(written, app.script))

    @cached_property
    def _has_plugin(self) -> bool:
        return bool(self.queries.references(_PLUGIN_BASE, among=self.queries.importers("hydra.plugins")))

    @cached_property
    def _stored(self) -> list[StoredConfig]:
        return self._finder.stored_configs() if self.queries.files_holding("ConfigStore") else []

    def _store(self, app: App) -> StoredConfigs:
        """Return what may be stored when an app starts. What only another app's script stores is not."""
        other_scripts = {other.script for other in self.apps if other.task} - {app.script}
        imported = {statement.module.rpartition(".")[2] for statement in self.queries.import_statements(app.script)}
        configs: dict[str, ConfigFile] = {}
        # The groups that may have options we do not know of. None is any group, as we do not follow hydra-zen's store.
        open_groups: set[str | None] = {None} if self.queries.importers("hydra_zen") else set()
        for stored in self._stored:
            if stored.script in other_scripts and basename(stored.script).removesuffix(".py") not in imported:
                continue
            if (stored.group or "").startswith("hydra/"):
                continue  # a plug-in's, and those are taken as they come, whether installed or in the tree
            if stored.group is None or stored.name is None:
                open_groups.add(stored.group)
                continue
            name = f"{stored.group}/{stored.name}" if stored.group else stored.name
            # Of two under one name the later wins, and we do not know which that is.
            configs[name] = ConfigFile.unread(stored.file.place) if name in configs else stored.file
        if self._lacks_primary(app, configs) and self._finder.is_stored_by_library(app):
            open_groups.add(None)  # a library that stores for its users has groups of its own
        return StoredConfigs(configs, frozenset(open_groups))

    def _lacks_primary(self, app: App, stored: dict[str, ConfigFile]) -> bool:
        if not isinstance(app.config_name, str):
            return False
        known = SearchPath(self.folders, app.folders or (), StoredConfigs(stored), app.is_legacy)
        return known.file_of(app.config_name) is None

    def _search_folder(self, written: str, script: str) -> str | None:
        if "${" in written or "\0" in written:  # YAML can spell a NUL, which no path may hold
            return None
        if written.startswith("pkg://"):
            return self._find_package(written.removeprefix("pkg://"), script)
        # A relative path starts at the working directory, which is the nearest above the script where it is there.
        above = [start for start in ancestors(dirname(script)) if is_within(start, self.library.tree.home)]
        starts = [*above, dirname(script), project_of(self.library, script)]
        folders = (absolute(written.removeprefix("file://"), start) for start in starts)
        return next(filter(self.folders.names, folders), None)

    def _find_package(self, dotted: str, importer: str) -> str | None:
        """Return the folder for `package.configs` or `package/configs`, which need hold no Python itself."""
        top, *below = dotted.replace("/", ".").split(".")
        starts = [dirname(importer), project_of(self.library, importer)]
        found = self.queries.symbols.find_module(top, importer, starts) if top.isidentifier() else None
        homes = [*(found.module.directories if found else ()), *(f"{start}/{top}" for start in starts)]
        return next(filter(self.folders.names, ("/".join([home, *below]) for home in homes)), None)
