"""What an editor shows of a name or a key, as Markdown in which text from the zoo stays text."""

import re

import click

from indexer.query.answers import Answer
from indexer.query.docstrings import summary
from indexer.render.describe import describe
from indexer.render.terminal import printable, wrapped


def of_name(answer: Answer) -> str:
    """The text of `describe --fields`. A class that is not the zoo's own gets no more room than one that is."""
    brief = {key: value for key, value in answer.items() if key not in ("methods", "properties", "class_variables")}
    if "registry" not in answer:
        brief["doc"] = summary(answer.get("doc"))
    return _fenced([click.unstyle(line) for line in describe(brief, fields=True)])


def declaration(annotation: str, default: str | None) -> str:
    """What follows a key's name."""
    return printable(
        (f": {annotation}" if annotation else "") + (" (required)" if default is None else f" = {default}")
    )


def of_key(name: str, declared: str, doc: str, target: str) -> str:
    owner = target.rpartition(".")[0].removesuffix(".__init__")
    return _fenced([printable(name) + declared, *wrapped(doc, 2), *wrapped(f"of {owner}" if owner else "", 2)])


def _fenced(lines: list[str]) -> str:
    text = "\n".join(lines)
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}text\n{text}\n{fence}"
