"""`zoo-index usages`"""

import os
from collections import Counter
from typing import TYPE_CHECKING

import click

from indexer.cli import options
from indexer.cli.output import complain, notice, progress, show, show_json
from indexer.plumbing.codec import Json
from indexer.plumbing.errors import ZooIndexError, count
from indexer.plumbing.paths import absolute, relative
from indexer.render.terminal import printable, table

if TYPE_CHECKING:
    from indexer.configs.tree import Place
    from indexer.explain.names import Sources
    from indexer.refactor.usages import Usages

_CONFIG_SUFFIXES = (".py", ".yaml", ".yml", ".json", ".toml")


@click.command("usages")
@click.argument("name", shell_complete=options.complete_names)
@options.paths
@options.as_json
@options.python
@options.lock
def command(name: str, paths: tuple[str, ...], as_json: bool, python: str | None, lock: str | None) -> int:
    """List the configs and lines of code that ask for a name or a class, and its subclasses.

    If NAME is a config file or a script, list the configs that inherit it, and the commands and code that name it.
    It reads PATH, or else the sources that the lockfile was built from.
    """
    from indexer.explain.names import read_sources
    from indexer.pipeline.request import make_request

    with progress() as report, read_sources(make_request(paths, lock=lock, python=python), report) as sources:
        if name.lower().endswith(_CONFIG_SUFFIXES) and (os.path.exists(name) or not sources.candidates(name)):
            return _of_config(sources, absolute(name), as_json)
        if option := sources.option(name):
            return _of_config(sources, sources.file_of(option), as_json)
        return _of_name(sources, name, as_json)


def _of_config(sources: "Sources", path: str, as_json: bool) -> int:
    from indexer.configs.tree import Place
    from indexer.explain.launches import code_naming, commands_naming
    from indexer.explain.usages import inheritors
    from indexer.pipeline.configs import require_config
    from indexer.render.names import place_text

    heirs = inheritors(sources.uses, path)
    if not heirs:  # a base that is gone may still have some
        require_config(path)
    naming = sorted({(place, "command") for place, _ in commands_naming(sources.uses, {path})})
    naming += ((place, "code") for place in code_naming(sources.uses, path))
    if as_json:
        show_json([*(_row(Place(heir), "inherits") for heir in heirs), *(_row(place, how) for place, how in naming)])
    else:
        show(printable(relative(heir)) for heir in heirs)
        show(table([(place_text(place), how) for place, how in naming]))
        summary = f"{count(len(heirs), 'config')} {'inherits' if len(heirs) == 1 else 'inherit'} {relative(path)}"
        notice(f"{summary}; it is named in {count(len(naming), 'place')}" if naming else summary)
    return 0


def _of_name(sources: "Sources", name: str, as_json: bool) -> int:
    from indexer.cli.absence import mention_unseen_in_sources
    from indexer.render.names import place_text, unfollowed_lines

    try:
        label, usages = _find(sources, name)
    except ZooIndexError as error:
        complain(str(error))
        if not sources.candidates(name):
            mention_unseen_in_sources(sources.request, sources.zoo, name)
        return 2

    if as_json:
        show_json([_row(usage.place, usage.how) for usage in usages.found])
    else:
        show(table([(place_text(usage.place), usage.how) for usage in usages.found]))
        summary = f"{count(len(usages.found), 'usage')} of {label}"
        if tally := Counter(usage.how for usage in usages.found):
            summary += ": " + ", ".join(f"{number} {how}" for how, number in tally.items())
        notice(summary)
    for line in unfollowed_lines(usages.unfollowed, "may mean it too"):
        notice(line)
    return 0


def _find(sources: "Sources", name: str) -> "tuple[str, Usages]":
    """Return what a name means, and its usages: a registration, or else a class or function. Raises ZooIndexError."""
    from indexer.explain.definitions import definitions_called
    from indexer.refactor.usages import find_usages, find_usages_of_definition

    try:
        entry = sources.entry(name)
    except ZooIndexError:
        queries = sources.uses.codebase.resolver.queries
        definitions = [] if sources.candidates(name) else definitions_called(sources.zoo, queries, name)
        if not definitions:
            raise
        if len(definitions) > 1:
            targets = ", ".join(definition.target for definition in definitions)
            raise ZooIndexError(f"{name!r} could mean any of: {targets}") from None
        return definitions[0].target, find_usages_of_definition(sources, definitions[0])
    return entry.label, find_usages(sources, entry)


def _row(place: "Place", how: str) -> dict[str, Json]:
    return {"file": relative(place.file), "line": place.line, "column": place.column, "how": how}
