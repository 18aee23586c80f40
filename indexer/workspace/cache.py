"""Keeps JSON by the digest of what it was made from. It can only save time: any doubt is a miss."""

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
_DIGEST_SIZE = 20


def digest(*parts: bytes) -> bytes:
    state = hashlib.sha256()
    for part in parts:
        state.update(len(part).to_bytes(8, "big"))
        state.update(part)
    return state.digest()[:_DIGEST_SIZE]


def _seal(key: bytes, data: bytes) -> bytes:
    return b"%d %d" % (len(data), zlib.crc32(data, zlib.crc32(key)))


@functools.cache
def tool_digest() -> bytes:
    """Changes with our own code and profiles, with LibCST's version and with Python's."""
    paths = []
    for directory, _, names in os.walk(os.path.dirname(os.path.dirname(__file__))):
        paths += [os.path.join(directory, name) for name in names if name.endswith((".py", ".yaml", ".txt"))]
    if (spec := importlib.util.find_spec("libcst")) and spec.origin:
        paths.append(os.path.join(os.path.dirname(spec.origin), "_version.py"))
    parts = [sys.version.encode()]
    for path in sorted(paths):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            parts.append(file.read())
    return digest(*parts)


class Cache:
    def __init__(self, *, enabled: bool = True) -> None:
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        directory = os.environ.get("ZOO_INDEX_CACHE") or os.path.join(home, "zoo-index")
        self._directory = directory if enabled else None
        self._written: set[str] = set()

    def get(self, key: bytes) -> bytes | None:
        if self._directory is None:
            return None
        try:
            with open(self._path(key), "rb") as file:
                seal, data = file.readline().strip(), file.read()
        except OSError:
            return None
        return data if seal == _seal(key, data) else None

    def put(self, key: bytes, data: bytes) -> None:
        if self._directory is None:
            return
        shard = os.path.dirname(path := self._path(key))
        try:
            if shard not in self._written:
                os.makedirs(shard, exist_ok=True)
                self._written.add(shard)
                if not os.path.exists(f"{shard}/.gitignore"):
                    storage.replace(f"{shard}/.gitignore", b"*\n", durable=False)
            with open(path, "wb") as file:  # whoever reads it half written finds that its seal does not fit
                file.write(_seal(key, data) + b"\n" + data)
        except OSError:
            pass

    def trim(self) -> None:
        """Drops the oldest entries of each shard that was written to, down to its share of the limit."""
        for shard in self._written:
            with contextlib.suppress(OSError):
                stats = [(entry.stat(), entry.path) for entry in os.scandir(shard) if ".facts" in entry.name]
                room = MAX_BYTES // _SHARDS
                for stat, path in sorted(stats, key=lambda pair: -pair[0].st_mtime):
                    room -= max(stat.st_size, 4096)
                    if room < 0:
                        os.unlink(path)

    def _path(self, key: bytes) -> str:
        name = digest(tool_digest(), key).hex()
        return f"{self._directory}/shard-{name[0]}/{name}.facts"
