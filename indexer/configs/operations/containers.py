"""Reads and changes the tables and lists of a config, parts of which may be unknown."""

import operator
from collections.abc import Callable, Hashable
from typing import TypeGuard

from indexer.configs.tree import CONTAINERS, UNKNOWN, ConfigTable, Place, UnknownValue, children, deep_copy, text_at
from indexer.configs.watched_numbers import note_size

MAX_ITEMS = 100_000
"""The longest list or text that is worked out. `[0] * 10**9` is unknown."""
_MAX_BITS = 1024
GAP = UnknownValue("any number of items")
"""Stands in a list that was changed in a way we could not follow."""

SCALARS = (str, int, float, type(None), range)
"""The scalars that Python's own operations are trusted with."""
FAILURES = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


def attempt(function: Callable[..., object], /, *args: object, **keywords: object) -> object:
    """Return what one of Python's own operations gives, or `UNKNOWN` if it raises or gives something huge."""
    for argument in (*args, *keywords.values()):
        note_size(argument)
    try:
        result = function(*args, **keywords)
        if isinstance(result, (str, list, tuple, range)) and len(result) > MAX_ITEMS:
            return UNKNOWN
    except FAILURES:
        return UNKNOWN
    if isinstance(result, int) and result.bit_length() > _MAX_BITS:
        return UNKNOWN
    return result


def is_plain(value: object) -> bool:
    """Tell whether all of a value is known, and it is small enough to work on.

    The caller is about to do that, so the numbers inside a container are noted as used.
    """
    if isinstance(value, SCALARS):
        return True
    pending: list[object] = [value]
    room = MAX_ITEMS
    while pending and room > 0:
        part = pending.pop()
        if type(part) is ConfigTable and part.is_open:
            return False
        if type(part) in CONTAINERS:
            pending += children(part)
        elif not isinstance(part, SCALARS):
            return False
        note_size(part)
        room -= 1
        if isinstance(part, (str, range)):
            room -= len(part)
    return room > 0


def is_key(key: object) -> TypeGuard[Hashable]:
    """Tell whether a value is known well enough to look it up in a table."""
    if type(key) is tuple:
        return all(isinstance(part, SCALARS) for part in key)
    return isinstance(key, SCALARS)


def has_gap(value: object) -> bool:
    return type(value) is list and GAP in value


def truth(value: object) -> bool | None:
    """Return `bool(value)`, or None if that cannot be told."""
    if isinstance(value, SCALARS):
        return bool(value)
    if type(value) is ConfigTable:
        may_be_empty = value.is_open and all(child is UNKNOWN for child in value.values())
        return None if may_be_empty else bool(value)
    if type(value) in CONTAINERS and GAP not in children(value):
        return bool(value)
    return None


def items_of(value: object) -> list[object] | None:
    """Return what a loop over a value would meet, or None if that cannot be told."""
    if type(value) is ConfigTable:
        return None if value.is_open else [_key_with_place(value, key) for key in value]
    if isinstance(value, (list, tuple, range, str)) and not has_gap(value):
        return list(value)
    return None


def _key_with_place(table: ConfigTable, key: object) -> object:
    if isinstance(key, str) and key in table.places:
        return text_at(key, table.places[key])
    return key


def forget(value: object) -> None:
    """Empty a container that something we cannot follow may have changed, and the containers inside it."""
    former_children = list(children(value))
    if type(value) is ConfigTable:
        value.clear()
        value.is_open = True
    elif type(value) is list:
        value[:] = [GAP]
    for child in former_children:
        forget(child)


def get_item(owner: object, key: object) -> object:
    """Return `owner[key]`."""
    if type(owner) is ConfigTable:
        return owner.get(key, UNKNOWN) if is_key(key) else UNKNOWN
    if isinstance(owner, (list, tuple, str, range)) and not has_gap(owner):
        return attempt(operator.getitem, owner, key)
    return UNKNOWN


def set_item(owner: object, key: object, value: object, place: Place | None = None) -> None:
    """Do `owner[key] = value`. `place` is where the key is written."""
    if type(owner) is ConfigTable and is_key(key):
        owner.put(key, _adopted(value) if owner.has_attributes else value, place)
    elif not _changes_list(operator.setitem, owner, key, value):
        forget(owner)


def delete_item(owner: object, key: object) -> None:
    """Do `del owner[key]`."""
    if type(owner) is ConfigTable and is_key(key):
        owner.pop(key, None)
    elif not _changes_list(operator.delitem, owner, key):
        forget(owner)


def _changes_list(change: Callable[..., None], owner: object, *args: object) -> bool:
    """Make a change to a list whose length is known, and tell whether that succeeded."""
    return type(owner) is list and not has_gap(owner) and attempt(change, owner, *args) is not UNKNOWN


def _adopted(value: object) -> object:
    """Return what a config object stores of a value: its own kind as it is, and a copy of any other container."""
    if type(value) is ConfigTable:
        return value if value.has_attributes else deep_copy(value, with_attributes=True)
    if type(value) is list:
        return [_adopted(child) for child in value]
    if type(value) is tuple:
        return tuple(_adopted(child) for child in value)
    return value


def update(table: ConfigTable, source: object) -> None:
    """Do `table.update(source)`, which is also what `**source` does."""
    changes = source if type(source) is ConfigTable else _table_of_pairs(source)
    if changes.is_open:  # any key may be replaced
        table.is_open = True
        for key in table:
            table[key] = UNKNOWN
    for key, value in list(changes.items()):
        current = table.get(key)
        if table.has_attributes and type(value) is ConfigTable and type(current) is ConfigTable:
            update(current, value)
        else:
            set_item(table, key, value, changes.places.get(key))


def _table_of_pairs(source: object) -> ConfigTable:
    """Return `dict(source)` for what is no table, such as `[("depth", 50)]`."""
    table = ConfigTable()
    pairs = items_of(source)
    table.is_open = pairs is None
    for pair in pairs or ():
        match pair:
            case [key, value] if type(pair) in (list, tuple) and is_key(key):
                table.put(key, value)
            case _:
                table.is_open = True
    return table
