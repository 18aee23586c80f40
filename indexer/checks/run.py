"""Runs every rule over a zoo."""

from importlib import import_module

from indexer.checks import RULES
from indexer.checks.report import Report, is_silenced, to_finding
from indexer.plumbing.findings import Finding, in_reading_order
from indexer.zoo.assemble import Zoo


def run_rules(zoo: Zoo) -> list[Finding]:
    reports: list[tuple[str, Report]] = [
        (rule, report)
        for rule in RULES
        for report in import_module(f"indexer.checks.{rule.replace('-', '_')}").check(zoo)
    ]
    sites = (site for _, report in reports for _, site in (("", report.site), *report.related))
    zoo.machine.library.expect_positions((site.path, site.number) for site in sites if not site.line)
    return in_reading_order(to_finding(zoo, rule, it) for rule, it in reports if not is_silenced(zoo, it.site, rule))
