"""What the checker of uses asks of a zoo: who holds which names, and what a program loads."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from posixpath import dirname

import networkx as nx

from indexer.configs.tree import Value
from indexer.constructors.catalogue import Importing
from indexer.constructors.uses import Program
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.trace import Site
from indexer.interpreter.values import External, Module
from indexer.lookups.queries import CodeQueries
from indexer.plumbing.errors import did_you_mean, near
from indexer.plumbing.findings import Location
from indexer.registries.ledger import Entry
from indexer.workspace.finder import ModuleSpec
from indexer.zoo.assemble import Zoo

_INDENTED_REGISTRATION = r"(?m)^[ \t]+@?[\w.]+\.register(?:_module)?\("


class ZooRegistrations:
    def __init__(self, zoo: Zoo) -> None:
        self.zoo, self._m = zoo, zoo.machine
        self.queries = CodeQueries(zoo.machine)
        self._indexed: list[Entry] | None = None
        self._held: dict[str, dict[str, list[Entry]]] = {}
        self._holders: dict[int, str] = {}
        self._foreign: dict[str, frozenset[str]] = {}
        self._started: set[str] = set()
        self._late_registrars = cache(self._find_late_registrars)
        self._importers = cache(self._find_importers)

    def _index(self) -> dict[str, dict[str, list[Entry]]]:
        if self._indexed is not self.zoo.reading.entries:
            self._indexed, self._held = self.zoo.reading.entries, {}
            for entry in self._indexed:
                self._held.setdefault(entry.registry, defaultdict(list))[entry.name].append(entry)
            known = self._m.ledger.registries.items()
            self._holders = {id(it.holder): name for name, it in known if it.holder is not None}
        return self._held

    def registry_name(self, value: Value) -> str | None:
        if isinstance(value, External):
            return value.name if value.name in self._index() else None
        return self._holders.get(id(value)) if self._index() else None

    def registries(self) -> Iterable[str]:
        return list(self._index())

    def entries(self, registry: str) -> Mapping[str, Sequence[Entry]]:
        return self._index().get(registry, {})

    def hidden_by(self, registry: str, name: str) -> set[str]:
        """The packages that may put this name in a registry in a way that we could not follow."""
        m = self._m
        vague = [it for it in m.ledger.unknown if it.registry in (registry, "") and name.startswith(it.prefix)]
        found = {it.owner.name.partition(".")[0] for it in vague if it.registry or not it.owner.is_dependency}
        spelling = name.encode(errors="replace")
        found.update(m.library.names.get(it, it) for it in m.unreadable if spelling in m.library.content(it))
        found.update(self._late_registrars(name))
        known = m.ledger.registries.get(registry)
        is_explained = any(it.registry == registry for it in m.ledger.unknown)
        if known and self.zoo.is_open(registry) and (known.is_outside or not is_explained):
            found.add(registry)
        return found

    def _find_late_registrars(self, name: str) -> list[str]:
        """The files that mention a name, and register something in a function, which start-up need not call."""
        explained = {it.site.path for held in self._index().values() for it in held.get(name, ())}
        contents, word = self._m.library.tree.contents, rf"\b{re.escape(name)}\b"
        paths = (it for it in self._m.library.names if it not in explained and contents.holds(it, name))
        return [path for path in paths if contents.find(path, word) and contents.find(path, _INDENTED_REGISTRATION)]

    def load_package(self, name: str, *modules: str) -> bool:
        """Starts an installed package, with those of the modules that it has. Tells whether the package is here."""
        if self._m.finder.library_package(name) or name in self._m.library.packages.values():
            return True
        if not self._m.is_installed(External(name)):
            return False
        if waiting := [it for it in (name, *modules) if it not in self._started and self._m.library.locate(it)]:
            self._started.update(waiting)
            self.zoo.start_dependency(name, *waiting)
        return True

    def lacks(self, package: str) -> bool:
        """Whether something imports a package that is not here."""
        if self.has_module(package):
            return False
        return any(it.name.partition(".")[0] == package for it in self._m.trace.imports if it.module is None)

    def has_module(self, name: str) -> bool | None:
        """None if not even its package is here."""
        found = self._resolve(self.zoo.base + "/", name)
        return None if found is None else found[1] == ""

    def _resolve(self, path: str, name: str) -> tuple[ModuleSpec, str] | None:
        """The last module of a dotted name that is there, and the part after it that is not."""
        finder, (head, *rest) = self._m.finder, name.split(".")
        place = finder.top(head, path, [self.zoo.base]) or finder.installed(head)
        for part in rest:
            if place is None:
                break
            inner = None
            if not place.is_dependency:
                inner = finder.child(place.name, place.directories, part, is_namespace=place.path is None)
            if place.is_dependency or (inner is None and place.path is None):
                inner = finder.installed(f"{place.name}.{part}")
                if inner is None and self._m.library.locate(f"{place.name}.{part}"):
                    return None  # it is compiled
            if inner is None:
                return place, part
            place = inner
        return place and (place, "")

    def import_from(self, path: str, name: str) -> Importing:
        """What `import name` comes to, in a program that is given the file at `path`."""
        if "/" in name or "\\" in name or name.startswith(".") or not name:
            dotted = name.removesuffix(".py").replace("\\", "/").strip("./").replace("/", ".")
            return Importing(problem="that is no dotted name of a module", advice=f"write {dotted!r}" * bool(dotted))
        if name.partition(".")[0] in fixed_names("standard_library"):
            return Importing()
        if (found := self._resolve(path, name)) is None:
            return self._absent(path, name)
        place, missing = found
        if missing:
            names = (other for it in place.directories for other in self._m.library.entries.get(it, ()))
            choices = [name.removesuffix(missing) + it.removesuffix(".py") for it in names if name.endswith(missing)]
            is_member = not place.directories and name == f"{place.name}.{missing}"
            advice = f"write {place.name!r}" if missing == "py" or is_member else did_you_mean(name, choices, 0.9)
            # A namespace package may have more parts elsewhere, and a package may extend its own path.
            is_closed = bool(advice) or bool(place.path and b"__path__" not in self._m.library.content(place.path))
            return (
                Importing(is_absent=True)
                if not is_closed
                else Importing((), f"{place.name} has no module {missing!r}", advice)
            )
        if place.is_dependency:
            package = name.partition(".")[0]
            self.load_package(package, name)
            return Importing()
        above = (self._resolve(path, ".".join(name.split(".")[:length])) for length in range(1, name.count(".") + 2))
        return Importing(tuple(it[0].path for it in above if it and it[0].path))

    def _absent(self, path: str, name: str) -> Importing:
        """A package that is nowhere may be installed where the program runs, unless it is a letter off one of ours."""
        head, dot, rest = name.partition(".")
        ours = {it.removesuffix(".py") for it in self._m.library.entries.get(self.zoo.base, ())}
        for other in near(head, ours - {head}, 0.88) if self._m.library.environment else ():
            if (found := self._resolve(path, other + dot + rest)) and found[0].path and not found[1]:
                return Importing((), f"there is no module {head!r}", f"did you mean '{other}{dot}{rest}'?", True)
        return Importing(is_absent=True)

    def foreign_packages(self, path: str) -> frozenset[str]:
        """The packages with registries that a file cannot import, or that the tree has twice."""
        if (directory := dirname(path)) not in self._foreign:
            owners = {registry.partition(".")[0] for registry in self._m.ledger.registries}
            copies = Counter(name for name in self._m.library.packages.values() if name in owners)
            reached = {name for name in copies if self._m.finder.top(name, path, [self.zoo.base])}
            self._foreign[directory] = frozenset(name for name in copies if copies[name] > 1 or name not in reached)
        return self._foreign[directory]

    def may_load(self, program: Program, entry: Entry) -> bool:
        registry = self._m.ledger.registries[entry.registry]
        if registry.style == "table" and registry.file == entry.owner.path:  # whoever has the table has this entry
            return True
        libraries = {entry.registry.partition(".")[0], program.scope, program.library}
        if self._may_import(program, entry.owner, libraries):
            return True
        # If we know of no program that imports the registry itself, we don't know the one that asks it.
        found = self._resolve(entry.site.path, entry.registry)
        home = (found[0].path if found else None) or ""
        is_ours = home in self._m.library.names and home != entry.owner.path
        return is_ours and not self._may_import(program, self.zoo.loading.module_of(home), libraries)

    def _may_import(self, program: Program, owner: Module, libraries: set[str | None]) -> bool:
        loading = self.zoo.loading
        if owner.is_dependency or (owner in loading.possible and owner.name.partition(".")[0] in libraries):
            return True
        starters = {it.starter for it in self._m.ledger.programs if it.kind == "start-up" and it.name in libraries}
        for importer in self._importers(owner):
            if importer.path in program.imports or importer in starters or importer.is_dependency:
                return True
            # Any script may be the one that is given the config, and any document may tell how to load a plug-in.
            if loading.is_script(importer) or (importer.path is None and self._is_document(importer)):
                return True
        blind = (it.at.owner for it in self._m.trace.imports if it.is_vague and owner.name.startswith(it.name))
        return any(it.path in program.imports for module in blind for it in self._importers(module))

    def _is_document(self, module: Module) -> bool:
        return self._m.library.exists(module.name) and not module.name.endswith(".py")

    def _find_importers(self, module: Module) -> set[Module]:
        """It, and everything that may import it, however remotely."""
        graph = self.zoo.loading.whole
        return {module} | (nx.ancestors(graph, module) if module in graph else set())

    def module_name(self, entry: Entry) -> str:
        """The name by which the module that makes a registration is imported from the top of the project."""
        path, base = entry.owner.path or "", self.zoo.base + "/"
        parts = path.removeprefix(base).removesuffix(".py").removesuffix("/__init__").split("/")
        is_found = self.has_module(entry.owner.name) or not path.startswith(base)
        return entry.owner.name if is_found or not all(map(str.isidentifier, parts)) else ".".join(parts)

    def location(self, entry: Entry, label: str) -> Location:
        return self._location(entry.site, label)

    def _location(self, site: Site, label: str) -> Location:
        line, column, _ = self._m.library.span(site.path, site.number)
        return Location(site.path, line, column, label)
