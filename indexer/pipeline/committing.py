"""Keeps the lockfile in step with git: in the commit, out of a merge's way, and whole."""

import contextlib
import os

from indexer.lock.index import Index
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import ancestors, relative, repository_root
from indexer.workspace.git import SUBMODULE, NoRepositoryError, ask, git, names

_MERGE_MARKS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


class StaleInMergeError(ZooIndexError):
    pass


def is_left_out(lock: str) -> bool:
    """Whether git would commit without the lockfile, although it has not been told to ignore it."""
    directory, name = os.path.split(lock)
    if not repository_root(directory):
        return False
    return bool(git(directory, "ls-files", "--others", "--exclude-standard", "--", f":(literal){name}"))


def must_be_staged(lock: str) -> bool:
    """Whether a merge is under way, whose abort would fail on an unstaged rewrite of the lockfile, or leave it behind.

    Raises where it would fail and staging is not safe either, so that the file is left alone.
    """
    directory, name = os.path.split(lock)
    if not repository_root(directory) or not os.path.exists(lock):
        return False
    git_directory = os.fsdecode(git(directory, "rev-parse", "--absolute-git-dir")).removesuffix("\n")
    marks = [path for mark in _MERGE_MARKS if os.path.exists(path := f"{git_directory}/{mark}")]
    # While `git merge` runs its own hook there is no mark yet, only a variable for each head.
    if not marks and not any(variable.startswith("GITHEAD_") for variable in os.environ):
        return False
    is_changed = ask(directory, "diff", "--cached", "--quiet", "--no-ext-diff", "--", f":(literal){name}") is None
    if not is_changed and not git(directory, "ls-files", "--", f":(literal){name}"):
        return False
    # `git commit -a` drops its index if a hook fails. And pre-commit may be holding back an unstaged edit of the
    # file, which it could not put back over a staged rewrite: it would then restore none of the others.
    has_passing_index = os.environ.get("GIT_INDEX_FILE", "").endswith(".lock")
    was_touched = any(os.stat(lock).st_mtime_ns > os.stat(mark).st_mtime_ns for mark in marks)
    is_safe = not has_passing_index and not (was_touched and "PRE_COMMIT" in os.environ)
    if is_changed and not is_safe:
        problem = f"{relative(lock)} is stale, and rewriting it now would keep git from aborting the merge"
        raise StaleInMergeError(f"{problem}; run `zoo-index build`, add it, and commit again")
    return is_safe


def stage(lock: str) -> None:
    directory, name = os.path.split(lock)
    git(directory, "add", "--force", "--", f":(literal){name}")


def refuse_to_drop_a_submodule(lock: str) -> None:
    """A submodule that is not checked out has not lost its registrations, and nor may the lockfile."""
    try:
        index = Index.open(lock)
        files = {index.location(entry.file) for entry in index.own if entry.file and not index.build.package}
    except ZooIndexError:
        return
    gone = [file for file in files if file and not os.path.exists(file)]
    for submodule in _empty_submodules(gone):
        problem = f"{relative(lock)} has registrations from the submodule {relative(submodule)}"
        advice = f"run `git submodule update --init {relative(submodule)}`, or delete the lockfile to drop them"
        raise ZooIndexError(f"{problem}, which is not checked out; {advice}")


def _empty_submodules(files: list[str]) -> list[str]:
    """The submodules, known to git and not checked out, in which any of these files would lie."""
    places = {place for file in files for place in ancestors(file)}
    found: list[str] = []
    for top in {repository_root(file) for file in files}:
        with contextlib.suppress(NoRepositoryError):
            rows = names(git(top, "ls-files", "-z", "--stage")) if top else []
            found += (f"{top}/" + row.partition("\t")[2] for row in rows if row.startswith(SUBMODULE))
    return sorted(path for path in found if path in places and not os.path.exists(f"{path}/.git"))
