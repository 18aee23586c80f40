"""Turns the interpreter's `CfgNode` objects into `Defaults`."""

from typing import TypeGuard

from indexer.frameworks.yacs.defaults import DeclaredNode, DeclaredValue, Defaults, Unread
from indexer.frameworks.yacs.stand_in import CfgNode
from indexer.interpreter.known import content_of, is_outside, outside_name, text_of
from indexer.interpreter.machine import Machine
from indexer.interpreter.values import MISSING, Dict, Either, Instance, List, Set, Table, Unknown, Value

CHANGED_BY = "__changed_by__"
"""An attribute of ours on a node: the package that made it or was handed it, and whose code we did not follow."""
MERGED_VALUE = Unknown("a merged config may have replaced it")
"""Stands beside a default once something has been merged. The value may then differ, but its type is the same."""

_MAX_DEPTH = 20
"""A node may hold itself."""


def is_node(value: Value) -> TypeGuard[Instance]:
    """Return whether a value is an instance of a subclass of `dict`, as every `CfgNode` is."""
    return isinstance(value, Instance) and isinstance(content_of(value), Dict)


def entries_of(node: Instance) -> Dict:
    """Return the dict that holds a node's keys."""
    assert isinstance(node.content, Dict)
    return node.content


def package_behind(value: Value) -> str:
    """Return the outside package that a value comes from, or nothing."""
    return outside_name(value).partition(".")[0]


def options_of(value: Value) -> list[Value]:
    """Return each thing that a value may be, where it is there at all."""
    options = value.options if isinstance(value, Either) else [value]
    return [option for option in options if option is not MISSING and option is not MERGED_VALUE]


class NodeReader:
    """Reads nodes as the running program sees them at this moment.

    A key that is declared only under a condition counts as declared, so that a refusal is always certain.
    """

    def __init__(self, machine: Machine, *, checks_types: bool) -> None:
        self._machine = machine
        self._checks_types = checks_types

    def defaults(self, node: Instance) -> Defaults:
        top = self._section(node, depth=0)
        deprecated = self._machine.read(node.attributes, CfgNode.DEPRECATED_KEYS)
        renamed = self._machine.read(node.attributes, CfgNode.RENAMED_KEYS)
        if not isinstance(deprecated, Set) or not isinstance(renamed, Dict):
            return Defaults(top)
        if deprecated.gap:  # any key, at any depth, may be among them
            return Defaults(DeclaredNode(unread=Unread()))
        new_names = {old: text_of(new) or "" for old, new in self._named(renamed).items()}
        return Defaults(top, frozenset(self._named(deprecated)), new_names)

    def _named(self, table: Table) -> dict[str, Value]:
        held = {key: self._machine.read(table, key) for key in table.entries if isinstance(key, str)}
        return {key: value for key, value in held.items() if value is not MISSING}

    def _section(self, node: Instance, depth: int) -> DeclaredNode:
        unread = self._why_unread(node)
        entries = self._named(entries_of(node))
        keys = {key: self._default(value, unread or Unread(), depth + 1) for key, value in entries.items()}
        flags = options_of(self._machine.read(node.attributes, CfgNode.NEW_ALLOWED))
        return DeclaredNode(keys, allows_new=any(flag is not False for flag in flags), unread=unread)

    def _why_unread(self, node: Instance) -> Unread | None:
        # `setattr(node, computed_name, value)` leaves its gap among the attributes.
        if not entries_of(node).gap and not node.attributes.gap:
            return None
        packages = options_of(self._machine.read(node.attributes, CHANGED_BY))
        return Unread(text_of(packages[-1]) or "") if packages else Unread()

    def _default(self, value: Value, unread: Unread, depth: int) -> DeclaredNode | DeclaredValue:
        options = options_of(value)
        if len(options) == 1 and is_node(options[0]) and depth < _MAX_DEPTH:
            return self._section(options[0], depth)
        types = [_plain_type(option) for option in options]
        if None not in types:
            return DeclaredValue(frozenset(filter(None, types)) if self._checks_types else None)
        # It may be a node, or anything else.
        packages = [package_behind(option) for option in options if is_outside(option)]
        return DeclaredNode(unread=Unread(packages[0]) if packages else unread)


def _plain_type(value: Value) -> type | None:
    if isinstance(value, List):
        return list
    if value is None or isinstance(value, bool | int | float | str | tuple):
        return type(value)
    return None
