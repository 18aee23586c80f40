"""Reads what a site-packages directory adds to the import path, as `site.addsitedir` would, but runs none of it."""

import contextlib
import glob
import os
import re
from collections.abc import Iterable

from indexer.plumbing.paths import absolute
from indexer.workspace.environment import Environment

_IMPORT_LINE = re.compile(r"import[ \t]+(\w+)")
_SETUPTOOLS_MAPPING = re.compile(r"^MAPPING\b[^=\n]*= *(\{[^}]*\})", re.MULTILINE)
_EDITABLES_CALL = re.compile(r"\.map_module(\(.*\))")


def of_directories(paths: Iterable[str]) -> Environment:
    """Return an environment of plain entries of an import path, in which Python reads no `.pth` file."""
    existing = [absolute(path) for path in paths if os.path.isdir(path)]
    return Environment(tuple(dict.fromkeys(existing)))


def of_sites(sites: Iterable[str]) -> Environment:
    """Return an environment of each directory of packages, followed by what its editable installs add."""
    environment = Environment()
    for site in sites:
        environment = environment.followed_by(_of_site(site))
    return environment


def _of_site(site: str) -> Environment:
    directories = [site]
    hooks = Environment()
    for path in _files_in(site, "*.pth"):
        for line in read_leniently(path).splitlines():
            if imported := _IMPORT_LINE.match(line):
                hooks = hooks.followed_by(_of_import_hook(site, imported[1]))
            elif line.strip() and not line.startswith("#"):
                directories.append(os.path.join(site, line.rstrip()))
    for path in _files_in(site, "*.egg-link"):
        lines = read_leniently(path).splitlines()
        if lines:
            directories.append(os.path.join(site, lines[0].strip()))
    return of_directories(directories).followed_by(hooks)


def _of_import_hook(site: str, module: str) -> Environment:
    """Return the packages that a module serves, which a `.pth` file imports.

    MAPPING = {"zoo": "/home/me/zoo"}                   # as setuptools writes it
    F.map_module("zoo", "/home/me/zoo/__init__.py")     # as `editables` does, for hatch and pdm
    """
    import ast

    text = read_leniently(f"{site}/{module}.py")
    places: dict[object, object] = {}
    with contextlib.suppress(SyntaxError, ValueError, TypeError, RecursionError):
        for mapping in _SETUPTOOLS_MAPPING.findall(text):
            places.update(ast.literal_eval(mapping))
        for arguments in _EDITABLES_CALL.findall(text):
            name, file = ast.literal_eval(arguments)
            places[name] = file

    packages: dict[str, tuple[str, ...]] = {}
    for name, place in places.items():
        stem = absolute(str(place), site).removesuffix(".py").removesuffix("/__init__")
        packages[str(name)] = (stem,)
    return Environment(packages=packages)


def _files_in(directory: str, pattern: str) -> list[str]:
    return sorted(glob.glob(f"{glob.escape(directory)}/{pattern}"))


def read_leniently(path: str) -> str:
    """Return a file's text, or nothing if it cannot be read: a dependency's faults are not the project's."""
    with contextlib.suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read()
    return ""
