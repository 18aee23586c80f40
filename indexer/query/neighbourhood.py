"""The part of the graph that a picture shows."""

from collections import defaultdict
from dataclasses import dataclass

from indexer.lock import records as r
from indexer.lock.edges import Edge, edges, node_ids
from indexer.lock.index import Index
from indexer.query.names import Subject


@dataclass(frozen=True)
class Picture:
    nodes: dict[str, tuple[str, str]]
    """The kind and the label of each node, by its id."""
    edges: list[Edge]


def picture(index: Index, centre: Subject | None = None, depth: int = 1) -> Picture:
    """The whole graph, or whatever lies within `depth` edges of `centre`, in either direction."""
    ids = node_ids(index.registrations)
    links = sorted(set(edges(index.registrations, index.classes.values())))
    nodes = {name: ("external", name) for link in links for name in (link.source, link.target)}
    for kind, table in (
        ("class", index.classes),
        ("function", index.functions),
        ("module", index.modules if centre else {}),
    ):
        nodes |= {target: (kind, target.rpartition(".")[2]) for target in table}
    nodes |= {ids[id(entry)]: (entry.kind, entry.name) for entry in index.registrations}
    kept = set(nodes)
    if centre is not None:
        neighbours = defaultdict(set)
        for link in links:
            neighbours[link.source].add(link.target)
            if nodes[link.target][0] != "external":  # or a base like `nn.Module` would tie everything together
                neighbours[link.target].add(link.source)
        kept = frontier = {ids[id(centre)] if isinstance(centre, r.Registration) else centre.target}
        for _ in range(min(depth, len(nodes))):
            frontier = {other for name in frontier for other in neighbours[name]} - kept
            kept = kept | frontier
    return Picture(
        {name: nodes[name] for name in sorted(kept)}, [it for it in links if it.source in kept and it.target in kept]
    )
