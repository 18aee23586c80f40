"""Where Hydra finds a config by its name: in its own, in folders, and in the ConfigStore."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field

from indexer.configs.tree import ConfigError, Reader
from indexer.frameworks.hydra import builtin
from indexer.frameworks.hydra.files import ConfigFile, header_package, lists_defaults, read_config_file
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.paths import is_within, relative

SUFFIX = ".yaml"
_MAX_FOLDER_DEPTH = 12
"""A link to a folder above would otherwise give options without end."""


@dataclass(frozen=True)
class StoredConfigs:
    """What a project's code puts into the ConfigStore."""

    configs: Mapping[str, ConfigFile] = field(default_factory=dict)
    """By `group/name`."""
    open_groups: frozenset[str | None] = frozenset()
    """The groups that get options whose names we cannot tell. None stands for any group."""


class ConfigFolders:
    """Reads each file and lists each folder once, for all compositions, until `forget` is told of a change."""

    def __init__(self, read: Reader, listing: Callable[[str], list[str]]) -> None:
        self.read = read
        self._listing = listing
        self._names: dict[str, list[str]] = {}
        self._files: dict[tuple[str, bool], ConfigFile | ConfigError | None] = {}

    def forget(self, path: str) -> None:
        self._names.clear()
        self._files.pop((path, True), None)
        self._files.pop((path, False), None)

    def names(self, folder: str) -> list[str]:
        if folder not in self._names:
            self._names[folder] = self._listing(folder)
        return self._names[folder]

    def load(self, path: str, *, is_legacy: bool) -> ConfigFile | None:
        """Return None if there is no such file. Raises ConfigError."""
        key = (path, is_legacy)
        if key not in self._files:
            try:
                data = self.read(path)
                self._files[key] = None if data is None else read_config_file(path, data, is_legacy=is_legacy)
            except ConfigError as error:
                self._files[key] = error
        loaded = self._files[key]
        if isinstance(loaded, ConfigError):
            raise loaded.with_traceback(None)
        return loaded

    def has_hydras_marks(self, path: str) -> bool:
        """Tell whether a file has a defaults list or a package header."""
        try:
            data = self.read(path) if path.endswith(SUFFIX) else None
            return data is not None and (lists_defaults(path, data) or header_package(path, data) is not None)
        except ConfigError:
            return False

    def looks_composed(self, path: str) -> bool:
        """Tell whether a config has Hydra's marks, or lies beside one that has."""
        folder = posixpath.dirname(path)
        neighbours = (f"{folder}/{name}" for name in self.names(folder))
        return path.endswith(SUFFIX) and (self.has_hydras_marks(path) or any(map(self.has_hydras_marks, neighbours)))

    def configs_under(self, folder: str, depth: int = 0) -> list[str]:
        """Return the name of each config in a folder and below it, such as `model/small`."""
        found = []
        for name in self.names(folder):
            if name.endswith(SUFFIX):
                found.append(name.removesuffix(SUFFIX))
            elif "." not in name[:1] and not name.endswith(".py") and depth < _MAX_FOLDER_DEPTH:
                found += (f"{name}/{inner}" for inner in self.configs_under(f"{folder}/{name}", depth + 1))
        return found


@dataclass(frozen=True, eq=False)
class SearchPath:
    files: ConfigFolders
    folders: Sequence[str]
    """In the order in which they are searched."""
    store: StoredConfigs = field(default_factory=StoredConfigs)
    is_legacy: bool = False
    """The app's `version_base` is below 1.2."""
    is_open: bool = False
    """It has more places, which we cannot find or read."""

    def load(self, name: str) -> ConfigFile | None:
        """Return the config of a name such as `model/small`. Raises ConfigError."""
        if name in builtin.CONFIGS:
            return builtin.CONFIGS[name]
        suffixes = (SUFFIX, ".yml") if self.is_legacy else (SUFFIX,)
        file_name = name if name.endswith(suffixes) else name + SUFFIX
        if "\0" not in name:
            for folder in self.folders:
                path = posixpath.normpath(posixpath.join(folder, file_name))
                if found := self.files.load(path, is_legacy=self.is_legacy):
                    return found
        return self.stored(name)

    def file_of(self, name: str) -> str | None:
        """Return the file that holds or stores a config, even if it does not load."""
        try:
            config = self.load(name)
        except ConfigError as error:
            return error.place.file
        return config.place.file if config and config.place != builtin.PLACE else None

    def stored(self, name: str) -> ConfigFile | None:
        return self.store.configs.get(name.removesuffix(SUFFIX))

    def may_hide(self, name: str) -> bool:
        """Whether a config that we do not find may be there all the same. Hydra's own groups take plug-ins."""
        group = posixpath.dirname(name)
        is_stored_blindly = None in self.store.open_groups or group in self.store.open_groups
        return self.is_open or is_stored_blindly or name.startswith("hydra/")

    def is_group(self, group: str) -> bool:
        if group in builtin.GROUPS or group in self.store.open_groups:
            return True
        if any(name.startswith(f"{group}/") for name in self.store.configs):
            return True
        return any(self.files.names(posixpath.join(folder, group)) for folder in self.folders)

    def groups_meant(self, written: str, path: str) -> list[str]:
        """Return the groups that an entry in a file's defaults list may name, the likeliest first.

        It starts at the file's own group, which is the file's folder, or one above for an option such as `big/wide`.
        """
        folder = next((folder for folder in self.folders if is_within(path, folder)), None)
        own = [] if written.startswith("/") or folder is None else relative(path, folder).split("/")[:-1]
        groups = ("/".join([*own[:length], *filter(None, [written.lstrip("/")])]) for length in range(len(own), -1, -1))
        return [group for group in groups if not group or self.is_group(group)]

    def options(self, group: str) -> list[str]:
        """Return the names of a group's configs, with those in its subfolders. The group "" has every config."""
        prefix = f"{group}/" if group else ""
        found = {name.removeprefix(prefix) for name in self.store.configs if name.startswith(prefix)}
        for folder in self.folders:
            found.update(self.files.configs_under(posixpath.normpath(posixpath.join(folder, group))))
        return sorted(found)
