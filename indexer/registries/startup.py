"""Starts each library as its profile says, and then runs the registering files that start-up leaves out.

Each of these is a program of its own, a fresh start of Python, so that the ledger can tell what is loaded with what.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatchcase
from posixpath import basename, dirname

from indexer.interpreter.guards import Guard
from indexer.interpreter.known import sequence_items, text_of
from indexer.interpreter.values import Function, Instance, Module, tick
from indexer.plumbing.paths import is_within
from indexer.registries.ledger import ProgramKind, RegisteredDirectory, SimulatedProgram, Simulation, Turn
from indexer.registries.profiles.schema import Profile, Scan
from indexer.source import facts
from indexer.workspace.library import Library
from indexer.workspace.roles import is_test


@contextmanager
def running(
    simulation: Simulation, kind: ProgramKind, name: str, directory: str | None = None
) -> Iterator[SimulatedProgram]:
    """Run the block as a new program, with `directory` first on its import path."""
    with simulation.program(name, directory) as starter:
        program = SimulatedProgram(kind, name, starter)
        simulation.ledger.programs.append(program)
        yield program


def start(simulation: Simulation, candidates: list[str], additions: Mapping[str, Callable[[], None]]) -> None:
    """Run every file that may register: with the start-up of its package if that loads it, and otherwise alone.

    `additions` holds, by the path of a file, what a framework adds to the start-up of the package around that file.
    """
    library = simulation.library
    tests = [path for path in candidates if is_test(library, path)]
    candidates = [path for path in candidates if path not in tests]
    scanned: set[RegisteredDirectory] = set()
    _start_packages(simulation, candidates, dict(additions), scanned)
    library.preload(candidates)
    unlinked = [path for path in candidates if not library.tree.disk.is_link(path)]
    _take_turns(simulation, unlinked, run_alone)
    _take_turns(simulation, _imported_by_others(library, tests), run_alone)
    _scan_for_scripts(simulation, scanned)


def run_alone(simulation: Simulation, path: str) -> None:
    """Run a script, or import a file that no program has loaded."""
    if simulation.library.sketch(path).is_script:
        run_script(simulation, path)
    elif simulation.module_at(simulation.finder.of_file(path)).state == "found":
        with running(simulation, "file", path):
            simulation.import_file(path)


def run_script(simulation: Simulation, path: str) -> None:
    """Run all of a script but the part under `__main__`, with its own directory on the import path."""
    if not any(program.name == path for program in simulation.ledger.programs):
        with running(simulation, "script", path, dirname(path)):
            simulation.import_file(path)


def start_installed(simulation: Simulation, package: str) -> None:
    """Fill the registries of an installed package whose imports are followed, as importing and using it would."""
    simulation.import_module(package)
    for profile in simulation.profiles:
        for name in (*profile.startup.modules, *profile.startup.installed):
            if simulation.finder.installed(f"{package}.{name}"):
                simulation.import_module(f"{package}.{name}")


def import_all_locations(simulation: Simulation, package: str) -> None:
    """Import the modules that fill the registries which a package has made so far."""
    loaded = [module for module in simulation.modules.values() if module.name.startswith(f"{package}.")]
    for profile in simulation.profiles:
        if profile.startup.locations:
            for module in loaded:
                _import_locations(simulation, module, profile.startup.locations)


def _take_turns(
    simulation: Simulation, paths: Iterable[str], run: Callable[[Simulation, str], object] = Simulation.import_file
) -> None:
    """Run files whose order among themselves is not fixed, as one step of start-up.

    Each file gets a `Turn`. The ledger keeps the time at which each turn began, so that the order of two registrations
    can be trusted where their steps differ.
    """
    turns = simulation.ledger.turns
    _, last_turn = turns[-1]
    step = last_turn.step + 1
    for number, path in enumerate(paths):
        turns.append((tick(), Turn(step, number)))
        run(simulation, path)
    turns.append((tick(), Turn(step + 1)))


def _imported_by_others(library: Library, tests: list[str]) -> list[str]:
    """Return the files that look like tests but are none, because other code imports them."""
    by_name = {basename(path).removesuffix(".py"): path for path in tests if basename(path) != "__init__.py"}
    if not by_name:
        return []
    imported: set[str | None] = set()
    for path in library.names:
        if not is_test(library, path):
            for statement in library.sketch(path).imports:
                imported.update((statement.module.rpartition(".")[2], statement.name))
    return sorted(path for name, path in by_name.items() if name and name in imported)


# The start-up of a package


def _start_packages(
    simulation: Simulation,
    candidates: list[str],
    additions: dict[str, Callable[[], None]],
    scanned: set[RegisteredDirectory],
) -> None:
    packages = simulation.library.packages
    for top in sorted(packages, key=lambda top: (packages[top], top)):
        own_additions = [additions.pop(path) for path in list(additions) if is_within(path, top)]
        if not own_additions and not any(is_within(path, top) for path in candidates):
            continue
        with running(simulation, "start-up", packages[top]):
            _start_package(simulation, top)
            for addition in own_additions:
                _take_turns(simulation, [])  # what it registers surely comes after what went before
                addition()
            _scan_new_directories(simulation, scanned)
    for path, addition in additions.items():
        with running(simulation, "start-up", basename(path)):
            addition()


def _start_package(simulation: Simulation, top: str) -> None:
    """Import the package in the directory `top`, and do what each profile adds to that."""
    library = simulation.library
    package = library.packages[top]
    files = {name: path for path, name in library.names.items() if is_within(path, top)}
    if package in files:
        simulation.scope = simulation.import_file(files[package]).scope
    for profile in simulation.profiles:
        for name in _start_up_modules(profile, package, files):
            simulation.import_file(files[name])
        for call in profile.startup.calls:
            module, _, function = f"{package}.{call}".rpartition(".")
            if module in files and library.tree.contents.holds(files[module], function):
                _call(simulation, simulation.import_file(files[module]), function)
        if keyword := profile.startup.locations:
            for path in files.values():
                if _passes_keyword(library, path, keyword):
                    _import_locations(simulation, simulation.import_file(path), keyword)


def _start_up_modules(profile: Profile, package: str, files: dict[str, str]) -> list[str]:
    """Return the package's modules that a profile names, for start-up or as the home of a table."""
    names = [f"{package}.{module}" for module in profile.startup.modules]
    for table in profile.tables:
        pattern = table.variable.rpartition(".")[0]
        names += [name for name in files if fnmatchcase(name, pattern)]
    return [name for name in names if name in files]


