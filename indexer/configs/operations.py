"""Python's operators, built-in functions and methods over config values, within limits. What fails is unknown."""

import contextlib
import math
import operator
import posixpath
import re
from collections.abc import Callable, Sequence
from typing import Any

from indexer.configs.tree import CONTAINERS, UNKNOWN, Place, Table, Unknown, Value, children, deep_copy, text_at

MAX_ITEMS = 100_000
GAP = Unknown("any number of items")
"""In a list that was changed in a way we could not follow."""

_SCALARS = (str, int, float, type(None), range)
_FAILURES = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
_WIDE_FORMAT = re.compile(r"[%:][^a-zA-Z}]*(\d{5}|[*{])")
_ARITHMETIC = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "//": operator.floordiv,
    "%": operator.mod, "**": operator.pow, "&": operator.and_, "|": operator.or_, ">>": operator.rshift,
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "<<": operator.lshift,
}  # fmt: skip
_PURE: dict[str, Callable[..., Any]] = {
    **{it.__name__: it for it in (abs, all, any, bool, float, int, max, min, range, round, sorted, str, sum)},
    **{f"math.{name}": getattr(math, name) for name in ("ceil", "floor", "log", "log2", "sqrt")},
    **{f"os.path.{name}": getattr(posixpath, name) for name in ("basename", "dirname", "join", "splitext")},
}
_TEXT_METHODS = set(
    "capitalize count endswith find format index join lower lstrip partition replace rpartition rsplit rstrip split"
    " startswith strip title upper".split()
)
_LIST_CHANGES = {"append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort"}
TABLE_CHANGES = {"clear", "merge", "pop", "popitem", "setdefault", "update"}
TABLE_METHODS = TABLE_CHANGES | {"copy", "deepcopy", "get", "items", "keys", "to_dict", "values"}
CHANGES = _LIST_CHANGES | TABLE_CHANGES
FUNCTIONS = {*_PURE, "copy.copy", "copy.deepcopy", "dict", "enumerate", "len", "list", "reversed", "tuple", "zip"}


def is_plain(value: Value) -> bool:
    """Whether all of it is known, and it is small enough to work on."""
    if isinstance(value, _SCALARS):
        return True
    pending, room = [value], MAX_ITEMS
    while pending and room > 0:
        item = pending.pop()
        if type(item) in CONTAINERS and not getattr(item, "is_open", False):
            pending += children(item)
        elif not isinstance(item, _SCALARS):
            return False
        room -= 1 + (len(item) if isinstance(item, str | range) else 0)
    return room > 0


def truth(value: Value) -> bool | None:
    if isinstance(value, _SCALARS):
        return bool(value)
    if type(value) is Table:
        return None if value.is_open and all(item is UNKNOWN for item in value.values()) else bool(value)
    return bool(value) if type(value) in CONTAINERS and GAP not in value else None


def items_of(value: Value) -> list[Value] | None:
    """What a loop over the value would meet."""
    if type(value) is Table:
        return None if value.is_open else [_placed(value, key) for key in value]
    return list(value) if isinstance(value, list | tuple | range | str) and not _has_gap(value) else None


def _has_gap(value: Value) -> bool:
    return type(value) is list and GAP in value


def _placed(table: Table, key: Value) -> Value:
    return text_at(key, table.places[key]) if isinstance(key, str) and key in table.places else key


def forget(value: Value) -> None:
    """Empties a container that something we cannot follow may have changed."""
    if type(value) in CONTAINERS:
        inner = list(children(value))
        if type(value) is Table:
            value.clear()
            value.is_open = True
        elif type(value) is list:
            value[:] = [GAP]
        for item in inner:
            forget(item)


def _attempt(function: Callable[..., Any], /, *args: Value, **keywords: Value) -> Value:
    try:
        result = function(*args, **keywords)
        if isinstance(result, str | list | tuple | range):
            return result if len(result) <= MAX_ITEMS else UNKNOWN
    except _FAILURES:
        return UNKNOWN
    return UNKNOWN if isinstance(result, int) and result.bit_length() > 1024 else result


def unary(sign: str, value: Value) -> Value:
    if sign == "not":
        return UNKNOWN if (holds := truth(value)) is None else not holds
    return {"-": -value, "+": value}.get(sign, UNKNOWN) if isinstance(value, int | float) else UNKNOWN


