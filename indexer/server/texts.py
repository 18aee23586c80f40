"""Converts between the editor's positions and the analysis's, which differ in units and may differ in text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from lsprotocol import types as lsp
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from indexer.editor.analysis import Analysis
from indexer.editor.buffers import SUFFIXES, follow
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import absolute


@dataclass(frozen=True)
class Buffer:
    uri: str
    version: int
    text: str
    good: bytes
    """The last text that could be parsed or, if none could, the present one."""


def path_of(uri: str) -> str | None:
    """None for what is not a file of a kind that we read."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return absolute(path) if path and path.endswith(SUFFIXES) else None


def split(text: str) -> list[str]:
    """`str.splitlines` would also break at a form feed, where neither Python nor the protocol does."""
    return re.split("\r\n|\r|\n", text.removeprefix("\ufeff"))


class Texts:
    """It lasts for one answer."""

    def __init__(self, analysis: Analysis, buffers: Mapping[str, Buffer], codec: PositionCodec) -> None:
        self.analysis, self._buffers, self._codec = analysis, buffers, codec
        self._analysed: dict[str, list[str]] = {}

    def analysed(self, path: str) -> list[str]:
        if path not in self._analysed:
            self._analysed[path] = split(self.analysis.content(path).decode(errors="replace"))
        return self._analysed[path]

    def shown(self, path: str) -> list[str]:
        return split(self._buffers[path].text) if path in self._buffers else self.analysed(path)

    def uri(self, path: str) -> str:
        return self._buffers[path].uri if path in self._buffers else from_fs_path(path) or path

    def cursor(self, path: str, position: lsp.Position) -> Location:
        """A position as a place in the text that is shown."""
        lines = self.shown(path)
        number = min(position.line, len(lines) - 1)
        units = min(position.character, self._codec.client_num_units(lines[number]))
        column = self._codec.position_from_client_units(lines, lsp.Position(number, units)).character
        return Location(path, number + 1, column + 1)

    def place(self, path: str, position: lsp.Position) -> Location:
        """A position as a place in the text that was analysed."""
        at = self.cursor(path, position)
        line, column = follow(self.shown(path), self.analysed(path), at.line - 1, at.column - 1)
        return Location(path, line + 1, column + 1)

    def span(self, path: str, line: int, start: int, end: int) -> lsp.Range:
        """Part of a line that is shown. All count from 0."""
        lines = self.shown(path)
        text = lines[line] if line < len(lines) else ""
        first, last = (lsp.Position(line, self._codec.client_num_units(text[:column])) for column in (start, end))
        return lsp.Range(first, last)

    def range(self, at: Location, length: int = 0) -> lsp.Range:
        """From a place in the text that was analysed."""
        line, column = follow(self.analysed(at.file), self.shown(at.file), at.line - 1, at.column - 1)
        return self.span(at.file, line, column, column + length)

    def location(self, at: Location, length: int = 0) -> lsp.Location:
        return lsp.Location(self.uri(at.file), self.range(at, length))

    def line(self, at: Location) -> str:
        return "".join(self.analysed(at.file)[at.line - 1 : at.line])
