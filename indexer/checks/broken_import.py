"""An import, on the way to a registration, of a module or a name that the tree does not have."""

from collections.abc import Iterator
from posixpath import dirname

from indexer.checks.absent_modules import AbsentModules
from indexer.checks.report import Report, location_of
from indexer.interpreter.trace import Raised
from indexer.interpreter.values import Module
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.errors import sentence
from indexer.plumbing.findings import Suggestion, suggest
from indexer.registries.phrases import called_by
from indexer.source import facts
from indexer.zoo.assemble import Zoo

_IMPORT_FAILURES = ("ImportError", "ModuleNotFoundError", "NameError")
_NEAR = 0.75


def check(zoo: Zoo) -> Iterator[Report | Doubt]:
    yield from _registries_under_other_names(zoo)
    failures = _sure_failures(zoo)
    if not failures:
        return
    needed = _modules_on_the_way(zoo)
    absent = AbsentModules(zoo)
    failures = [failure for failure in failures if failure.at.owner in needed]
    zoo.machine.library.expect_positions((failure.at.site.path, failure.at.site.number) for failure in failures)
    for failure in failures:
        home = failure.within
        if not isinstance(home, Module) or home.is_dependency:
            continue
        if failure.type != "NameError":
            yield from _failed_import(zoo, absent, failure, home)
        elif _feeds_a_registration(zoo, failure):
            yield _never_imported(failure)


def modules_without_their_registry(zoo: Zoo) -> set[Module]:
    """Return the modules that fail to import the very thing that they would have registered with."""
    return {failure.at.owner for failure in _sure_failures(zoo) if _feeds_a_registration(zoo, failure)}


def _sure_failures(zoo: Zoo) -> list[Raised]:
    """Return the names that the tree's own code surely fails to find as it is imported.

    `from .gone import a, b` fails once for each name, so of the imports of one thing in a file, the first is kept.
    """
    files = zoo.machine.library.names
    failures: dict[object, Raised] = {}
    for error in zoo.machine.trace.raised:
        is_ours = error.at.owner.path in files and error.at.site.path in files
        if is_ours and error.type in _IMPORT_FAILURES and isinstance(error.within, Module) and not error.at.guards:
            is_repeatable = error.type == "ModuleNotFoundError" and not _feeds_a_registration(zoo, error)
            failures.setdefault((error.at.site.path, error.name) if is_repeatable else error, error)
    return list(failures.values())


def _modules_on_the_way(zoo: Zoo) -> set[Module]:
    """Return the modules that register or try to, those that surely run first, and the start-ups that load them."""
    ledger = zoo.machine.ledger
    registering = {event.owner for event in (*zoo.entries, *ledger.unknown) if event.owner.path}
    registering |= modules_without_their_registry(zoo)
    needed = set().union(*map(zoo.loading.imported_with, registering))
    for program in ledger.programs:
        if program.kind == "start-up":
            loaded = zoo.loading.reach(program.starter, sure=True)
            if not registering.isdisjoint(loaded):
                needed |= loaded
    return needed


def _feeds_a_registration(zoo: Zoo, failure: Raised) -> bool:
    """Tell whether what is missing is what the file would have registered with."""
    if failure.type == "NameError":
        step = failure.at.step
        return step is not None and failure.at.frame is None and _registers_with(zoo, step.statement, failure.name)
    statements = zoo.machine.library.statements(failure.at.owner.path or "")
    for statement in statements:
        if isinstance(statement, facts.Import) and statement.site == failure.at.site.number:
            (name,) = facts.bound_names(statement)
            if any(_registers_with(zoo, user, name) for user in statements):
                return True
    return False


def _registers_with(zoo: Zoo, statement: facts.Statement, name: str) -> bool:
    """Tell whether a statement uses a name as the tree's registrations use their registries."""
    callees = called_by(statement).values()
    return any(callee.partition(".")[0] == name and zoo.reading.may_register(callee) for callee in callees)


def _never_imported(failure: Raised) -> Report:
    advice = sentence(f"import {failure.name} before this line", "importing this file raises NameError")
    return Report("error", failure.at.site, failure.name, f"{failure.name} is used but never imported", advice)


def _failed_import(zoo: Zoo, absent: AbsentModules, failure: Raised, home: Module) -> Iterator[Report | Doubt]:
    """Yield an error for an import that did not find its name in `home`, or a doubt if that may be no fault."""
    name = failure.name.rpartition(".")[2]
    if absent.is_supplied(home, name):
        return
    library = home.name.partition(".")[0]
    if absent.is_opened_by_code(home):
        reason, cause = Reason.NOT_FOLLOWED, f"the import path of {home.name}"
    elif absent.is_partial(home, failure.at.owner):
        reason, cause = Reason.NOT_HERE, f"the rest of {library}"
    elif absent.is_release_without_binaries(home):
        reason, cause = Reason.NOT_HERE, f"the compiled part of {library}"
    else:
        yield _cannot_import(zoo, failure, home, name)
        return
    yield Doubt(reason, location_of(zoo, failure.at.site), f"the import of {name}", cause)


def _cannot_import(zoo: Zoo, failure: Raised, home: Module, name: str) -> Report:
    problem = f"cannot import {name}: {failure.message}"
    if definer := _only_definer(zoo, failure.name):
        return Report("error", failure.at.site, failure.name, problem, f"import it from {definer}")
    suggestion = _similar_names(zoo, failure, home, name)
    advice = suggestion.question or "correct the import, or remove it"
    return Report("error", failure.at.site, failure.name, problem, advice, suggestion=suggestion)


def _similar_names(zoo: Zoo, failure: Raised, home: Module, name: str) -> Suggestion:
    """Return the names in a module, or else the files in a package, that a name may be a misspelling of."""
    if failure.type == "ImportError":
        members = [member for member, value in home.scope.names.named().items() if not isinstance(value, Module)]
        if (suggestion := suggest(name, members, _NEAR)).replacements:
            return suggestion
    entries = zoo.machine.library.entries
    files = [file.removesuffix(".py") for directory in home.directories for file in entries.get(directory, ())]
    return suggest(name, files, _NEAR)


def _only_definer(zoo: Zoo, name: str) -> str | None:
    """Return the module that assigns a name, if just one of those that have run does."""
    own = (module for module in zoo.machine.modules.values() if not module.is_dependency and dirname(module.path or ""))
    definers = [module.name for module in own if name in module.scope.assigned]
    return definers[0] if len(definers) == 1 else None


def _registries_under_other_names(zoo: Zoo) -> Iterator[Report]:
    """Yield the imports of a registry by a name that its manual uses, and that this release does not give it."""
    library = zoo.machine.library
    for profile in zoo.machine.profiles:
        modules = {name.rpartition(".")[0] for name in profile.same_registry}
        present = modules & library.files.keys()
        if not present or present == modules:
            continue
        for event in zoo.machine.trace.imports:
            if event.name not in modules or event.name in present or event.at.guards or event.at.owner.is_dependency:
                continue
            package = event.name.partition(".")[0]
            if not library.locate(package):
                problem = f"cannot import {event.name}: there is no package {package} with that module"
                yield Report("error", event.at.site, event.name, problem, f"import it from {min(present)}")
