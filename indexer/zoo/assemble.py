"""Reads a tree into a zoo: its ledger of registrations, and the records that describe them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from indexer.graph.loading import Loading
from indexer.graph.needs import Needs
from indexer.interpreter.known import dotted_name, text_of, to_json
from indexer.interpreter.trace import Site
from indexer.interpreter.values import Class, External, Function, Instance, Module, Value
from indexer.lock import members
from indexer.lock.hierarchy import Hierarchy
from indexer.lock.records import (
    ClassRecord,
    DirectoryRecord,
    FunctionRecord,
    ModuleRecord,
    Record,
    Registration,
    RegistryRecord,
    UnreadableRecord,
)
from indexer.lock.upstreams import Upstreams
from indexer.plumbing.codec import ABSENT
from indexer.plumbing.errors import did_you_mean, sentence
from indexer.plumbing.findings import Location
from indexer.plumbing.paths import relative
from indexer.registries import startup
from indexer.registries.ledger import Entry, KnownRegistry, Simulation
from indexer.registries.profiles.schema import Profile
from indexer.schemas import describing
from indexer.workspace.library import Library
from indexer.zoo.cerebras.converters import read_converters
from indexer.zoo.cerebras.layouts import read_layouts
from indexer.zoo.cerebras.links import Linker
from indexer.zoo.cerebras.params_files import ParamsFiles
from indexer.zoo.reading import Reading


@dataclass(frozen=True)
class Zoo:
    reading: Reading
    entries: dict[Entry, Registration]
    """Each registration that the tree makes, in order, with its record."""
    records: list[Record]
    unfound: dict[str, str]
    """What to say of each name that was to be included and is not there."""

    @property
    def machine(self) -> Simulation:
        return self.reading.machine

    @property
    def loading(self) -> Loading:
        return self.reading.loading

    @property
    def base(self) -> str:
        return self.machine.library.tree.home

    @cached_property
    def classes(self) -> Hierarchy:
        return Hierarchy({record.target: record for record in self.records if isinstance(record, ClassRecord)})

    def location(self, site: Site, label: str = "") -> Location:
        line, column = (site.line, site.column) if site.line else self.machine.library.span(site.path, site.number)[:2]
        return Location(site.path, line, column, label)

    def scope_of(self, registry: str) -> str:
        """The prefix that picks a registry among those of its kind."""
        known = self.machine.ledger.registries.get(registry)
        return (known and _scope(known)) or registry.partition(".")[0]

    def held_by(self, registry: str) -> list[Entry]:
        """A registry's registrations, from the tree and from the installed packages that have been started."""
        return [entry for entry in self.reading.entries if entry.registry == registry]

    def is_open(self, registry: str) -> bool:
        """Whether a registry may hold names that we do not know of."""
        known = self.machine.ledger.registries.get(registry)
        return known is None or known.is_open or (known.is_outside and not self.machine.upstreams.registry(registry))

    def unread_packages(self) -> tuple[str, ...]:
        """The outside packages whose own names we could not compare the tree's with."""
        names = {entry.registry for entry in self.entries}
        outside = (name for name in names if self.machine.ledger.registries[name].is_outside and self.is_open(name))
        return tuple(sorted({name.partition(".")[0] for name in outside} - self.machine.library.namespaces))

    def start_dependency(self, package: str, *modules: str) -> None:
        """Reads the registrations that an installed package makes as it starts, and those of more of its modules."""
        known = len(self.machine.trace.imports)
        startup.start_dependency(self.machine, package, modules)
        if len(self.machine.trace.imports) > known:
            self.reading.take_in()


def assemble(
    library: Library, profiles: list[Profile], upstreams: Upstreams, includes: Sequence[str], choices: Mapping[str, str]
) -> Zoo:
    return _Assembly(Reading(Simulation(library, profiles, upstreams), choices)).zoo(includes)


