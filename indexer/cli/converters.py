"""`zoo-index converters`"""

from typing import TYPE_CHECKING

import click

from indexer.cli import options
from indexer.cli.output import notice, show, show_json
from indexer.frameworks.cerebras import converting
from indexer.lock.index import Index
from indexer.query import converters
from indexer.query.answers import Answer
from indexer.render import converters as render

if TYPE_CHECKING:
    from indexer.query.routes import Conversion


@click.command("converters")
@click.argument("model", required=False, shell_complete=options.complete_names)
@click.option("--from", "source", metavar="FORMAT", help="With --to: print the shortest chain of converters.")
@click.option("--to", "goal", metavar="FORMAT", help="The format that the chain ends at.")
@options.as_json
@options.lock
def command(model: str | None, source: str | None, goal: str | None, as_json: bool, lock: str | None) -> None:
    """List checkpoint converters, or chain them and show the commands that convert."""
    if (source is None) != (goal is None):
        raise click.UsageError("--from and --to go together")
    index = options.open_index(lock)
    found = converters.require(index, model) if model else converters.every(index)
    if source and goal:
        from indexer.query import routes  # which imports networkx

        chains = routes.chains(found, _format_meant(index, source), _format_meant(index, goal))
        if model:
            chains = [min(chains, key=len)]
        _show_chains([list(map(_step, chain)) for chain in chains if chain], as_json, with_commands=bool(model))
        return
    rows = [converters.row(converter) for converter in found]
    if as_json:
        show_json(rows)
    elif rows:
        show(render.listing(rows))
    else:
        notice("this index has no checkpoint converters")


def _format_meant(index: Index, name: str) -> str:
    """Return the format that one of the zoo's aliases stands for. Any other name stands for itself."""
    if name not in (converting.CURRENT, converting.DETECTED):
        return name
    formats = converters.formats([converters.row(converter) for converter in converters.every(index)])
    newest = converting.newest_release(formats)
    if newest is None or name in formats:
        return name
    notice(f"note: {name} is taken as {newest}, the newest format that the converters have")
    return newest


def _step(conversion: "Conversion") -> Answer:
    step = converters.row(conversion.converter) | {"from": conversion.source, "to": conversion.goal}
    if command_line := converting.command_line(conversion.converter, conversion.source, conversion.goal):
        step["command"] = command_line
    return step


def _show_chains(chains: list[list[Answer]], as_json: bool, *, with_commands: bool) -> None:
    if as_json:
        show_json([step for chain in chains for step in chain])
    elif not chains:
        notice("no conversion is needed")
    else:
        show(render.chains(chains))
        if with_commands:
            show(render.commands(chains[0]))
