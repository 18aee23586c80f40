"""A file's text as an editor holds it: its bytes and lines, whether it parses, and where a place goes in an edit."""

import codecs
import io
import re
import tokenize
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from indexer.configs.tree import ConfigError, read_disk
from indexer.plumbing.findings import Location
from indexer.source.commands.records import kind_of
from indexer.workspace.tree import READ_SUFFIXES

BYTE_ORDER_MARK = "\ufeff"

_LINE_BREAK = re.compile("\r\n|\r|\n")
"""`str.splitlines` would also break at a form feed, where neither Python nor the protocol does."""


def may_matter(path: str) -> bool:
    """Tell whether a file is of a kind that we read, unlike the checkpoints and logs that a run may be writing."""
    return path.lower().endswith((*READ_SUFFIXES, ".json")) or kind_of(path) is not None


def read_saved(path: str) -> bytes:
    """Return a file's bytes on the disk. One that is absent or cannot be opened has none."""
    try:
        return read_disk(path) or b""
    except ConfigError:
        return b""


def encode(path: str, text: str) -> bytes:
    """Return the bytes that saving an editor's text would give."""
    text = text.removeprefix(BYTE_ORDER_MARK)
    return text.encode(_encoding(path, text.encode(errors="replace")), "replace")


def lines_of(path: str, data: bytes) -> list[str]:
    """Return the lines that an editor would show of a file's bytes."""
    return split_lines(data.decode(_encoding(path, data), "replace"))


def split_lines(text: str) -> list[str]:
    return _LINE_BREAK.split(text.removeprefix(BYTE_ORDER_MARK))


def _encoding(path: str, data: bytes) -> str:
    """Return the encoding that a Python file declares, as in `# coding: latin-1`. Any other file is UTF-8."""
    if not path.endswith(".py"):
        return "utf-8"
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        "".encode(encoding, "replace")  # which refuses a codec that is not for text, such as `hex`
    except (SyntaxError, LookupError, UnicodeError):
        return "utf-8"
    return encoding


def is_same_text(one: bytes, other: bytes) -> bool:
    """An editor may hand over a file with other line endings, and without its byte order mark."""
    return one.removeprefix(codecs.BOM_UTF8).splitlines() == other.removeprefix(codecs.BOM_UTF8).splitlines()


def parses(path: str, data: bytes) -> bool:
    """Tell whether Python, YAML, JSON or TOML has no syntax error. Any other text counts as parsing."""
    # These are imported only now, since a file that is opened and not edited is not parsed for its first findings.
    from indexer.configs import formats
    from indexer.frameworks import as_python
    from indexer.source import places

    if path.endswith(".py"):
        if places.parse(data):
            return True
        # A config may hold templates, which its framework fills in before it parses.
        filled_in = as_python(path, "\n".join(lines_of(path, data)))
        return bool(places.parse(encode(path, filled_in)))
    try:
        if formats.is_data_file(path):
            formats.read(path, data)
    except ConfigError:
        return False
    return True


def follow(at: Location, old: list[str], new: list[str]) -> Location:
    """Return where a place in one version of a text is in another, or the nearest place if it is gone."""
    if old == new:
        return at
    line, column = _follow(old, new, at.line - 1, at.column - 1)
    return replace(at, line=line + 1, column=column + 1)


def _follow(old: list[str], new: list[str], line: int, column: int) -> tuple[int, int]:
    """Return the line and the column in `new` for those in `old`, all counted from 0."""
    head = _same_start(old, new)
    if line < head:
        return line, column
    tail = _same_start(old[head:][::-1], new[head:][::-1])
    if line >= len(old) - tail:
        return min(line + len(new) - len(old), len(new) - 1), column

    # Comparing lines is slow, so only those between the first edit and the last are.
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    # Each opcode is (change, start, end, new start, new end). The first that ends after the line has it.
    opcodes = (opcode for opcode in matcher.get_opcodes() if line - head < opcode[2])
    change, start, _, new_start, new_end = next(opcodes)
    if change == "equal":
        return line + new_start - start, column
    if change == "delete":
        return min(head + new_start, len(new) - 1), 0
    replacements = range(head + new_start, head + new_end)
    likest = max(replacements, key=lambda number: sum(_same_ends(old[line], new[number])))
    return likest, _follow_column(old[line], new[likest], column)


def _follow_column(old: str, new: str, column: int) -> int:
    before, after = _same_ends(old, new)
    if column <= before:
        return column
    if column >= len(old) - after:
        return max(column + len(new) - len(old), before)
    return before


def _same_ends(one: str, other: str) -> tuple[int, int]:
    """Return how many characters two lines have in common at their start, and at their end."""
    return _same_start(one, other), _same_start(one[::-1], other[::-1])


def _same_start(one: Sequence[str], other: Sequence[str]) -> int:
    shorter = min(len(one), len(other))
    return next((index for index in range(shorter) if one[index] != other[index]), shorter)
