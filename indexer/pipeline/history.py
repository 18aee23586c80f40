"""The index of a tree as it was at a git ref, and the files that have changed since."""

import contextlib
import os
import tempfile
from dataclasses import replace

from indexer.lock import file as lockfile
from indexer.lock.index import Index
from indexer.pipeline.request import Request, make_request
from indexer.pipeline.run import run
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, is_within, relative, repository_root
from indexer.plumbing.storage import decode_text
from indexer.workspace.git import GitError, git, names

_TEXT = (".py", ".yaml", ".yml")


def _commit(ref: str, complaint: str) -> tuple[str, str]:
    """The root of the repository, and the commit that `ref` names in it."""
    if top := repository_root(absolute(".")):
        try:
            return top, git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
        except GitError:
            pass
    raise ZooIndexError(complaint if top else f"{complaint}: this is not a git repository")


def changed_since(ref: str) -> list[str]:
    """What differs from the commit where this branch left `ref`, uncommitted and new files included."""
    top, commit = _commit(ref, f"{ref} is not a git ref")
    with contextlib.suppress(GitError):  # a shallow clone, or unrelated histories
        commit = git(top, "merge-base", commit, "HEAD").decode().strip()
    changed = names(git(top, "diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", commit, "--"))
    return [f"{top}/{name}" for name in changed + names(git(top, "ls-files", "-z", "--others", "--exclude-standard"))]


def current_index(lock: str | None, *, tracked: bool = False, or_stored: bool = False) -> Index:
    """The index of the sources as they are now. With `or_stored`, the lockfile stands in if they are gone."""
    request = replace(make_request(lock=lock), tracked=tracked)
    if or_stored and not all(map(os.path.exists, request.roots)):
        return Index.open(request.lock)
    return Index(run(request, wants_lock=True).lock_text, request.lock)


def open_version(version: str, lock: str | None) -> Index:
    """A lockfile by its path, or else the index at a git ref."""
    if os.path.exists(version) and not os.path.isdir(version):
        return Index.open(version)
    top, commit = _commit(version, f"{version} is neither a lockfile nor a git ref")
    request = make_request(lock=lock)
    try:
        data = git(top, "cat-file", "blob", f"{commit}:{relative(request.lock, top)}")
        return Index(decode_text(data), f"{version}:{lockfile.NAME}")
    except (GitError, UnicodeDecodeError):
        return _build_at(top, commit, request)


def _build_at(top: str, commit: str, request: Request) -> Index:
    with tempfile.TemporaryDirectory() as scratch:
        copy = absolute(os.path.basename(top) or "tree", os.path.realpath(scratch))

        def moved(path: str) -> str:
            return copy + path[len(top) :] if is_within(path, top) else path

        _export(top, commit, copy)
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
            return Index(run(old, wants_lock=True).lock_text, request.lock)
        except ZooIndexError as error:
            raise ZooIndexError(f"at {commit[:10]}: " + str(error).replace(relative(copy), ".")) from None


def _export(top: str, commit: str, into: str) -> None:
    """Writes out the commit's sources. Other files are written empty, since only their being there matters."""
    rows = [row.split("\t", 1) for row in names(git(top, "ls-tree", "-r", "-z", commit))]
    files = [(meta.split()[2], name) for meta, name in rows if meta.startswith("100") and ".." not in name.split("/")]
    files = [(blob, name) for blob, name in files if not any(part.startswith(".") for part in name.split("/"))]
    output = git(
        top, "cat-file", "--batch", feed="".join(f"{blob}\n" for blob, name in files if name.endswith(_TEXT)).encode()
    )
    at = 0
    os.makedirs(into)
    for _, name in files:
        data = b""
        if name.endswith(_TEXT):
            start = output.index(b"\n", at) + 1
            if not (size := output[at:start].split()[-1]).isdigit():
                raise ZooIndexError(f"this clone lacks {name} at {commit[:10]}; fetch the whole commit")
            data, at = output[start : start + int(size)], start + int(size) + 1
        os.makedirs(os.path.dirname(f"{into}/{name}"), exist_ok=True)
        with open(f"{into}/{name}", "wb") as file:
            file.write(data)
