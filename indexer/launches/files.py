"""Finds the file that a written path means, and says what is known of one that is not there."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import basename, dirname, normpath, splitext

from indexer.configs.loading import FileAccess
from indexer.configs.tree import ConfigError
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import near
from indexer.plumbing.findings import Suggestion
from indexer.plumbing.paths import absolute, ancestors, is_within, relative, repository_root
from indexer.plumbing.spelling import intended
from indexer.workspace.library import Library
from indexer.workspace.listing import is_excluded
from indexer.workspace.roles import project_of

_CONFIG_FOLDER = re.compile(r"conf|configs?|cfgs?")
_MAX_NAMESAKES = 3
"""With more files of its name, such as `config.yaml`, none is more likely meant than the others."""


@dataclass(frozen=True)
class Absence:
    """A relative path that leads to no file, from the start where it gets furthest."""

    path: str
    missing_part: str
    """The name of the first folder that is not there, or else of the file."""
    is_slip: bool
    """With one slip of the hand mended, it leads to a file."""
    is_among_its_kind: bool
    """It gets into a folder of the tree that has files with its suffix."""
    is_among_configs: bool
    """It gets as far as a folder that is named for configs, and is not there."""
    is_moved: bool
    """The tree has one file of its name, elsewhere."""
    suggestion: Suggestion


class ProjectFiles:
    def __init__(self, library: Library, files: FileAccess) -> None:
        self._library = library
        self._files = files

    def read_text(self, path: str) -> str:
        """Return a file's text, which is empty if it cannot be read. A stray byte harms only the word that it is in."""
        try:
            return (self._files.read(path) or b"").decode("utf-8-sig", "replace")
        except ConfigError:
            return ""

    def exists(self, path: str) -> bool:
        """Tell whether a file or a folder is there. It may be one that the tree leaves out."""
        return self._library.exists(path) or basename(path) in self.names(dirname(path))

    def names(self, folder: str) -> list[str]:
        return [] if "\0" in folder else self._files.listing(folder)

    def starts(self, origin: str) -> list[str]:
        """Return the folders from which the paths in a file may start: its project's, and the others around it."""
        top = self.top(dirname(origin))
        folders = [folder for folder in ancestors(dirname(origin)) if is_within(folder, top)]
        return list(dict.fromkeys([project_of(self._library, origin), *folders]))

    def top(self, folder: str) -> str:
        """Return the top of the repository around a folder, or else of the tree."""
        tree = self._library.tree
        around = [root for root in (*tree.roots, tree.home) if is_within(folder, root)]
        return repository_root(folder) or min(around, key=len, default=folder)

    def reached_by(self, directory: str, starts: Sequence[str]) -> list[str]:
        """Return the folders of the project to which a command's `cd` may have led."""
        if directory == "." or not starts:
            return list(starts)
        top = self.top(starts[0])
        reached = [absolute(directory, start) for start in starts]
        # A path from outside, such as that of a fresh clone, leads into the project by its name.
        parts = directory.split("/")
        for position, part in enumerate(parts):
            if part.lower() == basename(top).lower():
                reached.append(absolute("/".join([".", *parts[position + 1 :]]), top))
        return [folder for folder in dict.fromkeys(reached) if is_within(folder, top) and self.exists(folder)]

    def find(self, written: str, starts: Sequence[str]) -> str | None:
        """Return what a path means from the first start where it means something."""
        return next(filter(self.exists, (absolute(written, start) for start in starts)), None)

    def ending_with(self, written: str) -> list[str]:
        """Return the files of the tree that a path means from some folder."""
        tail = "/" + re.sub(r"^(?:\.\./)+", "", normpath(written))
        return [path for path in self._by_name.get(basename(tail), ()) if path.endswith(tail)]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._library.tree.paths:
            found[basename(path)].append(path)
        return found

    # What is not there

    def absence(self, written: str, starts: Sequence[str]) -> Absence:
        """Return what can be said of a path that means nothing from any of the starts."""
        tries = [self._absence_from(written, start) for start in starts]
        return max(tries, key=lambda pair: (pair[1].is_slip, pair[0]))[1]

    def _absence_from(self, written: str, start: str) -> tuple[int, Absence]:
        """Return how many of a path's own folders are there, and its absence."""
        path = absolute(written, start)
        folder = next((folder for folder in ancestors(path) if self.exists(folder)), "/")
        missing_part, slash, rest = path[len(folder) :].lstrip("/").partition("/")
        before = written[: len(written) - len(missing_part + slash + rest)]
        depth = len([part for part in before.split("/") if part.strip(".")])

        fitting = [name for name in self.names(folder) if not rest or self.exists(f"{folder}/{name}/{rest}")]
        stem, suffix = splitext(missing_part) if not rest else (missing_part, "")
        stems = [name.removesuffix(suffix) for name in fitting if name.endswith(suffix)]
        slips = [other + suffix for other in intended(stem, stems)]
        slips += [name for name in fitting if {name, missing_part} == {f"{stem}.yaml", f"{stem}.yml"}]
        namesakes = self._by_name.get(basename(path), [])
        replacements = [before + name + slash + rest for name in slips]
        if not replacements and len(namesakes) <= _MAX_NAMESAKES:
            replacements = [relative(namesake, start) for namesake in namesakes]
        if not replacements and not rest:
            replacements = [before + other + suffix for other in near(stem, stems, 0.6)]
        absence = Absence(
            path=path,
            missing_part=missing_part,
            is_slip=bool(slips),
            is_among_its_kind=depth > 0 and self._has_files(folder, splitext(path)[1]),
            is_among_configs=bool(rest and _CONFIG_FOLDER.fullmatch(missing_part)),
            is_moved=len(namesakes) == 1 and bool(self.names(folder)),  # an empty folder is yet to be filled
            suggestion=Suggestion(written, tuple(replacements)),
        )
        return depth, absence

    def _has_files(self, folder: str, suffix: str) -> bool:
        return any(path.endswith(suffix) and is_within(path, folder) for path in self._library.tree.paths)

    def is_supplied_later(self, path: str, *, by_suffix: bool = True) -> bool:
        """Tell whether git is told to ignore a path, or it lies in a submodule. `by_suffix` lets `*.yaml` count."""
        top = self.top(dirname(path))
        is_ignored = False
        folders = [folder for folder in ancestors(dirname(path)) if is_within(folder, top)]
        for folder in reversed(folders):
            for pattern in self._lines(f"{folder}/.gitignore"):
                if not by_suffix and pattern == f"*{splitext(path)[1]}":
                    continue
                if is_excluded(relative(path, folder), [pattern.removeprefix("!")]):
                    is_ignored = not pattern.startswith("!")
            for line in self._lines(f"{folder}/.gitmodules"):
                key, _, submodule = line.partition("=")
                if key.strip() == "path" and is_within(path, f"{folder}/{submodule.strip()}"):
                    return True
        return is_ignored

    def _lines(self, path: str) -> Iterator[str]:
        lines = (line.strip() for line in self.read_text(path).splitlines())
        return (line for line in lines if line and not line.startswith("#"))
