"""A snapshot of the tree, with an editor's unsaved texts laid over it."""

import os
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import replace

from indexer.editor.texts import is_same_text, may_matter, read_saved
from indexer.pipeline.inputs import Inputs, are_unchanged
from indexer.pipeline.request import Request
from indexer.pipeline.run import take_snapshot
from indexer.plumbing.paths import is_within
from indexer.workspace.contents import Contents
from indexer.workspace.tree import MAX_FILE_BYTES, READ_SUFFIXES, Tree


class OverlaidTree:
    """The files as one analysis sees them."""

    def __init__(self, request: Request, texts: Mapping[str, bytes]) -> None:
        """`texts` stand for the files on disk."""
        self.request = request
        saved = take_snapshot(request)
        self._saved_paths = list(filter(may_matter, saved.paths))
        self._paths_by_file: dict[Hashable, list[str]] = defaultdict(list)
        for path in self._saved_paths:
            self._paths_by_file[file_identity(path)].append(path)

        laid: dict[str, bytes] = {}
        for path, data in texts.items():
            # The bytes on disk are preferred where they are the same text, since the cache knows them.
            on_disk = read_saved(path)
            laid |= dict.fromkeys(self.spellings(path), on_disk if is_same_text(data, on_disk) else data)
        self.tree = _with_texts(saved, laid)
        self.inputs = Inputs(self.tree, laid)

    def tree_as_edited(self) -> Tree:
        """Return the snapshot with the texts that have been given since it was taken."""
        return _with_texts(self.tree, self.inputs.texts)

    def spellings(self, path: str) -> list[str]:
        """Return a path, and those of the tree that lead to the same file through a link."""
        identity = file_identity(path)
        # A file that was replaced since the snapshot may have left its number to another.
        others = [other for other in self._paths_by_file.get(identity, ()) if file_identity(other) == identity]
        return list(dict.fromkeys([path, *others]))

    def content(self, path: str) -> bytes:
        """Return the bytes of a file, as every location in this analysis counts them."""
        if path in self.inputs.texts:
            return self.inputs.texts[path]
        if path in self.tree.contents:
            return self.tree.contents.as_saved(path, is_noted=False)
        return read_saved(path)

    def has_text(self, path: str, data: bytes) -> bool:
        return is_same_text(data, self.content(path))

    def holds(self, path: str) -> bool:
        """Tell whether a file's text is in memory. Any other is read from the disk when it is needed."""
        return path in self.inputs.texts or path in self.tree.contents

    def would_list(self, path: str) -> bool:
        return _would_list(self.tree, path)

    def is_setting(self, path: str) -> bool:
        """Tell whether a file says how the zoo is to be read. Those count only as they are saved."""
        request = self.request
        named = (*request.profiles, *request.upstreams, request.baseline)
        # pip makes or removes such a folder with each package.
        return path in named or os.path.basename(path) == "pyproject.toml" or path.endswith(".dist-info")

    def is_listed_as_before(self) -> bool:
        """Tell whether the disk still has the tree's files, and unchanged, whatever was read beside them."""
        if list(filter(may_matter, take_snapshot(self.request).paths)) != self._saved_paths:
            return False
        return are_unchanged(self.inputs.seen, self.request.disk)


def file_identity(path: str) -> Hashable:
    """Return what is equal for all the paths that lead to one file."""
    try:
        status = os.stat(path)
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else path  # some network drives number no file


def _would_list(tree: Tree, path: str) -> bool:
    """Tell whether the tree has a file's text, or will once it is saved. One on disk and not listed was left out."""
    if path in tree.contents:
        return True
    is_inside = any(is_within(path, root) for root in tree.roots)
    return is_inside and path.endswith(READ_SUFFIXES) and not os.path.exists(path)


def _with_texts(tree: Tree, texts: Mapping[str, bytes]) -> Tree:
    own = {path: data for path, data in texts.items() if _would_list(tree, path) and len(data) <= MAX_FILE_BYTES}
    contents = {path: tree.contents.as_saved(path, is_noted=False) for path in tree.contents} | own
    return replace(
        tree,
        paths=tuple(sorted({*tree.paths, *own})),
        contents=Contents(dict(sorted(contents.items()))),
        problems={path: problem for path, problem in tree.problems.items() if path not in own},
    )
