"""The scripts that load a Python config, and what they do to its names before a runner gets it."""

from dataclasses import dataclass
from functools import cache, cached_property

from indexer.interpreter.values import Module
from indexer.lookups.queries import CodeQueries
from indexer.plumbing.findings import Location
from indexer.registries.ledger import Entry
from indexer.registries.startup import run_script
from indexer.zoo.assemble import Zoo
from indexer.zoo.installed_source import InstalledSource
from indexer.zoo.scripts import Scripts

_LOADERS = tuple(f"{module}.Config.fromfile" for module in ("mmengine", "mmengine.config", "mmcv", "mmcv.utils"))
_RUNNER = "mmengine.runner.Runner.from_cfg"
_SCOPE_SETTERS = ("DefaultScope", "init_default_scope", "register_all_modules")
"""mmengine's two ways to set the scope, and the function by which each library calls them."""


@dataclass(frozen=True)
class SecondImport:
    """A script's import of a file under another name than `custom_imports` has for it."""

    name: str
    location: Location


class ConfigScripts:
    def __init__(self, zoo: Zoo, queries: CodeQueries) -> None:
        self._zoo = zoo
        self._queries = queries
        self._scripts = Scripts(zoo)
        self._installed = InstalledSource(zoo, self._scripts)
        self.second_import = cache(self._find_second_import)

    @cached_property
    def paths(self) -> list[str]:
        """The scripts that call `Config.fromfile`."""
        return self._loading_configs(self._scripts.paths)

    def _loading_configs(self, paths: list[str]) -> list[str]:
        return list(dict.fromkeys(call.path for call in self._queries.calls(*_LOADERS, among=paths)))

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
