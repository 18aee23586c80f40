"""Tells which Python files of a tree are configs. Their text picks the candidates, and Python's parser decides."""

import ast
import os
import re
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache
from posixpath import basename, dirname

from indexer.plumbing.paths import is_within, real, relative
from indexer.workspace.contents import Contents
from indexer.workspace.tree import Tree

SHIPPED = ".mim/configs"
"""Where an installed package keeps its configs."""

_SECTIONS = ("model", "train_dataloader")
_TEST_FOLDERS = {"test", "tests", "testing"}
_LINE_START = rb"^(?:\xef\xbb\xbf)?"
_MAY_INHERIT = re.compile(_LINE_START + rb"(?:_base_\s*=|with\s+read_base\s*\()", re.MULTILINE)
_SETS_SECTION = r"(?:model|train_dataloader)\s*=(?:[\s(\\]|#.*\n)*(?:dict\b|\{)"
_MAY_HAVE_SECTION = re.compile(_LINE_START + _SETS_SECTION.encode(), re.MULTILINE)
# Two searches that start with a constant are far quicker than one for the start of any line.
_HINT = rf"\n(?:_base_|with\s+read_base|{_SETS_SECTION})"
_HINT_AT_START = r"\A\W{0,3}(?:_base_|with\s+read_base|model|train_dataloader)"


def is_config(path: str, data: bytes) -> bool:
    """Return whether a file inherits from bases, or else only assigns values and has a model or lies among bases."""
    if not path.endswith(".py") or basename(path) == "__init__.py":
        return False
    if (b"_base_" in data or b"read_base" in data) and _inherits(data):
        return True
    is_among_bases = "/_base_/" in path
    if not is_among_bases and not (b"type" in data and _may_have_section(data)):
        return False
    return _is_plain_config(data, needs_section=not is_among_bases)


def _may_have_section(data: bytes) -> bool:
    spells_one = b"\nmodel" in data or b"\ntrain_dataloader" in data or _MAY_HAVE_SECTION.match(data)
    return bool(spells_one and _MAY_HAVE_SECTION.search(data))


def _inherits(data: bytes) -> bool:
    """Tell whether a file sets `_base_` or uses `read_base`.

    Such a line is a statement, and no part of a string, if what comes before it parses. That is mostly a few bytes.
    """
    starts = [match.start() for match in _MAY_INHERIT.finditer(data)]
    if any(_parse(data[:start]) is not None for start in starts):
        return True
    return bool(starts) and _parse(data) is None  # a config that is broken must not drop out of the check


@lru_cache(maxsize=1024)
def _is_plain_config(data: bytes, *, needs_section: bool) -> bool:
    """Tell whether a file with no bases is a config: it is no program and, if asked, sets a section with a `type`."""
    module = _parse(data)
    if module is None:
        return True  # a config that is broken must not drop out of the check
    if any(map(_makes_a_program, module.body)):
        return False
    return not needs_section or (any(map(_sets_section, module.body)) and any(map(_is_type_key, ast.walk(module))))


def _parse(data: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(data)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _makes_a_program(statement: ast.stmt) -> bool:
    match statement:
        case ast.FunctionDef() | ast.ClassDef() | ast.If(ast.Compare(ast.Name("__name__"))):
            return True
    return False


def _sets_section(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign([ast.Name(name), *_], ast.Dict() | ast.Call(ast.Name("dict"))):
            return name in _SECTIONS
    return False


def _is_type_key(node: ast.AST) -> bool:
    match node:
        case ast.keyword("type") | ast.Constant("type"):
            return True
    return False


def find_configs(tree: Tree, listing: Callable[[str], list[str]]) -> list[str]:
    """Return the configs of a tree. Those of its tests are left out, as many are wrong on purpose."""
    found = {path for path in tree.contents if is_config_in(tree.contents, path) and not _is_in_tests(tree, path)}
    packages = {dirname(path) for path in tree.contents if basename(path) == "__init__.py"}
    for package in sorted(packages):
        if dirname(package) not in packages and "configs" in listing(f"{package}/.mim"):
            shipped = f"{package}/{SHIPPED}"
            if not _links_into(tree, shipped):
                found.update(_python_files(shipped, listing))
    return sorted(found)


def is_config_in(contents: Contents, path: str) -> bool:
    """Do as `is_config`, but rule most files out by a search, so that a cached result outlives an edit to them."""
    if not path.endswith(".py"):
        return False
    is_candidate = "/_base_/" in path or contents.find(path, _HINT) or contents.find(path, _HINT_AT_START)
    return bool(is_candidate) and is_config(path, contents[path])


def _is_in_tests(tree: Tree, path: str) -> bool:
    root = next((root for root in tree.roots if is_within(path, root)), tree.home)
    return not _TEST_FOLDERS.isdisjoint(relative(dirname(path), root).split("/"))


def _links_into(tree: Tree, directory: str) -> bool:
    """Tell whether a directory is a link into the tree, as a checkout that is installed in place has to its configs."""
    target = real(directory)
    return os.path.islink(directory) and any(is_within(target, real(root)) for root in tree.roots)


def _python_files(directory: str, listing: Callable[[str], list[str]]) -> Iterator[str]:
    for name in listing(directory):
        path = f"{directory}/{name}"
        if name.endswith(".py"):
            if name != "__init__.py":
                yield path
        elif os.path.isdir(path) and not os.path.islink(path):
            yield from _python_files(path, listing)
