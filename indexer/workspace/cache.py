"""Keeps bytes by the digest of what they were made from. It can only save time: any doubt is a miss."""

import contextlib
import functools
import hashlib
import importlib.util
import os
import sys

from indexer.plumbing import shelves, storage
from indexer.workspace import stamps


def digest(*parts: bytes) -> bytes:
    """Return a digest of the parts, which also depends on where each one ends."""
    state = hashlib.sha256()
    for part in parts:
        state.update(len(part).to_bytes(8, "big"))
        state.update(part)
    return state.digest()[: shelves.NAME_SIZE]


class Cache:
    """Sixteen shelves, shared by all projects. A failure to read or write is never an error."""

    def __init__(self, *, enabled: bool = True) -> None:
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        directory = os.environ.get("ZOO_INDEX_CACHE") or os.path.join(home, "zoo-index")
        self._folder = os.path.join(os.path.abspath(directory), "shelves") if enabled else None
        self._is_prepared = False
        self._indexes: dict[str, bytes] = {}
        """That of each shelf, as it was when first needed. What other processes have added since is not seen."""

    def get(self, key: bytes) -> bytes | None:
        """Return what this version of the tool put under the key, or None if it is absent or damaged."""
        if self._folder is None:
            return None
        return self._read(digest(self._tool_digest, key))

    def put(self, key: bytes, data: bytes) -> None:
        if self._folder is not None:
            self._write(digest(self._tool_digest, key), data)

    def address_of(self, key: bytes) -> bytes:
        """Return where a worker may put a key's entry: its name, and then its shelf. It is empty without a cache."""
        if self._folder is None:
            return b""
        self._prepare()
        name = digest(self._tool_digest, key)
        return name + os.fsencode(self._shelf_of(name))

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
        shelf = self._shelf_of(name)
        index = self._indexes.get(shelf)
        if index is None:
            index = self._indexes[shelf] = shelves.read_index(shelf)
        return shelves.find(shelf, index, name)

    def _write(self, name: bytes, data: bytes) -> None:
        self._prepare()
        shelf = self._shelf_of(name)
        shelves.add(shelf, name, data)
        self._indexes.pop(shelf, None)

    def _shelf_of(self, name: bytes) -> str:
        return f"{self._folder}/{name.hex()[0]}"

    def _prepare(self) -> None:
        if self._is_prepared or self._folder is None:
            return
        self._is_prepared = True
        with contextlib.suppress(OSError):
            os.makedirs(self._folder, exist_ok=True)
            if not os.path.exists(f"{self._folder}/.gitignore"):  # CI often keeps the cache inside the repository
                storage.replace(f"{self._folder}/.gitignore", b"*\n", durable=False)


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
