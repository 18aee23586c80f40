"""The files that one run can read, in the tree and installed: which there are, and their bytes."""

import os
from collections.abc import Iterable, Sequence
from posixpath import basename, dirname, split

from indexer.plumbing.paths import is_within
from indexer.workspace.environment import Environment, Listings, Located
from indexer.workspace.tree import Tree, read_installed


class ReadableFiles:
    """The part of a `Library` that knows nothing of what the files say."""

    def __init__(self, tree: Tree, environment: Environment) -> None:
        self.tree = tree
        self.environment = environment
        self.entries = _directory_entries(tree.paths)
        """The names in each directory."""

        # A kept result is good for as long as these two would come out the same.
        self.located: dict[str, Located | None] = {}
        """Each module that was looked for in the environment."""
        self.installed: dict[str, bytes] = {}
        """The files of the environment that were read."""

        self._listings: Listings = {}
        self._listed_installed: set[str] = set()

    def exists(self, path: str) -> bool:
        return basename(path) in self.entries.get(dirname(path), ())

    def lists(self, path: str) -> bool:
        """Return whether a path lies under the roots, where we know which files there are."""
        return any(is_within(path, root) for root in self.tree.roots)

    def knows_files_at(self, path: str) -> bool:
        """Return whether `entries` is complete at a path: in the tree, or where `list_installed` has been."""
        return self.lists(path) or any(is_within(path, directory) for directory in self._listed_installed)

    def list_installed(self, directory: str) -> None:
        """Add the files below a directory to `entries`, if it lies in an installed package.

        A library may import whatever it finds in a folder of its own, as in `for name in os.listdir(here): ...`.
        """
        if self.knows_files_at(directory) or not self._is_in_located_package(directory):
            return
        self._listed_installed.add(directory)
        pending = [directory]
        while pending:
            folder = pending.pop()
            for name in filter(None, os.fsdecode(self.content(f"{folder}/")).split("\0")):
                self.entries.setdefault(folder, set()).add(name.removesuffix("/"))
                if name.endswith("/"):
                    pending.append(f"{folder}/{name[:-1]}")
        if directory in self.entries:
            self.entries.setdefault(dirname(directory), set()).add(basename(directory))

    def _is_in_located_package(self, path: str) -> bool:
        for found in self.located.values():
            if found and any(is_within(path, directory) for directory in found.directories):
                return True
        return False

    def locate(self, module: str) -> Located | None:
        """Return where the environment has a module."""
        if module not in self.located:
            self.located[module] = self.environment.locate(module, self._listings) if self.environment else None
        return self.located[module]

    def content(self, path: str) -> bytes:
        """Return the bytes of a file of the tree, or of the environment."""
        if path in self.tree.contents:
            return self.tree.contents[path]
        if path not in self.installed:
            self.installed[path] = read_installed(path)
        return self.installed[path]

    def holds(self, path: str, text: str) -> bool:
        """Return whether a file has some text. Unlike `content`, this lets a result outlive an edit of the file."""
        if path in self.tree.contents:
            return self.tree.contents.holds(path, text)
        return text.encode(errors="replace") in self.content(path)

    def each_holding(self, text: str, paths: Sequence[str]) -> list[str]:
        """Return those of some files that have a text, the tree's first. For many, this is quicker than `holds`."""
        contents = self.tree.contents
        found = list(contents.each_holding(text, filter(contents.__contains__, paths)))
        return found + [path for path in paths if path not in contents and self.holds(path, text)]

    def content_for_positions(self, path: str) -> bytes:
        """Return a file's bytes, only to refine what `span` gave. A result may then outlive an edit."""
        contents = self.tree.contents
        return contents.as_saved(path, is_noted=False) if path in contents else self.content(path)


def _directory_entries(paths: Iterable[str]) -> dict[str, set[str]]:
    """Return the names in each directory above any of the files."""
    entries: dict[str, set[str]] = {}
    for path in paths:
        directory, name = split(path)
        while directory not in entries:
            entries[directory] = {name}
            directory, name = split(directory)
        entries[directory].add(name)
    return entries
