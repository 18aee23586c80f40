"""Findings as text, JSON, GitHub annotations and SARIF."""

import json
import os
from collections.abc import Mapping, Sequence

import click

from indexer import __version__
from indexer.plumbing.codec import Json
from indexer.plumbing.findings import Finding, Location
from indexer.plumbing.paths import absolute, relative, repository_root
from indexer.render.terminal import bold, dim, printable

_COLOURS = {"error": "red", "warning": "yellow", "note": "blue"}


def _shown(path: str, start: str = ".") -> str:
    return relative(path, start) if os.path.isabs(path) else path


def _place(place: Finding | Location, start: str = ".") -> str:
    is_whole_file = isinstance(place, Location) and place.label.endswith(" in")  # a lockfile has no line numbers
    return printable(_shown(place.file, start) + f":{place.line}:{place.column}" * (not is_whole_file))


def as_text(findings: Sequence[Finding]) -> str:
    lines = []
    for it in findings:
        severity = click.style(it.severity, fg=_COLOURS[it.severity], bold=True)
        lines.append(f"{bold(_place(it))}: {severity}: {printable(it.problem)} {dim(f'[{it.rule}]')}")
        lines += [f"  {place.label} {_place(place)}" for place in it.related]
        lines += [f"  {printable(it.advice)}"] if it.advice else []
    return "\n".join(lines)


def as_json(findings: Sequence[Finding]) -> str:
    def place(it: Finding | Location) -> dict[str, Json]:
        return {"file": _shown(it.file), "line": it.line, "column": it.column}

    rows = [
        {
            "rule": it.rule,
            "severity": it.severity,
            **place(it),
            "message": it.message,
            "related": [*map(place, it.related)],
        }
        for it in findings
    ]
    return json.dumps(rows, indent=2)


def _top() -> str:
    """Code hosts want paths from the root of the repository, wherever the command ran."""
    return repository_root(absolute(".")) or "."


def as_github(findings: Sequence[Finding]) -> str:
    def escaped(text: str, also: str = "") -> str:
        text = printable(text).replace("##[", "## [")  # the runner obeys its older command syntax anywhere in a line
        return "".join(f"%{ord(letter):02X}" if letter in "%" + also else letter for letter in text)

    lines, top = [], _top()
    for it in findings:
        parts = [it.problem, *(f"{place.label} {_place(place, top)}" for place in it.related), it.advice]
        where = f"file={escaped(_shown(it.file, top), ':,')},line={it.line},col={it.column},title={it.rule}"
        lines.append(
            f"::{it.severity.replace('note', 'notice')} {where}::" + "%0A".join(escaped(part) for part in parts if part)
        )
    return "\n".join(lines)


def as_sarif(findings: Sequence[Finding], rules: Mapping[str, str]) -> str:
    from urllib.parse import quote

    top = _top()

    def location(it: Finding | Location) -> dict[str, Json]:
        artifact = {"uri": quote(os.fsencode(_shown(it.file, top)))}
        return {
            "physicalLocation": {
                "artifactLocation": artifact,
                "region": {"startLine": it.line, "startColumn": it.column},
            }
        }

    def message(text: str) -> dict[str, str]:
        # SARIF reads square brackets as links and braces as placeholders.
        marks = {ord("["): "\\[", ord("]"): "\\]", ord("\\"): "\\\\", ord("{"): "{{", ord("}"): "}}"}
        return {"text": printable(text).translate(marks)}

    results = [
        {
            "ruleId": it.rule,
            "level": it.severity,
            "message": message(it.message),
            "locations": [location(it)],
            "relatedLocations": [
                {"id": n, "message": message(place.label), **location(place)} for n, place in enumerate(it.related)
            ],
        }
        for it in findings
    ]
    described = [{"id": rule, "shortDescription": {"text": text}} for rule, text in rules.items()]
    run = {
        "tool": {"driver": {"name": "zoo-index", "version": __version__, "rules": described}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json.dumps(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}, indent=2
    )
