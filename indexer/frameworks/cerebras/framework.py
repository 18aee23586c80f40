"""Cerebras's Model Zoo as a framework: params files, which are checked against the records of the lockfile."""

from collections.abc import Sequence

from indexer.frameworks.protocol import Codebase, Framework, UseSource


class Cerebras(Framework):
    def sources(self, codebase: Codebase) -> Sequence[UseSource]:
        zoo = codebase.zoo
        if not (zoo.layouts or zoo.machine.upstreams.indexes):
            return []

        from indexer.frameworks.cerebras.uses import ParamsFiles

        return [ParamsFiles(codebase, self.files.read)]


FRAMEWORK = Cerebras
