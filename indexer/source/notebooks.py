"""Reads a Jupyter notebook: its code cells as one Python script, and the lines that are for a shell.

A place in a notebook is always one in its JSON text, as in any other file. `Notebook` maps between that, the script
and the cells.
"""

import ast
import json
import re
import warnings
from bisect import bisect_right
from functools import cached_property, lru_cache

from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass

_MAIN_TEST = 'if __name__ == "__main__":\n pass\n'
"""Nothing imports a notebook, so all of its code lies under this, one column further in."""
_FIRST_LINE = 3
_BEFORE_INDENTED = " if 1:\n"
"""IPython takes the indentation off a cell. Here it stays, under this line, so that each column is where it was."""
_MAGIC = re.compile(
    r"\s*(?:(?:[\w., ]+=\s*)?(?:!(?!=)|%%?[A-Za-z]|\?)|[\w.]+\?+\s*$|(?:cd|ls|pip) +[^=(]|from __future__ )"
)
_INDENTED = re.compile(r"(?:[ \t]*(?:#.*)?\r?\n)*[ \t]+[^\s#%!]")
"""Matches a cell whose first statement is indented."""
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_RUN_THEIR_CELL = ("time", "timeit", "capture", "prun")
_SOURCE_KEY = re.compile(r'"source"\s*:\s*\[?')
_STRING = re.compile(r'[\s,]*"([^"\\]*(?:\\.[^"\\]*)*)"')
_CHARACTER = re.compile(r"\\ud[89ab]\w\w\\ud[c-f]\w\w|\\u\w{4}|\\.|.", re.IGNORECASE)
"""How JSON spells one character."""


@dataclass(frozen=True)
class CodeCell:
    number: int
    """It counts from 1, with the cells of other kinds."""
    parts: tuple[str, ...]
    """The strings of its `source`."""
    first_line: int
    """Where it starts in the script."""
    opening: str = ""
    """What stands before that line."""

    @cached_property
    def lines(self) -> list[str]:
        return "".join(self.parts).split("\n")

    @property
    def magic(self) -> str:
        """The name of the cell magic that it starts with, if any."""
        match = _CELL_MAGIC.match("".join(self.parts))
        return match[1] if match else ""

    @property
    def is_python(self) -> bool:
        return self.magic in ("", *_RUN_THEIR_CELL)

    @cached_property
    def code(self) -> str | None:
        """Its lines as they stand in the script. None if they are not Python, or do not parse."""
        lines = [line.rstrip("\r") for line in self.lines]
        # A line of a string, or of a long expression, may look like a magic, so it is first tried as it is.
        if self.is_python:
            for candidate in (lines, _without_magics(lines)):
                code = "".join(f" {line}\n" for line in candidate)
                if "\r" not in code and "from __future__ " not in code and _parses(_MAIN_TEST + self.opening + code):
                    return code
        return None


class Notebook:
    def __init__(self, text: str) -> None:
        self._text = text
        self.cells: list[CodeCell] = []
        self.is_readable = True
        self._sources: list[tuple[str, ...]] = []
        """Those of all the cells."""
        try:
            self._read_cells(json.loads(text))
        except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
            self.cells = []
            self.is_readable = False

    def _read_cells(self, document: Json) -> None:
        language = document.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        line = _FIRST_LINE
        for number, cell in enumerate(document["cells"] if language.lower().startswith("python") else (), 1):
            source = cell["source"]
            self._sources.append((source,) if isinstance(source, str) else tuple(source))
            if cell["cell_type"] == "code":
                opening = _BEFORE_INDENTED if _INDENTED.match("".join(source)) else ""
                line += opening.count("\n")
                self.cells.append(CodeCell(number, self._sources[-1], line, opening))
                line += len(self.cells[-1].lines)

    @cached_property
    def script(self) -> str:
        """The code, with `pass` for each magic, and with blank lines for a cell that is not Python."""
        pieces = [_MAIN_TEST]
        for cell in self.cells:
            if cell.code:
                pieces += [cell.opening, cell.code]
            else:
                pieces.append("\n" * (cell.opening.count("\n") + len(cell.lines)))
        return "".join(pieces)

    # Places

    def in_file(self, line: int, column: int) -> tuple[int, int]:
        """Return the line and the column of the JSON text for those of the script."""
        index = bisect_right([cell.first_line for cell in self.cells], line) - 1
        if index < 0:
            return 1, 1
        cell, offsets = self.cells[index], self._offsets[index]
        position = sum(len(text) + 1 for text in cell.lines[: line - cell.first_line]) + max(column - 2, 0)
        offset = offsets[min(position, len(offsets) - 1)]
        row = bisect_right(self._line_starts, offset)
        return row, offset - self._line_starts[row - 1] + 1

    def in_cell(self, line: int, column: int) -> tuple[int, int, int] | None:
        """Return the cell's number, and the line and the column in it, for those of the JSON text."""
        offset = self._line_starts[min(line, len(self._line_starts)) - 1] + column - 1
        for cell, offsets in zip(self.cells, self._offsets, strict=True):
            if offsets[0] <= offset <= offsets[-1]:
                before = "".join(cell.parts)[: bisect_right(offsets, offset) - 1].split("\n")
                return cell.number, len(before), len(before[-1]) + 1
        return None

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self._text))]

    @cached_property
    def _offsets(self) -> list[list[int]]:
        """For each cell, where each of its characters is in the JSON text, and then where the last one ends."""
        found: list[list[int]] = []
        keys = _SOURCE_KEY.finditer(self._text)
        for source in self._sources:
            # Metadata may have that key too.
            candidates = (self._offsets_after(key.end(), source) for key in keys)
            found.append(next(filter(None, candidates), [0]))
        return [found[cell.number - 1] for cell in self.cells]

    def _offsets_after(self, position: int, source: tuple[str, ...]) -> list[int]:
        offsets: list[int] = []
        end = position
        for part in source:
            string = _STRING.match(self._text, position)
            if string is None or json.loads(f'"{string[1]}"') != part:
                return []
            offsets += (character.start() for character in _CHARACTER.finditer(self._text, *string.span(1)))
            end, position = string.end(1), string.end()
        return [*offsets, end]


@lru_cache(maxsize=8)
def read_notebook(data: bytes) -> Notebook:
    return Notebook(data.decode("utf-8-sig", "replace"))


def _without_magics(lines: list[str]) -> list[str]:
    plain = []
    is_continued = False
    for line in lines:
        is_magic = not is_continued and bool(_MAGIC.match(line))
        indent = line[: len(line) - len(line.lstrip())]
        if is_continued or is_magic:
            plain.append(f"{indent}pass" if is_magic and indent else "")
        else:
            plain.append(line)
        is_continued = (is_magic or is_continued) and line.endswith("\\")
    return plain


def _parses(code: str) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
