"""Keeps many small entries in two files, since to create a file takes longer than most entries take to work out.

A *shelf* is a `.data` file, with the entries' bytes one after another, and an `.index` file, with a row for each.
Both are only appended to, so the last row of a name counts. No lock is taken: each row has a checksum, and an entry
that another process, a crash or a bad disk has spoilt is simply not found.
"""

import contextlib
import struct
import zlib

NAME_SIZE = 20
MAX_BYTES = 16 * 2**20
MAX_ENTRIES = 8192
"""A shelf that outgrows either is cut to the newer half."""

_ROW = struct.Struct(f"!{NAME_SIZE}sQII")
"""An entry's name, its place and its size in the data, and a checksum of its name and its bytes."""


def read_index(shelf: str) -> bytes:
    """Return the rows of a shelf, for `find`. There are none if it cannot be read."""
    try:
        with open(f"{shelf}.index", "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return b""


def find(shelf: str, index: bytes, name: bytes) -> bytes | None:
    """Return an entry, or None if it is absent or damaged."""
    position = index.rfind(name)
    if position < 0:
        return None
    try:
        _, start, size, checksum = _ROW.unpack_from(index, position)
        with open(f"{shelf}.data", "rb", buffering=0) as file:
            file.seek(start)
            data = file.read(min(size, MAX_BYTES))
    except (OSError, OverflowError, struct.error):
        return None
    return data if checksum == _checksum(name, data) else None


def add(shelf: str, name: bytes, data: bytes) -> None:
    """Add an entry, if that can be done. The shelf's folder must be there."""
    with contextlib.suppress(OSError):
        with open(f"{shelf}.data", "ab", buffering=0) as file:
            file.write(data)
            end = file.tell()
        with open(f"{shelf}.index", "ab", buffering=0) as file:
            file.write(_row(name, max(end - len(data), 0), data))
            count = file.tell() // _ROW.size
        if end > MAX_BYTES or count > MAX_ENTRIES:
            _cut(shelf)


def _cut(shelf: str) -> None:
    """Write a shelf anew, with only its newest entries."""
    entries = _newest_entries(shelf)
    with open(f"{shelf}.index", "wb") as index_file, open(f"{shelf}.data", "wb") as data_file:
        for name, data in reversed(entries.items()):
            index_file.write(_row(name, data_file.tell(), data))
            data_file.write(data)


def _newest_entries(shelf: str) -> dict[bytes, bytes]:
    """Return as many sound entries as fill half a shelf, the newest first."""
    index = read_index(shelf)
    entries: dict[bytes, bytes] = {}
    room = MAX_BYTES // 2
    for position in range(len(index) - _ROW.size, -1, -_ROW.size):
        name, _, size, _ = _ROW.unpack_from(index, position)
        if name in entries or size > room or len(entries) >= MAX_ENTRIES // 2:
            continue
        data = find(shelf, index[position : position + _ROW.size], name)
        if data is not None:
            entries[name] = data
            room -= size
    return entries


def _row(name: bytes, start: int, data: bytes) -> bytes:
    return _ROW.pack(name, start, len(data), _checksum(name, data))


def _checksum(name: bytes, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(name))
