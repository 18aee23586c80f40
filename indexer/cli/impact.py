"""`zoo-index impact`"""

import click

from indexer.cli import options
from indexer.cli.output import notice, progress, show, show_json
from indexer.render.terminal import bold, dim, printable


@click.command("impact")
@click.argument(
    "changes", metavar="[PATH_OR_NAME]...", nargs=-1, type=click.Path(), shell_complete=options.complete_names
)
@click.option("--since", metavar="REF", help="Take what has changed since this branch left a git ref.")
@options.as_json
@options.python
@options.lock
def command(changes: tuple[str, ...], since: str | None, as_json: bool, python: str | None, lock: str | None) -> None:
    """List the registrations that a change can reach, and how.

    It reads the sources that the lockfile was built from.
    """
    from indexer.explain.impact import impact

    if not changes and since is None:
        raise click.UsageError("name a file, a directory or a registration, or give --since REF")
    with progress() as report:
        found, unread = impact(changes, since, lock, python, report)
    if unread:
        notice(f"note: the answer is incomplete: {', '.join(unread)} could not be read")
    if as_json:
        show_json([vars(it) for it in found])
    elif not found:
        notice("no registration is affected")
    for it in [] if as_json else found:
        show(
            [
                f"{bold(printable(it.name))}  {printable(it.kind)}",
                *(dim(f"  {'-> ' * bool(n)}{printable(step)}") for n, step in enumerate(it.via)),
            ]
        )
