"""`zoo-index model` and `zoo-index data_processor`, spelt as `cszoo` spells them."""

from collections.abc import Callable

import click

from indexer.cli import options
from indexer.cli.output import show, show_json
from indexer.lock.records import PROCESSOR
from indexer.query import cszoo
from indexer.query.names import find_registration
from indexer.render.terminal import accent, labelled, printable, wrapped


def _group(name: str, kind: str, noun: str) -> click.Group:
    group = click.Group(name, help=f"List and describe {noun}s, as cszoo does.")
    pager = click.option("--no-pager", is_flag=True, help="Print without a pager.")
    subject = click.argument("name", shell_complete=options.complete_names)

    def verb(word: str, text: str) -> Callable[[Callable[..., None]], click.Command]:
        return lambda function: group.command(word, help=text)(options.as_json(pager(options.lock(function))))

    @verb("list", f"List the names of the {noun}s.")
    def list_names(as_json: bool, no_pager: bool, lock: str | None) -> None:
        names = cszoo.names(options.open_index(lock), kind)
        return show_json(names) if as_json else show(map(printable, names), paged=not no_pager)

    @verb("info", f"Sum up one {noun}.")
    @subject
    def info(name: str, as_json: bool, no_pager: bool, lock: str | None) -> None:
        index = options.open_index(lock)
        answer = cszoo.info(index, find_registration(index, name, kind), kind)
        rows = ((key, value if isinstance(value, list) else [value or ""]) for key, value in answer.items())
        return show_json(answer) if as_json else show(labelled(rows), paged=not no_pager)

    @verb("describe", f"Show the fields of a {noun}'s config.")
    @subject
    def describe(name: str, as_json: bool, no_pager: bool, lock: str | None) -> None:
        index = options.open_index(lock)
        rows = cszoo.fields(index, find_registration(index, name, kind))
        lines = []
        for row in rows:
            default = "  (required)" if row["Default"] == "" else f" = {row['Default']}"
            lines += [
                *map(accent, wrapped(f"{row['Name']}: {row['Type']}{default}", 0, 8)),
                *wrapped(row["Description"] or "", 4),
            ]
        return show_json(rows) if as_json else show(lines, paged=not no_pager)

    return group


model = _group("model", "model", "model")
data_processor = _group("data_processor", PROCESSOR, "data processor")
