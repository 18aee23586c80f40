"""An import, on the way to a registration, of a module or a name that the tree does not have."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from posixpath import basename, dirname

from indexer.checks.report import Report
from indexer.interpreter.trace import Raised
from indexer.interpreter.values import Module
from indexer.plumbing.errors import did_you_mean, sentence
from indexer.plumbing.paths import ancestors, is_within, repository_root
from indexer.registries.phrases import called_by
from indexer.source import facts as f
from indexer.workspace.git import ask
from indexer.workspace.roles import is_packaged, package_of, project_of
from indexer.zoo.assemble import Zoo

_BUILD_FILES = ("setup.py", "pyproject.toml", "setup.cfg", "Makefile", "CMakeLists.txt", ".gitignore")
_COMPILED = (".pyx", ".c", ".cc", ".cpp", ".cu", ".rs", ".proto")
_MISSING_FROM_AN_OVERLAY = 4


def broken(zoo: Zoo) -> list[Raised]:
    """The failures that surely happen in the tree's own code as it is imported."""
    errors = [
        error
        for error in zoo.machine.trace.raised
        if error.type in ("ImportError", "ModuleNotFoundError", "NameError") and isinstance(error.within, Module)
    ]
    files = zoo.machine.library.names
    return [
        error
        for error in errors
        if error.at.owner.path in files and not error.at.guards and error.at.site.path in files
    ]


def check(zoo: Zoo) -> Iterator[Report]:
    yield from _under_another_name(zoo)
    if not (errors := broken(zoo)):
        return
    needed = _on_the_way(zoo)
    absent = {(error.within, error.name) for error in errors if error.type == "ModuleNotFoundError"}
    per_package = Counter(package for package, _ in absent)
    for error in errors:
        home = error.within
        assert isinstance(home, Module)
        if error.at.owner not in needed or home.is_dependency:
            continue
        if _is_in_overlay(zoo, home, error.at.owner, per_package[home]):
            continue
        if error.type == "NameError":
            if _feeds_a_registration(zoo, error):
                advice = sentence(f"import {error.name} before this line", "importing this file raises NameError")
                yield Report("error", error.at.site, error.name, f"{error.name} is used but never imported", advice)
        elif not _may_be_there(zoo, home, name := error.name.rpartition(".")[2]):
            advice = _elsewhere(zoo, error) or _near(zoo, home, error, name) or "correct the import, or remove it"
            yield Report("error", error.at.site, error.name, f"cannot import {name}: {error.message}", advice)


def _under_another_name(zoo: Zoo) -> Iterator[Report]:
    """A profile may know a registry by a name, as from its manual, that this tree's release does not give it."""
    m = zoo.machine
    for profile in m.profiles:
        modules = {name.rpartition(".")[0] for name in profile.same_registry}
        real = min(modules & m.library.files.keys(), default=None)
        wrong = modules - m.library.files.keys() if real else set()
        for event in m.trace.imports if wrong else ():
            top = event.name.partition(".")[0]
            if event.name in wrong and not (event.at.guards or event.at.owner.is_dependency or m.library.locate(top)):
                problem = f"cannot import {event.name}: there is no package {top} with that module"
                yield Report("error", event.at.site, event.name, problem, f"import it from {real}")


def _on_the_way(zoo: Zoo) -> set[Module]:
    """The modules that register, or try to; those that surely run before them; and the start-ups that load them."""
    m, loading = zoo.machine, zoo.loading
    owners = {event.owner for event in (*zoo.entries, *m.ledger.unknown) if event.owner.path}
    owners |= {error.at.owner for error in broken(zoo) if _feeds_a_registration(zoo, error)}
    needed = set().union(*map(loading.imported_with, owners))
    for program in m.ledger.programs:
        if program.kind == "start-up" and not owners.isdisjoint(reached := loading.reach(program.starter, sure=True)):
            needed |= reached
    return needed


def _registers_with(zoo: Zoo, statement: f.Statement, name: str) -> bool:
    """Whether a statement uses a name as the tree's registrations use theirs."""
    phrases = (phrase for phrase in called_by(statement).values() if phrase.partition(".")[0] == name)
    return any(map(zoo.reading.may_register, phrases))


