"""`zoo-index server`"""

import click

from indexer.cli import options
from indexer.editor.environment import with_chosen_python
from indexer.pipeline.request import Request, make_request
from indexer.server.serving import serve


@click.command("server")
@options.paths
@options.python
@options.lock
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always pass this.")
def command(paths: tuple[str, ...], python: str | None, lock: str | None) -> int:
    """Run the language server, on standard input and output.

    An editor starts it. It reads the zoo that `check` would read in the editor's folder, and needs no lockfile.
    """

    def request_for(chosen_in_editor: str | None) -> Request:
        request = make_request(paths, lock=lock, python=python)
        if chosen_in_editor and python is None:
            return with_chosen_python(request, chosen_in_editor)
        return request

    return serve(request_for)
