"""Prints findings and doubts, for every command that has them."""

from collections import Counter
from collections.abc import Mapping, Sequence

from indexer.checks import RULES
from indexer.cli.output import notice, show
from indexer.configs import RULES as CONFIG_RULES
from indexer.plumbing import doubts as doubting
from indexer.plumbing.doubts import Doubt
from indexer.plumbing.errors import count
from indexer.plumbing.findings import Finding, Grade, in_reading_order, with_severities
from indexer.render import findings as render
from indexer.render.doubts import summarise


def tally(findings: Sequence[Finding]) -> str:
    """Return words such as "1 error, 2 warnings"."""
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(count(number, severity) for severity, number in sorted(counts.items())) or "no findings"


def doubts_to_print(doubts: Sequence[Doubt], severities: Mapping[str, Grade], *, wants_notes: bool) -> list[Finding]:
    """Return the doubts that are listed one by one, as findings. Unasked for, they would bury the faults."""
    is_raised = severities.get(doubting.RULE) in ("error", "warning")
    if not (wants_notes or is_raised):
        return []
    return with_severities((doubt.as_note() for doubt in doubts), severities)


def print_findings(findings: Sequence[Finding], style: str) -> int:
    """Print findings in one of the formats, and return the exit status."""
    findings = in_reading_order(findings)
    if style == "sarif":
        from indexer.render.sarif import as_sarif

        show(as_sarif(findings, RULES | CONFIG_RULES))
    else:
        writers = {"text": render.as_text, "json": render.as_json, "github": render.as_github}
        show(writers[style](findings))
    return int(any(finding.severity == "error" for finding in findings))


def mention_doubts(doubts: Sequence[Doubt], severities: Mapping[str, Grade], *, offers_notes: bool = False) -> None:
    """Say in one line what was not checked, and what would help."""
    if not doubts or severities.get(doubting.RULE) == "off":
        return
    line = summarise(doubts)
    if offers_notes and len(doubts) > 1:
        line += "; --notes lists them"
    notice(line)
