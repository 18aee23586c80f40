"""Turns what happened to the dicts of registries into entries of the ledger."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace

from indexer.interpreter.known import may_be_missing, primary, text_of, to_json
from indexer.interpreter.trace import Frame, KeyTest, Moment, Site, Store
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
from indexer.registries.arguments import argument
from indexer.registries.component_tables import split_key
from indexer.registries.components import Component, component_of, holds, offered, registering_call, unconfirmed_path
from indexer.registries.ledger import DISCOVERED, Entry, Removal, Simulation
from indexer.registries.overriding import passes_overriding_flag
from indexer.registries.registering import note_unnamed, target_name
from indexer.source import facts as f

_Place = tuple[Table, Hashable]
"""A dict, and how the keys of one table in it start."""


class TableReader:
    """It can be asked again after more has run, and then reads only what is new."""

    def __init__(self, m: Simulation) -> None:
        self._m = m
        self._read: set[Hashable] = set()

    def read(self) -> None:
        m = self._m
        stores: dict[_Place, list[Store]] = defaultdict(list)
        for store in m.trace.stores:
            key = split_key(store.key)
            place: _Place = store.table, key[0] if key else ()
            if place in m.ledger.tables:
                stores[place].append(store)
        for place in list(m.ledger.tables):
            table, prefix = place
            if self._is_new(place) and isinstance(table, Dict) and not prefix:
                self._read_first_contents(table, {store.key for store in stores[place]})
            for store in stores[place]:
                if store.at not in m.ledger.explained and self._is_new(store):
                    self._read_store(place, store)
        for delete in m.trace.deletes:
            key = split_key(delete.key)
            if key and (known := m.ledger.tables.get((delete.table, key[0]))) and self._is_new(delete):
                m.ledger.removals.append(Removal(delete.at, (*known, key[1])))
        lookups = list(self._lookups())
        self._read_refused(lookups, [store for group in stores.values() for store in group])
        self._mark_tolerant(lookups)

    def _is_new(self, thing: Hashable) -> bool:
        is_new = thing not in self._read
        self._read.add(thing)
        return is_new

    def _add(self, place: _Place, name: str, value: Value, at: Moment) -> Entry | None:
        m = self._m
        if to_json(name) is ABSENT:
            return None
        registry, kind = m.ledger.tables[place]
        component = component_of(m.library, value, at.subject)
        if component is None and m.ledger.registries[registry].profile is DISCOVERED:
            component = unconfirmed_path(value)
        component = component or Component(primary(value))
        if at.frame and isinstance(component.value, Unknown):
            component = offered(m.library, at) or component
        entry = Entry(
            at,
            m.ledger.registries[registry].profile,
            registry,
            kind,
            name,
            repeat="unknown" if at.frame else "overwrites",
            value=component.value,
            target=component.path or target_name(m, component.value),
            arguments=_arguments(value, at, component),
            by_path=bool(component.path),
            table=place[0],
        )
        m.ledger.entries.append(entry)
        return entry

    def _read_first_contents(self, table: Dict, stored: set[Hashable]) -> None:
        """What the dict was made with. Keys that are written out are taken from the source, where a repeat shows."""
        place, owner = (table, ()), table.owner
        registry = self._m.ledger.registries[self._m.ledger.tables[place][0]]
        if owner is None or (registry.profile.registrars and not table.written):
            return
        assignment = Moment(owner, _assignment_site(owner, table), table.born, time=table.time)
        known = set(stored)
        if table.written:
            for key, value, site in table.written.items:
                if (name := text_of(key)) is not None:
                    self._add(place, name, value, replace(assignment, site=Site(table.written.path, site)))
                    known.add(name)
        for other, held in table.entries.items():
            if isinstance(other, str) and other not in known:
                guards = held.versions[0].guards if isinstance(held, History) else ()
                self._add(place, other, table.get(other), replace(assignment, conditions=table.born + guards))
        if table.gap:
            registry.is_open = True

    def _read_store(self, place: _Place, store: Store) -> None:
        m = self._m
        if (key := split_key(store.key)) is None:
            component = component_of(m.library, store.value, store.at.subject)
            name = store.key if isinstance(store.key, Unknown) else Unknown("it is not text")
            with m.at_moment(store.at):
                note_unnamed(m, *m.ledger.tables[place], name, component.value if component else Unknown())
        elif entry := self._add(place, key[1], store.value, store.at):
            entry.forced = passes_overriding_flag(m.library, store.at)
            if store.previous is MISSING or (store.at.frame and may_be_missing(store.previous)):
                return
            entry.seen_repeat = "keeps first" if store.is_kept_out else "overwrites"
            if store.at.frame is None:  # to assign to a key in so many words is to mean it
                entry.forced, entry.tolerant = not store.is_kept_out, store.is_kept_out

    def _lookups(self) -> Iterator[tuple[_Place, str, KeyTest]]:
        for lookup in self._m.trace.lookups:
            if (key := split_key(lookup.key)) and (lookup.table, key[0]) in self._m.ledger.tables:
                yield (lookup.table, key[0]), key[1], lookup

    def _read_refused(self, lookups: list[tuple[_Place, str, KeyTest]], stores: list[Store]) -> None:
        """A registrar that finds a name taken may store nothing. It was a registration all the same."""
        m = self._m
        made = {(store.table, store.key, store.at.step) for store in stores}
        storing_steps = {(store.table, store.at.step) for store in stores}
        sites = {(store.table, store.at.site) for store in stores}
        moments = [store.at for store in stores] + [it.at for _, _, it in lookups if (it.table, it.at.site) in sites]
        registrars = {id(call.function.definition) for at in moments if (call := registering_call(at))}
        raised = {(error.at.step, error.at.site) for error in m.trace.raised if error.is_explicit}
        for place, name, lookup in lookups:
            attempt = (lookup.table, lookup.key, lookup.at.step)
            if lookup.found is MISSING or attempt in made or lookup.at in m.ledger.explained:
                continue
            call = registering_call(lookup.at)
            if not (call and id(call.function.definition) in registrars and (given := offered(m.library, lookup.at))):
                continue
            has_raised = (lookup.at.step, lookup.at.site) in raised
            is_other = given != component_of(m.library, present(lookup.found), given.value)
            is_other = is_other and not self._joins(given.value, lookup)
            # One that goes on to store another name has only consulted this one, as it might a base.
            is_dropped = is_other and (lookup.table, lookup.at.step) not in storing_steps
            if not (has_raised or is_dropped) or not self._is_new(attempt):
                continue
            if entry := self._add(place, name, given.path or given.value, lookup.at):
                entry.seen_repeat = "raises" if has_raised else "keeps first"

    def _joins(self, given: Value, lookup: KeyTest) -> bool:
        """Tell whether what was given is added to the record that has the name, as an overload is to the first."""
        record = present(lookup.found)
        if holds(record, given):
            return True
        # The adding may be out of our sight, but an object that is made from the name alone is there to be filled.
        return isinstance(record, Instance) and record.args == [lookup.key] and not record.keywords

    def _mark_tolerant(self, lookups: list[tuple[_Place, str, KeyTest]]) -> None:
        """Code that asks for a name in an `if` of its own, and then registers it, has allowed for a repeat."""
        # The test of an `if` is the one place that has no numbered site.
        asked = {(lookup.table, name, lookup.at.owner) for _, name, lookup in lookups if lookup.at.site.number < 0}
        for entry in self._m.ledger.entries:
            if (entry.table, entry.name, entry.owner) in asked:
                entry.tolerant = True


def _assignment_site(module: Module, table: Table) -> Site:
    names = module.scope.names
    sites = (statement.site for name, statement in module.scope.assigned.items() if names.get(name) is table)
    return Site(module.path or "", next(sites, -1))


def _arguments(stored: Value, at: Moment, component: Component) -> dict[str, Json]:
    """The keys of a record that is written out, or else the keywords of the registering call."""
    if isinstance(stored, Dict):
        return {name: argument(value) for name, value in stored.named().items()}
    call = registering_call(at)
    if call is None:
        return {}
    given = call.keywords
    if at.subject is not None and call.function.scope.kind == "function":  # a decorator that a call has made
        given = _keywords_of_decorator(at, call)
    return {name: argument(value) for name, value in given.items() if name != "**" and value is not component.value}


def _keywords_of_decorator(at: Moment, call: Frame) -> Keywords:
    """The call that made it has ended, but left its arguments in the closure."""
    statement = at.step.statement if at.step else None
    if isinstance(statement, f.ClassDef | f.FunctionDef):
        for decorator in statement.decorators:
            if isinstance(decorator.value, f.Call) and decorator.value.site == at.site.number:
                written = {keyword.name for keyword in decorator.value.keywords}
                return {name: value for name, value in call.function.scope.names.named().items() if name in written}
    return {}
