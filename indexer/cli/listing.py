"""`zoo-index list`"""

import click

from indexer.cli import options
from indexer.cli.output import show, show_json
from indexer.query.answers import listing
from indexer.render.terminal import table

_LOADED = {True: "", False: "  (never loaded)", None: "  (may be loaded)"}


@click.command("list")
@click.argument("kind", required=False, shell_complete=options.complete_names)
@click.option("--model", metavar="NAME", shell_complete=options.complete_names, help="Only what this model uses.")
@options.as_json
@options.lock
def command(kind: str | None, model: str | None, as_json: bool, lock: str | None) -> None:
    """List the registrations, or those of one KIND."""
    rows = listing(options.open_index(lock), kind, model)
    if as_json:
        show_json(rows)
    else:
        show(table([(row["kind"], row["name"], (row["target"] or "") + _LOADED[row["loaded"]]) for row in rows]))
