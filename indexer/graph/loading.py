"""The graph of imports, and what it tells of which program loads a module."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from functools import cached_property

import networkx as nx

from indexer.graph.written_imports import WrittenImports
from indexer.interpreter.guards import Guard
from indexer.interpreter.values import Module
from indexer.plumbing.paths import is_within
from indexer.registries.ledger import Event, SimulatedProgram, Simulation
from indexer.registries.mentions import Mention, find_mentions
from indexer.source import facts
from indexer.workspace.finder import ModuleSpec
from indexer.workspace.roles import is_test, package_of

IMPORTS = "imports"
"""The `relation` of an edge for an import that the interpreter followed. It has `guards` and a `site`."""
MAY_IMPORT = "may import"
"""The `relation` of an edge for an import that is only written. It has `is_lazy`: it runs when someone asks."""


class Loading:
    """The import graph, whose nodes are modules.

    A program's starter is a module too, with no file. So is a config, a script or a document that names modules.
    """

    def __init__(self, machine: Simulation) -> None:
        self._machine = machine
        self._library = machine.library
        self.graph: nx.MultiDiGraph[Module] = nx.MultiDiGraph()
        self._followed: nx.DiGraph[Module] = nx.DiGraph()
        """The graph with only the imports that were followed."""
        self._unconditional: nx.DiGraph[Module] = nx.DiGraph()
        """The graph with only those of them that stand under no condition."""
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
        self.sure = set().union(*(self.reach(starter, sure=True) for starter in starters))
        self.possible = set().union(*map(self.reach, starters))
        while hidden := self._imported_out_of_sight() - self.possible:
            self.possible = self.possible.union(*map(self.reach, hidden))

    def _add_new_imports(self) -> None:
        imports = self._machine.trace.imports
        seen = set()
        for event in imports[self._imports_read :]:
            importer, imported, guards = event.at.owner, event.module, event.at.guards
            if imported is None or (importer, imported, guards) in seen:
                continue
            seen.add((importer, imported, guards))
            self.graph.add_edge(importer, imported, relation=IMPORTS, guards=guards, site=event.at.site)
            self._followed.add_edge(importer, imported)
            if not guards:
                self._unconditional.add_edge(importer, imported)
        self._imports_read = len(imports)

    def _imported_out_of_sight(self) -> set[Module]:
        """Return the modules that start-up may import by a name that could not be worked out."""
        machine = self._machine
        prefixes = set()
        for event in machine.trace.imports:
            if event.is_vague and not event.at.owner.is_dependency and event.at.owner in self.possible:
                prefixes.add(event.name)
        loads_unreadable_file = any(machine.modules.get(path) in self.possible for path in machine.unreadable)
        scans_unknown_directory = any(directory.path is None for directory in machine.ledger.directories)
        if loads_unreadable_file or scans_unknown_directory:
            prefixes.add("")
        return {module for module in machine.modules.values() if module.name.startswith(tuple(prefixes))}

    # The imports that were followed

    def reach(self, module: Module, *, sure: bool = False) -> set[Module]:
        """Return the modules that running this one may run, or with `sure` surely runs. It is among them."""
        if (module, sure) not in self._reached:
            graph = self._unconditional if sure else self._followed
            self._reached[module, sure] = {module, *nx.descendants(graph, module)} if module in graph else {module}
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
        starts = [module for module in modules if module in self._unconditional]
        return modules.union(*nx.bfs_layers(self._unconditional.reverse(copy=False), starts))

    def programs_of(self, module: Module) -> list[SimulatedProgram]:
        """Return the programs that were run, and that may load a module."""
        if module not in self._importers:
            self._importers[module] = _with_ancestors(self._followed, module)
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
        pending = deque([starter] if starter in self.graph else [])
        while pending:
            for importer, imported, edge in self.graph.out_edges(pending.popleft(), data=True):
                if edge["relation"] != IMPORTS:
                    continue
                way = common[importer].union(edge["guards"])
                # A new way can only leave fewer conditions in common, so this comes to an end.
                if imported not in common or not common[imported] <= way:
                    common[imported] = common.get(imported, way) & way
                    pending.append(imported)
        return common

    # The imports that are only written

    @cached_property
    def whole(self) -> nx.MultiDiGraph[Module]:
        """The graph, with the imports of the files that were not run, of functions, and of mentions in text."""
        written = WrittenImports(self._library, self._machine.finder)
        for path, sketch in self._library.sketch_all().items():
            if not is_test(self._library, path):
                self._add_statements(written, path, [*sketch.imports, *sketch.script_imports], is_lazy=False)
                self._add_statements(written, path, sketch.lazy_imports, is_lazy=True)
        for mention in self.mentions:
            mentioner = self._machine.module_at(ModuleSpec(mention.folder or mention.file, None))
            self._add_possible(mentioner, self._mentioned_modules(written, mention), is_lazy=True)
        return self.graph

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
        self.graph.add_node(importer)
        for module in {self._machine.module_at(spec) for spec in imported if spec.path}:
            if module is not importer and not self._followed.has_edge(importer, module):
                self.graph.add_edge(importer, module, relation=MAY_IMPORT, is_lazy=is_lazy)

    def module_of(self, path: str) -> Module:
        """Return the module of a file of the tree, whether or not it has run."""
        return self._machine.module_at(self._machine.finder.of_file(path))

    def is_script(self, module: Module) -> bool:
        """Tell whether a file is there to be run: it says so, or it lies in no package and nothing imports it."""
        if module.path is None or module.path not in self._library.names:
            return False
        if self._library.sketch(module.path).is_script or module.path.endswith("/__main__.py"):
            return True
        if package_of(self._library, module.path) is not None or module.state != "found":
            return False
        return not self.importers(module)

    def importers(self, module: Module) -> list[Module]:
        """Return the files and the mentions that import a module directly."""
        if module not in self.whole:
            return []
        return [importer for importer in self.whole.predecessors(module) if importer not in self._starters]

    def all_importers(self, module: Module) -> set[Module]:
        """Return a module, and all that may import it, however remotely."""
        return _with_ancestors(self.whole, module)

    @cached_property
    def _starters(self) -> set[Module]:
        return {self._machine.questioner, *(program.starter for program in self._machine.ledger.programs)}

    def other_loaders(self, module: Module) -> list[str]:
        """Return the paths of the scripts, the mentions and the files with lazy imports that load a module."""
        if module not in self._loaders:
            importers = self.all_importers(module)
            loaders = {importer.path for importer in importers if importer.path and self.is_script(importer)}
            for importer, _, edge in self.whole.in_edges(importers, data=True):
                if edge.get("is_lazy") and not importer.is_dependency:
                    loaders.add(importer.path or importer.name)
            self._loaders[module] = sorted(loaders)
        return self._loaders[module]

    def scripts_importing(self, modules: Iterable[Module]) -> set[Module]:
        """Return the scripts whose imports outside functions may load two or more of some modules."""
        eager = nx.subgraph_view(self.whole, filter_edge=lambda *edge: not self.whole.edges[edge].get("is_lazy"))
        load_one: set[Module] = set()
        load_two: set[Module] = set()
        for module in modules:
            importers = _with_ancestors(eager, module)
            load_two |= load_one & importers
            load_one |= importers
        return set(filter(self.is_script, load_two))


def _with_ancestors(graph: nx.DiGraph[Module], module: Module) -> set[Module]:
    return {module, *nx.ancestors(graph, module)} if module in graph else {module}
