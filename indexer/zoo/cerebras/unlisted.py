"""Works out what a table of models would make of a class that it does not list yet."""

from dataclasses import replace

from indexer.interpreter import hierarchy
from indexer.interpreter.values import Class
from indexer.registries.ledger import Entry, Simulation
from indexer.schemas.fields import read_field
from indexer.zoo.cerebras.links import Linker


def config_if_listed(simulation: Simulation, cls: Class, like: Entry) -> Class | None:
    """Return the config class that a class would have, if it were registered as another entry is."""
    config = Linker(simulation, []).config(replace(like, value=cls, target=cls.target, config=None, name=""))
    return config if isinstance(config, Class) else None


def names_accepted(simulation: Simulation, config: Class, key: str) -> list[str] | None:
    """Return the names in `name: Literal["finch"]`. None if the config's field under that key takes any name."""
    for owner in hierarchy.resolution_order(config):
        if isinstance(owner, Class) and key in owner.scope.annotated:
            shape = read_field(simulation, owner, key, []).shape
            return list(map(str, shape.values)) if shape.kind == "literal" else None
    return None
