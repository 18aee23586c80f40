"""Paths as the project spells them: absolute and POSIX inside, relative where people read them."""

import functools
import os
from collections.abc import Iterator


def absolute(path: "str | os.PathLike[str]", start: str = "") -> str:
    """Return a path made absolute, from `start` or else from the working directory."""
    whole = _spelt(os.path.abspath(os.path.join(start, path)))
    return whole if os.path.isabs(start) else _through_real_working_directory(whole)


def is_absolute(written: str) -> bool:
    """Tell whether a path in a script or a config starts from a root or a drive. The answer is the same on any host."""
    return written.startswith("/") or (written[:1].isalpha() and written[1:3] == ":/")


def real(path: str) -> str:
    """Return a path with every link in it resolved."""
    return _spelt(os.path.realpath(path))


def _spelt(native: str) -> str:
    """Return an absolute path with `/` between its parts. Windows gives a drive's letter in either case."""
    drive, rest = os.path.splitdrive(native)
    if drive.endswith(":"):
        drive = drive.upper()
    return (drive + rest).replace(os.sep, "/")


def _through_real_working_directory(path: str) -> str:
    """Return a path with any link to the working directory, or to one above it, resolved.

    A shell's `$PWD/zoo` may lead through a link, while `./zoo` does not. One file must not get two spellings.
    """
    here = _spelt(os.getcwd())
    if is_within(path, here):
        return path
    for directory in ancestors(path):
        resolved = real(directory)
        if not is_within(here, resolved):
            continue
        if resolved == directory:
            return path
        respelt = resolved.rstrip("/") + path[len(directory.rstrip("/")) :]
        return respelt or "/"
    return path


def relative(path: str, start: str = ".") -> str:
    """Return a path as it is reached from `start`."""
    if start.startswith("/") and path.startswith(f"{start}/") and "/." not in path and "//" not in path:
        return path[len(start) + 1 :].rstrip("/") or "."  # the usual case, and `relpath` is slow
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path


def is_within(path: str, directory: str) -> bool:
    """Return whether a path is the directory or lies below it."""
    return path == directory or path.startswith(directory.rstrip("/") + "/")


def ancestors(directory: str) -> Iterator[str]:
    """Yield the directory itself, then each one above it."""
    return iter(_ancestors(directory))


@functools.lru_cache(maxsize=4096)
def _ancestors(directory: str) -> tuple[str, ...]:
    found = [directory]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return tuple(found)


def repository_root(directory: str) -> str | None:
    """Return the top of the nearest git repository around a directory, without running git."""
    named = named_work_tree()
    for place in ancestors(directory):
        if place == named or _has_git(place):
            return place
    return None


def named_work_tree() -> str | None:
    """Return the top of the repository that `GIT_DIR` names, where no `.git` need mark it."""
    if not os.environ.get("GIT_DIR"):
        return None
    if top := os.environ.get("GIT_WORK_TREE"):
        return real(top)
    # git sets GIT_DIR alone for the hooks of a linked worktree, whose `.git` says more.
    here = absolute(".")
    return None if any(map(_has_git, ancestors(here))) else here


def _has_git(directory: str) -> bool:
    return os.path.exists(f"{directory}/.git")


def upward(name: str) -> Iterator[str]:
    """Yield the files of this name from the working directory up to the top of its repository."""
    start = absolute(".")
    top = repository_root(start)
    for directory in ancestors(start):
        path = os.path.join(directory, name)
        if os.path.isfile(path):
            yield absolute(path)
        if directory == top:
            return
