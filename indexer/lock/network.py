"""The records as a networkx graph, and the graph as records again."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product

import networkx as nx

from indexer.lock.edges import edges, node_ids
from indexer.lock.records import ClassRecord, Converter, FunctionRecord, Layout, Record, Registration

CONVERTS = "converts to"


def to_graph(records: Iterable[Record]) -> nx.MultiDiGraph[str]:
    """Nodes have a `kind`, a `name` and their `record`. An edge's key and its `relation` are its type."""
    records = list(records)
    registrations = [record for record in records if isinstance(record, Registration)]
    ids = node_ids(registrations)
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    others = []
    for record in records:
        if isinstance(record, Registration):
            graph.add_node(ids[id(record)], kind=record.kind, name=record.name, record=record)
        elif isinstance(record, ClassRecord | FunctionRecord) and record.target not in graph:
            kind = "class" if isinstance(record, ClassRecord) else "function"
            graph.add_node(record.target, kind=kind, name=record.target.rpartition(".")[2], record=record)
        else:
            others.append(record)
    graph.graph["records"] = sorted(
        others, key=lambda record: repr(record)[:300] if not isinstance(record, Layout) else record.key
    )
    for source, relation, target in edges(
        registrations, (record for record in records if isinstance(record, ClassRecord))
    ):
        if target not in graph:
            graph.add_node(target, kind="external", name=target.rpartition(".")[2], record=None)
        graph.add_edge(source, target, key=relation, relation=relation)
    return graph


def format_node(key: str, name: str) -> str:
    """A checkpoint format is a node of its own for each key, since no chain of converters may mix two models."""
    return f"format:{name} ({key})"


def add_formats(graph: nx.MultiDiGraph[str], converters: Iterable[Converter]) -> None:
    """Adds the checkpoint formats, joined both ways. Each edge holds the first `converter` that makes that step."""
    for converter in converters:
        if len(converter.formats) != 2:
            continue
        sides = [{format_node(converter.key, name): name for name in side} for side in converter.formats]
        for node, name in (sides[0] | sides[1]).items():
            graph.add_node(node, kind="format", name=name, record=None)
        for near, far in (*product(*sides), *product(*reversed(sides))):
            if not graph.has_edge(near, far, CONVERTS):
                graph.add_edge(near, far, key=CONVERTS, relation=CONVERTS, converter=converter)


def to_records(graph: nx.MultiDiGraph[str]) -> list[Record]:
    return [*graph.graph["records"], *(node["record"] for node in graph.nodes.values() if node["record"])]
