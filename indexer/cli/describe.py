"""`zoo-index describe`"""

import os
from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple

import click

from indexer.cli import options
from indexer.cli.output import complain, notice, progress, show, show_json
from indexer.lock.index import Index
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute
from indexer.query import answers, converters
from indexer.query.names import AmbiguousError, find
from indexer.render.describe import describe

if TYPE_CHECKING:
    from indexer.explain.names import Sources


class _Where(NamedTuple):
    """The options that say which libraries are asked."""

    libraries: tuple[str, ...]
    lock: str | None
    python: str | None


@click.command("describe")
@click.argument("names", metavar="NAME...", nargs=-1, required=True, shell_complete=options.complete_names)
@click.option("--fields", is_flag=True, help="Show the fields of its config.")
@click.option("--deprecated", is_flag=True, help="Show the fields, with the deprecated ones too.")
@click.option("--members", is_flag=True, help="Show the methods, properties and variables of its class.")
@click.option("--locate", is_flag=True, help="Read the sources too, for line numbers.")
@options.as_json
@options.library
@options.python
@options.lock
def command(
    names: tuple[str, ...],
    fields: bool,
    deprecated: bool,
    members: bool,
    locate: bool,
    as_json: bool,
    libraries: tuple[str, ...],
    python: str | None,
    lock: str | None,
) -> int:
    """Describe a registration, class, function, module or field, or what a config builds.

    NAME is a registered name, KIND:NAME, NAME.FIELD, a dotted name, or the path of a config file. One that the
    project does not register is sought in the installed libraries that it imports.
    """
    configs = set(filter(_is_path_of_config, names))
    has_index = bool(set(names) - configs) and not options.asks_libraries(libraries, lock)
    index = options.open_index(lock) if has_index else None
    answered = 0
    with ExitStack() as stack:
        sources = _read_sources(stack, lock, python, checks_lockfile=locate) if (locate and index) or configs else None
        for name in names:
            try:
                if name in configs:
                    answer = _answer(name, None, sources, locate=locate)
                else:
                    answer = _own_or_installed(name, index, sources, _Where(libraries, lock, python), locate=locate)
            except ZooIndexError as error:
                complain(str(error))
                if index and name not in configs and not isinstance(error, AmbiguousError):
                    from indexer.cli.absence import mention_unseen_in_lockfile

                    mention_unseen_in_lockfile(index, lock, python, name)
                continue
            if as_json:
                show_json(answer)
            else:
                lines = describe(answer, fields=fields, deprecated=deprecated, members=members)
                show(["", *lines] if answered else lines)
            answered += 1
    return 0 if answered == len(names) else 2


def _is_path_of_config(name: str) -> bool:
    return name.endswith(options.CONFIG_SUFFIXES) and ("/" in name or os.path.isfile(name))


def _read_sources(stack: ExitStack, lock: str | None, python: str | None, *, checks_lockfile: bool) -> "Sources":
    from indexer.explain.names import read_sources, staleness
    from indexer.pipeline.request import make_request

    if checks_lockfile and (stale := staleness(lock, python)):
        notice(f"note: {stale}")
    with progress() as report:
        return stack.enter_context(read_sources(make_request(lock=lock, python=python), report))


def _own_or_installed(
    name: str, index: Index | None, sources: "Sources | None", where: _Where, *, locate: bool
) -> answers.Answer:
    """Return the description of a name in the project's index, if it has one and that has the name, or a library's."""
    own_error = None
    if index:
        try:
            return _answer(name, index, sources, locate=locate)
        except AmbiguousError:
            raise
        except ZooIndexError as error:
            own_error = error

    from indexer.cli.libraries import holder_of, in_place_of_lockfile, likeliest_for, of_project

    if own_error:
        holder = holder_of(name, of_project(where.lock, where.python))
        if holder is None:
            raise own_error
    else:
        holder = likeliest_for(name, in_place_of_lockfile(*where, says_so=False))
    library, name = holder
    if not locate:
        return library.marked(_from_lockfile(library.index, name))

    from indexer.explain.names import read_sources

    with read_sources(library.request) as of_library:
        return library.marked(_answer(name, library.index, of_library, locate=True))


def _answer(name: str, index: Index | None, sources: "Sources | None", *, locate: bool) -> answers.Answer:
    """Return the description of a name in the index, or with no index, of the config at that path."""
    if index and not locate:
        return _from_lockfile(index, name)

    from indexer.explain.answers import located, what_it_builds

    assert sources
    if index:
        return located(sources, _from_lockfile(index, name))
    return what_it_builds(sources, absolute(name))


def _from_lockfile(index: Index, name: str) -> answers.Answer:
    try:
        return answers.describe(index, find(index, name))
    except AmbiguousError:
        raise
    except ZooIndexError:
        from indexer.query.fields import describe_field

        if answer := converters.describe(index, name) or describe_field(index, name):
            return answer
        raise
