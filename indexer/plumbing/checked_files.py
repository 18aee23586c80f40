"""Files that start with a checksum of their name and their contents, so that a damaged one is told from a sound one."""

import contextlib
import zlib


def read(path: str) -> bytes | None:
    """Return what was written, or None if the file is absent, half written or damaged."""
    try:
        with open(path, "rb", buffering=0) as file:
            checksum, _, data = file.readall().partition(b"\n")
    except OSError:
        return None
    return data if checksum == _checksum(path, data) else None


def write(path: str, data: bytes) -> None:
    """Write a file, if that can be done. It need not be in one step, since a reader checks it."""
    with contextlib.suppress(OSError), open(path, "wb", buffering=0) as file:
        file.write(_checksum(path, data) + b"\n" + data)


def _checksum(path: str, data: bytes) -> bytes:
    name = path.rpartition("/")[2].encode()
    return b"%d %d" % (len(data), zlib.crc32(data, zlib.crc32(name)))
