"""`zoo-index why`"""

import click

from indexer.cli import options
from indexer.cli.output import notice, progress, show, show_json
from indexer.plumbing.paths import absolute
from indexer.query.answers import Answer
from indexer.render.names import why_lines


@click.command("why")
@click.argument("name", shell_complete=options.complete_names)
@options.paths
@click.option(
    "--from",
    "start",
    metavar="SCRIPT_OR_CONFIG",
    type=click.Path(exists=True, dir_okay=False),
    help="Follow the imports of this script or config, instead of those of the package.",
)
@options.as_json
@options.library
@options.python
@options.lock
def command(
    name: str,
    paths: tuple[str, ...],
    start: str | None,
    as_json: bool,
    libraries: tuple[str, ...],
    python: str | None,
    lock: str | None,
) -> None:
    """Show the chain of imports that loads a name, or why it is not found and what to add.

    It reads PATH, or else the sources that the lockfile was built from. A name that those do not register is
    sought in the installed libraries that they import.
    """
    from indexer.cli.absence import mention_unseen_in_sources
    from indexer.explain.answers import why
    from indexer.explain.names import read_sources, staleness
    from indexer.pipeline.request import make_request

    if libraries:
        if paths or start:
            raise click.UsageError("--library takes neither PATH nor --from")
        _print(_from_library(name, libraries, lock, python) or {}, as_json=as_json)
        return
    with progress() as report, read_sources(make_request(paths, lock=lock, python=python), report) as sources:
        answer = why(sources, name, start and absolute(start))
        is_unregistered = not sources.candidates(name)
        is_own = any(not entry.owner.is_dependency for entry in sources.candidates(name))
    installed = None if is_own or start else _from_library(name, (), lock, python)
    _print(installed or answer, as_json=as_json)
    if is_unregistered and not installed:
        mention_unseen_in_sources(sources.request, sources.zoo, name)
    if stale := staleness(lock, python):
        notice(f"note: {stale}")


def _print(answer: Answer, *, as_json: bool) -> None:
    if as_json:
        show_json(answer)
    else:
        show(why_lines(answer))


def _from_library(name: str, named: tuple[str, ...], lock: str | None, python: str | None) -> Answer | None:
    """Return the answer of the library that has a name. Of those that the user has named, one answers anyway."""
    from indexer.cli.libraries import holder_of, in_place_of_lockfile, likeliest_for, of_project
    from indexer.explain.answers import why
    from indexer.explain.names import read_sources
    from indexer.pipeline.libraries import LibraryIndex

    holder: tuple[LibraryIndex, str] | None
    if named:
        holder = likeliest_for(name, in_place_of_lockfile(named, lock, python))
    else:
        holder = holder_of(name, of_project(lock, python))
    if holder is None:
        return None
    library, name = holder
    with progress() as report, read_sources(library.request, report) as sources:
        return library.marked(why(sources, name))
