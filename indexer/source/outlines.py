"""Cuts function bodies before LibCST sees a file. They are most of the text, and are seldom needed.

Only whole lines are moved, by the ranges that `ast` gives, and a line in any doubt stays as it is.
"""

import ast
import builtins
import functools
import keyword
import re
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise

MARKER = "__zoo_index_cut__ "

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_SIMPLE = (ast.Assign, ast.AnnAssign, ast.Expr, ast.Import, ast.ImportFrom)
_STRING = r"""\"\"\"[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*\"\"\" | '''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''
    | "[^"\\\n]*(?:\\.[^"\\\n]*)*" | '[^'\\\n]*(?:\\.[^'\\\n]*)*'"""
_VARYING_KEY = r"""([\[(]) (?! (?: "[^"\n]*" | '[^'\n]*' | -?\d+ | : ) (?: [,)] | \](?![\[.]) ) )"""
_TOKEN = re.compile(
    rf"(\.?[^\W\d][\w.]*) (?: ({_STRING}) | {_VARYING_KEY} )? | \#[^\n]* | {_STRING}", re.VERBOSE | re.DOTALL
)
_CALL = re.compile(r"\b(\w+)\(")
_SLOT = re.compile(r"\{([^{}]*)")
_NAME = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_NEEDS_ITS_LINES = re.compile("[#;\0\\\\]|'''|\"\"\"")
_KEYWORDS = frozenset(keyword.kwlist)
_NOISE = {"", *_KEYWORDS} - {"import", "yield"}
_EVERYWHERE = {*dir(builtins), "import", "yield"}
_SHORT = 30
_GONE = "\0"  # which no source can hold


def outline(text: str, tree: ast.Module, *, keep_lines: bool, bound: Set[str] | None = None) -> str:
    """`text` with each function body replaced by the names that it mentions.

    Given the names `bound` in the file, local variables are left out, so that more edits leave the outline as it was.
    LibCST also makes nodes of every comment and line break, so unless `keep_lines`, most of those go too.
    """
    lines = text.split("\n")
    assignments = (node for node in tree.body if isinstance(node, ast.Assign | ast.AnnAssign | ast.Expr | ast.For))
    called = {name for it in assignments for name in _CALL.findall("\n".join(lines[it.lineno - 1 : it.end_lineno]))}
    for block in _blocks(tree):
        for node in block:
            if isinstance(node, _Function) and not (
                (node.name in called and block is tree.body) or _likely_needed(node)
            ):
                _cut_body(lines, node, bound)
        if not keep_lines:
            _compact(lines, block, is_top=block is tree.body)
    kept = [line.replace(_GONE, "") for line in lines] if keep_lines else [line for line in lines if line != _GONE]
    return "\n".join(kept) + "\n"


def functions(tree: ast.Module) -> list[_Function]:
    """Those that are not inside another, in the order of their numbers."""
    found = [node for block in _blocks(tree) for node in block if isinstance(node, _Function)]
    return sorted(found, key=lambda node: node.lineno)


def extent(function: _Function) -> list[int]:
    return [function.lineno, function.end_lineno or 0, function.col_offset]


def one_function(text: str, place: Sequence[int], *, keep_lines: bool) -> str:
    """The source of just the function with this extent."""
    first, last, column = place
    head = "if 1:" * bool(column) + "\n" * (first - 1 if keep_lines else 1)
    return head + "\n".join(text.split("\n")[first - 1 : last]) + "\n\n"


def _blocks(tree: ast.Module) -> Iterator[list[ast.stmt]]:
    """Each list of statements that is not inside a function."""
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        pending += [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
        for part in ("body", "orelse", "finalbody"):
            if block := getattr(node, part, None):
                yield block
                pending += [inner for inner in block if not isinstance(inner, (*_SIMPLE, _Function))]


def _own_line(lines: list[str], node: ast.stmt) -> int | None:
    """The index of the line that a statement starts, if nothing stands before it there."""
    decorators = getattr(node, "decorator_list", None)
    first: int = (decorators[0] if decorators else node).lineno - 1
    is_alone = lines[first].lstrip().startswith("@") if decorators else not lines[first][: node.col_offset].strip()
    return first if is_alone and not (first and lines[first - 1].endswith("\\")) else None


def _cut_body(lines: list[str], function: _Function, bound: Set[str] | None) -> None:
    has_docstring = isinstance(head := function.body[0], ast.Expr) and isinstance(getattr(head.value, "value", 0), str)
    body, last = function.body[has_docstring:], function.end_lineno or 0
    if body and (first := _own_line(lines, body[0])) is not None and not lines[last - 1].endswith("\\"):
        words = scan("\n".join(lines[first:last]))[0]
        if bound is not None:
            unbound = words - bound - _EVERYWHERE - _parameters(function.args)
            words -= {word for word in unbound if "." not in word and not word.startswith("__")}
        mentioned = MARKER + " ".join(sorted(words))
        lines[first:last] = [f"{lines[first][: body[0].col_offset]}return{mentioned!r}"] + [_GONE] * (last - first - 1)


def _parameters(given: ast.arguments) -> set[str]:
    return {it.arg for it in (*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg) if it}


def _compact(lines: list[str], block: list[ast.stmt], *, is_top: bool) -> None:
    gaps = [(before.end_lineno or 0, node) for before, node in pairwise(block)] + [(0, block[0])] * is_top
    for start, node in gaps:
        for number in range(start, _own_line(lines, node) or 0):
            if lines[number].lstrip()[:1] in "#" and not lines[number - 1].endswith("\\"):
                lines[number] = _GONE
    for node in block:
        first = node.lineno - 1
        end = (
            _own_line(lines, node.body[0])
            if isinstance(node, _Function)
            else isinstance(node, _SIMPLE) and node.end_lineno
        )
        if end and end > first + 1 and not _NEEDS_ITS_LINES.search("\n".join(lines[first:end])):
            joined = " ".join([lines[first], *map(str.strip, lines[first + 1 : end])])
            lines[first:end] = [joined] + [_GONE] * (end - first - 1)


def _likely_needed(function: _Function) -> bool:
    """A guess that only saves a second parse: a cut body that is needed after all is read then."""
    if function.name == "__post_init__":
        return True
    if any(isinstance(d, ast.Call) and "validator" in getattr(d.func, "id", "") for d in function.decorator_list):
        return True
    takes_nothing = not (function.args.args or function.args.vararg or function.args.kwarg)
    return takes_nothing and function.name != "main" and (function.end_lineno or 0) - function.lineno < _SHORT


@functools.lru_cache(maxsize=4096)  # a body is scanned for the sketch, and at once for the outline
def scan(code: str) -> tuple[frozenset[str], frozenset[str]]:
    """The dotted names in some code, and those of them that it looks a key up in, other than a constant."""
    found, looked_up = set(), set()
    for name, string, bracket in set(_TOKEN.findall(code)):
        if not string or name in _KEYWORDS:
            found.add(name.rstrip("."))
        elif "f" in name.lower():
            found.update(_NAME.findall(" ".join(_SLOT.findall(string))))
        if bracket == "[":
            looked_up.add(name)
        elif bracket and name.endswith(".get"):
            looked_up.add(name.removesuffix(".get"))
    return frozenset(found - _NOISE), frozenset(looked_up)
