"""Reads a zoo's table of checkpoint converters.

converters = {"finch": [FinchConverter_HF_CS21], ...}
_model_aliases = {"finch-headless": "finch"}
"""

from collections.abc import Iterator

from indexer.interpreter.hierarchy import method_of
from indexer.interpreter.known import possible_items, primary, sequence_items
from indexer.interpreter.values import Class, Dict, Instance, Value
from indexer.lock.records import Converter
from indexer.registries.ledger import Simulation
from indexer.registries.profiles.schema import Converters


def table_modules(simulation: Simulation) -> Iterator[tuple[str, tuple[Converters, str]]]:
    """Yield each package's module that may hold the table, with the profile's description and the variable's name."""
    library = simulation.library
    descriptions = [profile.converters for profile in simulation.profiles if profile.converters]
    for description in descriptions:
        for package in library.packages.values():
            for variable in description.variables:
                module, _, name = f"{package}.{variable}".rpartition(".")
                if module in library.files:
                    yield module, (description, name)
                    break


def read_converters(simulation: Simulation) -> Iterator[Converter]:
    """Yield a record for each class in the table."""
    for module, (description, variable) in table_modules(simulation):
        table = simulation.find(f"{module}.{variable}")
        aliases = simulation.find(f"{module}.{description.aliases}")
        if not isinstance(table, Dict):
            continue
        listed = list(_classes_in(table))
        for _, cls in listed:
            if method := method_of(cls, description.formats):
                simulation.library.expect_body(method.scope.module.path or "", method.definition)
        for key, cls in listed:
            formats = _formats(simulation, cls, description)
            yield Converter(key, _public_name(cls), formats, _aliased_model(aliases, key))


def _classes_in(table: Dict) -> Iterator[tuple[str, Class]]:
    for key, listed in table.named().items():
        for cls in map(primary, possible_items(sequence_items(listed) or [])):
            if isinstance(cls, Class):
                yield key, cls


def _aliased_model(aliases: Value, key: str) -> str | None:
    if not isinstance(aliases, Dict):
        return None
    model = aliases.get(key)
    return model if isinstance(model, str) else None


def _public_name(cls: Class) -> str:
    """Return a class's dotted name. One that a function makes goes by the variable that it is assigned to."""
    if "<locals>" in cls.target and cls.variable:
        return cls.variable
    return cls.target


def _formats(simulation: Simulation, cls: Class, description: Converters) -> tuple[tuple[str, ...], ...]:
    """Return the names of the formats on both sides of a converter, or nothing if they cannot be worked out."""
    sides: list[Value] = []
    with simulation.aside():
        sides = sequence_items(simulation.call(simulation.attribute(cls, description.formats), [])) or []
    if len(sides) != 2:
        return ()
    formats = []
    for side in sides:
        # A side is `FormatVersions("cs-2.0", "cs-2.1")`, a list of names, or one name.
        names = side.args if isinstance(side, Instance) else sequence_items(side) or [side]
        if not all(isinstance(name, str) for name in names):
            return ()
        formats.append(tuple(map(str, names)))
    return tuple(formats)
