"""Starts each library as its profile says, and then reads the registering files that start-up leaves out."""

import fnmatch
from collections.abc import Iterable
from posixpath import basename

from indexer.frameworks.cerebras import manifests
from indexer.frameworks.cerebras.converters import table_modules
from indexer.interpreter import imports
from indexer.interpreter.machine import Machine
from indexer.interpreter.values import Function, Guard, Instance, Module, text_of
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import is_within, relative
from indexer.registries.candidates import Search
from indexer.registries.ledger import Directory
from indexer.source import facts as f

_UNPROMPTED = "(by hand)"


def start(m: Machine) -> None:
    listings = list(manifests.read_listings(m))
    ahead = [path for listing in listings for path in manifests.files_behind(m, listing)]
    ahead += [m.library.files[module] for module, _ in table_modules(m)]
    candidates = Search(m.library, m.registrars).candidates(ahead)
    _refuse_twin_packages(m, [*candidates, *(listing.path for listing in listings)])
    packages = [name for top, name in m.library.packages.items() if any(is_within(path, top) for path in candidates)]
    for package in sorted(packages, key=lambda name: (not _defines_registry(m, name), name)):
        _start_package(m, package)
    for listing in listings:
        _step(m, [])
        manifests.register_listing(m, listing)
    scanned: set[Directory] = set()
    _scan(m, scanned)
    has_started = bool(scanned)

    m.owner = _UNPROMPTED
    _step(m, sorted(m.library.names) if m.library.thorough else candidates)
    m.owner = ""
    # Directories that only some script registers: that script is the start-up, unless the package has its own.
    with m.guarded(*[Guard(_UNPROMPTED)] * has_started):
        for directory in m.ledger.directories:
            if directory not in scanned:
                m.add_edge(directory.owner)
        _scan(m, scanned)
    manifests.resolve_paths(m)


def _defines_registry(m: Machine, package: str) -> bool:
    return any(name.startswith(f"{package}.") and "registry" in name for name in m.library.files)


def _refuse_twin_packages(m: Machine, registering: list[str]) -> None:
    homes: dict[str, str] = {}
    for top, name in sorted(m.library.packages.items()):
        registers = any(_has_top_level_registration(m, path) for path in registering if is_within(path, top))
        if registers and homes.setdefault(name, top) != top:
            problem = f"{relative(homes[name])} and {relative(top)} both hold the package {name}"
            raise ZooIndexError(f"{problem}; name one as PATH, or set `roots` or `exclude` in [tool.zoo-index]")


def _has_top_level_registration(m: Machine, path: str) -> bool:
    if path not in m.library.names:
        return True
    for statement in m.library.statements(path):
        code = statement.decorators if isinstance(statement, f.FunctionDef | f.ClassDef) else statement
        if not isinstance(statement, f.If | f.Try | f.Import) and any(map(m.registrars.may_register, f.words(code))):
            return True
    return False


def _step(m: Machine, paths: Iterable[str]) -> None:
    """Imports files whose order among themselves is not fixed."""
    step = m.ledger.turn[0] + 1
    m.library.preload(paths := list(paths))
    for number, path in enumerate(paths):
        m.ledger.turn = step, number
        name = m.library.names[path]
        if m.library.files[name] == path:
            m.import_module(name)
        else:
            m.add_edge(path)
            if path not in m.modules:
                imports.run_module(m, name, path, key=path)
    m.ledger.turn = step + 1, 0


def _start_package(m: Machine, package: str) -> None:
    m.import_module(package)
    for profile in m.profiles:
        names = [f"{package}.{module}" for module in profile.startup.modules]
        names += [name for table in profile.tables for name in m.library.files if _holds(name, package, table.variable)]
        for name in names:
            if name in m.library.files:
                m.import_module(name)
        for call in profile.startup.calls:
            module, _, name = f"{package}.{call}".rpartition(".")
            if module in m.library.files and name.encode() in m.library.tree.contents[m.library.files[module]]:
                with m.aside():
                    m.owner = ""
                    if isinstance(function := m.attribute(m.import_module(module), name), Function):
                        m.call(function, [])
        if profile.startup.locations:
            _import_locations(m, package, profile.startup.locations)


def _holds(module: str, package: str, variable: str) -> bool:
    return f"{module}.".startswith(f"{package}.") and fnmatch.fnmatchcase(module, variable.rpartition(".")[0])


def _import_locations(m: Machine, package: str, keyword: str) -> None:
    """A registry that names the modules which fill it imports them when it is first asked."""
    marked = f"{keyword}=".encode()
    for name, path in m.library.files.items():
        data = m.library.tree.contents[path]
        if f"{name}.".startswith(f"{package}.") and marked in data and b"Registry" in data:
            module = m.find(name)
            for value in list(module.scope.names.values()) if isinstance(module, Module) else ():
                listed = value.keywords.get(keyword) if isinstance(value, Instance) else None
                for location in listed if isinstance(listed, list) else ():
                    m.import_module(name)
                    m.import_module(text_of(location) or package)


def _scan(m: Machine, scanned: set[Directory]) -> None:
    while fresh := [directory for directory in m.ledger.directories if directory not in scanned]:
        scanned.update(fresh)
        for scan in (scan for profile in m.profiles for scan in profile.startup.scans):
            for directory in fresh:
                if directory.kind == scan.directory and directory.path:
                    inside = (path for path in m.library.names if is_within(path, directory.path))
                    with m.guarded(*directory.guards):
                        _step(m, sorted(path for path in inside if fnmatch.fnmatchcase(basename(path), scan.files)))
