"""Writes a part of the zoo's graph as Mermaid, DOT or GraphML, for `zoo-index graph`."""

import re

from indexer.query.neighbourhood import Picture
from indexer.render.terminal import printable

_CODE = ("class", "function", "module", "external")
"""The kinds of node that are drawn as plain boxes. Any other kind is that of a registration, and is drawn round."""
_LONGEST_DOT_LABEL = 500
"""Graphviz refuses a very long string."""

# Past either of these, Mermaid 11 draws only an error.
MERMAID_EDGES = 500
MERMAID_CHARACTERS = 50_000


def _numbered(picture: Picture) -> dict[str, str]:
    """Return an id for each node. Its name could be read as syntax, so that is only ever a label."""
    return {name: f"n{number}" for number, name in enumerate(picture.nodes)}


def _label(kind: str, name: str) -> str:
    return printable(name if kind in _CODE else f"{kind}: {name}")


def as_mermaid(picture: Picture) -> str:
    ids = _numbered(picture)
    lines = ["flowchart LR"]
    for name, (kind, label) in picture.nodes.items():
        text = re.sub(r"[^\w .:/-]", lambda match: f"#{ord(match.group())};", _label(kind, label))
        lines.append(f'  {ids[name]}["{text}"]' if kind in _CODE else f'  {ids[name]}(["{text}"])')
    lines += [f"  {ids[source]} -->|{relation}| {ids[target]}" for source, relation, target in picture.edges]
    return "\n".join(lines)


def mermaid_excess(picture: Picture, text: str) -> str:
    """Return the words that say which of Mermaid's limits a graph is past, or nothing."""
    if len(picture.edges) > MERMAID_EDGES:
        return f"this graph has {len(picture.edges):,} edges, and Mermaid draws {MERMAID_EDGES} by default"
    if len(text) > MERMAID_CHARACTERS:
        return f"this graph has {len(text):,} characters, and Mermaid reads {MERMAID_CHARACTERS:,} by default"
    return ""


def as_dot(picture: Picture) -> str:
    ids = _numbered(picture)
    lines = [
        "digraph zoo {",
        "  rankdir=LR;",
        '  node [shape=box, fontname="Helvetica"];',
        '  edge [fontname="Helvetica", fontsize=10];',
    ]
    for name, (kind, label) in picture.nodes.items():
        text = _label(kind, label)[:_LONGEST_DOT_LABEL]
        text = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        lines.append(f'  {ids[name]} [label="{text}", style="{_dot_style(kind)}"];')
    lines += [f'  {ids[source]} -> {ids[target]} [label="{relation}"];' for source, relation, target in picture.edges]
    return "\n".join([*lines, "}"])


def _dot_style(kind: str) -> str:
    if kind == "external":
        return "dashed"
    return "solid" if kind in _CODE else "rounded,bold"


def as_graphml(picture: Picture) -> str:
    import networkx as nx

    def text(value: str) -> str:
        return printable(value).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")  # which XML cannot hold

    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for name, (kind, label) in picture.nodes.items():
        graph.add_node(text(name), kind=text(kind), name=text(label))
    for number, (source, relation, target) in enumerate(picture.edges):
        graph.add_edge(text(source), text(target), key=f"e{number}", relation=relation)
    return "\n".join(nx.generate_graphml(graph))
