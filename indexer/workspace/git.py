"""Asks git about a repository, the same way inside a hook and out."""

import os
from collections.abc import Mapping

from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, named_work_tree, relative, repository_root

# The modes by which git lists a submodule and a symbolic link.
SUBMODULE = "160000"
LINK = "120000"

_LOCATING_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
)


class GitError(ZooIndexError):
    """git could not do what was asked. `status` is its exit status, if it ran."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class NoRepositoryError(GitError):
    """git is not installed, or `.git` leads nowhere, as in a tree that was copied."""


def git(directory: str, *args: str, feed: bytes = b"") -> bytes:
    """Run git in a directory, with `feed` as its input, and return its output."""
    # A repository's own settings may name a monitor program, and nothing from an indexed tree is run.
    command = ["git", "-c", "core.fsmonitor=false", *args]
    if os.name == "nt":  # which would first look for a git.exe in the working directory
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    import subprocess  # which a run outside a repository does without

    try:
        done = subprocess.run(command, cwd=directory, env=_variables_for(directory), input=feed, capture_output=True)
    except OSError as error:
        raise NoRepositoryError(f"cannot run git: {error.strerror}") from None
    if done.returncode == 0:
        return done.stdout

    lines = done.stderr.decode(errors="replace").split("\n")
    complaint = "\n  ".join(line.strip() for line in lines if line.strip())
    message = f"git {args[0]} failed: {complaint}"
    if "not a git repository" in complaint:
        raise NoRepositoryError(message, done.returncode)
    raise GitError(message, done.returncode)


def ask(directory: str, *args: str) -> bytes | None:
    """Run a command that says no by exiting with 1. Return its output, or None for no. Other failures are raised."""
    try:
        return git(directory, *args)
    except GitError as error:
        if error.status == 1:
            return None
        raise


def _variables_for(directory: str) -> dict[str, str]:
    """Return the environment variables with which to run git in a directory."""
    # Those that locate a repository are about one only, and must not follow us into a submodule.
    variables = {name: value for name, value in os.environ.items() if name not in _LOCATING_VARIABLES}
    variables["LC_ALL"] = "C"
    # Editors set this one, and it changes how our arguments are read.
    variables.pop("GIT_LITERAL_PATHSPECS", None)

    top = repository_root(directory)
    if top and top == named_work_tree():
        variables["GIT_DIR"] = absolute(os.environ["GIT_DIR"])
        variables["GIT_WORK_TREE"] = top
    # `git commit -a` gives its hooks an index of their own.
    index = os.environ.get("GIT_INDEX_FILE")
    if index and top == repository_root(absolute(".")):
        variables["GIT_INDEX_FILE"] = absolute(index, top or "")
    return variables


def names(output: bytes) -> list[str]:
    """Return the entries of a listing that git wrote with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def index_modes(top: str) -> dict[str, str]:
    """Return the mode of each entry in git's index, by its path from the top of the repository."""
    modes = {}
    for row in names(git(top, "ls-files", "-z", "--stage")):
        details, _, name = row.partition("\t")
        modes[name] = details.partition(" ")[0]
    return modes


def read_blobs(directory: str, blobs: Mapping[str, str]) -> dict[str, bytes]:
    """Return the bytes of each path, given the name of its blob."""
    wanted = "".join(f"{blob}\n" for blob in blobs.values())
    output = git(directory, "cat-file", "--batch", feed=wanted.encode())
    # Each answer is a line that ends in the size, then that many bytes, then a line break.
    contents = {}
    header_start = 0
    for path in blobs:
        start = output.index(b"\n", header_start) + 1
        size = output[header_start:start].split()[-1]
        if not size.isdigit():
            raise GitError(f"this clone lacks the contents of {relative(path)}; fetch the whole commit")
        end = start + int(size)
        contents[path] = output[start:end]
        header_start = end + 1
    return contents
