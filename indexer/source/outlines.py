"""Cuts function bodies before LibCST sees a file. They are most of the text, and are seldom needed.

    def forward(self, x):                  def forward(self, x):
        hidden = self.norm(x)       ->         return'__zoo_index_cut__ self.norm torch.relu x'
        return torch.relu(hidden)

Only whole lines are moved, by the ranges that `ast` gives, and a line in any doubt stays as it is.
"""

import ast
import builtins
import re
from collections.abc import Set

from indexer.source import syntax
from indexer.source.scanning import scan

MARKER = "__zoo_index_cut__ "
"""Starts the string that stands for a body, and holds its words."""

_REMOVED = "\0"
"""Stands for a line that is gone. No source can hold this character."""
_JOINABLE = (ast.Assign, ast.AnnAssign, ast.Expr, ast.Import, ast.ImportFrom)
_NEEDS_ITS_LINES = re.compile("[#;\0\\\\]|'''|\"\"\"")
_CALLED_NAME = re.compile(r"\b(\w+)\(")
_NEVER_LOCAL = {*dir(builtins), "import", "yield"}
_SHORT_FUNCTION_LINES = 30


def outline(text: str, tree: ast.Module, bound: Set[str] | None = None) -> str:
    """Return a file's text with each function body replaced by the words that it mentions.

    Given the names `bound` in the file, local variables are left out, so that more edits leave the outline as it was.
    LibCST also makes nodes of every comment and line break, so most of those go too.
    """
    lines = _cut_lines(text, tree, bound, joins_lines=True)
    return "\n".join([line for line in lines if line != _REMOVED]) + "\n"


def outline_for_positions(text: str, tree: ast.Module) -> tuple[str, list[int]]:
    """Return an outline in which all that is left keeps its column, and where each of its lines is in the file."""
    lines = _cut_lines(text, tree, None, joins_lines=False)
    numbers = [number for number, line in enumerate(lines, start=1) if line != _REMOVED]
    return "\n".join([lines[number - 1] for number in numbers]) + "\n", numbers


def _cut_lines(text: str, tree: ast.Module, bound: Set[str] | None, *, joins_lines: bool) -> list[str]:
    lines = text.split("\n")
    called_at_top = _names_called(lines, tree)
    for block in syntax.blocks_outside_functions(tree):
        is_module = block is tree.body
        for statement in block:
            if not isinstance(statement, syntax.FUNCTIONS):
                continue
            is_called = is_module and statement.name in called_at_top
            if not is_called and not _is_likely_needed(statement):
                _cut_body(lines, statement, bound)
        _remove_comments(lines, block, is_module=is_module)
        if joins_lines:
            _join_continued_lines(lines, block)
    return lines


def extent(function: syntax.Function) -> list[int]:
    """Return the first line, the last line and the column of a function, without its decorators."""
    return [function.lineno, function.end_lineno or 0, function.col_offset]


# Which bodies stay. These are guesses that only save a second parse: a cut body is read when it is needed after all.


def _names_called(lines: list[str], tree: ast.Module) -> set[str]:
    """Return the names that the module's own assignments, expressions and loops seem to call."""
    called = set()
    for statement in tree.body:
        if isinstance(statement, (ast.Assign, ast.AnnAssign, ast.Expr, ast.For)):
            code = "\n".join(lines[statement.lineno - 1 : statement.end_lineno])
            if "(" in code:
                called.update(_CALLED_NAME.findall(code))
    return called


def _is_likely_needed(function: syntax.Function) -> bool:
    """Tell whether a function is a config class's validator, or a short one that takes nothing, as set-up code is."""
    if function.name == "__post_init__":
        return True
    for decorator in function.decorator_list:
        match decorator:
            case ast.Call(ast.Name(name)) if "validator" in name:
                return True
    if function.args.args or function.args.vararg or function.args.kwarg or function.name == "main":
        return False
    return (function.end_lineno or 0) - function.lineno < _SHORT_FUNCTION_LINES


# Changing the lines. Their number stays the same, so that the tree's positions hold to the end.


def _replace_lines(lines: list[str], start: int, end: int, only_line: str) -> None:
    lines[start:end] = [only_line] + [_REMOVED] * (end - start - 1)


def _own_line(lines: list[str], statement: ast.stmt) -> int | None:
    """Return the index of the line that a statement starts, or None if something stands before it there."""
    index = syntax.first_line(statement) - 1
    if getattr(statement, "decorator_list", None):
        is_alone = lines[index].lstrip().startswith("@")
    else:
        is_alone = not lines[index][: statement.col_offset].strip()
    is_continuation = index > 0 and lines[index - 1].endswith("\\")
    return index if is_alone and not is_continuation else None


def _cut_body(lines: list[str], function: syntax.Function, bound: Set[str] | None) -> None:
    body = syntax.after_docstring(function)
    end = function.end_lineno or 0
    start = _own_line(lines, body[0]) if body else None
    if start is None or lines[end - 1].endswith("\\"):
        return
    words = scan("\n".join(lines[start:end])).words
    if bound is not None:
        unbound = words - bound - _NEVER_LOCAL - _parameter_names(function.args)
        words -= {word for word in unbound if "." not in word and not word.startswith("__")}
    indentation = lines[start][: body[0].col_offset]
    summary = MARKER + " ".join(sorted(words))
    _replace_lines(lines, start, end, f"{indentation}return{summary!r}")


def _parameter_names(signature: ast.arguments) -> set[str]:
    parameters = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs, signature.vararg, signature.kwarg]
    return {parameter.arg for parameter in parameters if parameter}


def _remove_comments(lines: list[str], block: list[ast.stmt], *, is_module: bool) -> None:
    """Remove the blank lines and the comments between the statements of a block, and a module's licence header."""
    gap_start = 0 if is_module else len(lines)
    for statement in block:
        if gap_start < statement.lineno - 1:
            for index in range(gap_start, _own_line(lines, statement) or 0):
                if lines[index].lstrip()[:1] in ("", "#") and not lines[index - 1].endswith("\\"):
                    lines[index] = _REMOVED
        gap_start = statement.end_lineno or 0


def _join_continued_lines(lines: list[str], block: list[ast.stmt]) -> None:
    """Put each simple statement, and each function's signature, on one line."""
    for statement in block:
        if isinstance(statement, syntax.FUNCTIONS):
            end = _own_line(lines, statement.body[0]) or 0
        elif isinstance(statement, _JOINABLE):
            end = statement.end_lineno or 0
        else:
            continue
        start = statement.lineno - 1
        if end > start + 1 and not _NEEDS_ITS_LINES.search("\n".join(lines[start:end])):
            continued = map(str.strip, lines[start + 1 : end])
            _replace_lines(lines, start, end, " ".join([lines[start], *continued]))
