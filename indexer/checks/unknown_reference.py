"""A name in a registration's arguments that will not be found at run time."""

from collections import defaultdict
from collections.abc import Iterator

from indexer.checks.report import Report
from indexer.lock.records import Registration
from indexer.plumbing.errors import did_you_mean
from indexer.plumbing.findings import Severity
from indexer.registries.ledger import Entry
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    known: dict[str, list[Registration]] = defaultdict(list)
    for record in (
        *zoo.entries.values(),
        *(it for index in zoo.machine.upstreams.indexes for it in index.registrations),
    ):
        known[record.name].append(record)
    seen = set()
    for entry in zoo.entries:
        for kind, name in ((kind, name) for kind, names in entry.references.items() for name in names):
            if (entry.site, kind, name) not in seen and (fault := _fault(zoo, entry, kind, name, known)):
                seen.add((entry.site, kind, name))
                severity, state, advice = fault
                problem = f"{entry.label} names the {kind} {name!r}, which is {state}"
                yield Report(severity, entry.site, f"{entry.subject} {name}", problem, advice)


def _fault(
    zoo: Zoo, entry: Entry, kind: str, name: str, known: dict[str, list[Registration]]
) -> tuple[Severity, str, str] | None:
    if kind in entry.unregistrable_kinds:
        return None
    same = [record for record in known.get(name, []) if record.kind == kind]
    if entry.by_path or any(record.loaded is not False or entry.loaded is False for record in same):
        return None
    if same:
        return "error", "registered but never loaded", f"have start-up import {same[0].file}"
    # A config shares its component's name by design, so it says nothing about a mistaken kind.
    if others := sorted({record.kind for record in known.get(name, [])} - set(entry.profile.links.configs.values())):
        return "error", f"registered as a {others[0]} instead", f"register it as a {kind}, or list it as a {others[0]}"
    near = did_you_mean(
        name, (other for other, records in known.items() if any(it.kind == kind for it in records)), 0.9
    )
    m = zoo.machine
    is_ours = any(entry.registry.startswith(f"{module}.") or entry.registry == module for module in m.library.files)
    if not near and not (is_ours or m.upstreams.registry(entry.registry)):
        return "warning", "not registered in this tree", "if the library that this tree extends has it, pass --upstream"
    if not near and (m.unreadable or any(f"the {kind} name" in fault.subject for fault in m.ledger.unknown)):
        return "warning", "registered nowhere that could be read", "register it, or take it off the list"
    return "error", "registered nowhere", near or "register it, or take it off the list"
