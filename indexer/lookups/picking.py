"""Picks, by their text, the files and functions that are worth parsing for a question. It decides nothing."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from indexer.lookups.blocks import CodeBlock, code_blocks
from indexer.source import facts
from indexer.workspace.library import Library
from indexer.workspace.roles import is_test

Files = Iterable[str] | None
"""The files to look in. None stands for all Python files of the tree but its tests."""


class CodePicker:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._blocks: dict[str, list[CodeBlock]] = {}
        self._spellings: dict[str, set[str]] = {}

    @cached_property
    def files(self) -> list[str]:
        """The Python files of the tree, other than tests."""
        return [path for path in self._library.names if not is_test(self._library, path)]

    def files_holding(self, *texts: str, among: Files = None) -> list[str]:
        """Return the files that contain one of the texts. Use it to pick files, and never to decide."""
        if among is not None:
            return [path for path in among if any(self._library.holds(path, text) for text in texts)]
        found = {path for text in texts for path in self._library.tree.contents.each_holding(text, self.files)}
        return [path for path in self.files if path in found]

    def blocks(self, path: str) -> list[CodeBlock]:
        """Return the module-level code of a file, and then each of its functions and methods."""
        if path not in self._blocks:
            self._blocks[path] = code_blocks(self._library, path)
        return self._blocks[path]

    def blocks_holding(self, text: str, among: Files = None) -> Iterator[CodeBlock]:
        """Yield the blocks that may contain a text, such as a string constant."""
        for path in self.files_holding(text, among=among):
            holders = self._library.functions_holding(path, text)
            located = range(1, len(self._library.sketch(path).functions) + 1)
            for block in self.blocks(path):
                if block.function is None or block.function.number in holders or block.function.number not in located:
                    yield block

    def blocks_mentioning(self, names: set[str], among: Files = None) -> Iterator[CodeBlock]:
        """Yield the blocks that may use one of the names as a variable or an attribute."""
        paths = self.files_holding(*sorted(names), among=among)
        self._library.expect(paths)
        for path in paths:
            yield from (block for block in self.blocks(path) if block.may_mention(names))

    def spellings(self, name: str) -> set[str]:
        """Return a name, and the aliases under which the tree imports it."""
        if name not in self._spellings:
            spellings = self._spellings[name] = {name}
            for path in self.files_holding(name):
                for statement in self.import_statements(path):
                    if statement.alias and name == (statement.name or statement.module.rpartition(".")[2]):
                        spellings.update(self.spellings(statement.alias))
        return self._spellings[name]

    def import_statements(self, path: str) -> list[facts.Import]:
        """Return the imports of a file that can run, wherever they stand."""
        sketch = self._library.sketch(path)
        return [*sketch.imports, *sketch.script_imports, *sketch.lazy_imports]
