"""Finds the dicts that importing fills with named components, and tells them from those that only look alike."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from indexer.interpreter.known import content_of, is_unclear, text_of, unwrapped
from indexer.interpreter.trace import Step, Store
from indexer.interpreter.values import Class, Dict, Either, Function, Instance, Module, Table, Value
from indexer.registries.components import (
    Component,
    calls_at,
    component_of,
    handed_to,
    has_behaviour,
    offered,
    registering_call,
    unconfirmed_path,
)
from indexer.registries.entry_use import Use
from indexer.registries.ledger import Simulation
from indexer.source import facts as f

_SAMPLE = 200
"""How many of a literal table's values tell what it holds."""
Prefix = tuple[str, ...]


def split_key(key: Hashable) -> tuple[Prefix, str] | None:
    """A key as the part that picks a table, and the name. One dict may hold many tables under tuples of text."""
    if isinstance(key, tuple) and key and all(isinstance(part, str) for part in key):
        return key[:-1], key[-1]
    return ((), key) if isinstance(key, str) else None


@dataclass(frozen=True)
class Addition:
    """A component that was stored under a name."""

    name: str
    store: Store
    component: Component


@dataclass(eq=False)
class Find:
    """A dict that holds components, or the part of it whose keys start with `prefix`."""

    table: Table
    prefix: Prefix = ()
    additions: list[Addition] = field(default_factory=list)
    proof: Use = Use.NONE
    """What some function must do with an entry, before a table that no registrar fills counts as a registry."""
    may_go_unread: bool = False
    """A registrar was given these paths, so they need the proof only if the tree reads them at all."""

    @property
    def by_calls(self) -> list[Addition]:
        """Where there are none, the table is written out and not filled by a registrar."""
        return [addition for addition in self.additions if addition.store.at.frame]

    @property
    def registered(self) -> set[tuple[Step | None, int]]:
        """Each statement that added to it, with the identity of what it added."""
        return {(addition.store.at.step, id(addition.component.value)) for addition in self.additions}


def find_tables(m: Simulation) -> list[Find]:
    """Those that the ledger does not know yet."""
    explained = (store for store in m.trace.stores if store.at in m.ledger.explained)
    claimed = {(store.table, key[0]) for store in explained if (key := split_key(store.key))}
    filled = _without_nesting(m, _filled(m, claimed))
    changed_by_calls = {store.table for store in m.trace.stores if store.at.frame}
    passed = {find.table for find in filled} | {table for table, _ in m.ledger.tables}
    literal = {}
    for module in m.modules.values():
        for table in _dicts_made_in(module):
            is_written = bool(table.written and table.written.items) or table not in changed_by_calls
            if table not in passed and is_written and (proof := _proof_needed(m, table)):
                literal[table] = Find(table, proof=proof)
    for find in filled:
        if not find.by_calls:
            find.proof = max(find.proof, Use.RETURNED)
    return [*filled, *literal.values()]


def _filled(m: Simulation, claimed: set[tuple[Table, Prefix]]) -> list[Find]:
    asked = {(lookup.table, lookup.key, lookup.at.step) for lookup in m.trace.lookups}
    finds: dict[tuple[Table, Prefix], Find] = {}
    with_data: set[Table] = set()
    states: set[Table] = set()
    for store in m.trace.stores:
        key = split_key(store.key)
        if key is None or (store.table, key[0]) in claimed or (store.table, key[0]) in m.ledger.tables:
            continue
        component = component_of(m.library, store.value, store.at.subject)
        if component is None and has_behaviour(store.value) and _was_given(store):
            component = Component(store.value)
        if component is None and isinstance(store.value, str):
            component = unconfirmed_path(store.value)
        if component is None and _is_data(store.value) and text_of(store.value) not in store.table:
            with_data.add(store.table)
        if component is None or ((store.table, store.key, store.at.step) in asked and _is_memo(m, store, component)):
            continue
        prefix, name = key
        if _announces_itself(m, store, name):
            states.add(store.table)
        find = finds.setdefault((store.table, prefix), Find(store.table, prefix))
        find.additions.append(Addition(name, store, component))
    found = [find for find in finds.values() if find.table not in states]
    for find in found:
        # A program's state may hold a function among its settings. No definition enters itself there.
        if find.table in with_data and not any(map(_is_own_definition, find.additions)):
            find.proof = Use.INVOKED
        elif all(addition.component.path and not addition.component.is_read for addition in find.additions):
            find.proof = Use.INVOKED
            find.may_go_unread = bool(find.by_calls)
    return [find for find in found if any(map(_is_telling, find.by_calls or find.additions))]


def _is_own_definition(addition: Addition) -> bool:
    subject = addition.store.at.subject
    return subject is not None and addition.component.value is unwrapped(subject)


def _announces_itself(m: Simulation, store: Store, name: str) -> bool:
    """Whether an object puts itself under a name that its own method spells out, as the current one of its kind."""
    value = unwrapped(store.value)
    calls = calls_at(store.at) if isinstance(value, Instance) else ()
    own = (call.function for call in calls if call.args and call.args[0] is value and call.function.scope.made)
    return any(_spells(m, method, name) for method in own)


