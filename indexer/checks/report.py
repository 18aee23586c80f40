"""What a rule yields, and how that becomes a finding with a line and a column."""

from indexer.checks.ignoring import MARK, is_ignored
from indexer.interpreter.trace import Site
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Finding, Location, Severity, Suggestion
from indexer.zoo.assemble import Zoo


@dataclass(frozen=True)
class Report:
    """A finding that knows only its site. Lines are slow to compute, so they are asked for all reports at once."""

    severity: Severity
    site: Site
    subject: str
    problem: str
    advice: str
    related: tuple[tuple[str, Site], ...] = ()
    """Other sites, each after its label."""
    suggestion: Suggestion | None = None


def location_of(zoo: Zoo, site: Site, label: str = "") -> Location:
    """Return where a site starts. A rule needs this only for the place of a `Doubt`."""
    line, column, _ = _span(zoo, site)
    return Location(site.path, line, column, label)


def is_silenced(zoo: Zoo, site: Site, rule: str) -> bool:
    """Tell whether an ignore comment silences a rule at a site."""
    contents = zoo.machine.library.tree.contents
    if site.path not in contents or not contents.holds(site.path, MARK):
        return False
    first_line, _, last_line = _span(zoo, site)
    return is_ignored(contents.as_saved(site.path), rule, first_line, last_line)


def to_finding(zoo: Zoo, rule: str, report: Report) -> Finding:
    place = location_of(zoo, report.site)
    return Finding(
        rule=rule,
        severity=report.severity,
        file=place.file,
        line=place.line,
        column=place.column,
        problem=report.problem,
        advice=report.advice,
        related=tuple(location_of(zoo, site, label) for label, site in report.related),
        subject=report.subject,
        suggestion=report.suggestion,
    )


def _span(zoo: Zoo, site: Site) -> tuple[int, int, int]:
    """Return a site's first line, its column, and its last line."""
    if site.line:
        return site.line, site.column, site.line
    return zoo.machine.library.span(site.path, site.number)
