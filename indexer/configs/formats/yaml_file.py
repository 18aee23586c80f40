"""Reads YAML, from the nodes of `source.yamltree`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from indexer.configs.formats.text import FileText, point
from indexer.configs.tree import ConfigError, ConfigTable, ConfigValue, LoadFailure, Place, UnknownValue, text_at

if TYPE_CHECKING:
    from indexer.source.yamltree import Node, ScalarRule, YamlError

_LEAD = re.compile(r"""(?:[&!]\S*\s+)*["']?""")
"""What may stand before a string's characters: anchors, tags and a quote."""


def read_yaml(file: FileText, strict_rule: ScalarRule | None = None) -> ConfigValue:
    """Return a file's values. With a `strict_rule`, a repeated key is an error and an empty file is none."""
    from indexer.source import yamltree  # PyYAML is slow to import, and Python configs do without it

    def convert(node: Node) -> ConfigValue:
        value = node.value
        if isinstance(value, dict):
            table = ConfigTable(_place_of(file, node))
            for key, entry in value.items():
                table.put(key, convert(entry.node), _place_of(file, entry.key))
            return table
        if isinstance(value, list):
            return [convert(child) for child in value]
        if isinstance(value, yamltree.Tagged):
            return UnknownValue(value.tag)
        if isinstance(value, str):
            return text_at(value, _place_of(file, node))
        scalar: ConfigValue = value
        return scalar

    try:
        document = yamltree.read(file.data, keeps_tags=True, scalar_rule=strict_rule)
    except yamltree.YamlError as error:
        kind = _kind_of(error)
        if strict_rule and kind is LoadFailure.EMPTY:
            return None
        if kind is LoadFailure.SYNTAX:
            raise file.syntax_error(error.problem, error.line, error.column) from None
        raise ConfigError(point(file.path, error.line, error.column), error.problem, kind=kind) from None
    if strict_rule:
        _refuse_repeats(file, document.repeats)
    return convert(document.root)


def _kind_of(error: YamlError) -> LoadFailure:
    from indexer.source import yamltree

    if isinstance(error, yamltree.EmptyYamlError):
        return LoadFailure.EMPTY
    if isinstance(error, yamltree.UnsupportedYamlError):
        return LoadFailure.UNREADABLE
    return LoadFailure.SYNTAX


def _refuse_repeats(file: FileText, repeats: list[tuple[Node, Node]]) -> None:
    for again, first in repeats:
        if isinstance(again.value, str):
            problem = f"{again.value!r} is given twice"
            earlier = _place_of(file, first).location("first given at")
            raise ConfigError(_place_of(file, again), problem, "remove one of them", earlier, subject=again.value)


def _place_of(file: FileText, node: Node) -> Place:
    """Return the range of a string that is spelt character for character, and for any other node, its start."""
    line = min(node.line, len(file.line_starts))
    start = file.line_starts[line - 1] + node.column - 1
    if isinstance(node.value, str):
        lead = _LEAD.match(file.text, start)
        if lead and file.text.startswith(node.value, lead.end()):
            return file.place(lead.end(), lead.end() + len(node.value))
    return file.place(start, start)
