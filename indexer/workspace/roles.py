"""What a file is for, where that decides whether its registrations belong to the zoo."""

import os
import re
from posixpath import basename, dirname

from indexer.plumbing.paths import ancestors, is_within
from indexer.workspace.library import Library

_TEST_FOLDERS = {"test", "tests", "unittests", "unit_tests"}
_TEST_FILE = re.compile(r"(test_.*|.*_test|conftest|tests?)\.py")
_TEST_CODE = re.compile(rb"^\s*(def test|(import|from) (pytest|unittest)\b)", re.MULTILINE)
_PROJECT_FILE = re.compile(r"(?i)readme(\.\w+)?|setup\.py|pyproject\.toml|requirements\.txt")


def is_test(library: Library, path: str) -> bool:
    """Whether a test runner would collect the file, or it lies among those that one would."""
    root = max((root for root in library.tree.roots if is_within(path, root)), key=len, default=path)
    if not _TEST_FOLDERS.isdisjoint(path[len(root) :].split("/")[:-1]):
        return True
    return bool(_TEST_FILE.fullmatch(basename(path)) and _TEST_CODE.search(library.content(path)))


def is_link(path: str) -> bool:
    return os.path.islink(path)


def cannot_be_imported(library: Library, path: str) -> bool:
    """Whether Python would never find the file: a package hides it, or its name has a dot."""
    stem = path.removesuffix(".py")
    return "." in basename(stem) or f"{stem}/__init__.py" in library.names


def package_of(library: Library, path: str) -> str | None:
    """The directory of the topmost package around a file."""
    return next((place for place in ancestors(dirname(path)) if place in library.packages), None)


def project_of(library: Library, path: str) -> str:
    """The nearest directory around a file that presents itself as a project, with a README or the like."""
    inside = [place for place in ancestors(dirname(path)) if library.lists(place)] or [dirname(path)]
    marked = (place for place in inside if any(map(_PROJECT_FILE.fullmatch, library.entries.get(place, ()))))
    return next(marked, inside[-1])


def is_packaged(library: Library, directory: str) -> bool:
    """Whether a directory is a package, or installs one."""
    return any(library.exists(f"{directory}/{name}") for name in ("__init__.py", "setup.py", "pyproject.toml"))
