"""Chooses the sections of a new params file: a model with a data processor, or one data processor alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from indexer.frameworks.cerebras.examples import ShippedRun
from indexer.frameworks.cerebras.layout import handled_elsewhere, layouts_of, routes_to
from indexer.lock import members
from indexer.lock.index import Index
from indexer.lock.records import PROCESSOR, Registration

KINDS = {"model": "model", PROCESSOR: "processor"}
"""The kinds that a params file has a section for, each with the kind of that section's shape."""


class NewSection(NamedTuple):
    """One section of a new params file."""

    path: list[str]
    """The keys that lead to it."""
    entry: Registration
    naming: str | None
    """The key that holds its name, if the file gives that."""
    supplied: Sequence[str]
    """The keys that the zoo fills in, so that the file need not."""


def parts_of_file(index: Index, subject: Registration, example: ShippedRun | None) -> Iterator[NewSection]:
    """Yield the sections of a new file for a model or a data processor, with the layout and the data of an example."""
    layouts = layouts_of(index)
    # A zoo with no table is older than the trainer's layout.
    layout = layouts[0] if index.has_table else layouts[-1]
    processors = _usable_processors(index, subject)
    if example:
        layout = example.layout
        processors = index.referenced(subject, PROCESSOR, example.processor)
    for component in (subject, *processors[:1]):
        path, shape = next(routes_to(layout.shape, KINDS[component.kind]))
        naming_key = None
        if index.has_table or component.kind == PROCESSOR:
            naming_key = str(shape.values[0])
        yield NewSection(path, component, naming_key, handled_elsewhere(index, subject, shape))


def _usable_processors(index: Index, model: Registration) -> list[Registration]:
    processors = []
    for name in model.references.get(PROCESSOR, ()):
        for processor in index.referenced(model, PROCESSOR, name):
            if _answers_to_its_name(index, processor):
                processors.append(processor)
    return processors


def _answers_to_its_name(index: Index, processor: Registration) -> bool:
    """Tell whether a file can name a processor. It cannot if the config, borrowed from another, demands that name."""
    demanded = []
    for field, _ in members.fields(index, processor.config or "").values():
        choices = members.choices(field.shape)
        if field.required and len(choices) == 1:
            demanded += choices
    return not demanded or processor.name in demanded
