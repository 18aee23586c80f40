"""Keeps the lockfile in step with git: in the commit, out of a merge's way, and whole."""

import contextlib
import os

from indexer.lock.index import Index
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import is_within, relative, repository_root
from indexer.workspace.git import SUBMODULE, NoRepositoryError, ask, git, index_modes

_MERGE_MARKS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


class StaleInMergeError(ZooIndexError):
    """The lockfile is stale in the middle of a merge, and only the user can safely refresh it."""


def is_left_out(lock: str) -> bool:
    """Return whether git would commit without the lockfile, although it has not been told to ignore it."""
    directory = os.path.dirname(lock)
    if not repository_root(directory):
        return False
    return bool(git(directory, "ls-files", "--others", "--exclude-standard", "--", _pathspec(lock)))


def stage(lock: str) -> None:
    git(os.path.dirname(lock), "add", "--force", "--", _pathspec(lock))


def must_be_staged(lock: str) -> bool:
    """Return whether a rewrite of the lockfile must be staged, because a merge is under way.

    `git merge --abort` fails on an unstaged change of a merged file, and leaves one of any other file behind.
    Raises StaleInMergeError where it would fail and staging is not safe either, so that the file is left alone.
    """
    directory = os.path.dirname(lock)
    if not repository_root(directory) or not os.path.exists(lock):
        return False
    marks = _merge_marks(directory)
    # While `git merge` runs its own hook there is no mark yet, only a variable for each head.
    if not marks and not any(variable.startswith("GITHEAD_") for variable in os.environ):
        return False
    is_merged = ask(directory, "diff", "--cached", "--quiet", "--no-ext-diff", "--", _pathspec(lock)) is None
    if not is_merged and not git(directory, "ls-files", "--", _pathspec(lock)):
        return False

    if _is_safe_to_stage(lock, marks):
        return True
    if is_merged:
        problem = f"{relative(lock)} is stale, and rewriting it now would keep git from aborting the merge"
        raise StaleInMergeError(f"{problem}; run `zoo-index build`, add it, and commit again")
    return False


def _merge_marks(directory: str) -> list[str]:
    """Return the files by which git knows that a merge, a cherry-pick or a revert is under way."""
    git_directory = os.fsdecode(git(directory, "rev-parse", "--absolute-git-dir")).removesuffix("\n")
    paths = [f"{git_directory}/{mark}" for mark in _MERGE_MARKS]
    return [path for path in paths if os.path.exists(path)]


def _is_safe_to_stage(lock: str, marks: list[str]) -> bool:
    # `git commit -a` has an index of its own, which it drops if a hook fails.
    if os.environ.get("GIT_INDEX_FILE", "").endswith(".lock"):
        return False
    # pre-commit may be holding back an unstaged edit of the file. It could not put that back over a staged rewrite,
    # and would then restore none of the user's other edits.
    was_touched = any(os.stat(lock).st_mtime_ns > os.stat(mark).st_mtime_ns for mark in marks)
    return not (was_touched and "PRE_COMMIT" in os.environ)


def _pathspec(lock: str) -> str:
    return f":(literal){os.path.basename(lock)}"


def refuse_to_drop_a_submodule(lock: str) -> None:
    """Raise ZooIndexError if the lockfile has registrations from a submodule that is not checked out.

    The submodule has not lost them, and nor may the lockfile.
    """
    submodules = _empty_submodules_around(_missing_files(lock))
    if submodules:
        submodule = relative(submodules[0])
        problem = f"{relative(lock)} has registrations from the submodule {submodule}, which is not checked out"
        advice = f"run `git submodule update --init {submodule}`, or delete the lockfile to drop them"
        raise ZooIndexError(f"{problem}; {advice}")


def _missing_files(lock: str) -> list[str]:
    """Return the files that the lockfile has registrations from, and that are not on the disk."""
    try:
        index = Index.open(lock)
        if index.build.package:
            return []
        files = {index.location(entry.file) for entry in index.own if entry.file}
    except ZooIndexError:
        return []
    return [file for file in files if file and not os.path.exists(file)]


def _empty_submodules_around(files: list[str]) -> list[str]:
    """Return the submodules, known to git and not checked out, in which any of these files would lie."""
    submodules = []
    for top in filter(None, set(map(repository_root, files))):
        with contextlib.suppress(NoRepositoryError):
            submodules += [f"{top}/{name}" for name, mode in index_modes(top).items() if mode == SUBMODULE]
    empty = []
    for submodule in sorted(submodules):
        if not os.path.exists(f"{submodule}/.git") and any(is_within(file, submodule) for file in files):
            empty.append(submodule)
    return empty
