"""Writes the files of a rename, all or none, or gives them as a patch."""

import difflib
import os
import re
from collections.abc import Iterator, Mapping

from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import relative

_LINE = re.compile(rb".*\n|.+")
"""A line as git and `patch` see it: only a line feed ends one."""
_NEEDS_QUOTING = re.compile(rb'[\x00-\x1f"\\]')


@dataclass(frozen=True)
class FileChange:
    before: bytes
    after: bytes


def patch_lines(changes: Mapping[str, FileChange], start: str) -> Iterator[bytes]:
    """Yield a unified diff that applies in the directory `start`. It is bytes, as each file has its own encoding."""
    for path, change in changes.items():
        name = os.fsencode(relative(path, start))
        old_lines = _LINE.findall(change.before)
        new_lines = _LINE.findall(change.after)
        headers = (_as_git_writes(b"a/" + name), _as_git_writes(b"b/" + name))
        for line in difflib.diff_bytes(difflib.unified_diff, old_lines, new_lines, *headers):
            if line.endswith(b"\n"):
                yield line
            else:
                yield line + b"\n"
                yield b"\\ No newline at end of file\n"


def _as_git_writes(name: bytes) -> bytes:
    if _NEEDS_QUOTING.search(name):
        return b'"%b"' % _NEEDS_QUOTING.sub(lambda match: b"\\%03o" % ord(match[0]), name)
    return name + b"\t" if b" " in name else name  # `patch` would take the rest for a date


def write_all(changes: Mapping[str, FileChange]) -> None:
    """Write each file in place, which alone keeps its owner, its mode and its hard links.

    Raises ZooIndexError if one cannot be written, after putting back those that were.
    """
    for path, change in changes.items():
        _require_unchanged_and_writable(path, change.before)
    touched = []
    try:
        for path, change in changes.items():
            touched.append(path)
            _overwrite(path, change.after)
    except BaseException as error:  # Ctrl-C too
        stuck = [path for path in touched if not _restore(path, changes[path].before)]
        if stuck:
            names = ", ".join(map(relative, stuck))
            raise ZooIndexError(f"the rename failed half way, and these could not be put back: {names}") from error
        if isinstance(error, OSError):
            raise _cannot_write(touched[-1], error) from None
        raise


def _require_unchanged_and_writable(path: str, expected: bytes) -> None:
    try:
        with open(path, "r+b") as file:
            data = file.read()
    except OSError as error:
        raise _cannot_write(path, error) from None
    if data != expected:
        raise ZooIndexError(f"{relative(path)} has changed since it was read; nothing was changed")


def _overwrite(path: str, data: bytes) -> None:
    """The file is cut to length only afterwards. So it is never empty, and a full disk has room to put it back."""
    with open(path, "r+b") as file:
        file.write(data)
        file.truncate()


def _restore(path: str, data: bytes) -> bool:
    """Tell whether a file has its old bytes again."""
    try:
        with open(path, "rb") as file:
            is_intact = file.read() == data
        if not is_intact:
            _overwrite(path, data)
    except OSError:
        return False
    return True


def _cannot_write(path: str, error: OSError) -> ZooIndexError:
    return ZooIndexError(f"cannot write {relative(path)}: {error.strerror}; nothing was changed")
