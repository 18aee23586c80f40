"""Says which top-level names of which modules one such name uses.

    from zoo.layers import Stem   # `Stem` here uses `Stem` of zoo.layers
    class Net(Stem): ...          # `Net` uses `Stem` here, and this module's top level

With single names as the unit a re-export is only a link, and does not tie a whole package together.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from indexer.registries.ledger import Simulation
from indexer.source import facts

# Stand-ins for a name. None of them is an identifier.
ALL_NAMES = "*"
TOP_LEVEL = "(top level)"
"""The statements of a module that bind no name. All that it defines may depend on them."""
_PACKAGE = "(package)"
"""A package, as the parent of a module. It uses nothing, so that only a change to its own file reaches the module."""

_Bindings = dict[str, list[facts.Statement]]


class Symbol(NamedTuple):
    """One top-level name of one module."""

    module: str
    name: str

    @property
    def dotted(self) -> str:
        if self.name in (ALL_NAMES, TOP_LEVEL, _PACKAGE):
            return self.module
        return f"{self.module}.{self.name}"


class SymbolUses:
    """Reads, from the facts of a tree's modules, what each of their symbols uses."""

    def __init__(self, machine: Simulation) -> None:
        self._machine = machine
        self._library = machine.library
        self._module_names = self._library.files.keys() | self._library.namespaces
        self._bindings: dict[str, _Bindings] = {}

    def locate(self, dotted: str) -> Symbol:
        """Return the symbol that a dotted name starts with."""
        parts = dotted.split(".")
        length = len(parts)
        while length and ".".join(parts[:length]) not in self._module_names:
            length -= 1
        module, rest = ".".join(parts[:length]), parts[length:]
        if not rest:
            return Symbol(module, ALL_NAMES)
        if len(rest) > 1 and self._bindings_of(module).keys().isdisjoint((rest[0], ALL_NAMES)):
            # The package has no such name, so it was a module's. The change may be that this module is gone.
            return Symbol(".".join(parts[: length + 1]), rest[1])
        return Symbol(module, rest[0])

    def is_bound(self, symbol: Symbol) -> bool:
        return symbol.name in self._bindings_of(symbol.module)

    def used_by(self, symbol: Symbol) -> set[Symbol]:
        """Return the symbols that the statements which bind a symbol use."""
        module, name = symbol
        bindings = self._bindings_of(module)
        parent = module.rpartition(".")[0]
        if name == _PACKAGE:
            return {Symbol(parent, _PACKAGE)} if parent else set()
        if name == ALL_NAMES:
            own = {Symbol(module, other) for other in bindings if other != ALL_NAMES}
            return own | self._through_stars(module, ALL_NAMES)

        used = set()
        if name == TOP_LEVEL:
            if parent:
                used.add(Symbol(parent, _PACKAGE))
        elif name not in bindings:
            used = self._through_stars(module, name)
        for statement in bindings.get(name, []):
            if isinstance(statement, facts.Import):
                used.add(self.locate(self._imported_name(module, statement)))
            else:
                used.add(Symbol(module, TOP_LEVEL))
                used.update(self._mentioned(module, statement))
        return used

    def _bindings_of(self, module: str) -> _Bindings:
        """Return the statements that bind each of a module's names. A module outside the tree has none."""
        if module not in self._bindings:
            bindings: _Bindings = defaultdict(list)
            if module in self._library.files:
                for statement in self._library.statements(self._library.files[module]):
                    for name in _names_bound_by(statement):
                        bindings[name].append(statement)
            self._bindings[module] = dict(bindings)
        return self._bindings[module]

    def _through_stars(self, module: str, name: str) -> set[Symbol]:
        """Return the symbols that a name may be, where a module has it only by `from ... import *`."""
        symbols = set()
        for statement in self._bindings_of(module).get(ALL_NAMES, []):
            if not isinstance(statement, facts.Import):
                continue
            source = self._library.absolute_module(self._library.files[module], statement)
            ran = self._machine.modules.get(self._library.files.get(source, ""))
            if name == ALL_NAMES or ran is None or name in ran.scope.names:
                symbols.add(Symbol(source, name))
        return symbols

    def _imported_name(self, module: str, statement: facts.Import) -> str:
        """Return the dotted name of what an import binds. For `import a.b` that is `a`."""
        source = self._library.absolute_module(self._library.files[module], statement)
        if statement.name:
            return f"{source}.{statement.name}"
        return source if statement.alias else source.partition(".")[0]

    def _mentioned(self, module: str, statement: facts.Statement) -> Iterator[Symbol]:
        """Yield the symbols that a statement mentions, in the bodies of its functions too."""
        bindings = self._bindings_of(module)
        local_imports = self._imports_in_functions(module, statement)
        # A loop's variable depends on what is iterated. The statements of its body are bindings of their own.
        words = facts.words(statement.source if isinstance(statement, facts.Loop) else statement)
        for word in words:
            name, dot, attributes = word.partition(".")
            for binding in (*local_imports.get(name, ()), *bindings.get(name, ())):
                if isinstance(binding, facts.Import):
                    yield self.locate(self._imported_name(module, binding) + dot + attributes)
                else:
                    yield Symbol(module, name)
            if name and name not in bindings:
                yield from self._through_stars(module, name)

    def _imports_in_functions(self, module: str, statement: facts.Statement) -> _Bindings:
        imports: _Bindings = defaultdict(list)
        for function in facts.walk(statement):
            if isinstance(function, facts.FunctionDef) and "import" in function.words.split():
                for inner in facts.walk(self._library.body(self._library.files[module], function)):
                    if isinstance(inner, facts.Import):
                        (name,) = _names_bound_by(inner)
                        imports[name].append(inner)
        return imports


def _names_bound_by(statement: facts.Statement) -> list[str]:
    match statement:
        case facts.Import(module, _, name, alias):
            return [alias or name or module.partition(".")[0]]
        case facts.FunctionDef(name) | facts.ClassDef(name):
            return [name]
        case facts.Assign() | facts.Augment() | facts.Loop(facts.Name() | facts.Display()):
            # To store into `TABLE[key]` or `config.depth` counts as binding the variable.
            targets = statement[0]
            return sorted({word.partition(".")[0] for word in facts.words(targets)} - {""})
        case facts.Evaluate():
            return [TOP_LEVEL]
    return []
