"""Finds the names that a project writes down away from the call that looks them up.

BACKBONE = "net50"
TRUNKS = {"fast": "net18", "slow": "net50"}

class Settings:
    backbone = "net50"
"""

from typing import NamedTuple

from indexer.interpreter import values
from indexer.lookups.records import Origin
from indexer.lookups.symbols import Definition, Symbols
from indexer.source import facts

_MAX_IMPORTS = 4
"""How many re-exports a name is followed through."""


class Binding(NamedTuple):
    """The one statement that gives a global of the tree its value."""

    path: str
    statement: facts.Statement


def sole_binding(symbols: Symbols, path: str, name: str) -> Binding | None:
    """Return the statement that binds a global, in this file or in the one that it is imported from."""
    for _ in range(_MAX_IMPORTS):
        match symbols.bindings(path, name):
            case [facts.Import(name=str(imported)) as statement]:
                module = symbols.imported(path, _import_of_source(statement))
                if not isinstance(module, values.Module) or module.path is None or module.is_dependency:
                    return None
                path, name = module.path, imported
            case [statement]:
                return Binding(path, statement)
            case _:
                return None
    return None


def _import_of_source(statement: facts.Import) -> facts.Import:
    """Return `import a.b as source` for `from a.b import c`."""
    return statement._replace(name=None, alias="source")


def written_value(binding: Binding) -> Origin | None:
    """Return what a global is written as. A class counts as a dict of the constants in its body.

    Unlike a string, a list, a dict or a class can be changed before it is read. What it holds is thus only a default.
    """
    match binding.statement:
        case facts.Assign([facts.Name()], facts.Constant(str()) as text):
            return Origin(literal=text, file=binding.path)
        case facts.Assign([facts.Name()], facts.Display() | facts.DictDisplay() as table):
            return Origin(literal=table, file=binding.path, is_default=True)
        case facts.ClassDef(body=body):
            items = []
            for member in body:
                match member:
                    case facts.Assign([facts.Name(name)], facts.Constant(str()) | facts.DictDisplay() as value):
                        items.append(facts.DictItem(facts.Constant(name), value, member.site))
            return Origin(literal=facts.DictDisplay(items), file=binding.path, is_default=True) if items else None
    return None


def constructor_of(binding: Binding) -> Definition | None:
    """Return the `__init__` that a class statement has."""
    if isinstance(binding.statement, facts.ClassDef):
        for member in binding.statement.body:
            if isinstance(member, facts.FunctionDef) and member.name == "__init__":
                return Definition(binding.path, member, is_constructor=True)
    return None
