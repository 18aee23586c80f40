"""Lists the files under a root: as git would where there is a repository, and otherwise from the disk."""

import contextlib
import fnmatch
import os
from collections.abc import Sequence
from typing import NamedTuple

from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import ancestors, is_within, real, relative, repository_root
from indexer.workspace import git
from indexer.workspace.disk import Disk, TrackedDisk

_NEVER_SOURCE = {"__pycache__", "node_modules", "site-packages"}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


@dataclass(frozen=True)
class SparseFile:
    """A file that a sparse checkout keeps off the disk. It is still part of the commit, and git's index has it."""

    repository: str
    blob: str
    is_link: bool


FileListing = dict[str, SparseFile | None]
"""The path of each file, with None for one that is on the disk."""


class _GitRow(NamedTuple):
    """One line of `git ls-files --stage -t`. An untracked file has only a name."""

    name: str
    mode: str = ""
    blob: str = ""
    is_sparse: bool = False


def list_root(root: str, disk: Disk) -> FileListing:
    """Return the files under a root, which may itself be a file."""
    tracked_only = isinstance(disk, TrackedDisk)
    if not os.path.exists(root):
        if sparse := _list_sparse_root(root):
            return sparse
        raise ZooIndexError(f"{relative(root)} does not exist; name the directory that holds the zoo's source")
    if not os.path.isdir(root):
        return {root: None} if os.path.isfile(root) and not disk.hides(root) else {}

    # An installed package is no part of a repository that it happens to lie in.
    if repository_root(real(root)) and "/site-packages/" not in root:
        try:
            listing = _list_by_git(root, tracked_only=tracked_only, is_root=True)
            # A root in which git sees nothing was named on purpose. Under --tracked, that holds only if it is ignored.
            if listing or (tracked_only and not git.ask(root, "check-ignore", ".")):
                return listing
        except git.NoRepositoryError:
            if tracked_only:
                raise
    return _list_by_walking(root)


def is_excluded(path: str, patterns: Sequence[str]) -> bool:
    """Return whether a relative path, or a directory above it, fits one of the `exclude` setting's patterns."""
    for pattern in patterns:
        for glob in _globs_of(pattern):
            if fnmatch.fnmatchcase(path, glob) or fnmatch.fnmatchcase(path, f"{glob}/*"):
                return True
    return False


def _globs_of(pattern: str) -> list[str]:
    """Return what `fnmatch` needs for a pattern. As in `.gitignore`, one without a slash matches at any depth."""
    pattern = pattern.replace("\\", "/").removeprefix("./").rstrip("/")
    is_at_any_depth = "/" not in pattern or pattern.startswith("**/")
    glob = pattern.removeprefix("**/").lstrip("/")
    return [glob, f"*/{glob}"] if is_at_any_depth else [glob]


def _list_sparse_root(root: str) -> FileListing:
    """Return the files of a root that lies wholly outside a sparse checkout."""
    parent = next(place for place in ancestors(root) if os.path.isdir(place))
    if not repository_root(parent):
        return {}
    with contextlib.suppress(git.NoRepositoryError):
        listing = _list_by_git(parent, tracked_only=True)
        return {path: sparse for path, sparse in listing.items() if sparse and is_within(path, root)}
    return {}


def _list_by_git(directory: str, *, tracked_only: bool, is_root: bool = False) -> FileListing:
    """Return the files that git sees in a directory, and in the submodules and repositories inside it."""
    skipped_folders = {"": False}

    def is_skipped(folder: str) -> bool:
        if folder not in skipped_folders:
            parent = folder.rpartition("/")[0]
            skipped_folders[folder] = is_skipped(parent) or _is_foreign(f"{directory}/{folder}")
        return skipped_folders[folder]

    listing: FileListing = {}
    for row in _git_rows(directory, tracked_only):
        # git lists an untracked repository as one name, with a closing slash.
        if row.mode == git.SUBMODULE or row.name.endswith("/"):
            folder = row.name.rstrip("/")
            if is_root and not folder.strip("./"):
                advice = "run `git submodule update --init`"
                raise ZooIndexError(f"{relative(directory)} is an empty submodule; {advice}")
            if not is_skipped(folder) and os.path.exists(f"{directory}/{folder}/.git"):
                listing |= _list_by_git(f"{directory}/{folder}", tracked_only=tracked_only)
        elif not is_skipped(row.name.rpartition("/")[0]):
            path = f"{directory}/{row.name}"
            if row.is_sparse and not os.path.lexists(path):
                listing[path] = SparseFile(directory, row.blob, is_link=row.mode == git.LINK)
            else:
                listing[path] = None
    return listing


def _git_rows(directory: str, tracked_only: bool) -> list[_GitRow]:
    options = ["-z", "--stage", "-t", "--cached"]
    if not tracked_only:
        options += ["--others", "--exclude-standard"]
    rows = []
    for line in git.names(git.git(directory, "ls-files", *options)):
        if line.startswith("? "):
            rows.append(_GitRow(line[2:]))
        else:
            details, _, name = line.partition("\t")
            status, mode, blob, _ = details.split(" ")
            rows.append(_GitRow(name, mode, blob, status == "S"))
    return rows


def _list_by_walking(root: str) -> FileListing:
    def refuse(error: OSError) -> None:
        raise ZooIndexError(f"cannot list {relative(error.filename)}: {error.strerror}")

    listing: FileListing = {}
    for directory, folders, files in os.walk(root, onerror=refuse):
        directory = directory.replace(os.sep, "/").rstrip("/")
        folders[:] = [name for name in folders if not _is_foreign(f"{directory}/{name}")]
        for name in files:
            listing[f"{directory}/{name}"] = None
    return listing


def _is_foreign(directory: str) -> bool:
    """Return whether a directory is no part of a zoo: it is hidden, a link, an environment or a nested worktree."""
    name = os.path.basename(directory)
    if name.startswith(".") or name in _NEVER_SOURCE or os.path.islink(directory):
        return True
    if any(os.path.exists(f"{directory}/{mark}") for mark in _ENVIRONMENT_MARKS):
        return True
    return _is_linked_worktree(directory)


def _is_linked_worktree(directory: str) -> bool:
    # Its `.git` is a file that says `gitdir: .../worktrees/NAME`. That of a submodule has `modules` there.
    if not os.path.isfile(f"{directory}/.git"):
        return False
    with open(f"{directory}/.git", "rb") as pointer:
        parts = pointer.read(4096).strip().split(b"/")
    return len(parts) > 1 and parts[-2] == b"worktrees"
