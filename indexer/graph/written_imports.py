"""Finds the modules that an import statement would run, without running it."""

from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname

from indexer.interpreter.standard_names import fixed_names
from indexer.source import facts
from indexer.workspace.finder import Finder, ModuleSpec
from indexer.workspace.library import Library


class WrittenImports:
    """Resolves the imports of functions, of files that were not run, and of names that a config lists."""

    def __init__(self, library: Library, finder: Finder) -> None:
        self._library = library
        self._finder = finder

    def of_statement(self, path: str, statement: facts.Import) -> Iterator[ModuleSpec]:
        """Yield the modules of the tree that a statement in the file `path` runs, the outermost package first."""
        parts = [part for part in (*statement.module.split("."), statement.name) if part]
        if statement.level:
            return self._descend(self._finder.package_above(path, statement.level), parts)
        if not parts or parts[0] in fixed_names("standard_library"):
            return iter(())
        top = self._top_module(path, parts[0]) or self._by_last_name.get(parts[0])
        return self._descend(top, parts[1:])

    def of_name(self, path: str, dotted_name: str) -> Iterator[ModuleSpec]:
        """Yield the modules of the tree that a dotted name leads through, where the file `path` mentions it."""
        first, *rest = dotted_name.split(".")
        if first in fixed_names("standard_library"):
            return iter(())
        return self._descend(self._top_module(path, first), [part for part in rest if part])

    def _top_module(self, path: str, name: str) -> ModuleSpec | None:
        is_script = path in self._library.names and self._library.sketch(path).is_script
        return self._finder.top(name, path, [dirname(path)] if is_script else [])

    def _descend(self, module: ModuleSpec | None, parts: list[str]) -> Iterator[ModuleSpec]:
        """Yield a module, and the submodules that these names lead to, as far as they are modules."""
        for part in parts:
            if module is None:
                return
            yield module
            if part == "*":
                yield from self._submodules_in_all(module)
            module = self._finder.child(module.name, module.directories, part, is_namespace=module.path is None)
        if module:
            yield module

    def _submodules_in_all(self, package: ModuleSpec) -> Iterator[ModuleSpec]:
        """Yield the submodules that a package's `__all__` names, since `import *` imports those too."""
        if not (package.path and package.directories and self._library.holds(package.path, "__all__")):
            return
        for statement in self._library.statements(package.path):
            if isinstance(statement, facts.Assign | facts.Augment | facts.Evaluate) and _mentions_all(statement):
                for name in _strings_in(statement):
                    if child := self._finder.child(package.name, package.directories, name, is_namespace=False):
                        yield child

    @cached_property
    def _by_last_name(self) -> dict[str, ModuleSpec | None]:
        """What `import name` may mean after an edit of `sys.path`. None where several modules have the name."""
        if not any(self._library.sketch(path).edits_path for path in self._library.names):
            return {}
        found: dict[str, ModuleSpec | None] = {}
        for path in self._library.names:
            name = basename(path.removesuffix("/__init__.py").removesuffix(".py"))
            found[name] = None if name in found else self._finder.of_file(path)
        return found


def _mentions_all(statement: facts.Statement) -> bool:
    return any(word.partition(".")[0] == "__all__" for word in facts.words(statement))


def _strings_in(statement: facts.Statement) -> list[str]:
    constants = (fact for fact in facts.walk(statement) if isinstance(fact, facts.Constant))
    return [constant.value for constant in constants if isinstance(constant.value, str)]
