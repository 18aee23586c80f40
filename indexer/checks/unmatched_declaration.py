"""A declaration in the settings, or in a team's own profile, that matches nothing."""

from collections.abc import Iterator

from indexer.checks.report import Report
from indexer.interpreter.trace import Site
from indexer.plumbing.paths import upward
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    for origin, text, matches in zoo.machine.ledger.unmatched:
        path = origin or next(upward("pyproject.toml"), "pyproject.toml")
        line = zoo.machine.library.content(path).partition(text.encode())[0].count(b"\n") + 1
        advice = f"did you mean {matches[0]!r}?" if matches else "correct it, or remove it"
        # With nothing like it in the tree, it may be meant for code that is yet to come.
        yield Report(
            "error" if matches else "warning",
            Site(path, line=line),
            text,
            f"{text!r} matches nothing in the tree",
            advice,
        )
