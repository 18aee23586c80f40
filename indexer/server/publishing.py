"""Sends findings to the editor as diagnostics, each file's only once they are known to hold for its present text."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable

from indexer.editor.fixes import underlined_length
from indexer.plumbing.codec import Json
from indexer.plumbing.findings import Finding, Location
from indexer.server.connection import Connection
from indexer.server.documents import OpenDocuments
from indexer.server.positions import PositionConverter

_SEVERITIES = {"error": 1, "warning": 2}


def diagnostic(positions: PositionConverter, finding: Finding) -> Json:
    """Return a finding as the protocol spells it."""
    related = []
    for place in finding.related:
        if os.path.isabs(place.file):  # any other is in an upstream lockfile's tree, which is not here
            related.append({"location": positions.location(place), "message": place.label})
    return {
        "range": _underlined(positions, finding)["range"],
        "message": finding.message,
        "severity": _SEVERITIES[finding.severity],
        "code": finding.rule,
        "source": "zoo-index",
        "relatedInformation": related,
    }


def _underlined(positions: PositionConverter, finding: Finding) -> Json:
    at = Location(finding.file, finding.line, finding.column)
    return positions.location(at, underlined_length(finding, positions.line(at)))


class Publisher:
    """Remembers what the editor shows, and sends what differs."""

    def __init__(self, connection: Connection, documents: OpenDocuments) -> None:
        self._connection = connection
        self._documents = documents
        self.owed: set[str] = set()
        """The files whose findings must be sent even if they are the same, since their text is not."""
        self._shown: dict[str, list[Finding]] = {}
        self._marked: dict[str, list[str]] = {}
        """The URIs under which each file has diagnostics. Those of an open notebook are its cells'."""

    def publish(
        self, findings: Iterable[Finding], positions: PositionConverter, is_settled: Callable[[str], bool]
    ) -> None:
        """Bring up to date each file that `is_settled`. What the editor shows in the others stays for now."""
        by_file = defaultdict(list)
        for finding in findings:
            by_file[finding.file].append(finding)
        for path in sorted({*by_file, *self._shown, *self.owed}):
            is_news = path in self.owed or by_file[path] != self._shown.get(path, [])
            if is_news and is_settled(path):
                self._send(path, by_file[path], _diagnostics(positions, by_file[path]))

    def withdraw_all(self) -> None:
        """Take every finding back, when none can be kept up to date."""
        for path in sorted(self._shown):
            self._send(path, [], {})

    def _send(self, path: str, findings: list[Finding], diagnostics: dict[str, list[Json]]) -> None:
        self.owed.discard(path)
        self._shown.pop(path, None)
        versions: dict[str, int | None] = dict.fromkeys([*self._marked.pop(path, ()), self._documents.uri(path)])
        if document := self._documents.by_path.get(path):
            versions[document.uri] = document.version
            versions |= {cell.uri: cell.version for cell in document.cells}
        if findings:
            self._shown[path] = findings
            self._marked[path] = list(diagnostics)
        for uri, version in versions.items():
            params: Json = {"uri": uri, "diagnostics": diagnostics.get(uri, [])}
            if version is not None:
                params["version"] = version
            self._connection.notify("textDocument/publishDiagnostics", params)


def _diagnostics(positions: PositionConverter, findings: list[Finding]) -> dict[str, list[Json]]:
    """Return the diagnostics of one file, by the URI that they go under."""
    by_uri = defaultdict(list)
    for finding in findings:
        # In a file that does not parse, a finding on a line that has been typed over since may no longer hold.
        if positions.is_still_shown(Location(finding.file, finding.line)):
            by_uri[_underlined(positions, finding)["uri"]].append(diagnostic(positions, finding))
    return by_uri
