"""`zoo-index check`"""

from collections.abc import Sequence
from dataclasses import replace

import click

from indexer.cli import options
from indexer.cli.output import notice, progress
from indexer.cli.reporting import doubts_to_print, mention_doubts, print_findings, tally
from indexer.pipeline.blind_spots import left_out_of_roots, packages_at_roots
from indexer.pipeline.request import make_request
from indexer.pipeline.run import Outcome, run
from indexer.pipeline.settings import BASELINE
from indexer.plumbing.errors import count, sentence
from indexer.plumbing.findings import Finding
from indexer.plumbing.paths import absolute, relative

_MANY_ERRORS = 5
"""So many errors are more likely a first run on an old project than one day's mistakes."""
_ADOPTION = "if these faults are old, `zoo-index check --write-baseline` accepts them, so that only new ones fail"


@click.command("check")
@options.paths
@options.findings_format
@click.option(
    "--baseline",
    metavar="FILE",
    type=click.Path(dir_okay=False),
    help=f"Leave out the findings in this file. [default: {BASELINE}]",
)
@click.option("--write-baseline", is_flag=True, help="Accept today's findings, by writing them to the baseline.")
@click.option("--notes", is_flag=True, help="Also list the notes, such as each place that could not be checked.")
@options.profile
@options.upstream
@options.python
@options.tracked
@options.no_cache
@options.jobs
@options.lock
def command(
    paths: tuple[str, ...],
    style: str,
    baseline: str | None,
    write_baseline: bool,
    notes: bool,
    profile: tuple[str, ...],
    upstream: tuple[str, ...],
    python: str | None,
    tracked: bool,
    no_cache: bool,
    jobs: int | None,
    lock: str | None,
) -> int:
    """Find faults in names, configs and launch commands, such as a duplicate or a misspelling.

    It needs no lockfile, and exits 1 if there is an error. `# zoo-index: ignore[RULE]` silences one finding.
    """
    request = make_request(paths, lock=lock, profile=profile, upstream=upstream, python=python, tracked=tracked)
    usual_baseline = request.baseline_to_write if write_baseline else request.baseline
    baseline = absolute(baseline) if baseline else usual_baseline
    if baseline and not write_baseline:
        request.disk.require_tracked(baseline, "the baseline")

    with progress() as reporter:
        outcome = run(replace(request, cache=not no_cache, jobs=jobs), wants_lock=False, progress=reporter)
    findings = list(outcome.findings)
    if baseline:
        findings = _new_findings(findings, baseline, accepts_all=write_baseline)
    left_out = left_out_of_roots(request, in_code=packages_at_roots(request), in_configs=())
    doubts = [*outcome.doubts, *left_out]

    shown = findings
    if style == "text" and not notes:
        shown = [finding for finding in findings if finding.severity != "note"]
    listed_doubts = doubts_to_print(doubts, request.settings.severity, wants_notes=notes or style == "json")
    status = print_findings(shown + listed_doubts, style)
    if style == "text":
        notice(_summary(outcome, findings, baseline, hides_notes=len(shown) < len(findings)))
    mention_doubts(doubts, request.settings.severity, offers_notes=not listed_doubts)
    if style == "text" and not baseline and sum(finding.severity == "error" for finding in findings) >= _MANY_ERRORS:
        notice(_ADOPTION)
    if write_baseline and baseline != usual_baseline:
        notice("note: this baseline counts only where --baseline names it, or `baseline` in [tool.zoo-index]")
    return status


def _new_findings(findings: list[Finding], baseline: str, *, accepts_all: bool) -> list[Finding]:
    """Return the findings that a baseline does not hold. With `accepts_all` it is written first."""
    from indexer.checks.baseline import subtract, write

    if accepts_all:
        write(baseline, findings)
    return subtract(baseline, findings)


def _summary(outcome: Outcome, findings: Sequence[Finding], baseline: str | None, *, hides_notes: bool) -> str:
    checked = count(sum(outcome.counts.values()), "registration")
    if outcome.configs:
        checked += f" and {count(outcome.configs, 'config')}"
    clauses = [f"checked {checked}: {tally(findings)}"]
    if baseline:
        clauses.append(f"{len(outcome.findings) - len(findings)} accepted in {relative(baseline)}")
    if hides_notes:
        clauses.append("--notes shows the notes")
    return sentence(*clauses)
