"""`zoo-index model` and `zoo-index data_processor`: the commands of the Cerebras zoo's own `cszoo`, offline."""

from collections.abc import Iterable

import click

from indexer.cli import options
from indexer.cli.output import show, show_json
from indexer.lock.records import PROCESSOR
from indexer.plumbing.codec import Json
from indexer.query import cszoo
from indexer.query.answers import Answer
from indexer.query.names import find_registration
from indexer.render.terminal import accent, labelled, printable, wrapped

_no_pager = click.option("--no-pager", is_flag=True, help="Print without a pager.")
_name = click.argument("name", shell_complete=options.complete_names)


def _group(name: str, kind: str, noun: str) -> click.Group:
    """Return the command `name`, with `list`, `info` and `describe` for the registrations of one kind."""
    group = click.Group(name, help=f"List and describe {noun}s, as cszoo does.")

    @group.command("list", help=f"List the names of the {noun}s.")
    @options.as_json
    @_no_pager
    @options.lock
    def list_names(as_json: bool, no_pager: bool, lock: str | None) -> None:
        names = cszoo.names(options.open_index(lock), kind)
        _print(names, map(printable, names), as_json, no_pager)

    @group.command("info", help=f"Sum up one {noun}.")
    @options.as_json
    @_no_pager
    @options.lock
    @_name
    def info(name: str, as_json: bool, no_pager: bool, lock: str | None) -> None:
        index = options.open_index(lock)
        answer = cszoo.info(index, find_registration(index, name, kind), kind)
        _print(answer, _info_lines(answer), as_json, no_pager)

    @group.command("describe", help=f"Show the fields of a {noun}'s config.")
    @options.as_json
    @_no_pager
    @options.lock
    @_name
    def describe(name: str, as_json: bool, no_pager: bool, lock: str | None) -> None:
        index = options.open_index(lock)
        fields = cszoo.fields(index, find_registration(index, name, kind))
        _print(fields, _field_lines(fields), as_json, no_pager)

    return group


def _print(data: Json, lines: Iterable[str], as_json: bool, no_pager: bool) -> None:
    if as_json:
        show_json(data)
    else:
        show(lines, paged=not no_pager)


def _info_lines(answer: Answer) -> list[str]:
    rows = []
    for label, value in answer.items():
        rows.append((label, value if isinstance(value, list) else [value or ""]))
    return labelled(rows)


def _field_lines(fields: list[Answer]) -> list[str]:
    lines: list[str] = []
    for field in fields:
        default = "  (required)" if field["Default"] == "" else f" = {field['Default']}"
        lines += map(accent, wrapped(f"{field['Name']}: {field['Type']}{default}", 0, 8))
        lines += wrapped(field["Description"] or "", 4)
    return lines


model = _group("model", "model", "model")
data_processor = _group("data_processor", PROCESSOR, "data processor")
