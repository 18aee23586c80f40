"""Where the parts of a params file lie, and what the zoo does with them. Checking, the schema and `new` share this.

The zoo has had two layouts. The older has `model` and `train_input` at the top; the newer has all under `trainer`.
It has also had two kinds of registry: decorators, and then a table that lists each model with its data processors.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from indexer.frameworks.cerebras.sections import Section
from indexer.lock import members
from indexer.lock.index import Index, in_force
from indexer.lock.records import Layout, Registration, Shape
from indexer.source.yamltree import Node


def layouts_of(index: Index) -> list[Layout]:
    """Return the layouts, the more deeply nested first: a file that has a trainer is a trainer's, whatever else."""
    return sorted(index.all(Layout), key=_has_model_at_top)


def _has_model_at_top(layout: Layout) -> bool:
    return any(field.shape.kind == "model" for field in layout.shape.fields)


def runs_in(root: Node, layouts: Sequence[Layout]) -> Iterator[tuple[Node, Layout]]:
    """Yield each run that a file describes. Several runs are a list, at the top or under the layout's key."""
    first = root
    if isinstance(root.value, list) and root.value:
        first = root.value[0]
    for layout in layouts:
        inner = first.get(layout.key)
        if inner is None:
            continue
        runs = [root]
        if isinstance(root.value, list):
            runs = root.value
        elif isinstance(inner.value, list):
            runs = inner.value
        for run in runs:
            yield run, layout
        return


def telling_keys(layout: Layout) -> tuple[list[str], list[str]]:
    """Return the keys that show a file to be a params file: those beside the layout's key, and those under it.

    Other tools' files have a `model`, a `trainer` or an `optimizer` too, so those alone show nothing.
    """
    beside = []
    under = []
    for field in layout.shape.fields:
        if field.name == layout.key:
            under += [inner.name for inner in field.shape.fields]
        elif field.name != "optimizer":
            beside.append(field.name)
    return beside, under


def looks_like_params(root: Node, layouts: Sequence[Layout]) -> bool:
    """Tell whether a YAML file that nobody named is meant as a params file."""
    for run, layout in runs_in(root, layouts):
        beside, under = telling_keys(layout)
        if any(run.get(key) for key in beside):
            return True
        inner = run.get(layout.key)
        if inner and any(inner.get(key) for key in under):
            return True
    return False


def routes_to(shape: Shape, kind: str) -> Iterator[tuple[list[str], Shape]]:
    """Yield each section of a kind (`model` or `processor`) in a layout: the keys that lead to it, and its shape."""
    if shape.kind == kind:
        yield [], shape
    for part in shape.of:
        yield from routes_to(part, kind)
    if shape.kind == "keys":
        for field in shape.fields:
            for keys, section in routes_to(field.shape, kind):
                yield [field.name, *keys], section


def model_route(layout: Layout) -> tuple[list[str], Shape]:
    """Return the keys that lead to a layout's model section, and that section's shape."""
    return next(routes_to(layout.shape, "model"), ([], Shape()))


def registered(index: Index, kind: str, name: object) -> Registration | None:
    """Return the registration that a run gets for a name in a params file."""
    if not isinstance(name, str):
        return None
    return next(iter(in_force(index.named(name, kind))), None)


def is_enforced(index: Index, registration: Registration) -> bool:
    """Tell whether a run is refused when its section does not fit. A zoo of dataclasses and decorators is laxer."""
    is_from_table = registration.pinned is not None
    return is_from_table or members.style(index, registration.config or "") == "pydantic"


def model_section(index: Index, config: str, section_of: Callable[[str], Section]) -> Section:
    """Return what a model's config takes under `model`. In older zoos the config describes the whole file."""
    own_config = members.section_config(index, config, "model")
    section = section_of(own_config)
    if own_config != config and "any" in section_of(config).fields["model"].shape.rewrites:
        # The config of the whole file builds this section in its own way.
        return replace(section, rewritten_unless=("",))
    return section


def handled_elsewhere(index: Index, model: Registration | None, shape: Shape) -> tuple[str, ...]:
    """Return the keys of a section that are taken out or filled in before its own config sees it."""
    keys = [*shape.values, *(field.name for field in shape.fields)]
    if model is None or model.pinned is not None or not model.config:
        return tuple(keys)
    # Before the table, the config of the whole file set keys in its sections.
    for validator in members.validators(index, model.config):
        if validator.effect == "nested":
            keys += validator.keys
    if shape.kind == "processor":
        keys += _keys_of_data_wrappers(index, model.config, naming_key=keys[0])
    return tuple(keys)


def _keys_of_data_wrappers(index: Index, config: str, naming_key: str) -> list[str]:
    """Return the fields of the configs that wrap a data section. Such a wrapper has the key that names a processor."""
    keys: list[str] = []
    for field, _ in members.fields(index, config).values():
        for nested_config in members.configs_in(field.shape):
            nested_fields = members.fields(index, nested_config)
            if naming_key in nested_fields:
                keys += nested_fields
    return keys
