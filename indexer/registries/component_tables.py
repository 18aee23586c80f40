"""Finds the dicts that importing fills with named components, and tells them from those that only look alike.

A dict is either filled by stores, as in `TOOLS[name] = cls`, or written out, as in `TOOLS = {"saw": Saw}`. The
lookalikes are caches, a program's state, an object's parts, a decorator's notes on methods, and a registry's records.
"""

from collections.abc import Hashable, Iterator
from dataclasses import field

from indexer.interpreter.known import content_of, is_unclear, primary, text_of, unwrapped
from indexer.interpreter.trace import Step, Store
from indexer.interpreter.values import Class, Dict, Either, Instance, Module, Table, Value
from indexer.plumbing.dataclass import dataclass
from indexer.registries.calls import all_arguments, calls_at, handed_to, registering_call
from indexer.registries.components import Component, component_of, has_behaviour, offered, unconfirmed_path
from indexer.registries.entry_use import EntryUse
from indexer.registries.ledger import Simulation
from indexer.registries.stored_names import spells
from indexer.workspace.library import Library

_SAMPLE = 200
"""How many of a literal table's values are looked at. A table of labels may have many thousands."""
KeyPrefix = tuple[str, ...]


def split_key(key: Hashable) -> tuple[KeyPrefix, str] | None:
    """Return the part of a key that picks a table, and the name. None if the key is no name.

    One dict may hold many tables under tuples of text: `REGISTRY["tools", "saw"] = Saw`.
    """
    if isinstance(key, str):
        return (), key
    if isinstance(key, tuple) and key and all(isinstance(part, str) for part in key):
        return key[:-1], key[-1]
    return None


@dataclass(frozen=True)
class StoredComponent:
    """A component that was stored under a name."""

    name: str
    store: Store
    component: Component

    @property
    def is_own_definition(self) -> bool:
        """Whether the statement that stored it also defines it, as with a decorator or a subclass."""
        subject = self.store.at.subject
        return subject is not None and self.component.value is unwrapped(subject)


@dataclass(eq=False)
class ComponentTable:
    """A dict that holds components, or the part of it whose keys start with `prefix`."""

    table: Table
    prefix: KeyPrefix = ()
    additions: list[StoredComponent] = field(default_factory=list)
    proof: EntryUse = EntryUse.NONE
    """What some function must do with an entry, before the dict counts as a registry."""
    may_go_unread: bool = False
    """A registrar was given these paths, so they need the proof only if the tree reads them at all."""

    @property
    def added_by_calls(self) -> list[StoredComponent]:
        """The additions that a function made. Where there are none, no registrar fills the table."""
        return [addition for addition in self.additions if addition.store.at.frame]

    @property
    def registered(self) -> set[tuple[Step | None, int]]:
        """Each statement that added to it, with the identity of what it added."""
        return {(addition.store.at.step, id(addition.component.value)) for addition in self.additions}


def find_tables(simulation: Simulation) -> list[ComponentTable]:
    """Return the dicts of components that the ledger does not know yet."""
    filled = _without_nesting(simulation, _filled_tables(simulation))
    taken = {found.table for found in filled} | {table for table, _ in simulation.ledger.tables}
    return [*filled, *_literal_tables(simulation, taken)]


# Dicts that stores fill


def _filled_tables(simulation: Simulation) -> list[ComponentTable]:
    library = simulation.library
    asked_first = {(test.table, test.key, test.at.step) for test in simulation.trace.lookups}
    tables: dict[tuple[Table, KeyPrefix], ComponentTable] = {}
    with_data: set[Table] = set()
    states: set[Table] = set()
    for store, prefix, name in _unclaimed_stores(simulation):
        if _files_a_part(store):
            states.add(store.table)
        component = _stored_component(library, store)
        if component is None:
            is_alias = text_of(store.value) in store.table
            if _is_data(store.value) and not is_alias:
                with_data.add(store.table)
            continue
        if (store.table, store.key, store.at.step) in asked_first and _is_cached_result(library, store, component):
            continue
        if _announces_itself(library, store, name):
            states.add(store.table)
        found = tables.setdefault((store.table, prefix), ComponentTable(store.table, prefix))
        found.additions.append(StoredComponent(name, store, component))
    kept = []
    for found in tables.values():
        if found.table not in states and any(map(_shows_a_registry, found.added_by_calls or found.additions)):
            _ask_for_proof(found, has_data=found.table in with_data)
            kept.append(found)
    return kept


