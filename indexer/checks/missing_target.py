"""A table entry or a call whose module or class is not there."""

from collections.abc import Iterator

from indexer.checks.report import Report
from indexer.plumbing.errors import did_you_mean
from indexer.registries.ledger import Entry
from indexer.registries.targets import split_path
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    for entry in zoo.entries:
        if entry.missing:
            advice = _near(zoo, entry) or "correct the path, or remove the registration"
            yield Report(
                "error", entry.site, entry.subject, f"{entry.label} points at nothing: {entry.missing}", advice
            )


def _near(zoo: Zoo, entry: Entry) -> str:
    module, name = split_path(entry.written_path)
    if home := zoo.machine.modules.get(zoo.machine.library.files.get(module, "")):
        return did_you_mean(name, home.scope.names.named())
    package, _, last = module.rpartition(".")
    siblings = (other.rpartition(".") for other in zoo.machine.library.files)
    return did_you_mean(last, (sibling for parent, _, sibling in siblings if parent == package), 0.8)
