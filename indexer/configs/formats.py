"""Reads YAML, JSON and TOML into the tree. Each format's own library gives the values; the places are added here."""

import json
import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any

from indexer.configs import tree
from indexer.configs.tree import ConfigError, Place, Table, Unknown, Value, text_at
from indexer.plumbing.storage import decode_text

SUFFIXES = (".yaml", ".yml", ".json", ".toml")
TOO_LARGE = f"it is past the limit of {tree.MAX_DEPTH} levels or {tree.MAX_VALUES:,} values"

_STRING = r'"(?:[^"\\]|\\.)*"'
_JSON_TOKEN = re.compile(_STRING + r"|\{")
_TOML_TOKEN = re.compile(
    r'''"""(?:[^\\]|\\.)*?"{3,5}|\'\'\'.*?'{3,5}|''' + _STRING + r"""|'[^']*'|#[^\n]*|[^\s"'#\[\]{},=.]+|[^ \t]""",
    re.DOTALL,
)
_LEAD = re.compile(r"""(?:[&!]\S*\s+)*(?:[rRuU]?["']{1,3})?""")
_Path = tuple[str | int, ...]


def decode(path: str, data: bytes) -> str:
    if len(data) > tree.MAX_BYTES:
        raise ConfigError(Place(path), f"the file is over the limit of {tree.MAX_BYTES // 2**20} MiB")
    try:
        return decode_text(data)
    except UnicodeDecodeError as error:
        place = point(path, data.count(b"\n", 0, error.start) + 1)
        raise ConfigError(place, "this is not UTF-8 text", "save it as UTF-8") from None


def point(path: str, line: int, column: int = 1) -> Place:
    return Place(path, line, column, line, column)


def spelled(path: str, data: bytes, line: int, column: int, text: str) -> Place:
    """The range of a text that starts at a point, or behind the quote, anchor or tag there. Else just the point."""
    written = b"".join(data.splitlines()[line - 1 : line]).decode("utf-8-sig", "replace")
    lead = _LEAD.match(written, column - 1)
    for start in (lead.end() if lead else column - 1, column - 1):
        if written.startswith(text, start):
            return Place(path, line, start + 1, line, start + len(text) + 1)
    return point(path, line, column)


def read(path: str, data: bytes) -> Value:
    """The values of a file that has one of the `SUFFIXES`. Raises ConfigError."""
    source = _Source(path, decode(path, data))
    try:
        if path.endswith(".json"):
            value = _read_json(source)
        else:
            value = _read_toml(source) if path.endswith(".toml") else _read_yaml(source, data)
    except RecursionError:
        raise ConfigError(Place(path), TOO_LARGE) from None
    if not tree.is_within_limits([value]):
        raise ConfigError(Place(path), TOO_LARGE)
    return value


def read_strict_yaml(path: str, data: bytes, scalar_rule: Callable[[str, str], str]) -> Value:
    """Return the values for a library that types unquoted scalars by its own rule, and refuses a repeated key.

    An empty file gives None. Raises ConfigError.
    """
    return _read_yaml(_Source(path, decode(path, data)), data, scalar_rule)


class _Source:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def place(self, start: int, end: int) -> Place:
        line, last = bisect_right(self.starts, start), bisect_right(self.starts, end)
        return Place(self.path, line, start - self.starts[line - 1] + 1, last, end - self.starts[last - 1] + 1)

    def unquoted(self, token: re.Match[str]) -> Place:
        quotes = 3 if token[0][:3] in ('"""', "'''") else int(token[0][0] in "\"'")
        return self.place(token.start() + quotes, token.end() - quotes)


def _read_yaml(source: _Source, data: bytes, strict_rule: Callable[[str, str], str] | None = None) -> Value:
    from indexer.source import yamltree

    def place(node: yamltree.Node) -> Place:
        start = source.starts[min(node.line, len(source.starts)) - 1] + node.column - 1
        if isinstance(node.value, str):
            # An anchor, a tag or a quote may come first.
            lead = _YAML_LEAD.match(source.text, start)
            if lead and source.text.startswith(node.value, lead.end()):
                return source.place(lead.end(), lead.end() + len(node.value))
        return source.place(start, start)

    def convert(node: yamltree.Node) -> Value:
        if isinstance(node.value, dict):
            table = Table(place(node))
            for key, entry in node.value.items():
                table.put(key, convert(entry.node), place(entry.key))
            return table
        if isinstance(node.value, list):
            return [convert(item) for item in node.value]
        if isinstance(node.value, yamltree.Tagged):
            return Unknown(node.value.tag)
        return text_at(node.value, place(node)) if isinstance(node.value, str) else node.value

    try:
        document = yamltree.read(data, keeps_tags=True, scalar_rule=strict_rule)
    except yamltree.YamlError as error:
        if strict_rule and isinstance(error, yamltree.EmptyYamlError):
            return None
        raise ConfigError(point(source.path, error.line, error.column), error.problem) from None
    for again, first in document.repeats if strict_rule else ():
        if isinstance(again.value, str):
            problem = f"{again.value!r} is given twice"
            earlier = place(first).location("first given at")
            raise ConfigError(place(again), problem, "remove one of them", earlier, subject=again.value)
    return convert(document.root)


