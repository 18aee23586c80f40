"""Finds where a library's own configs put a component, and which of those configs a new one should inherit from."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from indexer.configs.loading import LoadedConfig
from indexer.configs.tree import ConfigTable, ConfigValue, children
from indexer.plumbing.dataclass import dataclass

ITEM = "[]"
"""Stands in a path for any item of a list."""
ComponentPath = tuple[str, ...]


@dataclass(frozen=True)
class UsualPlace:
    """Where most configs have a component, and one config that has it there."""

    path: ComponentPath
    config: str
    section: ConfigTable


def usual_place(configs: Sequence[LoadedConfig], names: Collection[str]) -> UsualPlace | None:
    """Return the place at which the configs most often have a component of one of these names."""
    found: dict[ComponentPath, list[tuple[LoadedConfig, ConfigTable]]] = defaultdict(list)
    for config in configs:
        for path, section in _deepest_places(config, names):
            found[path].append((config, section))
    if not found:
        return None
    path = max(found, key=lambda path: len(found[path]))

    variables = Counter(variable for config in configs for variable in _variables(config))
    usual = {variable for variable, number in variables.items() if 2 * number > len(configs)}
    heirs = Counter(base for config in configs for base in config.bases)

    def fitness(candidate: tuple[LoadedConfig, ConfigTable]) -> tuple[int, int]:
        # A whole config and no fragment; and of those, the one that the library itself builds on most.
        config, _ = candidate
        return len(usual.intersection(_variables(config))), heirs[config.path]

    config, section = max(found[path], key=fitness)
    return UsualPlace(path, config.path, section)


def _deepest_places(config: LoadedConfig, names: Collection[str]) -> list[tuple[ComponentPath, ConfigTable]]:
    """Return where each section that a config writes ends up.

    train_pipeline = [dict(type="Resize")]  # only a variable
    train_dataloader = dict(dataset=dict(pipeline=train_pipeline))  # this is what the library reads
    """
    deepest: dict[object, tuple[ComponentPath, ConfigTable]] = {}
    for path, section in _components(config.values, ()):
        if path and section["type"] in names:
            written_at = section.places.get("type")
            if written_at not in deepest or len(path) > len(deepest[written_at][0]):
                deepest[written_at] = path, section
    return list(deepest.values())


def _components(value: ConfigValue, path: ComponentPath) -> Iterator[tuple[ComponentPath, ConfigTable]]:
    if type(value) is not ConfigTable:
        for item in children(value):
            yield from _components(item, (*path, ITEM))
        return
    if isinstance(value.get("type"), str):
        yield path, value
    for key, inner in value.items():
        if isinstance(key, str) and key.isidentifier():  # so that it can be written as a keyword
            yield from _components(inner, (*path, key))


def _variables(config: LoadedConfig) -> list[str]:
    return list(config.values) if isinstance(config.values, ConfigTable) else []
