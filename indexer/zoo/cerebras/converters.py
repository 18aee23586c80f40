"""Reads a zoo's table of checkpoint converters."""

from collections.abc import Iterator

from indexer.interpreter.known import possible_items, primary, sequence_items
from indexer.interpreter.values import Class, Dict, Instance, Value
from indexer.lock.records import Converter
from indexer.registries.ledger import Simulation
from indexer.registries.profiles.schema import Converters


def table_modules(m: Simulation) -> Iterator[tuple[str, tuple[Converters, str]]]:
    """The modules that may hold a table, each with the profile's description and the variable's name."""
    for rules in (profile.converters for profile in m.profiles if profile.converters):
        for package in m.library.packages.values():
            places = (f"{package}.{variable}".rpartition(".") for variable in rules.variables)
            found = [(module, (rules, name)) for module, _, name in places if module in m.library.files]
            yield from found[:1]


def read_converters(m: Simulation) -> Iterator[Converter]:
    for module, (rules, variable) in table_modules(m):
        table, aliases = m.find(f"{module}.{variable}"), m.find(f"{module}.{rules.aliases}")
        for key, classes in table.named().items() if isinstance(table, Dict) else ():
            model = aliases.get(key) if isinstance(aliases, Dict) else None
            for cls in map(primary, possible_items(sequence_items(classes) or [])):
                if isinstance(cls, Class):
                    target = (cls.variable if "<locals>" in cls.target else "") or cls.target
                    yield Converter(key, target, _formats(m, cls, rules), model if isinstance(model, str) else None)


def _formats(m: Simulation, cls: Class, rules: Converters) -> tuple[tuple[str, ...], ...]:
    """Both sides' format names, or nothing if they cannot be worked out."""
    sides: list[Value] = []
    with m.aside():
        sides = sequence_items(m.call(m.attribute(cls, rules.formats), [])) or []
    names = [side.args if isinstance(side, Instance) else sequence_items(side) or [side] for side in sides]
    if len(names) != 2 or not all(isinstance(name, str) for side in names for name in side):
        return ()
    return tuple(tuple(map(str, side)) for side in names)
