"""Finds the classes and functions of a tree that a name means, whether or not they are registered."""

from indexer.interpreter.known import primary
from indexer.interpreter.values import Class, Function
from indexer.lookups.queries import CodeQueries
from indexer.zoo.assemble import Zoo


def definitions_called(zoo: Zoo, queries: CodeQueries, text: str) -> list[Class | Function]:
    """Return what a dotted path names from the top of the project, or all that a module defines under a bare name."""
    name = text.rpartition(".")[2]
    if "." in text:
        prefix = queries.symbols.find_module(text, f"{zoo.base}/", [zoo.base])
        paths = [prefix.module.path] if prefix and prefix.module.path and prefix.rest == (name,) else []
    else:
        paths = [path for path in queries.files if queries.defines(name, among=[path])]
    found = []
    for path in paths:
        with zoo.machine.aside():
            value = primary(zoo.machine.reveal(zoo.machine.import_file(path).scope.names.get(name)))
        if isinstance(value, Class | Function):
            found.append(value)
    return found
