"""Reads a tree into a zoo: its ledger of registrations, and the records that describe them."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from indexer.frameworks.cerebras.converters import read_converters
from indexer.frameworks.cerebras.layouts import read_layouts
from indexer.frameworks.cerebras.links import Linker
from indexer.graph.loading import Loading, settle
from indexer.interpreter.machine import Machine
from indexer.interpreter.values import Class, External, Function, Instance, Module, Value, dotted_name, to_json
from indexer.lock import members
from indexer.lock import records as r
from indexer.lock.hierarchy import Hierarchy
from indexer.lock.upstreams import Upstreams
from indexer.plumbing.codec import ABSENT
from indexer.plumbing.errors import did_you_mean, sentence
from indexer.plumbing.paths import relative
from indexer.registries.ledger import Entry
from indexer.registries.profiles.schema import Profile
from indexer.registries.startup import start
from indexer.schemas import describing
from indexer.workspace.library import Library

_RECURSION_LIMIT = 12_000


@dataclass(frozen=True)
class Zoo:
    machine: Machine
    loading: Loading
    entries: dict[Entry, r.Registration]
    """Each registration that start-up or a file makes, in order, with its record."""
    records: list[r.Record]
    unfound: dict[str, str]
    """What to say of each name that was to be included and is not there."""

    @property
    def base(self) -> str:
        return self.machine.library.tree.home

    @cached_property
    def classes(self) -> Hierarchy:
        return Hierarchy({record.target: record for record in self.records if isinstance(record, r.Class)})


def assemble(library: Library, profiles: list[Profile], upstreams: Upstreams, includes: Sequence[str]) -> Zoo:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        m = Machine(library, profiles, upstreams)
        start(m)
        return _Assembly(m).zoo(includes)
    finally:
        sys.setrecursionlimit(limit)


class _Assembly:
    def __init__(self, m: Machine) -> None:
        self._m = m
        self._needed: list[Value] = []
        self._unfound: dict[str, str] = {}
        self._paths: dict[str, str] = {}

    def _stored(self, path: str | None) -> str | None:
        if path and path not in self._paths:
            self._paths[path] = relative(path, self._m.library.tree.home)
        return self._paths[path] if path else None

    def zoo(self, includes: Sequence[str]) -> Zoo:
        m = self._m
        records: list[r.Record] = [*read_converters(m), *read_layouts(m, self._needed)]
        records += [record for name in includes for record in self._included(name)]
        loading = Loading(m)
        settled = settle(m, loading)
        linker = Linker(m, loading, settled)
        entries = {entry: self._registration(entry, linker) for entry in settled}
        exports = describing.exported_names(m)
        records += _one_for_each_target(entries)
        records += self._registries({entry.registry for entry in entries}, exports)
        records += self._directories()
        records += self._from_upstream(list(entries.values()))
        records += self._definitions(exports)
        records += [r.Unreadable(self._stored(path) or "") for path in m.unreadable]
        return Zoo(m, loading, entries, records, self._unfound)

    def _included(self, name: str) -> Iterator[r.Module]:
        library = self._m.library
        modules = sorted(module for module in library.files if f"{module}.".startswith(f"{name}."))
        library.preload(library.files[module] for module in modules)
        for module in map(self._m.find, modules):
            if isinstance(module, Module):
                yield describing.describe_module(module, self._stored(module.path), self._needed)
        if not modules:
            if not isinstance(value := self._m.find(name), Class | Function):
                home = self._m.modules.get(name.rpartition(".")[0])
                choices = (
                    [f"{home.name}.{member}" for member in home.scope.names] if home and home.path else library.files
                )
                problem = f"cannot include {name}: the tree has no such class, function or module"
                self._unfound[name] = sentence(problem, did_you_mean(name, choices, 0.9))
            self._needed.append(value)

    def _registration(self, entry: Entry, linker: Linker) -> r.Registration:
        config, run_path = linker.config(entry), linker.run_path(entry)
        definition = entry.value.of if isinstance(entry.value, Instance) else entry.value
        self._needed += [External(entry.target or "") if definition is None else definition, config]
        path = definition.scope.module.path if isinstance(definition, Class | Function) else entry.site.path
        return r.Registration(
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
            linker.yaml_configs(entry, run_path),
            linker.dependencies(entry),
        )

    def _registries(self, used: set[str], exports: dict[int, list[str]]) -> Iterator[r.Registry]:
        for name, (profile, holder) in self._m.ledger.registries.items():
            if name in used:
                holder = holder.first_instance or holder if isinstance(holder, Class) else holder
                known = {}
                with self._m.aside():
                    known = {key: to_json(self._m.attribute(holder, key)) for key in profile.attributes}
                attributes = {key: value for key, value in known.items() if value is not ABSENT}
                yield r.Registry(name, profile.name, tuple(sorted(exports.get(id(holder), []))), attributes)

    def _directories(self) -> Iterator[r.Directory]:
        found = dict.fromkeys((it.kind, it.path) for it in self._m.ledger.directories if it.path)
        for kind in {kind for kind, _ in found}:
            for position, path in enumerate(path for other, path in found if other == kind):
                yield r.Directory(kind, position, self._stored(path) or "", path in self._m.library.entries)

    def _from_upstream(self, own: list[r.Registration]) -> Iterator[r.Registration]:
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

    def _definitions(self, exports: dict[int, list[str]]) -> Iterator[r.Class | r.Function]:
        """The records of every class and function that is needed, and of those that these need in turn."""
        done: set[str] = set()
        for value in self._needed:  # which grows meanwhile
            target = self._m.upstreams.target(dotted_name(value) or "")
            if target in done:
                continue
            if isinstance(value, Class | Function):
                done.add(target)
                file = self._stored(value.scope.module.path)
                if isinstance(value, Class):
                    yield describing.describe_class(self._m, value, file, exports.get(id(value), []), self._needed)
                else:
                    yield r.Function(target, describing.describe_function(value), file)
            elif index := self._m.upstreams.holding(target):
                done.add(target)
                record = index.classes.get(target) or index.functions[target]
                if isinstance(record, r.Class):
                    configs = (name for field in record.fields for name in members.configs_in(field.shape))
                    self._needed += map(External, (*record.bases, *configs))
                yield replace(record, upstream=record.upstream or Upstreams.label(index))


def _one_for_each_target(entries: dict[Entry, r.Registration]) -> list[r.Registration]:
    """The same class may get the same name twice, as in the two arms of an `if`. The likeliest stands for both."""
    ranked = sorted(entries.values(), key=lambda it: (not it.shadowed, it.loaded is not False, bool(it.loaded)))
    return list({(it.registry, it.kind, it.name, it.target): it for it in ranked}.values())
