"""Finds the places where code has Hydra compose a config, and where it stores configs for that."""

from collections.abc import Callable, Sequence
from posixpath import dirname

from indexer.configs.tree import UNKNOWN, ConfigError, ConfigTable, ConfigValue, Place, Text
from indexer.frameworks.hydra.code_values import CodeValues
from indexer.frameworks.hydra.files import ConfigFile, split_defaults
from indexer.frameworks.hydra.search_path import SUFFIX
from indexer.interpreter.standard_names import fixed_names
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.queries import CallSite, CodeQueries
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.paths import absolute
from indexer.source import facts

PackageFinder = Callable[[str, str], str | None]
"""Given a dotted name and the file that names it, gives the package's directory."""

_MAIN = "hydra.main"
_WRAPPERS_OF_MAIN = {
    "dora.hydra_main": ("config_name", "config_path"),
    "nemo.core.config.hydra_runner": ("config_path", "config_name"),
    "nemo.core.config.hydra_runner.hydra_runner": ("config_path", "config_name"),
}
"""Other libraries' decorators that call it, each with its positional parameters."""
_COMPOSE = ("hydra.compose", "hydra.experimental.compose")
_INITIALIZERS = {
    "initialize": "config_path",
    "initialize_config_dir": "config_dir",
    "initialize_config_module": "config_module",
}
_STORE = ("hydra.core.config_store.ConfigStore.instance().store", "hydra.core.config_store.ConfigStore().store")


@dataclass(frozen=True, eq=False)
class App:
    """A call of `hydra.main` or `hydra.compose`."""

    script: str
    place: Place
    folders: tuple[str, ...] | None
    """Its config folder, if it names one. None if we cannot tell which."""
    config_name: ConfigValue
    """The name of its primary config. None or `UNKNOWN` if that is given only when it runs."""
    is_legacy: bool
    """Its `version_base` is absent or below 1.2."""
    task: CodeBlock | None = None
    """The function that `hydra.main` calls with the config."""
    overrides: tuple[Text, ...] = ()
    """Those that `compose` is always given."""


@dataclass(frozen=True)
class StoredConfig:
    """A call of `ConfigStore.store`. Its group or its name is None if we cannot tell it."""

    script: str
    group: str | None
    name: str | None
    file: ConfigFile


