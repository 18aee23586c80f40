"""Finds the file that an import means, as seen from the file that makes it."""

from collections import defaultdict
from collections.abc import Sequence
from posixpath import basename, dirname
from typing import NamedTuple

from indexer.plumbing.paths import ancestors, is_within
from indexer.workspace.library import Library

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


class ModuleSpec(NamedTuple):
    name: str
    path: str | None
    """None for a package that has no `__init__.py`."""
    directories: tuple[str, ...] = ()
    is_dependency: bool = False


class Finder:
    """Sibling projects may each hold a package of one name, so a name alone does not settle it."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._packages: dict[str, list[str]] = defaultdict(list)
        for top, name in sorted(library.packages.items()):
            self._packages[name].append(top)
        self._with_code = {place for path in library.names for place in ancestors(dirname(path))}
        self._roots_above: dict[str, list[str]] = {}
        self._files: dict[str, ModuleSpec] = {}
        self._libraries: dict[str, ModuleSpec | None] = {}
        self._tops: dict[tuple[str, ...], ModuleSpec | None] = {}

    def of_file(self, path: str) -> ModuleSpec:
        if path not in self._files:
            directories = (dirname(path),) if path.endswith("/__init__.py") else ()
            self._files[path] = ModuleSpec(self._library.names[path], path, directories)
        return self._files[path]

    def _of_directory(self, directory: str, name: str) -> ModuleSpec:
        path = f"{directory}/__init__.py"
        return self.of_file(path) if path in self._library.names else ModuleSpec(name, None, (directory,))

    def lineage(self, path: str) -> list[ModuleSpec]:
        """The packages that importing a file runs first, and then the file."""
        place = self.of_file(path)
        depth = place.name.count(".")
        start = 2 if place.directories else 1
        above = [self.package_above(path, level) for level in range(start + depth - 1, start - 1, -1)]
        return [*above, place]

    def package_above(self, path: str, level: int) -> ModuleSpec:
        """What that many dots mean in a relative import."""
        parts = self._library.names.get(path, "").split(".")
        kept = len(parts) - level + (basename(path) == "__init__.py")
        for _ in range(level):
            path = dirname(path)
        return self._of_directory(path, ".".join(parts[: max(kept, 0)]) or basename(path))

    def _within(self, directory: str, name: str) -> ModuleSpec | None:
        for path in (f"{directory}/{name}/__init__.py", f"{directory}/{name}.py"):
            if path in self._library.names:
                return self.of_file(path)
        return None

    def child(self, package: str, directories: Sequence[str], part: str, *, is_namespace: bool) -> ModuleSpec | None:
        name = f"{package}.{part}"
        for directory in directories:
            if place := self._within(directory, part):
                return place
        if folders := tuple(folder for home in directories if (folder := f"{home}/{part}") in self._with_code):
            return ModuleSpec(name, None, folders)
        return self.library_package(name) if is_namespace else None

    def may_be_elsewhere(self, directories: Sequence[str]) -> bool:
        """Whether a package with no `__init__.py` may have more parts. One inside a package of the tree has not."""
        above = (place for directory in directories for place in ancestors(directory))
        is_inside = any(f"{place}/__init__.py" in self._library.names for place in above)
        return not (is_inside and all(map(self._library.lists, directories)))

    def top(self, name: str, importer: str, added: Sequence[str]) -> ModuleSpec | None:
        """`added` are the directories that the running program has put on the import path."""
        if (key := (name, importer, *added)) not in self._tops:
            self._tops[key] = self._top(name, importer, added)
        return self._tops[key]

    def _top(self, name: str, importer: str, added: Sequence[str]) -> ModuleSpec | None:
        nearby = self._import_roots(dirname(importer))
        is_loose = bool(nearby) and nearby[0] == dirname(importer)
        directories = [*added, *nearby] if is_loose else [*nearby, *added]
        for directory in directories:
            if (place := self._within(directory, name)) and (place.path != importer or place.directories):
                return place
        if (place := self.library_package(name)) and place.path:
            return place
        homes = (home for home in directories if f"{home}/{name}" in self._with_code)
        folders = tuple(f"{home}/{name}" for home in homes if self._is_in_tree(home))
        if folders and not (place is None and (installed := self.installed(name)) and installed.path):
            return ModuleSpec(name, None, folders)
        return place

    def _is_in_tree(self, directory: str) -> bool:
        return any(is_within(directory, root) or directory == dirname(root) for root in self._library.tree.roots)

    def _import_roots(self, directory: str) -> list[str]:
        """The directories from which a file may be run or imported: those above it that lie in no package."""
        if directory not in self._roots_above:
            places = list(ancestors(directory))
            outermost = max((at for at, place in enumerate(places) if place in self._library.packages), default=-1)
            # A repository may have an `__init__.py` at its top, and still be run from there.
            self._roots_above[directory] = [
                place for at, place in enumerate(places) if at > outermost or self._is_project(place)
            ]
        return self._roots_above[directory]

    def _is_project(self, directory: str) -> bool:
        return any(self._library.exists(f"{directory}/{name}") for name in _PROJECT_FILES)

    def library_package(self, name: str) -> ModuleSpec | None:
        """A package that the whole tree can import, as it is what the tree was named for or would install."""
        if name not in self._libraries:
            self._libraries[name] = self._library_package(name)
        return self._libraries[name]

    def _library_package(self, name: str) -> ModuleSpec | None:
        for top in self._packages.get(name, ()):
            if self._is_library(top, name):
                return self._of_directory(top, name)
        below = (top for other, tops in self._packages.items() if other.startswith(f"{name}.") for top in tops)
        return ModuleSpec(name, None) if any(self._is_library(top, name) for top in below) else None

    def _is_library(self, top: str, name: str) -> bool:
        project = top
        for _ in self._library.packages[top].split("."):
            project = dirname(project)
        project = dirname(project) if basename(project) == "src" else project
        roots = self._library.tree.roots
        if any(is_within(root, project) for root in roots):
            return True
        is_member = self._library.exists(f"{project}/pyproject.toml") or dirname(project) in roots
        return is_member and self._is_project(project) and not self._is_installed_elsewhere(name)

    def _is_installed_elsewhere(self, name: str) -> bool:
        place = self.installed(name)
        return bool(place and place.path and place.path not in self._library.names)

    def installed(self, name: str) -> ModuleSpec | None:
        """A module of the environment whose source can be read."""
        found = self._library.locate(name)
        if found is None or (found.path is None and not found.directories):
            return None
        if found.path in self._library.names:  # an editable install of the tree itself
            return self.of_file(found.path)
        return ModuleSpec(name, found.path, tuple(found.directories), True)
