"""What `check` and `validate` report."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from indexer.plumbing.errors import sentence

Severity = Literal["error", "warning", "note"]
REACHED = "reached through"
"""The label of each config by way of which a fault in a shared base takes effect."""


@dataclass(frozen=True, order=True)
class Location:
    """A place in a file. Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1
    label: str = ""


@dataclass(frozen=True)
class Finding:
    """One fault, where it is, and what to do about it."""

    rule: str
    severity: Severity
    file: str
    line: int
    column: int
    problem: str
    advice: str = ""
    related: tuple[Location, ...] = ()
    subject: str = ""
    """What the finding is about, in words that outlive moved lines and reworded messages."""

    @property
    def message(self) -> str:
        return sentence(self.problem, self.advice)


def in_reading_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(set(findings), key=lambda f: (f.file, f.line, f.column, f.rule, f.problem, f.advice))


def with_severities(findings: Iterable[Finding], chosen: Mapping[str, Severity | Literal["off"]]) -> list[Finding]:
    graded = ((finding, chosen.get(finding.rule, finding.severity)) for finding in findings)
    return [replace(finding, severity=severity) for finding, severity in graded if severity != "off"]
