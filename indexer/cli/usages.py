"""`zoo-index usages`"""

from collections import Counter

import click

from indexer.cli import options
from indexer.cli.output import complain, notice, progress, show, show_json
from indexer.plumbing.errors import ZooIndexError, count
from indexer.plumbing.paths import relative
from indexer.render.names import place_text, unfollowed_lines
from indexer.render.terminal import table


@click.command("usages")
@click.argument("name", shell_complete=options.complete_names)
@options.paths
@options.as_json
@options.python
@options.lock
def command(name: str, paths: tuple[str, ...], as_json: bool, python: str | None, lock: str | None) -> int:
    """List the configs and lines of code that ask for a name, and its subclasses.

    It reads PATH, or else the sources that the lockfile was built from.
    """
    from indexer.cli.absence import mention_unseen_in_sources
    from indexer.explain.names import read_sources
    from indexer.pipeline.request import make_request
    from indexer.refactor.references import find_usages, unread_spellings

    with progress() as report, read_sources(make_request(paths, lock=lock, python=python), report) as sources:
        try:
            entry = sources.entry(name)
        except ZooIndexError as error:
            complain(str(error))
            if not sources.candidates(name):
                mention_unseen_in_sources(sources.request, sources.zoo, name)
            return 2
        found, unfollowed = find_usages(sources.zoo, sources.uses, entry)
        unfollowed += unread_spellings(sources.beyond_the_roots(), entry.name)
    if as_json:
        rows = ((relative(it.place.file), it.place.line, it.place.column, it.how) for it in found)
        show_json([dict(zip(("file", "line", "column", "how"), row, strict=True)) for row in rows])
    else:
        show(table([(place_text(it.place), it.how) for it in found]))
        tally = ", ".join(f"{number} {how}" for how, number in Counter(it.how for it in found).items())
        notice(f"{count(len(found), 'usage')} of {entry.label}" + (f": {tally}" if found else ""))
    for line in unfollowed_lines([(it.place, it.reason) for it in unfollowed], "may mean it too"):
        notice(line)
    return 0
