"""Chooses the few scripts that are worth running, because they may register a name twice."""

from collections import defaultdict

from indexer.graph.loading import Loading
from indexer.interpreter.values import Module
from indexer.registries.ledger import Entry, Simulation
from indexer.workspace.library import Library
from indexer.workspace.roles import is_test, package_of


def scripts_that_may_clash(machine: Simulation, loading: Loading) -> list[str]:
    """Return the paths of the scripts that may load two files with one name, or one file twice."""
    entries = [entry for entry in machine.ledger.entries if entry.repeat != "allowed"]
    loading_two = _scripts_loading_namesakes(machine.library, loading, entries)
    return sorted(loading_two | _scripts_with_short_names(machine.library, entries))


def _scripts_loading_namesakes(library: Library, loading: Loading, entries: list[Entry]) -> set[str]:
    owners: dict[tuple[str, str, str], set[Module]] = defaultdict(set)
    for entry in entries:
        if not entry.owner.is_dependency:
            owners[entry.key].add(entry.owner)
    scripts: set[Module] = set()
    for modules in {frozenset(modules) for modules in owners.values() if len(modules) > 1}:
        packages = {package_of(library, module.path or "") for module in modules}
        start_together = modules <= loading.sure and len(packages) == 1  # which shows the clash without a script
        if not start_together:
            scripts |= loading.scripts_importing(modules)
    return {script.path for script in scripts if script.path}


def _scripts_with_short_names(library: Library, entries: list[Entry]) -> set[str]:
    """Return the files that edit `sys.path`, and import a registering module by the end of its name.

    sys.path.append("birds/models")
    import wren  # which is birds.models.wren too
    """
    short_names: set[str] = set()
    for module in {entry.owner for entry in entries}:
        parts = module.name.split(".")
        short_names.update(".".join(parts[start:]) for start in range(1, len(parts)))
    found = set()
    for path in library.names:
        sketch = library.sketch(path)
        if not sketch.edits_path or is_test(library, path):
            continue
        for statement in sketch.imports:
            if not statement.level and {statement.module, f"{statement.module}.{statement.name}"} & short_names:
                found.add(path)
    return found
