"""Answers questions about what the tree's code does, such as "does anything take this key out of a mapping?".

Text only picks the files and functions to parse. The answer comes from their facts, so no comment, docstring, import
alias or line break changes it. Parsing costs, so ask only when a finding hangs on the answer.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from indexer.configs.tree import Place
from indexer.lookups.blocks import CodeBlock, code_blocks
from indexer.lookups.symbols import Symbols
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Location
from indexer.registries.ledger import Simulation
from indexer.source import facts
from indexer.workspace.roles import is_test

Files = Iterable[str] | None
"""The files to look in. None stands for all Python files of the tree but its tests."""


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


class CodeQueries:
    def __init__(self, machine: Simulation) -> None:
        self._library = machine.library
        self.symbols = Symbols(machine)
        self._blocks: dict[str, list[CodeBlock]] = {}
        self._spellings: dict[str, set[str]] = {}

    # Picking the code to parse

    @cached_property
    def files(self) -> list[str]:
        """The Python files of the tree, other than tests."""
        return [path for path in self._library.names if not is_test(self._library, path)]

    def files_holding(self, *texts: str, among: Files = None) -> list[str]:
        """Return the files that contain one of the texts. Use it to pick files, and never to decide."""
        if among is not None:
            return [path for path in among if any(self._library.holds(path, text) for text in texts)]
        found = {path for text in texts for path in self._library.tree.contents.each_holding(text, self.files)}
        return [path for path in self.files if path in found]

    def blocks(self, path: str) -> list[CodeBlock]:
        """Return the module-level code of a file, and then each of its functions and methods."""
        if path not in self._blocks:
            self._blocks[path] = code_blocks(self._library, path)
        return self._blocks[path]

    def blocks_holding(self, text: str, among: Files = None) -> Iterator[CodeBlock]:
        """Yield the blocks that may contain a text, such as a string constant."""
        for path in self.files_holding(text, among=among):
            holders = self._library.functions_holding(path, text)
            located = range(1, len(self._library.sketch(path).functions) + 1)
            for block in self.blocks(path):
                if block.function is None or block.function.number in holders or block.function.number not in located:
                    yield block

    def blocks_mentioning(self, names: set[str], among: Files = None) -> Iterator[CodeBlock]:
        """Yield the blocks that may use one of the names as a variable or an attribute."""
        paths = self.files_holding(*sorted(names), among=among)
        self._library.expect(paths)
        for path in paths:
            yield from (block for block in self.blocks(path) if block.may_mention(names))

    def spellings(self, name: str) -> set[str]:
        """Return a name, and the aliases under which the tree imports it."""
        if name not in self._spellings:
            spellings = self._spellings[name] = {name}
            for path in self.files_holding(name):
                for statement in self.import_statements(path):
                    if statement.alias and name == (statement.name or statement.module.rpartition(".")[2]):
                        spellings.update(self.spellings(statement.alias))
        return self._spellings[name]

    def import_statements(self, path: str) -> list[facts.Import]:
        """Return the imports of a file that can run, wherever they stand."""
        sketch = self._library.sketch(path)
        return [*sketch.imports, *sketch.script_imports, *sketch.lazy_imports]

    # Keys

    def removals(self, key: str, among: Files = None) -> Iterator[KeyChange]:
        """Yield the code that takes a key out of some mapping: by `pop`, `del` or `delattr`."""
        for block in self.blocks_holding(key, among):
            for node in block.nodes:
                yield from (KeyChange(block, site, path[:-1]) for path, site in _removals(node) if path[-1] == key)

    def stores(self, key: str, among: Files = None) -> Iterator[KeyChange]:
        """Yield the code that puts a key into some mapping: by assignment, `setdefault`, `update` or `setattr`."""
        for block in self.blocks_holding(key, among):
            for node in block.nodes:
                for path, site in _stores(node):
                    mapping = path[:-1]
                    is_own_attribute = isinstance(node, facts.Assign) and mapping == (block.receiver,)
                    if mapping and path[-1] == key and not is_own_attribute:
                        yield KeyChange(block, site, mapping)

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


def text_of(node: object) -> str | None:
    """Return the value of a string constant, and None for any other node."""
    return node.value if isinstance(node, facts.Constant) and isinstance(node.value, str) else None


def last_name(node: object) -> str:
    """Return `c` for the variable `c` and for the attribute `a.b.c`, and the empty string for any other node."""
    if isinstance(node, facts.Name):
        return node.id
    return node.name if isinstance(node, facts.Attribute) else ""


def key_path(node: facts.Expression) -> tuple[str, ...]:
    """Return `("config", "model", "name")` for `config["model"].name`. A part that is computed is the empty string."""
    match node:
        case facts.Attribute(owner, name):
            return (*key_path(owner), name)
        case facts.Subscript(owner, key):
            return (*key_path(owner), text_of(key) or "")
    return (last_name(node),)


def _aliases(block: CodeBlock, names: set[str]) -> set[str]:
    """Return the variables to which a block assigns one of the names, as `make` in `make = library.build`."""
    found: set[str] = set()
    for node in block.nodes:
        if isinstance(node, facts.Assign) and last_name(node.value) in names | found:
            found.update(facts.bound_names(node))
    return found


def _imports_from(statement: facts.Import, package: str) -> bool:
    return not statement.level and f"{statement.module}.{statement.name}.".startswith(f"{package}.")


def _removals(node: object) -> Iterator[tuple[tuple[str, ...], int]]:
    """Yield the key path and the site of each key that a node takes out of a mapping."""
    match node:
        case facts.Call(facts.Attribute(owner, "pop"), [key, *_]) | facts.Call(facts.Name("delattr"), [owner, key]):
            yield (*key_path(owner), text_of(key) or ""), node.site
        case facts.Delete(deleted):
            for target in _targets(deleted):
                if isinstance(target, (facts.Subscript, facts.Attribute)):
                    sites = [part.site for part in facts.walk(target) if isinstance(part, facts.Constant)]
                    yield key_path(target), max(sites, default=-1)


def _stores(node: object) -> Iterator[tuple[tuple[str, ...], int]]:
    """Yield the key path and the site of each store that a node makes."""
    match node:
        case facts.Assign(targets, value) if value is not None:
            for assigned in targets:
                yield from ((key_path(target), node.site) for target in _targets(assigned))
        case facts.Call(facts.Attribute(owner, "setdefault"), [key, *_]):
            yield (*key_path(owner), text_of(key) or ""), node.site
        case facts.Call(facts.Name("setattr"), [owner, key, _]):
            yield (*key_path(owner), text_of(key) or ""), node.site
        case facts.Call(facts.Attribute(_, "update"), [owner, facts.Constant(str(dotted)), _, *_]):
            yield (*key_path(owner), *dotted.split(".")), node.site  # `Configs.update(config, "model.name", value)`
        case facts.Call(facts.Attribute(owner, "update"), arguments, keywords):
            for part in facts.walk([arguments, keywords]):
                if isinstance(part, facts.Keyword):
                    yield (*key_path(owner), part.name or ""), node.site
                elif isinstance(part, facts.DictItem):
                    yield (*key_path(owner), text_of(part.key) or ""), node.site


def _targets(target: facts.Expression) -> Iterator[facts.Expression]:
    """Yield `a.x` and `b.y` for the target `a.x, b.y`."""
    if isinstance(target, facts.Display):
        for item in target.items:
            yield from _targets(item)
    else:
        yield target
