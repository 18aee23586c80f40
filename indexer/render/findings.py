"""Findings as text, JSON and GitHub annotations."""

import json
import os
from collections.abc import Sequence
from itertools import groupby

import click

from indexer.plumbing.codec import Json
from indexer.plumbing.findings import REACHED, Finding, Location
from indexer.plumbing.paths import absolute, relative, repository_root
from indexer.render.terminal import bold, dim, printable

_MOST_ALIKE = 5
_MOST_CONFIGS = 3
_COLOURS = {"error": "red", "warning": "yellow", "note": "blue"}


def shown_path(path: str, start: str = ".") -> str:
    return relative(path, start) if os.path.isabs(path) else path


def _place(place: Finding | Location, start: str = ".") -> str:
    is_whole_file = isinstance(place, Location) and place.label.endswith(" in")  # a lockfile has no line numbers
    return printable(shown_path(place.file, start) + f":{place.line}:{place.column}" * (not is_whole_file))


def _related(finding: Finding, start: str = ".") -> list[str]:
    lines = [f"{place.label} {_place(place, start)}" for place in finding.related if place.label != REACHED]
    if configs := [printable(shown_path(place.file, start)) for place in finding.related if place.label == REACHED]:
        more = f" and {len(configs) - _MOST_CONFIGS} more" if len(configs) > _MOST_CONFIGS else ""
        lines.append(f"{REACHED} {', '.join(configs[:_MOST_CONFIGS])}{more}")
    return lines


def as_text(findings: Sequence[Finding]) -> str:
    """Findings of one file that one piece of advice mends are shown together."""
    lines = []
    for _, group in groupby(findings, lambda it: (it.file, it.rule, it.severity, it.related, it.advice or id(it))):
        first, *others = group
        severity = click.style(first.severity, fg=_COLOURS[first.severity], bold=True)
        lines.append(f"{bold(_place(first))}: {severity}: {printable(first.problem)} {dim(f'[{first.rule}]')}")
        lines += [f"  also line {other.line}: {printable(other.problem)}" for other in others[:_MOST_ALIKE]]
        lines += [f"  and {len(others) - _MOST_ALIKE} more"] if len(others) > _MOST_ALIKE else []
        lines += [f"  {text}" for text in _related(first)]
        lines += [f"  {printable(first.advice)}"] if first.advice else []
    return "\n".join(lines)


def as_json(findings: Sequence[Finding]) -> str:
    def place(it: Finding | Location) -> dict[str, Json]:
        return {"file": shown_path(it.file), "line": it.line, "column": it.column}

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


def repository_top() -> str:
    """Code hosts want paths from the root of the repository, wherever the command ran."""
    return repository_root(absolute(".")) or "."


def as_github(findings: Sequence[Finding]) -> str:
    def escaped(text: str, also: str = "") -> str:
        text = printable(text).replace("##[", "## [")  # the runner obeys its older command syntax anywhere in a line
        return "".join(f"%{ord(letter):02X}" if letter in "%" + also else letter for letter in text)

    lines, top = [], repository_top()
    for it in findings:
        parts = [it.problem, *_related(it, top), it.advice]
        where = f"file={escaped(shown_path(it.file, top), ':,')},line={it.line},col={it.column},title={it.rule}"
        lines.append(
            f"::{it.severity.replace('note', 'notice')} {where}::" + "%0A".join(escaped(part) for part in parts if part)
        )
    return "\n".join(lines)
