"""`zoo-index server`"""

from importlib.util import find_spec

import click

from indexer.cli import options
from indexer.pipeline.request import make_request
from indexer.plumbing.errors import ZooIndexError


@click.command("server")
@options.paths
@options.python
@options.lock
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always pass this.")
def command(paths: tuple[str, ...], python: str | None, lock: str | None) -> None:
    """Run the language server, on standard input and output.

    An editor starts it. It reads the zoo that `check` would read in the editor's folder, and needs no lockfile.
    """
    if not find_spec("pygls"):
        raise ZooIndexError("the language server needs pygls; install it with `pip install 'zoo-index[server]'`")
    from indexer.server.protocol import serve

    serve(lambda: make_request(paths, lock=lock, python=python))
