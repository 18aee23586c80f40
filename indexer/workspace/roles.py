"""What a file or a folder is for, where that decides whether its registrations belong to the zoo."""

import re
from posixpath import basename, dirname

from indexer.plumbing.paths import ancestors, is_within
from indexer.workspace.library import Library

# These are the names by which pytest and unittest find tests.
_TEST_FOLDERS = {"test", "tests", "unittests", "unit_tests"}
_TEST_FILE = re.compile(r"(test_.*|.*_test|conftest|tests?)\.py")
_TEST_RUNNERS = {"pytest", "unittest"}

_PROJECT_FILE = re.compile(r"(?i)readme(\.\w+)?|setup\.py|pyproject\.toml|requirements\.txt")


def is_test(library: Library, path: str) -> bool:
    """Tell whether a test runner would collect a file, or it lies among those that one would."""
    if "test" not in path:
        return False
    root = max((root for root in library.tree.roots if is_within(path, root)), key=len, default=path)
    folders = path.removeprefix(root).split("/")[:-1]
    if not _TEST_FOLDERS.isdisjoint(folders):
        return True
    # The name alone is not enough: many projects evaluate their models with a `test.py`.
    return bool(_TEST_FILE.fullmatch(basename(path))) and _holds_tests(library, path)


def _holds_tests(library: Library, path: str) -> bool:
    """Tell whether a file defines a test, or imports a test runner. One that cannot be read is taken at its name."""
    sketch = library.sketch(path)
    if not sketch.is_readable:
        return True
    if any(binding.kind == "function" and binding.name.startswith("test") for binding in sketch.bindings):
        return True
    imports = (*sketch.imports, *sketch.lazy_imports, *sketch.script_imports)
    return any(statement.module.partition(".")[0] in _TEST_RUNNERS for statement in imports)


def cannot_be_imported(library: Library, path: str) -> bool:
    """Tell whether Python would never find a file: a package of its name hides it, or its name has a dot."""
    stem = path.removesuffix(".py")
    return "." in basename(stem) or f"{stem}/__init__.py" in library.names


def package_of(library: Library, path: str) -> str | None:
    """Return the directory of the topmost package around a file. None if it lies in no package."""
    return next((directory for directory in ancestors(dirname(path)) if directory in library.packages), None)


def project_of(library: Library, path: str) -> str:
    """Return the nearest directory around a file that has a README or the like, or else the file's root."""
    project = dirname(path)
    for directory in filter(library.lists, ancestors(dirname(path))):
        project = directory
        if any(map(_PROJECT_FILE.fullmatch, library.entries.get(directory, ()))):
            break
    return project


def is_packaged(library: Library, directory: str) -> bool:
    """Tell whether a directory is a package, or installs one."""
    return any(library.exists(f"{directory}/{name}") for name in ("__init__.py", "setup.py", "pyproject.toml"))
