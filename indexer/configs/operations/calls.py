"""Python's built-in functions, and the methods of text, lists and dicts, over config values."""

import contextlib
import math
import posixpath
import re
from collections.abc import Callable, Hashable, Sequence

from indexer.configs.operations.containers import (
    FAILURES,
    GAP,
    MAX_ITEMS,
    attempt,
    forget,
    has_gap,
    is_key,
    is_plain,
    items_of,
    set_item,
    update,
)
from indexer.configs.tree import UNKNOWN, ConfigTable, Text, UnknownValue, deep_copy
from indexer.configs.watched_numbers import is_kept_by, note_size

Arguments = Sequence[object]

WIDE_FORMAT = re.compile(r"[%:][^a-zA-Z}]*(\d{5}|[*{])")
"""A format whose width could fill the memory, such as `%99999999d`."""
_ATTRIBUTE_FIELD = re.compile(r"\{[^}:]*\.")
"""A field such as `{0.__class__}`, which would reach Python's own objects."""
_MAX_TEXT_WORK = 10**8
"""`replace` and `join` can multiply the lengths of their text and their arguments."""
_MAX_DIGITS = 100
"""`round(1, -10**9)` computes that power of ten."""

_PURE_FUNCTIONS: dict[str, Callable[..., object]] = {
    "abs": abs, "all": all, "any": any, "bool": bool, "float": float, "int": int, "max": max, "min": min,
    "range": range, "round": round, "sorted": sorted, "str": str, "sum": sum,
    "math.ceil": math.ceil, "math.floor": math.floor, "math.log": math.log, "math.log2": math.log2,
    "math.sqrt": math.sqrt,
    "os.path.basename": posixpath.basename, "os.path.dirname": posixpath.dirname, "os.path.join": posixpath.join,
    "os.path.splitext": posixpath.splitext,
}  # fmt: skip
"""These are really called, once all their arguments are known."""
_TEXT_METHODS = {
    "capitalize", "count", "endswith", "find", "format", "index", "join", "lower", "lstrip", "partition", "replace",
    "rpartition", "rsplit", "rstrip", "split", "startswith", "strip", "title", "upper",
}  # fmt: skip
_LIST_CHANGES = {"append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort"}
TABLE_CHANGES = {"clear", "merge", "pop", "popitem", "setdefault", "update"}
TABLE_METHODS = TABLE_CHANGES | {"copy", "deepcopy", "get", "items", "keys", "to_dict", "values"}
CHANGES = _LIST_CHANGES | TABLE_CHANGES
"""The methods that change their owner."""
_LOOPING_FUNCTIONS = {"enumerate", "len", "list", "reversed", "tuple", "zip"}
FUNCTIONS = {*_PURE_FUNCTIONS, *_LOOPING_FUNCTIONS, "copy.copy", "copy.deepcopy", "dict"}


# Functions


def call_function(name: str, args: Arguments, keywords: ConfigTable) -> object:
    """Return what one of the `FUNCTIONS` gives."""
    if name == "dict":
        return _call_dict(args, keywords)
    if len(args) == 1 and not keywords and is_kept_by(name, args[0]):
        return args[0]
    if name in _PURE_FUNCTIONS:
        if not is_plain([*args, keywords]) or (name == "round" and not all(map(_is_few_digits, args[1:]))):
            return UNKNOWN
        return attempt(_PURE_FUNCTIONS[name], *args, **keywords)
    if name == "copy.deepcopy" and args:
        return deep_copy(args[0])
    if name == "copy.copy" and args:
        original = args[0]
        return original.copy() if type(original) is ConfigTable or type(original) is list else original
    return _call_looping(name, args, keywords)


def _is_few_digits(digits: object) -> bool:
    return isinstance(digits, int) and abs(digits) < _MAX_DIGITS


def _call_dict(args: Arguments, keywords: ConfigTable) -> ConfigTable:
    if not args:
        return keywords
    source = args[0]
    table = ConfigTable(keywords.place)
    if isinstance(source, (ConfigTable, Text)) and source.place:
        table.place = source.place
    if isinstance(source, ConfigTable):
        table.leftovers = source.leftovers
    update(table, source)
    update(table, keywords)
    return table


def _call_looping(name: str, args: Arguments, keywords: ConfigTable) -> object:
    """Return what a function gives that needs to know how many items its argument has, but not what they are."""
    columns = []
    for iterable in args if name == "zip" else args[:1]:
        column = items_of(iterable)
        if column is None:
            return UNKNOWN
        columns.append(column)
    if name == "zip":
        return list(zip(*columns, strict=False))
    if name == "enumerate":
        return attempt(_enumerated, *columns, *args[1:], **keywords)
    items = columns[0] if columns else []
    results: dict[str, object] = {"len": len(items), "list": items, "tuple": tuple(items), "reversed": items[::-1]}
    return results.get(name, UNKNOWN)


