"""`zoo-index validate`"""

import click

from indexer.cli import options
from indexer.cli.output import notice, progress
from indexer.cli.reporting import report, tally
from indexer.configs import RULES
from indexer.frameworks.cerebras.files import validate
from indexer.lock.index import with_upstreams
from indexer.pipeline.settings import find_settings
from indexer.plumbing.errors import ZooIndexError, count
from indexer.plumbing.findings import with_severities
from indexer.query.names import find_model


@click.command("validate")
@click.argument("paths", metavar="FILE_OR_DIR...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--model",
    metavar="NAME",
    shell_complete=options.complete_names,
    help="The model, for files that do not name theirs.",
)
@options.findings_format
@click.option("--from-sources", is_flag=True, help="Go by the sources as they are now, not by the lockfile.")
@click.option("--params-only", is_flag=True, help="Pass over named files that are not params files.")
@options.python
@options.tracked
@options.lock
def command(
    paths: tuple[str, ...],
    model: str | None,
    style: str,
    from_sources: bool,
    params_only: bool,
    python: str | None,
    tracked: bool,
    lock: str | None,
) -> int:
    """Check YAML params files against their config classes."""
    if python is not None and not from_sources:
        raise click.UsageError("--python needs --from-sources")
    if from_sources:
        from indexer.pipeline.history import current_index

        with progress() as reporter:
            index = with_upstreams(current_index(lock, python=python, tracked=tracked, progress=reporter))
    else:
        index = with_upstreams(options.open_index(lock))
    verdict = validate(index, paths, find_model(index, model) if model else None, params_only=params_only)
    if not verdict.checked and not params_only:
        raise ZooIndexError(f"found no params file in {', '.join(paths)}")
    findings = with_severities(verdict.findings, find_settings()[0].severity)
    status = report(findings, style, RULES)
    if style == "text":
        skipped = f"; passed over {count(verdict.skipped, 'other YAML file')}" if verdict.skipped else ""
        notice(f"checked {count(verdict.checked, 'file')}: {tally(findings)}{skipped}")
    if verdict.unchecked:
        notice(f"not checked, since the index has no class for them: {', '.join(verdict.unchecked)}")
    return status
