"""The text of `usages`, `why` and `rename`."""

import re
from collections.abc import Iterable, Iterator, Sequence

import click

from indexer.configs.tree import Place
from indexer.plumbing.errors import count
from indexer.plumbing.paths import relative
from indexer.query.answers import Answer
from indexer.render.terminal import bold, dim, printable, table, wrapped

_LOADED = {True: "loaded", False: "not loaded", None: "may be loaded"}
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def place_text(place: Place) -> str:
    return f"{relative(place.file)}:{place.line}:{place.column}"


def unfollowed_lines(places: Sequence[tuple[Place, str]], verdict: str) -> Iterator[str]:
    if places:
        yield f"note: {count(len(places), 'other place')} with the name {verdict}:"
        yield from (f"  {place_text(place)}: {reason}" for place, reason in places)


def why_lines(answer: Answer) -> Iterator[str]:
    yield f"{bold(printable(answer['name']))}  {dim(_LOADED[answer['loaded']])}"
    yield from wrapped(answer["reason"], 2)
    if answer["chain"]:
        yield ""
        yield from table([(f"  {it['file']}:{it['line']}", it["text"]) for it in answer["chain"]])
    if addition := answer["add"]:
        where = ", ".join(filter(None, [addition["file"] or "the script that needs it", addition["where"]]))
        yield from ("", printable(f"  add to {where}:"))
        yield from (f"    {printable(line)}" for line in addition["text"].split("\n"))


def coloured_diff(lines: Iterable[str]) -> Iterator[str]:
    """Tabs and a line's carriage return stay, so that the diff applies. Other control characters are escaped."""
    for line in lines:
        parts = re.split(r"(\t|\r$)", line.removesuffix("\n"))
        text = "".join(part if number % 2 else printable(part) for number, part in enumerate(parts))
        yield click.style(text, fg=_COLOURS[text[0]]) if text[0] in _COLOURS else text
