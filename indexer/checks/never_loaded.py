"""A registration that no program makes, where that is very likely a mistake."""

from collections.abc import Iterator
from posixpath import basename, dirname

from indexer.checks.report import Report
from indexer.graph.assemble import Zoo
from indexer.plumbing.paths import ancestors, is_within, relative
from indexer.registries.ledger import Entry
from indexer.registries.roles import cannot_be_imported, project_of


def check(zoo: Zoo) -> Iterator[Report]:
    unloaded = [entry for entry in zoo.entries if not _is_loaded(zoo, entry) and not (entry.missing or entry.implied)]
    reasons: dict[tuple[object, str], tuple[str, str] | None] = {}
    for entry in unloaded:
        key = entry.owner, entry.registry
        if key not in reasons:
            reasons[key] = _left_out_of_scans(zoo, entry) if entry.profile.startup.scans else _forgotten(zoo, entry)
        if found := reasons[key]:
            problem = f"{entry.label} is never loaded: {found[0]}"
            yield Report("warning", entry.site, entry.subject, problem, found[1])


def _is_loaded(zoo: Zoo, entry: Entry) -> bool:
    return entry.owner in zoo.loading.possible or bool(entry.loaded_by) or entry.owner.path is None


def _forgotten(zoo: Zoo, entry: Entry) -> tuple[str, str] | None:
    """A file or folder that nothing imports, among others for the same registry that are mostly loaded."""
    library, path = zoo.machine.library, entry.owner.path or ""
    if zoo.machine.ledger.registries[entry.registry].style == "table":
        return None
    files = {
        it.owner.path: _is_loaded(zoo, it) for it in zoo.entries if it.registry == entry.registry and it.owner.path
    }
    for unit in ancestors(path):
        folder = dirname(unit)
        if not library.lists(folder) or (unit != path and project_of(library, path) == unit):
            return None
        siblings: dict[str, bool] = {}
        for other, is_loaded in files.items():
            if is_within(other, folder):
                name = other[len(folder) + 1 :].partition("/")[0]
                siblings[name] = siblings.get(name, False) or is_loaded
        if any(siblings.values()):
            break
    else:
        return None
    inside = [zoo.loading.module_of(other) for other in library.names if is_within(other, unit)]
    is_imported = any(not is_within(it.path or "", unit) for module in inside for it in zoo.loading.importers(module))
    loaded = sum(siblings.values())
    # A package that loads its own files may well be meant to be imported by its users.
    if is_imported or loaded * 2 < len(siblings) or (unit != path and loaded < 2):
        return None
    if cannot_be_imported(library, path):
        return "Python cannot import a file of this name here", "rename the file, or remove it"
    where = f"{folder}/__init__.py"
    place = relative(where, zoo.base) if where in library.names else "the script that needs it"
    return f"nothing imports {basename(unit)}, unlike its neighbours", f"import {entry.owner.name} in {place}"


def _left_out_of_scans(zoo: Zoo, entry: Entry) -> tuple[str, str] | None:
    if entry.loaded is not False:
        return None
    path, scans = entry.owner.path or entry.site.path, entry.profile.startup.scans
    homes = [it for it in zoo.machine.ledger.directories if it.path and is_within(path, it.path)]
    if patterns := [scan.files for scan in scans if any(home.kind == scan.directory for home in homes)]:
        where = relative(homes[0].path or "", zoo.base)
        reason = f"under {where} start-up imports only {' and '.join(dict.fromkeys(patterns))}, not {basename(path)}"
        return reason, "rename the file, or import it from one that is loaded"
    advice = "register its directory, or import it from a file that is loaded"
    return "its file is outside the registered directories", advice
