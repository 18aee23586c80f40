"""The interpreter for installed code alone, with no tree."""

from collections.abc import Collection

from indexer.installed.code import InstalledCode
from indexer.installed.records import package_of
from indexer.interpreter.expressions import look_up
from indexer.interpreter.known import outside_name
from indexer.interpreter.values import External, Module, Scope, Value
from indexer.lock.upstreams import Upstreams
from indexer.registries.ledger import Simulation
from indexer.registries.profiles.schema import Profile
from indexer.source import facts
from indexer.workspace.distributions import HUGE
from indexer.workspace.finder import ModuleSpec


class LibraryMachine(Simulation):
    """Runs the code of one package. Of other packages it reads what it needs, unless they are huge."""

    def __init__(self, code: InstalledCode, package: str, profiles: list[Profile]) -> None:
        super().__init__(code, profiles, Upstreams([]))
        self.code = code
        self.package = package
        self.readable = {package}
        """The packages and modules that are read whatever their size."""

    def is_installed(self, value: Value) -> bool:
        if not super().is_installed(value):
            return False
        dotted = outside_name(value)
        is_wanted = any(f"{dotted}.".startswith(f"{name}.") for name in self.readable)
        return is_wanted or self.code.size_of(package_of(dotted)) <= HUGE

    def look_into(self, value: Value) -> Value:
        if isinstance(value, External):
            self.readable.add(value.name)
        return super().look_into(value)

    def evaluate(self, node: facts.Expression, scope: Scope) -> Value:
        """A constant that a module takes from one that is not followed, as in `from .names import NAMES`, is read."""
        value = super().evaluate(node, scope)
        if type(value) is External and type(node) is facts.Name and node.id.isupper():
            is_own = package_of(value.name) == package_of(scope.module.name)
            return self.reveal(value) if is_own else value
        return value


class ImportingMachine(LibraryMachine):
    """Follows a package's imports, but for those of the modules that an earlier survey has run."""

    def __init__(self, code: InstalledCode, package: str, profiles: list[Profile], done: Collection[str]) -> None:
        super().__init__(code, package, profiles)
        self.done = done
        self.followed.add(package)
        self.only: Collection[str] | None = None
        """The modules to run, if not all that are imported."""
        self.variables_given: dict[tuple[Module, int], Value] = {}
        """What `x` was at each site of a top-level `f(x)`. Such a call may be skipped, and may replace its `x`."""

    def evaluate_call(self, node: facts.Call, scope: Scope, *, is_for_effect: bool = False) -> Value:
        if scope.kind == "module" and len(node.args) == 1 and isinstance(node.args[0], facts.Name):
            self.variables_given[scope.module, node.site] = look_up(node.args[0].id, scope)
        return super().evaluate_call(node, scope, is_for_effect=is_for_effect)

    def _is_passed_over(self, module: str) -> bool:
        return module in self.done or (self.only is not None and module not in self.only)

    def load(self, spec: ModuleSpec, asked: str, parent: Module | None) -> Module:
        return self.module_at(spec) if self._is_passed_over(spec.name) else super().load(spec, asked, parent)

    def module_attribute(self, module: Module, name: str) -> Value:
        if module.state == "found" and self._is_passed_over(module.name):
            return self.outside(f"{module.name}.{name}", from_module=True)
        return super().module_attribute(module, name)

    def _take_all(self, module: Value, scope: Scope) -> dict[str, Value]:
        if isinstance(module, Module) and module.state == "found":
            module = External(module.name)
        return super()._take_all(module, scope)
