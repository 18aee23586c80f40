"""OpenMMLab as a framework: Python configs that inherit by `_base_`, and registries with scopes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from indexer.configs import formats
from indexer.configs.loading import LoadedConfig
from indexer.configs.tree import ConfigError, Imported, Table
from indexer.frameworks.openmmlab.files import find_configs, is_config
from indexer.frameworks.protocol import Codebase, Framework, UseSource
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import Location

if TYPE_CHECKING:
    from indexer.frameworks.openmmlab.loading import Loader


class OpenMMLab(Framework):
    @staticmethod
    def is_python_config(path: str, data: bytes) -> bool:
        return is_config(path, data)

    @cached_property
    def _loader(self) -> Loader:
        from indexer.frameworks.openmmlab.loading import Loader

        return Loader(self.files.read, self.files.find_package, self.files.variables)

    def load(self, path: str) -> LoadedConfig | None:
        if not (path.endswith(".py") or self._names_bases(path)):
            return None
        config = self._loader.load(path)
        imported = [key for key, value in config.values.items() if isinstance(value, Imported)]
        absent = sorted(self._loader.absent_packages)
        doubts = [Doubt(Reason.NOT_INSTALLED, Location(path), "what its bases set", package) for package in absent]
        return LoadedConfig(path, config.values.without(*imported), config.error, set(config.bases), doubts=doubts)

    def _names_bases(self, path: str) -> bool:
        try:
            own = formats.read(path, self.files.read(path) or b"")
        except ConfigError:
            return False
        return type(own) is Table and "_base_" in own

    def sources(self, codebase: Codebase) -> Sequence[UseSource]:
        from indexer.frameworks.openmmlab.calls import ScopedCalls
        from indexer.frameworks.openmmlab.project import PythonConfigs
        from indexer.frameworks.openmmlab.scopes import Scopes

        machine = codebase.zoo.machine
        scopes = Scopes(codebase.code, codebase.registrations)

        def find() -> list[str]:
            paths = find_configs(machine.library.tree, self.files.listing)
            if paths:  # such configs build most of what is registered
                codebase.code.expect_constructors(codebase.zoo.entries)
            return paths

        configs = PythonConfigs(self._loader, scopes, find)
        return [configs, ScopedCalls(machine, scopes, configs.checker)]


FRAMEWORK = OpenMMLab
