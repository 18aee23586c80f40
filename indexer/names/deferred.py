"""Finds the registrations that no import makes: those in a function that start-up never calls, or under `__main__`.

    def add_datasets():
        DATASETS.register("river_train", load_river)
        for split in SPLITS:
            DATASETS.register(f"lake_{split}", load_lake)

They are recognised by what the registry's other registrations went through, and by its profile.
"""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from indexer.interpreter.values import Function
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.holders import key_of
from indexer.lookups.key_paths import last_name, text_of
from indexer.lookups.queries import CodeQueries, Evidence
from indexer.lookups.records import RegistryKey
from indexer.lookups.search import LookupSearch
from indexer.plumbing.dataclass import dataclass
from indexer.registries.calls import functions_behind, outermost_name
from indexer.registries.ledger import Simulation
from indexer.source import facts

_DICT_STORES = {"update", "setdefault"}


@dataclass(frozen=True, eq=False)
class DeferredRegistration(Evidence):
    name: str
    """The name, or as much of its start as is constant."""
    is_whole: bool

    @property
    def function(self) -> facts.FunctionDef | None:
        """The function that it stands in. None under `__main__`."""
        return self.block.function

    def may_be(self, name: str) -> bool:
        """A registrar may change the case of a name, or add a prefix or a suffix."""
        return self.name.casefold() in name.casefold()


class SpelledName(NamedTuple):
    """The name that a registration spells out, or as much of its start as is constant."""

    site: int
    text: str = ""
    is_whole: bool = False


def not_run_by_import(block: CodeBlock) -> list[object]:
    """Return the nodes of a block that importing its file does not run by itself."""
    if block.function:
        return block.nodes
    nodes: list[object] = []
    for statement in facts.statements(block.body):
        if isinstance(statement, facts.If) and "__name__" in facts.words(statement.arms[0].test):
            nodes += facts.walk(statement.arms[0].body)
    return nodes


class PossibleRegistration(NamedTuple):
    """A call or a decorator that may register something."""

    callee: facts.Expression
    names: list[SpelledName]


def registrar_calls(nodes: Sequence[object], callee_names: set[str]) -> Iterator[PossibleRegistration]:
    """Yield the calls and decorators whose callee has one of these last names, with the names that each registers."""
    bare_decorators = set()
    for node in nodes:
        if isinstance(node, facts.FunctionDef | facts.ClassDef):
            for decorator in node.decorators:
                callee = decorator.value
                if isinstance(callee, facts.Call) and not callee.args and not callee.keywords:
                    bare_decorators.add(id(callee))
                    callee = callee.function
                if last_name(callee) in callee_names:
                    yield PossibleRegistration(callee, [SpelledName(decorator.site, node.name, is_whole=True)])
        elif isinstance(node, facts.Call) and last_name(node.function) in callee_names:
            is_counted = id(node) in bare_decorators
            if not is_counted:
                yield PossibleRegistration(node.function, _names_in_call(node))


def _names_in_call(call: facts.Call) -> list[SpelledName]:
    """A registrar takes the name first. A list of strings among its keywords may hold further names for the same."""
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    names = [_written(call.site, given[0] if given else None)]
    for keyword in call.keywords:
        if isinstance(keyword.value, facts.Display):
            names += [_written(call.site, item) for item in keyword.value.items if text_of(item)]
        elif text_of(keyword.value) and (not call.args or not names[0].text):
            names.append(_written(call.site, keyword.value))  # keywords come in any order
    return list(dict.fromkeys(names))


def _written(site: int, node: facts.Expression | None) -> SpelledName:
    match node:
        case facts.Constant(str(name)):
            return SpelledName(site, name, is_whole=True)
        case facts.Formatted([str(start), *_]) | facts.Chain(["+", *_], [facts.Constant(str(start)), *_]):
            return SpelledName(site, start)
    return SpelledName(site)


