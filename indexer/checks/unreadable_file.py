"""A file that might register something, or that start-up imports, and that could not be read."""

from collections.abc import Iterator

from indexer.checks.report import Report
from indexer.interpreter.trace import Site
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    for path, fault in zoo.machine.unreadable.items():
        advice = "mend it, or leave it out with `exclude` in [tool.zoo-index]; until then the index is incomplete"
        yield Report(
            "error", Site(path, 0, fault.line, fault.column), "", f"cannot read this file: {fault.problem}", advice
        )
