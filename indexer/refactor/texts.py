"""The lines of a file as places count them, and edits to those lines that leave every other byte alone."""

import codecs
import io
import re
import tokenize
from collections.abc import Iterable

from indexer.configs.tree import Place
from indexer.plumbing.dataclass import dataclass

PYTHON_SUFFIXES = (".py", ".pyi")
_LINE_END = re.compile(r"(\r\n|\r|\n)")
"""`str.splitlines` would also split at a form feed, where neither Python nor an editor does."""


@dataclass(frozen=True, order=True)
class Edit:
    """New text for a range that lies on one line."""

    place: Place
    text: str


def lines_of(path: str, data: bytes) -> list[str]:
    """Return a file's lines, without their ends. Dropping the zero bytes lets a name be found in UTF-16 too."""
    text = data.replace(b"\0", b"").decode(_encoding_of(path, data), "replace")
    return _LINE_END.split(text)[::2]


def with_edits(path: str, data: bytes, edits: Iterable[Edit]) -> bytes | None:
    """Return a file with the edits made, or None if its encoding cannot hold them and the rest as it is."""
    encoding = _encoding_of(path, data)
    try:
        text = data.decode(encoding)
        if "\0" in text or text.encode(encoding) != data:
            return None
        lines_and_ends = _LINE_END.split(text)
        for edit in sorted(edits, reverse=True):  # from the right, so that the columns of the others hold
            index = 2 * (edit.place.line - 1)
            line = lines_and_ends[index]
            lines_and_ends[index] = line[: edit.place.column - 1] + edit.text + line[edit.place.end_column - 1 :]
        return "".join(lines_and_ends).encode(encoding)
    except UnicodeError:
        return None


def places_after(edits: Iterable[Edit]) -> dict[Place, Place]:
    """Return where the text of each edit lies once all of them are made."""
    moved = {}
    growth_by_line: dict[tuple[str, int], int] = {}
    for edit in sorted(edits):
        place = edit.place
        growth = growth_by_line.get((place.file, place.line), 0)
        start = place.column + growth
        moved[place] = place._replace(column=start, end_column=start + len(edit.text))
        growth_by_line[place.file, place.line] = growth + len(edit.text) - (place.end_column - place.column)
    return moved


def _encoding_of(path: str, data: bytes) -> str:
    """Return UTF-8, unless a Python file declares another encoding."""
    if path.endswith(PYTHON_SUFFIXES):
        try:
            encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
            "".encode(encoding)  # which refuses a codec that is not for text, such as `hex`
        except (SyntaxError, LookupError):
            return "utf-8"
        return encoding
    return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
