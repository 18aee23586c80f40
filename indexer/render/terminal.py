"""Lays text out for a terminal, with nothing in it that the terminal would obey."""

import contextlib
import os
import re
import textwrap
from collections.abc import Iterable, Sequence

import click

# Control characters, and those that reorder or break the text around them.
_CONTROL = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_ITEM = r"\s*(?:[-*>:]|\d+\.|[\w*]+(?: \(.*\))?:)"


def printable(text: object) -> str:
    """One line, with each control character written as its escape."""
    line = str(text)
    return line if line.isprintable() else re.sub(_CONTROL, lambda match: ascii(match.group())[1:-1], line)


def inert_in_ci(text: str) -> str:
    """Return lines in which a CI runner finds no command: `##[error]` or `##vso[` anywhere, `::` at a line's start."""
    text = re.sub(r"##(?=(?:vso)?\[)", "## ", text, flags=re.IGNORECASE)
    # Colours may come before it, and are stripped where the output is no terminal.
    return re.sub(r"^((?:\s|\x1b\[\d*m)*)::", r"\1: :", text, flags=re.MULTILINE)


def width() -> int:
    # Importing `shutil` for its `get_terminal_size` would add a twentieth to the time of a query.
    columns = 0
    with contextlib.suppress(OSError, ValueError):
        columns = int(os.environ.get("COLUMNS") or os.get_terminal_size().columns)
    return max(40, min(columns if columns > 0 else 80, 120))


def bold(text: str) -> str:
    return click.style(text, bold=True)


def dim(text: str) -> str:
    return click.style(text, dim=True)


def accent(text: str) -> str:
    return click.style(text, fg="cyan")


def wrapped(text: str, indent: int = 0, hanging: int = 0) -> list[str]:
    """Prose as one paragraph. Names and paths are never split, so that they can be copied."""
    return textwrap.wrap(
        printable(" ".join(text.split())),
        width(),
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + hanging),
        break_long_words=False,
        break_on_hyphens=False,
    )


def docstring(text: str | None, indent: int) -> list[str]:
    """A docstring with its own lines kept. One that is too long is folded, with the rest of its paragraph."""
    lines: list[str] = []
    if text:
        for line in text.expandtabs().split("\n"):
            if lines and len(lines[-1]) + indent > width() and line.strip() and not re.match(_ITEM, line):
                lines[-1] += f" {line.strip()}"
            else:
                lines.append(line)
    margins = (indent + min(len(line) - len(line.lstrip()), 20) for line in lines)
    return [piece for line, margin in zip(lines, margins, strict=True) for piece in wrapped(line, margin) or [""]]


def labelled(rows: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    """A column of labels, each beside its lines. One with none is left out."""
    rows = [(label, lines) for label, lines in rows if any(lines)]
    column = max((len(label) for label, _ in rows), default=0) + 4
    result = []
    for label, lines in rows:
        folded = [piece for line in lines for piece in wrapped(line, column)]
        result += [accent(f"  {label}".ljust(column)) + folded[0][column:], *folded[1:]] if folded else []
    return result


def table(rows: Sequence[Sequence[str]], headers: Sequence[str] = ()) -> list[str]:
    cells = [[printable(cell) for cell in row] for row in ([headers, *rows] if headers else rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(cell.ljust(size) for cell, size in zip(row, widths, strict=True)).rstrip() for row in cells]
    return [bold(lines[0]), *lines[1:]] if headers else lines
