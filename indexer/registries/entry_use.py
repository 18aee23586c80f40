"""Tells what functions do with the entries that they look up in a literal table."""

from collections.abc import Iterator
from enum import IntEnum

from indexer.interpreter.values import Module
from indexer.source import facts as f
from indexer.source.sketch import Sketch
from indexer.workspace.library import Library

_MAX_FILES = 20


class Use(IntEnum):
    """Each says more than the one before that the entry is a component."""

    NONE = 0
    READ = 1
    RETURNED = 2
    CALLED = 3
    """The entry, or a part or a method of it, is called."""
    INVOKED = 4
    """The entry itself is called, or imported by its path."""


def is_used(library: Library, name: str, home: Module, at_least: Use) -> bool:
    """Whether some function looks a varying key up in the table of that name, and does so much with what it finds."""
    paths = dict.fromkeys([home.path, *library.names] if home.path else library.names)
    looking = [path for path in paths if name in library.sketch(path).looked_up.split()]
    for path in looking[:_MAX_FILES]:
        facts, names = library.facts(path), library.sketch(path).spellings(name)
        for function in _functions(facts.body) if isinstance(facts, f.FileFacts) else ():
            # A module's `__getattr__` imports lazily. What it looks up are attributes, not choices.
            if function.name == "__getattr__" or names.isdisjoint(function.words.replace(".", " ").split()):
                continue
            if _Function(names, library.sketch(path), library).use_in(library.body(path, function) or []) >= at_least:
                return True
    return False


def _functions(block: f.Block) -> Iterator[f.FunctionDef]:
    for statement in f.statements(block):
        if isinstance(statement, f.FunctionDef):
            yield statement
        elif isinstance(statement, f.ClassDef):
            yield from _functions(statement.body)


class _Function:
    """Follows the entries of one table through the variables of one function."""

    def __init__(self, names: set[str], sketch: Sketch, library: Library) -> None:
        self._library = library
        self._importers = sketch.spellings("import_module")
        self._wrappers = sketch.spellings("partial") | sketch.spellings("cast")
        self._names = names
        self._variables: set[str] = set()

    def use_in(self, body: f.Block) -> Use:
        nodes = list(f.walk(body))
        assigned = {id(target) for node in nodes if isinstance(node, f.Assign) for target in node.targets}
        if not any(self._is_lookup(node) and id(node) not in assigned for node in nodes):
            return Use.NONE
        use = Use.READ
        for node in nodes:
            match node:
                case f.Assign(targets, value) if self._is_entry(value):
                    self._variables.update(f.words(targets))
                case f.Walrus(name, value) if self._is_entry(value):
                    self._variables.add(name)
                case f.Call(function) if self._is_whole_entry(function) or _last_name(function) in self._importers:
                    return Use.INVOKED
                case f.Call(function, [first, *_]) if self._is_entry(first) and self._is_loader(_last_name(function)):
                    return Use.INVOKED
                case f.Call(function) if self._is_entry(function):
                    use = Use.CALLED
                case f.Exit("return", result) if self._is_entry(result):
                    use = max(use, Use.RETURNED)
        return use

    def _is_loader(self, name: str) -> bool:
        """Tell whether the tree has a function of this name that imports by name."""
        for path in self._library.names:
            if self._library.holds(path, "import_module") and self._library.holds(path, name):
                sketch = self._library.sketch(path)
                for binding in sketch.bindings:
                    words = binding.words.replace(".", " ").split()
                    if binding.name == name and not sketch.spellings("import_module").isdisjoint(words):
                        return True
        return False

    def _is_whole_entry(self, node: f.Expression) -> bool:
        return self._is_entry(node) and not isinstance(node, f.Attribute)

    def _is_lookup(self, node: object) -> bool:
        match node:
            case f.Subscript(owner, key) | f.Call(f.Attribute(owner, "get"), [key, *_]):
                return _last_name(owner) in self._names and not isinstance(key, f.Constant)
        return False

    def _is_entry(self, node: object) -> bool:
        """Whether an expression may give an entry, or a part of one."""
        if self._is_lookup(node) or f.dotted(node) in self._variables:
            return True
        match node:
            case f.Attribute(record) | f.Subscript(record, f.Constant()) | f.Walrus(_, record):
                return self._is_entry(record)
            case f.Conditional(_, first, second):
                return self._is_entry(first) or self._is_entry(second)
            case f.Chain(["or", *_], operands):
                return any(map(self._is_entry, operands))
            case f.Call(function, args) if _last_name(function) in self._wrappers:
                return any(map(self._is_entry, args))
        return False


def _last_name(node: f.Expression) -> str:
    return (f.dotted(node) or "").rpartition(".")[2]
