"""A registration that no program makes, where that is very likely a mistake."""

from collections.abc import Iterator
from posixpath import basename, dirname

from indexer.checks.report import Report
from indexer.interpreter.values import Module
from indexer.plumbing.paths import ancestors, is_within, relative
from indexer.registries.ledger import Entry
from indexer.workspace.roles import cannot_be_imported, project_of
from indexer.zoo.assemble import Zoo


def check(zoo: Zoo) -> Iterator[Report]:
    taken = {entry.key for entry in zoo.entries if _is_loaded(zoo, entry)}
    unloaded = [entry for entry in zoo.entries if not (_is_loaded(zoo, entry) or entry.missing or entry.implied)]
    # To import a file whose names are taken would be bad advice. That one is a duplicate, if anything.
    rivals = {entry.owner for entry in unloaded if entry.key in taken and not entry.profile.startup.scans}
    reasons: dict[tuple[Module, str], tuple[str, str] | None] = {}
    for entry in (entry for entry in unloaded if entry.owner not in rivals):
        key = entry.owner, entry.registry
        if key not in reasons:
            reasons[key] = _left_out_of_scans(zoo, entry) if entry.profile.startup.scans else _forgotten(zoo, entry)
        if found := reasons[key]:
            yield Report("warning", entry.site, entry.subject, f"{entry.label} is never loaded: {found[0]}", found[1])


def _is_loaded(zoo: Zoo, entry: Entry) -> bool:
    return entry.owner in zoo.loading.possible or bool(entry.loaded_by) or entry.owner.path is None


def _forgotten(zoo: Zoo, entry: Entry) -> tuple[str, str] | None:
    """A file or folder that nothing imports, among others for the same registry that are mostly loaded."""
    library, path = zoo.machine.library, entry.owner.path or ""
    if zoo.machine.ledger.registries[entry.registry].style == "table":
        return None
    peers = [other for other in zoo.entries if other.registry == entry.registry]
    peers = [other for other in peers if other.owner is entry.owner or not zoo.loading.is_script(other.owner)]
    files = {other.owner.path: _is_loaded(zoo, other) for other in peers if other.owner.path}
    for unit in ancestors(path):
        if not library.lists(folder := dirname(unit)) or project_of(library, path) == unit:
            return None
        if any(is_loaded and is_within(other, folder) for other, is_loaded in files.items()):
            break
    if not _is_the_odd_one(unit, path, files) or _is_imported(zoo, unit):
        return None
    if cannot_be_imported(library, path):
        return "Python cannot import a file of this name here", "rename the file, or remove it"
    where = f"{folder}/__init__.py"
    place = relative(where, zoo.base) if where in library.names else "the script that needs it"
    return f"nothing imports {basename(unit)}, unlike its neighbours", f"import {entry.owner.name} in {place}"


def _is_the_odd_one(unit: str, path: str, files: dict[str, bool]) -> bool:
    """Whether at least half of the files and folders beside `unit` are loaded. `path` is the file in question."""
    start = len(dirname(unit)) + 1
    beside = {other: is_loaded for other, is_loaded in files.items() if is_within(other, dirname(unit))}
    names = {other[start:].partition("/")[0] for other in beside}
    loaded = {other[start:].partition("/")[0] for other, is_loaded in beside.items() if is_loaded}
    if unit == path:
        return len(loaded) * 2 >= len(names)
    # A package that loads its own files may be meant for its users to import, and a deep one may be anything.
    depth = max(other.count("/") for other, is_loaded in beside.items() if is_loaded)
    return len(loaded) * 2 >= len(names) and len(loaded) > 1 and path.count("/") <= depth + 1


def _is_imported(zoo: Zoo, unit: str) -> bool:
    inside = (zoo.loading.module_of(path) for path in zoo.machine.library.names if is_within(path, unit))
    return any(not is_within(user.path or "", unit) for module in inside for user in zoo.loading.importers(module))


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
