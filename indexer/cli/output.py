"""Results go to standard output; notices and progress go to standard error."""

import errno
import json
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

import click

from indexer.plumbing.codec import Json
from indexer.plumbing.progress import Progress
from indexer.render.terminal import inert_in_ci, printable

_PATIENCE = 0.5
_WIDTH = 36


def _colour() -> bool | None:
    return False if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" else None


def show(text: str | Iterable[str], *, paged: bool = False) -> None:
    text = text if isinstance(text, str) else "\n".join(text)
    with _until_reader_leaves(sys.stdout):
        if paged and sys.stdout.isatty():
            click.echo_via_pager(text, color=_colour())
        elif text:
            click.echo(text, color=_colour())


def show_bytes(data: bytes) -> None:
    """Print what another program must get exactly as it is, in any encoding and with any line endings."""
    with _until_reader_leaves(sys.stdout):
        click.echo(data, nl=False)


@contextmanager
def _until_reader_leaves(stream: TextIO) -> Iterator[None]:
    """A reader that has had enough, as `head` does, changes no exit status."""
    try:
        yield
    except OSError as error:
        _discard(stream)
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as the latter
            raise


def _discard(stream: TextIO) -> None:
    """Send what is still buffered nowhere, or Python fails again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def show_json(data: Json) -> None:
    show(json.dumps(data, indent=2))


def notice(text: str) -> None:
    with _until_reader_leaves(sys.stderr):
        click.echo(inert_in_ci(printable(text)), err=True)


def complain(text: str) -> None:
    lines = inert_in_ci("\n  ".join(map(printable, text.split("\n  "))))
    click.echo(f"{click.style('error', fg='red', bold=True)}: {lines}", err=True, color=_colour())


@contextmanager
def progress() -> Iterator[Progress]:
    """A counter that appears on a terminal once the work has gone on for a while."""
    due, is_shown = time.monotonic() + _PATIENCE, False

    def report(activity: str, done: int, total: int) -> None:
        nonlocal due, is_shown
        if time.monotonic() > due and sys.stderr.isatty():
            due, is_shown = time.monotonic() + 0.1, True
            click.echo(f"\r{activity}: {done} of {total}".ljust(_WIDTH), err=True, nl=False)

    try:
        yield report
    finally:
        if is_shown:
            click.echo("\r" + " " * _WIDTH + "\r", err=True, nl=False)
