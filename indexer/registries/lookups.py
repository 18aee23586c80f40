"""Tells whether some function looks names up in a literal table, and calls or returns what it finds."""

from collections.abc import Iterator

from indexer.interpreter.values import Module
from indexer.source import facts as f
from indexer.workspace.library import Library

_MAX_FILES = 20


def is_looked_up(library: Library, name: str, home: Module) -> bool:
    paths = dict.fromkeys([home.path, *library.names] if home.path else library.names)
    looking = [path for path in paths if f" {name} " in f" {library.sketch(path).looked_up} "]
    for path in looking[:_MAX_FILES]:
        facts = library.facts(path)
        for function in _functions(facts.body) if isinstance(facts, f.FileFacts) else ():
            mentions = any(name in word.split(".") for word in function.words.split())
            # A module's `__getattr__` imports lazily. What it looks up are attributes, not choices.
            if mentions and function.name != "__getattr__" and _uses(library.body(path, function) or [], name):
                return True
    return False


def _functions(block: f.Block) -> Iterator[f.FunctionDef]:
    for statement in f.statements(block):
        if isinstance(statement, f.FunctionDef):
            yield statement
        elif isinstance(statement, f.ClassDef):
            yield from _functions(statement.body)


def _is_lookup(node: object, name: str) -> bool:
    match node:
        case f.Subscript(owner, key) | f.Call(f.Attribute(owner, "get"), [key, *_]):
            if (f.dotted(owner) or "").rpartition(".")[2] == name:
                return not isinstance(key, f.Constant)
            return isinstance(node, f.Subscript) and isinstance(key, f.Constant) and _is_lookup(owner, name)
        case f.Attribute(record):
            return _is_lookup(record, name)
    return False


def _uses(body: f.Block, name: str) -> bool:
    nodes = list(f.walk(body))
    found = set()
    for node in nodes:
        if isinstance(node, f.Assign) and _is_lookup(node.value, name):
            found.update(f.words(node.targets))
        elif isinstance(node, f.Walrus) and _is_lookup(node.value, name):
            found.add(node.name)

    def is_found(node: object) -> bool:
        return _is_lookup(node, name) or not found.isdisjoint(
            {f.dotted(node), (f.dotted(node) or "").partition(".")[0]}
        )

    for node in nodes:
        match node:
            case f.Call(function) if is_found(function) and not _is_lookup(node, name):
                return True
            case f.Call(f.Attribute(_, "import_module") | f.Name("import_module")) if found:
                return True
            case f.Exit("return", result) if is_found(result):
                return True
    return False
