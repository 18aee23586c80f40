"""The part of the graph that a picture shows."""

from indexer.lock.edges import Edge, node_ids
from indexer.lock.index import Index
from indexer.lock.records import Registration
from indexer.plumbing.dataclass import dataclass
from indexer.query.names import Subject


@dataclass(frozen=True)
class Picture:
    """Some nodes of the graph, and the edges between them."""

    nodes: dict[str, tuple[str, str]]
    """The kind and the label of each node, by its id."""
    edges: list[Edge]


def picture(index: Index, centre: Subject | None = None, depth: int = 1) -> Picture:
    """Return the whole graph, or whatever lies within `depth` edges of `centre`, in either direction."""
    import networkx as nx

    from indexer.lock.network import to_graph

    graph = to_graph([*index.registrations, *index.classes.values(), *index.functions.values()])
    kept = set(graph)
    if centre is not None:
        graph.add_nodes_from((name, {"kind": "module", "name": name.rpartition(".")[2]}) for name in index.modules)
        start = node_ids(index.registrations)[id(centre)] if isinstance(centre, Registration) else centre.target

        def edge_length(near: str, far: str, attributes: object) -> int | None:
            # No path leads on from a base like `nn.Module`, or it would tie everything together.
            return None if graph.nodes[near]["kind"] == "external" else 1

        both_ways = graph.to_undirected(as_view=True)
        kept = set(nx.single_source_dijkstra_path_length(both_ways, start, depth, edge_length))
    nodes = {}
    for node in sorted(kept):
        kind = graph.nodes[node]["kind"]
        label = node if kind == "external" else graph.nodes[node]["name"]
        nodes[node] = (kind, label)
    edges = [Edge(source, relation, target) for source, target, relation in graph.subgraph(kept).edges(keys=True)]
    return Picture(nodes, sorted(edges))
