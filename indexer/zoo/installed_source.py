"""Which names the source of an installed package writes, and when a script gets that package instead of the tree's."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from posixpath import dirname

from indexer.plumbing.paths import absolute
from indexer.registries.ledger import Entry
from indexer.source import facts
from indexer.workspace.roles import package_of
from indexer.workspace.whole_files import walk_file
from indexer.zoo.assemble import Zoo
from indexer.zoo.scripts import Scripts

_WORD = re.compile(r"\w+")


class InstalledSource:
    """Questions to the code of installed packages. Their comments and docstrings have no say."""

    def __init__(self, zoo: Zoo, scripts: Scripts) -> None:
        self._finder = zoo.machine.finder
        self._library = zoo.machine.library
        self._scripts = scripts
        self._python_files = cache(_python_files)

    def may_make_name(self, package: str, prefix: str) -> bool:
        """Tell whether an installed package writes a word with this prefix, from which it could make a name.

        A package whose source is not at hand may make any name.
        """
        installed = self._finder.installed(package)
        if installed is None or not installed.directories:
            return True

        def has_prefix(written: str) -> bool:
            return any(word.startswith(prefix) for word in _WORD.findall(written))

        return self._writes(self._python_files(installed.directories[0]), prefix, has_prefix)

    def hidden_from(self, scripts: Sequence[str], entry: Entry, *, all_use: bool = False) -> tuple[str, str] | None:
        """Return a script and a package, if the scripts get an installed copy of the package that lacks the entry.

        That happens in a fork: `python tools/train.py` puts `tools/` on the import path, and not the fork's top.
        With no `scripts`, all are asked. Only those that import the entry's module count, unless `all_use` says
        that each one does.
        """
        path = entry.owner.path
        top = package_of(self._library, path) if path and path in self._library.names else None
        if top is None:
            return None
        package = self._library.packages[top]
        installed = self._finder.installed(package)
        if not (installed and installed.is_dependency and installed.path and installed.directories):
            return None
        users = list(scripts or self._scripts.paths)
        if not all_use:
            users = [script for script in users if path in self._scripts.files_loaded(script)]
        if not users or any(self._gets_own_copy(script, top) for script in users):
            return None

        def has_name(written: str) -> bool:
            return entry.name in written

        if not self._writes([entry.site.path], entry.name, has_name):
            return None  # the name is computed, so the installed copy may compute it too
        if self._writes(self._python_files(installed.directories[0]), entry.name, has_name):
            return None
        return users[0], package

    def _gets_own_copy(self, script: str, top: str) -> bool:
        """Tell whether a script may find the package in the directory `top` before the installed one."""
        if dirname(script) == dirname(top):
            return True
        has_relative_import = any(statement.level for statement in self._library.sketch(script).imports)
        if has_relative_import or script.endswith("/__main__.py"):
            return True  # it is run with `-m`, which puts the working directory first
        outside = [path for path in self._scripts.files_loaded(script) if package_of(self._library, path) != top]
        return any(self._library.sketch(path).edits_path for path in (script, *outside))

    def _writes(self, paths: Sequence[str], text: str, is_wanted: Callable[[str], bool]) -> bool:
        """Tell whether one of the files writes a wanted name or string. Only those that hold `text` are parsed."""
        for path in paths:
            if not self._library.holds(path, text):
                continue
            if not self._library.sketch(path).is_readable:
                return True
            for fact in walk_file(self._library, path, text):
                if any(map(is_wanted, _written_in(fact))):
                    return True
        return False


def _python_files(directory: str) -> list[str]:
    """Return the Python files below a directory."""
    paths = []
    for folder, _, names in os.walk(directory):
        paths += [absolute(name, folder) for name in names if name.endswith(".py")]
    return sorted(paths)


def _written_in(fact: object) -> Iterator[str]:
    """Yield the names and strings that one fact holds itself, without those of the facts inside it."""
    if isinstance(fact, facts.Constant) and isinstance(fact.value, str):
        yield fact.value
    elif isinstance(fact, facts.Formatted):
        yield from (part for part in fact.parts if isinstance(part, str))
    elif isinstance(fact, facts.Name):
        yield fact.id
    elif isinstance(fact, facts.FunctionDef | facts.ClassDef | facts.Attribute | facts.Keyword):
        yield fact.name or ""
    elif isinstance(fact, facts.Import):
        yield from (fact.module, fact.name or "", fact.alias or "")
