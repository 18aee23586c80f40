"""`zoo-index validate`

Most configs are checked against the sources. Cerebras's params files are checked against the lockfile, which is quicker
and needs no sources at all.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import field, replace

import click

from indexer.cli import options
from indexer.cli.output import notice, progress
from indexer.cli.reporting import doubts_to_print, mention_doubts, print_findings, tally
from indexer.configs.formats import suffix_of
from indexer.pipeline import named_files
from indexer.pipeline.settings import Settings, find_baseline, find_settings
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt
from indexer.plumbing.errors import ZooIndexError, count
from indexer.plumbing.findings import Finding, with_severities
from indexer.plumbing.paths import absolute
from indexer.workspace.disk import open_disk

_PARAMS = re.compile(rb"\b(?:train_dataloader|train_input|eval_input|runconfig):|\btrainer:\s+init:")
"""Keys of a params file. Where there is no lockfile yet, they lead to the advice to build one."""


@dataclass
class _Tally:
    """What the named files come to."""

    findings: list[Finding] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    checked: int = 0
    skipped: int = 0
    """How many files were no configs."""


@dataclass(frozen=True)
class _Target:
    """The options that say what the files are checked against."""

    lock: str | None
    python: str | None
    tracked: bool
    from_sources: bool


@click.command("validate", cls=options.CommandWithOverrides)
@click.argument(
    "paths", metavar="FILE_OR_DIR...", nargs=-1, required=True, type=click.Path(), callback=options.expand_wildcards
)
@click.option(
    "--model",
    metavar="NAME",
    shell_complete=options.complete_names,
    help="The model, for files that do not name theirs.",
)
@options.overrides
@options.findings_format
@click.option("--from-sources", is_flag=True, help="Read the config classes from the sources, not the lockfile.")
@click.option("--params-only", is_flag=True, help="Skip named files that are not params files.")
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
    configs, other_paths = _python_configs_and_others(paths, only_recognized=params_only)
    expects_params = bool(model) or params_only or from_sources
    data_configs = [] if expects_params else _data_configs(other_paths, lock)
    configs += data_configs
    params_paths = [] if data_configs else other_paths
    if params_paths and overrides:
        raise click.UsageError("--set cannot be used with params files")

    target = _Target(lock, python, tracked, from_sources)
    found = _Tally()
    if params_paths:
        _validate_params(found, params_paths, target, model, params_only=params_only)
    if configs:
        _validate_configs(found, configs, overrides, target)
    if not (found.checked or found.findings or found.doubts or params_only):
        wanted = "config that names a component" if configs else "params file"
        raise ZooIndexError(f"found no {wanted} in {', '.join(paths)}")

    findings, settings = _apply_settings(found.findings, tracked=tracked)
    listed_doubts = doubts_to_print(found.doubts, settings.severity, wants_notes=notes)
    status = print_findings(findings + listed_doubts, style)
    if style == "text":
        passed_over = f"; passed over {count(found.skipped, 'other YAML file')}" if found.skipped else ""
        notice(f"checked {count(found.checked, 'file')}: {tally(findings)}{passed_over}")
    mention_doubts(found.doubts, settings.severity, offers_notes=not listed_doubts)
    return status


def _python_configs_and_others(paths: Sequence[str], *, only_recognized: bool) -> tuple[list[str], list[str]]:
    """Return the Python configs that some paths stand for, and the paths that may stand for other files."""
    configs = [file for path in paths for file in named_files.python_configs(path, only_recognized=only_recognized)]
    others = [path for path in paths if not path.endswith(".py")]
    if configs:  # a directory of Python configs is not searched for other kinds as well
        others = [path for path in others if not os.path.isdir(path)]
    return configs, others


def _data_configs(paths: Sequence[str], lock: str | None) -> list[str]:
    """Return the YAML, JSON and TOML files that some paths stand for, or none if they are taken for params files."""
    files = [file for path in paths for file in named_files.data_files(path)]
    return files if files and not _has_params_files(files, lock) else []


def _has_params_files(files: Sequence[str], lock: str | None) -> bool:
    """Tell whether the zoo is one whose configs are params files. Only such a zoo has layouts in its lockfile."""
    from indexer.lock import file as lockfile
    from indexer.lock.index import Index, with_upstreams
    from indexer.lock.records import Layout

    if lock or lockfile.locate(None):
        return bool(with_upstreams(Index.open(lock)).rows(Layout))
    return any(_PARAMS.search(named_files.bytes_of(file)) for file in files)


def _validate_params(
    found: _Tally, paths: Sequence[str], target: _Target, model: str | None, *, params_only: bool
) -> None:
    from indexer.frameworks.cerebras.files import validate
    from indexer.lock.index import with_upstreams
    from indexer.query.names import find_model

    if target.from_sources:
        from indexer.pipeline.history import current_index

        with progress() as reporter:
            index = current_index(target.lock, python=target.python, tracked=target.tracked, progress=reporter)
    elif target.python is not None:
        raise click.UsageError("--python needs --from-sources")
    else:
        index = options.open_index(target.lock)
    index = with_upstreams(index)

    named = {absolute(path) for path in paths}
    files = dict.fromkeys(file for path in paths for file in named_files.data_files(path))
    yaml_files = [file for file in files if file in named or suffix_of(file) in (".yaml", ".yml")]
    given_model = find_model(index, model) if model else None
    validation = validate(index, yaml_files, given_model, named=named, params_only=params_only)
    found.findings += validation.findings
    found.doubts += validation.doubts
    found.checked += validation.checked
    found.skipped += validation.skipped
    if validation.checked and not target.from_sources:
        from indexer.pipeline.blind_spots import stale_lockfile

        found.doubts += stale_lockfile(target.lock, tracked=target.tracked)


def _validate_configs(found: _Tally, configs: Sequence[str], overrides: tuple[str, ...], target: _Target) -> None:
    from indexer.pipeline.request import make_request
    from indexer.pipeline.run import run

    request = make_request(lock=target.lock, python=target.python, tracked=target.tracked)
    with progress() as reporter:
        outcome = run(replace(request, named=tuple(configs), overrides=overrides), wants_lock=False, progress=reporter)
    found.findings += outcome.findings
    found.doubts += outcome.doubts
    found.checked += outcome.configs
    found.skipped += len(configs) - outcome.configs


def _apply_settings(findings: list[Finding], *, tracked: bool) -> tuple[list[Finding], Settings]:
    """Return the findings as the project's severities and baseline leave them, and those settings."""
    disk = open_disk(tracked=tracked)
    settings, settings_file = find_settings(disk)
    findings = with_severities(findings, settings.severity)
    baseline = find_baseline(settings, settings_file)
    if baseline and os.path.exists(baseline):
        from indexer.checks.baseline import subtract

        disk.require_tracked(baseline, "the baseline")
        findings = subtract(baseline, findings)
    return findings, settings
