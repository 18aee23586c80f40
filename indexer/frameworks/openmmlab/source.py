"""The text of one Python config: its syntax tree, the places in it, and the templates in its strings."""

import ast
import os
import re
import warnings
from collections.abc import Mapping
from typing import Any

from indexer.configs.formats import decode, point
from indexer.configs.tree import UNKNOWN, ConfigError, Place, Value, text_at

_FILE_TEMPLATE = re.compile(r"\{\{\s*(fileDirname|fileBasename|fileBasenameNoExtension|fileExtname)\s*\}\}")
_VARIABLE_TEMPLATE = re.compile(r"""\{\{['"]?\s*\$(\w+)\s*:\s*(\S*?)\s*['"]?\}\}""")
_BASE_TEMPLATE = re.compile(r"\{\{\s*_base_\.[\w.]+\s*\}\}")


class Source:
    def __init__(self, path: str, data: bytes, variables: Mapping[str, str]) -> None:
        """`variables` are those of the process, for `{{$NAME:default}}`."""
        self.path, self._variables = path, variables
        self.code = decode(path, data)
        self.body = self._parse()
        self._lines = self.code.split("\n")
        self._is_ascii = self.code.isascii()

    def _parse(self, *, is_filled: bool = False) -> list[ast.stmt]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse(self.code).body
        except SyntaxError as error:
            if not is_filled:  # outside a string, `{{$NAME:default}}` is Python only once it is filled in
                self.code = self.fill(self.code)
                return self._parse(is_filled=True)
            place = point(self.path, error.lineno or 1, max(error.offset or 1, 1))
            raise ConfigError(place, f"broken Python: {error.msg}") from None
        except ValueError as error:
            raise ConfigError(Place(self.path), f"broken Python: {error}") from None
        except (RecursionError, MemoryError):
            raise ConfigError(Place(self.path), "it is nested too deeply for Python's parser") from None

    def _column(self, line: int, offset: int) -> int:
        return 1 + (offset if self._is_ascii else len(self._lines[line - 1].encode()[:offset].decode(errors="ignore")))

    def place(self, node: Any) -> Place:
        line, last = node.lineno, node.end_lineno
        return Place(
            self.path, line, self._column(line, node.col_offset), last, self._column(last, node.end_col_offset)
        )

    def first(self, node: Any, word: str) -> Place:
        """The place of the word that a node starts with."""
        column = self._column(node.lineno, node.col_offset)
        return Place(self.path, node.lineno, column, node.lineno, column + len(word))

    def last(self, node: Any, word: str) -> Place:
        column = self._column(node.end_lineno, node.end_col_offset)
        return Place(self.path, node.end_lineno, column - len(word), node.end_lineno, column)

    def unquoted(self, node: ast.expr) -> Place:
        """The place of a string's characters, if they are spelt one for one; else that of the whole node."""
        place = self.place(node)
        if type(node) is ast.Constant and type(node.value) is str and place.line == place.end_line:
            spelt = self._lines[place.line - 1][place.column - 1 : place.end_column - 1]
            quotes = 3 if spelt.endswith(('"""', "'''")) else 1
            if spelt[:-quotes].endswith(node.value):
                end = place.end_column - quotes
                return Place(self.path, place.line, end - len(node.value), place.line, end)
        return place

    def excerpt(self, node: ast.expr) -> str:
        place = self.place(node)
        line = self._lines[place.line - 1]
        if place.line == place.end_line and place.end_column - place.column <= 80:
            return line[place.column - 1 : place.end_column - 1]
        return line[place.column - 1 : place.column + 76] + "..."

    def text(self, node: ast.Constant) -> Value:
        value = str(node.value)
        if "{{" not in value:
            return text_at(value, self.unquoted(node))
        # Inside a string, a base's value turns into a random word.
        return UNKNOWN if _BASE_TEMPLATE.search(value) else text_at(self.fill(value), self.place(node))

    def fill(self, text: str) -> str:
        directory, name = os.path.split(self.path)
        stem, suffix = os.path.splitext(name)
        parts = {"fileDirname": directory, "fileBasename": name, "fileBasenameNoExtension": stem, "fileExtname": suffix}
        text = _FILE_TEMPLATE.sub(lambda match: parts[match[1]], text)
        return _VARIABLE_TEMPLATE.sub(lambda match: self._variables.get(match[1], match[2]), text)
