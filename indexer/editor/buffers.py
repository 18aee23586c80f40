"""An editor's unsaved texts: which of them can be read, and how they lie over the files on disk."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from indexer.configs import formats
from indexer.configs.formats.python_file import parse_python
from indexer.configs.tree import ConfigError
from indexer.frameworks import as_python
from indexer.plumbing.paths import is_within
from indexer.workspace.contents import Contents
from indexer.workspace.tree import MAX_FILE_BYTES, Tree

SUFFIXES = (".py", *formats.SUFFIXES)


def syntax_error(path: str, data: bytes) -> ConfigError | None:
    try:
        if path.endswith(".py"):
            parse_python(path, as_python(path, formats.decode(path, data)))
        else:
            formats.read(path, data)
    except ConfigError as error:
        return error
    return None


def would_list(tree: Tree, path: str) -> bool:
    """Whether the tree has a file, or will once it is saved. One that is on disk and not listed was left out."""
    return path in tree.contents or (any(is_within(path, root) for root in tree.roots) and not os.path.exists(path))


def laid_over(tree: Tree, texts: Mapping[str, bytes]) -> Tree:
    own = {path: data for path, data in texts.items() if would_list(tree, path) and len(data) <= MAX_FILE_BYTES}
    contents = Contents(dict(sorted({**tree.contents, **own}.items())))
    problems = {path: problem for path, problem in tree.problems.items() if path not in own}
    return replace(tree, paths=tuple(sorted({*tree.paths, *own})), contents=contents, problems=problems)


def follow(old: list[str], new: list[str], line: int, column: int) -> tuple[int, int]:
    """Where a place in one version of a text is in another, or the nearest place if it is gone. Both count from 0."""
    if old == new:
        return line, column
    same = _same_start(old, new)
    for change, start, end, new_start, new_end in SequenceMatcher(None, old[same:], new[same:]).get_opcodes():
        if start <= line - same < end:
            if change == "equal":
                return line + new_start - start, column
            if change == "delete":
                return min(same + new_start, len(new) - 1), 0
            rivals = range(same + new_start, same + new_end)
            best = max(rivals, key=lambda number: sum(_shared(old[line], new[number])))
            before, after = _shared(old[line], new[best])
            if column > before:
                is_after = column >= len(old[line]) - after
                column = max(column + len(new[best]) - len(old[line]), before) if is_after else before
            return best, column
    return min(line, len(new) - 1), column


def _shared(one: str, other: str) -> tuple[int, int]:
    """How many characters two lines have in common at their start, and at their end."""
    return _same_start(one, other), _same_start(one[::-1], other[::-1])


def _same_start(one: Sequence[str], other: Sequence[str]) -> int:
    shorter = min(len(one), len(other))
    return next((at for at in range(shorter) if one[at] != other[at]), shorter)
