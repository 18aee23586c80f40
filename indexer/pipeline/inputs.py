"""Reads the configs that lie outside a tree's snapshot, and remembers them so that a kept result can be trusted."""

from collections.abc import Mapping

from indexer.configs.tree import ConfigError, read_disk
from indexer.workspace.cache import digest
from indexer.workspace.disk import Disk
from indexer.workspace.tree import Tree

_ABSENT = ""
_UNREADABLE = "unreadable"


class Inputs:
    """The one way by which the checks of configs reach files and directories."""

    def __init__(self, tree: Tree, texts: Mapping[str, bytes] | None = None) -> None:
        self.texts = dict(texts or {})
        """An editor's buffers, which stand for the files on disk."""
        self.seen: dict[str, str] = {}
        """A digest of each file that was read, and with a closing slash, of each directory that was listed."""
        self._tree = tree

    def read(self, path: str) -> bytes | None:
        """Return a file's bytes, or None if it is absent. Raises ConfigError if it cannot be opened."""
        if path in self.texts:
            return self.texts[path]
        if path in self._tree.contents and path not in self._tree.problems:
            return self._tree.contents.as_saved(path)
        self.seen[path] = _UNREADABLE  # which stays if reading raises
        data = _read(self._tree.disk, path)
        self.seen[path] = _digest_of_file(data)
        return data

    def listing(self, directory: str) -> list[str]:
        """Return the names in a directory, sorted."""
        names = self._tree.disk.listing(directory)
        self.seen[directory + "/"] = _digest_of_listing(names)
        return names


def are_unchanged(seen: Mapping[str, str], disk: Disk) -> bool:
    """Return whether each file and directory that an earlier run had `seen` would be read the same now."""
    try:
        return all(_digest_now(disk, path) == before for path, before in seen.items())
    except ConfigError:
        return False


def _digest_now(disk: Disk, path: str) -> str:
    if path.endswith("/"):
        return _digest_of_listing(disk.listing(path))
    return _digest_of_file(_read(disk, path))


def _read(disk: Disk, path: str) -> bytes | None:
    return None if disk.hides(path) else read_disk(path)


def _digest_of_file(data: bytes | None) -> str:
    return _ABSENT if data is None else digest(data).hex()


def _digest_of_listing(names: list[str]) -> str:
    return digest(ascii(names).encode()).hex()
