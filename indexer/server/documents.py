"""The documents that the editor has open, and the URIs by which it knows files."""

import os
import re
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from indexer.editor.texts import encode, is_same_text, parses, read_saved
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.paths import absolute, is_within
from indexer.server.messages import TextDocumentItem

_DRIVE = re.compile(r"/[A-Za-z]:")


@dataclass(frozen=True)
class OpenDocument:
    uri: str
    version: int
    text: str
    cells: tuple[TextDocumentItem, ...] = ()
    """Those of a notebook, each of which is a document to the editor. `text` is then the JSON that holds them."""


def path_in(uri: str) -> str | None:
    """Return the path that a URI spells, or None if it is not that of a file."""
    try:
        parts = urlsplit(uri)
    except ValueError:
        return None
    path = os.fsdecode(unquote_to_bytes(parts.path.encode(errors="surrogatepass")))
    if parts.scheme != "file" or not path or "\0" in path:
        return None
    if os.name == "nt" and _DRIVE.match(path):
        return path[1].upper() + path[2:]  # VS Code writes the drive in lower case, and Windows in upper
    return path if parts.netloc in ("", "localhost") else f"//{parts.netloc}{path}"


def path_of(uri: str) -> str | None:
    """Return the path of a file as the analysis spells it, or None if the URI is not that of a file."""
    path = path_in(uri)
    return absolute(path) if path else None


class OpenDocuments:
    def __init__(self, folder: str) -> None:
        """`folder` is the working directory as the editor spells it, which may be through a link."""
        self._folder = folder
        self._real_folder = absolute(".")
        self.by_path: dict[str, OpenDocument] = {}
        """The one that was changed last comes last."""
        self._last_parsed: dict[str, bytes] = {}

    def put(self, path: str, document: OpenDocument) -> None:
        self.by_path.pop(path, None)
        self.by_path[path] = document

    def close(self, path: str) -> None:
        self.by_path.pop(path, None)
        self._last_parsed.pop(path, None)

    def holding(self, uri: str) -> OpenDocument | None:
        """Return the open document that has a URI, or that has a cell with it."""
        for document in self.by_path.values():
            if document.uri == uri or any(cell.uri == uri for cell in document.cells):
                return document
        return None

    def uri(self, path: str) -> str:
        """Return the URI that the editor has for a file, so that it does not open the same file under a second name."""
        if path in self.by_path:
            return self.by_path[path].uri
        if is_within(path, self._real_folder):
            return Path(self._folder, os.path.relpath(path, self._real_folder)).as_uri()
        return Path(path).as_uri()

    def data(self, path: str) -> bytes:
        """Return the bytes that stand for a file: its text in the editor, or else on the disk.

        While a text does not parse, the last that did stands for it, or all that depends on it would be reported too.
        """
        saved = read_saved(path)
        if path not in self.by_path:
            return saved
        typed = encode(path, self.by_path[path].text)
        if path not in self._last_parsed and is_same_text(typed, saved):
            return saved
        if parses(path, typed):
            self._last_parsed[path] = typed
        elif path not in self._last_parsed and saved and parses(path, saved):
            self._last_parsed[path] = saved
        return self._last_parsed.get(path, typed)