def _feeds_a_registration(zoo: Zoo, error: Raised) -> bool:
    """Whether what is missing is the very thing that the file would have registered with."""
    if error.type == "NameError":
        step = error.at.step
        return step is not None and error.at.frame is None and _registers_with(zoo, step.statement, error.name)
    statements = zoo.machine.library.statements(error.at.owner.path or "")
    failed = [it for it in statements if isinstance(it, f.Import) and it.site == error.at.site.number]
    names = [name for statement in failed for name in f.bound_names(statement)]
    return any(_registers_with(zoo, statement, name) for name in names for statement in statements)


def _is_in_overlay(zoo: Zoo, package: Module, importer: Module, missing: int) -> bool:
    """Whether a folder holds only some files of a library, to be copied over it, or into another repository."""
    library = zoo.machine.library
    if missing >= _MISSING_FROM_AN_OVERLAY:
        return True
    known = package if package.path else importer  # a folder with no __init__.py has no file to go by
    project = project_of(library, known.path or "")
    if library.lists(dirname(project)) and not (is_packaged(library, project) or package_of(library, project)):
        users = (user for user in zoo.loading.other_loaders(known) if is_within(user, project))
        if not any(user.endswith(".py") for user in users):  # a sub-project with nothing that could run it
            return True
    parts = (package.path or "").removesuffix("/__init__.py").removesuffix(".py").split("/")
    for start in range(max(len(parts) - 6, 0), len(parts) - 1):
        top = "/".join(parts[: start + 1])
        installed = library.locate(".".join(parts[start:])) if f"{top}/__init__.py" not in library.names else None
        if installed and installed.path and installed.path != package.path:
            return True
    return False


def _may_be_there(zoo: Zoo, package: Module, name: str) -> bool:
    """Whether what is missing is set by a function, compiled, generated, left out of the tree, or on a longer path."""
    library = zoo.machine.library
    source = library.content(package.path) if package.path else b""
    if re.search(rf"\bglobal [\w, ]*\b{re.escape(name)}\b".encode(), source):
        return True
    if b"__path__" in source or b"meta_path" in source:
        return True
    if not package.directories:
        return False
    folder = package.directories[0]
    stem = re.sub(r"_pb2(_grpc)?$", "", name)
    if any(entry.partition(".")[0] == stem for entry in library.entries.get(folder, ())) or not library.lists(folder):
        return True
    package_top = package_of(library, f"{folder}/__init__.py") or folder
    compiled = [path for path in library.tree.paths if path.endswith(_COMPILED) and is_within(path, package_top)]
    if any(basename(path).partition(".")[0] == stem for path in compiled) or (compiled and name.startswith("_")):
        return True
    is_left_out = os.path.exists(f"{folder}/{name}.py") or os.path.isdir(f"{folder}/{name}")
    if is_left_out and not library.tree.is_tracked_only:
        return True
    named = re.compile(
        rf"(?<!\w)({name}\.(py|so|pyd)\b|{re.escape(basename(folder))}[./]{name}\b|name=[\"']{name}[\"'])".encode()
    )
    top = repository_root(folder)
    for place in ancestors(folder):
        if any(named.search(library.content(f"{place}/{file}")) for file in _BUILD_FILES):
            return True
        if place == top or (top is None and not library.lists(place)):
            break
    return bool(top and ask(folder, "check-ignore", f"{name}.py"))


def _near(zoo: Zoo, home: Module, error: Raised, name: str) -> str:
    defined = home.scope.names.named() if error.type == "ImportError" else {}
    members = [other for other, value in defined.items() if not isinstance(value, Module)]
    files = (entry for place in home.directories for entry in zoo.machine.library.entries.get(place, ()))
    return did_you_mean(name, members, 0.75) or did_you_mean(name, (it.removesuffix(".py") for it in files), 0.75)


def _elsewhere(zoo: Zoo, error: Raised) -> str:
    """Where the name is defined, if just one module that we have run defines it."""
    modules = zoo.machine.modules.values()
    homes = [
        it.name for it in modules if error.name in it.scope.assigned and dirname(it.path or "") and not it.is_dependency
    ]
    return f"import it from {homes[0]}" if len(homes) == 1 else ""
