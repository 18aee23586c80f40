"""Chooses the YAML, JSON and TOML files of a tree that may be configs."""

import os
import re
from posixpath import basename, dirname

from indexer.configs.formats import SUFFIXES
from indexer.plumbing.paths import ancestors
from indexer.workspace.library import Library
from indexer.workspace.roles import is_test

MAX_JSON_BYTES = 256 * 2**10
"""A larger JSON file is taken for data, unless it is named."""
_OTHER_TOOLS = re.compile(
    r"(?:pyproject|Cargo)\.toml|(?:package(?:-lock)?|tsconfig)\.json"
    r"|(?:\..*|environment.*|conda.*|meta|mkdocs|(?:docker-)?compose.*)\.ya?ml"
)


def find_data_files(library: Library) -> list[str]:
    """Return the files that may be configs. Those of the tests are left out, as many are wrong on purpose."""
    with_test_code = {folder for path in library.names if is_test(library, path) for folder in ancestors(dirname(path))}
    found = []
    for path in library.tree.paths:
        if not path.endswith(SUFFIXES) or _OTHER_TOOLS.fullmatch(basename(path)):
            continue
        # A folder called `test` with no code in it has the configs for testing a model.
        test_folders = (folder for folder in ancestors(dirname(path)) if is_test(library, f"{folder}/_"))
        if with_test_code.isdisjoint(test_folders) and _is_small(path):
            found.append(path)
    return found


def _is_small(path: str) -> bool:
    return not path.endswith(".json") or (os.path.isfile(path) and os.path.getsize(path) <= MAX_JSON_BYTES)
