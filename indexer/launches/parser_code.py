"""Tells which code is worth following on the way to a parser, and where an imported name is defined."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from posixpath import dirname

from indexer.launches.scopes import ImportedName, ParserScope, ScopedFunction, holds_parser
from indexer.lookups.queries import CodeQueries
from indexer.source import facts
from indexer.workspace.library import Library

PARSING_METHODS = ("parse_args", "parse_known_args", "parse_intermixed_args", "parse_known_intermixed_args")
_ADDING_METHODS = {"add_argument", "add_argument_group", "add_mutually_exclusive_group", "add_subparsers", "add_parser"}
_PARSER_WORDS = {"ArgumentParser", "argv", *PARSING_METHODS, *_ADDING_METHODS}
_DEFINED_NAME = r"\ndef (\w+)"
_MAX_CALLERS = 3
"""How many functions that never mention a parser may lie on the way to one."""


class ParserCode:
    """Judges by the words of a function or a file, so that the search for a parser need not parse them all."""

    def __init__(self, library: Library, queries: CodeQueries) -> None:
        self.library = library
        self._queries = queries

    @cached_property
    def _files(self) -> list[str]:
        return self._queries.files_holding("argparse", "parse_args", among=self.library.names)

    @cached_property
    def _functions(self) -> set[str]:
        """The names of the functions in the files that may have a parser."""
        contents = self.library.tree.contents
        return {name.decode() for path in self._files for name in contents.find(path, _DEFINED_NAME)}

    def has_parser_words(self, function: ScopedFunction) -> bool:
        return not _PARSER_WORDS.isdisjoint(function.definition.words.replace(".", " ").split())

    def may_lead_to_parser(self, callee: object, callers: Sequence[ScopedFunction] = ()) -> bool:
        """Tell, without parsing its body, whether a function may make a parser, add to one or use one."""
        if isinstance(callee, ImportedName):
            return callee.dotted.rpartition(".")[2] in self._functions
        if not isinstance(callee, ScopedFunction) or callee in callers:
            return False
        if self.has_parser_words(callee):
            return True
        for word in callee.definition.words.split():
            head, *attributes = word.split(".")
            holder = callee.scope.holder(head)
            value = holder.variables[head] if holder else None
            if isinstance(value, ImportedName):
                value = ImportedName(".".join([value.dotted, *attributes]), value.importer)
            if holds_parser(value) or (isinstance(value, ImportedName) and value.dotted == "argparse.ArgumentParser"):
                return True
            if len(callers) < _MAX_CALLERS and self.may_lead_to_parser(value, [*callers, callee]):
                return True
        return False

    # Imports

    def imported(self, path: str, statement: facts.Import) -> ImportedName:
        """Return what an import statement binds."""
        module = self.library.absolute_module(path, statement)
        if statement.name:
            return ImportedName(f"{module}.{statement.name}".lstrip("."), path)
        return ImportedName(module if statement.alias else module.partition(".")[0], path)

    def starred(self, path: str, statement: facts.Import) -> dict[str, ImportedName]:
        """Return what `from module import *` binds, if that module may have a parser."""
        module = self.library.absolute_module(path, statement)
        source, _ = self.definition(ImportedName(f"{module}.*", path), path)
        names = [binding.name for binding in self.library.sketch(source).bindings] if source in self._files else []
        return {name: ImportedName(f"{module}.{name}", path) for name in names}

    def parsing_on_import(self, imported: ImportedName, script: str) -> list[str]:
        """Return the file that an import runs, if that parses the command line, as for `from options import args`."""
        if self._parsing_modules.isdisjoint(imported.dotted.split(".")):
            return []
        names = (imported, ImportedName(f"{imported.dotted}.*", imported.importer))
        paths = (self.definition(name, script)[0] for name in names)
        return [path for path in paths if path and self._parses_at_once(path)]

    @cached_property
    def _parsing_modules(self) -> set[str]:
        return {self.library.names[path].rpartition(".")[2] for path in self._files}

    def _parses_at_once(self, path: str) -> bool:
        return any(method in self.library.sketch(path).called for method in PARSING_METHODS)

    def definition(self, imported: ImportedName, script: str) -> tuple[str, str]:
        """Return the file of the tree that has an imported name as a global, and that global; or two empty texts."""
        module, _, name = imported.dotted.rpartition(".")
        folders = [dirname(script), dirname(imported.importer)]
        found = self._queries.symbols.find_module(module, imported.importer, folders) if module else None
        path = found.module.path if found and not found.rest else self.library.files.get(module)
        return (path, name) if path and path in self.library.names else ("", "")

    # What was not followed

    def may_add_elsewhere(
        self, modules: Mapping[str, ParserScope], entered: Sequence[facts.FunctionDef], script: str
    ) -> bool:
        """Tell whether code that was not followed may add to a parser that is a global."""
        for path, scope in modules.items():
            names = {name for name, value in scope.variables.items() if holds_parser(value)}
            if not names:
                continue
            for block in self._queries.blocks(path):
                is_adding = block.function and block.function not in entered and block.may_mention(_ADDING_METHODS)
                if is_adding and any(name in block.names_used and name not in block.local_bindings for name in names):
                    return True
            if path != script and self._is_added_to_by_importers(path, modules):
                return True
        return False

    def _is_added_to_by_importers(self, path: str, followed: Mapping[str, ParserScope]) -> bool:
        module = self.library.names[path].rpartition(".")[2]
        for other in self._queries.files_holding(module, among=self._queries.files_holding("add_argument")):
            if other not in followed and not self.library.sketch(other).is_script:
                statements = self._queries.import_statements(other)
                if any(module in (statement.name, *statement.module.split(".")) for statement in statements):
                    return True
        return False
