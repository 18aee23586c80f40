"""The nodes and typed edges that a set of records stands for. Each edge is stored in the record that it leaves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from indexer.lock.members import configs_in
from indexer.lock.records import ClassRecord, Registration


class Edge(NamedTuple):
    source: str
    relation: str
    target: str


def node_ids(registrations: Iterable[Registration]) -> dict[int, str]:
    """By the identity of each record: `kind:name`, and its registry and target too where that name is shared."""
    groups = defaultdict(list)
    for entry in registrations:
        groups[entry.id].append(entry)
    return {
        id(entry): name if len(group) == 1 else f"{name} ({entry.target} in {entry.copy or entry.registry})"
        for name, group in groups.items()
        for entry in group
    }


def edges(registrations: list[Registration], classes: Iterable[ClassRecord]) -> Iterator[Edge]:
    ids = node_ids(registrations)
    by_name = defaultdict(list)
    for entry in registrations:
        by_name[entry.kind, entry.name].append(entry)
    for entry in registrations:
        source = ids[id(entry)]
        if entry.target:
            yield Edge(source, "registers", entry.target)
        if entry.config:
            yield Edge(source, "configured by", entry.config)
        for kind, names in (*entry.references.items(), ("loss", entry.losses)):
            relation = "uses loss" if kind == "loss" else "variant of" if kind == "model" else "reads from"
            for other in (other for name in names for other in by_name.get((kind, name), [])):
                if kind == "loss" or entry.pinned is None or other.target in entry.pinned:
                    yield Edge(source, relation, ids[id(other)])
    for cls in classes:
        yield from (Edge(cls.target, "inherits", base) for base in cls.bases)
        nested = dict.fromkeys(name for field in cls.fields for name in configs_in(field.shape))
        yield from (Edge(cls.target, "contains", name) for name in nested)
