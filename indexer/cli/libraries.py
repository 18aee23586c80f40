"""How `list`, `describe`, `search` and `why` turn to installed libraries. A lockfile's answers never import this."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from indexer.cli.output import notice, progress
from indexer.lock import file as lockfile
from indexer.lock.index import Index
from indexer.pipeline.libraries import LibraryIndex, named_library, project_libraries, unread_libraries
from indexer.pipeline.request import make_request
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.findings import suggest
from indexer.query.answers import Answer
from indexer.query.names import AmbiguousError, find


def of_project(lock: str | None, python: str | None) -> Iterator[LibraryIndex]:
    """Yield the libraries that the project imports. A lockfile also answers where they cannot be told."""
    with progress() as report, suppress(ZooIndexError):
        yield from project_libraries(lock, python, report)


def rows_of_all(found: list[LibraryIndex], rows_of: Callable[[Index], list[Answer]]) -> list[Answer]:
    """Return the rows that the libraries give. An error is raised only if each of them has one."""
    rows: list[Answer] = []
    errors = []
    for library in found:
        try:
            rows += map(library.marked, rows_of(library.index))
        except ZooIndexError as error:
            errors.append(error)
    if errors and len(errors) == len(found):
        raise errors[0]
    return rows


def in_place_of_lockfile(
    named: tuple[str, ...], lock: str | None, python: str | None, *, says_so: bool = True
) -> list[LibraryIndex]:
    """Return the libraries that are named, or else those of the project. With none, raise what is missing."""
    with progress() as report:
        if named:
            return [named_library(package, python, report) for package in named]
        found = list(project_libraries(lock, python, report))
    if not found:
        raise ZooIndexError(_what_is_missing(lock, python))
    if says_so:
        notice(f"note: from {', '.join(library.label for library in found)}; `zoo-index build` indexes your own names")
    return found


def _what_is_missing(lock: str | None, python: str | None) -> str:
    """Return why a query has nothing to answer from, with the remedy."""
    if doubts := unread_libraries(make_request(lock=lock, python=python)):
        problems = ", and ".join(doubt.explanation for doubt in doubts)
        return f"{problems}; {doubts[0].reason.remedy}; for your own names, run `zoo-index build PATH` first"
    return (
        f"no {lockfile.NAME} here or in a directory above; run `zoo-index build PATH` first, or name one with"
        " --lock; --library PACKAGE asks an installed library"
    )


def likeliest_for(name: str, found: list[LibraryIndex]) -> tuple[LibraryIndex, str]:
    """Return the library that has a name, or else the one with the nearest, whose error then offers that."""
    if holder := holder_of(name, found):
        return holder
    holders = {record.name: library for library in reversed(found) for record in library.index.own}
    nearest = next(iter(suggest(name, holders).replacements), "")
    return holders.get(nearest, found[0]), name


def holder_of(name: str, found: Iterable[LibraryIndex]) -> tuple[LibraryIndex, str] | None:
    """Return the first library that has a name, and the name as it has it: `net50` for `net50.tag`."""
    for library in found:
        with suppress(ZooIndexError):
            with suppress(AmbiguousError):
                find(library.index, name)
            return library, name
        if library.index.named(stem := name.partition(".")[0]):
            return library, stem
    return None