_YAML_LEAD = re.compile(r"""(?:[&!]\S*\s+)*["']?""")


def _read_json(source: _Source) -> Value:
    tokens = _JSON_TOKEN.finditer(source.text)

    def convert(value: Any) -> Value:
        if isinstance(value, tuple):
            table = Table(source.place(*next(tokens).span()))
            for key, item in value:
                place = source.unquoted(next(tokens))
                table.put(key, convert(item), place)
            return table
        if isinstance(value, list):
            return [convert(item) for item in value]
        return text_at(value, source.unquoted(next(tokens))) if isinstance(value, str) else value

    try:
        return convert(json.loads(source.text, object_pairs_hook=tuple))
    except json.JSONDecodeError as error:
        raise ConfigError(point(source.path, error.lineno, error.colno), f"broken JSON: {error.msg}") from None
    except ValueError:
        raise ConfigError(Place(source.path), "a number has too many digits") from None


def _parse_toml(text: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    return tomllib.loads(text)


def _read_toml(source: _Source) -> Value:
    try:
        document = _parse_toml(source.text)
    except ValueError as error:
        problem, _, where = str(error).partition(" (at ")
        position = [int(number) for number in re.findall(r"\d+", where)] or [len(source.starts)]
        raise ConfigError(point(source.path, *position), f"broken TOML: {problem}") from None
    places = _TomlPlaces(source)

    def convert(value: Any, path: _Path) -> Value:
        if isinstance(value, dict):
            table = Table(places.keys.get(path) or places.values.get(path) or Place(source.path))
            for key, item in value.items():
                table.put(key, convert(item, (*path, key)), places.keys[(*path, key)])
            return table
        if isinstance(value, list):
            return [convert(item, (*path, number)) for number, item in enumerate(value)]
        return text_at(value, places.values[path]) if isinstance(value, str) else value

    return convert(document, ())


class _TomlPlaces:
    """Where the keys and values of a valid document are, which no TOML library tells."""

    def __init__(self, source: _Source) -> None:
        self.keys: dict[_Path, Place] = {}
        self.values: dict[_Path, Place] = {}
        self._source = source
        self._lengths: dict[_Path, int] = {}
        self._tokens: Iterator[re.Match[str]] = (
            token for token in _TOML_TOKEN.finditer(source.text + "\n") if token[0][0] != "#"
        )
        section: _Path = ()
        for token in self._tokens:
            if token[0] == "[":
                section = self._header()
            elif token[0] not in ("\n", "]"):
                self._value(self._key(section, token), next(self._tokens))

    def _header(self) -> _Path:
        first = next(self._tokens)
        if first[0] != "[":
            return self._key((), first)
        path = self._key((), first := next(self._tokens))
        self._lengths[path] = number = self._lengths.get(path, -1) + 1
        self.values[(*path, number)] = self._source.unquoted(first)
        return (*path, number)

    def _key(self, path: _Path, token: re.Match[str]) -> _Path:
        """Reads a dotted key, and the sign that ends it."""
        while True:
            name = next(iter(_parse_toml(f"{token[0]} = 0"))) if token[0][0] in "\"'" else token[0]
            self.keys.setdefault(path := (*path, name), self._source.unquoted(token))
            if next(self._tokens)[0] != ".":
                return path
            if path in self._lengths:
                path = (*path, self._lengths[path])
            token = next(self._tokens)

    def _value(self, path: _Path, first: re.Match[str]) -> str:
        """Reads a value, and gives the comma, bracket or line end after it."""
        self.values[path] = self._source.unquoted(first)
        if first[0] in ("[", "{"):
            number = 0
            while (token := next(self._tokens))[0] not in ("]", "}"):
                if token[0] in ("\n", ","):
                    continue
                if first[0] == "[":
                    after = self._value((*path, number), token)
                else:
                    after = self._value(self._key(path, token), next(self._tokens))
                number += 1
                if after in ("]", "}"):
                    break
        return next(token[0] for token in self._tokens if token[0] in (",", "]", "}", "\n"))
