"""`zoo-index diff`"""

import click

from indexer.cli import options
from indexer.cli.output import notice, progress, show
from indexer.pipeline.history import current_index, open_version
from indexer.query.diff import compare
from indexer.render import changes


@click.command("diff")
@click.argument("old", type=click.Path())
@click.argument("new", required=False, type=click.Path())
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "markdown", "json"]),
    default="text",
    help="How to print the changes.",
)
@options.as_json
@options.python
@options.lock
def command(old: str, new: str | None, style: str, as_json: bool, python: str | None, lock: str | None) -> None:
    """Show what changed between two lockfiles or git refs.

    NEW defaults to the sources as they are now, or to the lockfile if they are not at hand.
    """
    with progress() as report:
        before = open_version(old, lock, report, python=python)
        if new:
            after = open_version(new, lock, report, python=python)
        else:
            after = current_index(lock, python=python, for_lockfile=True, or_stored=True, progress=report)
    for label, index in ((old, before), (new or "now", after)):
        if text := index.incompleteness():
            notice(f"note: {label}: {text}")
    writers = {"text": changes.as_text, "markdown": changes.as_markdown, "json": changes.as_json}
    show(writers["json" if as_json else style](compare(before, after)))