def binary(sign: str, left: Value, right: Value) -> Value:
    """Any operator but `and` and `or`."""
    if sign in ("is not", "not in"):
        return unary("not", binary(sign.replace("not", "").strip(), left, right))
    if sign == "is":
        if isinstance(left, Unknown) or isinstance(right, Unknown):
            return UNKNOWN
        return left is right if isinstance(right, bool | None) else UNKNOWN
    if sign == "in":
        if type(right) is Table and isinstance(left, _SCALARS):
            return UNKNOWN if right.is_open and right.get(left, UNKNOWN) is UNKNOWN else left in right
        return _attempt(operator.contains, right, left) if is_plain(left) and is_plain(right) else UNKNOWN
    if sign == "+" and type(left) is type(right) and type(left) in (list, tuple):
        return _attempt(operator.add, left, right)
    if sign == "*" and isinstance(right, list | tuple | str):
        left, right = right, left
    if sign == "*" and isinstance(left, list | tuple | str) and isinstance(right, int):
        return _attempt(operator.mul, left, right) if len(left) * right <= MAX_ITEMS else UNKNOWN
    if sign not in _ARITHMETIC or not is_plain(left) or not is_plain(right):
        return UNKNOWN
    if sign in ("**", "<<") and isinstance(right, int) and right > 1024:
        return UNKNOWN
    if sign == "%" and isinstance(left, str) and _WIDE_FORMAT.search(left):
        return UNKNOWN
    return UNKNOWN if sign == "|" and type(left) is Table else _attempt(_ARITHMETIC[sign], left, right)


def augmented(sign: str, left: Value, right: Value) -> Value:
    """What `+=` and its like assign. A list or a table is changed in place."""
    if type(left) is Table and sign == "|":
        update(left, right)
    elif type(left) is list and sign == "+":
        call_method(left, "extend", [right], Table())
    elif type(left) is list:
        left[:] = result if type(result := binary(sign, left, right)) is list else [GAP]
    else:
        return binary(sign, left, right)
    return left


def formatted(value: Value, conversion: str, spec: Value) -> Value:
    """One field of an f-string."""
    if not isinstance(spec, str):
        return UNKNOWN
    return call_method("{" + (conversion and f"!{conversion}") + f":{spec}}}", "format", [value], Table())


def get_item(owner: Value, key: Value) -> Value:
    if type(owner) is Table:
        return owner.get(key, UNKNOWN) if is_key(key) else UNKNOWN
    is_sequence = isinstance(owner, list | tuple | str | range) and not _has_gap(owner)
    return _attempt(operator.getitem, owner, key) if is_sequence else UNKNOWN


def is_key(key: Value) -> bool:
    return isinstance(key, _SCALARS) or (type(key) is tuple and all(isinstance(part, _SCALARS) for part in key))


def set_item(owner: Value, key: Value, value: Value, place: Place | None = None) -> None:
    if type(owner) is Table and is_key(key):
        owner.put(key, _adopted(value) if owner.has_attributes else value, place)
    elif type(owner) is not list or _has_gap(owner) or _attempt(operator.setitem, owner, key, value) is UNKNOWN:
        forget(owner)


def _adopted(value: Value) -> Value:
    """What a config object stores of a value: its own kind as it is, and a copy of any other container."""
    if type(value) is Table:
        return value if value.has_attributes else deep_copy(value, with_attributes=True)
    return type(value)(map(_adopted, value)) if type(value) in CONTAINERS else value


def delete_item(owner: Value, key: Value) -> None:
    if type(owner) is Table and is_key(key):
        owner.pop(key, None)
    elif type(owner) is not list or _has_gap(owner) or _attempt(operator.delitem, owner, key) is UNKNOWN:
        forget(owner)


def update(table: Table, source: Value) -> None:
    """`table.update(source)`, which is also what `**source` does."""
    if type(source) is not Table:
        pairs, source = items_of(source), Table()
        source.is_open = pairs is None
        for pair in pairs or ():
            if type(pair) in (list, tuple) and len(pair) == 2 and is_key(pair[0]):
                source.put(*pair)
            else:
                source.is_open = True
    if source.is_open:
        table.is_open = True
        for key in table:
            table[key] = UNKNOWN
    for key, value in list(source.items()):
        if table.has_attributes and type(value) is Table and type(table.get(key)) is Table:
            update(table[key], value)
        else:
            set_item(table, key, value, source.places.get(key))


