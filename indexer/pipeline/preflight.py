"""Checks one command, in place of the whole tree: makes the request for that, and gives its findings."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from indexer.pipeline.outcomes import Outcome
from indexer.pipeline.request import Request
from indexer.plumbing.findings import in_reading_order
from indexer.plumbing.paths import absolute, is_within, repository_root

if TYPE_CHECKING:
    from indexer.uses.gathering import Uses


def with_command(request: Request, words: Sequence[str]) -> Request:
    """Return a request for a command that is run from the working directory.

    The roots are often only a package, or the folder that the user is in, while the script and its code lie around it.
    """
    directory = absolute(".")
    roots = request.roots
    if not request.package:
        project = os.path.dirname(request.settings_file) if request.settings_file else repository_root(directory)
        project = project or directory
        if not any(is_within(project, root) for root in roots):
            roots = (project, *(root for root in roots if not is_within(root, project)))
    return replace(request, roots=roots, command=tuple(words), directory=directory, names_a_zoo=False)


def with_command_checked(outcome: Outcome, request: Request, uses: "Uses") -> Outcome:
    """Return an outcome with what the request's command comes to."""
    from indexer.checks.uses import check_uses
    from indexer.launches.launch import TYPED
    from indexer.pipeline.sweeps import unread_values

    checked = uses.commands.add_typed(request.command, request.directory)
    results = check_uses(uses, [TYPED], are_named=True)
    outcome = replace(
        outcome,
        findings=tuple(in_reading_order(results.findings)),
        doubts=results.doubts,
        checked=tuple(dict.fromkeys(checked.summary)),
    )
    return replace(outcome, unread_values=unread_values(request.command, checked.unread_words(), outcome))
