"""`zoo-index validate`"""

import os
import re
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from indexer.cli import options
from indexer.cli.output import notice, progress
from indexer.cli.reporting import doubts_to_print, mention_doubts, print_findings, tally
from indexer.configs.tree import read_disk
from indexer.frameworks.openmmlab.files import named_configs
from indexer.pipeline.settings import beside, find_settings
from indexer.plumbing.doubts import Doubt
from indexer.plumbing.errors import ZooIndexError, count
from indexer.plumbing.findings import Finding, with_severities
from indexer.workspace.disk import open_disk

if TYPE_CHECKING:
    from indexer.frameworks.cerebras.files import Validation

_PARAMS = re.compile(rb"\b(?:train_dataloader|train_input|eval_input|runconfig):|\btrainer:\s+init:")


@click.command("validate")
@click.argument("paths", metavar="FILE_OR_DIR...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--model",
    metavar="NAME",
    shell_complete=options.complete_names,
    help="The model, for files that do not name theirs.",
)
@options.overrides
@options.findings_format
@click.option("--from-sources", is_flag=True, help="Go by the sources as they are now, not by the lockfile.")
@click.option("--params-only", is_flag=True, help="Pass over named files that are not params files.")
@click.option("--notes", is_flag=True, help="Also list each place that could not be checked.")
@options.python
@options.tracked
@options.lock
def command(
    paths: tuple[str, ...],
    model: str | None,
    overrides: tuple[str, ...],
    style: str,
    from_sources: bool,
    params_only: bool,
    notes: bool,
    python: str | None,
    tracked: bool,
    lock: str | None,
) -> int:
    """Check configs against the classes that they name: YAML, JSON, TOML, and OpenMMLab's Python configs."""
    for path in paths:
        if not os.path.exists(path):
            raise ZooIndexError(f"{path} does not exist")
    configs = [file for path in paths for file in named_configs(path, only_marked=params_only)]
    # A directory of Python configs is not searched for params files as well.
    others = [path for path in paths if not path.endswith(".py") and not (configs and os.path.isdir(path))]
    findings: list[Finding] = []
    doubts: list[Doubt] = []
    checked, skipped, unchecked = 0, 0, []
    if others and not (model or params_only or from_sources) and (data := _data_configs(others, lock)):
        configs, others = configs + data, []
    if others and overrides:
        raise click.UsageError("--set cannot be used with params files")
    if others:
        if python is not None and not from_sources:
            raise click.UsageError("--python needs --from-sources")
        verdict = _validate_params(others, model, from_sources, params_only, python, tracked, lock)
        findings += verdict.findings
        checked, skipped, unchecked = checked + verdict.checked, verdict.skipped, verdict.unchecked
    if configs:
        from indexer.pipeline.request import make_request
        from indexer.pipeline.run import run

        request = replace(
            make_request(lock=lock, python=python, tracked=tracked), named=tuple(configs), overrides=overrides
        )
        with progress() as reporter:
            outcome = run(request, wants_lock=False, progress=reporter)
        findings += outcome.findings
        doubts += outcome.doubts
        checked, skipped = checked + outcome.configs, skipped + len(configs) - outcome.configs
    if not (checked or findings or params_only):
        what = "config that names a component" if configs else "params file"
        raise ZooIndexError(f"found no {what} in {', '.join(paths)}")
    disk = open_disk(tracked=tracked)
    settings, origin = find_settings(disk)
    findings = with_severities(findings, settings.severity)
    if settings.baseline and os.path.exists(accepted := beside(origin, settings.baseline)):
        from indexer.checks import baseline

        disk.require_tracked(accepted, "the baseline")
        findings = baseline.subtract(accepted, findings)
    status = print_findings(findings + doubts_to_print(doubts, settings.severity, style, wants_notes=notes), style)
    if style == "text":
        passed = f"; passed over {count(skipped, 'other YAML file')}" if skipped else ""
        notice(f"checked {count(checked, 'file')}: {tally(findings)}{passed}")
        mention_doubts(doubts, "" if notes else "--notes lists them")
    if unchecked:
        notice(f"not checked, since the index has no class for them: {', '.join(unchecked)}")
    return status


def _data_configs(paths: list[str], lock: str | None) -> list[str]:
    """The files that paths stand for, unless the zoo has params files. Those are checked against its lockfile."""
    from indexer.configs.formats import SUFFIXES
    from indexer.frameworks.cerebras.files import files_in
    from indexer.lock import file as lockfile
    from indexer.lock.index import Index, with_upstreams
    from indexer.lock.records import Layout

    files = [file for path in paths for file in files_in(path, SUFFIXES)]
    if lock or lockfile.locate(None):
        has_params = bool(with_upstreams(Index.open(lock)).rows(Layout))
    else:
        has_params = any(_PARAMS.search(read_disk(file) or b"") for file in files)
    return [] if has_params else files


def _validate_params(
    paths: list[str],
    model: str | None,
    from_sources: bool,
    params_only: bool,
    python: str | None,
    tracked: bool,
    lock: str | None,
) -> "Validation":
    from indexer.frameworks.cerebras.files import validate
    from indexer.lock.index import with_upstreams
    from indexer.query.names import find_model

    if from_sources:
        from indexer.pipeline.history import current_index

        with progress() as reporter:
            index = with_upstreams(current_index(lock, python=python, tracked=tracked, progress=reporter))
    else:
        index = with_upstreams(options.open_index(lock))
    return validate(index, paths, find_model(index, model) if model else None, params_only=params_only)
