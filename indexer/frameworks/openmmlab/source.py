"""The text of one Python config: its syntax tree, the places in it, and the templates in its strings."""

import ast
import os
import re
from collections.abc import Mapping

from indexer.configs.formats import decode
from indexer.configs.formats.python_file import parse_python
from indexer.configs.tree import UNKNOWN, ConfigError, Place, Text, UnknownValue, text_at

# mmengine replaces these in a config's text before it parses that, by the same patterns.
_FILE_TEMPLATE = re.compile(r"\{\{\s*(fileDirname|fileBasename|fileBasenameNoExtension|fileExtname)\s*\}\}")
_VARIABLE_TEMPLATE = re.compile(r"""\{\{['"]?\s*\$(\w+)\s*:\s*(\S*?)\s*['"]?\}\}""")
_BASE_TEMPLATE = re.compile(r"\{\{\s*_base_\.[\w.]+\s*\}\}")
_MAX_EXCERPT = 80

Node = ast.expr | ast.stmt | ast.alias | ast.keyword
"""The nodes that have a position."""


def fill_templates(path: str, text: str, variables: Mapping[str, str]) -> str:
    """Return a text with `{{fileDirname}}`, `{{$NAME:default}}` and their like filled in."""
    directory, name = os.path.split(path)
    stem, suffix = os.path.splitext(name)
    parts = {"fileDirname": directory, "fileBasename": name, "fileBasenameNoExtension": stem, "fileExtname": suffix}
    text = _FILE_TEMPLATE.sub(lambda match: parts[match[1]], text)
    return _VARIABLE_TEMPLATE.sub(lambda match: variables.get(match[1], match[2]), text)


class ParsedConfig:
    def __init__(self, path: str, data: bytes, variables: Mapping[str, str]) -> None:
        """`variables` are those of the process. Raises `ConfigError`."""
        self.path = path
        self._variables = variables
        code = decode(path, data)
        try:
            self.body = parse_python(path, code)
        except ConfigError:
            # Filling in moves the columns, so it waits for a `{{$NAME:default}}` outside a string, which is no Python.
            code = self.fill(code)
            self.body = parse_python(path, code)
        self._lines = code.split("\n")
        self._is_ascii = code.isascii()

    def fill(self, text: str) -> str:
        return fill_templates(self.path, text, self._variables)

    def text(self, node: ast.Constant) -> Text | UnknownValue:
        """Return the value of a string constant, with its templates filled in."""
        value = str(node.value)
        if "{{" not in value:
            return text_at(value, self.unquoted(node))
        if _BASE_TEMPLATE.search(value):
            return UNKNOWN  # inside a string, mmengine turns a base's value into a random word
        return text_at(self.fill(value), self.place(node))

    def excerpt(self, node: ast.expr) -> str:
        """Return the source of an expression, cut short if it is long."""
        place = self.place(node)
        rest_of_line = self._lines[place.line - 1][place.column - 1 :]
        length = place.end_column - place.column
        if place.line == place.end_line and length <= _MAX_EXCERPT:
            return rest_of_line[:length]
        return rest_of_line[: _MAX_EXCERPT - 3] + "..."

    # Places

    def place(self, node: Node) -> Place:
        line = node.lineno
        end_line = node.end_lineno or line
        end_column = self._column(end_line, node.end_col_offset or 0)
        return Place(self.path, line, self._column(line, node.col_offset), end_line, end_column)

    def first_word(self, node: Node, word: str) -> Place:
        """Return the place of the word that a node starts with."""
        column = self._column(node.lineno, node.col_offset)
        return Place(self.path, node.lineno, column, node.lineno, column + len(word))

    def last_word(self, node: Node, word: str) -> Place:
        """Return the place of the word that a node ends with."""
        place = self.place(node)
        return place._replace(line=place.end_line, column=place.end_column - len(word))

    def unquoted(self, node: ast.expr) -> Place:
        """Return the place of a string's characters if they are spelt one for one, and else that of the whole node."""
        place = self.place(node)
        if type(node) is ast.Constant and type(node.value) is str and place.line == place.end_line:
            spelt = self._lines[place.line - 1][place.column - 1 : place.end_column - 1]
            quotes = 3 if spelt.endswith(('"""', "'''")) else 1
            if spelt[:-quotes].endswith(node.value):
                end = place.end_column - quotes
                return Place(self.path, place.line, end - len(node.value), place.line, end)
        return place

    def _column(self, line: int, offset: int) -> int:
        """Python's parser counts bytes from 0, and a place characters from 1."""
        if self._is_ascii:
            return offset + 1
        return len(self._lines[line - 1].encode()[:offset].decode(errors="ignore")) + 1
