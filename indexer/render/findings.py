"""Findings as text, JSON and GitHub annotations."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

import click

from indexer.plumbing.codec import Json
from indexer.plumbing.findings import REACHED, Finding, Location
from indexer.plumbing.paths import absolute, relative, repository_root
from indexer.render.terminal import bold, dim, inert_in_ci, printable

_MOST_ALIKE = 5
_MOST_CONFIGS = 3
_COLOURS = {"error": "red", "warning": "yellow", "note": "blue"}


def shown_path(path: str, start: str = ".") -> str:
    return relative(path, start) if os.path.isabs(path) else path


def _place(place: Finding | Location, start: str = ".") -> str:
    is_whole_file = isinstance(place, Location) and place.label.endswith(" in")  # a lockfile has no line numbers
    return printable(shown_path(place.file, start) + f":{place.line}:{place.column}" * (not is_whole_file))


def _related(finding: Finding, start: str = ".") -> list[str]:
    lines = ["in cell {}, line {}".format(*finding.cell)] if finding.cell else []
    lines += [f"{place.label} {_place(place, start)}" for place in finding.related if place.label != REACHED]
    if configs := [printable(shown_path(place.file, start)) for place in finding.related if place.label == REACHED]:
        more = f" and {len(configs) - _MOST_CONFIGS} more" if len(configs) > _MOST_CONFIGS else ""
        lines.append(f"{REACHED} {', '.join(configs[:_MOST_CONFIGS])}{more}")
    return lines


def _by_cause(findings: Sequence[Finding]) -> Iterable[list[Finding]]:
    """Those of several files that say the very same; and those of one file that one piece of advice mends."""
    files = defaultdict(set)
    for it in findings:
        files[it.rule, it.problem, it.advice].add(it.file)
    groups = defaultdict(list)
    for it in findings:
        is_shared = len(files[it.rule, it.problem, it.advice]) > 1
        groups[
            it.problem if is_shared else it.file, it.rule, it.severity, it.related, it.cell, it.advice or id(it)
        ].append(it)
    return groups.values()


def as_text(findings: Sequence[Finding]) -> str:
    lines = []
    for first, *others in _by_cause(findings):
        severity = click.style(first.severity, fg=_COLOURS[first.severity], bold=True)
        lines.append(f"{bold(_place(first))}: {severity}: {printable(first.problem)} {dim(f'[{first.rule}]')}")
        for other in others[:_MOST_ALIKE]:
            is_near = other.file == first.file
            lines.append(
                f"  also line {other.line}: {printable(other.problem)}" if is_near else f"  also at {_place(other)}"
            )
        lines += [f"  and {len(others) - _MOST_ALIKE} more"] if len(others) > _MOST_ALIKE else []
        lines += [f"  {text}" for text in _related(first)]
        lines += [f"  {printable(first.advice)}"] if first.advice else []
    return inert_in_ci("\n".join(lines))  # hooks print this in CI


def as_json(findings: Sequence[Finding]) -> str:
    def place(it: Finding | Location) -> dict[str, Json]:
        return {"file": shown_path(it.file), "line": it.line, "column": it.column}

    rows = [
        {
            "rule": it.rule,
            "severity": it.severity,
            **place(it),
            **dict(zip(("cell", "cell_line"), it.cell, strict=False)),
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
