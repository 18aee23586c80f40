"""A registered directory that does not exist. Start-up finds nothing there, and says nothing."""

from collections.abc import Iterator
from posixpath import split

from indexer.checks.report import Report
from indexer.plumbing.errors import did_you_mean
from indexer.plumbing.paths import is_within, relative
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    library = zoo.machine.library
    for directory in zoo.machine.ledger.directories:
        path = directory.path
        if path and path not in library.entries and any(is_within(path, root) for root in library.tree.roots):
            parent, name = split(path)
            siblings = (other for other in library.entries.get(parent, ()) if f"{parent}/{other}" in library.entries)
            shown = relative(path, zoo.base)
            problem = f"the {directory.kind} {shown} does not exist, so nothing is loaded from it"
            advice = did_you_mean(name, siblings, 0.8) or "correct the path, or remove the call"
            yield Report("warning", directory.site, f"{directory.kind} {name}", problem, advice)
