"""The text of `why`, and the places, obstacles and patches that `usages` and `rename` print."""

from collections.abc import Iterable, Iterator, Sequence

import click

from indexer.configs.tree import Place
from indexer.plumbing.errors import count
from indexer.plumbing.paths import relative
from indexer.query.answers import Answer
from indexer.refactor.records import Unfollowed
from indexer.render.outline import package_of
from indexer.render.terminal import bold, dim, printable, table, wrapped

_LOADED = {True: "loaded", False: "not loaded", None: "may be loaded"}
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_MAX_SOURCE = 100
"""Characters shown on each side of a place. A JSON file may be one line of megabytes."""


def place_text(place: Place) -> str:
    return f"{relative(place.file)}:{place.line}:{place.column}"


def unfollowed_lines(places: Sequence[Unfollowed], verdict: str) -> Iterator[str]:
    if places:
        yield f"note: {count(len(places), 'other place')} with the name {verdict}:"
        yield from (f"  {place_text(unfollowed.place)}: {unfollowed.reason}" for unfollowed in places)


def obstacle_lines(obstacles: Sequence[Unfollowed]) -> Iterator[str]:
    """Yield each place that stands in the way of a rename, and under it, its source line."""
    for obstacle in obstacles:
        yield f"  {place_text(obstacle.place)}: {obstacle.reason}"
        start = max(obstacle.place.column - _MAX_SOURCE, 0)
        if source := obstacle.source_line[start : start + 2 * _MAX_SOURCE].expandtabs().strip():
            yield f"      {source}"


def why_lines(answer: Answer) -> Iterator[str]:
    yield f"{bold(printable(answer['name']))}  {dim(_LOADED[answer['loaded']])}"
    yield from (printable(f"  in the installed {label}") for label in package_of(answer))
    yield from wrapped(answer["reason"], 2)
    if answer["chain"]:
        yield ""
        yield from table([(f"  {it['file']}:{it['line']}", it["text"]) for it in answer["chain"]])
    if addition := answer["add"]:
        where = ", ".join(filter(None, [addition["file"] or "the script that needs it", addition["where"]]))
        yield from ("", printable(f"  add to {where}:"))
        yield from (f"    {printable(line)}" for line in addition["text"].split("\n"))


def coloured_diff(lines: Iterable[bytes]) -> Iterator[str]:
    """Yield the lines of a patch for a terminal, with its control characters escaped."""
    for line in lines:
        text = printable(line.rstrip(b"\r\n").decode("utf-8", "replace").expandtabs())
        yield click.style(text, fg=_COLOURS[text[0]]) if text[0] in _COLOURS else text
