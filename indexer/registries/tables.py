"""Turns what happened to the dicts of registries into entries of the ledger.

What a dict was made with and each store into it become entries, and each deletion a removal. What happened inside a
profile's registrar is passed over: `registering.py` has entered it.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

from indexer.interpreter.guards import Guards
from indexer.interpreter.known import may_be_missing, primary, text_of, to_json
from indexer.interpreter.trace import Frame, KeyTest, Moment, Site, Step, Store
from indexer.interpreter.values import (
    MISSING,
    Dict,
    History,
    Instance,
    Keywords,
    Module,
    Table,
    Unknown,
    Value,
    present,
)
from indexer.plumbing.codec import ABSENT, Json
from indexer.registries.arguments import argument_as_json
from indexer.registries.calls import registering_call
from indexer.registries.component_tables import split_key
from indexer.registries.components import Component, component_of, offered, record_holds, unconfirmed_path
from indexer.registries.ledger import DISCOVERED, Entry, Removal, Simulation
from indexer.registries.overriding import passes_overriding_flag
from indexer.registries.targets import target_name
from indexer.registries.unknowns import note_unnamed
from indexer.source import facts

_DEEPEST_FOLDER = 4
"""Dicts may hold each other in a circle, and no real registry nests its groups deeper."""
_Place = tuple[Table, Hashable]
"""A dict, and how the keys of one table in it start."""


class _NameTest(NamedTuple):
    """A test of whether a registry's dict has a name."""

    place: _Place
    name: str
    test: KeyTest


