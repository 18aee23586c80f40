"""`zoo-index converters`"""

import click

from indexer.cli import options
from indexer.cli.output import notice, show, show_json
from indexer.query import converters
from indexer.render.terminal import table


@click.command("converters")
@click.argument("model", required=False, shell_complete=options.complete_names)
@click.option("--from", "source", metavar="FORMAT", help="With --to: print the shortest chain of converters.")
@click.option("--to", "goal", metavar="FORMAT", help="The format that the chain ends at.")
@options.as_json
@options.lock
def command(model: str | None, source: str | None, goal: str | None, as_json: bool, lock: str | None) -> None:
    """List checkpoint converters, or chain them."""
    if (source is None) != (goal is None):
        raise click.UsageError("--from and --to go together")
    index = options.open_index(lock)
    found = converters.require(index, model) if model else converters.every(index)
    if source and goal:
        found = converters.chain(found, source, goal) if model else converters.chains(found, source, goal)
    if as_json:
        show_json([converters.row(converter) for converter in found])
    elif found:
        sides = [" <-> ".join(", ".join(side) for side in it.formats) or "(formats unknown)" for it in found]
        show(table([(it.key, it.target.rpartition(".")[2], text) for it, text in zip(found, sides, strict=True)]))
    else:
        notice("no conversion is needed" if source else "this index has no checkpoint converters")
