"""Paths for a page that others will read: they start at the package, and show no folder of whoever built it."""

import posixpath

from indexer.lock.index import Index
from indexer.lock.records import ClassRecord, FunctionRecord
from indexer.plumbing.paths import absolute, is_within, relative


class Places:
    def __init__(self, index: Index) -> None:
        definitions: list[ClassRecord | FunctionRecord] = [*index.classes.values(), *index.functions.values()]
        homes = {
            _home(absolute(index.location(it.file, it.upstream) or ""), it.target) for it in definitions if it.file
        }
        self._homes = sorted(filter(None, homes), key=lambda home: (-len(home), home))
        # What lies in no package starts at the folder that was read.
        self._homes += [posixpath.dirname(absolute(index.location(root) or "")) for root in index.build.roots]

    def shown(self, path: str | None) -> str | None:
        if path is None:
            return None
        path = absolute(path)
        return next((relative(path, home) for home in self._homes if is_within(path, home)), posixpath.basename(path))


def _home(path: str, target: str) -> str | None:
    """The directory from which `target`, defined in the file at `path`, is imported."""
    module = path.removesuffix(".py").removesuffix("/__init__")
    parts = target.split(".")
    for length in range(len(parts) - 1, 0, -1):
        if module.endswith(tail := "/" + "/".join(parts[:length])):
            return module.removesuffix(tail) or "/"
    return None
