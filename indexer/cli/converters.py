"""`zoo-index converters`"""

import click

from indexer.cli import options
from indexer.cli.output import notice, show, show_json
from indexer.lock.records import Converter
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
        _show_chains(found, source, goal, as_json, only_shortest=bool(model))
    elif as_json:
        show_json([converters.row(converter) for converter in found])
    elif found:
        sides = [" <-> ".join(", ".join(side) for side in it.formats) or "(formats unknown)" for it in found]
        show(table([(it.key, it.target.rpartition(".")[2], text) for it, text in zip(found, sides, strict=True)]))
    else:
        notice("this index has no checkpoint converters")


def _show_chains(found: list[Converter], source: str, goal: str, as_json: bool, *, only_shortest: bool) -> None:
    from indexer.query import routes  # which imports networkx

    chains = routes.chains(found, source, goal)
    if only_shortest:
        chains = [min(chains, key=len)]
    if as_json:
        steps = (step for chain in chains for step in chain)
        show_json([converters.row(step.converter) | {"from": step.source, "to": step.goal} for step in steps])
        return
    keys_by_chain: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for chain in filter(None, chains):
        texts = tuple((step.converter.target, f"{step.source} -> {step.goal}") for step in chain)
        keys_by_chain.setdefault(texts, []).append(chain[0].converter.key)
    rows = [
        ("" if number else ", ".join(keys), target.rpartition(".")[2], direction)
        for texts, keys in keys_by_chain.items()
        for number, (target, direction) in enumerate(texts)
    ]
    if rows:
        show(table(rows))
    else:
        notice("no conversion is needed")
