"""`zoo-index preflight`"""

from dataclasses import replace

import click

from indexer.cli import options
from indexer.cli.output import notice, progress
from indexer.cli.reporting import doubts_to_print, mention_doubts, print_findings, tally
from indexer.pipeline.preflight import with_command
from indexer.pipeline.request import make_request
from indexer.pipeline.run import Outcome, run


@click.command("preflight", context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="COMMAND...", nargs=-1, required=True)
@options.findings_format
@click.option("--notes", is_flag=True, help="Also list each place that could not be checked.")
@options.python
@options.no_cache
@options.lock
def command(
    words: tuple[str, ...], style: str, notes: bool, python: str | None, no_cache: bool, lock: str | None
) -> int:
    """Check one launch without running it: its script, its arguments, and the config that it composes.

    \b
      zoo-index preflight python train.py model=big trainer.lr=1e-3 && sbatch ...

    Put zoo-index's own options before the command. It exits 1 if there is an error.
    """
    request = with_command(make_request(lock=lock, python=python), words)
    with progress() as reporter:
        outcome = run(replace(request, cache=not no_cache), wants_lock=False, progress=reporter)
    severities = request.settings.severity
    listed_doubts = doubts_to_print(outcome.doubts, severities, wants_notes=notes)
    status = print_findings([*outcome.findings, *listed_doubts], style)
    if style == "text":
        notice(_summary(outcome))
    mention_doubts(outcome.doubts, severities, offers_notes=not listed_doubts)
    return status


def _summary(outcome: Outcome) -> str:
    if not (outcome.checked or outcome.findings):
        return "checked nothing"
    return f"checked {', '.join(outcome.checked) or 'the command'}: {tally(outcome.findings)}"
