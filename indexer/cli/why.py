"""`zoo-index why`"""

import click

from indexer.cli import options
from indexer.cli.output import notice, progress, show, show_json
from indexer.plumbing.paths import absolute
from indexer.render.names import why_lines


@click.command("why")
@click.argument("name", shell_complete=options.complete_names)
@options.paths
@click.option(
    "--from",
    "start",
    metavar="SCRIPT_OR_CONFIG",
    type=click.Path(exists=True, dir_okay=False),
    help="Ask for this program, and not for the library's own start-up.",
)
@options.as_json
@options.python
@options.lock
def command(
    name: str, paths: tuple[str, ...], start: str | None, as_json: bool, python: str | None, lock: str | None
) -> None:
    """Show the chain of imports that loads a name, or why it is not found and what to add.

    It reads PATH, or else the sources that the lockfile was built from.
    """
    from indexer.cli.absence import mention_unseen_in_sources
    from indexer.explain.answers import why
    from indexer.explain.names import read_sources, staleness
    from indexer.pipeline.request import make_request

    with progress() as report, read_sources(make_request(paths, lock=lock, python=python), report) as sources:
        answer = why(sources, name, start and absolute(start))
        is_unregistered = not sources.candidates(name)
    if as_json:
        show_json(answer)
    else:
        show(why_lines(answer))
    if is_unregistered:
        mention_unseen_in_sources(sources.request, sources.zoo, name)
    if stale := staleness(lock, python):
        notice(f"note: {stale}")
