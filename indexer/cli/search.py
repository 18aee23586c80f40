"""`zoo-index search`"""

import click

from indexer.cli import options
from indexer.cli.output import notice, show, show_json
from indexer.query.search import search
from indexer.render.terminal import table

_LIMIT = 25


@click.command("search")
@click.argument("words", metavar="TEXT...", nargs=-1, required=True)
@click.option("--all", "shows_all", is_flag=True, help=f"Show every match, as --json does, and not the best {_LIMIT}.")
@options.as_json
@options.lock
def command(words: tuple[str, ...], shows_all: bool, as_json: bool, lock: str | None) -> None:
    """Search names, fields, parameters and docs, best first.

    Every word must match. Case, `-` and `_` do not count, and a word that is nowhere may have one typo.
    """
    text = " ".join(words)
    hits = search(options.open_index(lock), text)
    if as_json:
        show_json(hits)
        return
    shown = hits if shows_all else hits[:_LIMIT]
    reasons = ["" if hit["matched"] == "name" else f"{hit['matched']} {hit['text']}" for hit in shown]
    show(table([(hit["kind"], hit["name"], reason) for hit, reason in zip(shown, reasons, strict=True)]))
    if not hits:
        notice(f"nothing matches {text!r}")
    elif len(hits) > len(shown):
        notice(f"and {len(hits) - len(shown)} more; --all shows them")
