"""Takes a snapshot of the files under the roots, so that a run sees one state of them from start to end."""

import contextlib
import os
import stat
from collections import defaultdict
from collections.abc import Iterator, Sequence

from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.paths import absolute, is_within, real, relative, repository_root
from indexer.workspace import git
from indexer.workspace.contents import NOTEBOOK, Contents
from indexer.workspace.disk import WHOLE_DISK, Disk, TrackedDisk
from indexer.workspace.listing import FileListing, is_excluded, list_root

MAX_FILE_BYTES = 2 * 2**20
"""A larger file is not parsed."""
_MAX_READ_BYTES = 32 * MAX_FILE_BYTES
"""It is still searched, up to this size, to tell whether anything may have been lost with it."""
READ_SUFFIXES = (".py", ".yaml", ".yml", ".toml", ".cfg", ".sh", ".md", *NOTEBOOK)

_NOT_PYTHON = b"?"


@dataclass(frozen=True)
class Tree:
    """A snapshot of the roots. Paths are absolute."""

    roots: tuple[str, ...]
    home: str
    """The directory that stored paths start from."""
    paths: tuple[str, ...]
    """Every file, whatever its suffix."""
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


def list_files(
    roots: Sequence[str], *, exclude: Sequence[str] = (), start: str = ".", disk: Disk = WHOLE_DISK
) -> FileListing:
    """Return the files under the roots. `exclude` holds glob patterns, relative to `start`."""
    listing: FileListing = {}
    for root in roots:
        listing |= list_root(root, disk)
    if exclude:
        listing = {path: sparse for path, sparse in listing.items() if not is_excluded(relative(path, start), exclude)}
    return listing


def snapshot(roots: Sequence[str], home: str, *, listing: FileListing | None = None, disk: Disk = WHOLE_DISK) -> Tree:
    """Return the tree under the roots as it is now. Given a `listing`, it has only those files."""
    if listing is None:
        listing = list_files(roots, disk=disk)
    sparse_contents = _read_sparse_files(listing)
    paths = []
    contents = {}
    problems = {}
    for path in sorted(listing):
        if path.endswith(READ_SUFFIXES):
            try:
                data = sparse_contents[path] if path in sparse_contents else _read(path, roots, disk)
            except OSError as error:
                data = b""
                problems[path] = error.strerror or "it cannot be opened"
            if data is None:
                continue
            if len(data) > MAX_FILE_BYTES and not path.endswith(NOTEBOOK):  # most of a large one is its output
                problems[path] = f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB"
            contents[path] = data
        paths.append(path)
    return Tree(tuple(roots), home, tuple(paths), Contents(contents), problems, packages_above(roots, disk), disk)


def packages_above(roots: Sequence[str], disk: Disk) -> tuple[str, ...]:
    """Return the directories above the roots that are packages."""
    found: set[str] = set()
    for root in roots:
        found.update(_packages_above(root, disk))
    return tuple(sorted(found))


def _read(path: str, roots: Sequence[str], disk: Disk) -> bytes | None:
    """Return a file's bytes, or None if it is gone, is no regular file, or is a link that is not followed."""
    try:
        is_regular = stat.S_ISREG(os.lstat(path).st_mode)
        if not (is_regular or path in roots or _is_link_within(path, roots, disk)):
            return None
        return _read_at_most(path, _MAX_READ_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _read_at_most(path: str, limit: int) -> bytes:
    with open(path, "rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size, limit))  # `read` sets aside all that it is asked for


def _is_link_within(path: str, roots: Sequence[str], disk: Disk) -> bool:
    target = real(path)
    if not os.path.isfile(target) or disk.hides(target):
        return False
    return any(is_within(target, real(root)) for root in roots)


def _read_sparse_files(listing: FileListing) -> dict[str, bytes]:
    """Return the bytes of the files that a sparse checkout hides, and of the links to them, from git's index."""
    hidden = {path: sparse for path, sparse in listing.items() if sparse and path.endswith(READ_SUFFIXES)}
    if not hidden:
        return {}
    blobs_by_repository: dict[str, dict[str, str]] = defaultdict(dict)
    for path, sparse in hidden.items():
        blobs_by_repository[sparse.repository][path] = sparse.blob
    contents: dict[str, bytes] = {}
    for repository, blobs in blobs_by_repository.items():
        contents |= git.read_blobs(repository, blobs)

    # A link's blob holds where it leads. The link, its target, or both may be hidden.
    links = {path: os.fsdecode(contents.pop(path)) for path, sparse in hidden.items() if sparse.is_link}
    links |= {path: os.readlink(path) for path in listing if os.path.islink(path)}
    for path, destination in links.items():
        target = absolute(destination, os.path.dirname(path))
        if target in contents:
            contents[path] = contents[target]
        elif path in hidden and target in listing:
            with contextlib.suppress(OSError):
                if (data := _read(target, (), WHOLE_DISK)) is not None:
                    contents[path] = data
    return contents


def _packages_above(root: str, disk: Disk) -> Iterator[str]:
    """Yield the packages around a root, as far as its repository reaches and folders can be named in an import."""
    top = repository_root(root)
    directory = root
    while directory != top:
        directory = os.path.dirname(directory)
        if not os.path.basename(directory).isidentifier():
            return
        if disk.exists(f"{directory}/__init__.py"):
            yield directory


def list_installed(directory: str) -> list[str]:
    """Return the names in a directory of the environment. Those of directories end with a slash."""
    with contextlib.suppress(OSError), os.scandir(directory) as entries:
        names = (f"{entry.name}/" if entry.is_dir(follow_symlinks=False) else entry.name for entry in entries)
        return sorted(name for name in names if name != "__pycache__/")
    return []


def read_installed(path: str) -> bytes:
    """Return the bytes of a file of the environment.

    One that is too large, or cannot be opened, reads as a syntax error: what it defines is then unknown.
    A path that ends with a slash reads as its listing, so that a kept result is dropped when that changes too.
    """
    if path.endswith("/"):
        return os.fsencode("\0".join(list_installed(path)))
    try:
        data = _read_at_most(path, MAX_FILE_BYTES + 1)
    except OSError:
        return _NOT_PYTHON
    return data if len(data) <= MAX_FILE_BYTES else _NOT_PYTHON
