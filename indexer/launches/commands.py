"""The commands in a tree's files. Each file is parsed once for its bytes, and then comes from the cache."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import basename

from indexer.launches.entry_points import EntryPoint, console_scripts
from indexer.launches.files import ProjectFiles
from indexer.launches.launchers import PROGRAM_PATTERN, unwrap
from indexer.lookups.queries import CodeQueries
from indexer.plumbing import codec
from indexer.source.commands.reading import read_commands
from indexer.source.commands.records import FileCommands, FileKind, Word, kind_of
from indexer.workspace.cache import digest
from indexer.workspace.library import Library
from indexer.workspace.roles import is_test

_HISTORY = re.compile(r"(?i)/(?:change_?log|changes|history|news|release[_-]?notes|blog|versioned_docs)[./]")
"""These documents tell of commands as they once were."""
_CHANGE_OF_DIRECTORY = re.compile(r"\bcd ")
_PRINT = ("echo", "printf")


class TreeCommands:
    def __init__(self, library: Library, queries: CodeQueries, files: ProjectFiles) -> None:
        self._library = library
        self._queries = queries
        self._files = files

    @cached_property
    def paths(self) -> list[str]:
        """The files that may hold commands. Those of the tests are left out, as many are wrong on purpose."""
        tree = self._library.tree
        paths = [path for path in tree.paths if kind_of(path) and not _HISTORY.search(path, len(tree.home))]
        # A link has its target's commands, with paths that start from the target's place.
        return [path for path in paths if not is_test(self._library, path) and not os.path.islink(path)]

    @cached_property
    def console_scripts(self) -> dict[str, EntryPoint]:
        return console_scripts(self._library, self._queries)

    @cached_property
    def _launch_pattern(self) -> re.Pattern[str]:
        programs = "|".join([PROGRAM_PATTERN, *map(re.escape, sorted(self.console_scripts))])
        return re.compile(rf"""(?:{programs})["']?(?!\S)""")

    def of_file(self, path: str, arguments: Sequence[Word] | None = None) -> FileCommands:
        """Return the commands of those parts of a file that may hold a launch."""
        text = self._files.read_text(path)
        # A notebook is read in any case, to tell of the cells that do not parse.
        if kind_of(path) is FileKind.NOTEBOOK or self._launch_pattern.search(text):
            return self._read(path, text, self._launch_pattern, arguments)
        return FileCommands()

    def folders_entered(self, path: str) -> Sequence[str]:
        """Return where a file's `cd` commands lead, also in the parts that hold no launch."""
        return self._read(path, self._files.read_text(path), _CHANGE_OF_DIRECTORY, None).entered

    def _read(self, path: str, text: str, wanted: re.Pattern[str], arguments: Sequence[Word] | None) -> FileCommands:
        question = ascii((path, wanted.pattern, arguments)).encode()
        key = b"commands" + digest(question, text.encode(errors="replace"))
        if kept := self._library.cache.get(key):
            return codec.decode(FileCommands, json.loads(kept))
        found = read_commands(path, kind_of(path) or FileKind.SCRIPT, text, wanted, arguments)
        self._library.cache.put(key, json.dumps(codec.encode(found)).encode())
        return found

    def may_make(self, name: str, *, is_folder: bool) -> bool:
        """Tell whether some command may make a file or a folder of this name, as `cp`, `wget` and `git clone` do."""
        stem = name if is_folder else name.rpartition(".")[0]
        wanted = re.compile(re.escape(stem))
        for path in self.paths:
            text = self._files.read_text(path)
            found = self._read(path, text, wanted, None) if stem in text else FileCommands()
            names = {basename(word.rpartition("=")[2].rstrip("/")) for word in self._named_files(found, is_folder)}
            is_downloaded = stem in names and "download" in names  # such a tool adds the suffix
            is_unpacked = is_folder and any(other.startswith(f"{name}.") for other in names)
            if name in names or is_downloaded or is_unpacked:
                return True
        return False

    def _named_files(self, found: FileCommands, with_launches: bool) -> Iterator[str]:
        yield from found.touched
        for command in found.commands:
            is_launch = unwrap(command.words, self.console_scripts) is not None
            if command.words[0].text not in _PRINT and (with_launches or not is_launch):
                yield from (word.text for word in command.words[1:])
