"""Turns a path that the code has worked out into one of the tree's snapshot, however the host spells those."""

import posixpath
from pathlib import PurePosixPath

from indexer.interpreter.values import DISK, WORKING_DIRECTORY, Value
from indexer.plumbing.paths import ancestors
from indexer.workspace.library import Library


def as_value(path: str) -> str:
    """A path of the snapshot as the code sees it. One that starts with a drive gets a slash before that."""
    return DISK + posixpath.join("/", path)


def in_snapshot(library: Library, value: Value, near: str = "") -> str | None:
    """The path that a value stands for. One from the working directory is looked for from the file `near` upward."""
    if not isinstance(value, str | PurePosixPath):
        return None
    text = posixpath.normpath(value)
    if text.startswith(f"{DISK}/"):
        path = text.removeprefix(DISK)
        has_drive = not library.tree.home.startswith("/")
        return path.removeprefix("/") if has_drive else path
    if not near or (text.startswith("/") and not text.startswith(WORKING_DIRECTORY)):
        return None
    rest = text.removeprefix(WORKING_DIRECTORY).lstrip("/")
    places = [posixpath.normpath(f"{place}/{rest}") for place in ancestors(posixpath.dirname(near))]
    return next((place for place in places if place in library.entries), places[0])
