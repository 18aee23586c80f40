"""Reads a tree from scratch. This is the costly path, and so the one that imports the resolver."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

from indexer.errors import ZooIndexError
from indexer.graph.assemble import Zoo, assemble
from indexer.lock import file as lockfile
from indexer.lock.index import Index
from indexer.paths import relative
from indexer.pipeline.request import Request
from indexer.profiles import choose
from indexer.resolve.upstream import Upstreams
from indexer.source.cache import Cache
from indexer.source.discover import Tree
from indexer.source.library import Library, Progress
from indexer.source.pool import Pool

_MAX_WORKERS = 8


@contextmanager
def read_zoo(request: Request, tree: Tree, cache: Cache, progress: Progress | None = None) -> Iterator[Zoo]:
    """The zoo, whose library can parse more files for as long as the block lasts."""
    upstreams = Upstreams([_open_upstream(path) for path in request.upstreams])
    own = []
    if (settings := request.settings).registrars or settings.tables:
        data = {"name": "settings", "registrars": list(settings.registrars), "tables": list(settings.tables)}
        own.append(choose.from_data(data, f"{relative(request.settings_file or '.')}: [tool.zoo-index]"))
    inherited = (registry.profile for registry in upstreams.registries.values())
    profiles = choose.choose(request.profiles, own, tree.contents, inherited)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pool = Pool(request.jobs or min(cores, _MAX_WORKERS))
    # Facts live until the end, so looking for garbage among them is wasted time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        library = Library(tree, cache, pool, thorough=request.thorough, progress=progress)
        yield assemble(library, profiles, upstreams, request.includes, request.base)
    finally:
        pool.close()
        if was_collecting:
            gc.enable()


def _open_upstream(path: str) -> Index:
    if not os.path.isfile(path):
        advice = f"make it with `zoo-index build --package NAME --lock {relative(path)}`"
        raise ZooIndexError(f"the upstream lockfile {relative(path)} does not exist; {advice}")
    return Index.open(path)


def lock_text(request: Request, zoo: Zoo) -> str:
    from indexer.lock import network

    return lockfile.dumps(network.to_records(network.to_graph([request.record(), *zoo.records])))
