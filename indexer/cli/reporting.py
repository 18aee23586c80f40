"""Prints findings, for `check` and `validate` alike."""

from collections import Counter
from collections.abc import Mapping, Sequence

from indexer.cli.output import show
from indexer.plumbing.errors import count
from indexer.plumbing.findings import Finding
from indexer.render import findings as render
from indexer.render.sarif import as_sarif


def tally(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(count(number, severity) for severity, number in sorted(counts.items())) or "no findings"


def report(findings: Sequence[Finding], style: str, rules: Mapping[str, str]) -> int:
    """Prints them, and gives the exit status."""
    writers = {"text": render.as_text, "json": render.as_json, "github": render.as_github}
    show(as_sarif(findings, rules) if style == "sarif" else writers[style](findings))
    return int(any(finding.severity == "error" for finding in findings))
