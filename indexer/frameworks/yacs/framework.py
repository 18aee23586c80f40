"""yacs as a framework. It judges the keys of a file, and applies the `KEY VALUE` pairs of a command line."""

from __future__ import annotations

from collections.abc import Sequence

from indexer.configs.loading import LoadedConfig
from indexer.configs.tree import ConfigError, Place
from indexer.frameworks.protocol import Codebase, ConfiguredRun, Framework, RunOptions, UseSource
from indexer.launches.loaders import Loader


class Yacs(Framework):
    loaders = (Loader(".merge_from_file", "cfg_filename"),)

    def load_for_run(self, path: str, run: RunOptions) -> LoadedConfig | None:
        if not run.overrides:
            return None
        from indexer.constructors.uses import Certainty, Fault
        from indexer.frameworks.yacs.configs import YacsConfigs
        from indexer.frameworks.yacs.matching import ConfigMatcher

        codebase = run.codebase()
        configs = YacsConfigs(codebase, ConfigMatcher(codebase))
        checked = configs.check_run(ConfiguredRun(path, run.overrides, Place(path)))
        if checked is None:
            return None
        for event in checked.events:
            if isinstance(event, Fault) and event.certainty is Certainty.SURE:
                return LoadedConfig(path, error=ConfigError(event.place, event.problem, event.advice))
        return LoadedConfig(path, checked.values)

    def sources(self, codebase: Codebase) -> Sequence[UseSource]:
        from indexer.frameworks.yacs.configs import HiddenDefaults, YacsConfigs
        from indexer.frameworks.yacs.matching import ConfigMatcher

        matcher = ConfigMatcher(codebase)
        return [YacsConfigs(codebase, matcher), HiddenDefaults(codebase, matcher)]


FRAMEWORK = Yacs
