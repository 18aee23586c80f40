"""Runs every rule about registrations over a zoo."""

from collections.abc import Iterable
from importlib import import_module

from indexer.checks import RULES
from indexer.checks.report import Report, is_silenced, to_finding
from indexer.checks.unread import unread_libraries
from indexer.plumbing.doubts import Doubt, Results, in_order
from indexer.plumbing.findings import in_reading_order
from indexer.zoo.assemble import Zoo


def run_rules(zoo: Zoo) -> Results:
    """Return what the rules find. Each has a module of its name, whose `check(zoo)` yields reports and doubts."""
    reports: list[tuple[str, Report]] = []
    doubts = list(unread_libraries(zoo))
    for rule in RULES:
        module = import_module(f"indexer.checks.{rule.replace('-', '_')}")
        for result in module.check(zoo):
            if isinstance(result, Doubt):
                doubts.append(result)
            else:
                reports.append((rule, result))

    _expect_positions(zoo, (report for _, report in reports))
    findings = [to_finding(zoo, rule, report) for rule, report in reports if not is_silenced(zoo, report.site, rule)]
    return Results(tuple(in_reading_order(findings)), in_order(doubts))


def _expect_positions(zoo: Zoo, reports: Iterable[Report]) -> None:
    """Have the workers find the lines of all the reports' sites together."""
    sites = []
    for report in reports:
        sites.append(report.site)
        sites.extend(site for _, site in report.related)
    zoo.machine.library.expect_positions((site.path, site.number) for site in sites if not site.line)
