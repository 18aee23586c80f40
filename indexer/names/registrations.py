"""The view of a zoo that the checker of uses and the frameworks share: who holds which names, and what is loaded."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from indexer.constructors.uses import Program
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.values import External, Instance
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.key_paths import last_name, text_of
from indexer.names.deferred import not_run_by_import, registrar_calls
from indexer.names.modules import ProjectModules
from indexer.plumbing.findings import Location
from indexer.registries.calls import functions_behind, outermost_name
from indexer.registries.ledger import Entry
from indexer.source import facts
from indexer.zoo.assemble import Zoo
from indexer.zoo.programs import Programs, ProgramStart
from indexer.zoo.scripts import Scripts


class ZooRegistrations(ProjectModules):
    """The registrations of the tree and of its installed dependencies. Starting a dependency adds to them."""

    def __init__(self, zoo: Zoo) -> None:
        super().__init__(zoo)
        self.scripts = Scripts(zoo)
        self.programs = Programs(zoo, self.scripts)
        self._indexed_entries: list[Entry] | None = None
        self._by_registry: dict[str, dict[str, list[Entry]]] = {}
        self._names_by_holder: dict[int, str] = {}
        self._deferred_files = cache(self._find_deferred_files)

    # Who holds which names

    def _index(self) -> dict[str, dict[str, list[Entry]]]:
        """Return the entries by registry and name, made anew if a dependency has been started since."""
        if self._indexed_entries is not self.zoo.reading.entries:
            self._indexed_entries = self.zoo.reading.entries
            self._by_registry = {}
            for entry in self._indexed_entries:
                self._by_registry.setdefault(entry.registry, defaultdict(list))[entry.name].append(entry)
            self._names_by_holder = {
                id(registry.holder): name
                for name, registry in self._machine.ledger.registries.items()
                if registry.holder is not None
            }
        return self._by_registry

    def registries(self) -> Iterable[str]:
        return list(self._index())

    def entries(self, registry: str) -> Mapping[str, Sequence[Entry]]:
        return self._index().get(registry, {})

    def registry_name(self, value: object) -> str | None:
        """Return the name of the registry that an object is, if it is one."""
        index = self._index()
        if isinstance(value, External):
            return value.name if value.name in index else None
        if id(value) in self._names_by_holder:
            return self._names_by_holder[id(value)]
        # What an installed library has put in a registry is known before the registry itself has been made.
        return value.variable if isinstance(value, Instance) and value.variable in index else None

    def hidden_by(self, registry: str, name: str) -> set[str]:
        """Return what may put a name in a registry in a way that we could not follow.

        Each is a package, a module, a file, or the registry itself if no one else is to blame.
        """
        ledger = self._machine.ledger
        hiders = set(self._deferred_files(registry, name))
        for unknown in ledger.unknown:  # such as `MODELS.register("net" + size)`, whose prefix is `net`
            may_be_in_any = not unknown.registry and not unknown.owner.is_dependency
            if (unknown.registry == registry or may_be_in_any) and name.startswith(unknown.prefix):
                hiders.add(unknown.owner.name.partition(".")[0])
        # A file that cannot be parsed has no facts, so its text is all that there is to go by.
        for path in self._machine.unreadable:
            if self._library.holds(path, name):
                hiders.add(self._library.names.get(path, path))
        known = ledger.registries.get(registry)
        # A registry that may hold more names is to blame if its source is not here, or if nothing above says why.
        is_explained = any(unknown.registry == registry for unknown in ledger.unknown)
        if known and self.zoo.is_open(registry) and (known.is_outside or not is_explained):
            hiders.add(registry)
        return hiders

    def _find_deferred_files(self, registry: str, name: str) -> list[str]:
        """Return the files that may register a name in a function, which start-up need not call."""
        followed = {entry.site.path for held in self._index().values() for entry in held.get(name, ())}
        paths = [path for path in self.queries.files_holding(name) if path not in followed]
        if not paths:
            return []
        methods = self._registering_methods(registry)
        blocks = self.queries.blocks_mentioning(methods, among=paths)
        return sorted({block.path for block in blocks if self._may_register(block, methods, name)})

    def _registering_methods(self, registry: str) -> set[str]:
        """Return the names of the methods by which a registry's names were made, or its profile says they are."""
        entries = [entry for entries in self.entries(registry).values() for entry in entries]
        methods = set(map(outermost_name, functions_behind(entries)))
        known = self._machine.ledger.registries.get(registry)
        for profile in [known.profile] if known else self._machine.profiles:
            methods.update(call.rpartition(".")[2] for registrar in profile.registrars for call in registrar.call)
        return methods

    def _may_register(self, block: CodeBlock, methods: set[str], name: str) -> bool:
        """Tell whether a block calls one of the methods, on whatever object, for what may be this name."""
        for callee, written_names in registrar_calls(not_run_by_import(block), methods):
            packages = {dotted.partition(".")[0] for dotted in self.queries.symbols.dotted_names(block, callee)}
            if not isinstance(callee, facts.Attribute) or packages & fixed_names("standard_library"):
                continue
            if any(written.text == name for written in written_names):
                return True
            is_computed = not all(written.is_whole for written in written_names)
            if is_computed and (_writes(block, name) or _writes(self._module_code(block.path), name)):
                return True
        return False

    def location(self, entry: Entry, label: str) -> Location:
        line, column, _ = self._library.span(entry.site.path, entry.site.number)
        return Location(entry.site.path, line, column, label)

    # What is loaded

    def may_load(self, program: Program, entry: Entry) -> bool:
        """Tell whether a program that a framework starts may have made a registration."""
        libraries = frozenset(library for library in (program.scope, program.library) if library)
        return self.programs.may_load(ProgramStart(imports=program.imports, libraries=libraries), entry)


def _writes(block: CodeBlock, name: str) -> bool:
    """Tell whether a block has a name as a string, a variable, an attribute or a definition."""
    for node in block.nodes:
        if name in (text_of(node), last_name(node)):
            return True
        if isinstance(node, facts.ClassDef | facts.FunctionDef | facts.Import) and node.name == name:
            return True
    return False