def _call(simulation: Simulation, module: Module, name: str) -> None:
    function = simulation.find_attribute(module, name)
    if isinstance(function, Function):
        with simulation.perhaps_failing():
            simulation.call(function, [])


def _passes_keyword(library: Library, path: str, keyword: str) -> bool:
    """Tell whether the top level of a file assigns the result of a call that is given the keyword."""
    contents = library.tree.contents
    if not contents.holds(path, keyword) or not contents.find(path, rf"{re.escape(keyword)}\s*="):
        return False
    for statement in library.statements(path):
        match statement:
            case facts.Assign(_, facts.Call(_, _, keywords)) if any(given.name == keyword for given in keywords):
                return True
    return False


def _import_locations(simulation: Simulation, module: Module, keyword: str) -> None:
    """Import the modules that a registry names as filling it, as it does when it is first asked.

    MODELS = Registry("model", locations=["shed.models"])
    """
    for value in module.scope.names.objects().values():
        if isinstance(value, Instance):
            for location in sequence_items(value.keywords.get(keyword)) or ():
                simulation.scope = module.scope
                simulation.import_module(text_of(location) or module.name)


# Registered directories


def _scan_for_scripts(simulation: Simulation, scanned: set[RegisteredDirectory]) -> None:
    """Scan the directories that only some script registers.

    This counts as the start-up. If a package's own start-up has scanned others, it only may happen, so it is guarded.
    """
    unscanned = _unscanned(simulation, scanned)
    if not unscanned:
        return
    guards = [Guard()] if scanned else []
    with running(simulation, "start-up", "(registered directories)"), simulation.perhaps(*guards):
        for directory in unscanned:
            if directory.owner.path and directory.owner.path in simulation.library.names:
                simulation.import_file(directory.owner.path)
        _scan_new_directories(simulation, scanned)


def _unscanned(simulation: Simulation, scanned: set[RegisteredDirectory]) -> list[RegisteredDirectory]:
    return [directory for directory in simulation.ledger.directories if directory not in scanned]


def _scan_new_directories(simulation: Simulation, scanned: set[RegisteredDirectory]) -> None:
    """Import the files that the profiles' scans match, also in the directories that those files register."""
    while directories := _unscanned(simulation, scanned):
        scanned.update(directories)
        for profile in simulation.profiles:
            for scan in profile.startup.scans:
                for directory in directories:
                    _scan(simulation, scan, directory)


def _scan(simulation: Simulation, scan: Scan, directory: RegisteredDirectory) -> None:
    if directory.kind != scan.directory or not directory.path:
        return
    inside = [path for path in simulation.library.names if is_within(path, directory.path)]
    paths = sorted(path for path in inside if fnmatchcase(basename(path), scan.files))
    simulation.library.preload(paths)
    with simulation.perhaps(*directory.guards):
        _take_turns(simulation, paths)
