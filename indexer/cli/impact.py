"""`zoo-index impact`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from indexer.cli import options
from indexer.cli.output import notice, progress, show, show_json
from indexer.plumbing.paths import relative
from indexer.render.terminal import bold, dim, printable

if TYPE_CHECKING:
    from indexer.explain.reach import Impact


@click.command("impact")
@click.argument(
    "changes",
    metavar="[PATH_OR_NAME]...",
    nargs=-1,
    type=click.Path(),
    callback=options.expand_wildcards,
    shell_complete=options.complete_names,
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
    from indexer.explain.names import read_sources
    from indexer.pipeline.request import make_request

    if not changes and since is None:
        raise click.UsageError("name a file, a directory or a registration, or give --since REF")
    with progress() as report, read_sources(make_request(lock=lock, python=python), report) as sources:
        impacts = impact(sources, changes, since)
    if unread := sources.zoo.machine.unreadable:
        notice(f"note: the answer is incomplete: {', '.join(map(relative, unread))} could not be read")
    if as_json:
        show_json([vars(reached) for reached in impacts])
    elif impacts:
        show(_as_text(impacts))
    else:
        notice("no registration is affected")


def _as_text(impacts: "list[Impact]") -> Iterator[str]:
    for reached in impacts:
        change, *steps = map(printable, reached.via)
        yield f"{bold(printable(reached.name))}  {printable(reached.kind)}"
        yield dim(f"  {change}")
        for step in steps:
            yield dim(f"  -> {step}")
