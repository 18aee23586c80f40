"""Gives the queries an index of each installed library that a project takes names from, or that the user names.

Such an index is the lockfile that `build --package` would write. It lies in the cache, and in no project.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from indexer.lock import file as lockfile
from indexer.lock.index import Index
from indexer.pipeline import dependencies
from indexer.pipeline.request import Request, make_request
from indexer.pipeline.run import is_empty, run, take_snapshot
from indexer.pipeline.settings import Settings
from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import absolute, repository_root
from indexer.plumbing.progress import Progress
from indexer.plumbing.stack import deep_recursion
from indexer.workspace.cache import Cache
from indexer.workspace.distributions import HUGE, python_files, version_of
from indexer.workspace.environment import Environment
from indexer.workspace.tree import read_installed

_REGISTERING_LINE = re.compile(rb"^@?[\w.]*regist[\w.]*[(\r\n]", re.MULTILINE | re.IGNORECASE)
_FEWEST_LINES = 2
"""A library that is only imported is indexed if so many of its top-level lines read like registrations."""


@dataclass(frozen=True)
class LibraryIndex:
    package: str
    version: str
    request: Request
    """What reads the library's source."""
    index: Index

    @property
    def label(self) -> str:
        return f"{self.package} {self.version}".strip()

    def marked(self, answer: dict[str, Json]) -> dict[str, Json]:
        """Return an answer of the index with the package and the version, and with its file where it is installed."""
        answer = answer | {"package": self.package, "version": self.version or None}
        if isinstance(file := answer.get("file"), str) and os.path.isfile(path := absolute(file, self.request.base)):
            answer["file"] = path
        return answer


def named_library(package: str, python: str | None, progress: Progress | None) -> LibraryIndex:
    """Return the index of one installed library. Raises ZooIndexError if it is not installed or registers nothing."""
    environment = make_request(python=python).environment
    found = environment.locate(package)
    if found and found.directories:
        directory = found.directories[0]
    else:
        directory = dependencies.find_package(package, environment if python else Environment(), [absolute(".")])
    library = _index_of(package, directory, environment, progress)
    if library is None:
        raise ZooIndexError(f"no registrations found in the installed {package}")
    return library


def project_libraries(lock: str | None, python: str | None, progress: Progress | None) -> Iterator[LibraryIndex]:
    """Yield the index of each installed library with registries that the project imports, those that it asks first."""
    request = make_request(lock=lock, python=python)
    if not request.environment or request.package or not _is_a_project(request):
        return
    for package in _packages_with_registries(request, progress):
        found = request.environment.locate(package)
        library = (
            _index_of(package, found.directories[0], request.environment, progress)
            if found and found.directories
            else None
        )
        if library:
            yield library


def unread_libraries(request: Request) -> list[Doubt]:
    """Return a doubt for each well-known library of names that the project imports and the environment lacks."""
    from indexer.frameworks.name_libraries import NAME_FUNCTIONS
    from indexer.lock.upstreams import Upstreams
    from indexer.lookups.queries import CodeQueries
    from indexer.pipeline.reading import open_library
    from indexer.registries.ledger import Simulation

    if request.package or not _is_a_project(request):
        return []
    packages = sorted({dotted.partition(".")[0] for dotted in NAME_FUNCTIONS})
    with open_library(request, take_snapshot(request), Cache(), None) as library, deep_recursion():
        queries = CodeQueries(Simulation(library, [], Upstreams([])))
        absent = [package for package in packages if package not in library.namespaces and not library.locate(package)]
        imported = [package for package in absent if queries.importers(package)]
    reason = Reason.NOT_INSTALLED if request.environment else Reason.NO_ENVIRONMENT
    return [Doubt(reason, Location(request.lock), f"what {package} registers", package) for package in imported]


def _is_a_project(request: Request) -> bool:
    """A query that is typed in some other folder, such as the home directory, must not read all that lies below."""
    here = absolute(".")
    if request.names_a_zoo or request.settings_file or repository_root(here):
        return True
    return any(name.endswith((".py", ".ipynb", ".toml")) or name == "src" for name in request.disk.listing(here))


def _packages_with_registries(request: Request, progress: Progress | None) -> list[str]:
    from indexer.installed.service import InstalledLibraries
    from indexer.lock.upstreams import Upstreams
    from indexer.pipeline.reading import open_library
    from indexer.registries.ledger import Simulation

    with open_library(request, take_snapshot(request), Cache(), progress) as library, deep_recursion():
        installed = InstalledLibraries(Simulation(library, [], Upstreams([])))
        asked = {function.dotted.partition(".")[0] for function in installed.functions}
        imported = sorted(filter(installed.has, installed.used_names), key=lambda name: (name not in asked, name))
        readable = [package for package in imported if installed.size_of(package) <= HUGE]
    return [package for package in readable if package in asked or _seems_to_register(request.environment, package)]


def _seems_to_register(environment: Environment, package: str) -> bool:
    lines = 0
    for path in python_files(environment.locate(package)):
        text = read_installed(path)
        lines += len(_REGISTERING_LINE.findall(text)) if b"regist" in text else 0
        if lines >= _FEWEST_LINES:
            return True
    return False


def _index_of(package: str, directory: str, environment: Environment, progress: Progress | None) -> LibraryIndex | None:
    """Nothing of the project enters the request, so that all projects of one environment share what is kept."""
    request = Request("", (directory,), package, settings=Settings(), environment=environment, names_a_zoo=False)
    request = replace(request, lock=f"{request.base}/{lockfile.NAME}")
    try:
        outcome = run(request, wants_lock=True, progress=progress)
    except ZooIndexError:
        if not is_empty(request, run(request, wants_lock=False)):
            raise
        return None
    version = version_of(environment, package.partition(".")[0], request.base)
    return LibraryIndex(package, version, request, Index(outcome.lock_text, request.lock))
