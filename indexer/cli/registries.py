"""`zoo-index registries`: lists the registries of a lockfile, and how each was found."""

import click

from indexer.cli import options
from indexer.cli.output import show, show_json
from indexer.query.answers import Answer
from indexer.query.registries import registries
from indexer.render.terminal import table

_COLUMNS = ("registry", "kind", "count", "repeat", "found_by", "file")


@click.command("registries")
@options.as_json
@options.lock
def command(as_json: bool, lock: str | None) -> None:
    """List the registries: where each is defined, what a repeated name does, and how it was found."""
    rows = registries(options.open_index(lock))
    if as_json:
        show_json(rows)
        return
    headers = [key.replace("_", " ") for key in _COLUMNS]
    show(table([_cells(row) for row in rows], headers))


def _cells(row: Answer) -> list[str]:
    return ["" if row[key] is None else str(row[key]) for key in _COLUMNS]
