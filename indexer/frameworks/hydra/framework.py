"""Hydra as a framework. It brings the check of dotted paths along, which must know the files that Hydra composes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from indexer.frameworks.protocol import Codebase, Framework, RunOptions, UseSource
from indexer.launches.loaders import Loader

if TYPE_CHECKING:
    from indexer.configs.loading import LoadedConfig
    from indexer.lock.records import Record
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
        library = zoo.machine.library
        if not any(library.holds(path, "hydra") for path in library.names):
            return []
        from indexer.frameworks.hydra.project import HydraProject
        from indexer.frameworks.hydra.records import OptionRecords
        from indexer.lookups.queries import CodeQueries

        return OptionRecords(zoo, HydraProject(zoo.machine, CodeQueries(zoo.machine), self.files)).all_records()

    def sources(self, codebase: Codebase) -> Sequence[UseSource]:
        from indexer.frameworks.targets.nodes import Targets
        from indexer.frameworks.targets.source import TargetConfigs

        queries = codebase.resolver.queries
        targets = Targets(queries, codebase.zoo.machine.library.tree.home)
        if not queries.files_holding("hydra", "omegaconf"):
            return [TargetConfigs(codebase, targets, is_composed=lambda _: False)]
        from indexer.frameworks.hydra.source import HydraCode, HydraConfigs

        configs = HydraConfigs(codebase, self.files, targets)
        return [configs, TargetConfigs(codebase, targets, configs.is_composed), HydraCode(configs)]


FRAMEWORK = Hydra
