"""`zoo-index list`"""

import click

from indexer.cli import options
from indexer.cli.output import show, show_json
from indexer.query.answers import Answer, listing
from indexer.render.outline import package_of
from indexer.render.terminal import table

_LOADED = {True: "", False: "  (never loaded)", None: "  (may be loaded)"}


def _target(row: Answer) -> str:
    programs = row["loaded_by"]
    loader = programs[0] if len(programs) == 1 else f"{len(programs)} programs"
    return (row["target"] or "") + (f"  (loaded by {loader})" if programs else _LOADED[row["loaded"]])


@click.command("list")
@click.argument("kind", required=False, shell_complete=options.complete_names)
@click.option("--model", metavar="NAME", shell_complete=options.complete_names, help="Only what this model uses.")
@options.as_json
@options.library
@options.python
@options.lock
def command(
    kind: str | None, model: str | None, as_json: bool, libraries: tuple[str, ...], python: str | None, lock: str | None
) -> None:
    """List the registrations, or those of one KIND.

    KIND may be singular or plural, in any case, or a name of the registry's variable. With no lockfile, it lists
    those of the installed libraries that the project imports.
    """
    if options.asks_libraries(libraries, lock):
        from indexer.cli.libraries import in_place_of_lockfile, rows_of_all

        rows = rows_of_all(in_place_of_lockfile(libraries, lock, python), lambda index: listing(index, kind, model))
    else:
        rows = listing(options.open_index(lock), kind, model)
    if as_json:
        show_json(rows)
    else:
        show(table([(row["kind"], row["name"], _target(row), *package_of(row)) for row in rows]))
