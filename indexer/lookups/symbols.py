"""Says what a name in a file stands for, without running a module that no program has run."""

from collections.abc import Collection
from dataclasses import dataclass
from posixpath import dirname

from indexer.configs.tree import Value
from indexer.interpreter import values as v
from indexer.interpreter.hierarchy import method_of
from indexer.interpreter.known import content_of, is_outside, primary, unwrapped
from indexer.interpreter.names import fixed_names
from indexer.registries.ledger import Simulation
from indexer.source import facts as f

_MAX_HOPS = 12


@dataclass(frozen=True, eq=False)
class Definition:
    path: str
    node: f.FunctionDef
    receiver: Value = None
    """For a method, what its first parameter is."""

    @property
    def key(self) -> tuple[int, int]:
        return id(self.node), id(self.receiver)


class Symbols:
    """A symbol is a `Definition`, one of the interpreter's values, a `f.Constant` of the same file, or None."""

    def __init__(self, m: Simulation, packages: Collection[str]) -> None:
        """Of the installed packages, only these are looked into."""
        self._m, self._packages = m, packages
        self._names: dict[tuple[str, str], Value] = {}

    def name(self, path: str, name: str, hops: int = 0) -> Value:
        if (path, name) not in self._names:
            self._names[path, name] = None  # imports may go in a circle
            self._names[path, name] = self._name(path, name, hops) if hops < _MAX_HOPS else None
        return self._names[path, name]

    def _name(self, path: str, name: str, hops: int) -> Value:
        module = self._m.modules.get(path)
        if module and name in module.scope.names and (found := self._of(module.scope.names.get(name))) is not None:
            return found
        statements = self._m.library.statements(path)
        match [statement for statement in statements if name in f.bound_names(statement)]:
            case [f.Import() as statement]:
                return self.imported(path, statement, hops + 1)
            case [f.FunctionDef() as node]:
                return Definition(path, node)
            case [f.Assign([f.Name()], f.Constant(str()) as text)] if not hops:
                return text
            case []:
                stars = (it._replace(name=name) for it in statements if isinstance(it, f.Import) and it.name == "*")
                options = (self.imported(path, statement, hops + 1) for statement in stars)
                return next((it for it in options if it is not None and not is_outside(it)), None)
        return None

    def imported(self, path: str, statement: f.Import, hops: int = 1) -> Value:
        finder, parts = self._m.finder, [part for part in statement.module.split(".") if part]
        parts = [*parts, statement.name] if statement.name else parts if statement.alias else parts[:1]
        if path not in self._m.library.names:
            module = self._m.modules.get(path)
            home = (module.name if module else "").split(".") + ["__init__"] * path.endswith("/__init__.py")
            return self._of(v.External(".".join([*(home[: -statement.level] if statement.level else []), *parts])))
        if statement.level:
            place = finder.package_above(path, statement.level)
        elif parts[0] not in fixed_names("standard_library") and (top := finder.top(parts[0], path, [dirname(path)])):
            place, parts = top, parts[1:]
        else:
            return self._of(v.External(".".join(parts)))
        found: Value = self._m.module_at(place)
        for number, part in enumerate(parts, 1):
            is_module = isinstance(found, v.Module) and (number < len(parts) or not statement.name)
            found = self._submodule(found, part) if is_module else self.attribute(found, part, hops)
        return found

    def _submodule(self, package: v.Module, name: str) -> Value:
        if package.is_dependency:
            return self._of(v.External(f"{package.name}.{name}"))
        place = self._m.finder.child(package.name, package.directories, name, is_namespace=package.path is None)
        return self._m.module_at(place) if place else None

    def attribute(self, owner: Value, name: str, hops: int = 1) -> Value:
        if isinstance(owner, v.External):
            return self._of(v.External(f"{owner.name}.{name}"))
        if isinstance(owner, v.Module):
            found = self.name(owner.path, name, hops) if owner.path else None
            return self._submodule(owner, name) if found is None or isinstance(found, f.Constant) else found
        if isinstance(owner, v.Instance) and name in owner.attributes:
            return self._of(owner.attributes.get(name))
        cls = owner.of if isinstance(owner, v.Instance) else owner
        if not isinstance(cls, v.Class):
            return None
        if isinstance(method := method_of(cls, name), v.Function) and method.scope.module.path:
            receiver = None if method.binding == "static" else owner
            return Definition(method.scope.module.path, method.definition, receiver)
        holders = (it for it in cls.order or [cls] if isinstance(it, v.Class) and name in it.scope.names)
        return next((self._of(it.scope.names.get(name)) for it in holders), None)

    def item(self, owner: Value, key: str) -> Value:
        table = content_of(owner)
        return self._of(table.get(key)) if isinstance(table, v.Dict) else None

    def _of(self, value: Value) -> Value:
        value = primary(value)
        if isinstance(value, v.External) and value.name.partition(".")[0] in self._packages:
            with self._m.aside():
                value = primary(self._m.reveal(value))
        if isinstance(value, v.Instance) and value.is_opaque and isinstance(value.content, v.Instance):
            value = value.content
        if isinstance(value, v.Partial) and value.is_method and isinstance(value.function, v.Function):
            return Definition(value.function.scope.module.path or "", value.function.definition, value.args[0])
        if isinstance(function := unwrapped(value), v.Function) and function.scope.module.path:
            return Definition(function.scope.module.path, function.definition)
        return value if isinstance(value, v.External | v.Module | v.Class | v.Instance | v.Dict) else None
