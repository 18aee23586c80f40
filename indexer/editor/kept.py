"""The findings that the cache holds for the files as they are. They can be shown before the zoo has been read."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from indexer.checks import baseline
from indexer.editor.overlay import OverlaidTree
from indexer.pipeline.outcomes import KeptOutcomes, Outcome, describe_installed
from indexer.pipeline.request import Request
from indexer.plumbing.findings import ALSO, REACHED, Finding, Location, in_reading_order, with_severities
from indexer.workspace.cache import Cache, digest

if TYPE_CHECKING:
    from indexer.workspace.library import Library


def kept_findings(files: OverlaidTree) -> list[Finding] | None:
    """Return the findings of an earlier check of exactly these files, or None if there was none."""
    request = files.request
    outcome = KeptOutcomes(request, files.tree, Cache(enabled=request.cache), wants_lock=False).for_editor()
    return None if outcome is None else for_editor(request, outcome.findings)


def keep_findings(files: OverlaidTree, library: "Library", findings: list[Finding]) -> None:
    """Keep the findings of all files for the next session. They are found again if the texts are saved as they are."""
    request = files.request
    tree = files.tree_as_edited()
    outside = {path: digest(data).hex() for path, data in files.inputs.texts.items() if path not in tree.contents}
    outcome = Outcome(
        findings=tuple(findings),
        counts={},
        profiles=(),
        unfound={},
        installed=describe_installed(request, library),
        inputs=files.inputs.seen | outside,
    )
    KeptOutcomes(request, tree, library.cache, wants_lock=False).keep_for_editor(outcome)


def for_editor(request: Request, findings: Iterable[Finding]) -> list[Finding]:
    """Return what `check` would print of some findings, without its notes."""
    graded = with_severities(in_reading_order(findings), request.settings.severity)
    if request.baseline and os.path.exists(request.baseline):
        graded = baseline.subtract(request.baseline, graded)
    shown: list[Finding] = []
    for finding in graded:
        if finding.severity != "note":
            shown += _at_each_place(finding)
    return shown


def _at_each_place(finding: Finding) -> Iterator[Finding]:
    """Yield a finding, and one for each further place of its cause: the user may have only that file open."""
    # A fault in a base may be reached through hundreds of configs, and the list would grow with each one checked.
    yield replace(finding, related=tuple(place for place in finding.related if place.label != REACHED))
    first = Location(finding.file, finding.line, finding.column, "first at")
    problem = f"the same cause as in {os.path.basename(first.file)}:{first.line}: {finding.problem}"
    for place in finding.related:
        if place.label == ALSO:
            yield replace(
                finding, file=place.file, line=place.line, column=place.column, problem=problem, related=(first,)
            )
