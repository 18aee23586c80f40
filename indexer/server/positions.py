"""Converts between the editor's positions and our locations.

They differ in two ways. The editor counts from 0, in the units of an encoding. And it may show another text than the
one that was analysed, since a file may have been edited since, or may not parse.
"""

from indexer.editor.overlay import Overlay
from indexer.editor.texts import BYTE_ORDER_MARK, follow, lines_of, split_lines
from indexer.plumbing.codec import Json
from indexer.plumbing.findings import Location
from indexer.server.documents import OpenDocuments, path_of
from indexer.server.messages import ClientPosition

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
"""For each of the protocol's encodings: Python's codec, and the bytes of one unit."""


class PositionConverter:
    """It lasts for one answer, as it remembers the texts."""

    def __init__(self, files: Overlay, documents: OpenDocuments, encoding: str) -> None:
        self.documents = documents
        self._files = files
        self._codec, self._unit_bytes = _UNITS[encoding]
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
        path = path_of(uri)
        if path is None:
            return None
        lines = self.shown(path)
        number = min(position.line, len(lines) - 1)
        mark = self._mark_before(path, number)
        encoded = (mark + lines[number]).encode(self._codec, "replace")
        before = encoded[: position.character * self._unit_bytes].decode(self._codec, "ignore")
        return Location(path, number + 1, len(before.removeprefix(mark)) + 1)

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
        number = max(at.line - 1, 0)
        mark = self._mark_before(at.file, number)
        line = _line_of(self.shown(at.file), at.line)
        start = max(at.column - 1, 0)
        span = {
            "start": {"line": number, "character": self._units(mark + line[:start])},
            "end": {"line": number, "character": self._units(mark + line[: start + length])},
        }
        return {"uri": self.documents.uri(at.file), "range": span}

    def _units(self, text: str) -> int:
        return len(text.encode(self._codec, "replace")) // self._unit_bytes

    def _mark_before(self, path: str, number: int) -> str:
        """Return the byte order mark that starts a line. Most editors drop it; one that sends it also counts it."""
        document = self.documents.by_path.get(path)
        has_mark = number == 0 and document is not None and document.text.startswith(BYTE_ORDER_MARK)
        return BYTE_ORDER_MARK if has_mark else ""


def _line_of(lines: list[str], number: int) -> str:
    return lines[number - 1] if 0 < number <= len(lines) else ""
