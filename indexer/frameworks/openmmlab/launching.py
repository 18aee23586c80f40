"""The scripts that load a Python config, and what they do to its names before a runner gets it."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from indexer.frameworks.protocol import Codebase
from indexer.interpreter.values import Module
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.key_paths import key_path, text_of
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Location
from indexer.registries.ledger import Entry
from indexer.registries.startup import run_script
from indexer.source import facts
from indexer.zoo.installed_source import InstalledSource

_CONFIG_MODULES = ("mmengine", "mmengine.config", "mmengine.config.config", "mmcv", "mmcv.utils", "mmcv.utils.config")
_LOADERS = tuple(f"{module}.Config.fromfile" for module in _CONFIG_MODULES)
_RUNNER = "mmengine.runner.Runner.from_cfg"
_IMPORTERS = ("importlib.import_module", "builtins.__import__")
_SCOPE_SETTERS = ("DefaultScope", "init_default_scope", "register_all_modules")
"""mmengine's two ways to set the scope, and the function by which each library calls them."""


@dataclass(frozen=True)
class SecondImport:
    """A script's import of a file under another name than `custom_imports` has for it."""

    name: str
    location: Location


class ConfigScripts:
    def __init__(self, codebase: Codebase) -> None:
        self._zoo = codebase.zoo
        self._queries = codebase.resolver.queries
        self._scripts = codebase.resolver.scripts
        self._installed = InstalledSource(self._zoo, self._scripts)
        self.second_import = cache(self._find_second_import)

    @cached_property
    def paths(self) -> list[str]:
        """The scripts that call `Config.fromfile`."""
        return self._loading_configs(self._scripts.paths)

    def _loading_configs(self, paths: list[str]) -> list[str]:
        return list(dict.fromkeys(call.path for call in self._queries.calls(*_LOADERS, among=paths)))

    def may_import(self, path: str) -> bool:
        """Return whether one of the scripts may import a file, be it by a name that it computes."""
        return any(self._scripts.may_import(script, path) for script in self.paths)

    @cached_property
    def importing_keys(self) -> list[str]:
        """The keys of a config from which code works out the name of a module to import, as `plugin_dir` here:

        folder = os.path.dirname(cfg.plugin_dir)
        importlib.import_module(folder.replace("/", "."))
        """
        keys: set[str] = set()
        for found in self._queries.calls(*_IMPORTERS):
            keys |= _keys_behind(found.block, found.call.args[:1])
        return sorted(keys)

    @cached_property
    def runner_without_scope(self) -> str | None:
        """A script that hands its config to mmengine's runner, if nothing that any such script imports sets a scope."""
        runners = [call.path for call in self._queries.calls(_RUNNER, among=self.paths)]
        loaded = sorted({path for script in runners for path in self._scripts.files_loaded(script)})
        if not runners or self._may_set_scope(loaded):
            return None
        return runners[0]

    def _may_set_scope(self, paths: list[str]) -> bool:
        for path in self._queries.files_holding(*_SCOPE_SETTERS, among=paths):
            sketch = self._zoo.machine.library.sketch(path)
            spellings = {spelling for name in _SCOPE_SETTERS for spelling in sketch.spellings(name)}
            if any(not spellings.isdisjoint(block.names_used) for block in self._queries.blocks(path)):
                return True
        return self._queries.sets("default_scope", among=paths) is not None

    def getting_installed_copy(self, entry: Entry) -> tuple[str, str] | None:
        """Return a script and a package, if the scripts get an installed copy of the entry's package that lacks it."""
        package = entry.owner.name.partition(".")[0]
        if entry.owner.is_dependency or not self._zoo.machine.library.locate(package) or not self.paths:
            return None
        return self._installed.hidden_from(self.paths, entry, all_use=True)

    def _find_second_import(self, path: str, name: str) -> SecondImport | None:
        """Return where a script imports, under another name, a registering file that a config imports as `name`."""
        loading = self._zoo.loading
        module = loading.module_of(path)
        entries = (entry for entry in self._zoo.entries if entry.owner is module)
        if not any(entry.repeat == "raises" and not entry.forced for entry in entries):
            return None
        importers = [importer for importer in loading.importers(module) if loading.is_script(importer)]
        for script in self._loading_configs(sorted(importer.path or "" for importer in importers)):
            if found := self._import_under_other_name(script, module, name):
                return found
        return None

    def _import_under_other_name(self, script: str, module: Module, name: str) -> SecondImport | None:
        run_script(self._zoo.machine, script)
        for event in self._zoo.machine.trace.imports:
            is_by_script = event.at.owner.path == script and not event.at.guards
            if is_by_script and event.module is module and event.name != name:
                return SecondImport(event.name, self._zoo.location(event.at.site, f"imported as {event.name} at"))
        return None


def _keys_behind(block: CodeBlock, expressions: Sequence[facts.Expression]) -> set[str]:
    """Return each `key` of `variable.key`, `variable["key"]` and `variable.get("key")` that flows into expressions."""
    keys = set()
    followed: set[str] = set()
    pending = list(facts.walk(expressions))
    while pending:
        match pending.pop():
            case facts.Attribute(facts.Name(owner)) | facts.Subscript(facts.Name(owner)) as node:
                if owner != block.receiver:
                    keys.add(key_path(node)[-1])
            case facts.Call(facts.Attribute(facts.Name(), "get"), [key, *_]):
                keys.add(text_of(key) or "")
            case facts.Name(variable) if variable not in followed:
                followed.add(variable)
                for source in _sources_of(block, variable):
                    pending += facts.walk(source)
    return keys


def _sources_of(block: CodeBlock, variable: str) -> Iterator[facts.Expression | None]:
    """Yield what a block assigns to a variable, or has it loop over."""
    for node in block.nodes:
        if isinstance(node, (facts.Assign, facts.Augment, facts.Loop)) and variable in facts.bound_names(node):
            yield node.source if isinstance(node, facts.Loop) else node.value
