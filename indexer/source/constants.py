"""Tells whether two outlines of a file differ only in plain constants, such as `MAX_LENGTH = 512`.

To run such a statement does nothing but bind its name, so it bears on a result only where that name is read.
"""

import ast
import re
import warnings
from functools import lru_cache

from indexer.source.outlines import MARKER

_CUT_BODY = re.compile(rf"return'{MARKER}.*")


def changed_constants(before: str, after: str) -> dict[str, list[str]] | None:
    """Return the constants that were added, changed or removed, each with its statements in the two outlines.

    None says that something else differs too.
    """
    old_constants, old_rest = _split(before)
    new_constants, new_rest = _split(after)
    if old_rest != new_rest:
        return None
    changed = {}
    for name in old_constants.keys() | new_constants.keys():
        old, new = old_constants.get(name, []), new_constants.get(name, [])
        if old != new:
            changed[name] = [line for _, line in old + new]
    return changed


def readers_in(outline: str) -> str:
    """Return what of an outline may read a variable: all but its plain constants and the words of its cut bodies."""
    _, rest = _split(outline)
    return _CUT_BODY.sub("", "\n".join(rest))


@lru_cache(maxsize=2)
def _split(outline: str) -> tuple[dict[str, list[tuple[int, str]]], list[str]]:
    """Return the lines of an outline that assign no plain constant; and first, those that do, by name.

    A constant comes with how many other lines precede it, since to move it changes who can see it.
    """
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd escapes in the user's strings
            statements = ast.parse(outline).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        statements = []
    lines = outline.rstrip().split("\n")
    names: dict[int, str] = {}
    for index, statement in enumerate(statements):
        name = _constant_assigned(statement)
        if name and _stands_alone(statements, index):
            names[statement.lineno] = name

    constants: dict[str, list[tuple[int, str]]] = {}
    rest: list[str] = []
    for number, line in enumerate(lines, start=1):
        if number in names:
            constants.setdefault(names[number], []).append((len(rest), line))
        else:
            rest.append(line)
    return constants, rest


def _constant_assigned(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Assign([ast.Name(name)], ast.Constant(value) | ast.UnaryOp(ast.USub(), ast.Constant(int(value)))):
            is_plain = value is None or isinstance(value, str | int | float)
            # Python itself reads such names as `__doc__` and `__path__`.
            return name if is_plain and not name.startswith("__") else None
    return None


def _stands_alone(statements: list[ast.stmt], index: int) -> bool:
    """Tell whether a statement has one line to itself, and no string after it that would be its docstring."""
    statement = statements[index]
    if statement.col_offset or statement.end_lineno != statement.lineno:
        return False
    for following in statements[index + 1 : index + 2]:
        is_string = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
        if is_string or following.lineno == statement.lineno:
            return False
    return True
