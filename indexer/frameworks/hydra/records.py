"""An app's groups and options as records of the lockfile, which `list`, `describe` and the catalogue then show.

A config folder is a registry, a group a kind, and an option a registration. Its target is the class that its
`_target_` names, and its references are the options that its defaults list chooses.
"""

from collections import defaultdict
from collections.abc import Iterator
from posixpath import dirname

from indexer.configs.tree import ConfigError, ConfigTable
from indexer.frameworks.hydra.apps import App
from indexer.frameworks.hydra.files import ConfigFile
from indexer.frameworks.hydra.interpolation import is_interpolated
from indexer.frameworks.hydra.project import HydraProject
from indexer.frameworks.hydra.search_path import SUFFIX, SearchPath
from indexer.frameworks.hydra.structured import MISSING
from indexer.frameworks.targets.dialects import HYDRA
from indexer.interpreter.known import primary
from indexer.interpreter.values import Class, Function
from indexer.lock.records import Record, Registration, RegistryRecord
from indexer.plumbing.paths import relative
from indexer.zoo.assemble import Zoo
from indexer.zoo.definitions import DefinitionRecords


class OptionRecords:
    def __init__(self, zoo: Zoo, project: HydraProject) -> None:
        self._zoo = zoo
        self._project = project
        self._definitions = DefinitionRecords(zoo.machine)
        self._registered_kinds = {entry.kind for entry in zoo.entries}

    def all_records(self) -> list[Record]:
        records: list[Record] = []
        for folder, app in {app.folders[0]: app for app in reversed(self._project.apps) if app.folders}.items():
            registry = RegistryRecord(f"hydra:{self._stored(folder)}", file=self._stored(app.script), style="hydra")
            if options := list(self._options(app, registry.name)):
                records += [registry, *options]
        return [*records, *self._definitions.records({})]

    def _stored(self, path: str) -> str:
        return relative(path, self._zoo.base)

    def _kind(self, group: str) -> str:
        """A group that has the name of one of the code's kinds is told apart, as its names mean something else."""
        return f"{group}_option" if group in self._registered_kinds else group

    def _options(self, app: App, registry: str) -> Iterator[Registration]:
        search_path = self._project.primary(app, None, app.place).search_path
        paths = {name: search_path.file_of(name) or "" for name in search_path.options("")}
        files = {name: _loaded(search_path, name) for name in paths}
        choices = {name: _choices(search_path, file) if file else {} for name, file in files.items()}
        listed_groups = {group for chosen in choices.values() for group in chosen}
        own_configs = set(self._project.configs_of(app))
        for name, path in paths.items():
            group = _group_of(name, listed_groups)
            # The ConfigStore is shared by all apps, and most of a large tree's is not meant for this one.
            is_option = group in listed_groups or path in own_configs or path == app.script
            if not group or not is_option or not self._project.library.exists(path):
                continue
            yield Registration(
                kind=self._kind(group),
                name=name.removeprefix(f"{group}/"),
                registry=registry,
                target=self._target(files[name]),
                file=self._stored(path),
                references={self._kind(other): tuple(names) for other, names in sorted(choices[name].items()) if names},
            )

    def _target(self, file: ConfigFile | None) -> str | None:
        """Return what an option builds. If the tree defines that, its definition is recorded too."""
        written = file.values.get(HYDRA.path_key) if file and isinstance(file.values, ConfigTable) else None
        if file is None or not isinstance(written, str) or is_interpolated(written) or written == MISSING:
            return None
        machine = self._zoo.machine
        scripts = self._project.scripts_reading(file.place.file)
        beside_scripts = machine.finder.script_folders(written.partition(".")[0], scripts) if scripts else []
        import_path = [*beside_scripts, self._zoo.base]
        prefix = self._project.queries.symbols.find_module(written, file.place.file, import_path)
        if prefix and prefix.module.path and not prefix.module.is_dependency and len(prefix.rest) == 1:
            with machine.aside():
                definition = primary(machine.import_file(prefix.module.path).scope.names.get(prefix.rest[0]))
            if isinstance(definition, Class | Function) and not definition.scope.module.is_dependency:
                self._definitions.needed.append(definition)
                return definition.target
        return str(written)


def _loaded(search_path: SearchPath, name: str) -> ConfigFile | None:
    try:
        return search_path.load(name)
    except ConfigError:  # which is for `check` to report
        return None


def _choices(search_path: SearchPath, file: ConfigFile) -> dict[str, list[str]]:
    """Return each group that a config's defaults list has, with the options that it chooses there."""
    chosen: dict[str, list[str]] = defaultdict(list)
    for entry in file.defaults:
        groups = search_path.groups_meant(entry.group, file.place.file) if entry.group else []
        for group in groups[:1]:
            options = entry.choice if isinstance(entry.choice, tuple) else [entry.choice]
            known = search_path.options(group)
            names = [option.removesuffix(SUFFIX) for option in options if isinstance(option, str)]
            chosen[group] += [name for name in names if name in known and name not in chosen[group]]
    return chosen


def _group_of(name: str, listed_groups: set[str]) -> str:
    """Return the deepest folder above a config that some defaults list has as a group, or else the topmost."""
    folder = dirname(name)
    while "/" in folder and folder not in listed_groups:
        folder = dirname(folder)
    return folder