class _Assembly:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._m = reading, reading.machine
        self._needs = Needs(reading.machine, reading.loading)
        self._needed: list[Value] = []
        self._unfound: dict[str, str] = {}
        self._paths: dict[str, str] = {}

    def _stored(self, path: str | None) -> str | None:
        if path and path not in self._paths:
            module = self._m.modules.get(path)
            if module and module.is_dependency:  # where it is installed is no part of the index
                self._paths[path] = "/".join(path.split("/")[-1 - module.name.count(".") - bool(module.directories) :])
            else:
                self._paths[path] = relative(path, self._m.library.tree.home)
        return self._paths[path] if path else None

    def zoo(self, includes: Sequence[str]) -> Zoo:
        m = self._m
        records: list[Record] = [*read_converters(m), *read_layouts(m, self._needed)]
        records += [record for name in includes for record in self._included(name)]
        settled = [entry for entry in self._reading.entries if not entry.owner.is_dependency]
        linker = Linker(m, settled)
        params = ParamsFiles(m.library, {entry: linker.run_path(entry) for entry in settled})
        entries = {entry: self._registration(entry, linker, params) for entry in settled}
        exports = describing.exported_names(m)
        records += _one_for_each_target(entries)
        records += self._registries({entry.registry for entry in entries}, exports)
        records += self._directories()
        records += self._from_upstream(list(entries.values()))
        records += self._definitions(exports)
        records += [UnreadableRecord(self._stored(path) or "") for path in m.unreadable]
        return Zoo(self._reading, entries, records, self._unfound)

    def _included(self, name: str) -> Iterator[ModuleRecord]:
        library = self._m.library
        modules = sorted(module for module in library.files if f"{module}.".startswith(f"{name}."))
        library.preload(library.files[module] for module in modules)
        for module in map(self._m.find, modules):
            if isinstance(module, Module):
                yield describing.describe_module(module, self._stored(module.path), self._needed)
        if not modules:
            if not isinstance(value := self._m.find(name), Class | Function):
                home = self._m.modules.get(library.files.get(name.rpartition(".")[0], ""))
                choices = (
                    [f"{home.name}.{member}" for member in home.scope.names.named()]
                    if home and home.path
                    else library.files
                )
                problem = f"cannot include {name}: the tree has no such class, function or module"
                self._unfound[name] = sentence(problem, did_you_mean(name, choices, 0.9))
            self._needed.append(value)

    def _registration(self, entry: Entry, linker: Linker, params: ParamsFiles) -> Registration:
        config, run_path = linker.config(entry), linker.run_path(entry)
        definition = entry.value.of if isinstance(entry.value, Instance) else entry.value
        self._needed += [External(entry.target or "") if definition is None else definition, config]
        home = definition.scope.module if isinstance(definition, Class | Function) else None
        path = home.path if home and not home.is_dependency else entry.site.path
        needs = self._needs.of(home) if home and entry.kind == "model" else set()
        if home and entry.kind == "model":
            needs = needs.union(*(record.dependencies for record in linker.inherited_records(entry)))
        return Registration(
            entry.kind,
            entry.name,
            entry.registry,
            entry.target,
            self._stored(path),
            entry.loaded,
            entry.shadowed,
            bool(entry.missing),
            entry.arguments,
            self._m.upstreams.target(name) if (name := dotted_name(config)) else None,
            {kind: names for kind, names in entry.references.items() if names},
            entry.pinned,
            linker.losses(entry),
            self._stored(run_path),
            params.in_folder(entry),
            tuple(sorted(needs)),
            tuple(self._stored(path) or "" for path in entry.loaded_by),
            yaml_configs_of_others=params.of_others(entry),
        )

    def _registries(self, used: set[str], exports: dict[int, list[str]]) -> Iterator[RegistryRecord]:
        for name, registry in self._m.ledger.registries.items():
            if name in used:
                holder = registry.holder
                holder = holder.first_instance or holder if isinstance(holder, Class) else holder
                known = {}
                with self._m.aside():
                    known = {key: to_json(self._m.find_attribute(holder, key)) for key in registry.profile.attributes}
                yield RegistryRecord(
                    name,
                    registry.profile.name,
                    tuple(sorted(exports.get(id(holder), []) or self._exports_of_opaque(name, exports))),
                    {key: value for key, value in known.items() if value is not ABSENT},
                    self._stored(self._defined_in(name, registry)),
                    dict(sorted(registry.repeats.items())),
                    "" if registry.profile.name else registry.style,
                    _scope(registry),
                )

    def _exports_of_opaque(self, name: str, exports: dict[int, list[str]]) -> list[str]:
        """The tree's names are bound to the outside call that made a registry, not to what that proved to be."""
        module = self._m.modules.get(self._m.library.files.get(name.rpartition(".")[0], ""))
        return exports.get(id(module.scope.names.get(name.rpartition(".")[2])), []) if module else []

    def _defined_in(self, name: str, registry: KnownRegistry) -> str | None:
        modules = (name.rsplit(".", cut)[0] for cut in (1, 2))
        is_object = isinstance(registry.holder, Instance)
        return (
            next(filter(None, map(self._m.library.files.get, modules)), registry.file) if is_object else registry.file
        )

    def _directories(self) -> Iterator[DirectoryRecord]:
        found = dict.fromkeys((it.kind, it.path) for it in self._m.ledger.directories if it.path)
        for kind in {kind for kind, _ in found}:
            for position, path in enumerate(path for other, path in found if other == kind):
                yield DirectoryRecord(kind, position, self._stored(path) or "", path in self._m.library.entries)

    def _from_upstream(self, own: list[Registration]) -> Iterator[Registration]:
        """The upstream registrations that ours refer to."""
        wanted = {
            (kind, name)
            for it in own
            for kind, names in (*it.references.items(), ("loss", it.losses))
            for name in names
        }
        wanted -= {(it.kind, it.name) for it in own}
        for index in self._m.upstreams.indexes:
            for record in index.registrations:
                if (record.kind, record.name) in wanted:
                    self._needed += [External(name) for name in (record.target, record.config) if name]
                    yield replace(record, upstream=record.upstream or Upstreams.label(index))

    def _definitions(self, exports: dict[int, list[str]]) -> Iterator[ClassRecord | FunctionRecord]:
        """The records of every class and function that is needed, and of those that these need in turn."""
        done: set[str] = set()
        for value in self._needed:  # which grows meanwhile
            target = self._m.upstreams.target(dotted_name(value) or "")
            if target in done:
                continue
            if isinstance(value, Class | Function):
                done.add(target)
                module = value.scope.module
                file, package = (
                    self._stored(module.path),
                    module.name.partition(".")[0] if module.is_dependency else None,
                )
                if isinstance(value, Class):
                    described = describing.describe_class(
                        self._m, value, file, exports.get(id(value), []), self._needed
                    )
                    yield replace(described, upstream=package) if package else described
                else:
                    yield FunctionRecord(target, describing.describe_function(value), file, package)
            elif index := self._m.upstreams.holding(target):
                done.add(target)
                record = index.classes.get(target) or index.functions[target]
                if isinstance(record, ClassRecord):
                    configs = (name for field in record.fields for name in members.configs_in(field.shape))
                    self._needed += map(External, (*record.bases, *configs))
                yield replace(record, upstream=record.upstream or Upstreams.label(index))


def _one_for_each_target(entries: dict[Entry, Registration]) -> list[Registration]:
    """The same class may get the same name twice, as in the two arms of an `if`. The likeliest stands for both."""
    ranked = sorted(entries.items(), key=lambda it: (not it[0].shadowed, it[0].loaded is not False, bool(it[0].loaded)))
    files: dict[tuple[str | None, ...], dict[str | None, Registration]] = defaultdict(dict)
    for entry, record in ranked:
        home = record.file if isinstance(entry.value, Class | Function) else None
        files[(*entry.key, record.target)][home] = record
    groups = (list(group.values()) for group in files.values())
    return [replace(it, copy=it.file or "") if len(group) > 1 else it for group in groups for it in group]


def _scope(registry: KnownRegistry) -> str:
    keyword = registry.profile.scope
    return text_of(registry.holder.keywords.get(keyword)) or "" if isinstance(registry.holder, Instance) else ""
