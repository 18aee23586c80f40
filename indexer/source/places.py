"""Finds where a file defines a class, a function, a parameter or a field. Facts hold no such positions."""

import ast
import functools
import re
import warnings
from collections.abc import Iterator
from importlib.util import decode_source

_KEYWORDS = re.compile(r"(?:async\s+)?(?:class|def)\s+")


def parse(data: bytes) -> ast.Module | None:
    """None if it is not Python."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(decode_source(data))
    except (SyntaxError, LookupError, ValueError, RecursionError, MemoryError):
        return None


def find_definition(data: bytes, dotted: str) -> tuple[int, int] | None:
    """The line and column of the name. `dotted` may start with the module's name, and end with a parameter."""
    known, parts = _definitions(data), dotted.split(".")
    tails = (".".join(parts[start:]) for start in range(len(parts)))
    return next((known[tail] for tail in tails if tail in known), None)


@functools.lru_cache(maxsize=32)
def _definitions(data: bytes) -> dict[str, tuple[int, int]]:
    if (module := parse(data)) is None:
        return {}
    lines, found = decode_source(data).split("\n"), {}
    for name, node in _named(module, ""):
        line = lines[node.lineno - 1]
        column = len(line.encode()[: node.col_offset].decode(errors="ignore"))
        keywords = _KEYWORDS.match(line, column)
        found[name] = node.lineno, 1 + (keywords.end() if keywords else column)
    return found


def _named(outer: ast.AST, prefix: str) -> Iterator[tuple[str, ast.stmt | ast.expr | ast.arg]]:
    for node in ast.iter_child_nodes(outer):
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield prefix + node.name, node
            yield from _named(node, f"{prefix}{node.name}.")
        elif isinstance(node, ast.arg):
            yield prefix + node.arg, node
        elif isinstance(outer, ast.FunctionDef | ast.AsyncFunctionDef) and not isinstance(node, ast.arguments):
            continue  # a local variable must not hide the parameter of its name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield prefix + node.id, node
        elif not isinstance(node, ast.expr):
            yield from _named(node, prefix)
