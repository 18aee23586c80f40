"""Lists the files under the roots, as git would, and reads the ones that can matter."""

import fnmatch
import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import is_within, relative, repository_root
from indexer.workspace.git import GitError, git, names

MAX_FILE_BYTES = 2 * 2**20

_NEVER_SOURCE = {"__pycache__", "node_modules", "site-packages"}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_SUBMODULE = "160000"


@dataclass(frozen=True)
class Tree:
    """A snapshot of the roots. Paths are absolute."""

    roots: tuple[str, ...]
    home: str
    """The directory that stored paths start from."""
    paths: tuple[str, ...]
    contents: dict[str, bytes]
    """The bytes of each Python and YAML file."""
    problems: dict[str, str]
    """Why a file's bytes are missing or cut short."""
    packages_above: tuple[str, ...]
    """Directories above the roots that are packages, and so are part of module names."""


def snapshot(
    roots: Sequence[str], home: str, *, exclude: Sequence[str] = (), start: str = ".", tracked: bool = False
) -> Tree:
    """`exclude` holds glob patterns, relative to `start`."""
    paths: set[str] = set()
    for root in roots:
        paths.update(_under(root, tracked))
    if exclude:
        paths = {path for path in paths if not _excluded(relative(path, start), exclude)}
    real_roots = [os.path.realpath(root) for root in roots]
    contents, problems = {}, {}
    for path in sorted(paths):
        if not path.endswith((".py", ".yaml", ".yml")):
            continue
        try:
            mode = os.lstat(path).st_mode
            if not stat.S_ISREG(mode) and path not in roots and not _links_inside(path, real_roots):
                raise FileNotFoundError
            with open(path, "rb") as file:
                contents[path] = data = file.read(min(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES * 32))
            if len(data) > MAX_FILE_BYTES:
                problems[path] = f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB"
        except (FileNotFoundError, NotADirectoryError):
            paths.remove(path)
        except OSError as error:
            contents[path], problems[path] = b"", error.strerror or "it cannot be opened"
    above = sorted({package for root in roots for package in _packages_above(root)})
    return Tree(tuple(roots), home, tuple(sorted(paths)), contents, problems, tuple(above))


def _links_inside(path: str, real_roots: Sequence[str]) -> bool:
    target = os.path.realpath(path)
    return os.path.isfile(target) and any(is_within(target, root) for root in real_roots)


def _packages_above(root: str) -> Iterator[str]:
    top = repository_root(root)
    while root != top and (parent := os.path.dirname(root)) != root and os.path.basename(parent).isidentifier():
        if os.path.isfile(f"{parent}/__init__.py"):
            yield parent
        root = parent


def _excluded(path: str, patterns: Sequence[str]) -> bool:
    for pattern in patterns:
        pattern = pattern.replace("\\", "/").removeprefix("./").rstrip("/")
        anywhere = "/" not in pattern.removeprefix("**/") or pattern.startswith("**/")
        pattern = pattern.removeprefix("**/").lstrip("/")
        for glob in (pattern, f"*/{pattern}") if anywhere else (pattern,):
            if fnmatch.fnmatchcase(path, glob) or fnmatch.fnmatchcase(path, f"{glob}/*"):
                return True
    return False


def _under(root: str, tracked: bool) -> list[str]:
    if not os.path.exists(root):
        raise ZooIndexError(f"{relative(root)} does not exist; name the directory that holds the zoo's source")
    if not os.path.isdir(root):
        return [root] if os.path.isfile(root) else []
    if repository_root(os.path.realpath(root)):
        try:
            found = list(_listed_by_git(root, tracked, is_root=True))
            if found or (tracked and not _is_ignored(root)):
                return found
        except GitError:
            pass
    return list(_walked(root))


def _is_ignored(root: str) -> bool:
    try:
        return bool(git(root, "check-ignore", "."))
    except GitError:
        return False


def _listed_by_git(directory: str, tracked: bool, *, is_root: bool = False) -> Iterator[str]:
    others = () if tracked else ("--others", "--exclude-standard")
    entries = names(git(directory, "ls-files", "-z", "--stage", "-t", "--cached", *others))
    skipped: dict[str, bool] = {"": False}

    def is_skipped(folder: str) -> bool:
        if folder not in skipped:
            skipped[folder] = is_skipped(folder.rpartition("/")[0]) or _is_foreign(f"{directory}/{folder}")
        return skipped[folder]

    for entry in entries:
        mode, name = ("", entry[2:]) if entry[0] == "?" else (entry[2:8], entry.partition("\t")[2])
        if mode != _SUBMODULE and not name.endswith("/"):
            if not is_skipped(name.rpartition("/")[0]):
                yield f"{directory}/{name}"
        elif is_root and name.strip("./") == "":
            raise ZooIndexError(f"{relative(directory)} is an empty submodule; run `git submodule update --init`")
        elif not is_skipped(name := name.rstrip("/")) and os.path.exists(f"{directory}/{name}/.git"):
            yield from _listed_by_git(f"{directory}/{name}", tracked)


def _walked(root: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise ZooIndexError(f"cannot list {relative(error.filename)}: {error.strerror}")

    for directory, folders, files in os.walk(root, onerror=refuse):
        directory = directory.replace(os.sep, "/").rstrip("/")
        folders[:] = [name for name in folders if not _is_foreign(f"{directory}/{name}")]
        yield from (f"{directory}/{name}" for name in files)


def _is_foreign(directory: str) -> bool:
    """Hidden directories, environments, nested worktrees and linked directories are not part of a zoo."""
    name = os.path.basename(directory)
    if name.startswith(".") or name in _NEVER_SOURCE or os.path.islink(directory):
        return True
    if any(os.path.exists(f"{directory}/{mark}") for mark in _ENVIRONMENT_MARKS):
        return True
    if not os.path.isfile(f"{directory}/.git"):
        return False
    with open(f"{directory}/.git", "rb") as pointer:
        return pointer.read(4096).strip().split(b"/")[-2:-1] == [b"worktrees"]
