"""yacs as a framework. It has no way of its own to load a file, and only judges the keys."""

from __future__ import annotations

from collections.abc import Sequence

from indexer.frameworks.protocol import Codebase, Framework, UseSource


class Yacs(Framework):
    def sources(self, codebase: Codebase) -> Sequence[UseSource]:
        from indexer.frameworks.yacs.configs import HiddenDefaults, YacsConfigs
        from indexer.frameworks.yacs.matching import ConfigMatcher

        matcher = ConfigMatcher(codebase)
        return [YacsConfigs(codebase, matcher), HiddenDefaults(codebase, matcher)]


FRAMEWORK = Yacs
