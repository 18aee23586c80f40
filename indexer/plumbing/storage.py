"""Reads UTF-8 text, and writes files that are never seen half done."""

import contextlib
import io
import os
import stat

from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import relative


def decode_text(data: bytes) -> str:
    """Return UTF-8 text, with `\\n` for any line ending. Raises UnicodeDecodeError on anything else."""
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()


def read_text(path: str) -> str:
    """Return a file's text. Raises ZooIndexError, with the cause, if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return decode_text(file.read())
    except OSError as error:
        raise ZooIndexError(f"cannot read {relative(path)}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ZooIndexError(f"cannot read {relative(path)}: it is not UTF-8 text; save it as UTF-8") from None


def replace(path: str, data: bytes, *, durable: bool = True) -> None:
    """Put `data` at `path` in one step, so that a reader or a crash meets the old file or the new one.

    Unless it is `durable`, a loss of power may still empty the file.
    """
    path = os.path.realpath(path)
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device must not be renamed over
        with open(path, "wb") as file:
            file.write(data)
        return
    directory, name = os.path.split(path)
    draft = os.path.join(directory, f".{name}.{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with contextlib.suppress(OSError):  # there may be no old file to take the permissions from
            os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(draft, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise


def write_text(path: str, text: str) -> None:
    """Write a file in one step, and the directories above it. Raises ZooIndexError if that fails."""
    try:
        if not os.path.exists(path) or os.path.isfile(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
        replace(path, text.encode("utf-8", "backslashreplace"))
    except OSError as error:
        raise ZooIndexError(f"cannot write {relative(path)}: {error.strerror}; nothing was changed") from None
