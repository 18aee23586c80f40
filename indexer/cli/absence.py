"""The line that follows "nothing of that name is registered": where the name may be all the same."""

from typing import TYPE_CHECKING

from indexer.cli.reporting import mention_doubts
from indexer.pipeline.blind_spots import left_out_of_roots, stale_lockfile
from indexer.pipeline.request import Request, make_request
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import relative

if TYPE_CHECKING:
    from indexer.lock.index import Index
    from indexer.zoo.assemble import Zoo


def mention_unseen_in_sources(request: Request, zoo: "Zoo", name: str) -> None:
    """Say what the sources that were read leave out."""
    from indexer.pipeline.libraries import unread_libraries

    unread = list(zoo.unread_packages())
    doubts = [_not_installed(request, package) for package in unread]
    doubts += [doubt for doubt in unread_libraries(request) if doubt.cause not in unread]
    for path, fault in sorted(zoo.machine.unreadable.items()):
        doubts.append(Doubt(Reason.FILE_SKIPPED, Location(path), relative(path), fault.problem))
    mention_doubts(doubts + _outside_roots(request, name), request.settings.severity)


def mention_unseen_in_lockfile(index: "Index", lock: str | None, python: str | None, name: str) -> None:
    """Say what a lockfile leaves out. It has already told of the files that could not be read."""
    try:
        request = make_request(lock=lock, python=python)
    except ZooIndexError:  # a lockfile also answers where its sources and settings are not usable
        return
    outside = (registry.name for registry in index.registries.values() if not registry.file)
    packages = sorted({registry.partition(".")[0] for registry in outside} - {request.package})
    doubts = [_not_installed(request, package) for package in packages if not request.environment.has(package)]
    mention_doubts(doubts + stale_lockfile(lock) + _outside_roots(request, name), request.settings.severity)


def _not_installed(request: Request, package: str) -> Doubt:
    return Doubt(Reason.NOT_INSTALLED, Location(request.lock), f"what {package} registers", package)


def _outside_roots(request: Request, name: str) -> list[Doubt]:
    """`name` may have a kind or a scope before it."""
    bare_name = name.rpartition(":")[2].rpartition(".")[2]
    return left_out_of_roots(request, in_code=[bare_name], in_configs=[])
