"""Takes lines out of a file's text, while the positions in its tree still hold."""

import ast
import re
from itertools import pairwise

from indexer.source import syntax

_REMOVED = "\0"
"""Stands for a line that is gone. No source can hold this character."""
_JOINABLE = (ast.Assign, ast.AnnAssign, ast.Expr, ast.Import, ast.ImportFrom)
_NEEDS_ITS_LINES = re.compile("[#;\0\\\\]|'''|\"\"\"")


class EditedLines:
    """The lines of one file, by their indices from 0. A line that is taken out keeps its index until `remainder`."""

    def __init__(self, text: str) -> None:
        self.written = text.split("\n")
        """The lines as the file has them."""
        self._lines = list(self.written)

    def remainder(self) -> tuple[str, list[int]]:
        """Return the text that is left, and the number that each of its lines has in the file."""
        numbers = [number for number, line in enumerate(self._lines, start=1) if line != _REMOVED]
        return "\n".join([self._lines[number - 1] for number in numbers]) + "\n", numbers

    def own_line(self, statement: ast.stmt) -> int | None:
        """Return the index of the line that a statement starts, or None if something stands before it there."""
        index = syntax.first_line(statement) - 1
        is_decorated = index < statement.lineno - 1
        if is_decorated:
            is_alone = self.written[index].lstrip().startswith("@")
        else:
            is_alone = not self.written[index][: statement.col_offset].strip()
        return index if is_alone and not self.is_continued(index - 1) else None

    def is_continued(self, index: int) -> bool:
        """Tell whether a line ends in a backslash."""
        return index >= 0 and self.written[index].endswith("\\")

    def replace(self, indices: range, first: ast.stmt, code: str) -> None:
        """Put one line of code in the place of some lines, indented as the `first` statement among them is."""
        indentation = self.written[indices.start][: first.col_offset]
        self._lines[indices.start : indices.stop] = [indentation + code] + [_REMOVED] * (len(indices) - 1)

    def remove_comments(self, block: list[ast.stmt], *, is_module: bool) -> None:
        """Remove the blank lines and the comments between the statements of a block."""
        # Each statement, with the index of the line after the statement before it.
        gaps = [(previous.end_lineno or 0, statement) for previous, statement in pairwise(block)]
        if is_module:
            gaps.append((0, block[0]))  # the licence header
        for start, statement in gaps:
            is_gone = start >= statement.lineno - 1 or self._lines[start] == _REMOVED
            end = None if is_gone else self.own_line(statement)
            if end is None:
                continue
            for index in range(start, end):
                if self._lines[index].lstrip()[:1] in ("", "#") and not self.is_continued(index - 1):
                    self._lines[index] = _REMOVED

    def join(self, statement: ast.stmt) -> None:
        """Put a simple statement, or a function's signature, on one line, if nothing in it needs a line break."""
        end = None
        if isinstance(statement, syntax.FUNCTIONS):
            end = self.own_line(statement.body[0])
        elif isinstance(statement, _JOINABLE):
            end = statement.end_lineno
        if end is None or end <= statement.lineno:
            return
        indices = range(statement.lineno - 1, end)
        lines = self._lines[indices.start : indices.stop]
        if not _NEEDS_ITS_LINES.search("\n".join(lines)):
            first, *rest = lines
            self.replace(indices, statement, " ".join([first[statement.col_offset :], *map(str.strip, rest)]))
