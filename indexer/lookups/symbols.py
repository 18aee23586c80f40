"""The resolver of names: what a variable, an attribute or a dotted module name stands for, as one file sees it.

It never runs a module of the tree. Where a program has run one, it uses the values that the run left; elsewhere it
follows import statements and assignments.
"""

from collections.abc import Collection, Sequence
from posixpath import dirname
from typing import NamedTuple

from indexer.interpreter import values
from indexer.interpreter.hierarchy import method_of
from indexer.interpreter.known import content_of, is_outside, primary, unwrapped
from indexer.interpreter.standard_names import fixed_names
from indexer.lookups.blocks import CodeBlock
from indexer.plumbing.dataclass import dataclass
from indexer.registries.ledger import Simulation
from indexer.source import facts
from indexer.workspace.finder import ModuleSpec

_MAX_HOPS = 12
"""How many imports a name is followed through. They may go in a circle."""
_MAX_ASSIGNMENTS = 3
"""How many assignments it is followed through. A variable may have many, so the work multiplies with each."""

Receiver = values.Class | values.Instance


@dataclass(frozen=True, eq=False)
class Definition:
    """A function or a bound method whose source is at hand."""

    path: str
    node: facts.FunctionDef
    receiver: Receiver | None = None
    """For a method, the value of its first parameter."""
    is_constructor: bool = False
    """It is an `__init__` that is called by way of its class."""

    @property
    def key(self) -> tuple[int, int]:
        return id(self.node), id(self.receiver)

    @property
    def is_inherited(self) -> bool:
        """It is a method that its receiver's class has from a base."""
        cls = self.receiver.of if isinstance(self.receiver, values.Instance) else self.receiver
        if not isinstance(cls, values.Class):
            return False
        own = cls.scope.definitions.get(self.node.name)
        return own is None or own.definition is not self.node

    @property
    def open_parameters(self) -> Sequence[facts.Parameter]:
        """The parameters that a call's arguments fill."""
        is_bound = self.receiver is not None or self.is_constructor
        return self.node.parameters[1:] if is_bound else self.node.parameters


Symbol = Definition | values.External | values.Module | values.Class | values.Instance | values.Dict | facts.Constant
"""What a name may stand for. A constant is a string that the same file assigns to a global."""


class ModulePrefix(NamedTuple):
    """The longest start of a dotted name that is a module."""

    module: ModuleSpec
    rest: tuple[str, ...]
    """The parts after it. The first is an attribute of the module, or is missing."""


