"""`zoo-index rename`"""

import os
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from indexer.cli import options
from indexer.cli.output import complain, notice, progress, show, show_bytes
from indexer.plumbing.errors import count
from indexer.plumbing.paths import absolute, is_within, relative

if TYPE_CHECKING:
    from indexer.refactor.rename import Rename
    from indexer.refactor.writing import FileChange
    from indexer.registries.ledger import Entry


@click.command("rename")
@click.argument("old", shell_complete=options.complete_names)
@click.argument("new")
@options.paths
@click.option("--write", is_flag=True, help="Change the files: all of them, or none.")
@click.option("--force", is_flag=True, help="Change what can be changed, and list the places left to mend by hand.")
@options.python
@options.lock
def command(
    old: str, new: str, paths: tuple[str, ...], write: bool, force: bool, python: str | None, lock: str | None
) -> int:
    """Rename a registered name, at its registration and at every use.

    It checks the result in memory, and prints a diff. If the rename could break something, it lists the places and
    changes nothing. A name that is a class's own is changed by renaming the class.
    """
    from indexer.explain.names import read_sources
    from indexer.pipeline.request import make_request
    from indexer.refactor.refusals import refuse_ambiguous
    from indexer.refactor.rename import plan_rename
    from indexer.refactor.writing import write_all
    from indexer.render.names import obstacle_lines, unfollowed_lines

    request = make_request(paths, lock=lock, python=python)
    with progress() as report, read_sources(request, report) as sources:
        entry = sources.entry(old)
        refuse_ambiguous(sources, entry, old)
        new = new.removeprefix(old.removesuffix(entry.name))  # NEW may repeat the kind or the scope of OLD
        rename = plan_rename(sources, entry, new)

    obstacles = count(len(rename.obstacles), "place")
    if rename.obstacles and not force:
        complain(f"renaming {entry.label} to {new!r} could break {obstacles}; nothing was changed")
        _notices(*obstacle_lines(rename.obstacles), "mend those first, or give --force to change the rest anyway")
        return 2

    if write:
        write_all(rename.changes)
    else:
        _print_patch(rename.changes)
    _notices(*unfollowed_lines(rename.unfollowed, "could not be followed"))
    _mention_what_else_is_renamed(rename, entry)

    size = f"{count(sum(map(len, rename.edits.values())), 'place')} in {count(len(rename.changes), 'file')}"
    if write:
        rebuild = "; run `zoo-index build`" if os.path.exists(request.lock) else ""
        notice(f"renamed {entry.label} to {new!r}: {size}{rebuild}")
    else:
        notice(f"renaming {entry.label} to {new!r} would change {size}; --write does it")
    if rename.obstacles:
        _notices(f"{obstacles} left to mend by hand:", *obstacle_lines(rename.obstacles))
        return 1
    return 0


def _notices(*lines: str) -> None:
    for line in lines:
        notice(line)


def _print_patch(changes: "Mapping[str, FileChange]") -> None:
    from indexer.refactor.writing import patch_lines
    from indexer.render.names import coloured_diff

    start = absolute(".")
    if not all(is_within(path, start) for path in changes):  # git refuses a patch that has `..` in a path
        start = absolute(os.path.commonpath([start, *changes]))
        notice(f"note: the paths of this diff start from {relative(start)}")
    if sys.stdout.isatty():
        show(coloured_diff(patch_lines(changes, start)))
    else:
        show_bytes(b"".join(patch_lines(changes, start)))


def _mention_what_else_is_renamed(rename: "Rename", entry: "Entry") -> None:
    if definition := rename.renamed.definition:
        notice(f"note: the name is that of {definition.target} itself, which is renamed with it")
    for label in sorted({other.label for other in rename.renamed.entries} - {entry.label}):
        notice(f"note: {label} is renamed with it")
