"""Python's operators, built-in functions and methods over config values.

They take and give `object`, since code that is followed puts its own classes and instances into a config's tables.
A Python config, and a constructor that is followed with a config's values, are worked out by these and never run.
Whatever would fail, or would take too long, gives `UNKNOWN`. Start at `containers.py`; `operators.py` and `calls.py`
build on it.

`GAP` stands in a list for any number of items that we do not know.
"""

from indexer.configs.operations.calls import (
    CHANGES,
    FUNCTIONS,
    TABLE_CHANGES,
    TABLE_METHODS,
    call_function,
    call_method,
)
from indexer.configs.operations.containers import (
    GAP,
    MAX_ITEMS,
    delete_item,
    forget,
    get_item,
    is_key,
    is_plain,
    items_of,
    set_item,
    truth,
    update,
)
from indexer.configs.operations.operators import augmented, binary, formatted, unary

__all__ = [
    "CHANGES",
    "FUNCTIONS",
    "GAP",
    "MAX_ITEMS",
    "TABLE_CHANGES",
    "TABLE_METHODS",
    "augmented",
    "binary",
    "call_function",
    "call_method",
    "delete_item",
    "forget",
    "formatted",
    "get_item",
    "is_key",
    "is_plain",
    "items_of",
    "set_item",
    "truth",
    "unary",
    "update",
]
