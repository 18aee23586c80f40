"""Finds the bindings that a word may stand for, through the imports in the sketches of files.

No program's import path is known yet, so a module's name stands for every file that ends like it. The answer may hold
too much, and never too little.
"""

from collections import defaultdict
from collections.abc import Iterator
from os.path import isfile
from posixpath import basename
from typing import NamedTuple

from indexer.interpreter.standard_names import fixed_names
from indexer.source import facts
from indexer.source.sketch import BoundName
from indexer.workspace.library import Library


class FileBinding(NamedTuple):
    """A name that a module or one of its classes binds, with the module's file."""

    path: str
    binding: BoundName


Meaning = FileBinding | str
"""What a word may stand for. Something from outside the tree is given by its dotted name."""
_Seen = set[tuple[str, str]]
"""The files and names that one search has been through, since imports may go round in a cycle."""


class _FileNames(NamedTuple):
    """One file's sketch, by the names that it binds."""

    bindings: dict[str, list[BoundName]]
    imports: dict[str, list[facts.Import]]
    members: dict[str, dict[str, list[FileBinding]]]
    """By the name of the class, and then of the member."""


class _StarImports(NamedTuple):
    """What the `import *` statements of a file may bring."""

    files_by_name: dict[str, list[str]]
    outside_modules: list[str]


