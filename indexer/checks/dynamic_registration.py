"""A registration whose name, registry or directory is only known at run time."""

from collections.abc import Iterator

from indexer.checks.broken_import import modules_without_their_registry
from indexer.checks.report import Report
from indexer.interpreter.state import OUT_OF_STEPS
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    m = zoo.machine
    failing = modules_without_their_registry(zoo)
    for fault in m.ledger.unknown:
        is_explained = "which registry" in fault.problem and fault.owner in failing
        if fault.site.path in m.library.tree.contents and not (fault.owner.is_dependency or is_explained):
            is_quiet = fault.is_quiet or OUT_OF_STEPS in fault.problem
            advice = "" if is_quiet else f"{fault.advice}; until then it is not indexed"
            yield Report("note" if is_quiet else "warning", fault.site, fault.subject, fault.problem, advice)
    for event in m.trace.gave_up:
        if event.at.site.path in m.library.names and any(map(zoo.reading.may_register, event.words)):
            yield Report("note", event.at.site, "budget", f"this may register more: {OUT_OF_STEPS}", "")
