"""`zoo-index build`: writes the lockfile, or says whether it is current. It is also the build hook."""

import contextlib
from dataclasses import replace

import click

from indexer.checks import baseline
from indexer.cli import options
from indexer.cli.output import notice, progress, show
from indexer.cli.reporting import tally
from indexer.pipeline import committing
from indexer.pipeline.request import Request, make_request
from indexer.pipeline.run import Outcome, is_current, is_empty, run, save
from indexer.plumbing.errors import ZooIndexError, count
from indexer.plumbing.findings import Finding
from indexer.plumbing.paths import relative
from indexer.render.terminal import printable


@click.command("build")
@options.paths
@click.option("--package", metavar="NAME", help="Index an installed package, found without importing it.")
@click.option("--include", multiple=True, metavar="DOTTED", help="Also index this class, function, module or package.")
@options.profile
@options.upstream
@options.python
@click.option("--check", "only_check", is_flag=True, help="Write nothing; exit 1 if the lockfile is stale.")
@click.option("--fail-on-change", is_flag=True, help="Exit 1 if the lockfile had to be changed.")
@options.tracked
@options.no_cache
@options.jobs
@options.lock
def command(
    paths: tuple[str, ...],
    package: str | None,
    include: tuple[str, ...],
    profile: tuple[str, ...],
    upstream: tuple[str, ...],
    python: str | None,
    only_check: bool,
    fail_on_change: bool,
    tracked: bool,
    no_cache: bool,
    jobs: int | None,
    lock: str | None,
) -> int:
    """Read the sources and write the lockfile.

    PATH defaults to `roots` in the settings, then to what the lockfile was built from, then to the working directory.
    """
    request = make_request(
        paths,
        lock=lock,
        package=package,
        include=include,
        profile=profile,
        upstream=upstream,
        python=python,
        tracked=tracked,
        for_lockfile=True,
    )
    request = replace(request, cache=not no_cache, jobs=jobs)
    with progress() as report:
        outcome = run(request, wants_lock=True, progress=report)
    if is_empty(request, outcome):
        notice("no registrations here, so no lockfile is written")
        return 0
    if only_check:
        return _only_check(request, outcome)
    return _write(request, outcome, fails_on_change=fail_on_change)


def _only_check(request: Request, outcome: Outcome) -> int:
    """Say whether the lockfile is current, and return the exit status."""
    if is_current(request, outcome):
        _summarize(request, outcome, "is up to date")
        return 0
    _summarize(request, outcome, "is stale")
    notice("run `zoo-index build`")
    return 1


def _write(request: Request, outcome: Outcome, *, fails_on_change: bool) -> int:
    """Bring the lockfile up to date, and return the exit status. As the hook, also see that it gets into the commit."""
    is_hook = request.tracked and fails_on_change
    is_stale = not is_current(request, outcome)
    try:
        must_be_staged = is_stale and is_hook and committing.must_be_staged(request.lock)
    except committing.StaleInMergeError as error:
        notice(str(error))
        return 1
    if is_stale:
        save(request, outcome)
    _summarize(request, outcome, "written" if is_stale else "is up to date")

    if must_be_staged:
        committing.stage(request.lock)
        notice(f"{relative(request.lock)} is staged; commit again to conclude the merge")
        return 1
    if (is_stale and fails_on_change) or (is_hook and committing.is_left_out(request.lock)):
        notice(f"add {relative(request.lock)} to the commit")
        return 1
    return 0


def _summarize(request: Request, outcome: Outcome, state: str) -> None:
    """Print what the lockfile holds, and a note on anything that it may lack."""
    summary = f"{relative(request.lock)} {state}: {count(sum(outcome.counts.values()), 'registration')}"
    if outcome.counts:
        kinds = ", ".join(f"{number} {kind}" for kind, number in outcome.counts.items())
        summary += f" ({kinds})"
    if outcome.profiles:
        summary += f", profile {' + '.join(outcome.profiles)}"
    show(printable(summary))

    unread = [package for package in outcome.unread if request.unread_environment.has(package)]
    if unread:
        notice(f"note: {', '.join(unread)} is installed but was not read; --python would add what it defines")
    findings = _unaccepted_faults(request, outcome)
    for finding in findings:
        if finding.rule == "unreadable-file":
            notice(f"note: the index is incomplete: {relative(finding.file)}:{finding.line}: {finding.problem}")
    for problem in outcome.unfound.values():
        notice(f"note: {problem}; take it out of the settings, or build with a PATH to forget it")
    if findings:
        notice(f"note: {tally(findings)} in the sources; run `zoo-index check`")


def _unaccepted_faults(request: Request, outcome: Outcome) -> list[Finding]:
    """Return the errors and warnings that the baseline does not hold."""
    findings = [finding for finding in outcome.findings if finding.severity != "note"]
    if findings and request.baseline and not request.disk.hides(request.baseline):
        with contextlib.suppress(ZooIndexError):  # a baseline that cannot be read is for `check` to report
            return baseline.subtract(request.baseline, findings)
    return findings
