"""Reads a zoo's table of checkpoint converters."""

from collections.abc import Iterator

from indexer.interpreter.machine import Machine
from indexer.interpreter.values import Class, Instance, Value, primary
from indexer.lock import records as r
from indexer.registries.profiles.schema import Converters


def table_modules(m: Machine) -> Iterator[tuple[str, tuple[Converters, str]]]:
    """The modules that may hold a table, each with the profile's description and the variable's name."""
    for rules in (profile.converters for profile in m.profiles if profile.converters):
        for package in m.library.packages.values():
            places = (f"{package}.{variable}".rpartition(".") for variable in rules.variables)
            found = [(module, (rules, name)) for module, _, name in places if module in m.library.files]
            yield from found[:1]


def read_converters(m: Machine) -> Iterator[r.Converter]:
    for module, (rules, variable) in table_modules(m):
        table, aliases = m.find(f"{module}.{variable}"), m.find(f"{module}.{rules.aliases}")
        for key, classes in table.items() if isinstance(table, dict) else ():
            model = aliases.get(key) if isinstance(aliases, dict) else None
            for cls in map(primary, classes if isinstance(classes, list | tuple) else ()):
                if isinstance(key, str) and isinstance(cls, Class):
                    target = (cls.variable if "<locals>" in cls.target else "") or cls.target
                    yield r.Converter(key, target, _formats(m, cls, rules), model if isinstance(model, str) else None)


def _formats(m: Machine, cls: Class, rules: Converters) -> tuple[tuple[str, ...], ...]:
    """Both sides' format names, or nothing if they cannot be worked out."""
    sides: Value = None
    with m.aside():
        sides = m.call(m.attribute(cls, rules.formats), [])
    if not isinstance(sides, tuple | list) or len(sides) != 2:
        return ()
    names = [
        side.args if isinstance(side, Instance) else side if isinstance(side, list | tuple) else [side]
        for side in sides
    ]
    return tuple(map(tuple, names)) if all(isinstance(name, str) for side in names for name in side) else ()
