"""The index of a tree as it was at a git ref, and the files that have changed since."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from indexer.lock import file as lockfile
from indexer.lock.index import Index
from indexer.pipeline.request import Request, make_request, nearest_lock
from indexer.pipeline.run import run
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, is_within, real, relative, repository_root
from indexer.plumbing.storage import decode_text
from indexer.workspace.disk import Disk
from indexer.workspace.git import LINK, SUBMODULE, ask, git, index_modes, names, read_blobs
from indexer.workspace.tree import READ_SUFFIXES

if TYPE_CHECKING:
    from indexer.plumbing.progress import Progress


_MAX_LINKS_IN_A_CHAIN = 40
"""As on Linux. A circle of links must end."""


class _CommittedFile(NamedTuple):
    name: str
    """Its path from the top of the repository."""
    is_link: bool
    data: bytes


class _ExportedDisk(Disk):
    """A commit that was written out with copies in place of its links. Windows lets only some users make links."""

    def __init__(self, links: Collection[str]) -> None:
        self._links = links

    def is_link(self, path: str) -> bool:
        return path in self._links


def current_index(
    lock: str | None,
    *,
    python: str | None = None,
    for_lockfile: bool = False,
    tracked: bool = False,
    or_stored: bool = False,
    progress: "Progress | None" = None,
) -> Index:
    """Return the index of the sources as they are now. With `or_stored`, the lockfile stands in if they are gone."""
    request = make_request(lock=lock, python=python, tracked=tracked, for_lockfile=for_lockfile)
    if or_stored and not all(map(os.path.exists, request.roots)):
        return Index.open(request.lock)
    return Index(run(request, wants_lock=True, progress=progress).lock_text, request.lock)


def open_version(
    version: str, lock: str | None, progress: "Progress | None" = None, *, python: str | None = None
) -> Index:
    """Return a lockfile by its path, or else the index at a git ref, which is built if none was committed."""
    if os.path.exists(version) and not os.path.isdir(version):
        return Index.open(version)
    top, commit = _find_commit(version, f"{version} is neither a lockfile nor a git ref")
    path = absolute(lock) if lock else nearest_lock()
    try:
        data = git(top, "cat-file", "blob", f"{commit}:{relative(path, top)}")
        return Index(decode_text(data), f"{version}:{lockfile.NAME}")
    except lockfile.NewerFormatError:
        raise
    except (ZooIndexError, UnicodeDecodeError):  # it was not committed, or not whole
        return _build_at(top, commit, make_request(lock=lock, python=python, for_lockfile=True), progress)


def content_at(ref: str, path: str) -> bytes | None:
    """Return a file as it was where this branch left `ref`, or None if git does not have that."""
    try:
        top, commit = _branch_point(ref)
    except ZooIndexError:
        return None
    return ask(top, "cat-file", "blob", f"{commit}:{relative(path, top)}")


def changed_since(ref: str) -> list[str]:
    """Return the files that differ from where this branch left `ref`, uncommitted and new ones included."""
    top, commit = _branch_point(ref)
    changed = list(_changed_files(top, commit))
    # The tree may know a changed file by the name of a link to it.
    links = [f"{top}/{name}" for name, mode in index_modes(top).items() if mode == LINK]
    for link in links:
        target = real(link)
        changed += [link + path[len(target) :] for path in changed if is_within(path, target)]
    return list(dict.fromkeys(changed))


# Finding commits


def _find_commit(ref: str, complaint: str) -> tuple[str, str]:
    """Return the top of the repository, and the commit that `ref` names in it. Raises `complaint` if there is none."""
    top = repository_root(absolute("."))
    if not top:
        raise ZooIndexError(f"{complaint}: this is not a git repository")
    commit = _resolve(top, ref)
    if not commit:
        raise ZooIndexError(complaint)
    return top, commit


def _resolve(top: str, ref: str) -> str | None:
    """Return the commit that `ref` names, if any."""
    output = ask(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    return output.decode().strip() if output else None


def _branch_point(ref: str) -> tuple[str, str]:
    """Return the top of the repository, and the commit where this branch left `ref`."""
    top, commit = _find_commit(ref, f"{ref} is not a git ref")
    # A shallow clone, or unrelated histories, have no such commit. Then `ref` itself serves.
    if _resolve(top, "HEAD") and (base := ask(top, "merge-base", commit, "HEAD")):
        commit = base.decode().strip()
    return top, commit


def _changed_files(top: str, commit: str | None) -> Iterator[str]:
    """Yield the changed files of a repository and its submodules. With no `commit` to compare with, all are."""
    for name, old_object in _changed_entries(top, commit):
        path = f"{top}/{name}"
        if os.path.exists(f"{path}/.git") and not os.path.islink(path):
            yield from _changed_files(path, old_object and _resolve(path, old_object))
        else:
            yield path


def _changed_entries(top: str, commit: str | None) -> Iterator[tuple[str, str | None]]:
    """Yield the name of each changed or untracked file or submodule, with the object that the commit has for it."""
    if not commit:
        commit = git(top, "hash-object", "-t", "tree", "--stdin").decode().strip()  # the empty tree
    options = ("-z", "--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "--ignore-submodules=none")
    rows = names(git(top, "diff", *options, commit, "--"))
    for details, name in zip(rows[::2], rows[1::2], strict=True):
        _old_mode, _new_mode, old_object, *_ = details.split()
        yield name, old_object
    for name in names(git(top, "ls-files", "-z", "--others", "--exclude-standard")):
        yield name.rstrip("/"), None


# Building an earlier commit


def _build_at(top: str, commit: str, request: Request, progress: "Progress | None") -> Index:
    """Return the index that a request gives on a temporary copy of a commit."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = absolute(os.path.basename(top) or "tree", real(scratch))

        def in_copy(path: str) -> str:
            return copy + path[len(top) :] if is_within(path, top) else path

        links = _export(top, commit, copy, request.roots)
        _copy_in_place_of_links(links, [in_copy(root) for root in request.roots])
        # The package may have lain elsewhere at that commit. Then the whole of it is read.
        roots = tuple(root for root in map(in_copy, request.roots) if is_within(root, copy) and os.path.exists(root))
        request_on_copy = replace(
            request,
            lock=in_copy(request.lock),
            roots=roots or (copy,),
            package=None,
            disk=_ExportedDisk(links),
            settings_file=request.settings_file and in_copy(request.settings_file),
        )
        try:
            return Index(run(request_on_copy, wants_lock=True, progress=progress).lock_text, request.lock)
        except ZooIndexError as error:
            message = str(error).replace(relative(copy), ".")
            raise ZooIndexError(f"at {commit[:10]}: {message}") from None


