"""Tells why a module or a name that the tree lacks may be there all the same when the code runs."""

import os
import re
from glob import escape, glob
from posixpath import basename, dirname

from indexer.interpreter.known import possible_items, primary, sequence_items
from indexer.interpreter.places import in_snapshot
from indexer.interpreter.values import Module
from indexer.lookups.key_paths import text_of
from indexer.plumbing.paths import ancestors, is_within, repository_root
from indexer.source import facts
from indexer.workspace.git import ask
from indexer.workspace.roles import is_packaged, package_of, project_of
from indexer.workspace.whole_files import walk_file
from indexer.zoo.assemble import Zoo

_BUILD_FILES = ("setup.py", "pyproject.toml", "setup.cfg", "Makefile", "CMakeLists.txt")
_COMPILED_SOURCES = (".pyx", ".c", ".cc", ".cpp", ".cu", ".rs", ".proto")
_MODULE_SUFFIXES = (".py", ".so", ".pyd")
_GENERATED_BY_PROTOC = re.compile(r"_pb2(_grpc)?$")
_PATH_OR_NAME = re.compile(r"[\w./]+")
_MAX_OVERLAY_DEPTH = 5
"""How many folders above a package may be the top of the library that it is to be copied over."""


class AbsentModules:
    """Questions about `package`, a module in which an import did not find `name`."""

    def __init__(self, zoo: Zoo) -> None:
        self._library = zoo.machine.library
        self._loading = zoo.loading

    def is_supplied(self, package: Module, name: str) -> bool:
        """Tell whether the name is known to come from elsewhere: a function, a compiler, the build, or the disk."""
        if self._is_set_by_function(package, name):
            return True
        if not package.directories:
            return False
        folder = package.directories[0]
        return (
            self._is_compiled(folder, name)
            or self._is_left_out_of_tree(folder, name)
            or self._is_made_by_build(folder, name)
        )

    def is_opened_by_code(self, package: Module) -> bool:
        """Tell whether a package finds submodules out of our sight, by its `__path__` or by an import hook."""
        if (path := package.scope.names.get("__path__")) is not None:
            items = sequence_items(primary(path))
            if items is None:
                return True
            directories = (in_snapshot(self._library, item) for item in possible_items(items))
            if not all(directory and self._library.lists(directory) for directory in directories):
                return True
        hooks = (fact for fact in self._facts_if_spelt(package.path, "meta_path") if isinstance(fact, facts.Attribute))
        return any(hook.name == "meta_path" for hook in hooks)

    def is_partial(self, package: Module, importer: Module) -> bool:
        """Tell whether a package is only a part of a library, whose other files are somewhere else."""
        path = package.path or importer.path or ""  # a folder with no __init__.py has no file to go by
        return self._is_to_be_copied(path) or self._overlays_installed(package)

    def is_release_without_binaries(self, package: Module) -> bool:
        """Tell whether a package is a bare copy of a release, so that nothing says which modules it compiles.

        That is one with a `__version__`, and with neither a repository nor a build file around it.
        """
        top = package_of(self._library, f"{package.directories[0]}/__init__.py") if package.directories else None
        if top is None or repository_root(top) or f"{top}/__init__.py" not in self._library.names:
            return False
        if any(os.path.exists(f"{place}/{file}") for place in self._places_around(top) for file in _BUILD_FILES):
            return False
        statements = self._library.statements(f"{top}/__init__.py")
        return any("__version__" in facts.bound_names(statement) for statement in statements)

    def _facts_if_spelt(self, path: str | None, word: str) -> list[object]:
        """Return the facts of a file that may hold a word."""
        return list(walk_file(self._library, path, word)) if path and self._library.holds(path, word) else []

    def _is_set_by_function(self, module: Module, name: str) -> bool:
        if not module.path or not self._library.holds(module.path, "global"):
            return False
        sketch = self._library.sketch(module.path)
        if sketch.outline and not any(binding.name == name for binding in sketch.bindings):
            return False  # a sketch with an outline has each name that is declared global
        declarations = (fact for fact in self._facts_if_spelt(module.path, name) if isinstance(fact, facts.Declare))
        return any(declaration.kind == "global" and name in declaration.names for declaration in declarations)

    def _is_compiled(self, folder: str, name: str) -> bool:
        """Tell whether the tree has a module's binary, its stub or its source, under any suffix."""
        stem = _GENERATED_BY_PROTOC.sub("", name)
        if any(entry.partition(".")[0] == stem for entry in self._library.entries.get(folder, ())):
            return True
        top = package_of(self._library, f"{folder}/__init__.py") or folder
        paths = self._library.tree.paths
        sources = [path for path in paths if path.endswith(_COMPILED_SOURCES) and is_within(path, top)]
        if sources and name.startswith("_"):
            return True  # many sources make one private module, such as `_C`
        return any(basename(path).partition(".")[0] == stem for path in sources)

    def _is_left_out_of_tree(self, folder: str, name: str) -> bool:
        """Tell whether a module lies outside the roots, or is on the disk although git or `exclude` leaves it out."""
        if not self._library.lists(folder):
            return True
        if self._library.tree.is_tracked_only:
            return False  # a fresh clone would not have it
        on_disk = glob(escape(f"{folder}/{name}") + ".*")
        return os.path.isdir(f"{folder}/{name}") or any(path.endswith(_MODULE_SUFFIXES) for path in on_disk)

    def _is_made_by_build(self, folder: str, name: str) -> bool:
        """Tell whether a build file names a module, or git ignores it."""
        for place in self._places_around(folder):
            if self._setup_script_names(f"{place}/setup.py", folder, name):
                return True
            for file in (*_BUILD_FILES[1:], ".gitignore"):
                lines = self._library.content(f"{place}/{file}").decode(errors="replace").splitlines()
                if any(_names_module(line.partition("#")[0], folder, name) for line in lines):
                    return True
        return bool(repository_root(folder) and ask(folder, "check-ignore", f"{name}.py"))

    def _setup_script_names(self, path: str, folder: str, name: str) -> bool:
        for fact in self._facts_if_spelt(path, name):
            if isinstance(fact, facts.Constant) and _names_module(str(fact.value), folder, name):
                return True
            if isinstance(fact, facts.Formatted) and any(
                isinstance(part, str) and _names_module(part, folder, name) for part in fact.parts
            ):
                return True
            is_extension = isinstance(fact, facts.Keyword) and fact.name == "name"  # as in `Extension(name="fast")`
            if is_extension and any(
                isinstance(part, facts.Constant) and part.value == name for part in facts.walk(fact)
            ):
                return True
            # A script in the package's own folder names the module alone, as in `Extension("fast", sources)`.
            if isinstance(fact, facts.Call) and dirname(path) == folder and name in map(text_of, fact.args[:1]):
                return True
        return False

    def _places_around(self, folder: str) -> list[str]:
        """Return a folder and those above it, up to the repository's top, or else to the first outside the roots."""
        top = repository_root(folder)
        places = []
        for place in ancestors(folder):
            places.append(place)
            if place == top or (top is None and not self._library.lists(place)):
                break
        return places

    def _is_to_be_copied(self, path: str) -> bool:
        """Tell whether a file lies in a sub-project that installs nothing, and has no script that could load it."""
        library = self._library
        project = project_of(library, path)
        if not library.lists(dirname(project)) or is_packaged(library, project) or package_of(library, project):
            return False
        loaders = self._loading.other_loaders(self._loading.module_of(path)) if path in library.names else []
        return not any(loader.endswith(".py") and is_within(loader, project) for loader in loaders)

    def _overlays_installed(self, package: Module) -> bool:
        """Tell whether folders with no `__init__.py` lead to a package as they do in an installed library."""
        parts = (package.path or "").removesuffix("/__init__.py").removesuffix(".py").split("/")
        for start in range(max(len(parts) - 1 - _MAX_OVERLAY_DEPTH, 0), len(parts) - 1):
            top = "/".join(parts[: start + 1])
            if f"{top}/__init__.py" not in self._library.names:
                installed = self._library.locate(".".join(parts[start:]))
                if installed and installed.path and installed.path != package.path:
                    return True
        return False


def _names_module(text: str, folder: str, name: str) -> bool:
    """Tell whether some text holds a module's file name, as `fast.so`, or its place, as `ops.fast` or `ops/fast`."""
    for word in _PATH_OR_NAME.findall(text):
        dotted = f".{word.replace('/', '.')}."
        if f".{basename(folder)}.{name}." in dotted or any(f".{name}{end}." in dotted for end in _MODULE_SUFFIXES):
            return True
    return False
