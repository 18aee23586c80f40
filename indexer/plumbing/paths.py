"""Paths as the project spells them: absolute and POSIX inside, relative where people read them."""

import os
from collections.abc import Iterator


def absolute(path: "str | os.PathLike[str]", start: str = "") -> str:
    return os.path.abspath(os.path.join(start, path)).replace(os.sep, "/")


def relative(path: str, start: str = ".") -> str:
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path


def is_within(path: str, directory: str) -> bool:
    return path == directory or path.startswith(directory.rstrip("/") + "/")


def ancestors(directory: str) -> Iterator[str]:
    """The directory itself, then each one above it."""
    yield directory
    while (parent := os.path.dirname(directory)) != directory:
        yield parent
        directory = parent


def repository_root(directory: str) -> str | None:
    return next((place for place in ancestors(directory) if os.path.exists(f"{place}/.git")), None)


def upward(name: str) -> Iterator[str]:
    """Files of this name from the working directory up to the root of its repository."""
    start = absolute(".")
    top = repository_root(start)
    for directory in ancestors(start):
        if os.path.isfile(path := os.path.join(directory, name)):
            yield absolute(path)
        if directory == top:
            return
