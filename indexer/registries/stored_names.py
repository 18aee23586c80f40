"""Tells under which names a registrar's own source has put what it was given.

A name is a key that the call's arguments, or the thing registered, give. A constant of the registrar is never one:

    MODELS[name] = {}
    MODELS[name]["class"] = model    # the name is `name`, although the model lies under "class"
"""

from collections.abc import Collection, Sequence

from indexer.interpreter.expressions import look_up
from indexer.interpreter.known import content_of, primary, sequence_items, text_of, unwrapped
from indexer.interpreter.trace import KeyTest, Store
from indexer.interpreter.values import MISSING, Class, Dict, Function, List, Module, Partial, Value
from indexer.registries.calls import calls_at
from indexer.registries.components import Component, component_of
from indexer.source import facts
from indexer.workspace.library import Library


def naming_stores(library: Library, stores: Sequence[Store], target: Value, given: Collection[Value]) -> list[Store]:
    """Return the stores that put the target under a name or, failing that, a record that holds it.

    `given` holds the names that the call is known to give.
    """
    named_records = [content_of(store.value) for store in stores if store.key in given]
    keyed = [store for store in stores if isinstance(store.key, str) and store.table not in named_records]

    def has_name(store: Store) -> bool:
        return store.key in given or not has_constant_key(library, store)

    if direct := [store for store in keyed if is_same_component(store.value, target) and has_name(store)]:
        return direct
    wanted = Component(unwrapped(target))
    records = [store for store in keyed if component_of(library, store.value, target) == wanted and has_name(store)]
    # A call may also make the table that its record goes into. That table is no record.
    tables = [store.table for store in records]
    return [store for store in records if content_of(store.value) not in tables]


def is_same_component(stored: Value, target: Value) -> bool:
    """Tell whether what a registrar stored is the target itself, or a wrapper of it."""
    stored = unwrapped(stored)
    if isinstance(stored, Partial) and stored.function is primary(target):
        return True
    return stored == unwrapped(target)


def has_constant_key(library: Library, store: Store) -> bool:
    """Tell whether the key of a store is written in the registrar, and so is the same for every call."""
    # The registrar's calls are those that keep their caller's site. The user's, above them, may well spell a name out.
    registrars = [call.function for call in calls_at(store.at) if call.keeps_site]
    return any(spells(library, function, str(store.key)) for function in registrars)


def spells(library: Library, function: Function, text: str) -> bool:
    """Tell whether a function's body has the text as a literal, as a keyword, or as a constant that is a key."""
    body = library.body(function.scope.module.path or "", function.definition) or []
    for node in facts.walk(body):
        match node:
            case facts.Constant(written) | facts.Keyword(written) if written == text:
                return True
            case facts.Subscript(_, key) if _constant_named(key, function) == text:
                return True
    return False


def _constant_named(node: facts.Expression, function: Function) -> str | None:
    """Return the text that `KEY`, `Keys.KEY` or `cls.KEY` stands for in a function, unless it may vary."""
    first, *attributes = (facts.dotted(node) or "").split(".")
    parameters = [parameter.name for parameter in function.definition.parameters]
    scope = function.scope
    while scope.kind == "function" and scope.parent:
        if first in scope.names and not attributes:
            return None  # an argument of the call that made this decorator
        scope = scope.parent
    if not first or (first in parameters and not attributes):
        return None
    value = look_up(first, function.scope)
    if parameters[:1] == [first]:
        value = function.scope.made
    for attribute in attributes:
        value = value.scope.names.get(attribute) if isinstance(value, (Class, Module)) else None
    return text_of(value)


def only_fills_lists(stores: Sequence[Store], lookups: Sequence[KeyTest]) -> bool:
    """Tell whether every key that a call touched holds a list, to which any number of things may be added."""
    if not all(isinstance(store.value, List) for store in stores):
        return False
    started = [(store.table, store.key) for store in stores]
    for lookup in lookups:
        is_started = lookup.found is MISSING and (lookup.table, lookup.key) in started
        if not is_started and not isinstance(primary(lookup.found), List):
            return False
    return bool(stores or lookups)


def names_in_new_records(groups: Sequence[Value], since: int, field: str) -> list[Value]:
    """Return what the records that were added to these lists after the time `since` hold under `field`.

    METHODS[package].append({"name": module, "entrypoint": function.__name__})
    """
    names: list[Value] = []
    for group in groups:
        for record in sequence_items(primary(group)) or []:
            if isinstance(record, Dict) and record.time > since:
                name = text_of(record.get(field))
                if name is not None and name not in names:
                    names.append(name)
    return names
