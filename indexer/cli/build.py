"""`zoo-index build`"""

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
    is_hook = tracked and fail_on_change and not only_check
    is_stale = not is_current(request, outcome)
    try:
        is_staged = is_stale and is_hook and committing.must_be_staged(request.lock)
    except committing.StaleInMergeError as error:
        notice(str(error))
        return 1
    if is_stale and not only_check:
        save(request, outcome)
    _summarize(request, outcome, "is up to date" if not is_stale else "is stale" if only_check else "written")
    if is_staged:
        committing.stage(request.lock)
        notice(f"{relative(request.lock)} is staged; commit again to conclude the merge")
    elif is_stale and only_check:
        notice("run `zoo-index build`")
    elif (is_stale and fail_on_change) or (is_hook and committing.is_left_out(request.lock)):
        notice(f"add {relative(request.lock)} to the commit")
    else:
        return 0
    return 1


def _summarize(request: Request, outcome: Outcome, state: str) -> None:
    kinds = ", ".join(f"{number} {kind}" for kind, number in outcome.counts.items())
    details = f" ({kinds})" if kinds else ""
    details += f", profile {' + '.join(outcome.profiles)}" if outcome.profiles else ""
    show(printable(f"{relative(request.lock)} {state}: {count(sum(outcome.counts.values()), 'registration')}{details}"))
    if unread := [package for package in outcome.unread if request.unread_environment.has(package)]:
        notice(f"note: {', '.join(unread)} is installed but was not read; --python would add what it defines")
    findings = [finding for finding in outcome.findings if finding.severity != "note"]
    if findings and request.baseline and not request.disk.hides(request.baseline):
        with contextlib.suppress(ZooIndexError):  # a baseline that cannot be read is for `check` to report
            findings = baseline.subtract(request.baseline, findings)
    for finding in findings:
        if finding.rule == "unreadable-file":
            notice(f"note: the index is incomplete: {relative(finding.file)}:{finding.line}: {finding.problem}")
    for problem in outcome.unfound.values():
        notice(f"note: {problem}; take it out of the settings, or build with a PATH to forget it")
    if findings:
        notice(f"note: {tally(findings)} in the sources; run `zoo-index check`")