def _unclaimed_stores(simulation: Simulation) -> Iterator[tuple[Store, KeyPrefix, str]]:
    """Yield each store under a name, with its key's parts, unless its table is known or a profile's registrar's."""
    ledger, stores = simulation.ledger, simulation.trace.stores
    claimed: set[tuple[Table, Hashable]] = set(ledger.tables)
    for store in stores:
        if store.at in ledger.explained and (key := split_key(store.key)):
            claimed.add((store.table, key[0]))
    for store in stores:
        key = split_key(store.key)
        if key and (store.table, key[0]) not in claimed:
            yield store, *key


def _stored_component(library: Library, store: Store) -> Component | None:
    if component := component_of(library, store.value, store.at.subject, store.key):
        return component
    if has_behaviour(store.value) and _was_given(store):
        return Component(store.value)
    if isinstance(store.value, str):
        return unconfirmed_path(store.value)
    return None


def _ask_for_proof(found: ComponentTable, *, has_data: bool) -> None:
    """Say what use must confirm a filled dict, where its contents leave a doubt."""
    components = [addition.component for addition in found.additions]
    # A program's state may hold a function among its settings. No definition enters itself there.
    if has_data and not any(addition.is_own_definition for addition in found.additions):
        found.proof = EntryUse.INVOKED
    elif all(component.path and not component.is_read for component in components):
        found.proof = EntryUse.INVOKED
        found.may_go_unread = bool(found.added_by_calls)
    elif not found.added_by_calls:
        found.proof = EntryUse.RETURNED


def _announces_itself(library: Library, store: Store, name: str) -> bool:
    """Tell whether an object puts itself under a name that its own method spells: `STATE["trainer"] = self`."""
    value = unwrapped(store.value)
    if not isinstance(value, Instance):
        return False
    for call in calls_at(store.at):
        is_own_method = call.args and call.args[0] is value and call.function.scope.made
        if is_own_method and spells(library, call.function, name):
            return True
    return False


def _files_a_part(store: Store) -> bool:
    """Tell whether an object is filed as a part of another: as its attribute, or by a library as that is constructed.

    self.head = Linear()               # which a base's `__setattr__` puts in `self._parts`
    self.add_part("head", Linear())    # in a constructor, where `add_part` is an installed base's
    """
    if not isinstance(primary(store.value), Instance):
        return False
    calls = calls_at(store.at)
    if any(call.function.definition.name == "__setattr__" for call in calls):
        return True
    constructors = [call for call in calls if call.function.definition.name == "__init__"]
    if not constructors or store.table.time < constructors[-1].time:
        return False  # the dict is not the new object's
    return calls[0].function.scope.module.is_dependency and not store.at.owner.is_dependency


def _is_data(value: Value) -> bool:
    if isinstance(value, Either):
        return any(map(_is_data, value.options))
    return isinstance(value, (str, int, float))


def _shows_a_registry(addition: StoredComponent) -> bool:
    """Tell whether an addition is evidence that its dict is a registry."""
    component = addition.component
    if component.is_method:
        return False  # a decorator's notes on the methods of a class
    if component.is_read and not component.is_lambda:
        return True
    return _was_given(addition.store)


def _was_given(store: Store) -> bool:
    """Tell whether what was stored is an argument of the registering call, or an instance of one."""
    call = registering_call(store.at)
    if call is None:
        return False
    value = unwrapped(store.value)
    if isinstance(value, Instance) and _is_among(value.of, handed_to(call)):
        return True
    return _is_among(value, all_arguments(call))


def _is_among(value: Value, arguments: list[Value]) -> bool:
    return any(unwrapped(argument) is value for argument in arguments)


