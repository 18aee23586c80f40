"""Guesses from the sketches which functions some code calls, so that their bodies are parsed before they are wanted.

A wrong guess costs a worker a little time, and changes no answer.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from indexer.workspace.library import Library

_CONSTRUCTORS = ("__new__", "__init__")
_MAX_IMPORTS = 3
"""Through how many files a name is followed to its definition."""


class _FileNames(NamedTuple):
    """What calling each of a file's names may lead to."""

    functions: dict[str, list[int]]
    """The numbers of those whose bodies were cut. A class's name leads to its constructors."""
    imported: dict[str, tuple[str, str]]
    """The module that each imported name comes from, and its name there."""


class Callees:
    """The guesses for one tree."""

    def __init__(self, library: "Library") -> None:
        self._library = library
        self._files: dict[str, _FileNames] = {}

    def among(self, path: str, words: str) -> Iterator[tuple[str, int]]:
        """Yield the file and the number of each cut function that some words of a file may name."""
        for word in words.split():
            head, dot, attributes = word.partition(".")
            last_name = word.rpartition(".")[2]
            imported = self._file(path).imported.get(head)
            if imported is None or not dot:
                yield from self._named(path, last_name)
                continue
            module, name = imported
            files = self._library.files
            owner = f"{module}.{name}.{attributes}".rpartition(".")[0]
            if home := files.get(owner) or files.get(module):
                yield from self._named(home, last_name)

    def _named(self, path: str, name: str) -> Iterator[tuple[str, int]]:
        for _ in range(_MAX_IMPORTS):
            file = self._file(path)
            for number in file.functions.get(name, ()):
                yield path, number
            module, name = file.imported.get(name, ("", ""))
            if module not in self._library.files:
                return
            path = self._library.files[module]

    def _file(self, path: str) -> _FileNames:
        if path in self._files:
            return self._files[path]
        sketch = self._library.sketch(path)
        file = self._files[path] = _FileNames(defaultdict(list), {})
        for binding in sketch.bindings:
            if binding.function and sketch.is_cut(binding.function):
                called_as = binding.owner if binding.name in _CONSTRUCTORS else binding.name
                file.functions[called_as].append(binding.function)
        if path in self._library.names:
            for statement in sketch.imports:
                if statement.name:
                    module = self._library.absolute_module(path, statement)
                    file.imported[statement.alias or statement.name] = module, statement.name
        return file
