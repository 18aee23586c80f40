"""Finds the subclasses of a class, in the tree or in an installed package. The files' sketches say where to look."""

import os
from collections.abc import Collection, Iterator
from functools import cached_property
from posixpath import dirname

from indexer.interpreter import hierarchy
from indexer.interpreter.known import primary
from indexer.interpreter.values import Class, External
from indexer.registries.ledger import Simulation
from indexer.source.sketch import Sketch


class SubclassFinder:
    """Runs only the files that name a known class as a base."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._library = simulation.library

    @cached_property
    def _classes_by_file(self) -> dict[str, list[tuple[str, set[str]]]]:
        return {path: list(_classes_in(sketch)) for path, sketch in self._library.sketch_all().items()}

    def in_tree(self, base: Class) -> list[Class]:
        """Return every subclass that the tree defines outside a function, in the order of their dotted names."""
        files_run: set[str] = set()
        while True:
            classes = [cls for cls in self._simulation.trace.classes if "<" not in cls.target]
            family = [cls for cls in classes if base in hierarchy.resolution_order(cls)]
            deriving = {path for path, _ in self.derived_from({cls.definition.name for cls in family})}
            new_files = sorted(deriving - files_run)
            if not new_files:
                return sorted((cls for cls in family if cls is not base), key=lambda cls: cls.target)
            files_run.update(new_files)
            self._library.preload(new_files)
            for path in new_files:
                self._simulation.find(self._library.names[path])

    def derived_from(self, names: Collection[str]) -> Iterator[tuple[str, str]]:
        """Yield the file and the name of each class of the tree that has a base of one of these names."""
        for path, classes in self._classes_by_file.items():
            for name, bases in classes:
                if not bases.isdisjoint(names):
                    yield path, name

    def installed(self, dotted: str) -> Class | None:
        """Return the class of an installed package that has this dotted name."""
        if not self._library.locate(dotted.rpartition(".")[0]):
            return None
        found = None
        with self._simulation.aside():
            found = primary(self._simulation.reveal(External(dotted)))
        return found if isinstance(found, Class) else None

    def beside(self, base: Class) -> Iterator[Class]:
        """Yield the subclasses of an installed class that lie in its own directory."""
        module = base.scope.module
        folder = dirname(module.path or "")
        package = module.name.rpartition(".")[0]
        written = []
        for file in sorted(os.listdir(folder)):
            if file.endswith(".py"):
                for name, bases in _classes_in(self._library.sketch(f"{folder}/{file}")):
                    written.append((f"{package}.{file.removesuffix('.py')}", name, bases))
        family = {base.definition.name}
        while children := [(home, name) for home, name, bases in written if name not in family and family & bases]:
            family.update(name for _, name in children)
            for home, name in children:
                if cls := self.installed(f"{home}.{name}"):
                    yield cls


def _classes_in(sketch: Sketch) -> Iterator[tuple[str, set[str]]]:
    """Yield the name of each class of a file, with the last names of its bases as their own modules spell them."""
    originals = {statement.alias: statement.name for statement in sketch.imports if statement.alias and statement.name}
    for binding in sketch.bindings:
        if binding.kind == "class":
            bases = [originals.get(word, word) for word in binding.words.split()]
            yield binding.name, {base.rpartition(".")[2] for base in bases}
