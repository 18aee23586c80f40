"""What the rules about registrations could not see of a zoo."""

from collections.abc import Iterator

from indexer.checks.report import location_of
from indexer.plumbing.doubts import Doubt, Reason
from indexer.zoo.assemble import Zoo


def unread_libraries(zoo: Zoo) -> Iterator[Doubt]:
    """Yield a doubt for each library that the tree registers into, and whose own names are not at hand."""
    for package in zoo.unread_packages():
        first = next(entry for entry in zoo.entries if entry.registry.partition(".")[0] == package)
        subject = f"a clash with {package}'s own names"
        if zoo.machine.library.locate(package):
            yield Doubt(Reason.OPEN_REGISTRY, location_of(zoo, first.site), subject, first.registry)
        else:
            yield Doubt(Reason.NOT_INSTALLED, location_of(zoo, first.site), subject, package)
