"""Finds registries by what importing does: the dicts that it fills with named components."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from indexer.interpreter.known import unwrapped
from indexer.interpreter.trace import Store
from indexer.interpreter.values import Class, Dict, Instance, Table, Value
from indexer.registries.components import Component, component_of, offered
from indexer.registries.homes import Home, find_homes, kind_from
from indexer.registries.ledger import DISCOVERED, Registry, Simulation
from indexer.registries.lookups import is_looked_up

_CLASS_HOOKS = ("__init_subclass__", "__new__", "__init__", "__set_name__")
TableKey = tuple[Table, Hashable]


def split_key(key: Hashable) -> tuple[Hashable, str] | None:
    """A key as the part that picks a table, and the name. One dict may hold many tables under tuples of text."""
    if isinstance(key, tuple) and key and all(isinstance(part, str) for part in key):
        return key[:-1], key[-1]
    return ((), key) if isinstance(key, str) else None


@dataclass(eq=False)
class _Found:
    table: Table
    start: Hashable
    stores: list[tuple[str, Store, Component]] = field(default_factory=list)
    is_literal: bool = False

    @property
    def calls(self) -> set[tuple[object, str]]:
        return {(store.at.step, name) for name, store, _ in self.stores}


def discover(m: Simulation) -> None:
    """Enters in the ledger each registry that no profile has claimed, with its dict."""
    found = [*_filled_by_calls(m)]
    found += _literal_tables(m, {table.table for table in found})
    homes = find_homes(m.modules.values(), {table.table for table in found})
    found = _without_companions([table for table in found if table.table in homes], m)
    held = Counter(homes[table.table].name for table in found)
    for table in found:
        home = homes[table.table]
        if table.is_literal and not is_looked_up(
            m.library, (home.name.rpartition(".")[2], *home.rest)[-1], home.module
        ):
            continue
        if table.start:
            home = _receiver(table) or home._replace(rest=(str(table.start[-1]),))  # type: ignore[index]
        name, kind = home.name, kind_from(_names(table, home, is_alone=held[home.name] < 2))
        if (name, kind) in m.ledger.tables.values() and not _is_same_place(m, name, kind, home, homes):
            name = ".".join([name, *home.rest])
        m.ledger.tables[table.table, table.start] = name, kind
        m.ledger.registries.setdefault(name, Registry(DISCOVERED, home.holder, home.module.path, _style(table)))


def _is_same_place(m: Simulation, name: str, kind: str, home: Home, homes: dict[Table, Home]) -> bool:
    """Each program makes its own dict where one is made on first use. They are one registry."""
    others = (homes.get(table) for (table, _), place in m.ledger.tables.items() if place == (name, kind))
    return any(other is None or other.rest == home.rest for other in others)


def _filled_by_calls(m: Simulation) -> Iterator[_Found]:
    tables: dict[TableKey, _Found] = {}
    claimed = {store.table for store in m.trace.stores if store.at in m.ledger.explained}
    for store in m.trace.stores:
        if store.table in claimed or not (key := split_key(store.key)) or (store.table, key[0]) in m.ledger.tables:
            continue
        component = component_of(m.library, store.value, store.at.subject)
        if component and not _is_memo(m, store, component):
            table = tables.setdefault((store.table, key[0]), _Found(store.table, key[0]))
            table.stores.append((key[1], store, component))
    for table in tables.values():
        handed = [found for _, store, found in table.stores if store.at.frame]
        table.is_literal = not handed
        by_own_name = (isinstance(it.value, Class) or it.is_read for it in handed or [it for _, _, it in table.stores])
        if any(by_own_name):
            yield table


def _is_memo(m: Simulation, store: Store, component: Component) -> bool:
    """Whether a function keeps what it has itself found or made, to give it back again next time."""
    frame = store.at.frame
    if frame is None or unwrapped(frame.result) is not unwrapped(store.value):
        return False
    given = (unwrapped(value) for call in frame.stack() for value in (*call.args, *call.keywords.values()))
    is_given = any(value is unwrapped(store.value) for value in given)
    return not is_given and (offered(m.library, store.at) is None or component.value is not offered_value(m, store))


def offered_value(m: Simulation, store: Store) -> Value:
    found = offered(m.library, store.at)
    return found.value if found else None


def _literal_tables(m: Simulation, known: set[Table]) -> list[_Found]:
    """The dicts of modules and of their classes that were made with their components in them."""
    found = {}
    for module in m.modules.values():
        values = list(module.scope.names.named().values())
        for cls in [value for value in values if isinstance(value, Class) and value.scope.module is module]:
            values += cls.scope.names.named().values()
        for table in values:
            is_new = isinstance(table, Dict) and table not in known and (table, ()) not in m.ledger.tables
            if is_new and isinstance(table, Dict) and table.owner is module and not table.is_namespace:
                components = [component_of(m.library, value) for value in list(table.named().values())[:200]]
                is_full = sum(map(bool, components)) * 2 > len(components)
                if is_full and any(component and component.is_read for component in components):
                    found[table] = _Found(table, (), is_literal=True)
    return list(found.values())


def _without_companions(found: list[_Found], m: Simulation) -> list[_Found]:
    """Several dicts that one call fills under one key are one registry: the fullest, and then the first."""
    by_call = defaultdict(list)
    for table in found:
        for call in table.calls:
            by_call[call].append(table)

    def rank(table: _Found) -> tuple[int, int]:
        subjects = sum(it.value is unwrapped(store.at.subject) for _, store, it in table.stores)
        return len(table.calls), subjects

    kept: list[_Found] = []
    for table in sorted(found, key=rank, reverse=True):
        calls = table.calls
        others = by_call[next(iter(calls))] if calls else []
        if not any(other in kept and calls <= other.calls for other in others):
            kept.append(table)
    return [table for table in found if table in kept]


def _receiver(table: _Found) -> Home | None:
    """The object whose method made the first store, for a dict that several such objects share."""
    frame = table.stores[0][1].at.frame
    for call in frame.stack() if frame else ():
        for value in (*call.args[:1], call.function.scope.names.get("self")):
            if isinstance(value, Instance) and value.variable and value.attributes.owner:
                return Home(value.attributes.owner, value.variable, value)
    return None


def _names(table: _Found, home: Home, *, is_alone: bool) -> list[str]:
    """What may tell the kind, the most telling first."""
    frame = table.stores[0][1].at.frame if table.stores else None
    registrars = (
        [call.function.target.split(".<locals>.")[0].rpartition(".")[2] for call in frame.stack()] if frame else []
    )
    variable = home.name.rpartition(".")[2]
    own = (
        [variable, *reversed(home.rest)]
        if is_alone and isinstance(home.holder, Instance)
        else [*reversed(home.rest), variable]
    )
    return [*own, *registrars[-1:], *reversed(home.module.name.split("."))]


def _style(table: _Found) -> str:
    if table.is_literal:
        return "table"
    frames = [call for _, store, _ in table.stores[:1] if store.at.frame for call in store.at.frame.stack()]
    is_hook = bool(frames) and frames[-1].function.definition.name in _CLASS_HOOKS
    return (
        "subclass"
        if is_hook and isinstance(table.stores[0][2].value, Class) and isinstance(frames[-1].args[0], Class)
        else "call"
    )
