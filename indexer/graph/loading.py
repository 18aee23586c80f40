"""The graph of imports, and what it tells of which program loads a module."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from indexer.graph.lazy_registries import imports_when_asked
from indexer.graph.links import Links
from indexer.graph.written_imports import WrittenImports
from indexer.interpreter.guards import Guard, Guards
from indexer.interpreter.trace import Site
from indexer.interpreter.values import Module
from indexer.plumbing.paths import is_within
from indexer.registries.ledger import Event, SimulatedProgram, Simulation
from indexer.registries.mentions import Mention, find_mentions
from indexer.source import facts
from indexer.workspace.finder import ModuleSpec
from indexer.workspace.roles import is_test, package_of


class Edge(NamedTuple):
    """One import of a module by another."""

    importer: Module
    imported: Module
    site: Site | None = None
    """Where the interpreter followed it. None for an import that is only written."""
    guards: Guards = ()
    is_lazy: bool = False
    """It is only written, and runs when someone asks: it stands in a function, or is a mention in text."""


class Loading:
    """The import graph, whose nodes are modules.

    A program's starter is a module too, with no file. So is a config, a script or a document that names modules.
    """

    def __init__(self, machine: Simulation) -> None:
        self._machine = machine
        self._library = machine.library
        self.followed_from: dict[Module, list[Edge]] = defaultdict(list)
        """The imports that were followed, by their importer."""
        self._edges_to: dict[Module, list[Edge]] = defaultdict(list)
        """Every import, by the module that it imports."""
        self._all = Links()
        self._eager = Links()
        """The imports that are not lazy."""
        self._followed = Links()
        self._unconditional = Links()
        """The imports that were followed, and stand under no condition."""
        self._has_written_imports = False
        self._imports_read = 0
        self.sure: set[Module] = set()
        """The modules that a library's own start-up surely loads."""
        self.possible: set[Module] = set()
        """The modules that it may load."""

        # Answers that hold until the next update.
        self._reached: dict[tuple[Module, bool], set[Module]] = {}
        self._importers: dict[Module, set[Module]] = {}
        self._loaders: dict[Module, list[str]] = {}
        self._conditions: dict[Module, dict[Module, set[Guard]]] = {}
        self.update()

    def update(self) -> None:
        """Take in the imports that have run since the last update."""
        self._add_new_imports()
        for answers in (self._reached, self._importers, self._loaders, self._conditions):
            answers.clear()
        programs = self._machine.ledger.programs
        starters = [program.starter for program in programs if program.kind in ("start-up", "dependency")]
        self.sure = self._unconditional.below(starters)
        self.possible = self._followed.below(starters)
        while hidden := self._imported_out_of_sight() - self.possible:
            self.possible = self.possible | self._followed.below(hidden)

    def _add_new_imports(self) -> None:
        imports = self._machine.trace.imports
        seen = set()
        for event in imports[self._imports_read :]:
            importer, imported, guards = event.at.owner, event.module, event.at.guards
            if imported is None or (importer, imported, guards) in seen:
                continue
            seen.add((importer, imported, guards))
            self._add(Edge(importer, imported, event.at.site, guards))
        self._imports_read = len(imports)

    def _add(self, edge: Edge) -> None:
        importer, imported = edge.importer, edge.imported
        self._edges_to[imported].append(edge)
        self._all.add(importer, imported)
        if not edge.is_lazy:
            self._eager.add(importer, imported)
        if edge.site:
            self.followed_from[importer].append(edge)
            self._followed.add(importer, imported)
            if not edge.guards:
                self._unconditional.add(importer, imported)

    def _imported_out_of_sight(self) -> set[Module]:
        """Return the modules that start-up may import by a name that could not be worked out."""
        machine = self._machine
        prefixes = set()
        for event in machine.trace.imports:
            if event.is_vague and not event.at.owner.is_dependency and event.at.owner in self.possible:
                prefixes.add(event.name)  # of a name that is not known, this is how it starts
        loads_unreadable_file = any(machine.modules.get(path) in self.possible for path in machine.unreadable)
        scans_unknown_directory = any(directory.path is None for directory in machine.ledger.directories)
        if loads_unreadable_file or scans_unknown_directory:
            prefixes.add("")  # with which every name starts
        return {module for module in machine.modules.values() if module.name.startswith(tuple(prefixes))}

    # The imports that were followed

    def reach(self, module: Module, *, sure: bool = False) -> set[Module]:
        """Return the modules that running this one may run, or with `sure` surely runs. It is among them."""
        if (module, sure) not in self._reached:
            links = self._unconditional if sure else self._followed
            self._reached[module, sure] = links.below([module])
        return self._reached[module, sure]

    def imported_with(self, module: Module) -> set[Module]:
        """Return the modules that importing a module by its name surely runs, by way of its packages too."""
        return set().union(*(self.reach(start, sure=True) for start in self.with_packages(module)))

    def with_packages(self, module: Module) -> list[Module]:
        """Return a module, and the packages above it."""
        if module.path is None or module.path not in self._library.names:
            return [module]
        return [module, *map(self._machine.module_at, self._machine.finder.lineage(module.path))]

    def surely_running(self, modules: set[Module]) -> set[Module]:
        """Return some modules, with all those that surely run one of them."""
        return self._unconditional.above(modules)

    def programs_of(self, module: Module) -> list[SimulatedProgram]:
        """Return the programs that were run, and that may load a module."""
        if module not in self._importers:
            self._importers[module] = self._followed.above([module])
        return [program for program in self._machine.ledger.programs if program.starter in self._importers[module]]

    def guards(self, event: Event, program: SimulatedProgram) -> set[Guard]:
        """Return the conditions that hold on every way by which a program gets to an event."""
        if program.starter not in self._conditions:
            self._conditions[program.starter] = self._conditions_from(program.starter)
        on_the_way = self._conditions[program.starter].get(event.owner, set())
        return on_the_way.union(event.guards)

    def _conditions_from(self, starter: Module) -> dict[Module, set[Guard]]:
        """Return, for each module, the conditions that all the ways to it have in common."""
        common: dict[Module, set[Guard]] = {starter: set()}
        pending = deque([starter])
        while pending:
            for importer, imported, _, guards, _ in self.followed_from[pending.popleft()]:
                way = common[importer].union(guards)
                # A new way can only leave fewer conditions in common, so this comes to an end.
                if imported not in common or not common[imported] <= way:
                    common[imported] = common.get(imported, way) & way
                    pending.append(imported)
        return common

    # The imports that are only written

    def _add_written_imports(self) -> None:
        """Add, once, the imports of the files that were not run, of functions, and of mentions in text."""
        if self._has_written_imports:
            return
        self._has_written_imports = True
        written = WrittenImports(self._library, self._machine.finder)
        for path, sketch in self._library.sketch_all().items():
            if not is_test(self._library, path):
                self._add_statements(written, path, [*sketch.imports, *sketch.script_imports], is_lazy=False)
                self._add_statements(written, path, sketch.lazy_imports, is_lazy=True)
        for mention in self.mentions:
            mentioner = self._machine.module_at(ModuleSpec(mention.folder or mention.file, None))
            self._add_possible(mentioner, self._mentioned_modules(written, mention), is_lazy=True)
        self._add_imports_of_unknown_names()
        self._add_imports_by_registries()

    def _add_imports_by_registries(self) -> None:
        """Have each registry that imports when it is asked import the files that register with it."""
        ledger = self._machine.ledger
        for name, registry in ledger.registries.items():
            if registry.file in self._library.names and imports_when_asked(registry):
                paths = [entry.owner.path for entry in ledger.entries if entry.registry == name]
                modules = [self._machine.finder.of_file(path) for path in paths if path in self._library.names]
                self._add_possible(self.module_of(registry.file), modules, is_lazy=True)

    def _add_imports_of_unknown_names(self) -> None:
        """Add what each import may load of whose name only the start is known, as in `f"shed.tools.{name}"`."""
        vague = {(event.at.owner, event.name): None for event in self._machine.trace.imports if event.is_vague}
        for importer, prefix in vague:
            if prefix and importer.path and not importer.is_dependency:
                paths = [path for path, name in self._library.names.items() if name.startswith(prefix)]
                self._add_possible(importer, map(self._machine.finder.of_file, paths), is_lazy=False)

    @cached_property
    def mentions(self) -> list[Mention]:
        """The modules and plug-in folders that text names. A folder that holds a library is no plug-in of it."""
        started = [module.path for module in self.sure if module.path and module.path.endswith("/__init__.py")]
        registry_files = [registry.file for registry in self._machine.ledger.registries.values() if registry.file]
        libraries = set()
        for top in {package_of(self._library, path) for path in started}:
            if top and any(is_within(file, top) for file in registry_files):
                libraries.add(top)
        return [mention for mention in find_mentions(self._library) if mention.folder not in libraries]

    def _mentioned_modules(self, written: WrittenImports, mention: Mention) -> Iterable[ModuleSpec]:
        if mention.module:
            return written.of_name(mention.file, mention.module)
        return [self._machine.finder.of_file(path) for path in self._library.names if is_within(path, mention.folder)]

    def _add_statements(
        self, written: WrittenImports, path: str, statements: Iterable[facts.Import], *, is_lazy: bool
    ) -> None:
        imported = (spec for statement in statements for spec in written.of_statement(path, statement))
        self._add_possible(self.module_of(path), imported, is_lazy=is_lazy)

    def _add_possible(self, importer: Module, imported: Iterable[ModuleSpec], *, is_lazy: bool) -> None:
        for spec in dict.fromkeys(imported):
            module = self._machine.module_at(spec) if spec.path else importer
            if module is not importer and not self._followed.has(importer, module):
                self._add(Edge(importer, module, is_lazy=is_lazy))

    def module_of(self, path: str) -> Module:
        """Return the module of a file of the tree, whether or not it has run."""
        return self._machine.module_at(self._machine.finder.of_file(path))

    def is_script(self, module: Module) -> bool:
        """Tell whether a file is there to be run: it says so, or it lies in no package and nothing imports it."""
        if module.path is None or module.path not in self._library.names:
            return False
        if self._library.sketch(module.path).is_script or module.path.endswith("/__main__.py"):
            return True
        has_run = module.state != "found"
        if has_run or package_of(self._library, module.path) is not None:
            return False
        return not self.importers(module)

    def edges_to(self, module: Module) -> list[Edge]:
        """Return each import of a module, whether it was followed or is only written."""
        self._add_written_imports()
        return self._edges_to[module]

    def importers(self, module: Module) -> list[Module]:
        """Return the files and the mentions that import a module directly."""
        importers = dict.fromkeys(edge.importer for edge in self.edges_to(module))
        return [importer for importer in importers if importer not in self._starters]

    def all_importers(self, module: Module) -> set[Module]:
        """Return a module, and all that may import it, however remotely."""
        self._add_written_imports()
        return self._all.above([module])

    def all_imported(self, modules: Iterable[Module]) -> set[Module]:
        """Return some modules, and all that they may import, however remotely."""
        self._add_written_imports()
        return self._all.below(modules)

    @cached_property
    def _starters(self) -> set[Module]:
        """The modules that stand for no file: the start of each program, and that of our own questions."""
        return {self._machine.questioner, *(program.starter for program in self._machine.ledger.programs)}

    def other_loaders(self, module: Module) -> list[str]:
        """Return the paths of the scripts, the mentions and the files with lazy imports that load a module."""
        if module not in self._loaders:
            importers = self.all_importers(module)
            loaders = {importer.path for importer in importers if importer.path and self.is_script(importer)}
            for imported in importers:
                for edge in self._edges_to[imported]:
                    if edge.is_lazy and not edge.importer.is_dependency:
                        loaders.add(edge.importer.path or edge.importer.name)
            self._loaders[module] = sorted(loaders)
        return self._loaders[module]

    def scripts_importing(self, modules: Iterable[Module]) -> set[Module]:
        """Return the scripts whose imports outside functions may load two or more of some modules."""
        self._add_written_imports()
        load_one: set[Module] = set()
        load_two: set[Module] = set()
        for module in modules:
            importers = self._eager.above([module])
            load_two |= load_one & importers
            load_one |= importers
        return set(filter(self.is_script, load_two))
