"""The index of a tree as it was at a git ref, and the files that have changed since."""

import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace

from indexer.lock import file as lockfile
from indexer.lock.index import Index
from indexer.pipeline.request import Request, make_request, nearest_lock
from indexer.pipeline.run import run
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, is_within, relative, repository_root
from indexer.plumbing.storage import decode_text
from indexer.workspace.git import LINK, SUBMODULE, ask, git, names, read_blobs
from indexer.workspace.tree import READ_SUFFIXES

_Progress = Callable[[int, int], None] | None


def _commit(ref: str, complaint: str) -> tuple[str, str]:
    """The root of the repository, and the commit that `ref` names in it."""
    if not (top := repository_root(absolute("."))):
        raise ZooIndexError(f"{complaint}: this is not a git repository")
    if not (commit := _resolve(top, ref)):
        raise ZooIndexError(complaint)
    return top, commit


def _resolve(top: str, ref: str) -> str:
    """The commit that `ref` names, or nothing."""
    return (
        (ask(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}") or b"").decode().strip()
    )


def _branch_point(ref: str) -> tuple[str, str]:
    """The root of the repository, and the commit where this branch left `ref`."""
    top, commit = _commit(ref, f"{ref} is not a git ref")
    # A shallow clone, or unrelated histories, have no such commit.
    if _resolve(top, "HEAD") and (base := ask(top, "merge-base", commit, "HEAD")):
        commit = base.decode().strip()
    return top, commit


def content_at(ref: str, path: str) -> bytes | None:
    """A file as it was where this branch left `ref`. None if git does not have that."""
    try:
        top, commit = _branch_point(ref)
    except ZooIndexError:
        return None
    return ask(top, "cat-file", "blob", f"{commit}:{relative(path, top)}")


def changed_since(ref: str) -> list[str]:
    """What differs from the commit where this branch left `ref`, uncommitted and new files included."""
    top, commit = _branch_point(ref)
    changed = list(_changed(top, commit))
    links = [row.partition("\t")[2] for row in names(git(top, "ls-files", "-z", "--stage")) if row.startswith(LINK)]
    for link in links:  # the tree may know a changed file by a link's name
        target = absolute(os.path.realpath(f"{top}/{link}"))
        changed += [f"{top}/{link}{path[len(target) :]}" for path in changed if is_within(path, target)]
    return list(dict.fromkeys(changed))


def _changed(top: str, commit: str) -> Iterator[str]:
    """The changed files of a repository and its submodules. With no `commit` to compare with, that is all of them."""
    before = commit or git(top, "hash-object", "-t", "tree", "--stdin").decode().strip()
    options = ("-z", "--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "--ignore-submodules=none")
    rows = names(git(top, "diff", *options, before, "--"))
    changes = [(name, meta.split()[2]) for meta, name in zip(rows[::2], rows[1::2], strict=True)]
    changes += [(name.rstrip("/"), "") for name in names(git(top, "ls-files", "-z", "--others", "--exclude-standard"))]
    for name, old in changes:
        if os.path.exists(f"{top}/{name}/.git") and not os.path.islink(f"{top}/{name}"):
            yield from _changed(f"{top}/{name}", old and _resolve(f"{top}/{name}", old))
        else:
            yield f"{top}/{name}"


def current_index(
    lock: str | None,
    *,
    python: str | None = None,
    for_lockfile: bool = False,
    tracked: bool = False,
    or_stored: bool = False,
    progress: _Progress = None,
) -> Index:
    """The index of the sources as they are now. With `or_stored`, the lockfile stands in if they are gone."""
    request = make_request(lock=lock, python=python, tracked=tracked, for_lockfile=for_lockfile)
    if or_stored and not all(map(os.path.exists, request.roots)):
        return Index.open(request.lock)
    return Index(run(request, wants_lock=True, progress=progress).lock_text, request.lock)


def open_version(version: str, lock: str | None, progress: _Progress = None, *, python: str | None = None) -> Index:
    """A lockfile by its path, or else the index at a git ref."""
    if os.path.exists(version) and not os.path.isdir(version):
        return Index.open(version)
    top, commit = _commit(version, f"{version} is neither a lockfile nor a git ref")
    path = absolute(lock) if lock else nearest_lock()
    try:
        data = git(top, "cat-file", "blob", f"{commit}:{relative(path, top)}")
        return Index(decode_text(data), f"{version}:{lockfile.NAME}")
    except lockfile.NewerFormatError:
        raise
    except (ZooIndexError, UnicodeDecodeError):  # it was not committed, or not whole
        return _build_at(top, commit, make_request(lock=lock, python=python, for_lockfile=True), progress)


def _build_at(top: str, commit: str, request: Request, progress: _Progress) -> Index:
    with tempfile.TemporaryDirectory() as scratch:
        copy = absolute(os.path.basename(top) or "tree", os.path.realpath(scratch))

        def moved(path: str) -> str:
            return copy + path[len(top) :] if is_within(path, top) else path

        _export(top, commit, copy, request.roots)
        # The package may have lain elsewhere at that commit.
        roots = tuple(root for root in map(moved, request.roots) if is_within(root, copy) and os.path.exists(root))
        settings_file = request.settings_file and moved(request.settings_file)
        old = replace(
            request,
            lock=moved(request.lock),
            roots=roots or (copy,),
            package=None,
            settings_file=settings_file,
        )
        try:
            return Index(run(old, wants_lock=True, progress=progress).lock_text, request.lock)
        except ZooIndexError as error:
            raise ZooIndexError(f"at {commit[:10]}: " + str(error).replace(relative(copy), ".")) from None


def _export(top: str, commit: str, into: str, roots: tuple[str, ...]) -> None:
    """Writes out the commit's sources. Other files are written empty, since only their being there matters."""
    os.makedirs(into)
    links = {}
    for name, mode, data in _files_at(top, commit, roots):
        os.makedirs(os.path.dirname(path := f"{into}/{name}"), exist_ok=True)
        if mode == LINK:
            links[path] = os.fsdecode(data)
        else:
            with open(path, "wb") as file:
                file.write(data)
    for path, target in links.items():  # last, so that nothing is written through one
        if is_within(absolute(target, os.path.dirname(path)), into) and not os.path.lexists(path):
            os.symlink(target, path)


def _files_at(top: str, commit: str, roots: tuple[str, ...]) -> Iterator[tuple[str, str, bytes]]:
    """The name, mode and bytes of each file of a commit, with those of the submodules that are checked out."""
    rows = [row.split("\t", 1) for row in names(git(top, "ls-tree", "-r", "-z", commit))]
    entries = {name: meta.split() for meta, name in rows if "/." not in f"/{name}"}
    wanted = {
        f"{top}/{name}": blob
        for name, (mode, kind, blob) in entries.items()
        if kind == "blob" and (mode == LINK or name.endswith(READ_SUFFIXES))
    }
    contents = read_blobs(top, wanted)
    for name, (mode, _, pinned) in entries.items():
        path = f"{top}/{name}"
        if mode != SUBMODULE:
            yield name, mode, contents.get(path, b"")
        elif os.path.exists(f"{path}/.git") and any(is_within(path, root) or is_within(root, path) for root in roots):
            if not _resolve(path, pinned):
                raise ZooIndexError(f"the submodule {relative(path)} lacks commit {pinned[:10]}; run `git fetch` in it")
            for inner, inner_mode, data in _files_at(path, pinned, roots):
                yield f"{name}/{inner}", inner_mode, data
