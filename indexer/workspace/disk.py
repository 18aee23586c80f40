"""Says which files on disk a command may read: all of them, or with `--tracked` those that a fresh clone would have.

The tree's snapshot obeys `--tracked` by itself. This is for whatever else is read: settings, baselines, profiles,
upstream lockfiles, and the bases of configs.
"""

import os
from collections.abc import Iterable

from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, ancestors, is_within, real, relative, repository_root
from indexer.workspace import git


class Disk:
    """The file system as it is."""

    def hides(self, path: str) -> bool:
        """Return whether something is at `path` that must be treated as absent."""
        return False

    def admit_installed(self, directories: Iterable[str]) -> None:
        """Let directories of installed packages be read, although git tracks nothing in them."""

    def exists(self, path: str) -> bool:
        return os.path.exists(path) and not self.hides(path)

    def is_link(self, path: str) -> bool:
        return os.path.islink(path)

    def listing(self, directory: str) -> list[str]:
        """Return the names in a directory, sorted. One that cannot be listed is empty."""
        try:
            return sorted(os.listdir(directory))
        except OSError:
            return []

    def require_tracked(self, path: str, description: str) -> None:
        """Refuse a file that the user named, if it is here and a clone would lack it."""
        if self.hides(path):
            problem = f"{description} {relative(path)} is not tracked by git, so a clone would lack it"
            raise ZooIndexError(f"{problem}; run `git add {relative(path)}`")


WHOLE_DISK = Disk()


class TrackedDisk(Disk):
    """The file system without the untracked files of the repositories around `starts`."""

    def __init__(self, starts: Iterable[str]) -> None:
        self._repositories = {top for top in map(repository_root, starts) if top}
        self._installed: list[str] = []
        self._tracked: set[str] = set()
        """Each file in git's index, and each directory above one."""
        for top in self._repositories:
            self._add_repository(top)

    def _add_repository(self, top: str) -> None:
        self._tracked.update(ancestors(top))
        for name, mode in git.index_modes(top).items():
            path = f"{top}/{name}"
            if mode == git.SUBMODULE and os.path.exists(f"{path}/.git"):
                self._add_repository(path)
            while path not in self._tracked:
                self._tracked.add(path)
                path = os.path.dirname(path)

    def admit_installed(self, directories: Iterable[str]) -> None:
        # An editable install of the project puts its own source on the import path. That stays subject to git.
        self._installed += [directory for directory in directories if directory not in self._tracked]

    def hides(self, path: str) -> bool:
        if not self._is_subject_to_git(path) or not os.path.exists(path):
            return False
        path = absolute(path)
        nearest = next((place for place in ancestors(path) if place in self._tracked), path)
        if os.path.islink(nearest):  # a clone has the link, but perhaps not what it leads to
            return self.hides(real(nearest) + path[len(nearest) :])
        return nearest != path

    def listing(self, directory: str) -> list[str]:
        names = super().listing(directory)
        return [name for name in names if not self.hides(f"{directory.rstrip('/')}/{name}")]

    def _is_subject_to_git(self, path: str) -> bool:
        if any(is_within(path, directory) for directory in self._installed):
            return False
        return any(is_within(path, top) for top in self._repositories)


def open_disk(roots: Iterable[str] = (), *, tracked: bool) -> Disk:
    """Return the files that a command may read, in the working directory's repository and in those of `roots`."""
    if not tracked:
        return WHOLE_DISK
    return TrackedDisk([absolute("."), *roots])
