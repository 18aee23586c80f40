"""The variables of a module, which note who asks for them. An edit to one that nobody read can keep the last result."""

from collections.abc import Hashable, Iterator
from typing import Any

from indexer.workspace.notes import RunNotes


class WatchedNames(dict[Hashable, Any]):
    """A dict that notes each key that is looked up, and that all were if it is gone through.

    Code that wants only classes, functions and other objects goes through `Table.objects`, which notes nothing.
    """

    __slots__ = ("_notes", "_path")

    def __init__(self, path: str, notes: RunNotes) -> None:
        self._path = path
        self._notes = notes

    def get(self, key: Hashable, default: Any = None) -> Any:
        self._notes.names.add(key)
        return dict.get(self, key, default)

    def __getitem__(self, key: Hashable) -> Any:
        self._notes.names.add(key)
        return dict.__getitem__(self, key)

    def __contains__(self, key: object) -> bool:
        self._notes.names.add(key)
        return dict.__contains__(self, key)

    def __iter__(self) -> Iterator[Hashable]:
        self._notes.listed.add(self._path)
        return dict.__iter__(self)

    def keys(self) -> Any:
        self._notes.listed.add(self._path)
        return dict.keys(self)

    def values(self) -> Any:
        self._notes.listed.add(self._path)
        return dict.values(self)

    def items(self) -> Any:
        self._notes.listed.add(self._path)
        return dict.items(self)

    def copy(self) -> "WatchedNames":
        copied = WatchedNames(self._path, self._notes)
        copied.update(dict.items(self))
        return copied
