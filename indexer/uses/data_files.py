"""Chooses the YAML, JSON and TOML files of a tree that may be configs."""

import os
import re
from posixpath import basename, dirname

from indexer.configs import formats
from indexer.configs.tree import MAX_BYTES, ConfigError, ConfigTable, Reader
from indexer.plumbing.paths import ancestors
from indexer.workspace.library import Library
from indexer.workspace.roles import is_test

_SMALL_JSON_BYTES = 256 * 2**10
"""A larger JSON file is nearly always a list of records, and is read only if it starts as a mapping does."""
_RESERVED_NAMES = {"pyproject.toml", "Cargo.toml", "package.json", "package-lock.json", "tsconfig.json"}
_OTHER_TOOLS = {
    re.compile(r"(?:environment|conda).*\.ya?ml"): "dependencies",
    re.compile(r"(?:docker-)?compose.*\.ya?ml"): "services",
    re.compile(r"meta\.ya?ml"): "package",
    re.compile(r"mkdocs\.ya?ml"): "site_name",
}
"""The names of other tools' files, each with the key that such a file has. Their `name` is no component's."""


def find_data_files(library: Library, read: Reader) -> list[str]:
    """Return the files that may be configs. Those of the tests are left out, as many are wrong on purpose."""
    with_test_code: set[str] = set()
    for path in library.names:
        if is_test(library, path):
            with_test_code.update(ancestors(dirname(path)))
    found = []
    for path in filter(formats.is_data_file, library.tree.paths):
        # A folder called `test` with no code in it has the configs for testing a model.
        test_folders = (folder for folder in ancestors(dirname(path)) if _is_test_folder(library, folder))
        if with_test_code.isdisjoint(test_folders) and may_be_config(path, read):
            found.append(path)
    return found


def may_be_config(path: str, read: Reader) -> bool:
    """Tell whether a YAML, JSON or TOML file is neither a data set nor another tool's."""
    return not _is_data_set(path) and not _is_another_tools(path, read)


def outermost_test_folder(library: Library, path: str) -> str | None:
    """Return the outermost folder of tests around a file, if there is one."""
    folders = [folder for folder in ancestors(dirname(path)) if _is_test_folder(library, folder)]
    return min(folders, key=len, default=None)


def _is_test_folder(library: Library, folder: str) -> bool:
    """Tell whether a file in a folder would count as a test, whatever its own name."""
    return is_test(library, f"{folder}/_")


def _is_data_set(path: str) -> bool:
    """Tell whether a JSON file is too large for a config, or large and a list, without reading it whole."""
    if formats.suffix_of(path) != ".json":
        return False
    try:
        size = os.path.getsize(path)
        if size <= _SMALL_JSON_BYTES:
            return False
        with open(path, "rb") as file:
            return size > MAX_BYTES or not _starts_as_mapping(file.read(64))
    except OSError:
        return True


def _starts_as_mapping(start: bytes) -> bool:
    before_any_list, _, _ = start.partition(b"[")
    return b"{" in before_any_list


def _is_another_tools(path: str, read: Reader) -> bool:
    """Tell whether a file belongs to another tool, such as conda or Docker: by its name, and for some by a key too."""
    name = basename(path)
    if name in _RESERVED_NAMES or (name.startswith(".") and formats.suffix_of(name) in (".yaml", ".yml")):
        return True
    key = next((key for pattern, key in _OTHER_TOOLS.items() if pattern.fullmatch(name)), None)
    if key is None:
        return False
    try:
        values = formats.read(path, read(path) or b"")
    except ConfigError:
        return False  # what does not parse is judged like any other such file
    return type(values) is ConfigTable and key in values
