"""Turns what happened to the dicts of registries into entries of the ledger."""

import fnmatch
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

from indexer.interpreter.known import content_of, primary, text_of, to_json, unwrapped
from indexer.interpreter.trace import Lookup, Moment, Site, Store
from indexer.interpreter.values import MISSING, Dict, History, Module, Table, Unknown, Value, present
from indexer.plumbing.codec import ABSENT
from indexer.registries.components import Component, component_of, offered
from indexer.registries.discovery import TableKey, split_key
from indexer.registries.ledger import Entry, Registry, Removal, Simulation
from indexer.registries.profiles.schema import Table as Declared
from indexer.registries.registering import argument, note_unknown, note_unnamed, target_name


def claim_declared(m: Simulation) -> list[Declared]:
    """Enters the dicts that profiles declare, and gives the declarations that match one."""
    matched = []
    for profile in m.profiles:
        for declared in profile.tables:
            pattern, _, name = declared.variable.rpartition(".")
            for module in list(m.modules.values()):
                if fnmatch.fnmatchcase(module.name, pattern) and name in module.scope.assigned:
                    matched.append(declared)
                    variable, table = f"{module.name}.{name}", content_of(primary(module.scope.names.get(name)))
                    if not isinstance(table, Dict):
                        with m.at_moment(Moment(module, Site(module.path or "", module.scope.assigned[name].site))):
                            note_unknown(m, f"the keys of {variable}", table)
                    elif (table, ()) not in m.ledger.tables:
                        m.ledger.tables[table, ()] = variable, declared.kind
                        m.ledger.registries.setdefault(variable, Registry(profile, table, module.path, "table"))
    return matched


