"""Picks, among the params files that a zoo ships, the one that a new file for a model should follow.

All values come from one file, since they must fit together: a schedule's length with the number of steps, say.
"""

from collections import Counter
from collections.abc import Iterator, Mapping

from indexer.frameworks.cerebras.layout import layouts_of, registered, routes_to, runs_in
from indexer.frameworks.cerebras.model_choice import choose_model
from indexer.lock.index import Index
from indexer.lock.records import PROCESSOR, Layout, Registration, Shape
from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.paths import is_within
from indexer.source import yamltree

SectionPath = tuple[str, ...]


@dataclass(frozen=True)
class ShippedRun:
    """One run that a params file of the zoo describes."""

    path: str
    layout: Layout
    sections: dict[SectionPath, Json]
    """The model, each data section and all that stands beside them, by the keys that lead there."""
    is_for_the_model: bool
    processor: str
    """The data processor that it trains with."""


def typical_run(index: Index, model: Registration, files: Mapping[str, bytes]) -> ShippedRun | None:
    """Return the run that is most like the others of a model, less the sections that most of them lack.

    For a model without files of its own, it is a run of another that trains with a processor which this one has too.
    """
    folder = index.location(model.run_path, model.upstream)
    in_folder = {path: data for path, data in files.items() if folder and is_within(path, folder)}
    runs = [run for run in _runs(index, model, in_folder) if run.is_for_the_model]
    runs = runs or list(_runs(index, model, files))
    if not runs:
        return None
    # The two layouts have no section in common. Of equals, the newer comes first.
    layout = max(layouts_of(index), key=lambda layout: sum(run.layout.key == layout.key for run in runs))
    runs = [run for run in runs if run.layout.key == layout.key]
    processors = Counter(run.processor for run in runs)
    sections = Counter(section for run in runs for section in run.sections)
    usual = {section for section, number in sections.items() if 2 * number > len(runs)}

    def typicality(run: ShippedRun) -> tuple[int, int, int]:
        # Of equals, the shortest has the least that is special to it.
        return processors[run.processor], len(usual.intersection(run.sections)), -len(str(run.sections))

    best = max(runs, key=typicality)
    kept = {section: values for section, values in best.sections.items() if section in usual}
    return ShippedRun(best.path, best.layout, kept, best.is_for_the_model, best.processor)


def _runs(index: Index, model: Registration, files: Mapping[str, bytes]) -> Iterator[ShippedRun]:
    """Yield the runs in some files that train with a data processor which a model can use."""
    layouts = layouts_of(index)
    for path, data in sorted(files.items()):
        try:
            root = yamltree.read(data).root
        except yamltree.YamlError:
            continue
        for run, layout in runs_in(root, layouts):
            sections = dict(_sections(run.plain(), layout.shape, ()))
            route, shape = next(routes_to(layout.shape, "processor"))
            training_data = sections.get(tuple(route))
            processor = training_data.get(shape.values[0]) if isinstance(training_data, dict) else None
            named = choose_model(index, run, layout, path, None, is_named=False).model
            is_for_the_model = named is not None and named.target == model.target
            # Only a table holds a model to the processors that it lists.
            is_allowed = is_for_the_model and model.pinned is None
            is_listed = processor in model.references.get(PROCESSOR, ())
            if (is_listed or is_allowed) and registered(index, PROCESSOR, processor):
                yield ShippedRun(path, layout, sections, is_for_the_model, str(processor))


def _sections(values: Json, shape: Shape, path: SectionPath) -> Iterator[tuple[SectionPath, Json]]:
    """Yield the parts of a run. Only the mappings on the way to a model or a data section are taken apart."""
    routes = [*routes_to(shape, "model"), *routes_to(shape, "processor")]
    if not isinstance(values, dict) or not any(keys for keys, _ in routes):
        yield path, values
        return
    # An optional section is a union of its keys and None.
    shapes = {field.name: field.shape for option in (shape, *shape.of) for field in option.fields}
    for key, inner in values.items():
        yield from _sections(inner, shapes.get(key, Shape()), (*path, str(key)))
