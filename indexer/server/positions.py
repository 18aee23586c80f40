"""Converts between the editor's positions and our locations.

They differ in two ways. The editor counts from 0, in the units of an encoding. And it may show another text than the
one that was analysed, since a file may have been edited since, or may not parse. A notebook it shows cell by cell.
"""

from indexer.editor.overlay import OverlaidTree
from indexer.editor.texts import BYTE_ORDER_MARK, follow, lines_of, split_lines
from indexer.plumbing.codec import Json
from indexer.plumbing.findings import Location
from indexer.server.documents import OpenDocument, OpenDocuments, path_of
from indexer.server.messages import ClientPosition
from indexer.server.units import ColumnUnits
from indexer.source.notebooks import read_notebook


class PositionConverter:
    """Converts the positions of one answer. It remembers the texts, so make a new one for the next."""

    def __init__(self, files: OverlaidTree, documents: OpenDocuments, units: ColumnUnits) -> None:
        self.documents = documents
        self._files = files
        self._units = units
        self._analysed: dict[str, list[str]] = {}
        self._shown: dict[str, list[str]] = {}

    # The texts

    def analysed(self, path: str) -> list[str]:
        """Return the lines that our locations refer to."""
        if path not in self._analysed:
            self._analysed[path] = lines_of(path, self._files.content(path))
        return self._analysed[path]

    def shown(self, path: str) -> list[str]:
        """Return the lines that the editor shows, or would if it opened the file."""
        if path not in self._shown:
            document = self.documents.by_path.get(path)
            self._shown[path] = split_lines(document.text) if document else self.analysed(path)
        return self._shown[path]

    def line(self, at: Location) -> str:
        """Return a line of the analysed text. It is empty past the end."""
        return _line_of(self.analysed(at.file), at.line)

    def is_still_shown(self, at: Location) -> bool:
        """Tell whether a line of the analysed text is in the editor as it was."""
        return self.line(at) == _line_of(self.shown(at.file), self.in_shown_text(at).line)

    def in_shown_text(self, at: Location) -> Location:
        return follow(at, self.analysed(at.file), self.shown(at.file))

    # From the editor

    def cursor(self, uri: str, position: ClientPosition) -> Location | None:
        """Return a position as a location in the shown text, or None if the document is no file."""
        document = self.documents.holding(uri)
        if document and document.cells:
            return self._cursor_in_cell(document, uri, position)
        path = path_of(uri)
        if path is None:
            return None
        lines = self.shown(path)
        number = min(position.line, len(lines) - 1)
        mark = self._mark_before(path, number)
        before = self._units.prefix(mark + lines[number], position.character)
        return Location(path, number + 1, len(before.removeprefix(mark)) + 1)

    def _cursor_in_cell(self, document: OpenDocument, uri: str, position: ClientPosition) -> Location | None:
        notebook = read_notebook(document.text.encode())
        for cell in notebook.cells:
            if document.cells[cell.number - 1].uri == uri:
                number = min(position.line, len(cell.lines) - 1)
                before = self._units.prefix(cell.lines[number], position.character)
                # In the notebook's script, each line of a cell is indented by one column.
                column = len(before) + 1
                return Location(path_of(document.uri) or "", *notebook.in_file(cell.first_line + number, column + 1))
        return None

    def place(self, uri: str, position: ClientPosition) -> Location | None:
        """Return a position as a location in the analysed text, or None if the document is no file."""
        at = self.cursor(uri, position)
        return follow(at, self.shown(at.file), self.analysed(at.file)) if at else None

    # To the editor

    def location(self, at: Location, length: int = 0) -> Json:
        """Return the URI and the range of some characters of the analysed text."""
        return self.shown_location(self.in_shown_text(at), length)

    def shown_location(self, at: Location, length: int = 0) -> Json:
        """Return the URI and the range of some characters of the shown text."""
        document = self.documents.by_path.get(at.file)
        if document and document.cells:
            return self._location_in_cell(document, at, length)
        number = max(at.line - 1, 0)
        mark = self._mark_before(at.file, number)
        start = len(mark) + max(at.column - 1, 0)
        span = self._range(number, mark + _line_of(self.shown(at.file), at.line), start, start + length)
        return {"uri": self.documents.uri(at.file), "range": span}

    def _location_in_cell(self, document: OpenDocument, at: Location, length: int) -> Json:
        notebook = read_notebook(document.text.encode())
        start = notebook.in_cell(at.line, at.column) or (1, 1, 1)
        cell_number, line, column = start
        end_cell_number, end_line, end_column = notebook.in_cell(at.line, at.column + length) or start
        cell = document.cells[cell_number - 1]
        text = _line_of(split_lines(cell.text), line)
        if (end_cell_number, end_line) != (cell_number, line):
            end_column = len(text) + 1
        return {"uri": cell.uri, "range": self._range(line - 1, text, column - 1, end_column - 1)}

    def _range(self, number: int, line: str, start: int, end: int) -> Json:
        """Return the protocol's range for a part of a line. The arguments count from 0, and in characters."""
        return {
            "start": {"line": number, "character": self._units.count(line[:start])},
            "end": {"line": number, "character": self._units.count(line[:end])},
        }

    def _mark_before(self, path: str, number: int) -> str:
        """Return the byte order mark that starts a line. Most editors drop it; one that sends it also counts it."""
        document = self.documents.by_path.get(path)
        has_mark = number == 0 and document is not None and document.text.startswith(BYTE_ORDER_MARK)
        return BYTE_ORDER_MARK if has_mark else ""


def _line_of(lines: list[str], number: int) -> str:
    return lines[number - 1] if 0 < number <= len(lines) else ""