def _is_data(value: Value) -> bool:
    if isinstance(value, Either):
        return any(map(_is_data, value.options))
    return isinstance(value, str | int | float)


def _is_telling(addition: Addition) -> bool:
    """Methods alone are a decorator's bookkeeping. A lambda or an outside name counts only if someone registers it."""
    component = addition.component
    return not component.is_method and ((component.is_read and not component.is_lambda) or _was_given(addition.store))


def _was_given(store: Store) -> bool:
    """Whether what was stored is an argument of the registering call, or an instance of one."""
    call, value = registering_call(store.at), unwrapped(store.value)
    if call is None:
        return False
    if isinstance(value, Instance) and any(unwrapped(argument) is value.of for argument in handed_to(call)):
        return True
    return any(unwrapped(argument) is value for argument in (*call.args, *call.keywords.values()))


def _is_memo(m: Simulation, store: Store, component: Component) -> bool:
    """Whether a function keeps what it has itself found or made, and gives it back."""
    calls, value = calls_at(store.at), unwrapped(store.value)
    if not calls or unwrapped(calls[0].result) is not value:
        return False
    if any(unwrapped(given) is value for call in calls for given in (*call.args, *call.keywords.values())):
        return False
    handed = offered(m.library, store.at)
    return handed is None or handed.value is not component.value


def _without_nesting(m: Simulation, finds: list[Find]) -> list[Find]:
    """A dict in a dict is either a record, whose keys the registrar spells out, or a table of its own."""
    inner = {find.table: find for find in finds}
    known = {table for table, _ in m.ledger.tables}
    dropped = set()
    for outer in finds:
        for addition in outer.additions:
            table = content_of(addition.store.value)
            if isinstance(table, Dict) and table in inner:
                dropped.add(inner[table] if _has_fixed_keys(m, inner[table]) else outer)
            elif isinstance(table, Dict) and table in known:
                dropped.add(outer)
    return [find for find in finds if find not in dropped]


def _has_fixed_keys(m: Simulation, find: Find) -> bool:
    first = find.additions[0]
    return first.store.at.frame is not None and _spells(m, first.store.at.frame.function, first.name)


def _spells(m: Simulation, function: Function, name: str) -> bool:
    body = m.library.body(function.scope.module.path or "", function.definition) or []
    for node in f.walk(body):
        match node:
            case f.Constant(key) | f.Keyword(key) if key == name:
                return True
    return False


def _dicts_made_in(module: Module) -> Iterator[Dict]:
    """Those at its top level, in the bodies of its classes, and in its objects."""
    values: list[Value] = list(module.scope.names.named().values())
    for value in list(values):
        if isinstance(value, Class) and value.scope.module is module:
            values += value.scope.names.named().values()
        elif isinstance(value, Instance) and value.attributes.owner is module:
            values += value.attributes.named().values()
    for value in values:
        if isinstance(value, Dict) and value.owner is module and not value.is_namespace:
            yield value


def _proof_needed(m: Simulation, table: Dict) -> Use | None:
    """The less its values look like components, the more their use must show. None if no use would do."""
    values = list(table.named().values())[:_SAMPLE]
    components = []
    has_other_data = has_paths = False
    for value in values:
        if component := component_of(m.library, value):
            components.append(component)
        elif unconfirmed_path(value):
            has_paths = True
        elif value is not None and not is_unclear(value) and not has_behaviour(value):
            has_other_data = True
    named = [component for component in components if not component.is_lambda]
    if any(component.is_read for component in named):
        proof = Use.READ if all(component.path for component in components) else Use.RETURNED
    elif any(component.is_third_party for component in named) or any(map(has_behaviour, values)):
        proof = Use.CALLED
    else:
        return Use.INVOKED if has_paths and not has_other_data else None
    return Use.INVOKED if has_other_data else proof


def _may_be_companion(find: Find) -> bool:
    """A table that is written out stands by itself, even if a loop then adds the same names to it and to another."""
    added = {addition.name for addition in find.additions}
    return bool(find.by_calls) or bool(added and added >= find.table.named().keys())


def without_companions(finds: list[Find]) -> list[Find]:
    """Several dicts that one call fills under one key are one registry: the fullest, and then the first."""
    calls = {find: {(it.store.at.step, it.name) for it in find.additions} for find in finds}

    def rank(find: Find) -> tuple[int, int]:
        subjects = sum(it.component.value is unwrapped(it.store.at.subject) for it in find.additions)
        return len(calls[find]), subjects

    kept_by_call: dict[tuple[Step | None, str], list[Find]] = defaultdict(list)
    companions = set()
    for find in sorted(filter(_may_be_companion, finds), key=rank, reverse=True):
        first = find.additions[0]
        if any(calls[find] <= calls[other] for other in kept_by_call[first.store.at.step, first.name]):
            companions.add(find)
        else:
            for call in calls[find]:
                kept_by_call[call].append(find)
    return [find for find in finds if find not in companions]
