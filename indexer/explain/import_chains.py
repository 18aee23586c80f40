"""Finds the chain of imports by which a program gets to a module, and the line of each import."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

import networkx as nx

from indexer.graph.loading import Edge
from indexer.interpreter.values import Module
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Location
from indexer.zoo.assemble import Zoo

# What one import adds to the length of a chain. No chain has a thousand, so the surest chain is the shortest.
_PLAIN = 1
_CONDITIONAL = 10**3
_UNFOLLOWED = 10**6
_SKIPPED_PACKAGE = 10
"""Start-up reaches many modules at once, but a chain through the packages above them says more."""


@dataclass(frozen=True)
class ImportChain:
    """Modules of which each imports the next."""

    modules: list[Module]
    is_sure: bool
    """Every import was followed, and stands under no condition."""


def surest_chain(zoo: Zoo, starts: list[Module], goal: Module) -> ImportChain | None:
    """Return the chain to a module with the fewest doubtful imports, and of those the shortest. None if none."""
    if goal in starts:
        return ImportChain([goal], is_sure=True)
    graph = _ways_to(zoo, goal)
    sources = [start for start in starts if start in graph]
    if not sources:
        return None
    lengths, chains = nx.multi_source_dijkstra(graph, sources)
    assert isinstance(lengths, dict) and isinstance(chains, dict)  # as they are when no target is given
    if goal not in chains:
        return None
    return ImportChain(chains[goal], is_sure=lengths[goal] < _CONDITIONAL)


def places_along(zoo: Zoo, chain: ImportChain) -> Iterator[Location]:
    """Yield the place of each import of a chain. That of a start-up is in no file, and is left out."""
    for importer, imported in pairwise(chain.modules):
        edge = min((edge for edge in zoo.loading.edges_to(imported) if edge.importer is importer), key=_length)
        if edge.site is None:
            file = importer.path or importer.name
            if file in zoo.machine.library.tree.contents:
                yield line_naming(zoo, file, imported)
        elif importer.path:
            label = f"imports {imported.name}"
            if edge.guards:
                label += ", under a condition"
            yield zoo.location(edge.site, label)


def line_naming(zoo: Zoo, path: str, module: Module) -> Location:
    """Return the first line of a file to name a module, an `import` if any is. What was not run has no site."""
    last_name = module.name.rpartition(".")[2]
    word = re.compile(rb"\b%b\b" % re.escape(last_name.encode()))
    imports = []
    mentions = []
    for number, line in enumerate(zoo.machine.library.content(path).splitlines(), 1):
        code, _, _ = line.partition(b"#")
        if word.search(code):
            mentions.append(number)
            if b"import" in line:
                imports.append(number)
    first_line, *_ = imports or mentions or [1]
    return Location(path, first_line, 1, f"names {module.name} to be imported")


def _ways_to(zoo: Zoo, goal: Module) -> nx.MultiDiGraph[Module]:
    """Return the graph of the imports that lead to a module, each with its length as its weight."""
    graph: nx.MultiDiGraph[Module] = nx.MultiDiGraph()
    for module in sorted(zoo.loading.all_importers(goal), key=lambda module: (module.name, module.path or "")):
        for edge in zoo.loading.edges_to(module):
            graph.add_edge(edge.importer, module, weight=_length(edge))
    return graph


def _length(edge: Edge) -> int:
    length = _CONDITIONAL if edge.guards else _PLAIN
    if edge.site is None:
        length = _UNFOLLOWED
    if edge.importer.path is None:
        length += _SKIPPED_PACKAGE * edge.imported.name.count(".")
    return length
