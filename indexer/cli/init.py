"""`zoo-index init`"""

import difflib
import os
from collections.abc import Iterator

import click

from indexer.checks import baseline
from indexer.cli import options
from indexer.cli.output import notice, progress, show
from indexer.cli.reporting import tally
from indexer.pipeline import pre_commit_config, setting_up
from indexer.pipeline.request import Request, make_request
from indexer.pipeline.run import Outcome, is_current, is_empty, run, save
from indexer.pipeline.setting_up import FileAddition
from indexer.plumbing.errors import count
from indexer.plumbing.findings import Finding
from indexer.plumbing.paths import relative
from indexer.render.terminal import printable

_LARGE_FILE_BYTES = 500 * 1024
"""Above this, pre-commit's `check-added-large-files` refuses a new file, unless it is told otherwise."""


@click.command("init")
@options.paths
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
def command(paths: tuple[str, ...], dry_run: bool) -> None:
    """Set up a repository, so that a commit with a broken name is refused.

    It adds the pre-commit hooks, a line in .gitattributes, the lockfile and, if there are faults already, a baseline
    that accepts them. What is there is kept, so it is safe to run again. PATH is the zoo's source, as for `build`.
    """
    setting_up.require_top_of_repository()
    # All is worked out before anything is written, so that an error leaves the repository as it was.
    hooks = setting_up.add_hooks()
    additions = [addition for addition in (hooks, setting_up.add_merge_rule()) if addition]
    to_build = make_request(paths, for_lockfile=True)
    to_check = make_request(paths)
    with progress() as report:
        # Once the hooks are there, a fault is a new one, and must not be accepted by running this again.
        checked = run(to_check, wants_lock=False, progress=report) if hooks else None
        built = _new_lockfile(to_build, checked, is_asked_for=bool(paths))
    old_faults = _faults_to_accept(to_check, checked)
    git_hooks = setting_up.missing_git_hooks()
    if not (additions or built or git_hooks):
        notice("zoo-index is set up already; nothing was changed")
        return

    for addition in additions:
        show(_diff(addition))
    written = [addition.path for addition in additions]
    verb = "would be written" if dry_run else "written"
    if built:
        if not dry_run:
            save(to_build, built)
        written.append(to_build.lock)
        show(printable(f"{relative(to_build.lock)} {verb}: {count(sum(built.counts.values()), 'registration')}"))
        _mention_size(built, hooks)
    if old_faults:
        if not dry_run:
            baseline.write(to_check.baseline_to_write, old_faults)
        written.append(to_check.baseline_to_write)
        effect = f"it accepts today's {tally(old_faults)}, so that only new ones fail"
        show(printable(f"{relative(to_check.baseline_to_write)} {verb}: {effect}"))
    if dry_run:
        notice("nothing was changed")
        return

    for addition in additions:
        addition.write()
    if git_hooks:
        _install(git_hooks)
    if written:
        notice(f"next: git add {' '.join(map(relative, written))}")


def _new_lockfile(request: Request, checked: Outcome | None, *, is_asked_for: bool) -> Outcome | None:
    """Return the outcome whose lockfile is to be written. One that is there is replaced only for a PATH."""
    if os.path.exists(request.lock) and not is_asked_for:
        return None
    checked = checked or run(request, wants_lock=False)
    if is_empty(request, checked):
        return None
    built = run(request, wants_lock=True)
    return None if is_current(request, built) else built


def _faults_to_accept(request: Request, checked: Outcome | None) -> list[Finding]:
    """Return what a first baseline must hold: nothing, unless an error would stop the first commit."""
    if checked is None or os.path.exists(request.baseline_to_write):
        return []
    faults = [finding for finding in checked.findings if finding.severity != "note"]
    return faults if any(finding.severity == "error" for finding in faults) else []


def _diff(addition: FileAddition) -> Iterator[str]:
    name = relative(addition.path)
    before = addition.before.splitlines()
    for line in difflib.unified_diff(before, addition.after.splitlines(), name, name, n=1, lineterm=""):
        yield click.style(printable(line), fg="green" if line.startswith("+") else None)


def _mention_size(built: Outcome, hooks: FileAddition | None) -> None:
    size = len(built.lock_text.encode())
    if hooks and size > _LARGE_FILE_BYTES and "check-added-large-files" in hooks.before:
        advice = r"give that hook `exclude: zoo-index\.lock$`"
        notice(f"note: the lockfile has {size // 1024} KiB, which check-added-large-files may refuse; {advice}")


def _install(hook_types: list[str]) -> None:
    obstacle = setting_up.install_git_hooks(hook_types)
    if obstacle:
        notice(f"the hooks do not run in this clone yet ({obstacle}); run `pre-commit install`")
    else:
        show(f"git now runs {pre_commit_config.NAME} on each commit and merge")
