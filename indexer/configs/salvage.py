"""Reads what can still be read of a YAML or TOML file that does not parse, to tell whether it is a config at all."""

import re

from indexer.configs import formats
from indexer.configs.tree import ConfigError, ConfigTable, LoadFailure

_MOST_PARSES = 200
"""For one file. What is left unread after that is taken to hold nothing."""
_SECTION_START = {
    ".yaml": re.compile(r"(?m)^(?=[^\s#-])"),
    ".yml": re.compile(r"(?m)^(?=[^\s#-])"),
    ".toml": re.compile(r"(?m)^(?=\[)"),
}
_PLACEHOLDERS = (b"{{", b"{%", b"<%")


def is_preprocessed(data: bytes, error: ConfigError) -> bool:
    """Tell whether a file fails at a template's placeholder or at a comment in JSON, which its loader may remove."""
    if error.kind is not LoadFailure.SYNTAX:
        return False
    line = b"".join(data.splitlines()[error.place.line - 1 : error.place.line])
    is_json = formats.suffix_of(error.place.file) == ".json"
    marks = (*_PLACEHOLDERS, b"//", b"/*") if is_json else _PLACEHOLDERS
    return any(mark in line.replace(b"://", b"") for mark in marks)


def readable_part(path: str, data: bytes) -> ConfigTable:
    """Return the values of each top-level section, up to the line where that section stops parsing.

    Of this, `model.name` and `loss.name` are left. Their places mean nothing.

        model:
          name: small
          sizes: [1, 2
        loss:
          name: square
    """
    values = ConfigTable()
    section_start = _SECTION_START.get(formats.suffix_of(path))
    if section_start is None:
        return values
    text = data.replace(b"\0", b"").decode("ascii", "ignore")  # in any encoding, this leaves the keys and names
    pending = list(reversed(section_start.split(text)))
    for _ in range(_MOST_PARSES):
        if not pending:
            break
        section = pending.pop()
        try:
            parsed = formats.read(path, section.encode())
        except ConfigError as error:
            lines = section.splitlines(keepends=True)
            last_kept = min(error.place.line, len(lines)) - 1
            if last_kept > 0:
                pending.append("".join(lines[:last_kept]))
        else:
            if type(parsed) is ConfigTable:
                values.update(parsed)
                values.places.update(parsed.places)
    return values
