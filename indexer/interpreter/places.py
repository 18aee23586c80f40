"""Converts between the paths of the tree's snapshot and the paths that the code sees, as in `__file__`."""

import posixpath
from functools import lru_cache
from pathlib import PurePosixPath

from indexer.interpreter.values import DISK, WORKING_DIRECTORY, Value
from indexer.plumbing.paths import ancestors
from indexer.workspace.library import Library

_normalized = lru_cache(maxsize=1024)(posixpath.normpath)
"""Each import goes through the same few entries of `sys.path` and `__path__`."""


@lru_cache(maxsize=4096)
def as_value(path: str) -> str:
    """Return a path of the snapshot as the code sees it. One that starts with a drive gets a slash before that."""
    return DISK + posixpath.join("/", path)


def in_snapshot(library: Library, value: Value, near: str = "") -> str | None:
    """Return the path of the snapshot that a value stands for, or None if it stands for none.

    We do not know the working directory. So a relative path, as in `sys.path.append("src")`, is looked for in the
    directory of the file `near`, and then in each one above it.
    """
    if not isinstance(value, (str, PurePosixPath)):
        return None
    text: str = _normalized(value)
    if text.startswith(f"{DISK}/"):
        path = text.removeprefix(DISK)
        has_drive = not library.tree.home.startswith("/")
        return path.removeprefix("/") if has_drive else path

    is_relative = text.startswith(WORKING_DIRECTORY) or not text.startswith("/")
    if not near or not is_relative:
        return None
    relative = text.removeprefix(WORKING_DIRECTORY).lstrip("/")
    directories = ancestors(posixpath.dirname(near))
    candidates = [posixpath.normpath(f"{directory}/{relative}") for directory in directories]
    for candidate in candidates:
        if candidate in library.entries:
            return candidate
    return candidates[0]
