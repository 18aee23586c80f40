"""`zoo-index schema`: prints a JSON Schema, with which an editor completes and checks params files."""

import click

from indexer.cli import options
from indexer.cli.output import show_json
from indexer.frameworks.cerebras.schema import config_schema, params_schema
from indexer.lock import members
from indexer.lock.index import with_upstreams
from indexer.lock.records import Registration
from indexer.plumbing.errors import ZooIndexError
from indexer.query.names import find


@click.command("schema")
@click.argument("name", required=False, shell_complete=options.complete_names)
@options.lock
def command(name: str | None, lock: str | None) -> None:
    """Print the JSON Schema of a whole params file, or of the config class of NAME."""
    index = with_upstreams(options.open_index(lock))
    if name is None:
        show_json(params_schema(index))
        return
    subject = find(index, name)
    config = subject.target
    kind = ""
    if isinstance(subject, Registration):
        config = subject.config or subject.target
        kind = subject.kind
    if not (config and members.style(index, config)):
        raise ZooIndexError(f"{name} is not a config class and has none, so it has no schema")
    show_json(config_schema(index, members.section_config(index, config, kind)))
