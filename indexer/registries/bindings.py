"""Finds the bindings that a word may stand for, through the imports in the sketches of files."""

from collections import defaultdict
from collections.abc import Iterator
from os.path import isfile
from posixpath import basename
from typing import NamedTuple

from indexer.interpreter.standard_names import fixed_names
from indexer.source import facts as f
from indexer.source.sketch import BoundName
from indexer.workspace.library import Library


class Bound(NamedTuple):
    path: str
    binding: BoundName


class _File(NamedTuple):
    bindings: dict[str, list[BoundName]]
    imports: dict[str, list[f.Import]]
    members: dict[str, dict[str, list[Bound]]]


class Bindings:
    """It does not know any program's import path, so a module's name stands for every file that ends like it."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self.sketches = library.sketch_all()
        self.members: dict[str, list[Bound]] = defaultdict(list)
        """What the tree's classes bind, by name."""
        self.of_modules: dict[str, list[Bound]] = defaultdict(list)
        """What the tree's modules bind, by name."""
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for path, sketch in self.sketches.items():
            self._by_stem[basename(_as_module(path))].append(path)
            for binding in sketch.bindings:
                (self.members if binding.owner else self.of_modules)[binding.name].append(Bound(path, binding))
        self._stars: dict[str, tuple[dict[str, list[str]], list[str]]] = {}
        self._files: dict[str, _File] = {}
        self._meanings: dict[tuple[str, str], list[Bound | str]] = {}

    def meanings(self, path: str, word: str) -> list[Bound | str]:
        """The bindings that the start of a word may be. One from outside the tree is given by its dotted name."""
        if (path, word) not in self._meanings:
            self._meanings[path, word] = list(self._in_file(path, word.split("."), set()))
        return self._meanings[path, word]

    def installed(self, dotted: str) -> list[Bound | str]:
        return list(self._in_environment(dotted.split("."), set()))

    def members_of(self, path: str, cls: str) -> dict[str, list[Bound]]:
        return self._file(path).members.get(cls, {})

    def _file(self, path: str) -> _File:
        if path not in self._files:
            sketch = self._library.sketch(path)
            file = self._files[path] = _File(defaultdict(list), defaultdict(list), defaultdict(dict))
            for binding in sketch.bindings:
                if binding.owner:
                    file.members[binding.owner].setdefault(binding.name, []).append(Bound(path, binding))
                if not (binding.owner and binding.kind == "function"):
                    file.bindings[binding.name].append(binding)
            for it in dict.fromkeys([*sketch.imports, *sketch.lazy_imports, *sketch.script_imports]):
                file.imports[it.alias or it.name or it.module.partition(".")[0]].append(it)
        return self._files[path]

    def _in_file(self, path: str, parts: list[str], seen: set[tuple[str, str]]) -> Iterator[Bound | str]:
        name = parts[0]
        if not name or (path, name) in seen:
            return
        seen.add((path, name))
        file = self._file(path)
        yield from (Bound(path, binding) for binding in file.bindings.get(name, ()))
        for it in file.imports.get(name, ()):
            source = [part for part in (*it.module.split("."), it.name) if part]
            whole = [*(source if it.name or it.alias else source[:1]), *parts[1:]]
            found = list(self._imported(path, it.level, whole, seen))
            yield from found
            if not found:  # a package may hand a name out in ways that no import shows, such as its `__getattr__`
                for other in (source[-1], *parts[1:]):
                    yield from self.of_modules.get(other, ())
        if "*" in file.imports and name not in file.imports:
            homes, outside = self._starred(path)
            for home in homes.get(name, ()):
                yield from self._in_file(home, parts, seen)
            if name not in homes and name not in file.bindings and name not in fixed_names("builtins"):
                yield from (".".join([module, *parts]) for module in outside)

    def _starred(self, path: str) -> tuple[dict[str, list[str]], list[str]]:
        """The files that bind each name which `import *` may bring, and the outside modules that it takes from."""
        if path not in self._stars:
            homes, outside = self._stars[path] = defaultdict(list), list[str]()
            sources = [path]
            for source in sources:
                for it in self._file(source).imports.get("*", ()):
                    files = self._files_of(source, it.level, it.module)
                    sources += [file for file in files if file not in sources]
                    outside += [] if files or it.level else [it.module]
            for source in sources[1:]:
                for name in {*self._file(source).bindings, *self._file(source).imports}:
                    homes[name].append(source)
        return self._stars[path]

    def _imported(self, path: str, level: int, parts: list[str], seen: set[tuple[str, str]]) -> Iterator[Bound | str]:
        if not level and path not in self.sketches and parts[0] not in fixed_names("standard_library"):
            yield from self._in_environment(parts, seen)
            return
        is_ours = bool(level)
        for length in range(0 if level else 1, len(parts)):
            module = ".".join(parts[:length])
            for file in self._files_of(path, level, module):
                is_ours |= self._library.names.get(file) == module
                yield from self._in_file(file, parts[length:], seen)
        if not is_ours:
            yield ".".join(parts)

    def _files_of(self, importer: str, level: int, module: str) -> list[str]:
        ending = f"/{module.replace('.', '/')}" if module else ""
        if level:
            place = importer.rsplit("/", level)[0] + ending
            exists = self.sketches.__contains__ if importer in self.sketches else isfile
            return [it for it in (f"{place}.py", f"{place}/__init__.py") if exists(it)]
        if module.partition(".")[0] in fixed_names("standard_library"):
            return []
        if importer not in self.sketches:
            located = self._library.locate(module)
            return [located.path] if located and located.path else []
        return [it for it in self._by_stem.get(module.rpartition(".")[2], ()) if _as_module(it).endswith(ending)]

    def _in_environment(self, parts: list[str], seen: set[tuple[str, str]]) -> Iterator[Bound | str]:
        """The deepest module that has the name is enough, so that little of a large package is read."""
        for length in range(len(parts) - 1, 0, -1):
            located = self._library.locate(".".join(parts[:length]))
            if located and located.path and (found := list(self._in_file(located.path, parts[length:], seen))):
                yield from found
                return


def _as_module(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__")
