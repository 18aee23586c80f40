"""The modules and folders that configs, shell scripts, READMEs and packaging files hand to a loader."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from indexer.plumbing.paths import ancestors
from indexer.workspace.library import Library

_LIST_OF_IMPORTS = re.compile(rb"""imports?["']?\s*[=:]\s*([\[(][^\])]{0,5000}|["'][\w.]+)""")
_QUOTED_NAME = re.compile(rb"""["']([A-Za-z_][\w.]*)""")
_DOTTED_NAME = re.compile(rb"(?<![\w./-])[A-Za-z_]\w*(?:\.\w+)+|(?<==) ?[\"']?[A-Za-z_]\w*(?=:\w|[\"'])")
_RUN_AS_MODULE = re.compile(rb"(?:-m|import|from) +([A-Za-z_]\w*(?:\.\w+)+)")
_OPTION = re.compile(rb"""(?:--[\w-]+[= ] *|(?:dir|path|module|plugin)s?["']?[=:] *)["']?([\w$./{}()-]*[\w/])""")
_PACKAGING = ("/setup.py", "/setup.cfg", "/pyproject.toml")


class Mention(NamedTuple):
    file: str
    module: str = ""
    folder: str = ""


def find_mentions(library: Library) -> Iterator[Mention]:
    contents = library.tree.contents
    for path in contents:
        if path.endswith(".py") and not path.endswith(_PACKAGING) and not contents.holds(path, "imports"):
            continue
        data = contents[path]
        names: list[bytes] = []
        if path.endswith((*_PACKAGING, ".yaml", ".yml")):
            names = _DOTTED_NAME.findall(data)
        elif not path.endswith(".py"):
            names = _RUN_AS_MODULE.findall(data)
        if b"imports" in data:
            names += [name for listed in _LIST_OF_IMPORTS.findall(data) for name in _QUOTED_NAME.findall(listed)]
        for name in dict.fromkeys(names):
            yield Mention(path, module=name.decode().strip(" \"'"))
        for value in dict.fromkeys(_OPTION.findall(data)) if not path.endswith(".py") else ():
            if folder := _folder(library, path, value.decode()):
                yield Mention(path, folder=folder)


def _folder(library: Library, origin: str, written: str) -> str | None:
    """The package that a path means, from any directory above the file. A variable before it is left out."""
    parts = written.strip("/").split("/")
    start = max((at + 1 for at, part in enumerate(parts) if "$" in part or part.isupper()), default=0)
    for skipped in (start, start + 1)[: max(len(parts) - start - 1, 1)]:
        for place in ancestors(posixpath.dirname(origin)) if parts[skipped:] else ():
            if f"{(folder := posixpath.normpath('/'.join([place, *parts[skipped:]])))}/__init__.py" in library.names:
                return folder
    return None