class AppFinder:
    def __init__(self, queries: CodeQueries, code_values: CodeValues, find_package: PackageFinder) -> None:
        self._queries = queries
        self._values = code_values
        self._find_package = find_package
        self._files = queries.files_holding("hydra")

    def apps(self) -> list[App]:
        found: list[App] = []
        for dotted, parameters in {_MAIN: ("config_path", "config_name", "version_base"), **_WRAPPERS_OF_MAIN}.items():
            importers = self._queries.importers(dotted.partition(".")[0], self._files)
            sites = self._queries.calls(dotted, among=importers) if importers else []
            found += (self._main_app(site, _arguments(site.call, parameters)) for site in sites)
        importers = self._queries.importers("hydra", self._files)
        if importers:
            for site in self._queries.calls(*_COMPOSE, among=importers):
                found += self._composing_apps(site, importers)
        return found

    def _main_app(self, site: CallSite, arguments: dict[str | None, facts.Expression]) -> App:
        is_legacy = self._is_legacy(site.block, arguments)
        folders = self._folders(site.block, arguments, "config_path", is_legacy)
        name = self._value(site.block, arguments, "config_name")
        if name is None and folders is None and is_legacy:
            name = UNKNOWN  # the path may lead to the primary config itself
        tasks = (block for block in self._queries.blocks(site.path) if _is_decorated_by(block, site.call))
        return App(site.path, getattr(name, "place", site.place()), folders, name, is_legacy, next(tasks, None))

    def _composing_apps(self, site: CallSite, importers: Sequence[str]) -> list[App]:
        """Return an app for each call that may have set Hydra up for a `compose`: the nearest, or else any."""
        starts = [
            (start, _arguments(start.call, (parameter,)), parameter)
            for function, parameter in _INITIALIZERS.items()
            for start in self._queries.calls(f"hydra.{function}", f"hydra.experimental.{function}", among=importers)
        ]
        in_function = [start for start in starts if start[0].block is site.block]
        in_file = [start for start in starts if start[0].path == site.path]
        candidates = in_function or in_file or starts
        arguments = _arguments(site.call, ("config_name", "overrides"))
        name = self._value(site.block, arguments, "config_name")
        words = self._value(site.block, arguments, "overrides")
        overrides = tuple(word for word in words if isinstance(word, Text)) if isinstance(words, list) else ()
        place = getattr(name, "place", site.place())
        apps = []
        for start, start_arguments, parameter in candidates:
            is_legacy = self._is_legacy(start.block, start_arguments)
            folders = self._folders(start.block, start_arguments, parameter, is_legacy)
            sure_name = name if len(candidates) == 1 else UNKNOWN
            apps.append(App(site.path, place, folders, sure_name, is_legacy, overrides=overrides))
        return apps

    def _value(self, block: CodeBlock, arguments: dict[str | None, facts.Expression], parameter: str) -> ConfigValue:
        if parameter in arguments:
            return self._values.value(block, arguments[parameter])
        return UNKNOWN if None in arguments else None

    def _is_legacy(self, block: CodeBlock, arguments: dict[str | None, facts.Expression]) -> bool:
        """A version that we cannot tell counts as old, since that refuses less."""
        if "version_base" not in arguments:
            return True
        version = self._values.value(block, arguments["version_base"])
        return version is not None and (not isinstance(version, str) or version.startswith("1.1"))

    def _folders(
        self, block: CodeBlock, arguments: dict[str | None, facts.Expression], parameter: str, is_legacy: bool
    ) -> tuple[str, ...] | None:
        if parameter not in arguments:
            if None in arguments:
                return None
            return (dirname(block.path),) if is_legacy else ()
        if arguments[parameter] == facts.Constant(None):
            return ()
        written = self._values.path(block, arguments[parameter])
        # Before 1.0 the path led to the primary config itself, and Hydra composed by other rules.
        if written is None or "\0" in written or (is_legacy and written.endswith((SUFFIX, ".yml"))):
            return None
        if parameter == "config_module" or written.startswith("pkg://"):
            package = self._find_package(written.removeprefix("pkg://"), block.path)
            return (package,) if package else None
        return (absolute(written, dirname(block.path)),)

    def is_stored_by_library(self, app: App) -> bool:
        """Tell whether an app's script gives the name of its primary config to a library, which may store it.

        register_schema(name="config", schema=Config)
        """
        module = self._queries.blocks(app.script)[0]
        for statement in facts.statements(module.body):
            match statement:
                case facts.Evaluate(facts.Call(function, args, keywords)) if self._is_of_library(module, function):
                    arguments = [*args, *(keyword.value for keyword in keywords)]
                    if any(self._values.value(module, argument) == app.config_name for argument in arguments):
                        return True
        return False

    def _is_of_library(self, block: CodeBlock, function: facts.Expression) -> bool:
        packages = {dotted.partition(".")[0] for dotted in self._queries.symbols.dotted_names(block, function)}
        return bool(packages) and packages.isdisjoint({"hydra", "builtins", *fixed_names("standard_library")})

    def stored_configs(self) -> list[StoredConfig]:
        found = []
        for site in self._queries.calls(*_STORE, among=self._queries.files_holding("store")):
            arguments = _arguments(site.call, ("name", "node", "group", "package"))
            name, group, package = (self._value(site.block, arguments, key) for key in ("name", "group", "package"))
            known_name = name.removesuffix(SUFFIX) if isinstance(name, str) else None
            known_group = str(group or "") if group is None or isinstance(group, str) else None
            # Reading a dataclass runs its module, which is wasted if no name leads to it.
            is_findable = known_name is not None and known_group is not None
            node = self._value(site.block, arguments, "node") if is_findable else UNKNOWN
            found.append(StoredConfig(site.path, known_group, known_name, _as_file(site, node, package)))
        return found


def _arguments(call: facts.Call, parameters: Sequence[str]) -> dict[str | None, facts.Expression]:
    """Return a call's arguments by their parameters. What is passed with `*` or `**` stands under None."""
    arguments: dict[str | None, facts.Expression] = {keyword.name: keyword.value for keyword in call.keywords}
    for parameter, argument in zip(parameters, call.args, strict=False):
        if isinstance(argument, facts.Starred):
            arguments[None] = argument
            break
        arguments[parameter] = argument
    return arguments


def _is_decorated_by(block: CodeBlock, call: facts.Call) -> bool:
    """Another decorator below it may hand the function something else."""
    decorators = block.function.decorators if block.function else ()
    return bool(decorators) and decorators[-1].value == call


def _as_file(site: CallSite, node: ConfigValue, package: ConfigValue) -> ConfigFile:
    place = site.place()
    if isinstance(node, ConfigTable | list) and (package is None or isinstance(package, str)):
        try:
            return split_defaults(place, node, package, is_legacy=True)
        except ConfigError:  # its defaults list is made by code that we cannot follow
            pass
    return ConfigFile.unread(place)
