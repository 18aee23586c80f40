"""Import statements: which module a name leads to, and which names the statement binds."""

from typing import NamedTuple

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
from indexer.interpreter.modules import ModuleLoader, absolute_name
from indexer.interpreter.places import as_value, in_snapshot
from indexer.interpreter.standard_names import fixed_names, may_define
from indexer.interpreter.trace import ImportEvent, Raised
from indexer.interpreter.values import (
    MISSING,
    Class,
    External,
    Gap,
    History,
    Instance,
    Module,
    PendingName,
    Scope,
    Unknown,
    Value,
    either,
    present,
)
from indexer.source import facts
from indexer.workspace.finder import ModuleSpec

_MODULE_NOT_FOUND = External("builtins.ModuleNotFoundError")


def from_stars(module: Module, name: str) -> External | None:
    """Return what an undefined name stands for if `from outside import *` brought it, or None if none can have."""
    stars = [star for star in module.stars if star != "typing" or name in fixed_names("typing")]
    if not stars:
        return None
    # Of several, the likeliest is one named after it, as `x.transforms` is for `Transform`.
    stem = name.lower()[:6]
    likely = [star for star in stars if star == "typing" or stem in star.rpartition(".")[2]]
    source = (likely or stars)[-1]
    return External(f"{source}.{name}")


def _is_standard_module_attribute(name: str) -> bool:
    return name == "__class__" or may_define("types.ModuleType", name) or may_define("builtins.object", name)


class _Source(NamedTuple):
    """The module that a name was last imported from."""

    request: tuple[object, ...]
    steps: int
    """How many steps had been taken. With just one more, no statement has run in between."""
    module: Value