def _export(top: str, commit: str, into: str, roots: tuple[str, ...]) -> dict[str, str]:
    """Write out a commit's sources, and return where each of its links leads, of those that stay inside it.

    Other files are written empty, since only their being there matters.
    """
    os.makedirs(into)
    links = {}
    for committed in _files_at(top, commit, roots):
        path = absolute(committed.name, into)
        if not is_within(path, into):  # on Windows, a name may lead out by its backslashes
            continue
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if committed.is_link:
            links[path] = absolute(os.fsdecode(committed.data), os.path.dirname(path))
        else:
            with open(path, "wb") as file:
                file.write(committed.data)
    return {path: target for path, target in links.items() if is_within(target, into)}


def _copy_in_place_of_links(links: dict[str, str], roots: list[str]) -> None:
    """Copy what a snapshot would read through each link: what a root leads to, and a file under the roots."""
    for path, target in links.items():
        for _ in range(_MAX_LINKS_IN_A_CHAIN):
            target = links.get(target, target)
        leads_to_a_root = any(is_within(root, path) for root in roots)
        if os.path.isfile(target) and (leads_to_a_root or any(is_within(target, root) for root in roots)):
            shutil.copyfile(target, path)
        elif os.path.isdir(target) and leads_to_a_root and not is_within(path, target):
            shutil.copytree(target, path, dirs_exist_ok=True)


def _files_at(top: str, commit: str, roots: tuple[str, ...]) -> Iterator[_CommittedFile]:
    """Yield each file of a commit that is not hidden, with those of the submodules that bear on the roots."""
    modes = {}
    objects = {}
    for row in names(git(top, "ls-tree", "-r", "-z", commit)):
        details, _, name = row.partition("\t")
        if "/." not in f"/{name}":
            modes[name], _, objects[name] = details.split()

    wanted = {}
    for name, mode in modes.items():
        if mode == LINK or (mode != SUBMODULE and name.endswith(READ_SUFFIXES)):
            wanted[f"{top}/{name}"] = objects[name]
    contents = read_blobs(top, wanted)

    for name, mode in modes.items():
        path = f"{top}/{name}"
        if mode != SUBMODULE:
            yield _CommittedFile(name, mode == LINK, contents.get(path, b""))
            continue
        for inner in _files_of_submodule(path, objects[name], roots):
            yield inner._replace(name=f"{name}/{inner.name}")


def _files_of_submodule(path: str, commit: str, roots: tuple[str, ...]) -> Iterator[_CommittedFile]:
    overlaps_a_root = any(is_within(path, root) or is_within(root, path) for root in roots)
    if not overlaps_a_root or not os.path.exists(f"{path}/.git"):
        return
    if not _resolve(path, commit):
        raise ZooIndexError(f"the submodule {relative(path)} lacks commit {commit[:10]}; run `git fetch` in it")
    yield from _files_at(path, commit, roots)
