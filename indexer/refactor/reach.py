"""Tells which files have to do with a registry, by who registers, who looks up, and who imports whom."""

import ast
from collections.abc import Iterator
from functools import cached_property

from indexer.configs.formats.python_file import parse_python
from indexer.configs.tree import ConfigError
from indexer.refactor.texts import lines_of
from indexer.registries.ledger import Entry
from indexer.uses.gathering import Uses

_EVERY_NAME = "*"


class RegistryReach:
    """Only direct imports count, and what a package passes on. By longer chains, every file reaches every other."""

    def __init__(self, uses: Uses, entries: list[Entry]) -> None:
        self._lookup_search = uses.codebase.resolver.lookup_search
        self._zoo = uses.codebase.zoo
        self._library = self._zoo.machine.library
        self._entries = entries
        self._imports: dict[str, list[tuple[str, str]]] = {}

    def deals_with_registry(self, path: str) -> bool:
        """Tell whether a file fills the registry, asks it, or imports a file that asks it."""
        if path not in self._library.names or path in self._registering_files or path in self._asking_files:
            return True
        return not self._asking_files.isdisjoint(self._files_imported_by(path))

    @cached_property
    def imported_by_askers(self) -> set[str]:
        askers = self._asking_files.intersection(self._library.names)
        return {imported for asker in askers for imported in self._files_imported_by(asker)}

    @cached_property
    def _registering_files(self) -> set[str | None]:
        """The files that register anything in the registry, and those that define what is renamed."""
        registries = {entry.registry for entry in self._entries}
        sites = {entry.site.path for entry in self._zoo.entries if entry.registry in registries}
        modules = [entry.target.rpartition(".")[0] for entry in self._entries if entry.target]
        return {*sites, *map(self._library.files.get, modules)}

    @cached_property
    def _asking_files(self) -> set[str]:
        """The files that look a name up in the registry, and the one that defines it."""
        asked = {(entry.registry, entry.kind) for entry in self._entries}
        files = {lookup.path for lookup in self._lookup_search.lookups if lookup.registry_key in asked}
        for registry, _ in asked:
            if home := self._zoo.machine.ledger.registries[registry].file:
                files.add(home)
        return files

    def _files_imported_by(self, path: str) -> set[str]:
        pending = list(self._imports_of(path))
        seen = set(pending)
        while pending:
            file, name = pending.pop()
            if not file.endswith("/__init__.py"):
                continue
            for source, offered in self._imports_of(file):
                passed_on = (source, offered if name == _EVERY_NAME else name)
                if (name == offered or _EVERY_NAME in (name, offered)) and passed_on not in seen:
                    seen.add(passed_on)
                    pending.append(passed_on)
        return {file for file, _ in seen}

    def _imports_of(self, path: str) -> list[tuple[str, str]]:
        """Return each file of the tree that a file imports from, even in a function, with the name taken."""
        if path not in self._imports:
            files = self._library.files
            self._imports[path] = [(files[module], name) for module, name in self._written_in(path) if module in files]
        return self._imports[path]

    def _written_in(self, path: str) -> Iterator[tuple[str, str]]:
        try:
            statements = parse_python(path, "\n".join(lines_of(path, self._library.content(path))))
        except ConfigError:
            return
        for node in ast.walk(ast.Module(statements, [])):
            if isinstance(node, ast.Import):
                yield from ((alias.name, _EVERY_NAME) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                package = self._library.package_name(path, node.level) if node.level else ""
                module = ".".join(filter(None, [package, node.module]))
                for alias in node.names:
                    yield module, alias.name
                    yield f"{module}.{alias.name}", _EVERY_NAME  # in case that is a module
