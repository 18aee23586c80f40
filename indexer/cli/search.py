"""`zoo-index search`"""

import os

import click

from indexer.cli import options
from indexer.cli.output import notice, show, show_json
from indexer.lock.index import Index
from indexer.query.answers import Answer
from indexer.query.search import search
from indexer.render.outline import package_of
from indexer.render.terminal import table

_LIMIT = 25


@click.command("search")
@click.argument("words", metavar="TEXT...", nargs=-1, required=True)
@click.option("--all", "shows_all", is_flag=True, help=f"Show every match, as --json does, and not the best {_LIMIT}.")
@options.as_json
@options.library
@options.python
@options.lock
def command(
    words: tuple[str, ...],
    shows_all: bool,
    as_json: bool,
    libraries: tuple[str, ...],
    python: str | None,
    lock: str | None,
) -> None:
    """Search names, fields, parameters and docs, best first.

    Every word must match; case, `-` and `_` do not count. If nothing matches, it guesses at a typo. Start with KIND: to
    search one kind, or with field: to search fields and parameters. A dotted path or a file's path works too.
    KEY=VALUE finds what has that value by default, and the configs that set it.
    """
    text = " ".join(words)
    if options.asks_libraries(libraries, lock):
        from indexer.cli.libraries import in_place_of_lockfile, rows_of_all

        found = in_place_of_lockfile(libraries, lock, python)
        hits = rows_of_all(found, lambda index: _search(index, words, lock, in_configs=False))
        hits.sort(key=lambda hit: hit["name"] != text)  # each library has ranked only its own
    else:
        hits = _search(options.open_index(lock), words, lock, in_configs=True)
    if as_json:
        show_json(hits)
        return
    if not hits:
        notice(f"nothing matches {text!r}")
        return
    if any("guess" in hit for hit in hits):
        notice(f"nothing matches {text!r}; these are guesses at a typo:")
    # Each group has its own limit, so that many defaults do not hide the configs.
    registered = [hit for hit in hits if "line" not in hit]
    in_files = [hit for hit in hits if "line" in hit]
    limit = None if shows_all else _LIMIT
    show(table([_row(hit) for hit in registered[:limit]]))
    show(table([(f"{hit['name']}:{hit['line']}", hit["text"]) for hit in in_files[:limit]]))
    if hidden := len(hits) - len(registered[:limit]) - len(in_files[:limit]):
        notice(f"and {hidden} more; --all shows them")


def _row(hit: Answer) -> tuple[str, ...]:
    reason = "" if hit["matched"] == "name" else f"{hit['matched']} {hit['text']}"
    return hit["kind"], hit["name"], *package_of(hit), reason


def _search(index: Index, words: tuple[str, ...], lock: str | None, *, in_configs: bool) -> list[Answer]:
    text = " ".join(words)
    return _search_values(index, words, lock, in_configs=in_configs) if "=" in text else search(index, text)


def _search_values(index: Index, words: tuple[str, ...], lock: str | None, *, in_configs: bool) -> list[Answer]:
    """Return what has every KEY=VALUE among the words. The other words must match too: for a config, in its path."""
    from indexer.explain.written_values import WrittenValues
    from indexer.pipeline.request import make_request
    from indexer.plumbing.paths import relative
    from indexer.query.values import WantedValue, defaults_that_fit, in_all, with_words

    parsed = {word: WantedValue.parse(word) for word in words}
    wanted_values = [wanted for wanted in parsed.values() if wanted]
    other_words = " ".join(word for word, wanted in parsed.items() if not wanted)
    if not wanted_values:
        return search(index, other_words)

    hits = in_all([list(defaults_that_fit(index, wanted)) for wanted in wanted_values])
    request = make_request(lock=lock)
    if in_configs and all(map(os.path.exists, request.roots)):
        written = WrittenValues(request)
        hits += in_all([list(written.that_fit(wanted)) for wanted in wanted_values])
        if written.unloaded:
            example = relative(min(written.unloaded))
            notice(f"note: configs that do not load were not searched: {len(written.unloaded)}, such as {example}")
    elif in_configs:
        notice("note: the sources are not here, so no config was searched")
    return with_words(index, hits, other_words) if other_words else hits
