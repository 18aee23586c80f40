"""Asks git about a repository, the same way inside a hook and out."""

import os
import subprocess

from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, repository_root

_LOCAL = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


class GitError(ZooIndexError):
    pass


def git(directory: str, *args: str, feed: bytes = b"") -> bytes:
    environment = {name: value for name, value in os.environ.items() if name not in _LOCAL}
    # `git commit -a` gives its hooks an index of their own. It is only about the repository being committed to.
    if (index := os.environ.get("GIT_INDEX_FILE")) and repository_root(directory) == repository_root(absolute(".")):
        environment["GIT_INDEX_FILE"] = absolute(index, repository_root(directory) or "")
    # A repository's own settings may name a monitor program, and nothing from an indexed tree is run.
    command = ["git", "-c", "core.fsmonitor=false", *args]
    try:
        done = subprocess.run(command, cwd=directory, env=environment, input=feed, capture_output=True)
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        raise GitError(f"git {args[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def names(output: bytes) -> list[str]:
    """The entries of a listing that git wrote with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]
