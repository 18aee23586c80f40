"""Guesses from the sketches which functions some code calls, so that their bodies are parsed before they are wanted.

A wrong guess costs a worker a little time, and changes no answer.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from indexer.source.facts import Import
from indexer.source.sketch import Sketch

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

    def __init__(
        self, files: Mapping[str, str], sketch: Callable[[str], Sketch], absolute_module: Callable[[str, Import], str]
    ) -> None:
        """The arguments are the members of a `Library` that have these names."""
        self._files = files
        self._sketch = sketch
        self._absolute_module = absolute_module
        self._names: dict[str, _FileNames] = {}

    def among(self, path: str, words: str) -> Iterator[tuple[str, int]]:
        """Yield the file and the number of each cut function that some words of a file may name."""
        for word in words.split():
            head, dot, attributes = word.partition(".")
            last_name = word.rpartition(".")[2]
            imported = self._names_of(path).imported.get(head)
            if imported is None or not dot:
                yield from self._named(path, last_name)
                continue
            # What was imported is a module, or else a class or an object in one.
            module, name = imported
            submodule = f"{module}.{name}.{attributes}".rpartition(".")[0]
            if home := self._files.get(submodule) or self._files.get(module):
                yield from self._named(home, last_name)

    def _named(self, path: str, name: str) -> Iterator[tuple[str, int]]:
        for _ in range(_MAX_IMPORTS):
            names = self._names_of(path)
            for number in names.functions.get(name, ()):
                yield path, number
            module, name = names.imported.get(name, ("", ""))
            if module not in self._files:
                return
            path = self._files[module]

    def _names_of(self, path: str) -> _FileNames:
        if path in self._names:
            return self._names[path]
        sketch = self._sketch(path)
        names = self._names[path] = _FileNames(defaultdict(list), {})
        for binding in sketch.bindings:
            if binding.function and sketch.is_cut(binding.function):
                called_as = binding.owner if binding.name in _CONSTRUCTORS else binding.name
                names.functions[called_as].append(binding.function)
        for statement in sketch.imports:
            if statement.name:
                module = self._absolute_module(path, statement)
                names.imported[statement.alias or statement.name] = module, statement.name
        return names

    def forget(self, path: str) -> None:
        """Drop what was learnt of a file whose text has changed."""
        self._names.pop(path, None)
