"""`zoo-index check`"""

from dataclasses import replace

import click

from indexer.cli import options
from indexer.cli.output import notice, progress
from indexer.cli.reporting import doubts_to_print, mention_doubts, print_findings, tally
from indexer.configs import RULES as CONFIG_RULES
from indexer.pipeline.request import make_request
from indexer.pipeline.run import run
from indexer.plumbing.errors import count
from indexer.plumbing.paths import absolute, relative

_MANY = 5
_ADOPTION = (
    "if these configs were broken before, set `baseline` in [tool.zoo-index] and run `check --write-baseline`,"
    " so that only new faults fail; `configs = false` leaves configs out"
)


@click.command("check")
@options.paths
@options.findings_format
@click.option(
    "--baseline", metavar="FILE", type=click.Path(dir_okay=False), help="Leave out the findings in this file."
)
@click.option("--write-baseline", is_flag=True, help="Accept today's findings, by writing them to the baseline.")
@click.option("--notes", is_flag=True, help="Also print the notes, which say what could not be told.")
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
    """Find duplicates and other wiring faults in the sources.

    It needs no lockfile, and exits 1 if there is an error. `# zoo-index: ignore[RULE]` silences one finding.
    """
    request = make_request(paths, lock=lock, profile=profile, upstream=upstream, python=python, tracked=tracked)
    accepted = absolute(baseline) if baseline else request.baseline
    if write_baseline and not accepted:
        raise click.UsageError("--write-baseline needs --baseline FILE, or `baseline` in the settings")
    if accepted and not write_baseline:
        request.disk.require_tracked(accepted, "the baseline")
    with progress() as reporter:
        outcome = run(replace(request, cache=not no_cache, jobs=jobs), wants_lock=False, progress=reporter)
    findings = list(outcome.findings)
    if accepted:
        from indexer.checks import baseline as baselines

        if write_baseline:
            baselines.write(accepted, findings)
        findings = baselines.subtract(accepted, findings)
    is_brief = style == "text" and not notes
    shown = [finding for finding in findings if not (is_brief and finding.severity == "note")]
    listed = doubts_to_print(outcome.doubts, request.settings.severity, style, wants_notes=notes)
    status = print_findings(shown + listed, style)
    if style == "text":
        known = f"; {len(outcome.findings) - len(findings)} accepted in {relative(accepted)}" if accepted else ""
        known += "; --notes shows the notes" if len(shown) < len(findings) else ""
        if outcome.unread:
            notice(f"note: not installed here, so not checked against: {', '.join(outcome.unread)}")
        configs = f" and {count(outcome.configs, 'config')}" if outcome.configs else ""
        notice(f"checked {count(sum(outcome.counts.values()), 'registration')}{configs}: {tally(findings)}{known}")
        mention_doubts(outcome.doubts, "" if notes else "--notes lists them")
        if not accepted and sum(it.rule in CONFIG_RULES and it.severity == "error" for it in findings) >= _MANY:
            notice(_ADOPTION)
    return status
