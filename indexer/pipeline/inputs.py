"""Reads the configs that lie outside a tree's snapshot, and remembers them so that a kept result can be trusted."""

import os
from collections.abc import Mapping

from indexer.configs.tree import ConfigError, read_disk
from indexer.workspace.cache import digest
from indexer.workspace.tree import Tree


class Inputs:
    def __init__(self, tree: Tree, texts: Mapping[str, bytes] | None = None) -> None:
        """`texts` stand for the files on disk."""
        self.texts = dict(texts or {})
        self.seen: dict[str, str] = {}
        """A digest of each file that was read, and with a closing slash, of each directory that was listed."""
        self._tree = tree

    def read(self, path: str) -> bytes | None:
        if path in self.texts:
            return self.texts[path]
        if path in self._tree.contents and path not in self._tree.problems:
            return self._tree.contents[path]
        self.seen[path] = "unreadable"
        data = read_disk(path)
        self.seen[path] = _mark(data)
        return data

    def listing(self, directory: str) -> list[str]:
        names = _names(directory)
        self.seen[directory + "/"] = _mark(ascii(names).encode())
        return names


def are_unchanged(seen: Mapping[str, str]) -> bool:
    try:
        now = (ascii(_names(path)).encode() if path.endswith("/") else read_disk(path) for path in seen)
        return all(_mark(data) == mark for data, mark in zip(now, seen.values(), strict=True))
    except ConfigError:
        return False


def _mark(data: bytes | None) -> str:
    return "" if data is None else digest(data).hex()


def _names(directory: str) -> list[str]:
    try:
        return sorted(os.listdir(directory))
    except OSError:
        return []
