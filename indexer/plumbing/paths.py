"""Paths as the project spells them: absolute and POSIX inside, relative where people read them."""

import functools
import os
from collections.abc import Iterator


def absolute(path: "str | os.PathLike[str]", start: str = "") -> str:
    whole = os.path.abspath(os.path.join(start, path)).replace(os.sep, "/")
    return whole if os.path.isabs(start) else _as_working_directory_is_spelt(whole)


def _as_working_directory_is_spelt(path: str) -> str:
    """A shell's `$PWD` may lead through a link, while our own paths start from the real working directory."""
    here = os.getcwd().replace(os.sep, "/")
    if not is_within(path, here):
        for place in ancestors(path):
            if is_within(here, real := os.path.realpath(place).replace(os.sep, "/")):
                return path if real == place else real.rstrip("/") + path[len(place) :] or "/"
    return path


def relative(path: str, start: str = ".") -> str:
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path


def is_within(path: str, directory: str) -> bool:
    return path == directory or path.startswith(directory.rstrip("/") + "/")


def ancestors(directory: str) -> Iterator[str]:
    """The directory itself, then each one above it."""
    return iter(_ancestors(directory))


@functools.lru_cache(maxsize=4096)
def _ancestors(directory: str) -> tuple[str, ...]:
    found = [directory]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return tuple(found)


def repository_root(directory: str) -> str | None:
    named = named_work_tree()
    return next((place for place in ancestors(directory) if place == named or _has_git(place)), None)


def named_work_tree() -> str | None:
    """The top of the repository that `GIT_DIR` names, where no `.git` need mark it."""
    if not os.environ.get("GIT_DIR"):
        return None
    if top := os.environ.get("GIT_WORK_TREE"):
        return absolute(os.path.realpath(top))
    # git sets GIT_DIR alone for the hooks of a linked worktree, whose `.git` says more.
    return None if any(map(_has_git, ancestors(absolute(".")))) else absolute(".")


def _has_git(directory: str) -> bool:
    return os.path.exists(f"{directory}/.git")


def upward(name: str) -> Iterator[str]:
    """Files of this name from the working directory up to the root of its repository."""
    start = absolute(".")
    top = repository_root(start)
    for directory in ancestors(start):
        if os.path.isfile(path := os.path.join(directory, name)):
            yield absolute(path)
        if directory == top:
            return
