"""`zoo-index rename`"""

import os

import click

from indexer.cli import options
from indexer.cli.output import notice, progress, show
from indexer.plumbing.errors import count
from indexer.render.names import coloured_diff, unfollowed_lines


@click.command("rename")
@click.argument("old", shell_complete=options.complete_names)
@click.argument("new")
@options.paths
@click.option("--write", is_flag=True, help="Change the files: all of them, or none.")
@options.python
@options.lock
def command(old: str, new: str, paths: tuple[str, ...], write: bool, python: str | None, lock: str | None) -> None:
    """Rename a registered name, at its registration and at every use.

    It prints a diff, and lists the places that it could not follow. A name that is a class's own is changed by
    renaming the class.
    """
    from indexer.explain.names import read_sources
    from indexer.pipeline.request import make_request
    from indexer.refactor.references import unread_spellings
    from indexer.refactor.rename import plan_rename
    from indexer.refactor.writing import changed_files, diff_lines, write_all

    request = make_request(paths, lock=lock, python=python)
    with progress() as report, read_sources(request, report) as sources:
        entry = sources.entry(old)
        # NEW may repeat the kind or the scope that OLD was given with.
        rename = plan_rename(sources.zoo, sources.uses, entry, new.removeprefix(old.removesuffix(entry.name)))
        changes = changed_files(sources, rename)
        unfollowed = rename.unfollowed + unread_spellings(sources.beyond_the_roots(), entry.name)
    if write:
        write_all(changes)
    else:
        show(coloured_diff(diff_lines(changes)))
    for line in unfollowed_lines([(it.place, it.reason) for it in unfollowed], "could not be followed"):
        notice(line)
    if rename.definition:
        notice(f"note: the name is that of {rename.definition} itself, which is renamed with it")
    size = f"{count(sum(map(len, rename.edits.values())), 'place')} in {count(len(changes), 'file')}"
    if not write:
        notice(f"renaming {entry.label} to {rename.new!r} would change {size}; --write does it")
    else:
        rebuild = "; run `zoo-index build`" if os.path.exists(request.lock) else ""
        notice(f"renamed {entry.label} to {rename.new!r}: {size}{rebuild}")
