"""Keeps bytes by the digest of what they were made from. It can only save time: any doubt is a miss."""

import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
import zlib

from indexer.plumbing import storage

MAX_BYTES = 256 * 2**20
_SHARDS = 16
"""Entries lie in one directory for each first hexadecimal digit, so that trimming lists only a part of them."""
_DIGEST_SIZE = 20
_DISK_BLOCK = 4096


def digest(*parts: bytes) -> bytes:
    """Return a digest of the parts, which also depends on where each one ends."""
    state = hashlib.sha256()
    for part in parts:
        state.update(len(part).to_bytes(8, "big"))
        state.update(part)
    return state.digest()[:_DIGEST_SIZE]


@functools.cache
def tool_digest() -> bytes:
    """Return a digest that changes with our own code and profiles, with LibCST's version and with Python's."""
    our_package = os.path.dirname(os.path.dirname(__file__))
    paths = []
    for directory, _, names in os.walk(our_package):
        paths += [os.path.join(directory, name) for name in names if name.endswith((".py", ".yaml", ".txt"))]
    libcst = importlib.util.find_spec("libcst")  # importing it would cost more than a cached run
    if libcst and libcst.origin:
        paths.append(os.path.join(os.path.dirname(libcst.origin), "_version.py"))

    parts = [sys.version.encode()]
    for path in sorted(paths):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            parts.append(file.read())
    return digest(*parts)


class Cache:
    """One file for each key, shared by all projects. A failure to read or write is never an error."""

    def __init__(self, *, enabled: bool = True) -> None:
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        directory = os.environ.get("ZOO_INDEX_CACHE") or os.path.join(home, "zoo-index")
        self._directory = directory if enabled else None
        self._written_shards: set[str] = set()

    def get(self, key: bytes) -> bytes | None:
        """Return what was put under the key, or None if it is absent or damaged."""
        if self._directory is None:
            return None
        try:
            with open(self._path(key), "rb") as file:
                checksum = file.readline().strip()
                data = file.read()
        except OSError:
            return None
        return data if checksum == _checksum(key, data) else None

    def put(self, key: bytes, data: bytes) -> None:
        if self._directory is None:
            return
        path = self._path(key)
        with contextlib.suppress(OSError):
            self._prepare_shard(os.path.dirname(path))
            # There is no need to write it in one step: whoever reads it half written finds the checksum wrong.
            with open(path, "wb") as file:
                file.write(_checksum(key, data) + b"\n" + data)

    def trim(self) -> None:
        """Drop the oldest entries of each shard that was written to, down to its share of the limit."""
        for shard in self._written_shards:
            with contextlib.suppress(OSError):
                _trim_shard(shard, MAX_BYTES // _SHARDS)

    def _prepare_shard(self, shard: str) -> None:
        if shard in self._written_shards:
            return
        os.makedirs(shard, exist_ok=True)
        self._written_shards.add(shard)
        if not os.path.exists(f"{shard}/.gitignore"):  # CI often keeps the cache inside the repository
            storage.replace(f"{shard}/.gitignore", b"*\n", durable=False)

    def _path(self, key: bytes) -> str:
        name = digest(tool_digest(), key).hex()
        return f"{self._directory}/shard-{name[0]}/{name}.facts"


def _checksum(key: bytes, data: bytes) -> bytes:
    return b"%d %d" % (len(data), zlib.crc32(data, zlib.crc32(key)))


def _trim_shard(shard: str, room: int) -> None:
    entries = [entry for entry in os.scandir(shard) if ".facts" in entry.name]
    for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime, reverse=True):
        room -= max(entry.stat().st_size, _DISK_BLOCK)
        if room < 0:
            os.unlink(entry.path)
