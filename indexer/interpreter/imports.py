"""Imports: runs each module of the tree once, in the order that Python would."""

from abc import abstractmethod

from indexer.interpreter import trace
from indexer.interpreter.guards import Guard, Guards, undecided
from indexer.interpreter.known import (
    has_gap,
    is_unclear,
    may_be_missing,
    possible_items,
    primary,
    resolve_pending,
    sequence_items,
    text_of,
)
from indexer.interpreter.objects import Objects
from indexer.interpreter.places import as_value, in_snapshot
from indexer.interpreter.standard_names import fixed_names, may_define
from indexer.interpreter.state import STEPS
from indexer.interpreter.values import (
    MISSING,
    Class,
    External,
    Gap,
    Instance,
    Keywords,
    Module,
    PendingName,
    Scope,
    Unknown,
    Value,
    either,
    present,
)
from indexer.source import facts as f
from indexer.workspace.finder import Finder, ModuleSpec
from indexer.workspace.library import Library

# Python's own stack gives out sooner. A module past this depth still runs, when its turn comes.
_MAX_DEPTH = 200
_IMPORT_ERROR = External("builtins.ModuleNotFoundError")


def from_stars(module: Module, name: str) -> External | None:
    """A name that only `from outside import *` can have brought."""
    stars = [star for star in module.stars if star != "typing" or name in fixed_names("typing")]
    # Of several, the likeliest is one named after it, as `x.transforms` is for `Transform`.
    likely = [star for star in stars if star == "typing" or name.lower()[:6] in star.rpartition(".")[2]]
    return External(f"{(likely or stars)[-1]}.{name}") if stars else None


def absolute_name(importer: str, is_package: bool, statement: f.Import) -> str:
    """The module that a statement imports from."""
    if not statement.level:
        return statement.module
    parts = importer.split(".")
    kept = len(parts) - statement.level + is_package
    return ".".join(part for part in (*parts[: max(kept, 0)], statement.module) if part)


