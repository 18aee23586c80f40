"""A registration whose name, registry or directory is only known at run time."""

from collections.abc import Iterator

from indexer.checks.broken_import import modules_without_their_registry
from indexer.checks.report import Report
from indexer.interpreter.known import outside_name
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.state import OUT_OF_STEPS
from indexer.interpreter.values import Unknown, Value
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    library = zoo.machine.library
    without_registry = modules_without_their_registry(zoo)
    for fault in zoo.machine.ledger.unknown:
        if fault.owner.is_dependency or fault.site.path not in library.tree.contents:
            continue
        if fault.is_registry_unknown and fault.owner in without_registry:
            continue  # `broken-import` reports the cause
        if fault.is_quiet or _is_beyond_us(fault.cause):
            yield Report("note", fault.site, fault.subject, fault.problem, "")
        else:
            advice = f"{fault.advice}; until then it is not indexed"
            yield Report("warning", fault.site, fault.subject, fault.problem, advice)
    for event in zoo.machine.trace.gave_up:
        if event.at.site.path in library.names and any(map(zoo.reading.may_register, event.words)):
            yield Report("note", event.at.site, "budget", f"this may register more: {OUT_OF_STEPS}", "")


def _is_beyond_us(value: Value) -> bool:
    """Tell whether a value is unknown through a limit of ours, so that its author has nothing to mend.

    Either we ran out of steps, or it comes from a package that we did not read, as `Task.DETECTION.value` may.
    """
    package = outside_name(value).partition(".")[0]
    if package:
        return package not in fixed_names("standard_library")
    return isinstance(value, Unknown) and value.reason == OUT_OF_STEPS