class TableReader:
    """It can be asked again after more has run, and then reads only what is new."""

    def __init__(self, m: Simulation) -> None:
        self._m = m
        self._read: set[object] = set()

    def read(self) -> None:
        m = self._m
        stores: dict[TableKey, list[Store]] = defaultdict(list)
        for store in m.trace.stores:
            start = (split_key(store.key) or ((), ""))[0]
            if (store.table, start) in m.ledger.tables:
                stores[store.table, start].append(store)
        for place in list(m.ledger.tables):
            if self._is_new(place) and isinstance(place[0], Dict) and not place[1]:
                self._read_first_contents(place, place[0], {store.key for store in stores[place]})
            for store in stores[place]:
                if store.at not in m.ledger.explained and self._is_new(store):
                    self._read_store(place, store)
        for delete in m.trace.deletes:
            key = split_key(delete.key)
            if key and (known := m.ledger.tables.get((delete.table, key[0]))) and self._is_new(delete):
                m.ledger.removals.append(Removal(delete.at, (*known, key[1])))
        self._read_lookups(stores)

    def _is_new(self, thing: Hashable) -> bool:
        is_new = thing not in self._read
        self._read.add(thing)
        return is_new

    def _add(self, place: TableKey, name: str, value: Value, at: Moment) -> Entry | None:
        m = self._m
        registry, kind = m.ledger.tables[place]
        if to_json(name) is ABSENT:
            return None
        component = component_of(m.library, value, at.subject) or Component(primary(value))
        if at.frame and isinstance(component.value, Unknown):
            component = offered(m.library, at) or component
        entry = Entry(at, m.ledger.registries[registry].profile, registry, kind, name, "unknown", table=place[0])
        entry.value, entry.target = component.value, component.path or target_name(m, component.value)
        entry.by_path = bool(component.path)
        entry.arguments = _arguments(value, at, component)
        if at.frame is None:
            entry.repeat = "overwrites"
        m.ledger.entries.append(entry)
        return entry

    def _read_first_contents(self, place: TableKey, table: Dict, stored: set[Hashable]) -> None:
        """What the dict was made with. Keys that are written out are taken from the source, where a repeat shows."""
        m, owner = self._m, table.owner
        if owner is None or (m.ledger.registries[m.ledger.tables[place][0]].profile.registrars and not table.written):
            return
        written = table.written.items if table.written else []
        for key, value, site in written:
            if (name := text_of(key)) is not None and table.written:
                self._add(
                    place, name, value, Moment(owner, Site(table.written.path, site), table.born, time=table.time)
                )
        at = Moment(owner, _assignment_site(owner, table), table.born, time=table.time)
        known = stored | {text_of(key) for key, _, _ in written}
        for other, held in table.entries.items():
            if isinstance(other, str) and other not in known:
                guards = held.versions[0].guards if isinstance(held, History) else ()
                self._add(place, other, table.get(other), replace(at, conditions=table.born + guards))
        if table.gap:
            m.ledger.registries[m.ledger.tables[place][0]].is_open = True

    def _read_store(self, place: TableKey, store: Store) -> None:
        m = self._m
        if (key := split_key(store.key)) is None:
            component = component_of(m.library, store.value, store.at.subject)
            with m.at_moment(store.at):
                name = store.key if isinstance(store.key, Unknown) else Unknown("it is not text")
                note_unnamed(m, *m.ledger.tables[place], name, component.value if component else Unknown())
        elif entry := self._add(place, key[1], store.value, store.at):
            if store.previous is not MISSING:
                entry.seen_repeat = "keeps first" if store.is_kept_out else "overwrites"
            # To assign to a key in so many words is to mean it.
            entry.forced = store.at.frame is None and store.previous is not MISSING and not store.is_kept_out
            entry.tolerant = store.at.frame is None and store.is_kept_out

    def _read_lookups(self, stores: dict[TableKey, list[Store]]) -> None:
        """A registrar that finds a name taken may store nothing. It was a registration all the same."""
        m = self._m
        made = {(store.table, store.key, store.at.step) for group in stores.values() for store in group}
        lookups = [
            (place, key[1], lookup)
            for lookup in m.trace.lookups
            if (key := split_key(lookup.key)) and (place := (lookup.table, key[0])) in m.ledger.tables
        ]
        registrars = {id(_outermost(store.at)) for group in stores.values() for store in group}
        sites = {(store.table, store.at.site) for group in stores.values() for store in group}
        registrars |= {id(_outermost(it.at)) for _, _, it in lookups if (it.table, it.at.site) in sites}
        registrars.discard(id(None))
        raised = {(error.at.step, error.at.site) for error in m.trace.raised if error.is_explicit}
        for place, name, lookup in lookups:
            once = (lookup.table, lookup.key, lookup.at.step)
            is_repeat = lookup.found is not MISSING and once not in made and lookup.at not in m.ledger.explained
            if is_repeat and id(_outermost(lookup.at)) in registrars and (given := offered(m.library, lookup.at)):
                did_raise = (lookup.at.step, lookup.at.site) in raised
                is_other = unwrapped(present(lookup.found)) is not given.value
                is_attempt = (did_raise or is_other) and self._is_new(once)
                if is_attempt and (entry := self._add(place, name, given.path or given.value, lookup.at)):
                    entry.seen_repeat = "raises" if did_raise else "keeps first"
        self._mark_tolerant(lookups)

    def _mark_tolerant(self, lookups: list[tuple[TableKey, str, Lookup]]) -> None:
        """Code that asks for a name in an `if` of its own, and then registers it, has allowed for a repeat."""
        asked = {(lookup.table, name, lookup.at.owner) for _, name, lookup in lookups if lookup.at.site.number < 0}
        for entry in self._m.ledger.entries:
            entry.tolerant |= (entry.table, entry.name, entry.owner) in asked


def _outermost(moment: Moment) -> object:
    """The definition of the function that the registering statement itself called."""
    frames = [frame for frame in moment.frame.stack() if frame.keeps_site] if moment.frame else []
    return frames[-1].function.definition if frames else None


def _assignment_site(module: Module, table: Table) -> Site:
    names = module.scope.names
    sites = (statement.site for name, statement in module.scope.assigned.items() if names.get(name) is table)
    return Site(module.path or "", next(sites, -1))


def _arguments(stored: Value, at: Moment, component: Component) -> dict[str, object]:
    """The keys of a record that is written out, or else the keywords of the registering call."""
    if isinstance(stored, Dict):
        return {name: argument(value) for name, value in stored.named().items()}
    frames = [frame for frame in at.frame.stack() if frame.keeps_site] if at.frame else []
    given = frames[-1].keywords if frames else {}
    return {name: argument(value) for name, value in given.items() if name != "**" and value is not component.value}
