"""Starts each library as its profile says, and then runs the registering files that start-up leaves out."""

import fnmatch
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from posixpath import basename, dirname

from indexer.interpreter.guards import Guard
from indexer.interpreter.known import sequence_items, text_of
from indexer.interpreter.values import External, Function, Instance, Module, tick
from indexer.plumbing.paths import is_within
from indexer.registries.ledger import Directory, Program, ProgramKind, Simulation
from indexer.source import facts as f
from indexer.workspace.roles import is_link, is_test


@contextmanager
def running(m: Simulation, kind: ProgramKind, name: str, directory: str | None = None) -> Iterator[Program]:
    with m.program(name, directory) as starter:
        m.ledger.programs.append(program := Program(kind, name, starter))
        yield program


def start(m: Simulation, candidates: list[str], more: dict[str, Callable[[], None]]) -> None:
    """`more` holds what a framework adds to the start-up of the package that lies around each of these files."""
    scanned: set[Directory] = set()
    library = m.library
    tests = [path for path in candidates if is_test(library, path)]
    candidates = [path for path in candidates if path not in tests]
    for top, name in sorted(library.packages.items(), key=lambda pair: pair[::-1]):
        additions = [more.pop(path) for path in list(more) if is_within(path, top)]
        if additions or any(is_within(path, top) for path in candidates):
            with running(m, "start-up", name):
                _start_package(m, top)
                for addition in additions:
                    _take_turns(m, [])
                    addition()
                _scan(m, scanned)
    for path, addition in more.items():
        with running(m, "start-up", basename(path)):
            addition()
    has_started = bool(scanned)
    library.preload(candidates)
    _take_turns(m, [path for path in candidates if not is_link(path)], run_alone)
    _take_turns(m, _imported_by_others(m, tests), run_alone)
    # Directories that only some script registers: that script is the start-up, unless the package has its own.
    if late := [directory for directory in m.ledger.directories if directory not in scanned]:
        with running(m, "start-up", "(registered directories)"), m.perhaps(*([Guard()] if has_started else [])):
            for directory in late:
                if directory.owner.path and directory.owner.path in library.names:
                    m.import_file(directory.owner.path)
            _scan(m, scanned)


def run_alone(m: Simulation, path: str) -> None:
    """Imports a file that no program has."""
    if m.library.sketch(path).is_script:
        run_script(m, path)
    elif m.module_at(m.finder.of_file(path)).state == "found":
        with running(m, "file", path):
            m.import_file(path)


def run_script(m: Simulation, path: str) -> None:
    """Runs all of a script but the part under `__main__`, with its own directory on the import path."""
    if not any(program.name == path for program in m.ledger.programs):
        with running(m, "script", path, dirname(path)):
            m.import_file(path)


def _imported_by_others(m: Simulation, tests: list[str]) -> list[str]:
    """Of the files that look like tests, those that other code imports are none."""
    stems = {basename(path).removesuffix(".py"): path for path in tests if basename(path) != "__init__.py"}
    found = set()
    for path in m.library.names if stems else ():
        if not is_test(m.library, path):
            for statement in m.library.sketch(path).imports:
                found.update({statement.module.rpartition(".")[2], statement.name} & stems.keys())
    return sorted(stems[stem] for stem in found if stem)


def _take_turns(
    m: Simulation, paths: Iterable[str], run: Callable[[Simulation, str], object] = Simulation.import_file
) -> None:
    """Imports files whose order among themselves is not fixed."""
    turns = m.ledger.turns
    step = turns[-1][1][0] + 1
    for number, path in enumerate(paths):
        turns.append((tick(), (step, number)))
        run(m, path)
    turns.append((tick(), (step + 1, 0)))


def _start_package(m: Simulation, top: str) -> None:
    library, package = m.library, m.library.packages[top]
    files = {library.names[path]: path for path in library.names if is_within(path, top)}
    if package in files:
        m.scope = m.import_file(files[package]).scope
    for profile in m.profiles:
        names = [f"{package}.{module}" for module in profile.startup.modules]
        names += [
            name
            for table in profile.tables
            for name in files
            if fnmatch.fnmatchcase(name, table.variable.rpartition(".")[0])
        ]
        for name in names:
            if name in files:
                m.import_file(files[name])
        for call in profile.startup.calls:
            module, _, name = f"{package}.{call}".rpartition(".")
            if module in files and library.tree.contents.holds(files[module], name):
                _call(m, m.import_file(files[module]), name)
        if keyword := profile.startup.locations:
            for path in files.values():
                if library.tree.contents.holds(path, keyword) and _names_modules(m, path, keyword):
                    _import_locations(m, m.import_file(path), keyword)


def _call(m: Simulation, module: Module, name: str) -> None:
    if isinstance(function := m.find_attribute(module, name), Function):
        with m.perhaps_failing():
            m.call(function, [])


def _names_modules(m: Simulation, path: str, keyword: str) -> bool:
    """Whether a call at the top of a file is given the keyword."""
    calls = (statement.value for statement in m.library.statements(path) if isinstance(statement, f.Assign))
    return any(given.name == keyword for call in calls if isinstance(call, f.Call) for given in call.keywords)


def _import_locations(m: Simulation, module: Module, keyword: str) -> None:
    """A registry that names the modules which fill it imports them when it is first asked."""
    for value in module.scope.names.named().values():
        for location in (sequence_items(value.keywords.get(keyword)) if isinstance(value, Instance) else None) or ():
            m.scope = module.scope
            m.import_module(text_of(location) or module.name)


def start_dependency(m: Simulation, package: str, modules: Sequence[str] = ()) -> None:
    """Fills the registries of an installed package, as importing and using it would."""
    is_done = package in m.followed and all(m.module_table.get(name) for name in modules)
    if is_done or not m.is_installed(External(package)):
        return
    m.follow(package)
    with running(m, "dependency", package):
        for name in (package, *modules):
            m.import_module(name)
        homes = [module for module in m.modules.values() if module.name.startswith(f"{package}.")]
        for profile in m.profiles:
            for name in (f"{package}.{module}" for module in profile.startup.modules):
                if m.finder.installed(name):
                    m.import_module(name)
            for module in homes if profile.startup.locations else ():
                _import_locations(m, module, profile.startup.locations)


def _scan(m: Simulation, scanned: set[Directory]) -> None:
    while fresh := [directory for directory in m.ledger.directories if directory not in scanned]:
        scanned.update(fresh)
        for scan in (scan for profile in m.profiles for scan in profile.startup.scans):
            for directory in fresh:
                if directory.kind == scan.directory and directory.path:
                    inside = (path for path in m.library.names if is_within(path, directory.path))
                    paths = sorted(path for path in inside if fnmatch.fnmatchcase(basename(path), scan.files))
                    m.library.preload(paths)
                    with m.perhaps(*directory.guards):
                        _take_turns(m, paths)
