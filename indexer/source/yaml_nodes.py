"""What reading a YAML file gives: nodes that keep their positions, or an error that has one."""

from collections.abc import Callable
from dataclasses import field
from typing import Any

from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass

ScalarRule = Callable[[str, str], str]
"""Given an unquoted scalar and its type in YAML 1.1, such as `str` or `float`, gives its type in some library."""


class YamlError(Exception):
    """The file is not YAML, or holds what a safe loader refuses."""

    def __init__(self, problem: str, line: int = 1, column: int = 1) -> None:
        super().__init__(problem)
        self.problem = problem
        self.line = line
        self.column = column


class UnsupportedYamlError(YamlError):
    """The file may well be YAML, but it is past one of our limits, or has several documents."""


class EmptyYamlError(YamlError):
    """There is no value in the file. To some libraries that is an empty config."""


@dataclass(eq=False, slots=True)
class Node:
    """A scalar, a list of nodes, or a dict from each key to its entry. An alias is its anchor's own node."""

    value: Any
    line: int
    column: int
    size: int = 1
    """How many values it holds with its aliases expanded, itself included."""
    height: int = 1
    """How many levels it has, likewise."""

    def get(self, key: str) -> "Node | None":
        """Return the value under a key, or None if it is absent or this is no mapping."""
        entry = self.value.get(key) if isinstance(self.value, dict) else None
        return entry.node if entry else None

    def plain(self) -> Json:
        """Return the data without positions."""
        if isinstance(self.value, dict):
            return {key: entry.node.plain() for key, entry in self.value.items()}
        if isinstance(self.value, list):
            return [item.plain() for item in self.value]
        return self.value


@dataclass(frozen=True, slots=True)
class MappingEntry:
    key: Node
    node: Node


@dataclass(frozen=True, slots=True)
class Tagged:
    """Stands for the object that a loader would make. None is ever made."""

    tag: str


@dataclass(frozen=True)
class YamlDocument:
    root: Node
    repeats: list[tuple[Node, Node]] = field(default_factory=list)
    """Each key that a mapping gives again, with the earlier one that it replaces."""
