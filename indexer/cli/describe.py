"""`zoo-index describe`"""

import os
from contextlib import ExitStack
from typing import TYPE_CHECKING

import click

from indexer.cli import options
from indexer.cli.output import complain, notice, progress, show, show_json
from indexer.lock.index import Index
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute
from indexer.query import answers
from indexer.query.names import AmbiguousError, find
from indexer.render.describe import describe

if TYPE_CHECKING:
    from indexer.explain.names import Sources

_CONFIGS = (".py", ".yaml", ".yml", ".json", ".toml")


@click.command("describe")
@click.argument("names", metavar="NAME...", nargs=-1, required=True, shell_complete=options.complete_names)
@click.option("--fields", is_flag=True, help="Show the fields of its config.")
@click.option("--deprecated", is_flag=True, help="Show the fields, with the deprecated ones too.")
@click.option("--members", is_flag=True, help="Show the methods, properties and variables of its class.")
@click.option("--locate", is_flag=True, help="Read the sources too, for line numbers.")
@options.as_json
@options.python
@options.lock
def command(
    names: tuple[str, ...],
    fields: bool,
    deprecated: bool,
    members: bool,
    locate: bool,
    as_json: bool,
    python: str | None,
    lock: str | None,
) -> int:
    """Describe a registration, class, function or module, or what a config builds.

    NAME is a registered name, KIND:NAME, a dotted name, or the path of a config file.
    """
    configs = [name for name in names if name.endswith(_CONFIGS) and ("/" in name or os.path.isfile(name))]
    index = options.open_index(lock) if set(names) - set(configs) else None
    answered = 0
    with ExitStack() as stack:
        sources = _read_sources(stack, lock, python, locate) if locate or configs else None
        for name in names:
            try:
                answer = _answer(name, None if name in configs else index, sources, locate)
            except ZooIndexError as error:
                complain(str(error))
                if index and name not in configs and not isinstance(error, AmbiguousError):
                    from indexer.cli.absence import mention_unseen_in_lockfile

                    mention_unseen_in_lockfile(index, lock, python, name)
                continue
            if as_json:
                show_json(answer)
            else:
                show([""] * bool(answered) + describe(answer, fields=fields, deprecated=deprecated, members=members))
            answered += 1
    return 0 if answered == len(names) else 2


def _read_sources(stack: ExitStack, lock: str | None, python: str | None, compares: bool) -> "Sources":
    from indexer.explain.names import read_sources, staleness
    from indexer.pipeline.request import make_request

    if compares and (stale := staleness(lock, python)):
        notice(f"note: {stale}")
    with progress() as report:
        return stack.enter_context(read_sources(make_request(lock=lock, python=python), report))


def _answer(name: str, index: Index | None, sources: "Sources | None", locate: bool) -> answers.Answer:
    answer = answers.describe(index, find(index, name)) if index else {}
    if sources is None or (answer and not locate):
        return answer
    from indexer.explain.answers import located, what_it_builds

    return located(sources, answer) if answer else what_it_builds(sources, absolute(name))
