"""Tells which Python files of a tree are configs."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from posixpath import basename, dirname

from indexer.configs.tree import read_disk
from indexer.plumbing.paths import absolute, is_within, relative
from indexer.workspace.contents import Contents
from indexer.workspace.tree import Tree

SHIPPED = ".mim/configs"
"""Where an installed package keeps its configs."""

_INHERITS = re.compile(rb"^(?:\xef\xbb\xbf)?(?:_base_\s*=|with read_base\(\))", re.MULTILINE)
_HAS_SECTION = re.compile(rb"^(?:\xef\xbb\xbf)?(?:model|train_dataloader)\s*=\s*(?:dict\(|\{)", re.MULTILINE)
_IS_PROGRAM = re.compile(rb"^(?:def |class |if __name__)", re.MULTILINE)
_HINT = r"\n(?:_base_|with read_base|(?:model|train_dataloader)\s*=\s*(?:dict\(|\{))"
_AT_START = r"\A\W{0,3}(?:_base_|with read_base|model|train_dataloader)"
_TESTS = {"test", "tests", "testing"}


def is_config(path: str, data: bytes) -> bool:
    if not path.endswith(".py") or basename(path) == "__init__.py":
        return False
    if (b"_base_" in data or b"read_base" in data) and _INHERITS.search(data):
        return True
    lines = b"\n" + data.removeprefix(BOM_UTF8)
    may_have_section = b"type" in data and (b"\nmodel" in lines or b"\ntrain_dataloader" in lines)
    is_marked = "/_base_/" in path or (may_have_section and bool(_HAS_SECTION.search(data)))
    return is_marked and not _IS_PROGRAM.search(data)


def is_config_in(contents: Contents, path: str) -> bool:
    """The same, for a file of the tree. Most are ruled out without being read."""
    if path not in contents or not path.endswith(".py"):
        return is_config(path, b"")
    is_hinted = "/_base_/" in path or contents.find(path, _HINT) or contents.find(path, _AT_START)
    return bool(is_hinted) and is_config(path, contents[path])


def find_configs(tree: Tree, listing: Callable[[str], list[str]]) -> list[str]:
    """Those of the tests are left out, as many are wrong on purpose. `listing` gives the names in a directory."""
    found = []
    for path in tree.contents:
        if is_config_in(tree.contents, path):
            root = next((root for root in tree.roots if is_within(path, root)), tree.home)
            found += [] if _TESTS.intersection(relative(dirname(path), root).split("/")) else [path]
    packages = {dirname(path) for path in tree.contents if basename(path) == "__init__.py"}
    for package in sorted(packages):
        if dirname(package) not in packages and "configs" in listing(f"{package}/.mim"):
            # A checkout that is installed in place links to its own configs.
            directory = f"{package}/{SHIPPED}"
            is_linked = os.path.islink(directory) and any(
                is_within(os.path.realpath(directory), os.path.realpath(it)) for it in tree.roots
            )
            found += [] if is_linked else _python_files(directory, listing)
    return sorted(set(found))


def named_configs(path: str, *, only_marked: bool) -> list[str]:
    """The Python configs that a path on the command line stands for."""
    is_directory = os.path.isdir(path)
    found = [absolute(path)] if path.endswith(".py") and not is_directory else []
    for directory, folders, names in os.walk(path):
        visible = (name for name in folders if name[0] != "." or name == ".mim")
        folders[:] = [name for name in visible if not os.path.exists(f"{directory}/{name}/pyvenv.cfg")]
        found += (absolute(name, directory) for name in names if name.endswith(".py"))
    return sorted(it for it in found if not (is_directory or only_marked) or is_config(it, read_disk(it) or b""))


def _python_files(directory: str, listing: Callable[[str], list[str]]) -> Iterator[str]:
    for name in listing(directory):
        path = f"{directory}/{name}"
        if name.endswith(".py"):
            yield from [path] if name != "__init__.py" else []
        elif os.path.isdir(path) and not os.path.islink(path):
            yield from _python_files(path, listing)
