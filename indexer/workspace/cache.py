"""Keeps bytes by the digest of what they were made from. It can only save time: any doubt is a miss."""

import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
from collections import Counter

from indexer.plumbing import checked_files, storage
from indexer.workspace import stamps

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


class Cache:
    """One file for each key, shared by all projects. A failure to read or write is never an error."""

    def __init__(self, *, enabled: bool = True) -> None:
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        directory = os.environ.get("ZOO_INDEX_CACHE") or os.path.join(home, "zoo-index")
        self._directory = os.path.abspath(directory) if enabled else None
        self._blocks_written: Counter[str] = Counter()
        """How much has been put in each shard since the last trimming."""

    def get(self, key: bytes) -> bytes | None:
        """Return what this version of the tool put under the key, or None if it is absent or damaged."""
        if self._directory is None:
            return None
        return self._read(digest(self._tool_digest, key))

    def put(self, key: bytes, data: bytes) -> None:
        if self._directory is not None:
            self._write(digest(self._tool_digest, key), data)

    def file_for(self, key: bytes) -> str:
        """Return where another process may write a key's entry as a checked file. It is empty if there is no cache."""
        return "" if self._directory is None else self._prepared_path(digest(self._tool_digest, key))

    def count_written(self, path: str, size: int) -> None:
        """Note that an entry has been written, so that `trim` knows when to look."""
        if path:
            self._blocks_written[path.rpartition("/")[0]] += size // _DISK_BLOCK + 1

    def trim(self) -> None:
        """Drop the oldest entries of each shard that may have outgrown its share of the limit."""
        for shard, blocks in self._blocks_written.items():
            with contextlib.suppress(OSError):
                _trim_shard(shard, blocks, MAX_BYTES // _SHARDS)
        self._blocks_written.clear()

    @functools.cached_property
    def _tool_digest(self) -> bytes:
        """A digest that changes with our own code and profiles, with LibCST's version and with Python's."""
        paths = _files_of_tool()
        stamp = stamps.stamp_of(paths, settled_by=stamps.now())
        name = digest(sys.version.encode(), ascii(paths).encode(), stamp or b"")
        if stamp and (kept := self._read(name)):
            return kept
        # It is taken from the bytes, so that a cache outlives a new install of the same version, as in CI.
        parts = [sys.version.encode()]
        for path in paths:
            with contextlib.suppress(OSError), open(path, "rb") as file:
                parts.append(file.read())
        if stamp:
            self._write(name, digest(*parts))
        return digest(*parts)

    def _read(self, name: bytes) -> bytes | None:
        return checked_files.read(self._path(name))

    def _write(self, name: bytes, data: bytes) -> None:
        path = self._prepared_path(name)
        checked_files.write(path, data)
        self.count_written(path, len(data))

    def _prepared_path(self, name: bytes) -> str:
        path = self._path(name)
        shard = path.rpartition("/")[0]
        if shard not in self._blocks_written:
            self._blocks_written[shard] = 0
            with contextlib.suppress(OSError):
                _prepare_shard(shard)
        return path

    def _path(self, name: bytes) -> str:
        digits = name.hex()
        return f"{self._directory}/shard-{digits[0]}/{digits}.facts"


@functools.cache
def _files_of_tool() -> list[str]:
    paths = []
    for directory, folders, names in os.walk(os.path.dirname(os.path.dirname(__file__))):
        folders[:] = [folder for folder in folders if folder != "__pycache__"]
        paths += [f"{directory}/{name}" for name in names if name.endswith((".py", ".yaml", ".txt"))]
    libcst = importlib.util.find_spec("libcst")  # importing it would cost more than a cached run
    if libcst and libcst.origin:
        paths.append(os.path.join(os.path.dirname(libcst.origin), "_version.py"))
    return sorted(paths)


def _prepare_shard(shard: str) -> None:
    os.makedirs(shard, exist_ok=True)
    if not os.path.exists(f"{shard}/.gitignore"):  # CI often keeps the cache inside the repository
        storage.replace(f"{shard}/.gitignore", b"*\n", durable=False)


def _trim_shard(shard: str, blocks_written: int, share: int) -> None:
    """Keep a shard within its share. To list it is slow, so it is cut further than that, and then left for a while."""
    slack = share // 8
    with open(f"{shard}/written", "ab") as tally:  # which has a byte for each block since the last trimming
        tally.write(b"." * blocks_written)
        if tally.tell() * _DISK_BLOCK <= slack:
            return
        tally.truncate(0)
    room = share - slack
    entries = [entry for entry in os.scandir(shard) if ".facts" in entry.name]
    for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime, reverse=True):
        room -= max(entry.stat().st_size, _DISK_BLOCK)
        if room < 0:
            os.unlink(entry.path)
