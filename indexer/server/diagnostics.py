"""A finding as the protocol spells it, and the edits that would mend it."""

import os
from collections.abc import Iterator

from lsprotocol import types as lsp

from indexer.editor.fixes import extent, near_names
from indexer.plumbing.findings import Finding, Location
from indexer.server.texts import Texts

_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}


def diagnostic(texts: Texts, finding: Finding) -> lsp.Diagnostic:
    at = Location(finding.file, finding.line, finding.column)
    related = [
        lsp.DiagnosticRelatedInformation(texts.location(place), place.label)
        for place in finding.related
        if os.path.isabs(place.file)
    ]
    return lsp.Diagnostic(
        range=texts.range(at, extent(finding, texts.line(at))),
        message=finding.message,
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source="zoo-index",
        related_information=related or None,
    )


def quick_fixes(texts: Texts, finding: Finding) -> Iterator[lsp.CodeAction]:
    at = Location(finding.file, finding.line, finding.column)
    line = texts.line(at)
    for rank, (start, end, name) in enumerate(near_names(finding, line)):
        span = texts.range(Location(at.file, at.line, start + 1), end - start)
        if texts.shown(at.file)[span.start.line] == line:  # or it has been typed over since
            yield lsp.CodeAction(
                title=f"Change to {name!r}",
                kind=lsp.CodeActionKind.QuickFix,
                diagnostics=[diagnostic(texts, finding)],
                is_preferred=rank == 0,
                edit=lsp.WorkspaceEdit({texts.uri(at.file): [lsp.TextEdit(span, name)]}),
            )
