"""What `check` and `validate` report. A finding's `problem` and `advice` are for people: no code reads them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Literal

from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import near, sentence

Severity = Literal["error", "warning", "note"]
Grade = Severity | Literal["off"]
"""What the settings may choose for a rule."""
REACHED = "reached through"
"""The label of each config by way of which a fault in a shared base takes effect."""
ALSO = "also at"
"""The label of each further place where a finding's cause shows."""


@dataclass(frozen=True, order=True)
class Location:
    """A place in a file. Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1
    label: str = ""


@dataclass(frozen=True)
class Suggestion:
    """A word that is wrong, and what may be written in its place. The editor makes its quick fixes from these."""

    written: str
    replacements: tuple[str, ...] = ()
    """The likeliest comes first."""

    @property
    def question(self) -> str:
        """The advice that offers the replacements, or nothing if there are none."""
        if not self.replacements:
            return ""
        return f"did you mean {' or '.join(map(repr, self.replacements))}?"


def suggest(written: str, choices: Iterable[str], cutoff: float = 0.6) -> Suggestion:
    """Return the choices that a word may be a misspelling of. There may be none."""
    return Suggestion(str(written), tuple(map(str, near(written, choices, cutoff))))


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
    suggestion: Suggestion | None = None
    cell: tuple[int, ...] = ()
    """In a notebook, the number of the cell and the line in it."""

    @property
    def message(self) -> str:
        return sentence(self.problem, self.advice)


def in_reading_order(findings: Iterable[Finding]) -> list[Finding]:
    """Return each finding once, by file and line."""
    return sorted(set(findings), key=_reading_position)


def _reading_position(finding: Finding) -> tuple[str, int, int, str, str, str]:
    return finding.file, finding.line, finding.column, finding.rule, finding.problem, finding.advice


def with_severities(findings: Iterable[Finding], chosen: Mapping[str, Grade]) -> list[Finding]:
    """Return the findings with the severities that the settings choose for their rules, less those turned off."""
    graded = []
    for finding in findings:
        severity = chosen.get(finding.rule, finding.severity)
        if severity != "off":
            graded.append(replace(finding, severity=severity))
    return graded
