"""Reads a tree from scratch. This is the costly path, so its imports wait until a worker is on its way."""

from __future__ import annotations

import gc
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from indexer.lock import file as lockfile
from indexer.lock.index import Index
from indexer.lock.records import ClassRecord, FunctionRecord, Record
from indexer.pipeline.request import Request
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import relative
from indexer.plumbing.stack import deep_recursion, in_one_block
from indexer.source.pool import Pool
from indexer.workspace.cache import Cache, digest
from indexer.workspace.tree import Tree

if TYPE_CHECKING:
    from indexer.registries.profiles.schema import Profile
    from indexer.workspace.library import Library, Progress
    from indexer.zoo.assemble import Zoo


@contextmanager
def open_pool(request: Request) -> Iterator[Pool]:
    """Yield a pool whose first worker is starting."""
    # Facts live until the end, so looking for garbage among them is wasted time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        with closing(Pool(request.jobs)) as pool:
            pool.add_worker()
            yield pool
    finally:
        if was_collecting:
            gc.enable()


def make_library(request: Request, tree: Tree, cache: Cache, pool: Pool, progress: Progress | None) -> Library:
    from indexer.workspace.library import Library

    return Library(tree, cache, pool, request.environment, thorough=request.thorough, progress=progress)


@contextmanager
def open_library(request: Request, tree: Tree, cache: Cache, progress: Progress | None = None) -> Iterator[Library]:
    """Yield the library of a tree. It can parse files for as long as the block lasts."""
    with open_pool(request) as pool:
        yield make_library(request, tree, cache, pool, progress)


@contextmanager
def read_zoo(
    request: Request, tree: Tree, cache: Cache, progress: Progress | None = None, earlier: Library | None = None
) -> Iterator[Zoo]:
    """Yield the zoo of a tree. What the `earlier` library parsed is not parsed again."""
    with open_library(request, tree, cache, progress) as library:
        if earlier:
            library.inherit(earlier)
        with zoo_in(library, request) as zoo:
            yield zoo


@contextmanager
def zoo_in(library: Library, request: Request) -> Iterator[Zoo]:
    """Yield the zoo of a library. Python's recursion limit is raised for as long as the block lasts."""
    library.pool.expect_facts()
    library.expect_sketches()  # so that the workers are busy while the rest is imported

    with deep_recursion():
        yield in_one_block(lambda: _assemble(request, library))


def _assemble(request: Request, library: Library) -> Zoo:
    from indexer.lock.upstreams import Upstreams
    from indexer.registries.profiles import choose
    from indexer.zoo.assemble import assemble

    upstreams = Upstreams([_open_upstream(path) for path in request.upstreams])
    inherited = (registry.profile for registry in upstreams.registries.values())
    profiles = choose.choose(request.profiles, _profiles_in_settings(request), library.tree.contents, inherited)
    return assemble(library, profiles, upstreams, request.includes, request.settings.registries)


def _profiles_in_settings(request: Request) -> list[Profile]:
    """Return the profile that the settings amount to, if they declare any registrar, table or name."""
    from indexer.registries.profiles import choose

    settings = request.settings
    if not (settings.registrars or settings.tables or settings.names):
        return []
    data = {
        "name": "settings",
        "registrars": list(settings.registrars),
        "tables": list(settings.tables),
        "names": list(settings.names),
    }
    profile = choose.from_data(data, f"{relative(request.settings_file or '.')}: [tool.zoo-index]")
    return [replace(profile, origin=request.settings_file or "")]


def _open_upstream(path: str) -> Index:
    if not os.path.isfile(path):
        advice = f"make it with `zoo-index build --package NAME --lock {relative(path)}`"
        raise ZooIndexError(f"the upstream lockfile {relative(path)} does not exist; {advice}")
    return Index.open(path)


def framework_records(zoo: Zoo) -> list[Record]:
    """Return what the frameworks add to a zoo's records. They see only the snapshot, as all of a lockfile must."""
    from indexer.configs.loading import FileAccess
    from indexer.frameworks import all_frameworks

    library = zoo.machine.library
    described = {record.target for record in zoo.records if isinstance(record, ClassRecord | FunctionRecord)}
    files = FileAccess(library.tree.contents.get, lambda folder: sorted(library.entries.get(folder, ())))
    records = []
    for framework in all_frameworks():
        for record in framework(files).records(zoo):
            if not (isinstance(record, ClassRecord | FunctionRecord) and record.target in described):
                records.append(record)
    return records


def lock_records(request: Request, zoo: Zoo, added: Sequence[Record]) -> list[Record]:
    """Return the records of a zoo's lockfile. Raises ZooIndexError if the machine's limits kept a file unread."""
    records = [request.record(), *zoo.records, *added]  # first, since making them reads more files
    if cut_short := zoo.machine.library.cut_short:
        path, problem = min(cut_short.items())
        advice = "try again, or leave the file out with `exclude` in [tool.zoo-index]; no lockfile was written"
        raise ZooIndexError(f"cannot read {relative(path)}: {problem}; {advice}")
    return records


def lock_text(records: Sequence[Record], cache: Cache) -> str:
    """Return the text of a lockfile, which is written from the graph of its records.

    Most edits to a module change no record. Then the text is the one that was kept, and no graph is needed.
    """
    rows = lockfile.to_rows(records)
    key = b"text of records" + digest(json.dumps(rows, check_circular=False).encode())
    if kept := cache.get(key):
        return kept.decode()

    from indexer.lock import network

    graph = network.to_graph(records)
    row_of = dict(zip(map(id, records), rows, strict=True))
    text = lockfile.text_of_rows(row_of[id(record)] for record in network.to_records(graph))
    cache.put(key, text.encode())
    return text
