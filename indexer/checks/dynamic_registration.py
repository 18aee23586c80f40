"""A registration whose name, registry or directory is only known at run time."""

from collections.abc import Iterator

from indexer.checks.report import Report
from indexer.graph.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    for fault in zoo.machine.ledger.unknown:
        yield Report(
            "warning", fault.site, fault.subject, fault.problem, f"{fault.advice}; until then it is not indexed"
        )
