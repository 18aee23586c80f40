"""Asks git about a repository, the same way inside a hook and out."""

import os
import subprocess
from collections.abc import Mapping

from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, named_work_tree, relative, repository_root

SUBMODULE, LINK = "160000", "120000"
"""The modes by which git lists them."""

_LOCAL = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


class GitError(ZooIndexError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class NoRepositoryError(GitError):
    """git is not installed, or `.git` leads nowhere, as in a tree that was copied."""


def git(directory: str, *args: str, feed: bytes = b"") -> bytes:
    # A repository's own settings may name a monitor program, and nothing from an indexed tree is run.
    command = ["git", "-c", "core.fsmonitor=false", *args]
    try:
        done = subprocess.run(command, cwd=directory, env=_environment(directory), input=feed, capture_output=True)
    except OSError as error:
        raise NoRepositoryError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        said = "\n  ".join(line.strip() for line in done.stderr.decode(errors="replace").split("\n") if line.strip())
        kind = NoRepositoryError if "not a git repository" in said else GitError
        raise kind(f"git {args[0]} failed: {said}", done.returncode)
    return done.stdout


def ask(directory: str, *args: str) -> bytes | None:
    """For commands that say no by exiting with 1, which gives None. Any other failure is raised."""
    try:
        return git(directory, *args)
    except GitError as error:
        if error.status == 1:
            return None
        raise


def _environment(directory: str) -> dict[str, str]:
    """The variables that locate a repository are about one only, and must not follow us into a submodule."""
    environment = {name: value for name, value in os.environ.items() if name not in _LOCAL} | {"LC_ALL": "C"}
    environment.pop("GIT_LITERAL_PATHSPECS", None)  # which editors set, and which changes how our arguments are read
    top = repository_root(directory)
    if top and top == named_work_tree():
        environment |= {"GIT_DIR": absolute(os.environ["GIT_DIR"]), "GIT_WORK_TREE": top}
    # `git commit -a` gives its hooks an index of their own.
    if (index := os.environ.get("GIT_INDEX_FILE")) and top == repository_root(absolute(".")):
        environment["GIT_INDEX_FILE"] = absolute(index, top or "")
    return environment


def names(output: bytes) -> list[str]:
    """The entries of a listing that git wrote with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def read_blobs(directory: str, blobs: Mapping[str, str]) -> dict[str, bytes]:
    """The bytes of each path, given the name of its blob."""
    output = git(directory, "cat-file", "--batch", feed="".join(f"{blob}\n" for blob in blobs.values()).encode())
    contents, at = {}, 0
    for path in blobs:
        start = output.index(b"\n", at) + 1
        if not (size := output[at:start].split()[-1]).isdigit():
            raise GitError(f"this clone lacks the contents of {relative(path)}; fetch the whole commit")
        contents[path], at = output[start : start + int(size)], start + int(size) + 1
    return contents
