"""Answers `usages`: what asks for a registration, what builds its class directly, and its subclasses."""

from collections.abc import Iterator

from indexer.constructors.uses import NO_REGISTRY
from indexer.explain.names import Sources
from indexer.explain.usages import files_spelling, subclasses, verdicts_in
from indexer.interpreter.values import Class, Function
from indexer.plumbing.dataclass import dataclass
from indexer.refactor.asking import how_asked
from indexer.refactor.leftovers import spellings_beyond_the_roots
from indexer.refactor.records import How, Reference, Unfollowed
from indexer.refactor.references import find_references
from indexer.refactor.spelling import Spellings
from indexer.registries.ledger import Entry

_ASKING: tuple[How, ...] = ("config", "code", "command", "listed", "converter")


@dataclass(frozen=True)
class Usages:
    found: list[Reference]
    unfollowed: list[Unfollowed]


def find_usages(sources: Sources, entry: Entry) -> Usages:
    references = find_references(sources, entry)
    found = {reference for reference in references.found if reference.how in _ASKING}
    if isinstance(entry.value, Class | Function):
        found.update(_direct_uses(sources, entry.value))
    heirs = subclasses(sources.zoo, entry.value) if isinstance(entry.value, Class) else []

    places = {reference.place for reference in found}
    unfollowed = [doubt for doubt in references.unfollowed if doubt.place not in places]
    unfollowed += spellings_beyond_the_roots(sources.beyond_the_roots(), references.renamed)
    return Usages([*sorted(found), *(Reference(place, "subclass") for place in heirs)], unfollowed)


def find_usages_of_definition(sources: Sources, definition: Class | Function) -> Usages:
    """Return the usages of a class or function that is not registered, and that a config names by its path."""
    heirs = subclasses(sources.zoo, definition) if isinstance(definition, Class) else []
    direct = sorted(set(_direct_uses(sources, definition)))
    return Usages([*direct, *(Reference(place, "subclass") for place in heirs)], [])


def _direct_uses(sources: Sources, definition: Class | Function) -> Iterator[Reference]:
    """Yield the uses that ask no registry, as in `dict(type=Saw)` or `_target_: shed.Saw`."""
    name = definition.definition.name
    files, _ = files_spelling(sources.zoo, sources.uses, name)
    spellings = Spellings(files, name)
    for place, verdict in verdicts_in(sources.uses, files, name):
        answer = verdict.answer
        if NO_REGISTRY in (answer.registry, verdict.use.registry) and answer.target is definition:
            yield Reference(spellings.within(place) or place, how_asked(place.file, files[place.file]))