class Symbols:
    def __init__(self, machine: Simulation, packages: Collection[str] = ()) -> None:
        """Of the installed packages, only those in `packages` are looked into."""
        self._machine = machine
        self._library = machine.library
        self._packages = packages
        self._globals: dict[tuple[str, str], Symbol | None] = {}
        self._bindings: dict[str, dict[str, list[facts.Statement]]] = {}
        self._being_resolved: set[tuple[str, int, str]] = set()

    # Modules

    def find_module(self, dotted: str, importer: str, import_path: Sequence[str]) -> ModulePrefix | None:
        """Return as much of a dotted name as `importer` can import, from the tree or from the environment.

        It is None if the top package is nowhere, or if the name leads into a compiled module.
        """
        finder = self._machine.finder
        top, *parts = dotted.split(".")
        module = finder.top(top, importer, import_path) or finder.installed(top)
        if module is None:
            return None
        for position, part in enumerate(parts):
            name = f"{module.name}.{part}"
            is_namespace = module.path is None
            inner = None
            if not module.is_dependency:
                inner = finder.child(module.name, module.directories, part, is_namespace=is_namespace)
            if inner is None and (module.is_dependency or is_namespace):
                inner = finder.installed(name)
                if inner is None and self._library.locate(name):
                    return None
            if inner is None:
                return ModulePrefix(module, tuple(parts[position:]))
            module = inner
        return ModulePrefix(module, ())

    def bindings(self, path: str, name: str) -> Sequence[facts.Statement]:
        """Return the statements that bind a global of a file. Those for the name `*` are its star imports."""
        if path not in self._bindings:
            by_name: dict[str, list[facts.Statement]] = {}
            for statement in self._library.statements(path):
                for bound in facts.bound_names(statement):
                    by_name.setdefault(bound, []).append(statement)
            self._bindings[path] = by_name
        return self._bindings[path].get(name, ())

    def _star_imports(self, path: str, name: str) -> list[facts.Import]:
        """Return each `from module import *` of a file as if it were `from module import name`."""
        return [star._replace(name=name) for star in self.bindings(path, "*") if isinstance(star, facts.Import)]

    # Dotted names

    def dotted_names(self, block: CodeBlock, expression: facts.Expression, hops: int = 0) -> set[str]:
        """Return the absolute names of an expression, through aliases, assignments and the tree's re-exports.

        The result of a call has the callee's name followed by `()`. So after

            from library import Store as S
            store = S.instance()

        one name of `store.add` is `library.Store.instance().add`.
        """
        if hops > _MAX_HOPS or len(self._being_resolved) > _MAX_ASSIGNMENTS:
            return set()
        match expression:
            case facts.Name(name):
                return self._names_of_variable(block, name, hops)
            case facts.Attribute(owner, attribute):
                names = {f"{name}.{attribute}" for name in self.dotted_names(block, owner, hops)}
                return self._with_originals(names, block.path, hops)
            case facts.Call(callee):
                return {f"{name}()" for name in self.dotted_names(block, callee, hops)}
        return set()

    def _names_of_variable(self, block: CodeBlock, variable: str, hops: int) -> set[str]:
        names: set[str] = set()
        binders: Sequence[facts.Statement | facts.Parameter]
        if variable in block.local_bindings:
            binders = block.local_bindings[variable]
        else:
            block = CodeBlock(self._library, block.path)
            binders = self.bindings(block.path, variable)
            if binders:
                names.add(f"{self._module_name(block.path)}.{variable}")
            elif variable in fixed_names("builtins"):
                names.add(f"builtins.{variable}")
            else:
                binders = self._star_imports(block.path, variable)
        assigned = []
        for binder in binders:
            match binder:
                case facts.Import():
                    names |= self._with_originals({self._imported_name(block.path, binder)}, block.path, hops)
                case facts.Assign(targets, value) if value and facts.Name(variable) in targets:
                    assigned.append(value)
        # After `x = x.copy()`, the name leads back to itself.
        key = block.path, id(block.function), variable
        if key not in self._being_resolved:
            self._being_resolved.add(key)
            for value in assigned:
                names |= self.dotted_names(block, value, hops + 1)
            self._being_resolved.remove(key)
        return names

    def _with_originals(self, names: set[str], importer: str, hops: int) -> set[str]:
        """Add to each `module.name` the names that it has where that module of the tree got it from."""
        found = set(names)
        for dotted in names:
            module_name, _, variable = dotted.rpartition(".")
            path = self._tree_file(module_name, importer)
            if path and hops < _MAX_HOPS:
                found |= self._names_of_variable(CodeBlock(self._library, path), variable, hops + 1)
        return found

    def _tree_file(self, module_name: str, importer: str) -> str | None:
        top = module_name.partition(".")[0]
        if not top or "(" in module_name or top in fixed_names("standard_library"):
            return None
        if not self._machine.finder.top(top, importer, [dirname(importer)]):
            return None
        prefix = self.find_module(module_name, importer, [dirname(importer)])
        if prefix is None or prefix.rest or prefix.module.is_dependency:
            return None
        return prefix.module.path

    def _module_name(self, path: str) -> str:
        if path in self._library.names:
            return self._library.names[path]
        module = self._machine.modules.get(path)
        return module.name if module else ""

    def _imported_name(self, path: str, statement: facts.Import) -> str:
        """Return the absolute name of what an import binds."""
        parts = []
        if statement.level:
            parts = self._module_name(path).split(".")
            if path.endswith("/__init__.py"):
                parts.append("__init__")
            parts = parts[: -statement.level]
        return ".".join([*parts, *_bound_parts(statement)])

    # Values

    def name(self, path: str, name: str, hops: int = 0) -> Symbol | None:
        """Return what a global of a file stands for, if that can be told."""
        if (path, name) not in self._globals:
            self._globals[path, name] = None  # imports may go in a circle
            if hops < _MAX_HOPS:
                self._globals[path, name] = self._resolve_global(path, name, hops)
        return self._globals[path, name]

    def _resolve_global(self, path: str, name: str, hops: int) -> Symbol | None:
        module = self._machine.modules.get(path)
        if module and name in module.scope.names:
            symbol = self._symbol_for(module.scope.names.get(name))
            if symbol is not None:
                return symbol
        match self.bindings(path, name):
            case [facts.Import() as statement]:
                return self.imported(path, statement, hops + 1)
            case [facts.FunctionDef() as function]:
                return Definition(path, function)
            case [facts.Assign([facts.Name()], facts.Constant(str()) as text)] if not hops:
                return text
            case []:
                for statement in self._star_imports(path, name):
                    symbol = self.imported(path, statement, hops + 1)
                    if symbol is not None and not (isinstance(symbol, _VALUES) and is_outside(symbol)):
                        return symbol
        return None

    def imported(self, path: str, statement: facts.Import, hops: int = 1) -> Symbol | None:
        """Return what an import statement binds."""
        finder = self._machine.finder
        parts = _bound_parts(statement)
        if path not in self._library.names:
            return self._symbol_for(values.External(self._imported_name(path, statement)))
        start = None
        if statement.level:
            start = finder.package_above(path, statement.level)
        elif parts[0] not in fixed_names("standard_library"):
            start = finder.top(parts[0], path, [dirname(path)])
        if start is None:
            return self._symbol_for(values.External(".".join(parts)))
        if not statement.level:
            parts = parts[1:]

        symbol: Symbol | None = self._machine.module_at(start)
        for number, part in enumerate(parts, 1):
            is_imported_name = number == len(parts) and statement.name is not None
            if isinstance(symbol, values.Module) and not is_imported_name:
                symbol = self._submodule(symbol, part)
            else:
                symbol = self.attribute(symbol, part, hops)
        return symbol

    def _submodule(self, package: values.Module, name: str) -> Symbol | None:
        if package.is_dependency:
            return self._symbol_for(values.External(f"{package.name}.{name}"))
        module = self._machine.finder.child(package.name, package.directories, name, is_namespace=package.path is None)
        return self._machine.module_at(module) if module else None

    def attribute(self, owner: Symbol | None, name: str, hops: int = 1) -> Symbol | None:
        """Return what `owner.name` stands for."""
        if isinstance(owner, values.External):
            return self._symbol_for(values.External(f"{owner.name}.{name}"))
        if isinstance(owner, values.Module):
            symbol = self.name(owner.path, name, hops) if owner.path else None
            if symbol is None or isinstance(symbol, facts.Constant):
                return self._submodule(owner, name)
            return symbol
        if isinstance(owner, values.Instance) and name in owner.attributes:
            return self._symbol_for(owner.attributes.get(name))
        if isinstance(owner, Receiver):
            return self._class_member(owner, name)
        return None

    def _class_member(self, owner: Receiver, name: str) -> Symbol | None:
        cls = owner.of if isinstance(owner, values.Instance) else owner
        if not isinstance(cls, values.Class):
            return None
        method = method_of(cls, name)
        if isinstance(method, values.Function) and method.scope.module.path:
            receiver = None if method.binding == "static" else owner
            return Definition(method.scope.module.path, method.definition, receiver)
        for base in cls.order or [cls]:
            if isinstance(base, values.Class) and name in base.scope.names:
                return self._symbol_for(base.scope.names.get(name))
        return None

    def item(self, owner: Symbol, key: str) -> Symbol | None:
        """Return what `owner[key]` stands for."""
        mapping = content_of(owner) if isinstance(owner, _VALUES) else None
        return self._symbol_for(mapping.get(key)) if isinstance(mapping, values.Dict) else None

    def _symbol_for(self, value: values.Value) -> Symbol | None:
        value = primary(value)
        if isinstance(value, values.External) and value.name.partition(".")[0] in self._packages:
            with self._machine.aside():
                value = primary(self._machine.reveal(value))
        if isinstance(value, values.Instance) and value.is_opaque and isinstance(value.content, values.Instance):
            value = value.content
        if isinstance(value, values.Partial) and value.is_method and isinstance(value.function, values.Function):
            receiver = value.args[0]
            if isinstance(receiver, Receiver):
                return Definition(value.function.scope.module.path or "", value.function.definition, receiver)
        function = unwrapped(value)
        if isinstance(function, values.Function) and function.scope.module.path:
            return Definition(function.scope.module.path, function.definition)
        return value if isinstance(value, _VALUES) else None


_VALUES = (values.External, values.Module, values.Class, values.Instance, values.Dict)


def _bound_parts(statement: facts.Import) -> list[str]:
    """Return the path to what an import binds, without the leading dots of a relative one."""
    parts = [part for part in statement.module.split(".") if part]
    if statement.name:
        return [*parts, statement.name]
    return parts if statement.alias else parts[:1]