class Bindings:
    """An index of the names that the tree's files bind."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self.sketches = library.sketch_all()
        self.members: dict[str, list[FileBinding]] = defaultdict(list)
        """What the tree's classes bind, by name."""
        self.of_modules: dict[str, list[FileBinding]] = defaultdict(list)
        """What the tree's modules bind, by name."""
        self._files_by_last_name: dict[str, list[str]] = defaultdict(list)
        for path, sketch in self.sketches.items():
            self._files_by_last_name[basename(_without_ending(path))].append(path)
            for binding in sketch.bindings:
                index = self.members if binding.owner else self.of_modules
                index[binding.name].append(FileBinding(path, binding))
        self._storing: dict[FileBinding, bool] = {}
        self._stars: dict[str, _StarImports] = {}
        self._files: dict[str, _FileNames] = {}
        self._meanings: dict[tuple[str, str], list[Meaning]] = {}

    def meanings(self, path: str, word: str) -> list[Meaning]:
        """Return what the start of a word may stand for in a file."""
        if (path, word) not in self._meanings:
            self._meanings[path, word] = list(self._in_file(path, word.split("."), set()))
        return self._meanings[path, word]

    def installed(self, dotted: str) -> list[Meaning]:
        """Return what a dotted name may stand for in the installed packages."""
        return list(self._in_environment(dotted.split("."), set()))

    def stores(self, bound: FileBinding) -> bool:
        """Tell whether a binding's code may put a component into a mapping that outlives it."""
        if not (bound.binding.stores and bound.binding.function):
            return bound.binding.stores
        if bound not in self._storing:
            self._storing[bound] = self._library.stores(bound.path, bound.binding.function)
        return self._storing[bound]

    def members_of(self, path: str, class_name: str) -> dict[str, list[FileBinding]]:
        return self._file(path).members.get(class_name, {})

    def _file(self, path: str) -> _FileNames:
        if path in self._files:
            return self._files[path]
        sketch = self._library.sketch(path)
        file = self._files[path] = _FileNames(defaultdict(list), defaultdict(list), defaultdict(dict))
        for binding in sketch.bindings:
            if binding.owner:
                file.members[binding.owner].setdefault(binding.name, []).append(FileBinding(path, binding))
            is_method = binding.owner and binding.kind == "function"
            if not is_method:
                file.bindings[binding.name].append(binding)
        for statement in dict.fromkeys([*sketch.imports, *sketch.lazy_imports, *sketch.script_imports]):
            bound_name = statement.alias or statement.name or statement.module.partition(".")[0]
            file.imports[bound_name].append(statement)
        return file

    def _in_file(self, path: str, parts: list[str], seen: _Seen) -> Iterator[Meaning]:
        name = parts[0]
        if not name or (path, name) in seen:
            return
        seen.add((path, name))
        file = self._file(path)
        for binding in file.bindings.get(name, ()):
            yield FileBinding(path, binding)
        for statement in file.imports.get(name, ()):
            yield from self._through_import(path, statement, parts[1:], seen)
        if "*" in file.imports and name not in file.imports:
            yield from self._through_stars(path, parts, seen)

    def _through_import(
        self, path: str, statement: facts.Import, attributes: list[str], seen: _Seen
    ) -> Iterator[Meaning]:
        source = [part for part in (*statement.module.split("."), statement.name) if part]
        bound = source if statement.name or statement.alias else source[:1]  # `import a.b` binds only `a`
        found = list(self._imported(path, statement.level, [*bound, *attributes], seen))
        yield from found
        if not found:  # a package may hand a name out in ways that no import shows, such as its `__getattr__`
            for name in (source[-1], *attributes):
                yield from self.of_modules.get(name, ())

    def _through_stars(self, path: str, parts: list[str], seen: _Seen) -> Iterator[Meaning]:
        name = parts[0]
        stars = self._star_imports(path)
        if name in stars.files_by_name:
            for file in stars.files_by_name[name]:
                yield from self._in_file(file, parts, seen)
        elif name not in self._file(path).bindings and name not in fixed_names("builtins"):
            for module in stars.outside_modules:
                yield ".".join([module, *parts])

    def _star_imports(self, path: str) -> _StarImports:
        if path in self._stars:
            return self._stars[path]
        stars = self._stars[path] = _StarImports(defaultdict(list), [])
        sources = [path]
        for source in sources:  # which grows meanwhile
            for statement in self._file(source).imports.get("*", ()):
                files = self._files_of(source, statement.level, statement.module)
                sources += [file for file in files if file not in sources]
                if not files and not statement.level:
                    stars.outside_modules.append(statement.module)
        for source in sources[1:]:
            for name in {*self._file(source).bindings, *self._file(source).imports}:
                stars.files_by_name[name].append(source)
        return stars

    def _imported(self, importer: str, level: int, parts: list[str], seen: _Seen) -> Iterator[Meaning]:
        """Yield the meanings of an imported dotted name, of which any start may be the module."""
        is_installed = importer not in self.sketches
        if is_installed and not level and parts[0] not in fixed_names("standard_library"):
            yield from self._in_environment(parts, seen)
            return
        is_ours = bool(level)
        shortest = 0 if level else 1  # `from . import name` names no module
        for length in range(shortest, len(parts)):
            module = ".".join(parts[:length])
            for file in self._files_of(importer, level, module):
                is_ours |= self._library.names.get(file) == module
                yield from self._in_file(file, parts[length:], seen)
        if not is_ours:
            yield ".".join(parts)

    def _files_of(self, importer: str, level: int, module: str) -> list[str]:
        """Return the files that an import of a module may load."""
        is_installed = importer not in self.sketches
        ending = f"/{module.replace('.', '/')}" if module else ""
        if level:
            place = importer.rsplit("/", level)[0] + ending
            paths = (f"{place}.py", f"{place}/__init__.py")
            if is_installed:
                return list(filter(isfile, paths))
            return [path for path in paths if path in self.sketches]
        if module.partition(".")[0] in fixed_names("standard_library"):
            return []
        if is_installed:
            located = self._library.locate(module)
            return [located.path] if located and located.path else []
        same_last_name = self._files_by_last_name.get(module.rpartition(".")[2], ())
        return [path for path in same_last_name if _without_ending(path).endswith(ending)]

    def _in_environment(self, parts: list[str], seen: _Seen) -> Iterator[Meaning]:
        """Yield the meanings in the deepest module that has the name, so that little of a large package is read."""
        for length in range(len(parts) - 1, 0, -1):
            located = self._library.locate(".".join(parts[:length]))
            if located and located.path:
                found = list(self._in_file(located.path, parts[length:], seen))
                if found:
                    yield from found
                    return


def _without_ending(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__")
