"""The nodes and typed edges that a set of records stands for. Each edge is stored in the record that it leaves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from indexer.lock.members import configs_in
from indexer.lock.records import ClassRecord, Registration


class Edge(NamedTuple):
    """One edge of the graph, between two node ids."""

    source: str
    relation: str
    target: str


_RELATIONS = {"loss": "uses loss", "model": "variant of"}
"""What a registration is to another that it lists, by the kind of that other. To any further kind, `reads from`."""


def node_ids(registrations: Iterable[Registration]) -> dict[int, str]:
    """Return each record's node id, by its identity: `kind:name`, with its target and registry if that is shared."""
    groups = defaultdict(list)
    for registration in registrations:
        groups[registration.id].append(registration)
    ids = {}
    for name, group in groups.items():
        for registration in group:
            ids[id(registration)] = name
            if len(group) > 1:
                ids[id(registration)] += f" ({registration.target} in {registration.copy or registration.registry})"
    return ids


def edges(registrations: list[Registration], classes: Iterable[ClassRecord]) -> Iterator[Edge]:
    """Yield every edge that leaves these registrations and classes."""
    ids = node_ids(registrations)
    by_name = defaultdict(list)
    for registration in registrations:
        by_name[registration.kind, registration.name].append(registration)
    for registration in registrations:
        source = ids[id(registration)]
        if registration.target:
            yield Edge(source, "registers", registration.target)
        if registration.config:
            yield Edge(source, "configured by", registration.config)
        for other in _listed_by(registration, by_name):
            yield Edge(source, _RELATIONS.get(other.kind, "reads from"), ids[id(other)])
    for cls in classes:
        yield from _edges_of_class(cls)


def _listed_by(user: Registration, by_name: dict[tuple[str, str], list[Registration]]) -> Iterator[Registration]:
    for kind, names in (*user.references.items(), ("loss", user.losses)):
        for name in names:
            for other in by_name.get((kind, name), []):
                if kind == "loss" or user.pinned is None or other.target in user.pinned:
                    yield other


def _edges_of_class(cls: ClassRecord) -> Iterator[Edge]:
    for base in cls.bases:
        yield Edge(cls.target, "inherits", base)
    nested_configs = []
    for field in cls.fields:
        nested_configs += configs_in(field.shape)
    for config in dict.fromkeys(nested_configs):
        yield Edge(cls.target, "contains", config)
