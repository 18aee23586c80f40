"""A registration that no program makes, where that is very likely a mistake."""

from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename, dirname
from typing import NamedTuple

from indexer.checks.report import Report
from indexer.interpreter.known import primary
from indexer.interpreter.values import Class, Function, Module
from indexer.plumbing.paths import ancestors, is_within, relative
from indexer.registries.ledger import Entry
from indexer.workspace.roles import cannot_be_imported, project_of
from indexer.zoo.assemble import Zoo


class _Omission(NamedTuple):
    """Why a file is not loaded, and how to have it loaded."""

    reason: str
    advice: str


def check(zoo: Zoo) -> Iterator[Report]:
    taken = {entry.key for entry in zoo.entries if _is_loaded(zoo, entry)}
    unloaded: dict[tuple[Module, str], list[Entry]] = defaultdict(list)
    rivals = set()
    for entry in zoo.entries:
        if not (_is_loaded(zoo, entry) or entry.missing or entry.implied):
            unloaded[entry.owner, entry.registry].append(entry)
            if entry.key in taken and not entry.profile.startup.scans:
                rivals.add(entry.owner)

    for (module, _), entries in unloaded.items():
        if module in rivals:
            continue  # to import a file whose names are taken would be bad advice; it is a duplicate, if anything
        first = entries[0]
        omission = _left_out_of_scans(zoo, first) if first.profile.startup.scans else _forgotten(zoo, entries)
        if omission:
            for entry in entries:
                problem = f"{entry.label} is never loaded: {omission.reason}"
                yield Report("warning", entry.site, entry.subject, problem, omission.advice)


def _is_loaded(zoo: Zoo, entry: Entry) -> bool:
    return bool(entry.loaded or entry.loaded_by) or entry.owner in zoo.loading.possible or entry.owner.path is None


def _forgotten(zoo: Zoo, entries: list[Entry]) -> _Omission | None:
    """Explain the entries of a file that nothing imports, beside a loaded one that fills the same registry."""
    entry = entries[0]
    library = zoo.machine.library
    path = entry.owner.path or ""
    if zoo.machine.ledger.registries[entry.registry].style == "table":
        return None
    loaded = _loaded_peers(zoo, entry)
    unit = _unloaded_unit(zoo, path, loaded)
    if unit is None or _is_imported(zoo, unit):
        return None
    folder = dirname(unit)
    neighbours = [peer for peer in loaded if is_within(peer, folder)]
    if unit != path and not _is_laid_out_alike(zoo, path, folder, neighbours):
        return None
    if all(_is_superseded(zoo, entry, folder) for entry in entries):
        return None
    if cannot_be_imported(library, path):
        return _Omission("Python cannot import a file of this name here", "rename the file, or remove it")
    package = f"{folder}/__init__.py"
    importer = relative(package, zoo.base) if package in library.names else "the script that needs it"
    reason = f"nothing imports {basename(unit)}, unlike its neighbours"
    return _Omission(reason, f"import {entry.owner.name} in {importer}")


def _loaded_peers(zoo: Zoo, entry: Entry) -> set[str]:
    """Return the loaded files that fill the entry's registry. Scripts are run, not imported, and do not count."""
    peers = {peer.owner for peer in zoo.entries if peer.registry == entry.registry and _is_loaded(zoo, peer)}
    return {module.path for module in peers if module.path and not zoo.loading.is_script(module)}


def _unloaded_unit(zoo: Zoo, path: str, loaded: set[str]) -> str | None:
    """Return the file, or the folder around it, that lies beside one of the `loaded` files, in the same project."""
    library = zoo.machine.library
    project = project_of(library, path)
    for unit in ancestors(path):
        if unit == project or not library.lists(dirname(unit)):
            return None
        if any(is_within(peer, dirname(unit)) for peer in loaded):
            return unit
    return None


def _is_laid_out_alike(zoo: Zoo, path: str, folder: str, neighbours: list[str]) -> bool:
    """Tell whether a file in an unloaded subpackage is of the sort that the package `folder` imports.

    A subpackage may be meant for its users to import, and one that lies deeper than all the others may be anything.
    """
    package = f"{folder}/__init__.py"
    if package not in zoo.machine.library.names:
        return False
    imported = {module.path for module in zoo.loading.reach(zoo.loading.module_of(package))}
    return any(neighbour in imported and path.count("/") <= neighbour.count("/") + 1 for neighbour in neighbours)


def _is_superseded(zoo: Zoo, entry: Entry, folder: str) -> bool:
    """Tell whether the package offers another definition under the entry's name, so that this is the old one.

    from .trainer import Trainer  # and `trainer_deprecated.py`, which registers a Trainer too, is left out
    """
    package = zoo.machine.modules.get(f"{folder}/__init__.py")
    offered = primary(package.scope.names.get(entry.name)) if package else None
    return isinstance(offered, Class | Function) and offered is not entry.value


def _is_imported(zoo: Zoo, unit: str) -> bool:
    """Tell whether anything outside a file or a folder imports a part of it."""
    for path in zoo.machine.library.names:
        if is_within(path, unit):
            importers = zoo.loading.importers(zoo.loading.module_of(path))
            if any(not is_within(importer.path or "", unit) for importer in importers):
                return True
    return False


def _left_out_of_scans(zoo: Zoo, entry: Entry) -> _Omission | None:
    """Explain an entry that a start-up which scans directories does not come upon."""
    if entry.loaded is not False:
        return None
    path = entry.owner.path or entry.site.path
    around = [found for found in zoo.machine.ledger.directories if found.path and is_within(path, found.path)]
    kinds = {directory.kind for directory in around}
    patterns = dict.fromkeys(scan.files for scan in entry.profile.startup.scans if scan.directory in kinds)
    if not patterns:
        advice = "register its directory, or import it from a file that is loaded"
        return _Omission("its file is outside the registered directories", advice)
    directory = relative(around[0].path or "", zoo.base)
    reason = f"under {directory} start-up imports only {' and '.join(patterns)}, not {basename(path)}"
    return _Omission(reason, "rename the file, or import it from one that is loaded")
