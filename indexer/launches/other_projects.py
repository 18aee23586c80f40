"""Tells which commands of a document may be for another project, though they do not change directory."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from posixpath import basename, dirname, normpath

from indexer.launches.commands import TreeCommands
from indexer.launches.files import ProjectFiles
from indexer.launches.launch import is_prose
from indexer.launches.launchers import Runs, unwrap
from indexer.source.commands.records import Command
from indexer.workspace.library import Library

_REPOSITORY = re.compile(r"github\.com/[\w.-]+/([\w-]+)")
_CLONED = re.compile(r"(?m)^[^#\n]*git clone .*[:/][\w.-]+/([\w-]+)")
_LABELLED_ITEM = re.compile(r"\s*[-*+] +[*_`]*(?P<label>[\w-]+?)[*_`]*:")


class OtherProjects:
    def __init__(self, library: Library, files: ProjectFiles, commands: TreeCommands) -> None:
        self._library = library
        self._files = files
        self._commands = commands

    def test_for(self, document: str) -> Callable[[Command], bool]:
        """Return a function that tells whether a command of a document may be another project's.

        A guide that runs `tools/deploy.py` in another checkout may mean that one's `tools/test.py` too.
        """
        lines = set(self._lines_under_their_names(document))
        folders = {script.partition("/")[0] for script in self._run_elsewhere(document)}

        def may_be_theirs(command: Command) -> bool:
            script = self._script_of(command)
            if command.words[0].written.line in lines or script.partition("/")[0] in folders:
                return True
            return bool(script) and not self._files.ending_with(script) and script in self._run_elsewhere_by_any

        return may_be_theirs

    def is_entered_by(self, document: str) -> bool:
        """Tell whether a document has the reader clone another repository, or leave this one, for its scripts."""
        if self._cloned_by(document) - self._own_names(document):
            return True
        starts = self._files.starts(document)
        return not all(self._files.reached_by(folder, starts) for folder in self._commands.folders_entered(document))

    def past_clone(self, command: Command, path: str) -> Command:
        """Return a command whose `cd` enters a clone as one that is run at the top of this tree, or outside it.

        A project's package often has the project's name, so the path would otherwise lead into that.
        """
        first, _, rest = command.directory.partition("/")
        if first in (".", "..", "") or first.lower() not in self._cloned_by(path):
            return command
        is_ours = first.lower() in self._own_names(path)
        return replace(command, directory=f"{self._files.top(dirname(path)) if is_ours else '/' + first}/{rest}")

    def _cloned_by(self, path: str) -> set[str]:
        text = self._files.read_text(path)
        return _lowered(_CLONED.findall(text)) if "git clone" in text else set()

    def _own_names(self, document: str) -> set[str]:
        return _lowered([basename(self._files.top(dirname(document))), *self._library.packages.values()])

    @cached_property
    def _run_elsewhere_by_any(self) -> set[str]:
        documents = filter(is_prose, self._commands.paths)
        return {script for document in documents for script in self._run_elsewhere(document)}

    def _run_elsewhere(self, document: str) -> Iterator[str]:
        """Yield the scripts that a document runs after a `cd` out of the tree, and that the tree does not have."""
        for command in self._commands.of_file(document).commands:
            script = self._script_of(command) if command.directory != "." else ""
            is_absent = script and not self._files.ending_with(script)
            if is_absent and not self._files.reached_by(command.directory, self._files.starts(document)):
                yield script

    def _script_of(self, command: Command) -> str:
        """Return the path of a command's script if it has a folder. Every project has a `setup.py` or a `train.py`."""
        invocation = unwrap(command.words, ())
        if invocation is None or invocation.runs is Runs.MODULE or not invocation.target.is_known:
            return ""
        path = normpath(invocation.target.text)
        return path if "/" in path and not path.startswith((".", "/")) else ""

    def _lines_under_their_names(self, document: str) -> Iterator[int]:
        """Yield the lines of each list item whose label is a repository that the document links to.

        That is how comparisons are written: `- **other-zoo**: run ...`.
        """
        text = self._files.read_text(document)
        projects = _lowered(_REPOSITORY.findall(text)) - self._own_names(document)
        label_indent = None
        for number, line in enumerate(text.split("\n") if projects else (), 1):
            indent = len(line) - len(line.lstrip())
            if label_indent is not None and line.strip() and indent <= label_indent:
                label_indent = None
            if (item := _LABELLED_ITEM.match(line)) and item["label"].lower() in projects:
                label_indent = indent
            if label_indent is not None:
                yield number


def _lowered(names: Sequence[str]) -> set[str]:
    return {name.lower() for name in names}
