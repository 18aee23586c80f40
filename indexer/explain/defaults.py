"""Finds the defaults that a config leaves unsaid."""

import os
from collections.abc import Sequence

from indexer.configs.tree import Place
from indexer.pipeline.configs import open_uses
from indexer.pipeline.inputs import Inputs
from indexer.pipeline.reading import read_zoo
from indexer.pipeline.request import Request
from indexer.pipeline.run import take_snapshot
from indexer.source.printer import show
from indexer.workspace.cache import Cache


def unsaid_defaults(request: Request, paths: Sequence[str]) -> dict[str, dict[Place | None, dict[str, str]]]:
    """For each config, the source of its components' defaults, by the place where a component is named."""
    tree = take_snapshot(request)
    found: dict[str, dict[Place | None, dict[str, str]]] = {path: {} for path in paths}
    with read_zoo(request, tree, Cache()) as zoo:
        uses = open_uses(request, zoo, Inputs(tree), os.environ)
        for path in paths:
            for verdict in uses.verdicts(path):
                if verdict.use.arguments is not None and (place := verdict.use.arguments.place):
                    defaults = ((name, offer.parameter.default) for name, offer in verdict.offers.items())
                    unsaid = {name: show(it) for name, it in defaults if it and name not in verdict.use.arguments}
                    found[path].setdefault(place, unsaid)
    return found
