"""Lists the files under the roots, as git would, and reads the ones that can matter."""

import contextlib
import fnmatch
import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, ancestors, is_within, relative, repository_root
from indexer.workspace.contents import Contents
from indexer.workspace.disk import WHOLE_DISK, Disk, TrackedDisk
from indexer.workspace.git import LINK, SUBMODULE, NoRepositoryError, ask, git, names, read_blobs

MAX_FILE_BYTES = 2 * 2**20
READ_SUFFIXES = (".py", ".yaml", ".yml", ".toml", ".cfg", ".sh", ".md")

_NEVER_SOURCE = {"__pycache__", "node_modules", "site-packages"}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


@dataclass(frozen=True)
class Tree:
    """A snapshot of the roots. Paths are absolute."""

    roots: tuple[str, ...]
    home: str
    """The directory that stored paths start from."""
    paths: tuple[str, ...]
    contents: Contents
    """The bytes of each file that has one of the `READ_SUFFIXES`."""
    problems: dict[str, str]
    """Why a file's bytes are missing or cut short."""
    packages_above: tuple[str, ...]
    """Directories above the roots that are packages, and so are part of module names."""
    disk: Disk = WHOLE_DISK
    """The files that may be read besides."""

    @property
    def is_tracked_only(self) -> bool:
        return isinstance(self.disk, TrackedDisk)


@dataclass(frozen=True)
class _Stored:
    """A file that a sparse checkout keeps off the disk."""

    repository: str
    blob: str
    is_link: bool


_Listing = dict[str, _Stored | None]


def snapshot(
    roots: Sequence[str], home: str, *, exclude: Sequence[str] = (), start: str = ".", disk: Disk = WHOLE_DISK
) -> Tree:
    """`exclude` holds glob patterns, relative to `start`."""
    listing: _Listing = {}
    for root in roots:
        listing |= _under(root, disk)
    if exclude:
        listing = {path: it for path, it in listing.items() if not _excluded(relative(path, start), exclude)}
    paths = set(listing)
    real_roots = [os.path.realpath(root) for root in roots]
    stored = _read_stored(listing)
    contents, problems = {}, {}
    for path in sorted(paths):
        if not path.endswith(READ_SUFFIXES):
            continue
        if os.path.islink(path) and disk.hides(os.path.realpath(path)):
            paths.remove(path)
            continue
        try:
            contents[path] = stored[path] if path in stored else _read(path, roots, real_roots)
            if len(contents[path]) > MAX_FILE_BYTES:
                problems[path] = f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB"
        except (FileNotFoundError, NotADirectoryError):
            paths.remove(path)
        except OSError as error:
            contents[path], problems[path] = b"", error.strerror or "it cannot be opened"
    above = sorted({package for root in roots for package in _packages_above(root, disk)})
    return Tree(tuple(roots), home, tuple(sorted(paths)), Contents(contents), problems, tuple(above), disk)


def _read(path: str, roots: Sequence[str], real_roots: Sequence[str]) -> bytes:
    if not stat.S_ISREG(os.lstat(path).st_mode) and path not in roots and not _links_inside(path, real_roots):
        raise FileNotFoundError
    with open(path, "rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES * 32))


def _read_stored(listing: _Listing) -> dict[str, bytes]:
    """What a sparse checkout hides is still part of the commit, so it is read from git's index."""
    hidden = {path: it for path, it in listing.items() if it and path.endswith(READ_SUFFIXES)}
    if not hidden:
        return {}
    contents: dict[str, bytes] = {}
    for place in {it.repository for it in hidden.values()}:
        contents |= read_blobs(place, {path: it.blob for path, it in hidden.items() if it.repository == place})
    links = {path: os.fsdecode(contents.pop(path)) for path, it in hidden.items() if it.is_link}
    links |= {path: os.readlink(path) for path in listing if os.path.islink(path)}
    for path, text in links.items():
        if (target := absolute(text, os.path.dirname(path))) in contents:
            contents[path] = contents[target]
        elif path in hidden and target in listing:
            with contextlib.suppress(OSError):
                contents[path] = _read(target, (), ())
    return contents


def _links_inside(path: str, real_roots: Sequence[str]) -> bool:
    target = os.path.realpath(path)
    return os.path.isfile(target) and any(is_within(target, root) for root in real_roots)


def _packages_above(root: str, disk: Disk) -> Iterator[str]:
    top = repository_root(root)
    while root != top and (parent := os.path.dirname(root)) != root and os.path.basename(parent).isidentifier():
        if disk.exists(f"{parent}/__init__.py"):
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


def _under(root: str, disk: Disk) -> _Listing:
    tracked = isinstance(disk, TrackedDisk)
    if not os.path.exists(root):
        if hidden := _hidden_root(root):
            return hidden
        raise ZooIndexError(f"{relative(root)} does not exist; name the directory that holds the zoo's source")
    if not os.path.isdir(root):
        return {root: None} if os.path.isfile(root) and not disk.hides(root) else {}
    # An installed package is no part of a repository that it happens to lie in.
    if repository_root(os.path.realpath(root)) and "/site-packages/" not in root:
        try:
            found = dict(_listed_by_git(root, tracked, is_root=True))
            if found or (tracked and not ask(root, "check-ignore", ".")):
                return found
        except NoRepositoryError:
            if tracked:
                raise
    return dict.fromkeys(_walked(root))


def _hidden_root(root: str) -> _Listing:
    """The files of a root that lies wholly outside a sparse checkout."""
    parent = next(place for place in ancestors(root) if os.path.isdir(place))
    with contextlib.suppress(NoRepositoryError):
        if repository_root(parent):
            return {path: it for path, it in _listed_by_git(parent, True) if it and is_within(path, root)}
    return {}


def _listed_by_git(directory: str, tracked: bool, *, is_root: bool = False) -> Iterator[tuple[str, _Stored | None]]:
    others = () if tracked else ("--others", "--exclude-standard")
    entries = names(git(directory, "ls-files", "-z", "--stage", "-t", "--cached", *others))
    skipped: dict[str, bool] = {"": False}

    def is_skipped(folder: str) -> bool:
        if folder not in skipped:
            skipped[folder] = is_skipped(folder.rpartition("/")[0]) or _is_foreign(f"{directory}/{folder}")
        return skipped[folder]

    for entry in entries:
        mode, name = ("", entry[2:]) if entry[0] == "?" else (entry[2:8], entry.partition("\t")[2])
        if mode != SUBMODULE and not name.endswith("/"):
            if not is_skipped(name.rpartition("/")[0]):
                path = f"{directory}/{name}"
                is_hidden = entry[0] == "S" and not os.path.lexists(path)
                yield path, _Stored(directory, entry.split()[2], mode == LINK) if is_hidden else None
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


def list_installed(directory: str) -> list[str]:
    """Return the names in a directory of the environment. Those of directories end with a slash."""
    with contextlib.suppress(OSError), os.scandir(directory) as entries:
        names = (f"{entry.name}/" if entry.is_dir(follow_symlinks=False) else entry.name for entry in entries)
        return sorted(name for name in names if name != "__pycache__/")
    return []


def read_installed(path: str) -> bytes:
    """One that is too large, or cannot be opened, reads as a syntax error: what it defines is then unknown.

    A path that ends with a slash reads as its listing, so that a kept result is dropped when that changes too.
    """
    if path.endswith("/"):
        return os.fsencode("\0".join(list_installed(path)))
    with contextlib.suppress(OSError), open(path, "rb") as file:
        if len(data := file.read(MAX_FILE_BYTES + 1)) <= MAX_FILE_BYTES:
            return data
    return b"?"
