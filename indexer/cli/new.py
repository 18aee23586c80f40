"""`zoo-index new`"""

import click

from indexer.cli import options
from indexer.cli.output import progress, show
from indexer.explain.names import read_sources
from indexer.explain.starters import starter
from indexer.pipeline.request import make_request
from indexer.render.starters import as_text


@click.command("new")
@click.argument("name", shell_complete=options.complete_names)
@options.python
@options.lock
def command(name: str, python: str | None, lock: str | None) -> None:
    """Print a config to start from, in the zoo's own format.

    It follows the zoo's own configs for NAME. The keys that it does not set are comments, with their defaults.
    """
    with progress() as reporter, read_sources(make_request(lock=lock, python=python), reporter) as sources:
        config = starter(sources, name)
    show(as_text(config.keys, config.suffix, config.heading))