class DeferredSearch:
    """The search for one registry's deferred registrations."""

    def __init__(self, machine: Simulation, search: LookupSearch, queries: CodeQueries, key: RegistryKey) -> None:
        self._queries = queries
        self._variables = search.holders.variables[key] or {key.registry.rpartition(".")[2]}
        self._has_one_kind = sum(other.registry == key.registry for other in search.holders.tables) <= 1
        self._methods = set(_DICT_STORES) if self._has_one_kind else set()
        """The methods of the registry that register."""
        self._functions: set[tuple[str, str]] = set()
        """The top package and the name of each function that registers."""
        self._patterns: set[str] = set()
        """The dotted names of the registrars that a profile knows."""
        self._already_run: set[tuple[str | None, str]] = set()

        entries = [entry for entry in search.entries if key_of(entry) == key]
        for function in functions_behind(entries):
            self._learn_from(function)
        for dotted in search.installed.registrars_of(*key):
            self._methods.add(dotted.rpartition(".")[2])
            self._functions.add((dotted.partition(".")[0], dotted.rpartition(".")[2]))
        profiles = [entry.profile for entry in entries] or machine.profiles
        for profile in {profile.name: profile for profile in profiles}.values():
            for registrar in profile.registrars:
                calls = [call.replace("{kind}", key.kind) for call in registrar.call]
                if registrar.kind == key.kind:
                    self._patterns.update(calls)
                if registrar.kind == key.kind or registrar.kind.startswith("{"):
                    self._methods.update(call.rpartition(".")[2] for call in calls)

    def _learn_from(self, function: Function) -> None:
        module = function.scope.module
        name = outermost_name(function)
        self._already_run |= {(module.path, name), (module.path, function.definition.name)}
        self._methods.add(name)
        if module.path and self._queries.symbols.bindings(module.path, name):
            self._functions.add((module.name.partition(".")[0], name))

    def find(self) -> list[DeferredRegistration]:
        function_names = {name for _, name in self._functions}
        function_names.update(pattern.rpartition(".")[2] for pattern in self._patterns)
        function_names = self._with_aliases(function_names)
        callee_names = function_names | self._methods
        found = []
        for block in self._queries.blocks_mentioning(function_names | self._with_aliases(self._variables)):
            if block.function and (block.path, block.function.name) in self._already_run:
                continue
            for name in self._registrations(block, callee_names):
                found.append(DeferredRegistration(block, name.site, name.text, name.is_whole))
        return found

    def _with_aliases(self, names: set[str]) -> set[str]:
        return {spelling for name in names for spelling in self._queries.spellings(name)}

    def _registrations(self, block: CodeBlock, callee_names: set[str]) -> Iterator[SpelledName]:
        nodes = not_run_by_import(block)
        for callee, names in registrar_calls(nodes, callee_names):
            if self._is_registrar(block, callee):
                yield from names
        if not self._has_one_kind:
            return
        for assignment in nodes:
            if isinstance(assignment, facts.Assign):
                for target in assignment.targets:
                    if isinstance(target, facts.Subscript) and self._is_registry(block, target.value):
                        yield _written(assignment.site, target.key)

    def _is_registrar(self, block: CodeBlock, callee: facts.Expression) -> bool:
        match callee:
            case facts.Attribute(receiver, method) if method in self._methods and self._is_registry(block, receiver):
                return True
        for dotted in self._queries.symbols.dotted_names(block, callee):
            if (dotted.partition(".")[0], dotted.rpartition(".")[2]) in self._functions:
                return True
            if any(fnmatchcase(dotted, pattern) for pattern in self._patterns):
                return True
        return False

    def _is_registry(self, block: CodeBlock, node: facts.Expression) -> bool:
        names = self._queries.symbols.dotted_names(block, node)
        if names:
            return any(dotted.rpartition(".")[2] in self._variables for dotted in names)
        # A parameter or an attribute may be anything. One that is named like the registry is taken to hold it.
        binders = block.local_bindings.get(node.id, ()) if isinstance(node, facts.Name) else ()
        is_own_variable = bool(binders) and not any(isinstance(binder, facts.Parameter) for binder in binders)
        return last_name(node) in self._variables and not is_own_variable
