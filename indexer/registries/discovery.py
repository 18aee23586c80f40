"""Enters in the ledger the registries that no profile knows, each with a name and a kind.

`component_tables.py` finds the dicts, `homes.py` their names and `kind_names.py` their kinds. What they hold is entered
afterwards, by `tables.py`.
"""

from collections import Counter, defaultdict
from dataclasses import replace

from indexer.interpreter.values import Class, Instance, Table
from indexer.registries.calls import calls_at
from indexer.registries.companions import without_companions
from indexer.registries.component_tables import ComponentTable, find_tables
from indexer.registries.entry_use import EntryUse, is_used
from indexer.registries.homes import Home, find_homes
from indexer.registries.kind_names import kind_of, kind_of_variant
from indexer.registries.ledger import DISCOVERED, KnownRegistry, Ledger, Simulation
from indexer.workspace.library import Library

_CLASS_HOOKS = ("__init_subclass__", "__new__", "__init__", "__set_name__")
"""The methods, of a base or a metaclass, that Python calls when a class is defined."""


def discover(simulation: Simulation) -> None:
    """Enter the registries that the trace shows. It can be asked again after more has run, and adds what is new."""
    ledger = simulation.ledger
    _note_compartments(simulation)
    tables = find_tables(simulation)
    homes = find_homes(simulation.modules.values(), [found.table for found in tables])
    tables = without_companions([found for found in tables if found.table in homes])
    aliases = _tables_of_aliases(tables, homes)
    tables = [found for found in tables if found not in aliases]
    tables_per_holder = Counter(homes[found.table].name for found in tables)
    for found in tables:
        home = homes[found.table]
        if not _is_proved(simulation.library, found, home):
            continue
        if found.prefix:
            home = _home_of_receiver(found) or replace(home, rest=found.prefix[-1:])
        kind = kind_of(found, home, is_alone=tables_per_holder[home.name] < 2)
        if not found.added_by_calls:
            neighbours = [(other, homes[other.table]) for other in tables if other.table.owner is home.module]
            kind = kind_of_variant(found, kind, neighbours)
        name = home.name
        if _is_taken(ledger, (name, kind), home, homes):
            # The kind shows only the last part of a longer key, such as ("mm", "cuda", name).
            distinction = found.prefix if len(found.prefix) > 1 else home.rest
            name = ".".join([name, *distinction])
        ledger.tables[found.table, found.prefix] = name, kind
        ledger.registries.setdefault(name, KnownRegistry(DISCOVERED, home.holder, home.module.path, _style(found)))
    for found, main in aliases.items():
        if place := ledger.tables.get((main.table, main.prefix)):
            ledger.tables[found.table, found.prefix] = place


def _is_proved(library: Library, found: ComponentTable, home: Home) -> bool:
    """Tell whether the tree uses a dict's entries as much as its contents make necessary."""
    if not found.proof or is_used(library, home.last_word, home.module, found.proof):
        return True
    return found.may_go_unread and not is_used(library, home.last_word, home.module, EntryUse.READ)


def _note_compartments(simulation: Simulation) -> None:
    """Note the keys that lead to each dict, where a profile's kind is spread over several."""
    ledger = simulation.ledger
    tables_by_kind = defaultdict(list)
    for (table, _), (registry, kind) in ledger.tables.items():
        if ledger.registries[registry].profile.registrars:
            tables_by_kind[registry, kind].append(table)
    spread = []
    for tables in tables_by_kind.values():
        if len(tables) > 1:
            spread += tables
    homes = find_homes(simulation.modules.values(), spread)
    ledger.compartments = {table: home.rest for table, home in homes.items()}


def _tables_of_aliases(tables: list[ComponentTable], homes: dict[Table, Home]) -> dict[ComponentTable, ComponentTable]:
    """Map each dict in which an object keeps more names for what its main dict holds to that main one."""
    by_object = defaultdict(list)
    for found in tables:
        home = homes[found.table]
        if found.added_by_calls and isinstance(home.holder, Instance):
            by_object[home.name].append(found)
    aliases = {}
    for group in by_object.values():
        main = max(group, key=lambda found: len(found.registered))
        main_names = {addition.name for addition in main.additions}
        for found in group:
            has_other_names = main_names.isdisjoint(addition.name for addition in found.additions)
            if has_other_names and found.registered <= main.registered:
                aliases[found] = main
    return aliases


def _is_taken(ledger: Ledger, place: tuple[str, str], home: Home, homes: dict[Table, Home]) -> bool:
    """Tell whether another dict of the same holder already has this registry's name and kind.

    Each program makes its own dict where one is made on first use. Those have one home, and are one registry.
    """
    others = [homes.get(table) for (table, _), other_place in ledger.tables.items() if other_place == place]
    return bool(others) and all(other is not None and other.rest != home.rest for other in others)


def _home_of_receiver(found: ComponentTable) -> Home | None:
    """Return the home of the object whose method made the first store, for a dict that several objects share."""
    for call in calls_at(found.additions[0].store.at):
        receivers = call.args[:1]
        closure = call.function.scope
        if closure.kind == "function":  # a decorator that a method has made: its `self` is the first name around it
            receivers += list(closure.names.named().values())[:1]
        for receiver in receivers:
            if isinstance(receiver, Instance) and receiver.variable and receiver.attributes.owner:
                return Home(receiver.attributes.owner, receiver.variable, receiver)
    return None


def _style(found: ComponentTable) -> str:
    """Return how a registry is filled, as users see it under `found_by`."""
    if not found.added_by_calls:
        return "table"
    first = found.added_by_calls[0]
    call = calls_at(first.store.at)[-1]
    is_hook = call.function.definition.name in _CLASS_HOOKS and bool(call.args) and isinstance(call.args[0], Class)
    if is_hook and isinstance(first.component.value, Class):
        return "subclass"
    return "call"
