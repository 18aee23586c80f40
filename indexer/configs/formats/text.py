"""The text of a config file, and places in it."""

import re
from bisect import bisect_right

from indexer.configs.tree import MAX_BYTES, ConfigError, LoadFailure, Place
from indexer.plumbing.storage import decode_text

QUOTED = r'"(?:[^"\\]|\\.)*"'
"""A string in double quotes, as JSON and TOML write it."""
_LEAD = re.compile(r"""(?:[&!]\S*\s+)*(?:[rRuU]?(?:\\?["']){1,3})?""")
"""What may stand before a string's characters in YAML or Python: anchors, tags, a prefix and quotes.

In a notebook's JSON the quotes are escaped.
"""
_CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7})(?= |$)", re.MULTILINE)


def decode(path: str, data: bytes) -> str:
    """Return the text of a file. Raises `ConfigError`."""
    if len(data) > MAX_BYTES:
        problem = f"the file is over the limit of {MAX_BYTES // 2**20} MiB"
        raise ConfigError(Place(path), problem, kind=LoadFailure.UNREADABLE)
    try:
        return decode_text(data)
    except UnicodeDecodeError as error:
        place = point(path, data.count(b"\n", 0, error.start) + 1)
        raise ConfigError(place, "this is not UTF-8 text", "save it as UTF-8", kind=LoadFailure.ENCODING) from None


def point(path: str, line: int, column: int = 1) -> Place:
    return Place(path, line, column, line, column)


def spelled(path: str, data: bytes, line: int, column: int, text: str) -> Place:
    """Return the range of a text that starts at a point, or behind the quote, anchor or tag there; else the point."""
    written = b"".join(data.splitlines()[line - 1 : line]).decode("utf-8-sig", "replace")
    at_point = column - 1
    lead = _LEAD.match(written, at_point)
    behind_lead = lead.end() if lead else at_point
    for start in (behind_lead, at_point):
        if written.startswith(text, start):
            return Place(path, line, start + 1, line, start + len(text) + 1)
    return point(path, line, column)


class FileText:
    """Turns offsets in a file's text into places."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self.text = decode(path, data)
        self.line_starts = [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, start: int, end: int) -> Place:
        first_line = bisect_right(self.line_starts, start)
        last_line = bisect_right(self.line_starts, end)
        column = start - self.line_starts[first_line - 1] + 1
        end_column = end - self.line_starts[last_line - 1] + 1
        return Place(self.path, first_line, column, last_line, end_column)

    def unquoted(self, token: re.Match[str]) -> Place:
        """Return the place of a token, without its quotes if it has any."""
        quotes = 0
        if token[0].startswith(('"""', "'''")):
            quotes = 3
        elif token[0].startswith(('"', "'")):
            quotes = 1
        return self.place(token.start() + quotes, token.end() - quotes)

    def syntax_error(self, problem: str, line: int, column: int = 1) -> ConfigError:
        """Return the error for a text that does not parse. If a merge has left its markers, they are the cause."""
        if marker := _CONFLICT_MARKER.search(self.text):
            place = self.place(*marker.span())
            return ConfigError(place, "this is a conflict marker", "finish the merge", kind=LoadFailure.CONFLICT)
        return ConfigError(point(self.path, line, column), problem, kind=LoadFailure.SYNTAX)
