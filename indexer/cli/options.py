"""The options and argument handling that several commands share."""

import os
from typing import TYPE_CHECKING

import click

from indexer.cli.output import notice
from indexer.plumbing.errors import ZooIndexError

if TYPE_CHECKING:
    from indexer.lock.index import Index

CONFIG_SUFFIXES = (".py", ".yaml", ".yml", ".json", ".toml")


def expand_wildcards(_context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    """Return paths with each `*` and `?` expanded, which Windows's shells leave to the program.

    A path that exists is taken as it is. So is one that matches nothing, for the command to say that it is not there.
    """
    expanded = []
    for path in given:
        matches = []
        if ("*" in path or "?" in path) and not os.path.lexists(path):
            import glob  # which a query does without

            matches = sorted(glob.glob(path.replace("[", "[[]"), recursive=True))
        expanded += matches or [path]
    return tuple(expanded)


lock = click.option(
    "--lock",
    metavar="FILE",
    type=click.Path(dir_okay=False),
    help="The lockfile. [default: the nearest zoo-index.lock]",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
paths = click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(), callback=expand_wildcards)
profile = click.option(
    "--profile", multiple=True, metavar="NAME", help="A profile's name or file, in place of those detected."
)
upstream = click.option(
    "--upstream",
    multiple=True,
    metavar="LOCK",
    type=click.Path(),
    help="The lockfile of a library that this tree extends.",
)
python = click.option(
    "--python",
    metavar="PATH",
    type=click.Path(),
    help="The interpreter, environment or directory of packages to read dependencies from. It is never run.",
)
library = click.option(
    "--library",
    "libraries",
    multiple=True,
    metavar="PACKAGE",
    help="Ask this installed library, in place of the lockfile. It works in any directory.",
)
overrides = click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="OVERRIDE",
    help="An override as the program takes it, such as model=large or +seed=1. More may follow it.",
)
tracked = click.option("--tracked", is_flag=True, help="Read only the files in git's index.")
no_cache = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 256),
    metavar="N",
    help="The most processes to parse with, besides one of low priority.",
)
findings_format = click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github", "sarif"]),
    default="text",
    help="How to print the findings.",
)


def asks_libraries(libraries: tuple[str, ...], lock: str | None) -> bool:
    """Tell whether a query goes to installed libraries at once: one is named, or there is no lockfile."""
    from indexer.lock import file as lockfile

    if libraries and lock:
        raise click.UsageError("give --library or --lock, not both")
    return bool(libraries) or lockfile.locate(lock) is None


def open_index(path: str | None) -> "Index":
    from indexer.lock.index import Index

    index = Index.open(path)
    if text := index.incompleteness():
        notice(f"note: {text}")
    return index


def complete_names(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    from indexer.lock.index import Index
    from indexer.lock.records import PROCESSOR
    from indexer.query import kinds

    try:
        index = Index.open(ctx.params.get("lock"))
        entries = index.registrations
        parent = ctx.parent.info_name if ctx.parent else None
        if parent == "model" or param.name == "model":
            entries = kinds.among(entries, kinds.model_kinds(index))
        elif parent == "data_processor":
            entries = kinds.among(entries, kinds.foremost(index, PROCESSOR))
    except ZooIndexError:
        return []
    if param.name == "kind":
        names = {entry.kind for entry in entries}
    else:
        names = {entry.id if ":" in incomplete else entry.name for entry in entries}
    return sorted(name for name in names if name.startswith(incomplete) and name.isprintable())


class CommandWithOverrides(click.Command):
    """Takes `--set a=1 b=2` for `--set a=1 --set b=2`, so that a program's own words can be pasted in."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt_out: list[str] = []
        for word in args:
            follows_override = spelt_out[-2:-1] == ["--set"]
            is_override = "=" in word or word.startswith("~")
            if follows_override and is_override and not word.startswith("-") and not os.path.exists(word):
                spelt_out.append("--set")
            spelt_out.append(word)
        return super().parse_args(ctx, spelt_out)
