"""Finds how a zoo's configs name a component, and makes a new one for it."""

import os
from collections import Counter
from itertools import takewhile

from indexer.explain.names import Sources
from indexer.frameworks.cerebras import starters as cerebras
from indexer.lock.index import Index, with_upstreams
from indexer.lock.records import Layout, Registration
from indexer.lookups.records import ANY_KEY, EACH, RegistryKey
from indexer.plumbing.errors import ZooIndexError
from indexer.query.names import find
from indexer.query.starters import StarterKey, joined, keys_of, nested


def starter(sources: Sources, name: str) -> tuple[list[StarterKey], str]:
    """The keys, and the suffix of the zoo's format."""
    index = with_upstreams(sources.index)
    entry = find(index, name)
    if not isinstance(entry, Registration):
        raise ZooIndexError(f"{name} is not registered, so no config can name it")
    if entry.kind in cerebras.KINDS and index.all(Layout):
        return _params_file(index, entry), ".yaml"
    if any(it.profile.scope for it in sources.zoo.entries if it.registry == entry.registry):
        variable = entry.kind if entry.kind.isidentifier() else "component"
        return nested([variable], [StarterKey("type", entry.name), *keys_of(index, entry)]), ".py"
    suffixes = Counter(os.path.splitext(it)[1] for it in sources.uses.data.paths)
    suffix = max(sorted(suffixes, reverse=True), key=suffixes.__getitem__, default=".yaml")
    found = sources.uses.data.names.usual_place(RegistryKey(entry.registry, entry.kind), entry.name)
    if found is None:
        return nested([entry.kind], [StarterKey("name", entry.name), *keys_of(index, entry)]), suffix
    patterns, lookup = found
    path = [key.replace(ANY_KEY, "").strip("_") or entry.kind if ANY_KEY in key else key for key in patterns]
    if path[-1] == EACH:  # the name is itself a key
        return nested([*path[:-1], entry.name], []), suffix
    path = [it for it in path if it != EACH]
    keys = nested(path[:-1], [StarterKey(path[-1], entry.name)])
    if (passing := lookup.passing) and passing.spread.parameter == lookup.origin.parameter:
        pairs = zip(passing.spread.keys, lookup.origin.keys, strict=False)
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        above = path[: len(path) - len(lookup.origin.keys) + shared]
        arguments = keys_of(index, entry, supplied=sorted(passing.supplied), positional=passing.positional)
        keys += nested([*above, *passing.spread.keys[shared:]], arguments)
    elif entry.config:
        keys += nested(path[:-1], keys_of(index, entry))
    return joined(keys), suffix


def _params_file(index: Index, entry: Registration) -> list[StarterKey]:
    found = []
    for part in cerebras.parts_of_file(index, entry):
        name = [StarterKey(part.naming, part.entry.name)] if part.naming else []
        keys = keys_of(index, part.entry, supplied=part.supplied) if part.entry.config else []
        found += nested(part.path, [*name, *keys])
    return joined(found)
