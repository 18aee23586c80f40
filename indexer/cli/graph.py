"""`zoo-index graph`: prints the lockfile's graph, or a part of it, for a drawing tool."""

import click

from indexer.cli import options
from indexer.cli.output import notice, show
from indexer.query.names import find
from indexer.query.neighbourhood import picture
from indexer.render import pictures

_WRITERS = {"mermaid": pictures.as_mermaid, "dot": pictures.as_dot, "graphml": pictures.as_graphml}


@click.command("graph")
@click.argument("name", required=False, shell_complete=options.complete_names)
@click.option(
    "--depth", type=click.IntRange(0), default=1, show_default=True, metavar="N", help="How many edges to go from NAME."
)
@click.option(
    "--format", "style", type=click.Choice(list(_WRITERS)), default="mermaid", show_default=True, help="The format."
)
@options.lock
def command(name: str | None, depth: int, style: str, lock: str | None) -> None:
    """Print the graph of the whole zoo, or around NAME."""
    index = options.open_index(lock)
    centre = find(index, name) if name else None
    drawn = picture(index, centre, depth)
    text = _WRITERS[style](drawn)
    show(text)
    if style == "mermaid" and (excess := pictures.mermaid_excess(drawn, text)):
        narrower = "a smaller --depth" if name else "`zoo-index graph NAME`"
        notice(f"note: {excess}; narrow it with {narrower}, or use --format dot")
