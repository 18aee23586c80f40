"""`zoo-index diff`"""

import os

import click

from indexer.cli import options
from indexer.cli.output import notice, progress, show
from indexer.lock.index import Index
from indexer.pipeline.history import current_index, open_version
from indexer.plumbing.errors import ZooIndexError, sentence
from indexer.plumbing.paths import absolute, relative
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
    """Show what changed between two lockfiles or git refs, or how two configs differ.

    NEW defaults to the sources as they are now, or to the lockfile if they are not at hand.
    Configs are compared with their bases merged.
    """
    if as_json:
        style = "json"
    if _is_config(old) or (new and _is_config(new)):
        _compare_configs(old, new, style, python, lock)
    else:
        _compare_indexes(old, new, style, python, lock)


def _is_config(path: str) -> bool:
    if not os.path.isfile(path) or not path.lower().endswith(options.CONFIG_SUFFIXES):
        return False
    try:
        Index.open(path)  # a lockfile may have any name
    except ZooIndexError:
        return True
    return False


def _compare_indexes(old: str, new: str | None, style: str, python: str | None, lock: str | None) -> None:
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
    show(writers[style](compare(before, after)))


def _compare_configs(old: str, new: str | None, style: str, python: str | None, lock: str | None) -> None:
    from indexer.cli.config import mention_what_is_left_out
    from indexer.configs.differences import differences
    from indexer.configs.tree import to_json
    from indexer.pipeline.config_files import open_config_files
    from indexer.pipeline.configs import file_access
    from indexer.pipeline.request import make_request
    from indexer.render import config_differences as render

    if new is None:
        raise ZooIndexError(f"{old} is a config; name a second one to compare it with")
    for path in (old, new):
        if not _is_config(path):
            problem = "is not a config" if os.path.exists(path) else "is no file"
            raise ZooIndexError(f"{path} {problem}, and a config can be compared only with another")
    request = make_request(lock=lock, python=python)
    with open_config_files(request, file_access(request, variables=os.environ)) as config_files:
        before, after = config_files.load(absolute(old)), config_files.load(absolute(new))
    if error := before.error or after.error:
        raise ZooIndexError(f"{relative(error.place.file)}:{error.place.line}: {sentence(error.problem, error.advice)}")
    writers = {"text": render.as_text, "markdown": render.as_markdown, "json": render.as_json}
    show(writers[style](list(differences(to_json(before.values), to_json(after.values)))))
    mention_what_is_left_out([before, after])
