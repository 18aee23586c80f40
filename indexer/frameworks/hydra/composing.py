"""Composes a config as Hydra 1.3 does. Every key keeps the file and line that set it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from indexer.configs import formats
from indexer.configs.tree import ConfigError, ConfigTable, ConfigValue, Place, deep_copy, is_within_limits, tables
from indexer.frameworks.hydra.defaults import DefaultsList, Layer, build_defaults
from indexer.frameworks.hydra.errors import CompositionError
from indexer.frameworks.hydra.files import ConfigFile, DefaultsEntry, require_loadable
from indexer.frameworks.hydra.merging import ConfigBuilder
from indexer.frameworks.hydra.overrides import Override, Sweep
from indexer.frameworks.hydra.search_path import SearchPath
from indexer.frameworks.hydra.structured import table_without_schemas, without_schemas
from indexer.plumbing.dataclass import dataclass

FolderFinder = Callable[[str], str | None]
"""Gives the folder that an item of `hydra.searchpath` stands for, or None if we cannot tell."""


@dataclass(frozen=True)
class Primary:
    """The config that a composition starts from. An app that names none starts from an empty one."""

    search_path: SearchPath
    name: str | None
    place: Place
    """Where it is named."""
    find_folder: FolderFinder


@dataclass(frozen=True, eq=False)
class Composition:
    values: ConfigTable
    """What the program gets."""
    hydra_settings: ConfigValue
    """The `hydra` section, which the program does not see."""
    defaults: DefaultsList
    search_path: SearchPath

    def with_hydra_settings(self) -> ConfigTable:
        values = self.values.copy()
        values["hydra"] = self.hydra_settings
        return values

    @property
    def files(self) -> list[str]:
        return [layer.file.place.file for layer in self.defaults.layers if layer.file]

    @property
    def unread(self) -> list[Layer]:
        """The configs that are chosen, and whose values are left out as we cannot find them."""
        return [layer for layer in self.defaults.layers if not layer.file and not layer.name.startswith("hydra/")]


def compose(primary: Primary, overrides: Sequence[Override], errors: list[ConfigError] | None = None) -> Composition:
    """Return the config of one run. Raises ConfigError where Hydra would refuse.

    Given a list of `errors`, it notes there each option that is absent, broken or not chosen, and goes on without it.
    """
    for override in overrides:
        if isinstance(override.value, Sweep):
            advice = "add --multirun, or write [a,b] for a list, or quote it for text"
            raise override.refused("this is a sweep over several runs", advice)
        require_loadable(override.value, override.place)
    search_path = full_search_path(primary, overrides)
    choices = [override for override in overrides if chooses_option(search_path, override)]
    name = primary.name
    if name is None:
        name = "_empty_"
        stored = {**search_path.store.configs, name: ConfigFile(primary.place, ConfigTable())}
        search_path = replace(search_path, store=replace(search_path.store, configs=stored))
    defaults = build_defaults(search_path, DefaultsEntry(primary.place, None, name), choices, errors)

    builder = ConfigBuilder()
    for layer in defaults.layers:
        layer_values = _in_package(_layer_values(search_path, layer, is_primary=layer.name == name), layer)
        # Hydra merges the options of its own groups before the dataclass that would refuse their keys.
        builder.merge(layer_values, "allowed-throughout" if layer.name.startswith("hydra/") else "unless-dataclass")
    for override in overrides:
        # Where an option is left out, so are the keys that an override may be meant for.
        if not errors and not chooses_option(search_path, override):
            builder.apply(override)

    values = ConfigTable.copy(builder.root)
    hydra_settings = values.pop("hydra", None)
    if search_path.store.configs:
        values = table_without_schemas(values)
    if not is_within_limits([values]):
        raise CompositionError(primary.place, formats.TOO_LARGE, subject=name)
    return Composition(values, without_schemas(hydra_settings), defaults, search_path)


def merge_files(layers: Sequence[Layer]) -> ConfigTable:
    """Return what some of a composition's configs set, each under its package. Raises ConfigError."""
    builder = ConfigBuilder()
    for layer in layers:
        if layer.file:
            builder.merge(_in_package(layer.file.values, layer))
    return table_without_schemas(builder.root)


def chooses_option(search_path: SearchPath, override: Override) -> bool:
    """Whether an override is for the defaults list, and not for a value."""
    if isinstance(override.value, ConfigTable):
        return False
    # Only a group's name has a slash or a package, so it may be one of those that we cannot see.
    has_group_form = "/" in override.key or override.package is not None
    return search_path.is_group(override.key) or (has_group_form and search_path.may_hide(f"{override.key}/_"))


def full_search_path(primary: Primary, overrides: Sequence[Override] = ()) -> SearchPath:
    """Return the search path with what `hydra.searchpath` adds, in the primary config or on the command line."""
    file = primary.search_path.load(primary.name) if primary.name else None
    if file and not isinstance(file.values, ConfigTable):
        raise CompositionError(file.place, "a primary config must be a mapping", subject=str(primary.name))
    added: object = _added_search_path(file.values) if file else None
    place = file.place if file else primary.place
    for override in reversed(overrides):
        if override.key == "hydra.searchpath":
            added, place = override.value, override.place
    if added is None:
        return primary.search_path
    if not isinstance(added, list) or not all(isinstance(item, str) for item in added):
        raise CompositionError(place, "hydra.searchpath must be a list of texts", subject="hydra.searchpath")
    folders = [primary.find_folder(str(item)) for item in added]
    return replace(
        primary.search_path,
        folders=[*primary.search_path.folders, *filter(None, folders)],
        is_open=primary.search_path.is_open or None in folders,
    )


def _added_search_path(values: ConfigValue) -> ConfigValue:
    settings = values.get("hydra") if isinstance(values, ConfigTable) else None
    return settings.get("searchpath") if isinstance(settings, ConfigTable) else None


def _layer_values(search_path: SearchPath, layer: Layer, *, is_primary: bool) -> ConfigValue:
    if layer.file is None:
        unread = ConfigTable()
        unread.is_open = True
        return unread
    values = layer.file.values
    if not is_primary and not layer.package and _added_search_path(values) is not None:
        problem = "only the primary config can set hydra.searchpath"
        raise CompositionError(layer.file.place, problem, subject="hydra.searchpath")
    stored = search_path.stored(layer.name)
    if stored is None and is_primary and "" in search_path.store.open_groups:
        # A node whose name is computed may be this file's schema, and add keys anywhere.
        values = deep_copy(values)
        for table in tables(values):
            table.is_open = True
    if (
        stored is None
        or stored is layer.file
        or not isinstance(values, ConfigTable)
        or not isinstance(stored.values, ConfigTable)
    ):
        return values
    # A stored node is the schema of the file that has its name.
    builder = ConfigBuilder()
    builder.merge(stored.values)
    builder.merge(values.without("hydra"))
    if "hydra" in values:
        builder.root.put("hydra", values["hydra"], values.places.get("hydra"))
    return builder.root


def _in_package(values: ConfigValue, layer: Layer) -> ConfigTable:
    if not layer.package and not isinstance(values, ConfigTable):
        problem = f"{layer.name!r} is a list, and cannot be merged into the top of the config"
        raise CompositionError(layer.place, problem, subject=layer.name)
    for key in reversed(layer.package.split(".") if layer.package else []):
        outer = ConfigTable(layer.place)
        outer.put(key, values, layer.place)
        values = outer
    assert isinstance(values, ConfigTable)
    return values
