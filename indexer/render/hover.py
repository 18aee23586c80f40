"""What an editor shows of a name or a key."""

import re

import click

from indexer.plumbing.docstrings import summary
from indexer.query.answers import Answer
from indexer.render.describe import describe
from indexer.render.terminal import printable, width, wrapped

_LEFT_OUT = ("methods", "properties", "class_variables")


def of_name(answer: Answer) -> str:
    """Return the text of `describe --fields`. A class that is not the zoo's own gets no more room than one that is."""
    brief = {key: value for key, value in answer.items() if key not in _LEFT_OUT}
    if "registry" not in answer:
        brief["doc"] = summary(answer.get("doc"))
    return "\n".join(click.unstyle(line) for line in describe(brief, fields=True))


def of_word(headline: str, details: str) -> str:
    """Return a line, with the details indented under it. A line of them that is too long is folded."""
    lines = [printable(headline)]
    for line in details.strip("\n").splitlines():
        lines += wrapped(line, 2) if len(line) + 2 > width() else [f"  {printable(line)}"]
    return "\n".join(lines)


def fenced(text: str) -> str:
    """Return a text as Markdown, in which whatever came from the zoo stays text."""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}text\n{text}\n{fence}"
