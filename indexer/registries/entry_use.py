"""Tells what the tree's functions do with the entries that they look up in a dict.

    def build(name):
        cls = TOOLS[name]
        return cls()        # the entry is called, so `TOOLS` holds components

The order of statements is heeded, and their conditions are not.
"""

from collections.abc import Iterator
from enum import IntEnum

from indexer.interpreter.values import Module
from indexer.source import facts
from indexer.source.sketch import Sketch
from indexer.workspace.library import Library

_MAX_FILES = 20
"""A common name such as `mapping` is looked up in many files, and each has to be parsed."""
_IMPORT_BY_NAME = "import_module"


class EntryUse(IntEnum):
    """What is done with an entry. Each says more than the one before that the entry is a component."""

    NONE = 0
    READ = 1
    RETURNED = 2
    CALLED = 3
    """The entry, or a part or a method of it, is called."""
    INVOKED = 4
    """The entry itself is called, or imported by its path."""


def is_used(library: Library, table_name: str, home: Module, at_least: EntryUse) -> bool:
    """Tell whether some function looks a varying key up in the dict of that name, and does so much with the entry."""
    paths = dict.fromkeys([home.path, *library.names] if home.path else library.names)
    sketches = library.sketch_all()
    looking = [path for path in paths if _looks_up(sketches.get(path) or library.sketch(path), table_name)]
    for path in looking[:_MAX_FILES]:
        file = library.facts(path)
        if not isinstance(file, facts.FileFacts):
            continue
        sketch = library.sketch(path)
        spellings = sketch.spellings(table_name)
        readers = [function for function in _functions(file.body) if _may_choose_from(function, spellings)]
        for function in readers:
            library.expect_body(path, function)
        for function in readers:
            body = library.body(path, function) or []
            if _EntryFollower(library, sketch, spellings).use_in(body) >= at_least:
                return True
    return False


def _may_choose_from(function: facts.FunctionDef, table_names: set[str]) -> bool:
    # A module's `__getattr__` imports lazily. What it looks up are attributes, not choices.
    return function.name != "__getattr__" and not table_names.isdisjoint(_names_among(function.words))


def _looks_up(sketch: Sketch, table_name: str) -> bool:
    return table_name in sketch.looked_up and table_name in sketch.looked_up.split()


def _functions(block: facts.Block) -> Iterator[facts.FunctionDef]:
    """Yield the functions of a module, and the methods of its classes."""
    for statement in facts.statements(block):
        if isinstance(statement, facts.FunctionDef):
            yield statement
        elif isinstance(statement, facts.ClassDef):
            yield from _functions(statement.body)


class _EntryFollower:
    """Follows the entries of one dict through the variables of one function."""

    def __init__(self, library: Library, sketch: Sketch, table_names: set[str]) -> None:
        self._library = library
        self._table_names = table_names
        self._importers = sketch.spellings(_IMPORT_BY_NAME)
        self._wrappers = sketch.spellings("partial") | sketch.spellings("cast")
        self._entry_variables: set[str] = set()

    def use_in(self, body: facts.Block) -> EntryUse:
        """Return the most telling thing that a function's body does with an entry."""
        nodes = list(facts.walk(body))
        if not self._reads_table(nodes):
            return EntryUse.NONE
        use = EntryUse.READ
        for node in nodes:
            match node:
                case facts.Assign(targets, value) if self._is_entry(value):
                    self._entry_variables.update(facts.words(targets))
                case facts.Walrus(name, value) if self._is_entry(value):
                    self._entry_variables.add(name)
                case facts.Call() if self._invokes_entry(node):
                    return EntryUse.INVOKED
                case facts.Call(function) if self._is_entry(function):
                    use = EntryUse.CALLED
                case facts.Exit("return", result) if self._is_entry(result):
                    use = max(use, EntryUse.RETURNED)
        return use

    def _reads_table(self, nodes: list[object]) -> bool:
        assigned: set[int] = set()
        for node in nodes:
            if isinstance(node, facts.Assign):
                assigned.update(map(id, node.targets))
        return any(self._is_lookup(node) and id(node) not in assigned for node in nodes)

    def _invokes_entry(self, call: facts.Call) -> bool:
        if self._is_entry(call.function) and not isinstance(call.function, facts.Attribute):
            return True
        callee = _last_name(call.function)
        if callee in self._importers:
            return True
        return bool(call.args) and self._is_entry(call.args[0]) and _imports_by_name(self._library, callee)

    def _is_lookup(self, node: object) -> bool:
        """Tell whether a node is `TABLE[key]` or `TABLE.get(key)`, with a key that varies."""
        match node:
            case facts.Subscript(owner, key) | facts.Call(facts.Attribute(owner, "get"), [key, *_]):
                return _last_name(owner) in self._table_names and not isinstance(key, facts.Constant)
        return False

    def _is_entry(self, node: object) -> bool:
        """Tell whether an expression may give an entry, or a part of one."""
        if self._is_lookup(node) or facts.dotted(node) in self._entry_variables:
            return True
        match node:
            case facts.Attribute(record) | facts.Subscript(record, facts.Constant()) | facts.Walrus(_, record):
                return self._is_entry(record)
            case facts.Conditional(_, first, second):
                return self._is_entry(first) or self._is_entry(second)
            case facts.Chain(["or", *_], operands):
                return any(map(self._is_entry, operands))
            case facts.Call(function, args) if _last_name(function) in self._wrappers:
                return any(map(self._is_entry, args))
        return False


def _imports_by_name(library: Library, function_name: str) -> bool:
    """Tell whether the tree has a function of this name that calls `import_module`."""
    for path in library.each_holding(_IMPORT_BY_NAME, list(library.names)):
        if not library.holds(path, function_name):
            continue
        sketch = library.sketch(path)
        importers = sketch.spellings(_IMPORT_BY_NAME)
        for binding in sketch.bindings:
            if binding.name == function_name and not importers.isdisjoint(_names_among(binding.words)):
                return True
    return False


def _names_among(words: str) -> list[str]:
    return words.replace(".", " ").split()


def _last_name(node: facts.Expression) -> str:
    return (facts.dotted(node) or "").rpartition(".")[2]
