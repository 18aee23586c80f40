"""What one script loads when it is run, and which copy of a package it gets."""

import os
import re
from collections.abc import Sequence
from functools import cache, cached_property
from posixpath import dirname

import networkx as nx

from indexer.interpreter.values import External, Module
from indexer.registries.ledger import Entry
from indexer.source import facts as f
from indexer.workspace.roles import is_test, package_of
from indexer.zoo.assemble import Zoo


class Scripts:
    def __init__(self, zoo: Zoo) -> None:
        self._m, self._loading, self._library = zoo.machine, zoo.loading, zoo.machine.library
        self._registering = {entry.owner for entry in zoo.entries}
        self._reach = cache(self._find_reach)
        self._blind_start = cache(self._find_blind_start)
        self._installed_text = cache(self._read_installed)

    def is_program(self, path: str) -> bool:
        """Whether a file is only ever run, so that what it imports is all that is loaded."""
        module = self._loading.module_of(path)
        importers = self._loading.importers(module)
        is_loose = not importers and package_of(self._library, path) is None and module not in self._registering
        return (is_loose or self._loading.is_script(module)) and not any(it.path for it in importers)

    @cached_property
    def paths(self) -> list[str]:
        scripts = (path for path in self._library.names if self._library.sketch(path).is_script)
        return [path for path in scripts if not is_test(self._library, path) and self.is_program(path)]

    def _find_reach(self, path: str) -> set[Module]:
        graph = self._loading.whole
        starts = {self._loading.module_of(path), *map(self._m.module_at, self._m.finder.lineage(path))}
        return starts.union(*(nx.descendants(graph, it) for it in starts if it in graph))

    def files_loaded(self, script: str) -> list[str]:
        """Those of the tree that it may import, and itself."""
        return sorted(it.path for it in self._reach(script) if it.path and it.path in self._library.names)

    def may_import(self, script: str, path: str) -> bool:
        reach, module = self._reach(script), self._loading.module_of(path)
        return module in reach or any(self._imports_blindly(it, module) for it in reach)

    def may_load(self, script: str, entry: Entry) -> bool:
        owner, reach, graph = entry.owner, self._reach(script), self._loading.whole
        if owner.is_dependency or owner.path is None or owner in reach:
            return True
        if owner in self._loading.possible and owner.name.partition(".")[0] == entry.registry.partition(".")[0]:
            return True
        if entry.profile.startup.scans or any(self._imports_blindly(it, owner) for it in reach):
            return True
        # A document may tell how to load it as a plug-in.
        importers = nx.ancestors(graph, owner) if owner in graph else ()
        return any(
            it.path is None and self._library.exists(it.name) and not it.name.endswith(".py") for it in importers
        )

    def _imports_blindly(self, module: Module, wanted: Module) -> bool:
        start = self._blind_start(module)
        return start is not None and wanted.name.startswith(start)

    def _find_blind_start(self, module: Module) -> str | None:
        """How the names start that a module may import out of our sight. None if there are none."""
        if module.path not in self._library.names or not module.path:
            return None
        sketch = self._library.sketch(module.path)
        if not sketch.is_readable or sketch.runs_text:
            return ""
        if not sketch.imports_by_name:
            return f"{module.name}." if self._hands_itself_out(module) else None
        if sketch.imports_by_name_later or sketch.is_script or module.state != "ran":
            return ""
        vague = [it.name for it in self._m.trace.imports if it.is_vague and it.at.owner is module]
        return None if not vague else vague[0] if len(set(vague)) == 1 else ""

    def _hands_itself_out(self, package: Module) -> bool:
        """Whether a package gives its own name or place to outside code, which may import what is in it."""
        if not (package.path and package.directories and package.state == "ran"):
            return False
        own = {"__name__", "__package__", "__path__", "__file__"}
        for statement in self._library.statements(package.path):
            if isinstance(statement, f.Evaluate) and isinstance(call := statement.value, f.Call):
                callee = package.scope.names.get((f.dotted(call.function) or "").partition(".")[0])
                is_unread = isinstance(callee, External) and not self._m.is_modelled(callee)
                is_named = any(isinstance(it, f.Constant) and it.value == package.name for it in call.args)
                if is_unread and (is_named or not own.isdisjoint(f.words(call))):
                    return True
        return False

    def hidden_from(self, scripts: Sequence[str], entry: Entry, *, all_use: bool = False) -> tuple[str, str] | None:
        """A script and a package, if all that use the entry's package get an installed copy that lacks the name."""
        top = package_of(self._library, entry.owner.path or "") if entry.owner.path in self._library.names else None
        package = self._library.packages[top] if top else ""
        installed = self._m.finder.installed(package) if package else None
        if not (top and installed and installed.is_dependency and installed.path and installed.directories):
            return None
        users = [path for path in scripts or self.paths if all_use or entry.owner in self._reach(path)]
        for path in users:
            # One with relative imports is run with `-m`, which finds the tree's copy.
            sketch = self._library.sketch(path)
            edits_path = any(
                it.path and self._library.sketch(it.path).edits_path
                for it in self._reach(path)
                if it.path == path or package_of(self._library, it.path or top) != top
            )
            if (
                dirname(path) == dirname(top)
                or edits_path
                or path.endswith("/__main__.py")
                or any(it.level for it in sketch.imports)
            ):
                return None
        is_there = entry.name.encode() not in self._library.content(entry.site.path) or any(
            entry.name.encode() in text for text in self._installed_text(installed.directories[0])
        )
        return (users[0], package) if users and not is_there else None

    def installed_spells(self, package: str, start: str) -> bool:
        """Whether an installed package has a word that starts so, from which it could make a name."""
        place, word = self._m.finder.installed(package), re.compile(rb"\b" + re.escape(start.encode(errors="replace")))
        return not (place and place.directories) or any(map(word.search, self._installed_text(place.directories[0])))

    def _read_installed(self, directory: str) -> list[bytes]:
        paths = (f"{folder}/{name}" for folder, _, names in os.walk(directory) for name in names)
        return [self._library.content(path) for path in paths if path.endswith(".py")]
