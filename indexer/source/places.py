"""Finds where a file defines a class, a function, a parameter or a field. Facts hold no such positions."""

import ast
import functools
import re
import warnings
from collections.abc import Iterator
from importlib.util import decode_source

from indexer.source import syntax

_DEFINING_KEYWORDS = re.compile(r"(?:async\s+)?(?:class|def)\s+")


def parse(data: bytes) -> ast.Module | None:
    """Return the standard library's tree of a file, or None if it is not Python."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd escapes in the user's strings
            return ast.parse(decode_source(data))
    except (SyntaxError, LookupError, ValueError, RecursionError, MemoryError):
        return None


def find_definition(data: bytes, dotted: str) -> tuple[int, int] | None:
    """Return the line and column of a name. `dotted` may start with the module's name, and end with a parameter."""
    known = _definitions(data)
    while dotted and dotted not in known:
        dotted = dotted.partition(".")[2]
    return known.get(dotted)


@functools.lru_cache(maxsize=32)
def _definitions(data: bytes) -> dict[str, tuple[int, int]]:
    """Return the line and column of each name in a file, such as `Model.__init__.depth`."""
    module = parse(data)
    if module is None:
        return {}
    lines = decode_source(data).split("\n")
    found = {}
    for name, node in _named_nodes(module, ""):
        line = lines[node.lineno - 1]
        column = len(line.encode()[: node.col_offset].decode(errors="ignore"))  # `ast` counts bytes
        if keywords := _DEFINING_KEYWORDS.match(line, column):
            column = keywords.end()
        found[name] = node.lineno, column + 1
    return found


def _named_nodes(outer: ast.AST, prefix: str) -> Iterator[tuple[str, ast.stmt | ast.expr | ast.arg]]:
    for node in ast.iter_child_nodes(outer):
        if isinstance(node, ast.ClassDef | syntax.Function):
            yield prefix + node.name, node
            yield from _named_nodes(node, f"{prefix}{node.name}.")
        elif isinstance(node, ast.arg):
            yield prefix + node.arg, node
        elif isinstance(outer, syntax.FUNCTIONS) and not isinstance(node, ast.arguments):
            continue  # a local variable must not hide the parameter of its name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield prefix + node.id, node
        elif not isinstance(node, ast.expr):
            yield from _named_nodes(node, prefix)
