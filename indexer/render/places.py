"""Paths for a page that others will read: they start at the package, and show no folder of whoever built it."""

import posixpath

from indexer.lock.index import Index
from indexer.lock.records import ClassRecord, FunctionRecord
from indexer.plumbing.paths import absolute, is_within, relative


class PublicPaths:
    """Turns `/home/me/src/zoo/saws.py` into `zoo/saws.py`."""

    def __init__(self, index: Index) -> None:
        definitions: list[ClassRecord | FunctionRecord] = [*index.classes.values(), *index.functions.values()]
        import_directories = set()
        for definition in definitions:
            if definition.file:
                path = absolute(index.location(definition.file, definition.upstream) or "")
                import_directories.add(_import_directory(path, definition.target))
        # The deepest first, since one may lie inside another.
        self._starts = sorted(filter(None, import_directories), key=lambda directory: (-len(directory), directory))
        # What lies in no package starts at the folder that was read.
        self._starts += [posixpath.dirname(absolute(index.location(root) or "")) for root in index.build.roots]

    def shown(self, path: str | None) -> str | None:
        """Return a path as the page shows it. Of one that lies outside the zoo, that is only the file's name."""
        if path is None:
            return None
        path = absolute(path)
        for start in self._starts:
            if is_within(path, start):
                return relative(path, start)
        return posixpath.basename(path)


def _import_directory(path: str, target: str) -> str | None:
    """Return the directory from which `target`, defined in the file at `path`, is imported."""
    module_path = path.removesuffix(".py").removesuffix("/__init__")
    parts = target.split(".")
    for length in range(len(parts) - 1, 0, -1):
        tail = "/" + "/".join(parts[:length])
        if module_path.endswith(tail):
            return module_path.removesuffix(tail) or "/"
    return None
