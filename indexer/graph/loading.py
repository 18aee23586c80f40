"""The graph of imports, and what it tells: which program loads a module, and which modules can meet in one."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import basename, dirname

import networkx as nx

from indexer.interpreter.guards import Guard
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.values import Module
from indexer.plumbing.paths import is_within
from indexer.registries.ledger import Event, Program, Simulation
from indexer.registries.mentions import Mention, find_mentions
from indexer.source import facts as f
from indexer.workspace.finder import ModuleSpec
from indexer.workspace.roles import is_test, package_of

IMPORTS, MAY_IMPORT = "imports", "may import"


class Loading:
    """Nodes are modules. An edge that `imports` was followed, and has `guards` and a `site`."""

    def __init__(self, m: Simulation) -> None:
        self._m = m
        self.graph: nx.MultiDiGraph[Module] = nx.MultiDiGraph()
        self._followed: nx.DiGraph[Module] = nx.DiGraph()
        self._sure: nx.DiGraph[Module] = nx.DiGraph()
        """The same graph with only the imports that were followed, and with only the unconditional ones."""
        self._read = 0
        self._closures: dict[tuple[Module, bool], set[Module]] = {}
        self._importers: dict[Module, set[Module]] = {}
        self._loaders: dict[Module, list[str]] = {}
        self._conditions: dict[Module, dict[Module, set[Guard]]] = {}
        self.sure: set[Module] = set()
        self.possible: set[Module] = set()
        """The modules that a library's own start-up surely loads, and those that it may."""
        self.update()

    def update(self) -> None:
        """Takes in what has run since."""
        m = self._m
        seen = set()
        for event in m.trace.imports[self._read :]:
            if event.module and (edge := (event.at.owner, event.module, event.at.guards)) not in seen:
                seen.add(edge)
                self.graph.add_edge(*edge[:2], relation=IMPORTS, guards=edge[2], site=event.at.site)
        self._followed.add_edges_from(edge[:2] for edge in seen)
        self._sure.add_edges_from(edge[:2] for edge in seen if not edge[2])
        self._read = len(m.trace.imports)
        for known in (self._closures, self._importers, self._loaders, self._conditions):
            known.clear()
        starters = [program.starter for program in m.ledger.programs if program.kind in ("start-up", "dependency")]
        self.sure = set().union(*(self.reach(starter, sure=True) for starter in starters))
        self.possible = set().union(*map(self.reach, starters))
        while hidden := self._hidden_imports() - self.possible:
            self.possible = self.possible.union(*map(self.reach, hidden))

    def reach(self, module: Module, *, sure: bool = False) -> set[Module]:
        """The modules that running this one runs, itself among them."""
        if (module, sure) not in self._closures:
            graph = self._sure if sure else self._followed
            self._closures[module, sure] = {module} | (nx.descendants(graph, module) if module in graph else set())
        return self._closures[module, sure]

    def imported_with(self, module: Module) -> set[Module]:
        """What importing a module by its name surely runs, with the packages above it."""
        return set().union(*(self.reach(it, sure=True) for it in self.with_packages(module)))

    def with_packages(self, module: Module) -> list[Module]:
        places = self._m.finder.lineage(module.path) if module.path in self._m.library.names and module.path else []
        return [module, *map(self._m.module_at, places)]

    def surely_running(self, modules: set[Module]) -> set[Module]:
        """The modules that surely run one of these, with these themselves."""
        starts = [module for module in modules if module in self._sure]
        return modules.union(*nx.bfs_layers(self._sure.reverse(copy=False), starts))

    def _hidden_imports(self) -> set[Module]:
        m = self._m
        vague = (event for event in m.trace.imports if event.is_vague and not event.at.owner.is_dependency)
        prefixes = {event.name for event in vague if event.at.owner in self.possible}
        # What an unreadable file imports is not known either.
        is_blind = any(m.modules.get(path) in self.possible for path in m.unreadable)
        if is_blind or any(directory.path is None for directory in m.ledger.directories):
            prefixes.add("")
        return {module for module in m.modules.values() if module.name.startswith(tuple(prefixes))}

    def programs_of(self, module: Module) -> list[Program]:
        """The programs that were run, and that may load a module."""
        if module not in self._importers:
            above = nx.ancestors(self._followed, module) if module in self._followed else set()
            self._importers[module] = {module} | above
        return [program for program in self._m.ledger.programs if program.starter in self._importers[module]]

    def guards(self, event: Event, program: Program) -> set[Guard]:
        """The conditions that hold on every way by which a program gets to an event."""
        if program.starter not in self._conditions:
            self._conditions[program.starter] = self._conditions_from(program.starter)
        return self._conditions[program.starter].get(event.owner, set()).union(event.guards)

    def _conditions_from(self, starter: Module) -> dict[Module, set[Guard]]:
        """For each module, what all the ways to it have in common. Each new way can only make that less."""
        common: dict[Module, set[Guard]] = {starter: set()}
        pending = deque([starter] if starter in self.graph else [])
        while pending:
            for importer, imported, data in self.graph.out_edges(pending.popleft(), data=True):
                if data["relation"] == IMPORTS:
                    way = common[importer].union(data["guards"])
                    if imported not in common or not common[imported] <= way:
                        common[imported] = common.get(imported, way) & way
                        pending.append(imported)
        return common

    def stands_in_for(self, fallback: Event, real: Event) -> bool:
        """Whether one is made in the branch opposite to an import of the other, as a stub for a missing package is."""
        if not fallback.guards or real.owner is fallback.owner or fallback.owner not in self.graph:
            return False
        for _, imported, data in self.graph.out_edges(fallback.owner, data=True):
            is_opposite = any(mine.excludes(guard) for mine in fallback.guards for guard in data.get("guards", ()))
            if is_opposite and real.owner in self.reach(imported):
                return True
        return False

    def is_alternative(self, module: Module, other: Module) -> bool:
        """Whether a module is imported only in a branch that is not taken, by a file that loads the other."""
        if module in self.possible or module not in self.whole:
            return False
        edges = [(it, data) for it, _, data in self.whole.in_edges(module, data=True) if it not in self._starters]
        return bool(edges) and all(
            data.get("is_lazy") is False and it.state == "ran" and not self.is_script(it) and other in self.reach(it)
            for it, data in edges
        )

    # What was not run

    @cached_property
    def whole(self) -> nx.MultiDiGraph[Module]:
        """The graph, with the imports that files which were not run, functions, and mentions in text would make."""
        m = self._m
        m.library.sketch_all()
        for path in m.library.names:
            if not is_test(m.library, path):
                module, sketch = self.module_of(path), m.library.sketch(path)
                self._add_possible(
                    module, self._resolve(path, [*sketch.imports, *sketch.script_imports]), is_lazy=False
                )
                self._add_possible(module, self._resolve(path, sketch.lazy_imports), is_lazy=True)
        for mention in self.mentions:
            if mention.module:
                wanted: Iterable[ModuleSpec] = self._resolve(
                    mention.file, [f.Import(mention.module, 0, None, None)], guess=False
                )
            else:
                wanted = (m.finder.of_file(path) for path in m.library.names if is_within(path, mention.folder))
            self._add_possible(self._mentioner(mention.folder or mention.file), wanted, is_lazy=True)
        return self.graph

    @cached_property
    def mentions(self) -> list[Mention]:
        """A folder that holds a library is not a plug-in of it."""
        tops = {
            package_of(self._m.library, it.path) for it in self.sure if it.path and it.path.endswith("/__init__.py")
        }
        homes = {registry.file for registry in self._m.ledger.registries.values()}
        libraries = {top for top in tops if top and any(home and is_within(home, top) for home in homes)}
        return [it for it in find_mentions(self._m.library) if it.folder not in libraries]

    def _mentioner(self, path: str) -> Module:
        return self._m.module_at(ModuleSpec(path, None))

    def module_of(self, path: str) -> Module:
        return self._m.module_at(self._m.finder.of_file(path))

    def _add_possible(self, importer: Module, places: Iterable[ModuleSpec], *, is_lazy: bool) -> None:
        self.graph.add_node(importer)
        for module in {self._m.module_at(place) for place in places if place.path}:
            if module is not importer and not self._followed.has_edge(importer, module):
                self.graph.add_edge(importer, module, relation=MAY_IMPORT, is_lazy=is_lazy)

    def _resolve(self, path: str, statements: Iterable[f.Import], *, guess: bool = True) -> Iterator[ModuleSpec]:
        finder = self._m.finder
        for statement in statements:
            parts = [part for part in (*statement.module.split("."), statement.name or "") if part]
            place: ModuleSpec | None
            if statement.level:
                place = finder.package_above(path, statement.level)
            elif not parts or parts[0] in fixed_names("standard_library"):
                continue
            else:
                head = parts.pop(0)
                place = (
                    finder.top(head, path, [dirname(path)] if self._m.library.sketch(path).is_script else [])
                    if path in self._m.library.names
                    else finder.top(head, path, [])
                )
                place = place or (self._by_last_name.get(head) if guess else None)
            for part in parts:
                if place is None:
                    break
                yield place
                if part == "*":
                    yield from self._listed_children(place)
                place = finder.child(place.name, place.directories, part, is_namespace=place.path is None)
            if place:
                yield place

    def _listed_children(self, package: ModuleSpec) -> Iterator[ModuleSpec]:
        """`import *` also imports the submodules that `__all__` names."""
        library = self._m.library
        text = library.content(package.path) if package.path and package.directories else b""
        for name in library.entries.get(package.directories[0], ()) if b"__all__" in text else ():
            stem = name.removesuffix(".py")
            if f"'{stem}'".encode() in text.replace(b'"', b"'"):
                yield from filter(
                    None, [self._m.finder.child(package.name, package.directories, stem, is_namespace=False)]
                )

    @cached_property
    def _by_last_name(self) -> dict[str, ModuleSpec | None]:
        """What an import may mean after an edit of `sys.path`, where only one thing has the name."""
        found: dict[str, ModuleSpec | None] = {}
        for path in (
            self._m.library.names if any(self._m.library.sketch(it).edits_path for it in self._m.library.names) else ()
        ):
            name = basename(dirname(path)) if path.endswith("/__init__.py") else basename(path)[:-3]
            found[name] = None if name in found else self._m.finder.of_file(path)
        return found

    def is_script(self, module: Module) -> bool:
        """Whether a file is there to be run: it says so, or it lies in no package and nothing imports it."""
        library = self._m.library
        if module.path is None or module.path not in library.names:
            return False
        if library.sketch(module.path).is_script or module.path.endswith("/__main__.py"):
            return True
        is_loose = package_of(library, module.path) is None and module.state == "found"
        return is_loose and not self.importers(module)

    def importers(self, module: Module) -> list[Module]:
        """The files and mentions that import a module directly."""
        starters = self._starters
        return (
            [other for other in self.whole.predecessors(module) if other not in starters]
            if module in self.whole
            else []
        )

    @cached_property
    def _starters(self) -> set[Module]:
        return {self._m.questioner, *(program.starter for program in self._m.ledger.programs)}

    def other_loaders(self, module: Module) -> list[str]:
        """The scripts, mentions and lazy importers that load a module, by their paths."""
        if module not in self._loaders:
            self._loaders[module] = self._find_loaders(module)
        return self._loaders[module]

    def _find_loaders(self, module: Module) -> list[str]:
        above = {module} | (nx.ancestors(self.whole, module) if module in self.whole else set())
        found = {other.path for other in above if other.path and self.is_script(other)}
        for importer, _, data in self.whole.in_edges(above, data=True):
            if data.get("is_lazy") and not importer.is_dependency:
                found.add(importer.path or importer.name)
        return sorted(found)

    def scripts_importing(self, modules: Iterable[Module]) -> set[Module]:
        """The scripts whose own imports, outside functions, may load two or more of these."""
        eager = nx.subgraph_view(self.whole, filter_edge=lambda *edge: not self.whole.edges[edge].get("is_lazy"))
        once: set[Module] = set()
        twice: set[Module] = set()
        for module in modules:
            above = {module} | (nx.ancestors(eager, module) if module in eager else set())
            twice |= once & above
            once |= above
        return set(filter(self.is_script, twice))
