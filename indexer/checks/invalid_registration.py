"""A call that the registry, as the tree or its profile defines it, would refuse."""

from collections import defaultdict
from collections.abc import Iterator

from indexer.checks.report import Report
from indexer.interpreter.values import Class
from indexer.lock.kinds import in_words
from indexer.registries.ledger import Entry
from indexer.registries.profiles.schema import Refusal
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    for fault in zoo.machine.ledger.refused:
        if not fault.owner.is_dependency:
            yield Report("error", fault.site, fault.subject, fault.problem, fault.advice)
    yield from _repeated_class_names(zoo)
    yield from _later_references(zoo)


def _entries_that_may_raise(zoo: Zoo, refusal: Refusal) -> list[Entry]:
    """Return the entries whose registrar makes this test, and whose caller does not catch the error."""
    return [entry for entry in zoo.entries if refusal in entry.refused_for and not entry.at.is_caught]


def _repeated_class_names(zoo: Zoo) -> Iterator[Report]:
    """Yield a report for each class that has the `__name__` of an earlier one, where the registrar forbids that."""
    earlier: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    for entry in _entries_that_may_raise(zoo, "repeated class name"):
        if not isinstance(entry.value, Class):
            continue
        class_name = entry.value.definition.name
        namesakes = earlier[entry.registry, entry.kind, class_name]
        for first in namesakes:
            if first.name != entry.name and zoo.reading.clashes.can_meet(first, entry):
                problem = (
                    f"{entry.label} has a class called {class_name}, as {first.label} has, so registering both raises"
                )
                related = (("first registered at", first.site),)
                yield Report("error", entry.site, f"{entry.subject} {class_name}", problem, "rename one class", related)
                break
        namesakes.append(entry)


def _later_references(zoo: Zoo) -> Iterator[Report]:
    """Yield a report for each entry that names another before that is registered, where the registrar forbids it."""
    entries = _entries_that_may_raise(zoo, "later reference")
    if not entries:
        return
    by_key = defaultdict(list)
    for entry in zoo.reading.entries:
        by_key[entry.key].append(entry)
    for entry in entries:
        for kind, name in entry.referenced_names:
            meant = by_key[entry.registry, kind, name]
            # Only within one module is the order sure.
            if meant and all(other.owner is entry.owner and other.at.time > entry.at.time for other in meant):
                problem = f"{entry.label} names the {in_words(kind)} {name!r} before that is registered, so it raises"
                related = (("registered at", meant[0].site),)
                yield Report("error", entry.site, f"{entry.subject} {name}", problem, "move it below", related)
