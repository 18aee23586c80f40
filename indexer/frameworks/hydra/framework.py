"""Hydra as a framework. It brings the check of dotted paths along, which must know the files that Hydra composes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from indexer.frameworks.protocol import Codebase, Framework, RunOptions, UseSource
from indexer.launches.loaders import Loader

if TYPE_CHECKING:
    from indexer.configs.loading import LoadedConfig
    from indexer.lock.records import Record
    from indexer.workspace.library import Library
    from indexer.zoo.assemble import Zoo


class Hydra(Framework):
    loaders = (
        Loader("OmegaConf.load", "file_"),
        Loader("hydra.compose", "config_name", has_own_folder=True),
        Loader("hydra.experimental.compose", "config_name", has_own_folder=True),
    )

    def load_for_run(self, path: str, run: RunOptions) -> LoadedConfig | None:
        if not path.endswith((".yaml", ".yml")):
            return None
        from indexer.frameworks.hydra.named_files import load_run
        from indexer.frameworks.hydra.search_path import ConfigFolders

        project = None
        if machine := run.read_code("hydra"):
            from indexer.frameworks.hydra.project import HydraProject
            from indexer.lookups.queries import CodeQueries

            project = HydraProject(machine, CodeQueries(machine), self.files)
        folders = project.folders if project else ConfigFolders(self.files.read, self.files.listing)
        is_in_app = project is not None and path.endswith(".yaml") and bool(project.apps_reading(path))
        # A config that code gives to OmegaConf itself resolves in the same way.
        has_interpolations = run.resolves and b"${" in (self.files.read(path) or b"")
        if not (is_in_app or has_interpolations or folders.looks_composed(path)):
            return None
        return load_run(project, folders, path, run.overrides, resolves=run.resolves)

    def records(self, zoo: Zoo) -> Sequence[Record]:
        if not _is_imported(zoo.machine.library, "hydra"):
            return []
        from indexer.frameworks.hydra.project import HydraProject
        from indexer.frameworks.hydra.records import OptionRecords
        from indexer.lookups.queries import CodeQueries

        return OptionRecords(zoo, HydraProject(zoo.machine, CodeQueries(zoo.machine), self.files)).all_records()

    def sources(self, codebase: Codebase) -> Sequence[UseSource]:
        from indexer.frameworks.targets.nodes import Targets
        from indexer.frameworks.targets.source import TargetConfigs

        queries = codebase.resolver.queries
        library = codebase.zoo.machine.library
        if not (_is_imported(library, "hydra") or _is_imported(library, "omegaconf")):
            targets = Targets(queries, library.tree.home, codebase.launches.naming)
            return [TargetConfigs(codebase, targets, is_composed=lambda _: False)]
        from indexer.frameworks.hydra.project import HydraProject
        from indexer.frameworks.hydra.source import HydraCode, HydraConfigs

        project = HydraProject(codebase.zoo.machine, queries, self.files)

        def scripts_loading(config: str) -> Sequence[str]:
            return project.scripts_reading(config) or codebase.launches.naming(config)

        targets = Targets(queries, library.tree.home, scripts_loading)
        configs = HydraConfigs(codebase, project, targets)
        return [configs, TargetConfigs(codebase, targets, configs.is_composed), HydraCode(configs)]


def _is_imported(library: Library, word: str) -> bool:
    """Tell whether the tree imports something with a word in its name: the library, or another's wrapper of it."""
    part_of_name = re.compile(rf"(?:^|[._]){word}(?:$|[._])")  # the classes of a data set may have a "fire hydrant"
    for path in library.tree.contents.each_holding(word, library.names):
        sketch = library.sketch(path)
        statements = [*sketch.imports, *sketch.lazy_imports, *sketch.script_imports]
        names = [f"{statement.module}.{statement.name}" for statement in statements]
        if not sketch.is_readable or any(map(part_of_name.search, names)):
            return True
    return False


FRAMEWORK = Hydra