class TableReader:
    """Reads the trace into the ledger. It can be asked again after more has run, and then reads only what is new."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._library = simulation.library
        self._ledger = simulation.ledger
        self._read: set[Hashable] = set()

    def read(self) -> None:
        stores_by_place = self._stores_by_place()
        for place in list(self._ledger.tables):
            table, prefix = place
            stores = stores_by_place[place]
            if self._is_new(place) and isinstance(table, Dict) and not prefix:
                self._read_first_contents(table, {store.key for store in stores})
            for store in stores:
                if store.at not in self._ledger.explained and self._is_new(store):
                    self._read_store(place, store)
        self._read_deletions()
        all_stores = []
        for stores in stores_by_place.values():
            all_stores += stores
        name_tests = list(self._name_tests())
        self._read_refused(name_tests, all_stores)
        self._mark_tolerant(name_tests)

    def _is_new(self, event: Hashable) -> bool:
        """Tell whether this is the first time that something is read."""
        is_new = event not in self._read
        self._read.add(event)
        return is_new

    def _stores_by_place(self) -> dict[_Place, list[Store]]:
        stores: dict[_Place, list[Store]] = defaultdict(list)
        for store in self._simulation.trace.stores:
            prefix, _ = split_key(store.key) or ((), "")
            if (store.table, prefix) in self._ledger.tables:
                stores[store.table, prefix].append(store)
        return stores

    def _add(self, place: _Place, name: str, value: Value, moment: Moment) -> Entry | None:
        if to_json(name) is ABSENT:
            return None  # it holds a path of this machine
        registry, kind = self._ledger.tables[place]
        profile = self._ledger.registries[registry].profile
        if profile is DISCOVERED and self._is_group(value, place[0]):
            return None
        component = component_of(self._library, value, moment.subject, name)
        # A declared table may hold any data. What a registrar stored is meant as a component.
        if component is None and (profile is DISCOVERED or moment.frame):
            component = unconfirmed_path(value)
        component = component or Component(primary(value))
        if moment.frame and isinstance(component.value, Unknown):
            component = offered(self._library, moment) or component
        entry = Entry(
            moment,
            profile,
            registry,
            kind,
            name,
            repeat="unknown" if moment.frame else "overwrites",
            value=component.value,
            target=component.path or target_name(self._simulation, component.value),
            arguments=_arguments(value, moment, component),
            by_path=bool(component.path),
            table=place[0],
        )
        self._ledger.entries.append(entry)
        return entry

    def _is_group(self, value: Value, outer: Table) -> bool:
        """Tell whether an entry is, or leads to, a table of names that is a registry itself."""
        return any(folder is not outer and (folder, ()) in self._ledger.tables for folder in folders(value))

    def _read_first_contents(self, table: Dict, stored_later: set[Hashable]) -> None:
        """Enter what a dict was made with. Keys that are written out come from the source, where a repeat shows."""
        place = (table, ())
        registry_name, _ = self._ledger.tables[place]
        registry = self._ledger.registries[registry_name]
        if table.owner is None or (registry.profile.registrars and not table.written):
            return
        assignment = Moment(table.owner, _assignment_site(table.owner, table), table.born, time=table.time)
        accounted_for = set(stored_later)
        if table.written:
            for key, value, site in table.written.items:
                name = text_of(key)
                if name is not None:
                    self._add(place, name, value, replace(assignment, site=Site(table.written.path, site)))
                    accounted_for.add(name)
        for other_key, held in table.entries.items():
            if isinstance(other_key, str) and other_key not in accounted_for:
                conditions = table.born + _first_guards(held)
                self._add(place, other_key, table.get(other_key), replace(assignment, conditions=conditions))
        if table.gap:
            registry.is_open = True

    def _read_store(self, place: _Place, store: Store) -> None:
        key = split_key(store.key)
        if key is None:
            self._note_unnamed(place, store)
            return
        entry = self._add(place, key[1], store.value, store.at)
        if entry is None:
            return
        entry.forced = passes_overriding_flag(self._library, store.at)
        if store.previous is MISSING or (store.at.frame and may_be_missing(store.previous)):
            return
        entry.seen_repeat = "keeps first" if store.is_kept_out else "overwrites"
        if store.at.frame is None:  # to assign to a key in so many words is to mean it
            entry.forced = not store.is_kept_out
            entry.tolerant = store.is_kept_out

    def _note_unnamed(self, place: _Place, store: Store) -> None:
        component = component_of(self._library, store.value, store.at.subject) or Component(Unknown())
        name = store.key if isinstance(store.key, Unknown) else Unknown("it is not text")
        registry, kind = self._ledger.tables[place]
        with self._simulation.at_moment(store.at):
            note_unnamed(self._simulation, registry, kind, name, component.value)

    def _read_deletions(self) -> None:
        for deletion in self._simulation.trace.deletes:
            key = split_key(deletion.key)
            if key is None:
                continue
            prefix, name = key
            if (deletion.table, prefix) in self._ledger.tables and self._is_new(deletion):
                registry, kind = self._ledger.tables[deletion.table, prefix]
                self._ledger.removals.append(Removal(deletion.at, (registry, kind, name)))

    def _name_tests(self) -> Iterator[_NameTest]:
        for test in self._simulation.trace.lookups:
            key = split_key(test.key)
            if key and (test.table, key[0]) in self._ledger.tables:
                yield _NameTest((test.table, key[0]), key[1], test)

    def _read_refused(self, name_tests: list[_NameTest], stores: list[Store]) -> None:
        """Enter the registrations that stored nothing, because their registrar found the name taken."""
        stored = {(store.table, store.key, store.at.step) for store in stores}
        storing_steps: dict[Table, set[Step | None]] = defaultdict(set)
        for store in self._simulation.trace.stores:
            storing_steps[store.table].add(store.at.step)
        registrars = _registrar_definitions(name_tests, stores)
        raised = {(error.at.step, error.at.site) for error in self._simulation.trace.raised if error.is_explicit}
        for place, name, test in name_tests:
            attempt = (test.table, test.key, test.at.step)
            if test.found is MISSING or attempt in stored or test.at in self._ledger.explained:
                continue
            call = registering_call(test.at)
            if call is None or id(call.function.definition) not in registrars:
                continue
            newcomer = offered(self._library, test.at)
            if newcomer is None:
                continue
            has_raised = (test.at.step, test.at.site) in raised
            # One that goes on to store another name has only consulted this one, as it might a base.
            has_stored = test.at.step in storing_steps[test.table]
            # A dict that several statements fill is a group, as in `GROUPS[group][name] = cls`, and no rival.
            filling_steps = set().union(*(storing_steps[folder] for folder in folders(test.found)))
            is_group = len(filling_steps) > 1
            is_dropped = not (has_stored or is_group or self._has_taken_in(test, newcomer))
            if (has_raised or is_dropped) and self._is_new(attempt):
                entry = self._add(place, name, newcomer.path or newcomer.value, test.at)
                if entry:
                    entry.seen_repeat = "raises" if has_raised else "keeps first"

    def _has_taken_in(self, test: KeyTest, newcomer: Component) -> bool:
        """Tell whether what has the name is the newcomer, or has come to hold it, as an overload joins the first."""
        held = present(test.found)
        if newcomer == component_of(self._library, held, newcomer.value) or record_holds(held, newcomer.value):
            return True
        # The adding may be out of our sight, but an object that is made from the name alone is there to be filled.
        return isinstance(held, Instance) and held.args == [test.key] and not held.keywords

    def _mark_tolerant(self, name_tests: list[_NameTest]) -> None:
        """Mark the entries whose own module first asks for the name in an `if`, and so allows for a repeat."""
        # The test of an `if` is the one place that has no numbered site.
        asked = {(test.table, name, test.at.owner) for _, name, test in name_tests if test.at.site.number < 0}
        for entry in self._ledger.entries:
            if (entry.table, entry.name, entry.owner) in asked:
                entry.tolerant = True


def _registrar_definitions(name_tests: list[_NameTest], stores: list[Store]) -> set[int]:
    """Return the identities of the functions that were called at a site where something was stored."""
    storing_sites = {(store.table, store.at.site) for store in stores}
    moments = [store.at for store in stores]
    moments += [test.at for _, _, test in name_tests if (test.table, test.at.site) in storing_sites]
    calls = map(registering_call, moments)
    return {id(call.function.definition) for call in calls if call}


def folders(value: Value, depth: int = _DEEPEST_FOLDER) -> Iterator[Table]:
    """Yield a dict and the dicts within it."""
    folder = present(value)
    if isinstance(folder, Dict) and depth:
        yield folder
        for inner in folder.named().values():
            yield from folders(inner, depth - 1)


def _first_guards(held: Value | History) -> Guards:
    return held.versions[0].guards if isinstance(held, History) else ()


def _assignment_site(module: Module, table: Table) -> Site:
    path = module.path or ""
    for name, statement in module.scope.assigned.items():
        if module.scope.names.get(name) is table:
            return Site(path, statement.site)
    return Site(path)


def _arguments(stored: Value, moment: Moment, component: Component) -> dict[str, Json]:
    """Return the items of a record that is written out, or else the keywords of the registering call."""
    if isinstance(stored, Dict):
        return {name: argument_as_json(value) for name, value in stored.named().items()}
    call = registering_call(moment)
    if call is None:
        return {}
    keywords = call.keywords
    if moment.subject is not None and call.function.scope.kind == "function":
        keywords = _keywords_of_decorator(moment, call)
    others = {name: value for name, value in keywords.items() if name != "**" and value is not component.value}
    return {name: argument_as_json(value) for name, value in others.items()}


def _keywords_of_decorator(moment: Moment, call: Frame) -> Keywords:
    """Return the keywords of `@register("saw", teeth=3)`. That call has ended, but left them in the closure."""
    if moment.step is None or not isinstance(moment.step.statement, (facts.ClassDef, facts.FunctionDef)):
        return {}
    for decorator in moment.step.statement.decorators:
        if isinstance(decorator.value, facts.Call) and decorator.value.site == moment.site.number:
            written = {keyword.name for keyword in decorator.value.keywords}
            return {name: value for name, value in call.function.scope.names.named().items() if name in written}
    return {}
