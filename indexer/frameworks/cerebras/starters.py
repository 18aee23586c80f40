"""A new params file for a model, with its first data processor; or the section for one data processor."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from indexer.frameworks.cerebras.params import handled_elsewhere, layouts_of
from indexer.lock import members
from indexer.lock import records as r
from indexer.lock.index import Index
from indexer.lock.records import PROCESSOR

KINDS = {"model": "model", PROCESSOR: "processor"}
"""The kinds that a params file has a section for, each with the kind of that section's shape."""


class Part(NamedTuple):
    path: list[str]
    entry: r.Registration
    naming: str | None
    """The key that holds its name, if the file gives that."""
    supplied: Sequence[str]


def parts_of_file(index: Index, entry: r.Registration) -> Iterator[Part]:
    # A zoo with no table is older than the trainer.
    layout = layouts_of(index)[0 if index.has_table else -1]
    names = entry.references.get(PROCESSOR, ())
    listed = [it for name in names for it in index.referenced(entry, PROCESSOR, name) if _answers_to_name(index, it)]
    for part in [entry, *listed][:2]:
        path, shape = next(_routes(layout.shape, KINDS[part.kind]))
        naming = str(shape.values[0]) if index.has_table or part.kind == PROCESSOR else None
        yield Part(path, part, naming, handled_elsewhere(index, entry, shape))


def _answers_to_name(index: Index, entry: r.Registration) -> bool:
    """One that borrows another's config class cannot be named in a file."""
    fields = members.fields(index, entry.config or "").values()
    fixed = [it for field, _ in fields if field.required and len(it := members.choices(field.shape)) == 1]
    return not fixed or [entry.name] in fixed


def _routes(shape: r.Shape, kind: str) -> Iterator[tuple[list[str], r.Shape]]:
    if shape.kind == kind:
        yield [], shape
    for part in shape.of:
        yield from _routes(part, kind)
    for field in shape.fields if shape.kind == "keys" else ():
        yield from (([field.name, *path], inner) for path, inner in _routes(field.shape, kind))
