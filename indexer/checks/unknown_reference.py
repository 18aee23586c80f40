"""A name in a registration's arguments that will not be found at run time.

@registry.register_model("gpt", datasetprocessor=["TextProcesor"])
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from indexer.checks.report import Report
from indexer.lock.records import Registration
from indexer.plumbing.errors import VERY_CLOSE
from indexer.plumbing.findings import Severity, Suggestion, suggest
from indexer.plumbing.spelling import is_misspelling
from indexer.registries.ledger import Entry
from indexer.zoo.assemble import Zoo

_REMEDY = "register it, or take it off the list"


def check(zoo: Zoo) -> Iterator[Report]:
    by_name: dict[str, list[Registration]] = defaultdict(list)
    for record in (*zoo.entries.values(), *zoo.machine.upstreams.registrations):
        by_name[record.name].append(record)
    reported = set()
    for entry in zoo.entries:
        if entry.by_path:
            continue  # a table names its references by their paths, which `missing-target` checks
        for kind, name in entry.referenced_names:
            if kind in entry.unregistrable_kinds or (entry.site, kind, name) in reported:
                continue
            if report := _judge(zoo, entry, kind, name, by_name):
                reported.add((entry.site, kind, name))  # one call may register several names
                yield report


def _judge(
    zoo: Zoo, entry: Entry, kind: str, name: str, by_name: Mapping[str, Sequence[Registration]]
) -> Report | None:
    """Return what is wrong with one name that an entry lists, if anything is."""

    def report(severity: Severity, state: str, advice: str, suggestion: Suggestion | None = None) -> Report:
        problem = f"{entry.label} names the {kind} {name!r}, which is {state}"
        return Report(severity, entry.site, f"{entry.subject} {name}", problem, advice, suggestion=suggestion)

    namesakes = by_name.get(name, ())
    meant = [record for record in namesakes if record.kind == kind]
    if meant:
        if entry.loaded is False or any(record.loaded is not False for record in meant):
            return None
        return report("error", "registered but never loaded", f"have start-up import {meant[0].file}")

    # A config shares its component's name by design, so it says nothing about a mistaken kind.
    other_kinds = {record.kind for record in namesakes} - set(entry.profile.links.configs.values())
    if other_kinds:
        other = min(other_kinds)
        return report("error", f"registered as a {other} instead", f"register it as a {kind}, or list it as a {other}")

    known = [other for other, records in by_name.items() if any(record.kind == kind for record in records)]
    suggestion = suggest(name, known, VERY_CLOSE)
    if not is_misspelling(name, known):
        if not _is_at_hand(zoo, entry.registry):
            advice = "if the library that this tree extends has it, pass --upstream"
            return report("warning", "not registered in this tree", advice)
        if zoo.machine.unreadable or any(fault.kind == kind for fault in zoo.machine.ledger.unknown):
            return report("warning", "registered nowhere that could be read", suggestion.question or _REMEDY)
    return report("error", "registered nowhere", suggestion.question or _REMEDY, suggestion)


def _is_at_hand(zoo: Zoo, registry: str) -> bool:
    """Tell whether a registry's own names are known: it is defined in the tree, or in an upstream lockfile."""
    is_in_tree = any(f"{registry}.".startswith(f"{module}.") for module in zoo.machine.library.files)
    return is_in_tree or bool(zoo.machine.upstreams.registry(registry))