class Importer(Objects):
    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.finder = Finder(library)
        self.modules: dict[str, Module] = {}
        """By their files. A package with no file goes by its name and directories."""
        self.unreadable: dict[str, f.Unreadable] = {}
        self._depth = 0

    @abstractmethod
    def run_top_level(self, block: f.Block, scope: Scope) -> None: ...

    @abstractmethod
    def followed_dependency(self, name: str) -> ModuleSpec | None:
        """Where an installed module is, if importing it is followed as the tree's own imports are."""

    def module_at(self, place: ModuleSpec) -> Module:
        key = place.path or f"{place.name} {place.directories}"
        if key not in self.modules:
            module = self.modules[key] = Module(place.name, place.path, is_dependency=place.is_dependency)
            module.directories = place.directories
        return self.modules[key]

    def import_file(self, path: str) -> Module:
        """Imports a file of the tree by its own name, and the packages above it first."""
        parent = None
        for place in self.finder.lineage(path):
            parent = self.load(place, place.name, parent)
        assert parent
        return parent

    def import_module(self, name: str) -> Value:
        head, *rest = name.split(".")
        if isinstance(alias := self.read(self.module_table, name), Module) and alias.name != name:
            return self.load(
                ModuleSpec(alias.name, alias.path, alias.directories, alias.is_dependency), alias.name, None
            )
        place = self._find_top(head)
        if place is None:
            return self._outside(name, head)
        return self._descend(self.load(place, head, None), head, rest)

    def can_import(self, name: str) -> bool | None:
        head, *rest = name.split(".")
        place = self._find_top(head)
        for part in rest:
            place = place and self.finder.child(place.name, place.directories, part, is_namespace=not place.path)
        return True if place or name in fixed_names("standard_library") else None

    def _find_top(self, name: str) -> ModuleSpec | None:
        if name in fixed_names("standard_library"):
            return None
        importer = self.scope.module
        if importer.is_dependency:
            return self.finder.library_package(name) or self.followed_dependency(name)
        path = importer.path or self.site.path
        added = (in_snapshot(self.library, item, near=path) for item in possible_items(self.search_path.items))
        return self.finder.top(name, path, [place for place in added if place]) or self.followed_dependency(name)

    def _descend(self, module: Module, name: str, parts: list[str]) -> Value:
        for number, part in enumerate(parts):
            name = f"{name}.{part}"
            if (place := self._find_child(module, part)) is None:
                return self._absent(module, name, ".".join([module.name, *parts[number:]]))
            module = self.load(place, name, module)
        return module

    def _find_child(self, package: Module, part: str) -> ModuleSpec | None:
        if package.is_dependency:
            return self.followed_dependency(f"{package.name}.{part}")
        directories = package.directories
        if (path := sequence_items(primary(package.scope.names.get("__path__")))) is not None:
            found = (in_snapshot(self.library, item) for item in possible_items(path))
            directories = tuple(directory for directory in found if directory)
        place = self.finder.child(package.name, directories, part, is_namespace=package.path is None)
        return place or (None if package.path else self.followed_dependency(f"{package.name}.{part}"))

    def _absent(self, package: Module, name: str, whole: str) -> Value:
        """A module that is not in the tree. It may still be made by a build, so the run goes on."""
        if package.is_dependency or (package.path is None and self.finder.may_be_elsewhere(package.directories)):
            return self._outside(whole, f"{package.name}.{name.rpartition('.')[2]}")
        self.may_raise(on_import=True)
        if not self.is_caught(_IMPORT_ERROR):
            problem = f"there is no module {name}"
            self.trace.raised.append(trace.Raised(self.now(), "ModuleNotFoundError", problem, name, package))
        return External(whole)

    def _outside(self, name: str, missing: str) -> Value:
        if missing not in fixed_names("standard_library"):
            self.may_raise(on_import=True)
            self.trace.imports.append(trace.ImportEvent(self.now(), name, None, missing=missing))
        return External(name)

    def load(self, place: ModuleSpec, asked: str, parent: Module | None) -> Module:
        module = self.module_at(place)
        if module is not self.owner:
            self.trace.imports.append(trace.ImportEvent(self.now(), asked, module))
            self.owner.imports.append((module, self.guards))
        self.mark_loaded(module, undecided(self.importers_guards + self.guards))
        if module.state == "found" and self._depth < _MAX_DEPTH:
            self.run_module(module)
            if parent:
                parent.scope.names.entries[module.name.rpartition(".")[2]] = module
        if module.may_fail:
            self.may_raise(on_import=True)
        return module

    def mark_loaded(self, module: Module, guards: Guards) -> None:
        """A module runs only once, but each program that imports it gets whatever it imported."""
        if self.loaded is None:
            return
        if (before := self.loaded.get(module)) is not None:
            if all(guard.is_certain or guard in guards for guard in before):
                return
            if guards and not all(guard in before for guard in guards):
                self.loaded[module] = (Guard(),)  # it is imported in two unrelated ways
                return
        self.loaded[module] = guards
        if module.state == "ran":
            self.search_path.items += module.added_paths
        for imported, inner in module.imports:
            self.mark_loaded(imported, guards + undecided(inner) if inner else guards)

    def run_module(self, module: Module) -> None:
        module.state = "ran"
        facts = self.library.facts(module.path) if module.path else f.FileFacts(None, [])
        if isinstance(facts, f.Unreadable):
            module.scope.names.gap, module.may_fail = Gap(f"{module.name} cannot be read"), True
            if not module.is_dependency:
                self.unreadable[module.path or ""] = facts
            return
        if module.is_dependency:
            self._expect_imports(module, facts.body)
        module.doc = facts.doc
        module.scope.names.entries.update(self._first_names(module).items())
        paths = list(self.search_path.items)
        with self.as_top_level(module):
            self.write(self.module_table, module.name, module)
            module.state = "running"
            self._depth += 1
            try:
                self.run_top_level(facts.body, module.scope)
            finally:
                module.state = "ran"
                self._depth -= 1
        module.added_paths = [item for item in self.search_path.items if item not in paths]
        self.note_progress()
        self.step_limit = max(self.step_limit, self.steps + STEPS // 2)  # a loop that imports is getting somewhere
        if (entry := self.module_table.get(module.name)) is not module:
            module.replacement = entry
            module.scope.names.gap = Gap(f"{module.name} replaces itself")

    def _expect_imports(self, module: Module, block: f.Block) -> None:
        """Has the workers start on what an installed module is about to import."""
        imports = (it for it in block if isinstance(it, f.Import))
        names = dict.fromkeys(absolute_name(module.name, bool(module.directories), it) for it in imports)
        self.library.expect(place.path for place in map(self.followed_dependency, names) if place and place.path)

    def _first_names(self, module: Module) -> Keywords:
        is_package = bool(module.directories) or module.path is None
        names: Keywords = {"__name__": module.name, "__doc__": module.doc}
        names["__package__"] = module.name if is_package else module.name.rpartition(".")[0]
        if module.path:
            names["__file__"] = as_value(module.path)
        if is_package:
            names["__path__"] = self.new_list([as_value(place) for place in module.directories])
        return names

    def run_import(self, statement: f.Import, scope: Scope) -> Keywords:
        """The names that an import statement binds."""
        if statement.name is None:
            module = self.import_module(statement.module)
            if statement.alias or "." not in statement.module:
                return {statement.alias or statement.module: module}
            top = statement.module.partition(".")[0]
            return {top: self.module_at(place) if (place := self._find_top(top)) else External(top)}
        if statement.level:
            module = self._import_relative(statement, scope.module)
        else:
            module = self.import_module(statement.module)
        if statement.name == "*":
            return self._star(module, scope)
        if statement.module == "__future__" and statement.name == "annotations":
            scope.module.lazy_annotations = True
        return {statement.alias or statement.name: self.take(module, statement.name)}

    def _import_relative(self, statement: f.Import, importer: Module) -> Value:
        if importer.is_dependency:
            return self.import_module(absolute_name(importer.name, bool(importer.directories), statement))
        parts = statement.module.split(".") if statement.module else []
        place = self.finder.package_above(importer.path or "", statement.level)
        return self._descend(self.load(place, place.name, None), place.name, parts)

    def take(self, module: Value, name: str) -> Value:
        """What `from module import name` gives."""
        if not isinstance(module, Module):
            return self.outside(f"{module.name}.{name}", from_module=True) if isinstance(module, External) else module
        held = self.read(module.scope.names, name)
        is_child = held is MISSING or (isinstance(held, Module) and held.name == f"{module.name}.{name}")
        if is_child and (self._find_child(module, name) or module.path is None):
            return self._descend(module, module.name, [name])
        if (value := self.module_attribute(module, name)) is MISSING:
            return self.fail("ImportError", f"{module.name} does not define {name}", name=name, within=module)
        if may_be_missing(value) or isinstance(value, PendingName):
            self.may_raise(on_import=True)
        return present(value)

    def _star(self, module: Value, scope: Scope) -> Keywords:
        if not isinstance(module, Module):
            if isinstance(module, External):
                scope.module.stars.append(module.name)
            return {}
        found = {}
        declared = self.read(module.scope.names, "__all__")
        if (names := sequence_items(primary(declared))) is not None:
            found = {name: self.take(module, name) for name in map(text_of, possible_items(names)) if name}
            if not has_gap(names) and sequence_items(declared) is not None:
                return found
        if module is not scope.module:
            scope.module.stars = list(dict.fromkeys(scope.module.stars + module.stars))
            if module.state == "running" or module.scope.names.gap:
                scope.names.gap = Gap(f"it may come from {module.name}")
        public = (name for name in list(module.scope.names.entries) if isinstance(name, str) and name[:1] != "_")
        values = {name: present(self.read(module.scope.names, name)) for name in public}
        return {name: value for name, value in values.items() if value is not MISSING} | found

    def module_attribute(self, module: Module, name: str) -> Value:
        if isinstance(module.replacement, Instance | Class):
            found = self.find_attribute(module.replacement, name)
            if not is_unclear(found):
                return found
        names = module.scope.names
        if not may_be_missing(held := self.read(names, name)):
            return resolve_pending(held)
        if held is not MISSING:
            return held
        if name == "__dict__":
            return names
        if (place := self._find_child(module, name)) and (child := self.module_at(place)).state != "found":
            return child
        is_unfollowed = module.is_dependency and place is None and self.library.locate(f"{module.name}.{name}")
        if module.path is None or module.path in self.unreadable or is_unfollowed:
            return self.outside(f"{module.name}.{name}")
        if (fallback := names.get("__getattr__")) is not None:
            return self.catching("AttributeError", lambda: self.call(fallback, [name]))
        if module.state != "ran" and module is not self.owner:
            return PendingName(module, name)
        is_standard = name == "__class__" or may_define("types.ModuleType", name) or may_define("builtins.object", name)
        if names.gap or name in names.entries or is_standard or "__class__" in names.entries:
            return either([Unknown(names.gap.reason if names.gap else "it is set from elsewhere"), MISSING])
        return from_stars(module, name) or MISSING
