"""A declaration in the settings, or in a team's own profile, that matches nothing."""

from collections.abc import Iterator

from indexer.checks.report import Report
from indexer.interpreter.trace import Site
from indexer.plumbing.findings import Severity, Suggestion
from indexer.plumbing.paths import upward
from indexer.plumbing.spelling import is_misspelling
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    for profile_file, declared, nearest in zoo.machine.ledger.unmatched:
        path = profile_file or next(upward("pyproject.toml"), "pyproject.toml")
        text_before = zoo.machine.library.content(path).partition(declared.encode())[0]
        site = Site(path, line=text_before.count(b"\n") + 1)
        # Unless it is a slip for something in the tree, it may be meant for code that is yet to come.
        severity: Severity = "error" if is_misspelling(declared, nearest) else "warning"
        suggestion = Suggestion(declared, tuple(nearest[:1]))
        advice = suggestion.question or "correct it, or remove it"
        yield Report(
            severity, site, declared, f"{declared!r} matches nothing in the tree", advice, suggestion=suggestion
        )
