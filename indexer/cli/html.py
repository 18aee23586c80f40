"""`zoo-index html`: writes the catalogue, one page on which to browse and search a lockfile."""

import sys
from collections import Counter

import click

from indexer.cli import options
from indexer.cli.output import notice, show
from indexer.lock.index import Index
from indexer.plumbing.paths import absolute
from indexer.plumbing.storage import write_text
from indexer.render.catalogue import page


@click.command("html")
@click.option("--output", "-o", metavar="FILE", type=click.Path(dir_okay=False), help="Where to write it.")
@click.option("--title", metavar="TEXT", help="The page's title. [default: the package's name]")
@options.lock
def command(output: str | None, title: str | None, lock: str | None) -> None:
    """Write a catalogue to browse, as one self-contained page.

    Without --output it goes to standard output, or to zoo-index.html if that is a terminal.
    """
    index = options.open_index(lock)
    text = page(index, title or _main_package(index))
    if output is None:
        output = "zoo-index.html" if sys.stdout.isatty() else "-"
    if output == "-":
        show(text)
    else:
        write_text(absolute(output), text)
        notice(f"{output} written; open it in a browser")


def _main_package(index: Index) -> str:
    """Return the package whose registries hold the most names."""
    packages = Counter(registration.registry.partition(".")[0] for registration in index.own)
    return max(packages, key=packages.__getitem__, default="Model zoo")
