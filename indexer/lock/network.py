"""The records as a networkx graph, and the graph as records again."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product

import networkx as nx

from indexer.lock.edges import edges, node_ids
from indexer.lock.records import ClassRecord, Converter, FunctionRecord, Layout, Record, Registration, type_name

CONVERTS = "converts to"


def to_graph(records: Iterable[Record]) -> nx.MultiDiGraph[str]:
    """Return the graph of some records.

    A node has a `kind`, a `name` and its `record`. An edge's key and its `relation` are its type. The records that are
    no nodes, such as the registries, are kept in `graph.graph["records"]`.
    """
    records = list(records)
    registrations = [record for record in records if isinstance(record, Registration)]
    classes = [record for record in records if isinstance(record, ClassRecord)]
    ids = node_ids(registrations)
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    other_records = []
    for record in records:
        if isinstance(record, Registration):
            graph.add_node(ids[id(record)], kind=record.kind, name=record.name, record=record)
        elif isinstance(record, ClassRecord | FunctionRecord) and record.target not in graph:
            name = record.target.rpartition(".")[2]
            graph.add_node(record.target, kind=type_name(type(record)), name=name, record=record)
        else:
            other_records.append(record)
    graph.graph["records"] = sorted(other_records, key=_sort_key)
    for source, relation, target in edges(registrations, classes):
        if target not in graph:
            graph.add_node(target, kind="external", name=target.rpartition(".")[2], record=None)
        graph.add_edge(source, target, key=relation, relation=relation)
    return graph


def _sort_key(record: Record) -> str:
    """Return a key that gives equal graphs an equal order. A layout is too large to print for that."""
    if isinstance(record, Layout):
        return record.key
    return repr(record)[:300]


def format_node(key: str, name: str) -> str:
    """Return a checkpoint format's node. `key` names the model, since no chain of converters may mix two models."""
    return f"format:{name} ({key})"


def add_formats(graph: nx.MultiDiGraph[str], converters: Iterable[Converter]) -> None:
    """Add the checkpoint formats, joined both ways. Each edge holds the first `converter` that makes that step."""
    for converter in converters:
        if len(converter.formats) != 2:
            continue
        sides = []
        for names in converter.formats:
            nodes = [format_node(converter.key, name) for name in names]
            for node, name in zip(nodes, names, strict=True):
                graph.add_node(node, kind="format", name=name, record=None)
            sides.append(nodes)
        left, right = sides
        for near, far in (*product(left, right), *product(right, left)):
            if not graph.has_edge(near, far, CONVERTS):
                graph.add_edge(near, far, key=CONVERTS, relation=CONVERTS, converter=converter)


def to_records(graph: nx.MultiDiGraph[str]) -> list[Record]:
    """Return the records that a graph was made from."""
    of_nodes = [node["record"] for node in graph.nodes.values() if node["record"]]
    return [*graph.graph["records"], *of_nodes]
