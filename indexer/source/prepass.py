"""Cuts function bodies before LibCST sees a file. They are most of the text, and are seldom needed."""

import ast
import keyword
import re
from collections.abc import Iterator

MARKER = "__zoo_index_cut__"

_TOKEN = re.compile(
    r"""\#[^\n]*
    | (?:\b([fF][rR]?|[rR][fF])|\b[rRbBuU]{1,2})?
      ( \"\"\"[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*\"\"\" | '''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''
      | "[^"\\\n]*(?:\\.[^"\\\n]*)*" | '[^'\\\n]*(?:\\.[^'\\\n]*)*' )
    | (\.?[^\W\d]\w*(?:\.[^\W\d]\w*)*)""",
    re.VERBOSE | re.DOTALL,
)
_CALL = re.compile(r"\b(\w+)\(")
_SLOT = re.compile(r"\{([^{}]*)")
_NAME = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_NOISE = {"", *keyword.kwlist} - {"import", "yield"}
_SHORT = 30


def cut_bodies(text: str, tree: ast.Module) -> str:
    """`text` with each function body replaced by the names it mentions. Every line keeps its number."""
    lines = text.split("\n")
    assignments = (node for node in tree.body if isinstance(node, ast.Assign | ast.AnnAssign | ast.Expr | ast.For))
    called = {name for node in assignments for name in _CALL.findall("\n".join(lines[node.lineno - 1 : node.end_lineno]))}
    for function in _functions(tree):
        body = function.body[1:] if ast.get_docstring(function, clean=False) is not None else function.body
        if not body or (function.name in called and not function.col_offset) or _likely_needed(function):
            continue
        first, last = body[0].lineno - 1, function.end_lineno or 0
        indent = lines[first][: body[0].col_offset]
        if not indent.isspace() or getattr(body[0], "decorator_list", None) or lines[first - 1].endswith("\\"):
            continue
        if lines[last - 1].endswith("\\") or lines[last - 1].lstrip().startswith(("\\", ";")):
            continue
        mentioned = " ".join(_words("\n".join(lines[first:last])))
        lines[first:last] = [f"{indent}{MARKER}={mentioned!r}"] + [""] * (last - first - 1)
    return "\n".join(lines)


def _functions(node: ast.AST) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    pending = [node]
    while pending:
        current = pending.pop()
        if isinstance(current, ast.FunctionDef | ast.AsyncFunctionDef):
            yield current
        else:
            for part in ("body", "orelse", "handlers", "finalbody", "cases"):
                pending += getattr(current, part, ())


def _likely_needed(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """A guess that only saves a second parse: a cut body that is needed after all is read then."""
    if function.name == "__post_init__":
        return True
    if any(isinstance(d, ast.Call) and "validator" in getattr(d.func, "id", "") for d in function.decorator_list):
        return True
    takes_nothing = not (function.args.args or function.args.vararg or function.args.kwarg)
    return takes_nothing and (function.end_lineno or 0) - function.lineno < _SHORT


def _words(code: str) -> list[str]:
    found = set()
    for is_formatted, string, name in _TOKEN.findall(code):
        found.add(name)
        if is_formatted:
            found.update(_NAME.findall(" ".join(_SLOT.findall(string))))
    return sorted(found - _NOISE)
