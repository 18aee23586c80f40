"""A call that the registry, as the tree defines it, would refuse."""

from collections.abc import Iterator

from indexer.checks.report import Report
from indexer.graph.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    for fault in zoo.machine.ledger.refused:
        if not fault.owner.is_dependency:
            yield Report("error", fault.site, fault.subject, fault.problem, fault.advice)
