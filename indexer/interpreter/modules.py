"""Runs each module once, and keeps track of which modules the running program has loaded."""

from abc import abstractmethod

from indexer.interpreter.guards import Guard, Guards, undecided
from indexer.interpreter.objects import Objects
from indexer.interpreter.places import as_value
from indexer.interpreter.state import STEPS
from indexer.interpreter.trace import ImportEvent
from indexer.interpreter.values import Gap, Module, Scope, Value
from indexer.interpreter.watched_names import WatchedNames
from indexer.source import facts
from indexer.workspace.finder import Finder, ModuleSpec
from indexer.workspace.library import Library

# Python's own stack gives out sooner. A module past this depth of imports still runs, when its turn comes.
_MAX_DEPTH = 200


def absolute_name(importer: str, is_package: bool, statement: facts.Import) -> str:
    """Return the name of the module that a statement imports from: `a.c` for `from .c import x` in `a.b`."""
    if not statement.level:
        return statement.module
    parts = importer.split(".")
    levels_up = statement.level - 1 if is_package else statement.level
    package = parts[: max(len(parts) - levels_up, 0)]
    return ".".join(part for part in (*package, statement.module) if part)


class ModuleLoader(Objects):
    """The layer that turns a module that has been found into one that has run."""

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.finder = Finder(library)
        self.modules: dict[str, Module] = {}
        """The modules by their files. A package with no file goes by its name and directories."""
        self.unreadable: dict[str, facts.Unreadable] = {}
        """The files of the tree that were imported and could not be parsed."""
        self._depth = 0

    @abstractmethod
    def run_top_level(self, block: facts.Block, scope: Scope) -> None:
        """Follow the statements of a module."""

    @abstractmethod
    def followed_dependency(self, name: str) -> ModuleSpec | None:
        """Return where an installed module is, if importing it is followed as the tree's own imports are."""

    def module_at(self, spec: ModuleSpec) -> Module:
        """Return the one module for what the finder found, without running it."""
        key = spec.path or f"{spec.name} {spec.directories}"
        if key not in self.modules:
            module = Module(spec.name, spec.path, is_dependency=spec.is_dependency)
            module.directories = spec.directories
            if spec.path and not spec.is_dependency:
                module.scope.names.entries = WatchedNames(spec.path, self.library.notes)
            self.modules[key] = module
        return self.modules[key]

    def load(self, spec: ModuleSpec, asked: str, parent: Module | None) -> Module:
        """Import one module, which was `asked` for by that name, and return it. It runs if it has not run before."""
        module = self.module_at(spec)
        if module is not self.owner:
            self.trace.imports.append(ImportEvent(self.now(), asked, module))
            self.owner.imports.setdefault((module, self.guards))
        self.mark_loaded(module, undecided(self.importers_guards + self.guards))
        if module.state == "found" and self._depth < _MAX_DEPTH:
            self.run_module(module)
            if parent:
                parent.scope.names.entries[module.name.rpartition(".")[2]] = module
        if module.may_fail:
            self.may_raise(on_import=True)
        return module

    def mark_loaded(self, module: Module, guards: Guards) -> None:
        """Add a module to the running program, with all that it imported when it ran for an earlier one."""
        if self.loaded is None:
            return
        earlier = self.loaded.get(module)
        if earlier is not None:
            if not earlier or all(guard.is_certain or guard in guards for guard in earlier):
                return  # wherever this import happens, the earlier one has
            if not all(guard in earlier for guard in guards):
                self.loaded[module] = (Guard(),)  # it is imported in two unrelated ways
                return
        self.loaded[module] = guards
        if module.state == "ran":
            self.search_path.items += module.added_paths
        loaded = self.loaded
        for imported, import_guards in module.imports:
            if imported in loaded and not loaded[imported]:
                continue  # it is surely loaded already, as most are
            if import_guards:
                self.mark_loaded(imported, guards + undecided(import_guards))
            else:
                self.mark_loaded(imported, guards)

    def run_module(self, module: Module) -> None:
        """Follow a module's statements, and note what it did to `sys.path` and `sys.modules`."""
        module.state = "ran"  # even if it cannot be read, it is not tried again
        file = self.library.facts(module.path) if module.path else facts.FileFacts(None, [])
        if isinstance(file, facts.Unreadable):
            self._note_unreadable(module, file)
            return
        if module.is_dependency:
            self._expect_imports(module, file.body)
        module.doc = file.doc
        module.scope.names.entries.update(self._first_names(module).items())

        paths_before = list(self.search_path.items)
        with self.as_top_level(module):
            self.write(self.module_table, module.name, module)
            module.state = "running"
            self._depth += 1
            try:
                self.run_top_level(file.body, module.scope)
            finally:
                module.state = "ran"
                self._depth -= 1
        module.added_paths = [path for path in self.search_path.items if path not in paths_before]

        # A loop that imports is getting somewhere, and must not be cut short.
        self.note_progress()
        self.step_limit = max(self.step_limit, self.steps + STEPS // 2)

        entry = self.module_table.get(module.name)
        if entry is not module:
            module.replacement = entry
            module.scope.names.gap = Gap(f"{module.name} replaces itself")

    def _note_unreadable(self, module: Module, problem: facts.Unreadable) -> None:
        module.scope.names.gap = Gap(f"{module.name} cannot be read")
        module.may_fail = True
        if not module.is_dependency:
            self.unreadable[module.path or ""] = problem

    def _expect_imports(self, module: Module, block: facts.Block) -> None:
        """Have the workers start parsing what an installed module is about to import."""
        is_package = bool(module.directories)
        imports = [statement for statement in block if isinstance(statement, facts.Import)]
        names = dict.fromkeys(absolute_name(module.name, is_package, statement) for statement in imports)
        specs = map(self.followed_dependency, names)
        self.library.expect(spec.path for spec in specs if spec and spec.path)

    def _first_names(self, module: Module) -> dict[str, Value]:
        """Return the names that Python gives a module before it runs."""
        is_package = bool(module.directories) or module.path is None
        names: dict[str, Value] = {"__name__": module.name, "__doc__": module.doc}
        names["__package__"] = module.name if is_package else module.name.rpartition(".")[0]
        if module.path:
            names["__file__"] = as_value(module.path)
        if is_package:
            names["__path__"] = self.new_list([as_value(directory) for directory in module.directories])
        return names