class Importer(ModuleLoader):
    """The layer that imports by name. A module outside the tree becomes an `External`, and is not run."""

    _last_source: _Source | None = None

    def import_file(self, path: str) -> Module:
        module = None
        for spec in self.finder.lineage(path):
            module = self.load(spec, spec.name, parent=module)
        assert module
        return module

    def import_module(self, name: str) -> Value:
        known = self.read(self.module_table, name)
        if isinstance(known, Module) and known.name != name:  # after `sys.modules[name] = other_module`
            alias = ModuleSpec(known.name, known.path, known.directories, known.is_dependency)
            return self.load(alias, known.name, parent=None)
        top, *rest = name.split(".")
        spec = self._find_top(top)
        if spec is None:
            return self._import_outside(name, missing=top)
        return self._descend(self.load(spec, top, parent=None), top, rest)

    def can_import(self, name: str) -> bool | None:
        top, *rest = name.split(".")
        spec = self._find_top(top)
        for part in rest:
            if spec:
                spec = self.finder.child(spec.name, spec.directories, part, is_namespace=not spec.path)
        return True if spec or name in fixed_names("standard_library") else None

    # Finding a module

    def _find_top(self, name: str) -> ModuleSpec | None:
        """Return the top-level module of this name, as the running code would find it, if it is one that we follow."""
        if name in fixed_names("standard_library"):
            return None
        importer = self.scope.module
        if importer.is_dependency:
            return self.finder.library_package(name) or self.followed_dependency(name)
        importer_path = importer.path or self.site.path
        added = self._directories(self.search_path.items, near=importer_path)
        return self.finder.top(name, importer_path, added) or self.followed_dependency(name)

    def _find_child(self, package: Module, part: str) -> ModuleSpec | None:
        if package.is_dependency:
            return self.followed_dependency(f"{package.name}.{part}")
        directories = package.directories
        package_path = sequence_items(primary(package.scope.names.get("__path__")))
        if package_path is not None and package_path != list(map(as_value, directories)):
            directories = tuple(self._directories(package_path))
        is_namespace = package.path is None
        spec = self.finder.child(package.name, directories, part, is_namespace=is_namespace)
        if spec is None and is_namespace:  # another portion of it may be installed
            return self.followed_dependency(f"{package.name}.{part}")
        return spec

    def _directories(self, search_path: list[Value], near: str = "") -> list[str]:
        """Return the directories of the snapshot that may be in a list such as `sys.path`."""
        directories = []
        for entry in possible_items(search_path):
            if directory := in_snapshot(self.library, entry, near):
                directories.append(directory)
        return directories

    def _descend(self, package: Module, name: str, parts: list[str]) -> Value:
        """Import each of the parts below a package that was asked for by `name`, and return the last."""
        for position, part in enumerate(parts):
            name = f"{name}.{part}"
            spec = self._find_child(package, part)
            if spec is None:
                whole_name = ".".join([package.name, *parts[position:]])
                return self._import_absent(package, name, whole_name)
            package = self.load(spec, name, parent=package)
        return package

    def _import_absent(self, package: Module, name: str, whole_name: str) -> Value:
        """Stand in for a submodule that is not in the tree. It may still be made by a build, so the run goes on."""
        is_namespace = package.path is None
        if package.is_dependency or (is_namespace and self.finder.may_be_elsewhere(package.directories)):
            return self._import_outside(whole_name, missing=f"{package.name}.{name.rpartition('.')[2]}")
        self.may_raise(on_import=True)
        if not self.is_caught(_MODULE_NOT_FOUND):
            message = f"there is no module {name}"
            self.trace.raised.append(Raised(self.now(), "ModuleNotFoundError", message, name, package))
        return External(whole_name)

    def _import_outside(self, name: str, missing: str) -> Value:
        if missing not in fixed_names("standard_library"):
            self.may_raise(on_import=True)
            self.trace.imports.append(ImportEvent(self.now(), name, None, missing=missing))
        return External(name)

    # Binding names

    def run_import(self, statement: facts.Import, scope: Scope) -> dict[str, Value]:
        """Do an import, and return the names that the statement binds."""
        if statement.name is None:
            return self._run_plain_import(statement)
        module = self._source_of(statement, scope)
        if statement.name == "*":
            return self._take_all(module, scope)
        if statement.module == "__future__" and statement.name == "annotations":
            scope.module.lazy_annotations = True
        return {statement.alias or statement.name: self.take(module, statement.name)}

    def _source_of(self, statement: facts.Import, scope: Scope) -> Value:
        """Import the module of `from module import a, b`. Each name is a fact, and the module is imported only once."""
        request = scope, statement.level, statement.module, self.guards, self.attempts
        last = self._last_source
        if last and last.steps == self.steps - 1 and last.request == request:
            module = last.module
        else:
            faults_before = len(self.trace.raised)
            if statement.level:
                module = self._import_relative(statement, scope.module)
            else:
                module = self.import_module(statement.module)
            if len(self.trace.raised) > faults_before:
                return module
        self._last_source = _Source(request, self.steps, module)
        return module

    def _run_plain_import(self, statement: facts.Import) -> dict[str, Value]:
        """Do `import a.b`, which binds `a`, or `import a.b as c`."""
        module = self.import_module(statement.module)
        if statement.alias or "." not in statement.module:
            return {statement.alias or statement.module: module}
        top = statement.module.partition(".")[0]
        spec = self._find_top(top)
        return {top: self.module_at(spec) if spec else External(top)}

    def _import_relative(self, statement: facts.Import, importer: Module) -> Value:
        if importer.is_dependency:
            return self.import_module(absolute_name(importer.name, bool(importer.directories), statement))
        parts = statement.module.split(".") if statement.module else []
        spec = self.finder.package_above(importer.path or "", statement.level)
        return self._descend(self.load(spec, spec.name, parent=None), spec.name, parts)

    def take(self, module: Value, name: str) -> Value:
        """Return what `from module import name` gives, which may be a submodule that is imported now."""
        if isinstance(module, External):
            return self.outside(f"{module.name}.{name}", from_module=True)
        if not isinstance(module, Module):
            return module
        bound = self.read(module.scope.names, name)
        may_be_child = bound is MISSING or (isinstance(bound, Module) and bound.name == f"{module.name}.{name}")
        if may_be_child and (self._find_child(module, name) or module.path is None):
            return self._descend(module, module.name, [name])
        value = self.module_attribute(module, name)
        if value is MISSING:
            return self.fail("ImportError", f"{module.name} does not define {name}", name=name, within=module)
        if may_be_missing(value) or isinstance(value, PendingName):
            self.may_raise(on_import=True)
        return present(value)

    def _take_all(self, module: Value, scope: Scope) -> dict[str, Value]:
        """Return what `from module import *` binds. Where `__all__` is not certain, every public name is taken too."""
        if isinstance(module, External):
            scope.module.stars.append(module.name)
        if not isinstance(module, Module):
            return {}

        exported = {}
        dunder_all = self.read(module.scope.names, "__all__")
        items = sequence_items(primary(dunder_all))
        if items is not None:
            names = map(text_of, possible_items(items))
            exported = {name: self.take(module, name) for name in names if name}
            is_certain = not has_gap(items) and sequence_items(dunder_all) is not None
            if is_certain:
                return exported

        if module is not scope.module:
            scope.module.stars = list(dict.fromkeys(scope.module.stars + module.stars))
            if module.state == "running" or module.scope.names.gap:
                scope.names.gap = Gap(f"it may come from {module.name}")
        self.library.notes.star_importers[module.path or ""].add(scope.module.path or "")
        return self._public_names(module) | exported

    def _public_names(self, module: Module) -> dict[str, Value]:
        public = {}
        # To copy a variable is not yet to read it, so this goes past `WatchedNames`. The importer's are watched too.
        for name, entry in dict.items(module.scope.names.entries):
            if isinstance(name, str) and not name.startswith("_"):
                value = present(self.read(module.scope.names, name) if isinstance(entry, History) else entry)
                if value is not MISSING:
                    public[name] = value
        return public

    def module_attribute(self, module: Module, name: str) -> Value:
        if isinstance(module.replacement, (Instance, Class)):
            found = self.find_attribute(module.replacement, name)
            if not is_unclear(found):
                return found
        found = self.read(module.scope.names, name)
        if found is MISSING:
            return self._unbound_attribute(module, name)
        return resolve_pending(found)

    def _unbound_attribute(self, module: Module, name: str) -> Value:
        """Return an attribute of a module that none of its statements has bound, as far as we saw; or MISSING."""
        names = module.scope.names
        if name == "__dict__":
            return names
        spec = self._find_child(module, name)
        if spec:
            child = self.module_at(spec)
            if child.state != "found":
                return child

        dotted = f"{module.name}.{name}"
        is_unread_child = module.is_dependency and spec is None and self.library.locate(dotted)
        if module.path is None or module.path in self.unreadable or is_unread_child:
            return self.outside(dotted)
        is_unfinished = module.state != "ran" and module is not self.owner
        module_getattr = names.get("__getattr__")
        if module_getattr is not None:
            found = self.catching("AttributeError", lambda: self.call(module_getattr, [name]))
            # Python asks `__getattr__` last, so its refusal says nothing of the names that we could not see.
            if found is not MISSING or not (names.gap or module.stars or is_unfinished):
                return found
        if is_unfinished:
            return PendingName(module, name)

        if names.gap:
            return either([Unknown(names.gap.reason), MISSING])
        if name in names.entries or "__class__" in names.entries or _is_standard_module_attribute(name):
            return either([Unknown("it is set from elsewhere"), MISSING])
        return from_stars(module, name) or MISSING
