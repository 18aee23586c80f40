"""A file that might register something, or that start-up imports, and that could not be read."""

from collections.abc import Iterator

from indexer.checks.report import Report
from indexer.interpreter.trace import Site
from indexer.zoo.assemble import Zoo

_ADVICE = "mend it, or leave it out with `exclude` in [tool.zoo-index]; until then the index is incomplete"


def check(zoo: Zoo) -> Iterator[Report]:
    for path, fault in zoo.machine.unreadable.items():
        site = Site(path, line=fault.line, column=fault.column)
        yield Report("error", site, "", f"cannot read this file: {fault.problem}", _ADVICE)
