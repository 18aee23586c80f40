"""`zoo-index describe`"""

import click

from indexer.cli import options
from indexer.cli.output import complain, show, show_json
from indexer.plumbing.errors import ZooIndexError
from indexer.query import answers
from indexer.query.names import find
from indexer.render.describe import describe


@click.command("describe")
@click.argument("names", metavar="NAME...", nargs=-1, required=True, shell_complete=options.complete_names)
@click.option("--fields", is_flag=True, help="Show the fields of its config.")
@click.option("--deprecated", is_flag=True, help="Show the fields, with the deprecated ones too.")
@click.option("--members", is_flag=True, help="Show the methods, properties and variables of its class.")
@options.as_json
@options.lock
def command(
    names: tuple[str, ...], fields: bool, deprecated: bool, members: bool, as_json: bool, lock: str | None
) -> int:
    """Describe a registration, class, function or module.

    NAME is a registered name, KIND:NAME, or a dotted name.
    """
    index = options.open_index(lock)
    answered = 0
    for name in names:
        try:
            answer = answers.describe(index, find(index, name))
        except ZooIndexError as error:
            complain(str(error))
            continue
        if as_json:
            show_json(answer)
        else:
            show([""] * bool(answered) + describe(answer, fields=fields, deprecated=deprecated, members=members))
        answered += 1
    return 0 if answered == len(names) else 2
