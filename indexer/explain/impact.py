"""Works out what a list of changed files and names reaches, from the current sources."""

import os
from collections.abc import Iterator, Sequence

from indexer.explain.reach import Dependents, Impact, Node
from indexer.lock.index import Index
from indexer.pipeline.history import changed_since, content_at
from indexer.pipeline.reading import read_zoo
from indexer.pipeline.request import make_request
from indexer.pipeline.run import take_snapshot
from indexer.plumbing.errors import ZooIndexError, did_you_mean, sentence
from indexer.plumbing.paths import absolute, is_within, relative
from indexer.workspace.cache import Cache
from indexer.workspace.library import Progress
from indexer.zoo.assemble import Zoo
from indexer.zoo.cerebras.manifests import Listing, edited_entries, read_listings


def impact(
    changes: Sequence[str],
    since: str | None,
    lock: str | None,
    python: str | None = None,
    progress: Progress | None = None,
) -> tuple[list[Impact], list[str]]:
    """The registrations reached, and the files that could not be read."""
    request = make_request(lock=lock, python=python)
    changed = changed_since(since) if since is not None else []
    cache = Cache()
    with read_zoo(request, take_snapshot(request), cache, progress) as zoo:
        dependents = Dependents(zoo)
        starts = [(relative(path), dependents.of_file(path)) for path in changed]
        starts += [start for text in changes for start in _meaning(zoo, dependents, text)]
        removed: list[Impact] = []
        for listing in read_listings(zoo.machine):
            label = relative(listing.path)
            is_asked = any(it == label for it, _ in starts)
            if is_asked and (edited := _edited(zoo, listing, since, request.lock)) is not None:
                ids = {record.id for record in zoo.entries.values()}
                starts = [(it, [("", name) for name in edited] if it == label else nodes) for it, nodes in starts]
                gone = (name.partition(":") for name in sorted(edited - ids))
                removed += (Impact(kind, name, [label, f"{kind}:{name} (removed)"]) for kind, _, name in gone)
        cache.trim()
        return dependents.reach(starts) + removed, [relative(path) for path in zoo.machine.unreadable]


def _edited(zoo: Zoo, listing: Listing, since: str | None, lock: str) -> set[str] | None:
    """The entries of a listing that differ from those in git, or else in the lockfile. None if no edit is known."""
    before = content_at(since or "HEAD", listing.path)
    if before is not None and (before != zoo.machine.library.content(listing.path)):
        return edited_entries(listing, before)
    if since is not None or not os.path.isfile(lock):
        return None
    index, registries = Index.open(lock), {it.registry for it in zoo.entries if it.site.path == listing.path}
    old, new = (
        {(it.id, it.target, it.pinned) for it in records if it.registry in registries and it.pinned is not None}
        for records in (index.own, zoo.entries.values())
    )
    return {name for name, _, _ in old ^ new} or None


def _meaning(zoo: Zoo, dependents: Dependents, text: str) -> Iterator[tuple[str, list[Node]]]:
    library = zoo.machine.library
    named = [record for record in zoo.entries.values() if text in (record.name, record.id)]
    # A path may be given from the working directory, or from a root or a package.
    places = [absolute(text, start) for start in (".", *library.tree.roots, *library.packages)]
    path = next((place for place in places if os.path.exists(place)), None)
    if named and not os.path.isfile(text):
        for record in named:
            yield record.id, [("", record.id), *(dependents.of_name(record.target) if record.target else [])]
    elif path:
        yield from ((relative(file), dependents.of_file(file)) for file in library.tree.paths if is_within(file, path))
    elif nodes := dependents.of_file(places[0]) or ("/" not in text and dependents.of_name(text)):
        yield text, nodes
    else:
        near = did_you_mean(text, {record.name for record in zoo.entries.values()})
        raise ZooIndexError(sentence(f"{text} is not a file, a registered name or a dotted name in the tree", near))
