"""Lays the values of a config over those of its bases, as mmengine and mmcv 1.x do."""

from collections.abc import Callable, Hashable

from indexer.configs import operations
from indexer.configs.tree import UNKNOWN, ConfigError, ConfigTable, ConfigValue, Place, UnknownValue
from indexer.frameworks.openmmlab.expressions import BaseValue
from indexer.plumbing.findings import suggest


def open_table() -> ConfigTable:
    """Return a table that may hold anything."""
    table = ConfigTable()
    table.is_open = True
    return table


def merge(base: ConfigTable, child: ConfigTable) -> ConfigTable:
    """Return the child laid over its base, changing neither. Raises `ConfigError`."""
    merged = base.copy()
    merged.place = child.place if "type" in child else base.place or child.place
    if child.is_open:
        operations.update(merged, open_table())
    names_other_component = isinstance(base.get("type"), str) and child.get("type", base["type"]) != base["type"]
    if names_other_component:
        merged.leftovers = frozenset(base)
    if merged.leftovers:
        merged.leftovers = merged.leftovers.difference(child)
    for key, value in child.items():
        if type(value) is ConfigTable and (key in merged or merged.is_open):
            value = _merge_section(merged, child, key)
        merged.put(key, value, child.places.get(key))
    return merged


def _merge_section(base: ConfigTable, child: ConfigTable, key: Hashable) -> ConfigValue:
    """Return the child's dict under a key, laid over whatever the base has there."""
    old: ConfigValue = base.get(key, UNKNOWN)
    new: ConfigTable = child[key]
    if "_delete_" in new:
        replaces = operations.truth(new["_delete_"])
        new = new.without("_delete_")
        if replaces is None:
            return UNKNOWN
        if replaces:
            return new
    if type(old) is ConfigTable:
        return merge(old, new)
    if isinstance(old, UnknownValue):
        return merge(open_table(), new)
    problem = f"{key!r} is a dict here and {_describe(old)} in the base, so they cannot be merged"
    related = [base.places[key].location("the base sets it at")] if key in base.places else []
    place = child.places.get(key) or new.place or Place("")
    raise ConfigError(place, problem, "add _delete_=True to replace the base's value", *related, subject=str(key))


def _describe(value: ConfigValue) -> str:
    if value is None:
        return "None"
    return "a str" if isinstance(value, str) else f"a {type(value).__name__}"


def tied_to_scope(table: ConfigTable, scope: str) -> ConfigTable:
    """Return another package's config, with `_scope_` set in its outermost components."""

    def tie(value: ConfigValue) -> ConfigValue:
        return tied_to_scope(value, scope) if type(value) is ConfigTable else _map_sequence(tie, value)

    if "type" not in table:
        return _map_table(tie, table)
    component = table.copy()
    if component.get("_scope_") is None:
        component["_scope_"] = scope
    return component


def with_base_values(table: ConfigTable, base: ConfigTable) -> ConfigTable:
    """Return a config with each `{{_base_.a.b}}` replaced by what the bases set. Raises `ConfigError`."""

    def fill(value: ConfigValue) -> ConfigValue:
        if isinstance(value, BaseValue):
            return _look_up(value, base)
        return _map_table(fill, value) if type(value) is ConfigTable else _map_sequence(fill, value)

    return _map_table(fill, table)


def _look_up(reference: BaseValue, base: ConfigTable) -> ConfigValue:
    found: ConfigValue = base
    for key in reference.keys:
        table = found if type(found) is ConfigTable else ConfigTable()
        if key in table:
            found = table[key]
        elif isinstance(found, UnknownValue) or table.is_open:
            return UnknownValue(reference.source)
        else:
            suggestion = suggest(key, map(str, table))
            problem = f"no base sets {'.'.join(reference.keys)}"
            raise ConfigError(reference.place, problem, suggestion.question, subject=key, suggestion=suggestion)
    return found


def _map_table(change: Callable[[ConfigValue], ConfigValue], table: ConfigTable) -> ConfigTable:
    changed = table.copy()
    changed.update({key: change(value) for key, value in table.items()})
    return changed


def _map_sequence(change: Callable[[ConfigValue], ConfigValue], value: ConfigValue) -> ConfigValue:
    """Return a list or a tuple with each item changed, and any other value as it is."""
    if type(value) is list:
        return list(map(change, value))
    return tuple(map(change, value)) if type(value) is tuple else value
