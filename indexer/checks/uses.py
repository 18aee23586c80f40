"""Turns the faults of uses into findings: one for each place, however many configs reach it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import field, replace

from indexer.checks.ignoring import is_ignored
from indexer.configs.tree import ConfigError, Reader
from indexer.constructors.checker import Review
from indexer.constructors.uses import Certainty, Fault
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt, Results, in_order
from indexer.plumbing.findings import ALSO, REACHED, Finding, Location, Severity, in_reading_order
from indexer.source.notebooks import read_notebook
from indexer.uses.gathering import Uses
from indexer.workspace.contents import NOTEBOOK


@dataclass
class _ReachedFault:
    """A fault, and the configs whose check came upon it."""

    fault: Fault
    configs: set[str] = field(default_factory=set)


def check_uses(uses: Uses, paths: Iterable[str], *, are_named: bool = False) -> Results:
    """Return the findings and the doubts of some files. `are_named` says that the user asked for these very files."""
    by_place: dict[Hashable, _ReachedFault] = {}
    doubts: set[Doubt] = set()
    for path in paths:
        reviews = _reviews_of_named(uses, path) if are_named else [(path, uses.review(path))]
        for config, review in reviews:
            doubts.update(review.doubts)
            for fault in review.faults:
                _record(by_place, fault, config, is_named=are_named)
    if not are_named:
        doubts.update(uses.doubts_about_tests())
    return Results(tuple(_report(uses.read, by_place.values())), in_order(doubts))


def findings_of(read: Reader, faults: Mapping[str, Iterable[Fault]]) -> list[Finding]:
    """Return the findings of files that have been checked already, given the faults that each led to."""
    by_place: dict[Hashable, _ReachedFault] = {}
    for config in sorted(faults):
        for fault in faults[config]:
            _record(by_place, fault, config, is_named=False)
    return _report(read, by_place.values())


def _report(read: Reader, faults: Iterable[_ReachedFault]) -> list[Finding]:
    reported = [reached for reached in faults if not _is_silenced(read, reached.fault)]
    return in_reading_order(_with_cell(_to_finding(reached), read) for reached in _one_for_each_cause(reported))


def _reviews_of_named(uses: Uses, path: str) -> Iterator[tuple[str, Review]]:
    """Yield the review of a file, and for a fragment, what each config that inherits it shows of it."""
    if uses.takes(path):
        yield path, uses.review(path)
    else:
        yield path, Review(uses.data.load_faults(path))
    for heir in uses.reached_through(path):
        review = uses.review(heir)
        faults = [fault for fault in review.faults if fault.place.file == path]
        doubts = [doubt for doubt in review.doubts if doubt.place.file == path]
        yield heir, Review(faults, doubts)


def _record(by_place: dict[Hashable, _ReachedFault], fault: Fault, config: str, *, is_named: bool) -> None:
    """Keep the surest version of a fault, and note the config that reached it."""
    if is_named and fault.if_named:
        fault = fault.if_named
    if fault.rule == "absent-bases":  # one note for each folder, however many configs need it
        by_place.setdefault((fault.rule, fault.subject), _ReachedFault(fault))
        return
    reached = by_place.setdefault((fault.rule, fault.subject, fault.place), _ReachedFault(fault))
    if fault.certainty > reached.fault.certainty:
        reached.fault = fault
    reached.configs.add(config)


def _one_for_each_cause(faults: list[_ReachedFault]) -> Iterator[_ReachedFault]:
    """Yield the first of the faults that share a cause, with the places of the others beside it."""
    by_cause: dict[Hashable, list[_ReachedFault]] = defaultdict(list)
    for reached in sorted(faults, key=lambda reached: (-reached.fault.certainty, reached.fault.place)):
        if reached.fault.cause:
            by_cause[reached.fault.rule, reached.fault.cause].append(reached)
        else:
            yield reached
    for first, *others in by_cause.values():
        related = list(first.fault.related)
        for other in others:
            if other.fault.place == first.fault.place:  # as with each key that a missing `_delete_` leaves over
                related += other.fault.related
            else:
                related.append(other.fault.place.location(ALSO))
        yield replace(first, fault=replace(first.fault, related=tuple(dict.fromkeys(related))))


def _to_finding(reached: _ReachedFault) -> Finding:
    fault = reached.fault
    heirs = [Location(config, label=REACHED) for config in sorted(reached.configs - {fault.place.file})]
    return Finding(
        rule=fault.rule,
        severity=_severity(fault),
        file=fault.place.file,
        line=fault.place.line,
        column=fault.place.column,
        problem=fault.problem,
        advice=fault.advice,
        related=(*fault.related, *heirs),
        subject=str(fault.subject),
        suggestion=fault.suggestion,
    )


def _with_cell(finding: Finding, read: Reader) -> Finding:
    if not finding.file.endswith(NOTEBOOK):
        return finding
    place = read_notebook(read(finding.file) or b"").in_cell(finding.line, finding.column)
    return replace(finding, cell=place[:2]) if place else finding


def _severity(fault: Fault) -> Severity:
    if fault.rule == "absent-bases":
        return "note"
    return "error" if fault.certainty is Certainty.SURE else "warning"


def _is_silenced(read: Reader, fault: Fault) -> bool:
    try:
        data = read(fault.place.file) or b""
    except ConfigError:
        return False
    return is_ignored(data, fault.rule, fault.place.line, fault.place.line)