def _is_cached_result(library: Library, store: Store, component: Component) -> bool:
    """Tell whether a function keeps what it has itself found or made, and gives it back."""
    calls = calls_at(store.at)
    value = unwrapped(store.value)
    if not calls or unwrapped(calls[0].result) is not value:
        return False
    if any(_is_among(value, all_arguments(call)) for call in calls):
        return False
    handed = offered(library, store.at)
    return handed is None or handed.value is not component.value


def _without_nesting(simulation: Simulation, tables: list[ComponentTable]) -> list[ComponentTable]:
    """Of a dict in a dict, keep the one whose keys are the names.

    TOOLS[name]["class"] = cls     # the inner one is a record: the registrar spells its keys
    REGISTRY[kind][name] = cls     # the inner one is a table of its own

    An outer one that has names of its own beside such tables is kept, for those names.
    """
    by_dict = {found.table: found for found in tables}
    known = {table for table, _ in simulation.ledger.tables}
    dropped = set()
    groups = set()
    for outer in tables:
        for addition in outer.additions:
            inner = content_of(addition.store.value)
            if not isinstance(inner, Dict):
                continue
            if inner in by_dict and _has_fixed_keys(simulation.library, by_dict[inner]):
                dropped.add(by_dict[inner])
            elif inner in by_dict or inner in known:
                groups.add(addition.store)
    for outer in tables:
        own = [addition for addition in outer.additions if addition.store not in groups]
        if len(own) < len(outer.additions):
            outer.additions = own
            if not any(_shows_a_registry(addition) and not _is_dict(addition) for addition in own):
                dropped.add(outer)
    return [found for found in tables if found not in dropped]


def _is_dict(addition: StoredComponent) -> bool:
    """Beside groups, a dict is likely one more group, filled in a way that shows no registry."""
    return isinstance(content_of(addition.store.value), Dict)


def _has_fixed_keys(library: Library, found: ComponentTable) -> bool:
    first = found.additions[0]
    call = first.store.at.frame
    return call is not None and spells(library, call.function, first.name)


# Dicts that are written out


def _literal_tables(simulation: Simulation, taken: set[Table]) -> list[ComponentTable]:
    changed_by_calls = {store.table for store in simulation.trace.stores if store.at.frame}
    tables = {}
    for module in simulation.modules.values():
        for table in _dicts_made_in(module):
            has_written_items = bool(table.written and table.written.items)
            if table in taken or (table in changed_by_calls and not has_written_items):
                continue
            if proof := _proof_for_literal(simulation.library, table):
                tables[table] = ComponentTable(table, proof=proof)
    return list(tables.values())


def _dicts_made_in(module: Module) -> Iterator[Dict]:
    """Yield the dicts at a module's top level, in the bodies of its classes, and in its objects."""
    values: list[Value] = list(module.scope.names.objects().values())
    for value in list(values):
        if isinstance(value, Class) and value.scope.module is module:
            values += value.scope.names.named().values()
        elif isinstance(value, Instance) and value.attributes.owner is module:
            values += value.attributes.named().values()
    for value in values:
        if isinstance(value, Dict) and value.owner is module and not value.is_namespace:
            yield value


def _proof_for_literal(library: Library, table: Dict) -> EntryUse | None:
    """Return the use that would make a written dict a registry, or None if none would.

    The less its values look like components, the more their use must show.
    """
    values = list(table.named().values())[:_SAMPLE]
    components = []
    has_paths = False
    has_other_data = False
    for value in values:
        if component := component_of(library, value):
            components.append(component)
        elif unconfirmed_path(value):
            has_paths = True
        elif value is not None and not is_unclear(value) and not has_behaviour(value):
            has_other_data = True
    named = [component for component in components if not component.is_lambda]
    if any(component.is_read for component in named):
        are_all_paths = all(component.path for component in components)
        proof = EntryUse.READ if are_all_paths else EntryUse.RETURNED
    elif any(component.is_third_party for component in named) or any(map(has_behaviour, values)):
        proof = EntryUse.CALLED
    elif has_paths and not has_other_data:
        proof = EntryUse.INVOKED
    else:
        return None
    return EntryUse.INVOKED if has_other_data else proof
