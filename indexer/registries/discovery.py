"""Enters the registries that are found from their own code in the ledger, each with a name and a kind."""

from collections import Counter, defaultdict
from dataclasses import replace

from indexer.interpreter.values import Class, Instance, Table
from indexer.registries.component_tables import Find, find_tables, without_companions
from indexer.registries.components import calls_at
from indexer.registries.entry_use import Use, is_used
from indexer.registries.homes import Home, find_homes
from indexer.registries.kind_names import kind_of, kind_of_variant
from indexer.registries.ledger import DISCOVERED, Registry, Simulation

_CLASS_HOOKS = ("__init_subclass__", "__new__", "__init__", "__set_name__")


def discover(m: Simulation) -> None:
    """It can be asked again after more has run, and then adds only what is new."""
    _note_compartments(m)
    finds = find_tables(m)
    homes = find_homes(m.modules.values(), [find.table for find in finds])
    finds = without_companions([find for find in finds if find.table in homes])
    aliases = _tables_of_aliases(finds, homes)
    finds = [find for find in finds if find not in aliases]
    tables_held = Counter(homes[find.table].name for find in finds)
    for find in finds:
        home = homes[find.table]
        if find.proof and not is_used(m.library, home.last_word, home.module, find.proof):
            is_unread = find.may_go_unread and not is_used(m.library, home.last_word, home.module, Use.READ)
            if not is_unread:
                continue
        if find.prefix:
            home = _receiver(find) or replace(home, rest=find.prefix[-1:])
        name, kind = home.name, kind_of(find, home, is_alone=tables_held[home.name] < 2)
        if not find.by_calls:
            kind = kind_of_variant(find, kind, [(it, homes[it.table]) for it in finds if it.table.owner is home.module])
        if _is_taken(m, (name, kind), home, homes):
            # The kind shows only the last part of a longer key, such as ("mm", "cuda", name).
            name = ".".join([name, *(find.prefix if len(find.prefix) > 1 else home.rest)])
        m.ledger.tables[find.table, find.prefix] = name, kind
        m.ledger.registries.setdefault(name, Registry(DISCOVERED, home.holder, home.module.path, _style(find)))
    for find, main in aliases.items():
        m.ledger.tables[find.table, find.prefix] = m.ledger.tables[main.table, main.prefix]


def _note_compartments(m: Simulation) -> None:
    by_place = defaultdict(list)
    for (table, _), place in m.ledger.tables.items():
        if m.ledger.registries[place[0]].profile.registrars:
            by_place[place].append(table)
    spread = [table for tables in by_place.values() if len(tables) > 1 for table in tables]
    m.ledger.compartments = {table: home.rest for table, home in find_homes(m.modules.values(), spread).items()}


def _tables_of_aliases(finds: list[Find], homes: dict[Table, Home]) -> dict[Find, Find]:
    """Each dict in which an object keeps more names for what its main dict holds, with that main one."""
    by_object = defaultdict(list)
    for find in finds:
        if find.by_calls and isinstance(homes[find.table].holder, Instance):
            by_object[homes[find.table].name].append(find)
    aliases = {}
    for group in by_object.values():
        main = max(group, key=lambda find: len(find.registered))
        names = {addition.name for addition in main.additions}
        for find in group:
            if find.registered <= main.registered and names.isdisjoint(it.name for it in find.additions):
                aliases[find] = main
    return aliases


def _is_taken(m: Simulation, place: tuple[str, str], home: Home, homes: dict[Table, Home]) -> bool:
    """Each program makes its own dict where one is made on first use. Those have one home, and are one registry."""
    others = [homes.get(table) for (table, _), other_place in m.ledger.tables.items() if other_place == place]
    return bool(others) and all(other is not None and other.rest != home.rest for other in others)


def _receiver(find: Find) -> Home | None:
    """The object whose method made the first store, for a dict that several such objects share."""
    for call in calls_at(find.additions[0].store.at):
        around = call.function.scope
        enclosing = list(around.names.named().values()) if around.kind == "function" else []
        for value in (*call.args[:1], *enclosing[:1]):
            if isinstance(value, Instance) and value.variable and value.attributes.owner:
                return Home(value.attributes.owner, value.variable, value)
    return None


def _style(find: Find) -> str:
    if not find.by_calls:
        return "table"
    first = find.by_calls[0]
    call = calls_at(first.store.at)[-1]
    is_hook = call.function.definition.name in _CLASS_HOOKS and bool(call.args) and isinstance(call.args[0], Class)
    return "subclass" if is_hook and isinstance(first.component.value, Class) else "call"
