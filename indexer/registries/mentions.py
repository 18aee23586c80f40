"""Finds the modules and folders that configs, shell scripts, READMEs and packaging files hand to a loader.

    custom_imports = dict(imports=["shed.extra"])      # in a Python config
    python train.py --user-dir examples/speech         # in a shell script or a README

A mention can only show that a module is loaded after all. What stands in a comment is none.
"""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from indexer.plumbing.paths import ancestors
from indexer.workspace.library import Library

_PACKAGING = ("/setup.py", "/setup.cfg", "/pyproject.toml")
_IMPORT_KEYS = ("imports", "import")
"""How a key ends whose value lists modules."""
_IMPORT_KEY = r"""imports?["')\s]*(?:[#\\]|[=:]\s*(?:[\[("'#\\]|[rRuU]["']))"""
"""`imports=[` or `"imports": "`, or such a key before a comment. A Python file that lacks this is not parsed."""
_MODULE_NAME = re.compile(r"[A-Za-z_][\w.]*")

# These read the text of files that are not Python.
_COMMENT = re.compile(r"#(?<!\S#).*")
_LIST_OF_IMPORTS = re.compile(r"""imports?["']?\s*[=:]\s*([\[(][^\])]{0,5000}|["'][\w.]+)""")
"""`imports: ["a", "b"]` or `imports = "a"`. The limit ends a list whose bracket is never closed."""
_QUOTED_NAME = re.compile(r"""["']([A-Za-z_][\w.]*)""")
_DOTTED_NAME = re.compile(r"(?<![\w./-])[A-Za-z_]\w*(?:\.\w+)+|(?<==) ?[\"']?[A-Za-z_]\w*(?=:\w|[\"'])")
"""`shed.cli` anywhere but in a path; or a single word after `=`, as in `train = shed:main` and `name = "shed"`."""
_RUN_AS_MODULE = re.compile(r"(?:-m|import|from) +([A-Za-z_]\w*(?:\.\w+)+)")
_OPTION = re.compile(r"""(?:--[\w-]+[= ] *|(?:dir|path|module|plugin)s?["']?[=:] *)["']?([\w$./{}()-]*[\w/])""")
"""`--user-dir examples/speech` or `plugin_dir: examples/speech`. The group is the value."""


class Mention(NamedTuple):
    """A module's name or a package's folder, and the file that names it."""

    file: str
    module: str = ""
    folder: str = ""


def find_mentions(library: Library) -> Iterator[Mention]:
    """Yield the mentions of every file of the tree."""
    contents = library.tree.contents
    for path in contents:
        if not path.endswith(".py"):
            yield from _mentions_in_text(library, path)
        elif path.endswith(_PACKAGING) or (contents.holds(path, "imports") and contents.find(path, _IMPORT_KEY)):
            for name in dict.fromkeys(_modules_in_python(path, contents[path])):
                yield Mention(path, module=name)


def _mentions_in_text(library: Library, path: str) -> Iterator[Mention]:
    text = _without_comments(library.tree.contents[path].decode(errors="replace"))
    if path.endswith((*_PACKAGING, ".yaml", ".yml")):
        lines = [line for line in text.split("\n") if "." in line or "=" in line]  # the others need no slow search
        names = _DOTTED_NAME.findall("\n".join(lines))
    else:
        names = _RUN_AS_MODULE.findall(text)
    if "imports" in text:
        for listing in _LIST_OF_IMPORTS.findall(text):
            names += _QUOTED_NAME.findall(listing)
    for name in dict.fromkeys(names):
        yield Mention(path, module=name.strip(" \"'"))
    for value in dict.fromkeys(_OPTION.findall(text)):
        if folder := _package_folder(library, path, value):
            yield Mention(path, folder=folder)


def _without_comments(text: str) -> str:
    return _COMMENT.sub("", text) if "#" in text else text


def _modules_in_python(path: str, source: bytes) -> Iterator[str]:
    """Yield the modules that a Python file lists under a key for imports, or that `setup.py` names in an argument."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd escapes in the user's strings
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # a file that Python refuses loads nothing
    for key, value in _keyed_values(tree):
        if key.endswith(_IMPORT_KEYS) and isinstance(value, (ast.List, ast.Tuple, ast.Constant)):
            yield from (match.group() for text in _strings(value) if (match := _MODULE_NAME.match(text)))
        elif path.endswith(_PACKAGING):
            for text in _strings(value):  # such as "train = shed.cli:main"
                yield from (name.strip(" \"'") for name in _DOTTED_NAME.findall(text))


def _keyed_values(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    """Yield each keyword argument, item of a dict and assignment to a name, as its key and its value."""
    for node in ast.walk(tree):
        match node:
            case ast.keyword(arg=str(key), value=value) | ast.Assign(targets=[ast.Name(id=key)], value=value):
                yield key, value
            case ast.Dict(keys=keys, values=values):
                for written, value in zip(keys, values, strict=True):
                    if isinstance(written, ast.Constant) and isinstance(written.value, str):
                        yield written.value, value


def _strings(value: ast.expr) -> Iterator[str]:
    for node in ast.walk(value):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def _package_folder(library: Library, origin: str, written: str) -> str | None:
    """Return the package that a written path means, from any directory above the file `origin`."""
    parts = written.strip("/").split("/")
    # What comes up to a variable or a placeholder, as in `$ROOT/examples/speech`, is not known.
    variables = [position for position, part in enumerate(parts) if "$" in part or part.isupper()]
    if variables:
        parts = parts[variables[-1] + 1 :]
    endings = [parts] if parts else []
    if len(parts) > 2:  # the first part may be the name of the checkout
        endings.append(parts[1:])
    for ending in endings:
        for directory in ancestors(posixpath.dirname(origin)):
            folder = posixpath.normpath("/".join([directory, *ending]))
            if f"{folder}/__init__.py" in library.names:
                return folder
    return None
