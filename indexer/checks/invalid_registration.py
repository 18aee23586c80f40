"""A call that the registry, as the tree or its profile defines it, would refuse."""

from collections import defaultdict
from collections.abc import Iterator

from indexer.checks.report import Report
from indexer.interpreter.values import Class
from indexer.lock.kinds import in_words
from indexer.registries.ledger import Entry
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    for fault in zoo.machine.ledger.refused:
        if not fault.owner.is_dependency:
            yield Report("error", fault.site, fault.subject, fault.problem, fault.advice)
    strict = [entry for entry in zoo.entries if entry.refused_for and not entry.at.is_caught]
    yield from _repeated_class_names(zoo, [it for it in strict if "repeated class name" in it.refused_for])
    yield from _later_references(zoo, [it for it in strict if "later reference" in it.refused_for])


def _repeated_class_names(zoo: Zoo, entries: list[Entry]) -> Iterator[Report]:
    earlier: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        if isinstance(entry.value, Class):
            name = entry.value.definition.name
            group = earlier[entry.registry, entry.kind, name]
            rivals = (it for it in group if it.name != entry.name and zoo.reading.clashes.can_meet(it, entry))
            if first := next(rivals, None):
                problem = f"{entry.label} has a class called {name}, as {first.label} has, so registering both raises"
                related = (("first registered at", first.site),)
                yield Report("error", entry.site, f"{entry.subject} {name}", problem, "rename one class", related)
            group.append(entry)


def _later_references(zoo: Zoo, entries: list[Entry]) -> Iterator[Report]:
    """Only within one module is the order sure."""
    by_key = defaultdict(list)
    for entry in zoo.reading.entries if entries else ():
        by_key[entry.key].append(entry)
    for entry in entries:
        for kind, name in ((kind, name) for kind, names in entry.references.items() for name in names):
            meant = by_key[entry.registry, kind, name]
            if meant and all(it.owner is entry.owner and it.at.time > entry.at.time for it in meant):
                problem = f"{entry.label} names the {in_words(kind)} {name!r} before that is registered, so it raises"
                related = (("registered at", meant[0].site),)
                yield Report("error", entry.site, f"{entry.subject} {name}", problem, "move it below", related)
