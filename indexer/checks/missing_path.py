"""A registered directory that does not exist. Start-up finds nothing there, and says nothing."""

from collections.abc import Iterator
from posixpath import split

from indexer.checks.report import Report
from indexer.plumbing.findings import suggest
from indexer.plumbing.paths import is_within, relative
from indexer.zoo.assemble import Zoo

_ADVICE_CUTOFF = 0.8


def check(zoo: Zoo) -> Iterator[Report]:
    library = zoo.machine.library
    for directory in zoo.machine.ledger.directories:
        path = directory.path
        if not path or path in library.entries:
            continue
        if not any(is_within(path, root) for root in library.tree.roots):
            continue  # what lies outside the roots was never listed
        parent, name = split(path)
        siblings = [other for other in library.entries.get(parent, ()) if f"{parent}/{other}" in library.entries]
        suggestion = suggest(name, siblings, _ADVICE_CUTOFF)
        problem = f"the {directory.kind} {relative(path, zoo.base)} does not exist, so nothing is loaded from it"
        advice = suggestion.question or "correct the path, or remove the call"
        yield Report("warning", directory.site, f"{directory.kind} {name}", problem, advice, suggestion=suggestion)
