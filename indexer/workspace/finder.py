"""Finds the file that an import means, as seen from the file that makes it."""

from collections import defaultdict
from collections.abc import Sequence
from posixpath import basename, dirname
from typing import NamedTuple

from indexer.plumbing.paths import ancestors, is_within, relative
from indexer.workspace.library import Library

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


class ModuleSpec(NamedTuple):
    """A module that has been found: what importlib's class of this name says of one."""

    name: str
    path: str | None
    """None for a package that has no `__init__.py`."""
    directories: tuple[str, ...] = ()
    """Where its submodules are looked for."""
    is_dependency: bool = False


class Finder:
    """Resolves imports one name at a time: `top` for the first, then `child` for each of the others.

    Sibling projects may each hold a package of one name, so a name alone does not settle which file is meant.
    """

    def __init__(self, library: Library) -> None:
        self._library = library
        self._package_directories: dict[str, list[str]] = defaultdict(list)
        for directory, name in sorted(library.packages.items()):
            self._package_directories[name].append(directory)
        self._folders_with_code: set[str] = set()
        for folder in set(map(dirname, library.names)):
            self._folders_with_code.update(ancestors(folder))

        # Answers, kept because the same imports recur in many files.
        self._files: dict[str, ModuleSpec] = {}
        self._packages_above: dict[tuple[str, int], ModuleSpec] = {}
        self._tops: dict[tuple[str, ...], ModuleSpec | None] = {}
        self._children: dict[tuple[object, ...], ModuleSpec | None] = {}
        self._library_packages: dict[str, ModuleSpec | None] = {}
        self._roots_above: dict[str, list[str]] = {}
        self._may_be_on_path: dict[str, bool] = {}
        self._scripts_beside: dict[str, list[str]] = {}

    # Files and the packages around them

    def of_file(self, path: str) -> ModuleSpec:
        """Return the module that a file of the tree is."""
        if path not in self._files:
            directories = (dirname(path),) if path.endswith("/__init__.py") else ()
            self._files[path] = ModuleSpec(self._library.names[path], path, directories)
        return self._files[path]

    def lineage(self, path: str) -> list[ModuleSpec]:
        """Return the packages that importing a file runs first, outermost first, and then the file."""
        module = self.of_file(path)
        nearest_level = 2 if module.directories else 1  # in an `__init__.py`, one dot is the package itself
        levels = range(nearest_level, nearest_level + module.name.count("."))
        packages = [self.package_above(path, level) for level in reversed(levels)]
        return [*packages, module]

    def package_above(self, path: str, level: int) -> ModuleSpec:
        """Return the package that `level` dots mean in a relative import."""
        if (path, level) not in self._packages_above:
            directory = path
            for _ in range(level):
                directory = dirname(directory)
            name = self._library.package_name(path, level) or basename(directory)
            self._packages_above[path, level] = self._of_directory(directory, name)
        return self._packages_above[path, level]

    def _of_directory(self, directory: str, name: str) -> ModuleSpec:
        init = f"{directory}/__init__.py"
        if init in self._library.names:
            return self.of_file(init)
        return ModuleSpec(name, None, (directory,))

    def _file_in(self, directory: str, name: str) -> ModuleSpec | None:
        """Return the package with an `__init__.py`, or else the module, that has this name in a directory."""
        for path in (f"{directory}/{name}/__init__.py", f"{directory}/{name}.py"):
            if path in self._library.names:
                return self.of_file(path)
        return None

    # Submodules

    def child(self, package: str, directories: Sequence[str], part: str, *, is_namespace: bool) -> ModuleSpec | None:
        """Return the module `package.part` of the tree. `directories` are the package's `__path__`."""
        key = (package, part, is_namespace, *directories)
        if key not in self._children:
            self._children[key] = self._find_child(package, directories, part, is_namespace)
        return self._children[key]

    def _find_child(self, package: str, directories: Sequence[str], part: str, is_namespace: bool) -> ModuleSpec | None:
        if module := self._child_in(package, directories, part):
            return module
        if directories and self._library.extends_path(f"{directories[0]}/__init__.py"):
            if module := self._child_in(package, self._package_directories.get(package, ()), part):
                return module
        elif not is_namespace:
            return None
        return self.library_package(f"{package}.{part}")

    def _child_in(self, package: str, directories: Sequence[str], part: str) -> ModuleSpec | None:
        for directory in directories:
            if module := self._file_in(directory, part):
                return module
        folders = self._folders_named(part, directories)
        return ModuleSpec(f"{package}.{part}", None, folders) if folders else None

    def _folders_named(self, name: str, directories: Sequence[str]) -> tuple[str, ...]:
        folders = [f"{directory}/{name}" for directory in directories]
        return tuple(folder for folder in folders if folder in self._folders_with_code)

    def may_be_elsewhere(self, directories: Sequence[str]) -> bool:
        """Return whether a package with no `__init__.py` may have more parts. One in a package of the tree has not."""
        if not all(map(self._library.lists, directories)):
            return True
        for directory in directories:
            if any(f"{place}/__init__.py" in self._library.names for place in ancestors(directory)):
                return False
        return True

    # Top-level names

    def top(self, name: str, importer: str, added: Sequence[str]) -> ModuleSpec | None:
        """Return the module of the tree that `import name` finds in the file `importer`.

        `added` are the directories that the running program has put on the import path.
        """
        # The files of one folder get the same answer, but for one that has the name itself.
        key = (name, importer if importer.endswith(f"/{name}.py") else importer.rpartition("/")[0] + "/", *added)
        if key not in self._tops:
            self._tops[key] = self._find_top(name, importer, added)
        return self._tops[key]

    def _find_top(self, name: str, importer: str, added: Sequence[str]) -> ModuleSpec | None:
        directories = self._search_path(name, importer, added)
        for directory in directories:
            module = self._file_in(directory, name)
            # A `yaml.py` that says `import yaml` means another. A package may well import itself.
            if module and (module.path != importer or module.directories):
                return module

        package = self.library_package(name)
        if package and package.path:
            return package
        # A folder without `__init__.py` counts only if no package of the name is anywhere on the path.
        folders = self._folders_named(name, [directory for directory in directories if self._is_in_tree(directory)])
        if not folders:
            return package
        if package is None and (installed := self.installed(name)) and installed.path:
            return None
        return ModuleSpec(name, None, folders)

    def _search_path(self, name: str, importer: str, added: Sequence[str]) -> list[str]:
        """Return the directories in which to look for `name`, in order."""
        folder = dirname(importer)
        roots = self._import_roots(folder)
        is_in_no_package = bool(roots) and roots[0] == folder
        # Asking whether a folder is on the path parses its files, so only those that have the name are asked about.
        nearby = [root for root in roots if self._has(root, name) and self._is_ever_on_path(root)]
        if is_in_no_package:
            return [*added, *nearby]
        return [*nearby, *added]

    def _has(self, directory: str, name: str) -> bool:
        stem = f"{directory}/{name}"
        return stem in self._folders_with_code or f"{stem}.py" in self._library.names

    def _import_roots(self, directory: str) -> list[str]:
        """Return the directories from which a file may be run or imported: those above it that lie in no package."""
        if directory not in self._roots_above:
            roots = []
            is_in_package = False
            for place in reversed(list(ancestors(directory))):
                is_in_package = is_in_package or place in self._library.packages
                # A repository may have an `__init__.py` at its top, and still be run from there.
                if not is_in_package or self._is_project(place):
                    roots.append(place)
            self._roots_above[directory] = roots[::-1]
        return self._roots_above[directory]

    def _is_ever_on_path(self, folder: str) -> bool:
        """Return whether some program may have a folder on its import path.

        Where the tree says `import src.tasks.scores`, `src/tasks` is a package in all but its `__init__.py`, and
        `import torchmetrics` in `scores.py` does not mean `src/tasks/torchmetrics.py`. It does if a script there
        imports its neighbours by their bare names.
        """
        if folder not in self._library.namespace_folders or self._is_project(folder):
            return True
        if folder not in self._may_be_on_path:
            self._may_be_on_path[folder] = any(map(self._is_script_that_imports_a_neighbour, self._modules_in(folder)))
        return self._may_be_on_path[folder]

    def _modules_in(self, folder: str) -> list[str]:
        paths = [f"{folder}/{entry}" for entry in sorted(self._library.entries.get(folder, ()))]
        return [path for path in paths if path in self._library.names]

    def _is_script_that_imports_a_neighbour(self, path: str) -> bool:
        sketch = self._library.sketch(path)
        if not (sketch.is_script or sketch.edits_path):
            return False
        statements = (*sketch.imports, *sketch.script_imports, *sketch.lazy_imports)
        names = {statement.module.partition(".")[0] for statement in statements if not statement.level}
        names.discard(basename(path).removesuffix(".py"))
        return any(self._has(dirname(path), name) for name in names)

    def _is_in_tree(self, directory: str) -> bool:
        return any(is_within(directory, root) or directory == dirname(root) for root in self._library.tree.roots)

    def _is_project(self, directory: str) -> bool:
        return any(self._library.exists(f"{directory}/{name}") for name in _PROJECT_FILES)

    # Modules beside a script

    def script_folders(self, name: str, scripts: Sequence[str] = ()) -> list[str]:
        """Return the folders in which one of `scripts`, or else any script, finds a module of this name beside it."""
        if name not in self._scripts_beside:
            folders = sorted(folder for folder in self._folders_with_code if self._has(folder, name))
            neighbours = [path for folder in folders for path in self._modules_in(folder)]
            self._scripts_beside[name] = list(filter(self._is_run_by_its_path, neighbours))
        finding = [script for script in self._scripts_beside[name] if script in scripts or not scripts]
        return list(dict.fromkeys(map(dirname, finding)))

    def _is_run_by_its_path(self, path: str) -> bool:
        """Tell whether a file is a script whose folder is on the import path, as it is not with `python -m`."""
        sketch = self._library.sketch(path)
        if not sketch.is_script:
            return False
        folder = dirname(path)
        packages_around = self._library.names[path].split(".")[:-1]
        folders_around = relative(folder, self._library.tree.home).split("/")
        around = {*packages_around, *folders_around}
        imports_own_package = any(each.level or each.module.partition(".")[0] in around for each in sketch.imports)
        if imports_own_package:
            return False
        is_in_no_package = folder in self._import_roots(folder) and folder not in self._library.namespace_folders
        return is_in_no_package or self._is_script_that_imports_a_neighbour(path)

    # Packages that every file can import

    def library_package(self, name: str) -> ModuleSpec | None:
        """Return a package that the whole tree can import, as it is what the tree was named for or would install."""
        if name not in self._library_packages:
            self._library_packages[name] = self._find_library_package(name)
        return self._library_packages[name]

    def _find_library_package(self, name: str) -> ModuleSpec | None:
        for directory in self._package_directories.get(name, ()):
            if self._is_importable_everywhere(directory, name):
                return self._of_directory(directory, name)
        # `acme` is there as a namespace if `acme.zoo` is.
        for inner, directories in self._package_directories.items():
            if not inner.startswith(f"{name}."):
                continue
            if any(self._is_importable_everywhere(directory, name) for directory in directories):
                return ModuleSpec(name, None)
        return None

    def _is_importable_everywhere(self, directory: str, name: str) -> bool:
        """Return whether a topmost package belongs to the project that was indexed, or to a member of its monorepo."""
        project = directory
        for _ in self._library.packages[directory].split("."):
            project = dirname(project)
        if basename(project) == "src":
            project = dirname(project)

        roots = self._library.tree.roots
        if any(is_within(root, project) for root in roots):
            return True
        is_member = self._library.exists(f"{project}/pyproject.toml") or dirname(project) in roots
        return is_member and self._is_project(project) and not self._is_installed_elsewhere(name)

    def _is_installed_elsewhere(self, name: str) -> bool:
        module = self.installed(name)
        return bool(module and module.path and module.path not in self._library.names)

    def installed(self, name: str) -> ModuleSpec | None:
        """Return a module of the environment, if its source can be read."""
        found = self._library.locate(name)
        if found is None or (found.path is None and not found.directories):
            return None
        if found.path in self._library.names:  # an editable install of the tree itself
            return self.of_file(found.path)
        return ModuleSpec(name, found.path, found.directories, is_dependency=True)
