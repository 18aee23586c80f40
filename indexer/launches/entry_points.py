"""The entry points that a tree declares, such as `train = "zoo.cli:main"` under `[project.scripts]`."""

import re
from collections.abc import Iterator
from posixpath import basename

from indexer.configs import formats
from indexer.configs.tree import ConfigError, ConfigTable, Text
from indexer.lookups.queries import CodeQueries
from indexer.plumbing.dataclass import dataclass
from indexer.workspace.library import Library

_SCRIPT_TABLES = (("project", "scripts"), ("project", "gui-scripts"), ("tool", "poetry", "scripts"))
_GROUP_TABLES = (("project", "entry-points"), ("tool", "poetry", "plugins"))
_REFERENCE = re.compile(r"\s*(?P<module>\w+(?:\.\w+)*)\s*(?::\s*(?P<attribute>\w+(?:\.\w+)*))?\s*(?:\[.*\]\s*)?")
_IN_SETUP = re.compile(r"^\s*([\w.-]+)\s*=\s*([\w.]+):(\w+)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class EntryPoint:
    name: str
    module: str
    attribute: str
    """It may be empty, or dotted."""
    written: Text | None = None
    """The `module:attribute` with its place, if it is in a `pyproject.toml`."""
    is_script: bool = True


def declared_in(path: str, data: bytes) -> Iterator[EntryPoint]:
    """Yield the entry points of a `pyproject.toml`. One that does not parse has none."""
    if not any(word in data for word in (b"scripts", b"entry-points", b"plugins")):
        return
    try:
        document = formats.read(path, data)
    except ConfigError:
        return
    tables = [(_table_at(document, keys), True) for keys in _SCRIPT_TABLES]
    for keys in _GROUP_TABLES:
        groups = _table_at(document, keys)
        tables += ((_table_at(groups, (group,)), False) for group in groups)
    for table, is_script in tables:
        for name, written in table.items():
            if isinstance(written, Text) and (reference := _REFERENCE.fullmatch(written)):
                yield EntryPoint(name, reference["module"], reference["attribute"] or "", written, is_script)


def _table_at(document: object, keys: tuple[str, ...]) -> ConfigTable:
    for key in keys:
        document = document.get(key) if isinstance(document, ConfigTable) else None
    return document if isinstance(document, ConfigTable) else ConfigTable()


def console_scripts(library: Library, queries: CodeQueries) -> dict[str, EntryPoint]:
    """Return the commands that installing the tree's projects would make."""
    found: dict[str, EntryPoint] = {}
    contents = library.tree.contents
    for path in contents:
        texts = []
        if basename(path) == "pyproject.toml":
            found |= {entry.name: entry for entry in declared_in(path, contents[path]) if entry.is_script}
        elif basename(path) == "setup.cfg" and contents.holds(path, "console_scripts"):
            texts = [contents[path].decode(errors="replace")]
        elif basename(path) == "setup.py" and contents.holds(path, "console_scripts"):
            texts = [text for text, _ in queries.strings(":", among=[path])]
        for name, module, attribute in _IN_SETUP.findall("\n".join(texts)):
            found[name] = EntryPoint(name, module, attribute)
    return found