def _enumerated(items: list[object], start: int = 0) -> object:
    return list(enumerate(items, start))


# Methods


def call_method(owner: object, name: str, args: Arguments, keywords: ConfigTable) -> object:
    """Return what `owner.name(...)` gives, and make the change that it makes."""
    if type(owner) is ConfigTable:
        return _call_table_method(owner, name, args, keywords)
    if isinstance(owner, str):
        return _call_text_method(owner, name, args, keywords)
    if type(owner) is list and name in _LIST_CHANGES:
        return _change_list(owner, name, args, keywords)
    if type(owner) is list and name == "copy":
        return owner.copy()
    if type(owner) in (list, tuple) and name in ("count", "index") and is_plain([owner, *args]):
        return attempt(getattr(owner, name), *args)
    return UNKNOWN


def _call_text_method(text: str, name: str, args: Arguments, keywords: ConfigTable) -> object:
    if name not in _TEXT_METHODS or not is_plain([*args, keywords]):
        return UNKNOWN
    if len(text) * len(str(args)) > _MAX_TEXT_WORK:
        return UNKNOWN
    if name == "format" and (WIDE_FORMAT.search(text) or _ATTRIBUTE_FIELD.search(text)):
        return UNKNOWN
    return attempt(getattr(str, name), text, *args, **keywords)


def _change_list(items: list[object], name: str, args: Arguments, keywords: ConfigTable) -> object:
    """Make a change to a list. If it cannot be followed, all that is known of the list is lost."""
    if name == "extend" and args:
        added = items_of(args[0])
        args = [[GAP] if added is None else added]
    if name in ("insert", "pop") and args:
        note_size(args[0])
    compares_items = name in ("remove", "sort")
    is_known = not has_gap(items) and (not compares_items or is_plain([items, *args, keywords]))
    if is_known and len(items) < MAX_ITEMS:
        with contextlib.suppress(*FAILURES):
            return getattr(items, name)(*args, **keywords)
    items[:] = [GAP]
    return UNKNOWN


def _call_table_method(table: ConfigTable, name: str, args: Arguments, keywords: ConfigTable) -> object:
    """Return what a method of a dict gives, or one of a library's config object, such as `merge`."""
    match name, args:
        case "get" | "pop" | "setdefault", [key, *_] if is_key(key):
            default = args[1] if len(args) > 1 else keywords.get("default")
            if name == "setdefault" and key not in table:
                set_item(table, args[0], UNKNOWN if table.is_open else default)
            return _look_up(table, key, default, removes=name == "pop")
        case "get", _:
            return UNKNOWN
        case "copy", _:
            return table.copy()
        case "deepcopy" | "to_dict", _:
            return deep_copy(table)
        case "keys" | "values" | "items", _:
            return _view(table, name)
        case "update", _:
            for source in (*args, keywords):
                update(table, source)
        case "merge", [ConfigTable() as change, *_]:
            merged = _merged_deeply(table, change)
            table.clear()
            table.is_open = False
            update(table, merged)
        case "clear", _:
            table.clear()
        case _:
            forget(table)
            return UNKNOWN
    return None


def _look_up(table: ConfigTable, key: Hashable, default: object, *, removes: bool) -> object:
    if key not in table:
        return UNKNOWN if table.is_open else default
    return table.pop(key) if removes else table[key]


def _view(table: ConfigTable, name: str) -> object:
    """Return a table's `keys`, `values` or `items`, as a list."""
    keys = items_of(table)
    if keys is None:
        return UNKNOWN
    if name == "keys":
        return keys
    if name == "values":
        return list(table.values())
    return list(zip(keys, table.values(), strict=True))


def _merged_deeply(base: object, change: object) -> object:
    """Return what a config object's `merge` makes of one value. As in OpenMMLab, `_delete_=True` drops the base."""
    if type(change) is not ConfigTable:
        return change
    keeps_base = not change.get("_delete_")
    merged = base.copy() if type(base) is ConfigTable and keeps_base else ConfigTable(change.place)
    merged.is_open |= change.is_open or isinstance(base, UnknownValue)
    for key, value in change.without("_delete_").items():
        merged.put(key, _merged_deeply(merged.get(key), value), change.places.get(key))
    return merged
