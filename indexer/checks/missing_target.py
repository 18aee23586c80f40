"""A table entry or a call whose module or class is not there."""

from collections.abc import Iterator

from indexer.checks.report import Report
from indexer.plumbing.findings import Suggestion, suggest
from indexer.registries.targets import split_path
from indexer.zoo.assemble import Zoo

_MODULE_CUTOFF = 0.8
"""The modules of one package often have names that are much alike."""


def check(zoo: Zoo) -> Iterator[Report]:
    for entry in zoo.entries:
        if entry.missing:
            suggestion = _similar_targets(zoo, entry.written_path)
            problem = f"{entry.label} points at nothing: {entry.missing}"
            advice = suggestion.question or "correct the path, or remove the registration"
            yield Report("error", entry.site, entry.subject, problem, advice, suggestion=suggestion)


def _similar_targets(zoo: Zoo, written_path: str) -> Suggestion:
    """Return the names in a path's module that may be meant, or the modules, if it is the module that is missing."""
    files = zoo.machine.library.files
    module_name, name = split_path(written_path)
    if module := zoo.machine.modules.get(files.get(module_name, "")):
        return suggest(name, module.scope.names.named())
    package, _, last_part = module_name.rpartition(".")
    siblings = [other.rpartition(".")[2] for other in files if other.rpartition(".")[0] == package]
    return suggest(last_part, siblings, _MODULE_CUTOFF)