def merged_deeply(base: Value, change: Value) -> Value:
    """A config object's `merge`."""
    if type(change) is not Table:
        return change
    result = base.copy() if type(base) is Table and not change.get("_delete_") else Table(change.place)
    result.is_open |= change.is_open or isinstance(base, Unknown)
    for key, value in change.without("_delete_").items():
        result.put(key, merged_deeply(result.get(key), value), change.places.get(key))
    return result


def call_function(name: str, args: Sequence[Value], keywords: Table) -> Value:
    """One of the `FUNCTIONS`."""
    if name == "dict":
        if not args:
            return keywords
        table = Table(getattr(args[0], "place", None) or keywords.place)
        table.leftovers = getattr(args[0], "leftovers", table.leftovers)
        update(table, args[0])
        update(table, keywords)
        return table
    if name in _PURE:
        is_known = is_plain([*args, keywords]) and not (name == "round" and not is_small(args[1:]))
        return _attempt(_PURE[name], *args, **keywords) if is_known else UNKNOWN
    if name == "copy.deepcopy" and args:
        return deep_copy(args[0])
    if name == "copy.copy" and args:
        return args[0].copy() if type(args[0]) in (Table, list) else args[0]
    columns = [items_of(arg) for arg in (args if name == "zip" else args[:1])]
    if None in columns:
        return UNKNOWN
    if name == "zip":
        return list(zip(*columns, strict=False))
    if name == "enumerate":
        return _attempt(lambda: list(enumerate(*columns, *args[1:], **keywords)))  # type: ignore[arg-type]
    first = columns[0] or [] if columns else []
    return {"len": len(first), "list": first, "tuple": tuple(first), "reversed": first[::-1]}.get(name, UNKNOWN)


def is_small(numbers: Sequence[Value]) -> bool:
    return all(isinstance(number, int) and abs(number) < 100 for number in numbers)


def call_method(owner: Value, name: str, args: Sequence[Value], keywords: Table) -> Value:
    if type(owner) is Table:
        return _table_method(owner, name, args, keywords)
    if isinstance(owner, str):
        if name not in _TEXT_METHODS or not is_plain([*args, keywords]) or len(owner) * len(str(args)) > 10**8:
            return UNKNOWN
        # A format's fields can reach attributes, and so Python's own objects.
        if name == "format" and (_WIDE_FORMAT.search(owner) or re.search(r"\{[^}:]*\.", owner)):
            return UNKNOWN
        return _attempt(getattr(str, name), owner, *args, **keywords)
    if type(owner) is list and name in _LIST_CHANGES:
        if name == "extend" and args:
            args = [[GAP] if (added := items_of(args[0])) is None else added]
        is_known = not _has_gap(owner) and (name not in ("remove", "sort") or is_plain([owner, *args, keywords]))
        if is_known and len(owner) < MAX_ITEMS:
            with contextlib.suppress(*_FAILURES):
                return getattr(owner, name)(*args, **keywords)
        owner[:] = [GAP]
    elif type(owner) is list and name == "copy":
        return owner.copy()
    elif type(owner) in CONTAINERS and name in ("count", "index") and is_plain([owner, *args]):
        return _attempt(getattr(owner, name), *args)
    return UNKNOWN


def _table_method(table: Table, name: str, args: Sequence[Value], keywords: Table) -> Value:
    if name in ("get", "pop", "setdefault") and args and is_key(key := args[0]):
        default = UNKNOWN if table.is_open else args[1] if args[1:] else keywords.get("default")
        if name == "setdefault" and key not in table:
            set_item(table, key, default)
        return table.pop(key, default) if name == "pop" else table.get(key, default)
    if name == "copy":
        return table.copy()
    if name in ("deepcopy", "to_dict"):
        return deep_copy(table)
    if name in ("keys", "values", "items"):
        if (keys := items_of(table)) is None:
            return UNKNOWN
        return [key if name == "keys" else table[key] if name == "values" else (key, table[key]) for key in keys]
    if name == "update":
        for source in (*args, keywords):
            update(table, source)
    elif name == "merge" and args and type(args[0]) is Table:
        merged = merged_deeply(table, args[0])
        table.clear()
        table.is_open = False
        update(table, merged)
    elif name == "clear":
        table.clear()
    else:
        if name != "get":
            forget(table)
        return UNKNOWN
    return None
