"""Findings as SARIF 2.1.0, with the properties that GitHub's code scanning requires."""

import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence

from indexer.plumbing.codec import Json
from indexer.plumbing.errors import ZooIndexError, sentence
from indexer.plumbing.findings import Finding, Location
from indexer.plumbing.storage import read_text
from indexer.plumbing.version import VERSION
from indexer.render.findings import repository_top, shown_path
from indexer.render.terminal import printable

_MOST_RELATED = 100
"""GitHub shows no more related locations than this."""
_MOST_LINKS = 5
"""More would bury the message."""
# SARIF reads square brackets as links and braces as placeholders.
_ESCAPES = {ord("["): "\\[", ord("]"): "\\]", ord("\\"): "\\\\", ord("{"): "{{", ord("}"): "}}"}


def as_sarif(findings: Sequence[Finding], rules: Mapping[str, str]) -> str:
    """Return the SARIF log of some findings. `rules` has the one-line description of each rule."""
    writer = _ResultWriter()
    described = [_rule(name, text) for name, text in rules.items()]
    run = {
        "tool": {"driver": {"name": "zoo-index", "version": VERSION, "rules": described}},
        "columnKind": "unicodeCodePoints",
        "results": [writer.result(finding) for finding in findings],
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2)


def _rule(name: str, text: str) -> Json:
    advice = f"To change how much it counts, set `severity.{name}` under `tool.zoo-index` in pyproject.toml."
    return {
        "id": name,
        "shortDescription": {"text": text},
        "fullDescription": {"text": text},
        "help": {"text": f"{text} {advice}"},
    }


def _escaped(text: str) -> str:
    return printable(text).translate(_ESCAPES)


class _ResultWriter:
    """Writes each finding as a SARIF result. It reads the line that a finding points at, for the region's end."""

    def __init__(self) -> None:
        self._top = repository_top()
        self._lines: dict[str, list[str]] = {}
        self._seen = Counter[str]()

    def result(self, finding: Finding) -> Json:
        related = list(enumerate(finding.related[:_MOST_RELATED]))
        # GitHub shows a related location only if the message links to it.
        links = [f"{_escaped(place.label)} [{self._name(place)}]({number})" for number, place in related[:_MOST_LINKS]]
        return {
            "ruleId": finding.rule,
            "level": finding.severity,
            "message": {"text": sentence(_escaped(finding.problem), *links, _escaped(finding.advice))},
            "locations": [self._location(finding)],
            "relatedLocations": [
                {"id": number, "message": {"text": _escaped(place.label)}, **self._location(place)}
                for number, place in related
            ],
            "partialFingerprints": {"primaryLocationLineHash": self._fingerprint(finding)},
        }

    def _name(self, place: Location) -> str:
        return _escaped(f"{shown_path(place.file, self._top)}:{place.line}")

    def _location(self, place: Finding | Location) -> dict[str, Json]:
        from urllib.parse import quote

        end = max(len(self._line(place).rstrip()), place.column) + 1
        region = {"startLine": place.line, "startColumn": place.column, "endLine": place.line, "endColumn": end}
        artifact = {"uri": quote(os.fsencode(shown_path(place.file, self._top)))}
        return {"physicalLocation": {"artifactLocation": artifact, "region": region}}

    def _fingerprint(self, finding: Finding) -> str:
        """Return an id for a finding that stays the same when its line moves. Findings that share one are numbered."""
        from hashlib import sha256

        parts = finding.rule, shown_path(finding.file, self._top), finding.subject, self._line(finding).strip()
        digest = sha256(ascii(parts).encode()).hexdigest()[:16]
        self._seen[digest] += 1
        return f"{digest}:{self._seen[digest]}"

    def _line(self, place: Finding | Location) -> str:
        """Return the text of a place's line, or nothing if its file is not at hand."""
        if place.file not in self._lines:
            try:
                self._lines[place.file] = read_text(place.file).split("\n") if os.path.isfile(place.file) else []
            except ZooIndexError:
                self._lines[place.file] = []
        return "".join(self._lines[place.file][place.line - 1 : place.line])
