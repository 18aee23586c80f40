"""What a rule yields, and how it becomes a finding with a line and a column."""

import re
from dataclasses import dataclass

from indexer.interpreter.trace import Site
from indexer.plumbing.findings import Finding, Location, Severity
from indexer.zoo.assemble import Zoo

_IGNORE = re.compile(rb"#.*zoo-index:\s*ignore\[([^\]]*)\]")


@dataclass(frozen=True)
class Report:
    severity: Severity
    site: Site
    subject: str
    problem: str
    advice: str
    related: tuple[tuple[str, Site], ...] = ()


def _span(zoo: Zoo, site: Site) -> tuple[int, int, int]:
    return (site.line, site.column, site.line) if site.line else zoo.machine.library.span(site.path, site.number)


def is_silenced(zoo: Zoo, site: Site, rule: str) -> bool:
    """Whether an ignore comment stands on one of the site's lines, or alone on the line above."""
    data = zoo.machine.library.tree.contents.get(site.path, b"")
    if b"zoo-index" not in data:
        return False
    first, _, last = _span(zoo, site)
    lines = data.splitlines()
    above = [line for line in lines[max(first - 2, 0) : first - 1] if line.lstrip().startswith(b"#")]
    comments = (_IGNORE.search(line) for line in above + lines[first - 1 : last])
    return any(rule.encode() in comment.group(1).replace(b",", b" ").split() for comment in comments if comment)


def to_finding(zoo: Zoo, rule: str, report: Report) -> Finding:
    line, column, _ = _span(zoo, report.site)
    related = tuple(Location(site.path, *_span(zoo, site)[:2], label) for label, site in report.related)
    return Finding(
        rule, report.severity, report.site.path, line, column, report.problem, report.advice, related, report.subject
    )
