"""The one service for installed libraries: it starts them, finds their lookups, and puts names to those.

Each answer is first sought in the cache, so the machines that work one out are imported only on a miss.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from posixpath import dirname
from typing import TYPE_CHECKING

from indexer.installed import candidates
from indexer.installed.code import InstalledCode, local_path
from indexer.installed.keeping import KeptAnswers
from indexer.installed.records import (
    Errand,
    KeptName,
    KeptRegistry,
    LibraryCall,
    LibraryFunction,
    LibrarySurvey,
    Reply,
    package_of,
)
from indexer.installed.restoring import Restorer, name_tables
from indexer.installed.tables import tables_filled_by
from indexer.interpreter.values import External
from indexer.plumbing.dataclass import dataclass
from indexer.registries.components import component_of
from indexer.registries.ledger import Entry, Simulation
from indexer.workspace.cache import digest
from indexer.workspace.distributions import HUGE, version_of

if TYPE_CHECKING:
    from indexer.installed.asking import AskingMachine


@dataclass(frozen=True)
class _Size:
    files: int


class InstalledLibraries:
    """The installed libraries, as one tree's machine sees them."""

    def __init__(self, machine: Simulation) -> None:
        self._machine = machine
        self._library = machine.library
        self._kept = KeptAnswers(machine.library)
        self._own_profiles = tuple(profile for profile in machine.profiles if profile.origin)
        self.surveys: dict[str, list[LibrarySurvey]] = {}
        """Those of each package that has been started, that of its own start-up first."""
        self._errands: set[tuple[str, tuple[str, ...]]] = set()
        self._restored: set[Entry] = set()
        self._asking: dict[tuple[str, bytes], AskingMachine] = {}
        self._replies: dict[tuple[LibraryCall, str, int], Reply] = {}

    # Which libraries there are

    def has(self, package: str) -> bool:
        """Tell whether a package is installed, may be read, and is not the tree's own."""
        machine = self._machine
        if not machine.is_installed(External(package)) or machine.finder.library_package(package):
            return False
        spec = machine.finder.installed(package)
        return spec is not None and spec.is_dependency

    def label(self, package: str) -> str:
        """Return a package with its version, as in `timm 1.0.15`."""
        home = dirname(local_path(self._library, f"{package}/").removesuffix("/"))
        self._library.content(f"{home}/")  # which has the version in a folder's name, so a kept result depends on it
        return f"{package} {version_of(self._library.environment, package, home)}".strip()

    @cached_property
    def used_names(self) -> dict[str, set[str]]:
        """The dotted names that the tree takes from each outside package, installed or not."""
        return candidates.outside_names(self._library)

    def size_of(self, package: str) -> int:
        """Return how many Python files a package has, as far as that matters to how it is read."""

        def count() -> tuple[_Size, InstalledCode]:
            code = InstalledCode(self._library)
            located = code.locate(package)
            if located and located.directories:
                code.content(f"{located.directories[0]}/")
            return _Size(code.size_of(package)), code

        return self._kept.recall(("size", package), _Size, count).files

    def files_of(self, package: str) -> list[str]:
        """Return the files that a started package has run. The tree's machine knows their modules from then on."""
        names = sorted({name for survey in self.surveys.get(package, ()) for name in survey.modules})
        specs = filter(None, map(self._machine.finder.installed, names))
        return [module.path for module in map(self._machine.module_at, specs) if module.path]

    @property
    def all_surveys(self) -> list[LibrarySurvey]:
        return [survey for surveys in self.surveys.values() for survey in surveys]

    @cached_property
    def searched(self) -> set[str]:
        """The packages that may be given the tree's own configs or components, so that their code is searched too."""
        # The lookups in a registry with scopes follow a framework's rules, and need no search.
        scoped = {package_of(entry.registry) for entry in self._machine.ledger.entries if entry.profile.scope}
        packages = self.registered_with() - scoped
        return packages.union(*(profile.libraries for profile in self._machine.profiles))

    # Starting them

    def registered_with(self) -> set[str]:
        """Return the installed packages into whose registries the tree has put something."""
        machine = self._machine
        packages = {package_of(entry.registry) for entry in machine.ledger.entries if not entry.owner.is_dependency}
        for store in machine.trace.stores:
            home = store.table.owner
            if home is None or not home.is_dependency or store.at.owner.is_dependency:
                continue
            if package_of(home.name) not in packages and component_of(self._library, store.value, store.at.subject):
                packages.add(package_of(home.name))
        return set(filter(self.has, packages))

    def start(self, package: str, modules: Iterable[str] = (), *, plugs_into: str | None = None) -> bool:
        """Enter in the ledger what a package registers, with these of its modules and those that the tree imports.

        Tell whether anything was new. Dotted names that are no modules are passed over.
        """
        if not self.has(package):
            return False
        hosts = self.surveys.get(plugs_into or "", [])
        errands_before = len(self._errands)
        self._run_errand(package, (), hosts)
        surveys = self.surveys[package]
        wanted = {*modules, *self._modules_touched(package)}
        done = {module for survey in surveys for module in survey.modules}
        more = sorted(module for module in wanted - done if self._library.locate(module.partition(":")[0]))
        if more:
            self._run_errand(package, tuple(more), [*hosts, surveys[0]])
        return len(self._errands) > errands_before

    def _modules_touched(self, package: str) -> set[str]:
        """Return the modules of a package that the tree imports, or whose dicts it has stored into."""
        modules: set[str] = set()
        if self.size_of(package) <= HUGE:
            modules.update(self.used_names.get(package, ()))
        for store in self._machine.trace.stores:
            home = store.table.owner
            if home and not store.at.owner.is_dependency and package_of(home.name) == package:
                modules.add(home.name)
        return modules

    def _run_errand(self, package: str, modules: tuple[str, ...], earlier: Sequence[LibrarySurvey]) -> None:
        if (package, modules) in self._errands:
            return
        self._errands.add((package, modules))
        errand = Errand(package, modules, self._own_profiles)

        def work_out() -> tuple[LibrarySurvey, InstalledCode]:
            from indexer.installed.survey import take_survey

            code = InstalledCode(self._library)
            for before in earlier:  # it builds on these, and so depends on their files
                for file in before.modules.values():
                    code.locate(before.package)
                    code.content(local_path(code, file))
            return take_survey(code, errand, earlier), code

        survey = self._kept.recall((errand, [before.package for before in earlier]), LibrarySurvey, work_out)
        restorer = Restorer(self._machine, survey, self.surveys.get(package, ()))
        self.surveys.setdefault(package, []).append(survey)
        if package in self.searched:
            self._make_tables(survey)
        name_tables(self._machine, survey)
        self._restored.update(restorer.restore())

    def _make_tables(self, survey: LibrarySurvey) -> None:
        """Run the modules that make a survey's registries, so that the search for lookups can tell their dicts."""
        for registry in survey.registries:
            if registry.style != "table":
                for address in registry.tables:
                    with self._machine.aside():
                        self._machine.run_installed(address.module)

    def drop_second_entries(self) -> None:
        """Take out of the ledger what a library's module has registered again, when it was run for its classes."""
        surveyed = {module for survey in self.all_surveys for module in survey.modules}
        ledger = self._machine.ledger
        if surveyed:
            ledger.entries[:] = [
                entry
                for entry in ledger.entries
                if entry in self._restored or not (entry.owner.is_dependency and entry.owner.name in surveyed)
            ]

    # Their functions

    @cached_property
    def functions(self) -> list[LibraryFunction]:
        """The functions that the tree uses which look a name up or register one. Each comes once for each registry."""
        functions = []
        if self._library.environment:
            for package in filter(self.has, sorted(self.used_names)):
                size = self.size_of(package)
                for dotted in sorted(self.used_names[package]):
                    if "." in dotted and candidates.is_suggestive(dotted, size):
                        function = self._try_out(dotted)
                        functions.append(function)
                        if function.is_picked_by_first:
                            pickers = candidates.first_texts(self._library, dotted, function.parameters[0])
                            functions += [self._try_out(dotted, picker) for picker in sorted(pickers)]
        return [function for function in functions if function.role != "none"]

    def _try_out(self, dotted: str, picker: str | None = None) -> LibraryFunction:
        def work_out() -> tuple[LibraryFunction, InstalledCode]:
            from indexer.installed.trials import TrialMachine

            code = InstalledCode(self._library)
            if code.locate(dotted):  # a module
                return LibraryFunction(dotted), code
            return TrialMachine(code, package_of(dotted)).try_out(dotted, picker), code

        return self._kept.recall(("function", dotted, picker), LibraryFunction, work_out)

    def start_for_lookups(self) -> bool:
        """Start the libraries whose lookups the tree uses. Tell whether anything was new."""
        modules: dict[str, set[str]] = {}
        for function in self.functions:
            for table in function.tables:
                modules.setdefault(package_of(table.module), set()).add(table.module)
                modules.setdefault(package_of(function.dotted), set()).update(function.imports)
        were_new = [self.start(package, modules[package]) for package in sorted(modules)]
        return any(were_new)

    def registry_asked_by(self, function: LibraryFunction) -> KeptRegistry | None:
        """Return the registry that a lookup asks, the largest of several. There is none for a dict of mere data."""
        registries = [registry for survey in self.all_surveys for registry in survey.registries]
        asked = [registry for registry in registries if not set(function.tables).isdisjoint(registry.tables)]
        return max(asked, key=lambda registry: len(registry.names), default=None)

    def registrars_of(self, registry: str, kind: str) -> set[str]:
        """Return the functions by which installed packages fill a registry, as `package.function`."""
        return {
            registrar for known in self._registries(registry) if known.kind == kind for registrar in known.registrars
        }

    def _registries(self, name: str) -> list[KeptRegistry]:
        """Return what each survey has of a registry."""
        return [registry for survey in self.all_surveys for registry in survey.registries if registry.name == name]

    # Asking them

    def ask(self, call: LibraryCall, name: str) -> Reply:
        """Return what a call of a library's function does with a name, given all that is registered so far."""
        question = call, name, len(self._errands)
        if question not in self._replies:
            function = call.function
            packages = {package_of(function.dotted), *(package_of(table.module) for table in function.tables)}
            own = [survey for package in sorted(packages) for survey in self.surveys.get(package, ())]
            reply = self._ask(call, name, own if function.tables else [])
            # Most names are the library's own. For them the reply then stays in the cache whatever the tree registers.
            if reply.verdict == "refused" and (additions := self._additions_to(packages)):
                reply = self._ask(call, name, [*own, *additions])
            self._replies[question] = self._unless_tag_is_wrong(reply, call, name)
        return self._replies[question]

    def _unless_tag_is_wrong(self, reply: Reply, call: LibraryCall, name: str) -> Reply:
        _, _, tag = name.partition(f"{reply.name}.")
        if reply.verdict != "found" or not tag or call.has_more:
            return reply
        keywords = {keyword for keyword, _ in call.keywords}
        registries = self._registries(reply.registry)
        if not any(registry.lists_tags and registry.overrides_tag not in keywords for registry in registries):
            return reply
        tagged = self.tagged_names(reply.registry, reply.name)
        if tagged is None:
            return replace(reply, verdict="open", name=name)
        return reply if f"{reply.name}.{tag}" in tagged else replace(reply, verdict="refused", name=name)

    def tagged_names(self, registry: str, name: str) -> list[str] | None:
        """Return a name with each of its tags. None if they are not known, as where the tree has taken it over."""
        namesakes = []
        for survey in (*self.all_surveys, *self._own_additions):
            for known in survey.registries:
                if known.name == registry:
                    namesakes += [kept for kept in known.names if kept.name == name]
        if len(namesakes) != 1 or namesakes[0].tags is None:
            return None
        return [f"{name}.{tag}" for tag in namesakes[0].tags]

    def _ask(self, call: LibraryCall, name: str, surveys: Sequence[LibrarySurvey]) -> Reply:
        package = package_of(call.function.dotted)
        state = digest(*(survey.digest.encode() for survey in surveys))

        def work_out() -> tuple[Reply, InstalledCode]:
            from indexer.installed.asking import AskingMachine

            # A registrar changes its machine, so each of its calls gets a new one.
            machine = self._asking.get((package, state))
            machine = machine or AskingMachine(InstalledCode(self._library), package, surveys)
            if call.function.role == "looks up":
                self._asking[package, state] = machine
            return machine.ask(call, name), machine.code

        return self._kept.recall((call, name, state), Reply, work_out)

    def _additions_to(self, packages: set[str]) -> list[LibrarySurvey]:
        """Return what plug-ins and the tree have put in the dicts of some packages."""
        additions = []
        for survey in self.all_surveys:
            hosts = {package_of(registry.name) for registry in survey.registries}
            if survey.package not in packages and hosts & packages:
                additions.append(survey)
        return [*additions, *self._own_additions]

    @cached_property
    def _own_additions(self) -> list[LibrarySurvey]:
        names: dict[tuple[str, str], list[KeptName]] = {}
        for entry in self._machine.ledger.entries:
            if not entry.owner.is_dependency and package_of(entry.registry) in self.surveys:
                names.setdefault((entry.registry, entry.kind), []).append(KeptName(entry.name, "", -1))
        if not names:
            return []
        registries = [KeptRegistry(name, kind, "", "unknown", tuple(kept)) for (name, kind), kept in names.items()]
        tables = tables_filled_by(self._machine, lambda module: not module.is_dependency)
        return [LibrarySurvey("", registries=tuple(registries), tables=tuple(tables)).with_digest()]
