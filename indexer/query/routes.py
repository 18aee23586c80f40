"""The shortest chains of checkpoint converters between two formats."""

from itertools import pairwise

import networkx as nx

from indexer.lock.network import CONVERTS, add_formats, format_node, to_graph
from indexer.lock.records import Converter
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import ZooIndexError
from indexer.query.converters import formats, row, version_order


@dataclass(frozen=True)
class Conversion:
    """One step of a chain: a converter, used in one direction."""

    converter: Converter
    source: str
    goal: str


def chains(converters: list[Converter], source: str, goal: str) -> list[list[Conversion]]:
    """Return the shortest chain under every key that has one. Each converter works both ways."""
    graph = to_graph(converters)
    add_formats(graph, converters)
    found = []
    reachable: set[str] = set()
    for key in dict.fromkeys(converter.key for converter in converters):
        start = format_node(key, source)
        if start not in graph:
            continue
        paths = nx.single_source_shortest_path(graph, start)
        reachable.update(graph.nodes[node]["name"] for node in paths if node != start)
        path = paths.get(format_node(key, goal))
        if path:
            found.append([_conversion(graph, near, far) for near, far in pairwise(path)])
    if found:
        return found
    if reachable:
        listed = ", ".join(sorted(reachable, key=version_order))
        raise ZooIndexError(f"no converter leads from {source} to {goal}; {source} can reach {listed}")
    listed = ", ".join(formats([row(converter) for converter in converters]))
    raise ZooIndexError(f"no converter reads {source}; the formats are {listed}")


def _conversion(graph: "nx.MultiDiGraph[str]", near: str, far: str) -> Conversion:
    return Conversion(graph[near][far][CONVERTS]["converter"], graph.nodes[near]["name"], graph.nodes[far]["name"])
