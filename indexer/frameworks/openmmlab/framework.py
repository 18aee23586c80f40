"""OpenMMLab as a framework: Python configs that inherit by `_base_`, and registries with scopes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from indexer.configs import formats
from indexer.configs.loading import LoadedConfig
from indexer.configs.tree import ConfigError, ConfigTable, Imported
from indexer.frameworks.openmmlab.files import is_config
from indexer.frameworks.openmmlab.source import fill_templates
from indexer.frameworks.protocol import Codebase, Framework, RunOptions, UseSource
from indexer.launches.loaders import Loader

if TYPE_CHECKING:
    from indexer.frameworks.openmmlab.loading import PythonConfigLoader


class OpenMMLab(Framework):
    loaders = (Loader("Config.fromfile", "filename"),)

    @staticmethod
    def is_python_config(path: str, data: bytes) -> bool:
        return is_config(path, data)

    @staticmethod
    def as_python(path: str, text: str) -> str:
        return fill_templates(path, text, {})

    @cached_property
    def _loader(self) -> PythonConfigLoader:
        from indexer.frameworks.openmmlab.loading import PythonConfigLoader

        return PythonConfigLoader(self.files)

    def load(self, path: str) -> LoadedConfig | None:
        if not (path.endswith(".py") or self._names_bases(path)):
            return None
        from indexer.frameworks.openmmlab.styles import lazy_import_errors

        config = self._loader.load(path)
        error = config.error or next(lazy_import_errors(config, self._loader), None)
        imported = [key for key, value in config.values.items() if isinstance(value, Imported)]
        return replace(config, values=config.values.without(*imported), error=error)

    def load_for_run(self, path: str, run: RunOptions) -> LoadedConfig | None:
        config = self.load(path) if run.overrides else None
        if config is None or not isinstance(config.values, ConfigTable):
            return config
        from indexer.frameworks.openmmlab.overrides import apply_options, read_options

        try:
            return replace(config, values=apply_options(config.values, read_options(run.overrides)))
        except ConfigError as error:
            return replace(config, error=error)

    def _names_bases(self, path: str) -> bool:
        try:
            own = formats.read(path, self.files.read(path) or b"")
        except ConfigError:
            return False
        return type(own) is ConfigTable and "_base_" in own

    def sources(self, codebase: Codebase) -> Sequence[UseSource]:
        from indexer.frameworks.openmmlab.calls import ScopedCalls
        from indexer.frameworks.openmmlab.configs import PythonConfigs
        from indexer.frameworks.openmmlab.scopes import Scopes

        scopes = Scopes(codebase)
        configs = PythonConfigs(codebase, self._loader, scopes)
        return [configs, ScopedCalls(codebase, scopes, configs.checker)]


FRAMEWORK = OpenMMLab
