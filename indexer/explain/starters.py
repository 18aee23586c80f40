"""Makes a new config for a component, in the format and at the place that the zoo's own configs have it."""

import os
from collections import Counter
from collections.abc import Iterator

from indexer.explain.names import Sources
from indexer.frameworks.cerebras import starters as cerebras
from indexer.frameworks.cerebras.examples import typical_run
from indexer.frameworks.openmmlab.examples import ITEM, usual_place
from indexer.lock.index import Index, with_upstreams
from indexer.lock.records import Layout, Registration
from indexer.lookups.records import ANY_KEY, EACH, NameLookup, RegistryKey
from indexer.plumbing.codec import ABSENT
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import relative
from indexer.query.names import find
from indexer.query.starters import StarterKey, joined, keys_of, literal, nested, with_values


@dataclass(frozen=True)
class Starter:
    """A new config."""

    keys: list[StarterKey]
    suffix: str
    """That of its format."""
    heading: str = ""
    """What to say in a comment at its top."""


def starter(sources: Sources, name: str) -> Starter:
    index = with_upstreams(sources.index)
    component = find(index, name)
    if not isinstance(component, Registration):
        raise ZooIndexError(f"{name} is not registered, so no config can name it")
    if option := sources.option(name):
        raise ZooIndexError(f"{option.id} is itself a config; start from a copy of {relative(sources.file_of(option))}")
    if component.kind in cerebras.KINDS and index.all(Layout):
        return _params_file(sources, index, component)
    if any(entry.profile.scope for entry in sources.zoo.entries if entry.registry == component.registry):
        return _python_config(sources, index, component)
    return _data_config(sources, index, component)


# The params files of the Cerebras zoo


def _params_file(sources: Sources, index: Index, component: Registration) -> Starter:
    """Return a model with a data processor, among the other sections of a typical file; or a data processor alone."""
    example = None
    if component.kind == "model":
        contents = sources.zoo.machine.library.tree.contents
        yaml_files = {path: contents[path] for path in contents if path.endswith((".yaml", ".yml"))}
        example = typical_run(index, component, yaml_files)
    shipped = example.sections if example else {}

    sections = {path: nested(path[:-1], with_values([], {path[-1]: values})) for path, values in shipped.items()}
    for part in cerebras.parts_of_file(index, component, example):
        keys = keys_of(index, part.entry, supplied=part.supplied) if part.entry.config else []
        values = shipped.get(tuple(part.path))
        # The sizes and options of another model are no use to this one.
        if example and isinstance(values, dict) and (example.is_for_the_model or part.entry is not component):
            keys = with_values(keys, values)
        if part.naming:
            keys = [StarterKey(part.naming, part.entry.name), *(key for key in keys if key.name != part.naming)]
        sections[tuple(part.path)] = nested(part.path, keys)

    heading = f"The values are those of {relative(example.path)}. Change them to suit." if example else ""
    return Starter(joined([key for keys in sections.values() for key in keys]), ".yaml", heading)


# OpenMMLab's configs


def _python_config(sources: Sources, index: Index, component: Registration) -> Starter:
    """Return a component under the keys where the library's configs have it, or its like, over one of those configs."""
    keys = [StarterKey("type", component.name), *keys_of(index, component)]
    loaded = [sources.uses.load(path) for path in sources.uses.configs if path.endswith(".py")]
    configs = [config for config in loaded if config.values and not config.error]
    places = (usual_place(configs, names) for names in _itself_and_its_like(index, component))
    place = next(filter(None, places), None)
    if place is None:
        variable = component.kind if component.kind.isidentifier() else "component"
        return Starter(nested([variable], keys), ".py")

    if place.section["type"] == component.name:
        # What is no plain data cannot be written out again.
        plain = {key: value for key, value in place.section.items() if literal(repr(value)) is not ABSENT}
        keys = with_values(keys, plain)
    elif ITEM not in place.path:
        keys.insert(0, StarterKey("_delete_", True))  # or the keys of the base's component would be merged in
    is_item = False
    for name in reversed(place.path):
        if name != ITEM:
            keys = [StarterKey(name, keys=tuple(keys), is_list=is_item)]
        is_item = name == ITEM
    if ITEM in place.path:
        # A list is not merged with the base's, so as a config of its own this would lose the other items.
        return Starter(keys, ".py", f"Add this item to that list of a config, such as {relative(place.config)}.")
    return Starter([StarterKey("_base_", relative(place.config)), *keys], ".py")


def _itself_and_its_like(index: Index, component: Registration) -> Iterator[set[str]]:
    """Yield names that could stand where a component does: its own, its ancestors', and those from its folder.

    A registry of models has backbones, necks and losses alike, so the registry alone says too little.
    """
    yield {component.name}
    same_registry = [other for other in index.registrations if other.registry == component.registry]
    lineage = index.mro(component.target or "")
    yield {other.name for other in same_registry if other.target in lineage}
    folder = os.path.dirname(component.file or "")
    yield {other.name for other in same_registry if os.path.dirname(other.file or "") == folder}


# Any other YAML, JSON or TOML


def _data_config(sources: Sources, index: Index, component: Registration) -> Starter:
    """Return a component under the keys from which the zoo's code reads its name and its arguments."""
    data = sources.uses.data
    suffixes = Counter(os.path.splitext(path)[1] for path in data.paths)
    suffix = max(sorted(suffixes, reverse=True), key=suffixes.__getitem__, default=".yaml")
    place = data.names.usual_place(RegistryKey(component.registry, component.kind), component.name)
    if place is None:
        keys = [StarterKey("name", component.name), *keys_of(index, component)]
        return Starter(nested([component.kind], keys), suffix)

    patterns, lookup = place
    path = [_key_that_fits(pattern, component.kind) for pattern in patterns]
    if path[-1] == EACH:  # the name is itself a key
        return Starter(nested([*path[:-1], component.name], []), suffix)
    path = [key for key in path if key != EACH]
    name = nested(path[:-1], [StarterKey(path[-1], component.name)])
    return Starter(joined([*name, *_arguments(index, component, lookup, path)]), suffix)


def _key_that_fits(pattern: str, kind: str) -> str:
    """Return a key for a pattern with a wildcard: what remains without it, or else the component's kind."""
    if ANY_KEY not in pattern:
        return pattern
    return pattern.replace(ANY_KEY, "").strip("_") or kind


def _arguments(index: Index, component: Registration, lookup: NameLookup, path: list[str]) -> list[StarterKey]:
    """Return a component's own keys, where the code takes them from. `path` leads to its name.

    MODELS[cfg["model"]["name"]](**cfg["model"]["args"])  # the keys go under model.args
    """
    passing = lookup.passing
    if passing is None or passing.spread.parameter != lookup.origin.parameter:
        return nested(path[:-1], keys_of(index, component)) if component.config else []
    # The code may get only a part of the config, so its keys are the last ones of the path.
    depth = len(path) - len(lookup.origin.keys)
    way = path[:depth]
    is_on_way_to_name = True
    for position, key in enumerate(passing.spread.keys):
        is_on_way_to_name = is_on_way_to_name and lookup.origin.keys[position : position + 1] == (key,)
        way.append(path[depth + position] if is_on_way_to_name else key)
    return nested(way, keys_of(index, component, supplied=sorted(passing.supplied), positional=passing.positional))
