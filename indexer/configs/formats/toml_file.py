"""Reads TOML. No TOML library keeps positions, so a valid document is scanned once more for them."""

import re
import sys
from collections.abc import Iterator

from indexer.configs.formats.text import QUOTED, FileText
from indexer.configs.tree import ConfigTable, ConfigValue, Place, text_at
from indexer.plumbing.codec import Json

_TOKEN = re.compile(
    "|".join(
        [
            r'"""(?:[^\\]|\\.)*?"{3,5}',
            r"'''.*?'{3,5}",
            QUOTED,
            r"'[^']*'",
            r"#[^\n]*",
            r"""[^\s"'#\[\]{},=.]+""",  # a bare key, or a piece of a number or a date
            r"[^ \t]",  # a sign, or the end of a line
        ]
    ),
    re.DOTALL,
)
_KeyPath = tuple[str | int, ...]
"""The keys and list positions that lead from the top of a document to a value."""


def read_toml(file: FileText) -> ConfigValue:
    try:
        document = _parse(file.text)
    except ValueError as error:
        # The library gives the position only as words: "(at line 3, column 7)" or "(at end of document)".
        words, _, where = str(error).partition(" (at ")
        position = [int(number) for number in re.findall(r"\d+", where)] or [len(file.line_starts)]
        raise file.syntax_error(f"broken TOML: {words}", *position) from None
    places = _Places(file)

    def convert(value: Json, path: _KeyPath) -> ConfigValue:
        if isinstance(value, dict):
            table = ConfigTable(places.of_keys.get(path) or places.of_values.get(path) or Place(file.path))
            for key, child in value.items():
                child_path = (*path, key)
                table.put(key, convert(child, child_path), places.of_keys[child_path])
            return table
        if isinstance(value, list):
            return [convert(child, (*path, position)) for position, child in enumerate(value)]
        if isinstance(value, str):
            return text_at(value, places.of_values[path])
        scalar: ConfigValue = value
        return scalar

    return convert(document, ())


def _parse(text: str) -> dict[str, Json]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    return tomllib.loads(text)


class _Places:
    """Where the keys and the values of a valid document are."""

    def __init__(self, file: FileText) -> None:
        self.of_keys: dict[_KeyPath, Place] = {}
        self.of_values: dict[_KeyPath, Place] = {}
        self._file = file
        self._last_positions: dict[_KeyPath, int] = {}
        """For each `[[array of tables]]`, the position of its latest table."""
        all_tokens = _TOKEN.finditer(file.text + "\n")
        self._tokens: Iterator[re.Match[str]] = (token for token in all_tokens if not token[0].startswith("#"))

        section: _KeyPath = ()
        for token in self._tokens:
            if token[0] == "[":
                section = self._read_header()
            elif token[0] not in ("\n", "]"):
                self._read_pair(section, token)

    def _read_header(self) -> _KeyPath:
        """Read `[section]` or `[[section]]` from behind its first bracket, and return the path of its table."""
        token = next(self._tokens)
        if token[0] != "[":
            return self._read_key((), token)
        token = next(self._tokens)
        path = self._read_key((), token)
        position = self._last_positions.get(path, -1) + 1
        self._last_positions[path] = position
        self.of_values[(*path, position)] = self._file.unquoted(token)
        return (*path, position)

    def _read_pair(self, table: _KeyPath, token: re.Match[str]) -> str:
        """Read `key = value`, and return the comma, bracket or line end after it."""
        path = self._read_key(table, token)
        return self._read_value(path, next(self._tokens))

    def _read_key(self, path: _KeyPath, token: re.Match[str]) -> _KeyPath:
        """Read a dotted key and the sign that ends it, and return its path."""
        while True:
            path = (*path, _key_name(token[0]))
            self.of_keys.setdefault(path, self._file.unquoted(token))
            if next(self._tokens)[0] != ".":
                return path
            if path in self._last_positions:
                path = (*path, self._last_positions[path])
            token = next(self._tokens)

    def _read_value(self, path: _KeyPath, token: re.Match[str]) -> str:
        """Read a value, and return the comma, bracket or line end after it."""
        self.of_values[path] = self._file.unquoted(token)
        if token[0] in ("[", "{"):
            self._read_items(path, is_array=token[0] == "[")
        return next(later[0] for later in self._tokens if later[0] in (",", "]", "}", "\n"))

    def _read_items(self, path: _KeyPath, *, is_array: bool) -> None:
        """Read the inside of an array or an inline table, and its closing bracket."""
        position = 0
        for token in self._tokens:
            if token[0] in ("]", "}"):
                return
            if token[0] in ("\n", ","):
                continue
            ending = self._read_value((*path, position), token) if is_array else self._read_pair(path, token)
            if ending in ("]", "}"):
                return
            position += 1


def _key_name(written: str) -> str:
    """Return the name that a key spells. The library undoes the escapes of a quoted one."""
    if written[0] in "\"'":
        return next(iter(_parse(f"{written} = 0")))
    return written
