"""Tells which registries import their own components when they are first asked, which start-up never does.

class Registry:
    def __getitem__(self, name):
        for module in modules_in(self.folder):
            importlib.import_module(module)
        return self.table[name]
"""

from collections.abc import Iterator

from indexer.interpreter.expressions import look_up
from indexer.interpreter.hierarchy import resolution_order
from indexer.interpreter.known import primary
from indexer.interpreter.values import Class, Dict, Function, Instance, Module, Value
from indexer.registries.ledger import KnownRegistry
from indexer.registries.profiles.schema import Startup
from indexer.source.abilities import imports_by_name

_MAX_CALLS = 2
"""How many calls may lie between a registry's own function and the import."""


def imports_when_asked(registry: KnownRegistry) -> bool:
    """Tell whether a registry's own code leads to an import by name, and no profile says what that imports."""
    if registry.profile.startup != Startup() or registry.profile.manifest:
        return False
    functions = list(_own_functions(registry.holder))
    for _ in range(_MAX_CALLS + 1):
        if any(imports_by_name(function.definition.words.split()) for function in functions):
            return True
        callees = (callee for function in functions for callee in _functions_named_by(function))
        functions = list(dict.fromkeys(callees))
    return False


def _own_functions(holder: Value) -> Iterator[Function]:
    """Yield the methods that a registry has from the tree. For a bare dict, its module's functions that mention it."""
    if isinstance(holder, Dict) and holder.owner:
        scope = holder.owner.scope
        variables = {name for name, value in scope.names.objects().items() if value is holder}
        for function in scope.definitions.values():
            if not variables.isdisjoint(function.definition.words.replace(".", " ").split()):
                yield function
    cls = holder.of if isinstance(holder, Instance) else holder
    for base in resolution_order(cls) if isinstance(cls, Class) else ():
        if isinstance(base, Class) and not base.scope.module.is_dependency:
            yield from base.scope.definitions.values()


def _functions_named_by(function: Function) -> Iterator[Function]:
    """Yield the functions that a function names, alone or by way of their modules."""
    for word in function.definition.words.split():
        head, *attributes = word.split(".")
        value = primary(look_up(head, function.scope.module.scope))
        while attributes and isinstance(value, Module):
            value = primary(value.scope.names.get(attributes.pop(0)))
        if isinstance(value, Function):
            yield value
