"""Answers questions about what the tree's code does, such as "does anything take this key out of a mapping?".

Text only picks the files and functions to parse. The answer comes from their facts, so no comment, docstring, import
alias or line break changes it. Parsing costs, so ask only when a finding hangs on the answer.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from indexer.configs.tree import Place
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.key_paths import key_path, keys_removed, keys_stored, last_name, text_of, variables_stored_under
from indexer.lookups.picking import CodePicker, Files
from indexer.lookups.symbols import Symbols
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Location
from indexer.registries.ledger import Simulation
from indexer.source import facts


@dataclass(frozen=True, eq=False)
class Evidence:
    """The piece of code that answers a query."""

    block: CodeBlock
    site: int
    """It is -1 for code that has no position of its own, which is then shown at the top of its file."""

    @property
    def path(self) -> str:
        return self.block.path

    def location(self, label: str = "") -> Location:
        line, column, _ = self.block.library.span(self.path, self.site)
        return Location(self.path, line, column, label)

    def place(self) -> Place:
        line, column, _ = self.block.library.span(self.path, self.site)
        return Place(self.path, line, column, line, column)


@dataclass(frozen=True, eq=False)
class CallSite(Evidence):
    call: facts.Call


@dataclass(frozen=True, eq=False)
class KeyChange(Evidence):
    """Code that puts a key into a mapping, or takes it out."""

    mapping: tuple[str, ...]
    """The variable, and the keys below it, that lead to the mapping. See `key_path`."""


class CodeQueries(CodePicker):
    def __init__(self, machine: Simulation) -> None:
        super().__init__(machine.library)
        self.symbols = Symbols(machine)

    # Keys

    def removals(self, key: str, among: Files = None) -> Iterator[KeyChange]:
        """Yield the code that takes a key out of some mapping: by `pop`, `del` or `delattr`."""
        for block in self.blocks_holding(key, among):
            for node in block.nodes:
                yield from (KeyChange(block, site, path[:-1]) for path, site in keys_removed(node) if path[-1] == key)

    def stores(self, key: str, among: Files = None) -> Iterator[KeyChange]:
        """Yield the code that puts a key into some mapping: by assignment, `setdefault`, `update` or `setattr`."""
        for block in self.blocks_holding(key, among):
            for node in block.nodes:
                for path, site in keys_stored(node):
                    mapping = path[:-1]
                    is_own_attribute = isinstance(node, facts.Assign) and mapping == (block.receiver,)
                    if mapping and path[-1] == key and not is_own_attribute:
                        yield KeyChange(block, site, mapping)
                if isinstance(node, facts.Call) and self._hands_to_setter(block, node, key):
                    yield KeyChange(block, node.site, ("",))

    def _hands_to_setter(self, block: CodeBlock, call: facts.Call, key: str) -> bool:
        """Tell whether a call gives a key to a function of its file that stores under one of its parameters.

        def fill(config, key, value): config[key] = value
        fill(config, "width", 8)
        """
        if key not in map(text_of, [*call.args, *(keyword.value for keyword in call.keywords)]):
            return False
        inner = [node for node in block.nodes if isinstance(node, facts.FunctionDef)]
        outer = [other.function for other in self.blocks(block.path) if other.function]
        for function in inner + outer:
            if function.name == last_name(call.function):
                parameters = {parameter.name for parameter in function.parameters}
                body = self._library.body(block.path, function) or []
                if not parameters.isdisjoint(variables_stored_under(body)):
                    return True
        return False

    def removes(self, key: str, among: Files = None) -> Evidence | None:
        """Return the first of the `removals` of a key."""
        return next(self.removals(key, among), None)

    def sets(self, *keys: str, among: Files = None) -> Evidence | None:
        """Return the first of the `stores` of a key.

        Several keys are the end of a path. `sets("model", "name")` finds both of

            config.model.name = "small"
            options["model"].update(name="small")
        """
        for store in self.stores(keys[-1], among):
            written_keys = (*store.mapping[1:], keys[-1])
            if written_keys[-len(keys) :] == keys:
                return store
        return None

    def has_dict_key(self, key: str, among: Files = None) -> Evidence | None:
        """Return a dict display that has this key."""
        for block in self.blocks_holding(key, among):
            for node in block.nodes:
                if isinstance(node, facts.DictItem) and text_of(node.key) == key:
                    return Evidence(block, node.site)
        return None

    def branches_on(self, key: str, value: str, among: Files = None) -> Evidence | None:
        """Return code that reads a key and tests for one value, as in `if config.type == "default"`."""
        for block in self.blocks_holding(value, among):
            if not any(key in (text_of(node), last_name(node)) for node in block.nodes):
                continue
            for node in block.nodes:
                if isinstance(node, facts.Chain) and node.operators[0] in ("==", "!=", "in", "not in"):
                    for part in facts.walk(node.operands):
                        if isinstance(part, facts.Constant) and part.value == value:
                            return Evidence(block, part.site)
        return None

    def gets_attribute_named_by(self, key: str, among: Files = None) -> Evidence | None:
        """Return code that takes the value at a key for an attribute's name, as in `getattr(tasks, config.task)`."""
        for site in self.calls("builtins.getattr", among=self.files_holding(key, among=among)):
            if len(site.call.args) > 1 and key_path(site.call.args[1])[-1] == key:
                return site
        return None

    def strings(self, part: str, among: Files = None) -> Iterator[tuple[str, Evidence]]:
        """Yield each string constant that contains `part`, with its place. A docstring is no constant."""
        for block in self.blocks_holding(part, among):
            for node in block.nodes:
                if isinstance(node, facts.Constant) and isinstance(node.value, str) and part in node.value:
                    yield node.value, Evidence(block, node.site)

    def has_string(self, text: str, among: Files = None) -> bool:
        """Tell whether some code has a string constant with exactly this text."""
        return any(constant == text for constant, _ in self.strings(text, among))

    # Calls, imports and definitions

    def calls(self, *dotted_names: str, among: Files = None) -> list[CallSite]:
        """Return the calls of any of these functions or classes, however they were imported.

        A method of what a call returns is written `library.Store.instance().add`, and a builtin `builtins.exec`.
        """
        found = []
        for block, spellings in self._blocks_spelling(dotted_names, among):
            for node in block.nodes:
                if isinstance(node, facts.Call) and self._is_one_of(block, node.function, dotted_names, spellings):
                    found.append(CallSite(block, node.site, node))
        return found

    def references(self, *dotted_names: str, among: Files = None) -> list[Evidence]:
        """Return the blocks that use one of these in any way: as a callee, a base class or a value."""
        found = []
        for block, spellings in self._blocks_spelling(dotted_names, among):
            site = -1
            for node in block.nodes:
                if isinstance(node, (facts.Call, facts.ClassDef, facts.Assign, facts.Decorator)):
                    site = node.site  # a name has no position, so that of the code around it stands in
                is_name = isinstance(node, (facts.Name, facts.Attribute))
                if is_name and self._is_one_of(block, node, dotted_names, spellings):
                    found.append(Evidence(block, site))
                    break
        return found

    def method_calls(self, method: str, among: Files = None) -> list[CallSite]:
        """Return the calls `anything.method(...)`, for a receiver whose type cannot be told."""
        found = []
        for block in self.blocks_mentioning({method}, among):
            for node in block.nodes:
                match node:
                    case facts.Call(facts.Attribute(_, name)) if name == method:
                        found.append(CallSite(block, node.site, node))
        return found

    def is_only_called_in_elif_chains(self, name: str) -> bool:
        """Tell whether a function is called, and each time as one of the choices of an `if` with `elif`s."""
        spellings = self.spellings(name)
        calls: set[int] = set()
        in_chains: set[int] = set()
        for block in self.blocks_mentioning(spellings):
            for node in block.nodes:
                if isinstance(node, facts.Call) and last_name(node.function) in spellings:
                    calls.add(id(node))
                elif isinstance(node, facts.If) and len(node.arms) > 1:
                    in_chains.update(map(id, facts.walk(node)))
        return bool(calls) and calls <= in_chains

    def importers(self, package: str, among: Files = None) -> list[str]:
        """Return the files that import a package or anything in it. No file is parsed for this."""
        return [
            path
            for path in self.files_holding(package.partition(".")[0], among=among)
            if any(_imports_from(statement, package) for statement in self.import_statements(path))
        ]

    def imports(self, package: str, among: Files = None) -> Evidence | None:
        """Return an import of a package, or of anything in it."""
        for block in self.blocks_mentioning({"import"}, self.importers(package, among)[:1]):
            for node in block.nodes:
                if isinstance(node, facts.Import) and _imports_from(node, package):
                    return Evidence(block, node.site)
        return None

    def defines(self, name: str, among: Files = None) -> str | None:
        """Return a file that has a class or a function of this name at its top level."""
        for path in self.files_holding(name, among=among):
            for binding in self._library.sketch(path).bindings:
                if binding.name == name and not binding.owner and binding.kind in ("class", "function"):
                    return path
        return None

    def _blocks_spelling(self, dotted_names: Sequence[str], among: Files) -> Iterator[tuple[CodeBlock, set[str]]]:
        """Yield the blocks that may use one of the dotted names, each with the words that may end such a use."""
        spellings: set[str] = set()
        for dotted in dotted_names:
            spellings |= self.spellings(dotted.rpartition(".")[2])
        paths = self.files_holding(*sorted(spellings), among=among)
        self._library.expect(paths)
        for path in paths:
            module, *functions = self.blocks(path)
            in_module = spellings | _aliases(module, spellings)
            yield module, in_module
            for block in functions:
                if block.may_mention(in_module):
                    yield block, in_module | _aliases(block, in_module)

    def _is_one_of(self, block: CodeBlock, node: object, dotted_names: Sequence[str], spellings: set[str]) -> bool:
        if not isinstance(node, (facts.Name, facts.Attribute)) or last_name(node) not in spellings:
            return False
        return not self.symbols.dotted_names(block, node).isdisjoint(dotted_names)


def _aliases(block: CodeBlock, names: set[str]) -> set[str]:
    """Return the variables to which a block assigns one of the names, as `make` in `make = library.build`."""
    found: set[str] = set()
    for node in block.nodes:
        if isinstance(node, facts.Assign) and last_name(node.value) in names | found:
            found.update(facts.bound_names(node))
    return found


def _imports_from(statement: facts.Import, package: str) -> bool:
    return not statement.level and f"{statement.module}.{statement.name}.".startswith(f"{package}.")
