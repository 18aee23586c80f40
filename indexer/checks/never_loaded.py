"""A registration that the library's own start-up never makes."""

from collections.abc import Iterator
from posixpath import basename

from indexer.checks.report import Report
from indexer.graph.assemble import Zoo
from indexer.plumbing.paths import is_within, relative
from indexer.registries.ledger import Entry


def check(zoo: Zoo) -> Iterator[Report]:
    for entry in zoo.entries:
        if entry.loaded is False and not (entry.missing or entry.implied):
            reason, advice = _reason(zoo, entry)
            yield Report("warning", entry.site, entry.label, f"{entry.label} is never loaded: {reason}", advice)


def _reason(zoo: Zoo, entry: Entry) -> tuple[str, str]:
    m, scans = zoo.machine, entry.profile.startup.scans
    if not scans:
        return (
            "nothing that start-up imports leads to its module",
            f"import {entry.owner} from its package, or before use",
        )
    path = m.modules[entry.owner].path or "" if entry.owner in m.modules else entry.site.path
    homes = [it for it in m.ledger.directories if it.path and is_within(path, it.path)]
    if patterns := [scan.files for scan in scans if any(home.kind == scan.directory for home in homes)]:
        where = relative(homes[0].path or "", zoo.base)
        reason = f"under {where} start-up imports only {' and '.join(dict.fromkeys(patterns))}, not {basename(path)}"
        return reason, "rename the file, or import it from one that is loaded"
    return (
        "its file is outside the registered directories",
        "register its directory, or import it from a file that is loaded",
    )
