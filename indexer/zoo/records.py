"""Turns the ledger into the records of a lockfile: registrations, registries and directories."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from indexer.graph.needs import Needs
from indexer.interpreter.known import dotted_name, text_of, to_json
from indexer.interpreter.values import Class, External, Function, Instance, Module, Value
from indexer.lock.records import DirectoryRecord, Record, Registration, RegistryRecord, UnreadableRecord
from indexer.lock.upstreams import Upstreams
from indexer.plumbing.codec import ABSENT, Json
from indexer.registries.ledger import Entry, KnownRegistry
from indexer.schemas import describing
from indexer.zoo.cerebras.converters import read_converters
from indexer.zoo.cerebras.layouts import read_layouts
from indexer.zoo.cerebras.links import Linker
from indexer.zoo.cerebras.params_files import ShippedParams
from indexer.zoo.definitions import DefinitionRecords, Exports, stored_path
from indexer.zoo.reading import Reading


class RecordMaker:
    """Makes the records that every check needs at once, and the rest in `all_records`.

    Whatever refers to a class or a function adds it to the list `_definitions.needed`. Those are described last.
    """

    def __init__(self, reading: Reading, includes: Sequence[str]) -> None:
        self._machine = machine = reading.machine
        self._stored = cache(partial(stored_path, machine))
        self._needs = Needs(machine, reading.loading)
        self._definitions = DefinitionRecords(machine)
        self._converters = list(read_converters(machine))
        self.layouts = list(read_layouts(machine, self._definitions.needed))
        self._included = [record for name in includes for record in self._definitions.include(name)]
        self.unfound = self._definitions.unfound

        entries = [entry for entry in reading.entries if not entry.owner.is_dependency]
        self._linker = Linker(machine, entries)
        self.params_files = ShippedParams(machine.library, {entry: self._linker.run_path(entry) for entry in entries})
        self.registrations = {entry: self._registration(entry) for entry in entries}

    def all_records(self) -> list[Record]:
        exports = describing.exported_names(self._machine)
        records: list[Record] = [*self._converters, *self.layouts, *self._included]
        records += _without_repeats(self.registrations)
        records += self._registries(exports)
        records += self._directories()
        records += self._from_upstream()
        records += self._definitions.records(exports)  # after all that can add to what is needed
        records += [UnreadableRecord(self._stored(path) or "") for path in self._machine.unreadable]
        return records

    # Registrations

    def _registration(self, entry: Entry) -> Registration:
        definition = entry.value.of if isinstance(entry.value, Instance) else entry.value
        config = self._linker.config(entry)
        config_name = dotted_name(config)
        self._definitions.needed += [External(entry.target or "") if definition is None else definition, config]

        module = definition.scope.module if isinstance(definition, Class | Function) else None
        file = module.path if module and not module.is_dependency else entry.site.path
        return Registration(
            kind=entry.kind,
            name=entry.name,
            registry=entry.registry,
            target=entry.target,
            file=self._stored(file),
            loaded=entry.loaded,
            shadowed=entry.shadowed,
            missing=bool(entry.missing),
            arguments=entry.arguments,
            config=self._machine.upstreams.target(config_name) if config_name else None,
            references={kind: names for kind, names in entry.references.items() if names},
            pinned=entry.pinned,
            losses=self._linker.losses(entry),
            run_path=self._stored(self._linker.run_path(entry)),
            yaml_configs=self.params_files.in_folder(entry),
            yaml_configs_of_others=self.params_files.of_others(entry),
            dependencies=self._dependencies(entry, module),
            loaded_by=tuple(self._stored(path) or "" for path in entry.loaded_by),
        )

    def _dependencies(self, entry: Entry, module: Module | None) -> tuple[str, ...]:
        """Return the packages that a model cannot be imported without, those of its upstream bases included."""
        if module is None or entry.kind != "model":
            return ()
        packages = self._needs.of(module)
        for inherited in self._linker.inherited_records(entry):
            packages.update(inherited.dependencies)
        return tuple(sorted(packages))

    def _from_upstream(self) -> Iterator[Registration]:
        """Yield the upstream registrations that ours refer to, so that the lockfile can describe them on its own."""
        wanted: set[tuple[str, str]] = set()
        for record in self.registrations.values():
            for kind, names in (*record.references.items(), ("loss", record.losses)):
                wanted.update((kind, name) for name in names)
        wanted -= {(record.kind, record.name) for record in self.registrations.values()}
        for index in self._machine.upstreams.indexes:
            for record in index.registrations:
                if (record.kind, record.name) in wanted:
                    self._definitions.needed += [External(name) for name in (record.target, record.config) if name]
                    yield replace(record, upstream=record.upstream or Upstreams.label(index))

    # Registries

    def _registries(self, exports: Exports) -> Iterator[RegistryRecord]:
        """Yield the registries that the tree registers with."""
        used = {entry.registry for entry in self.registrations}
        for name, registry in self._machine.ledger.registries.items():
            if name not in used:
                continue
            holder = registry.holder
            if isinstance(holder, Class) and holder.first_instance:
                holder = holder.first_instance  # a singleton, which users know by its instance
            yield RegistryRecord(
                name=name,
                profile=registry.profile.name,
                attributes=self._attributes(holder, registry),
                exports=tuple(sorted(exports.get(id(holder)) or self._exports_of_outside_call(name, exports))),
                file=self._stored(self._file_of(name, registry)),
                repeats=dict(sorted(registry.repeats.items())),
                style="" if registry.profile.name else registry.style,
                scope=declared_scope(registry),
            )

    def _attributes(self, holder: Value, registry: KnownRegistry) -> dict[str, Json]:
        """Return those attributes that the profile asks for whose values are plain data."""
        values = {}
        with self._machine.aside():
            values = {key: to_json(self._machine.find_attribute(holder, key)) for key in registry.profile.attributes}
        return {key: value for key, value in values.items() if value is not ABSENT}

    def _exports_of_outside_call(self, registry: str, exports: Exports) -> list[str]:
        """Return the exported names of a registry such as `MODELS = Registry("models")`, where `Registry` is not read.

        The tree's variables then hold the result of that call, and the ledger has another value as the holder.
        """
        module_name, _, variable = registry.rpartition(".")
        module = self._machine.modules.get(self._machine.library.files.get(module_name, ""))
        if module is None:
            return []
        return exports.get(id(module.scope.names.get(variable)), [])

    def _file_of(self, name: str, registry: KnownRegistry) -> str | None:
        """Return the file that makes a registry. For an object that is where it is assigned, not where its class is."""
        if isinstance(registry.holder, Instance):
            # Its name is `module.VARIABLE` or `module.Class.attribute`.
            for parts_after_module in (1, 2):
                module_name = name.rsplit(".", parts_after_module)[0]
                if module_name in self._machine.library.files:
                    return self._machine.library.files[module_name]
        return registry.file

    def _directories(self) -> Iterator[DirectoryRecord]:
        """Yield the directories that start-up scans, numbered within each kind in the order of registration."""
        paths_by_kind: dict[str, list[str]] = defaultdict(list)
        for directory in self._machine.ledger.directories:
            if directory.path and directory.path not in paths_by_kind[directory.kind]:
                paths_by_kind[directory.kind].append(directory.path)
        for kind, paths in paths_by_kind.items():
            for position, path in enumerate(paths):
                exists = path in self._machine.library.entries
                yield DirectoryRecord(kind, position, self._stored(path) or "", exists)


def declared_scope(registry: KnownRegistry) -> str:
    """Return the scope in `Registry("model", scope="toy")`, or nothing if the registry is made without one."""
    if not isinstance(registry.holder, Instance):
        return ""
    return text_of(registry.holder.keywords.get(registry.profile.scope)) or ""


def _without_repeats(registrations: dict[Entry, Registration]) -> Iterator[Registration]:
    """Yield one record for each name and target.

    The same class may get the same name twice, as in the two arms of an `if`. The likeliest then stands for both.
    Sibling projects may each have a module of one name. Those records are all kept, and `copy` tells them apart.
    """

    def likelihood(entry: Entry) -> tuple[bool, bool, bool]:
        return not entry.shadowed, entry.loaded is not False, bool(entry.loaded)

    copies: dict[tuple[str | None, ...], dict[str | None, Registration]] = defaultdict(dict)
    for entry in sorted(registrations, key=likelihood):  # so that the likeliest is stored last
        record = registrations[entry]
        file = record.file if isinstance(entry.value, Class | Function) else None
        copies[(*entry.key, record.target)][file] = record
    for by_file in copies.values():
        for record in by_file.values():
            yield replace(record, copy=record.file or "") if len(by_file) > 1 else record
