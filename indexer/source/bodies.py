"""Chooses the function bodies that an outline does without, and sums each up by its words: the names that it mentions.

A body that is cut is parsed when it turns out to be needed. So the choice only saves time, and changes no answer.
"""

import ast
import builtins
import re
from collections.abc import Set

from indexer.source import syntax
from indexer.source.lines import EditedLines
from indexer.source.scanning import NAME_PART, scan

_NAME_AND_BRACKET = re.compile(rf"{NAME_PART}+\(?")
_BOUND_BY_PYTHON = ("__file__", "__path__", "__cached__", "__builtins__", "__annotations__", "__class__", "__all__")
_NEVER_LOCAL = {*dir(builtins), *_BOUND_BY_PYTHON, "import", "yield"}
_SHORT_FUNCTION_LINES = 30


class Bodies:
    """The bodies of one file's functions."""

    def __init__(self, lines: EditedLines, tree: ast.Module, bound: Set[str] | None) -> None:
        """`bound` are the names that the file binds outside its functions, or None if there is no telling."""
        self._lines = lines
        self._not_local = None if bound is None else _NEVER_LOCAL.union(bound)
        self._called = _functions_called(lines.written, tree)

    def lines_to_cut(self, function: syntax.Function) -> range | None:
        """Return the indices of the lines of a function's body, without its docstring. None if it is to stay."""
        body = syntax.after_docstring(function)
        if not body or function in self._called or _is_likely_needed(function):
            return None
        start = self._lines.own_line(body[0])
        end = function.end_lineno or 0
        if start is None or self._lines.is_continued(end - 1):
            return None
        return range(start, end)

    def words(self, function: syntax.Function, indices: range) -> str:
        """Return the words in some lines of a function. Its local variables are left out, since edits change those."""
        names, dotted, _ = scan("\n".join(self._lines.written[indices.start : indices.stop]))
        if self._not_local is not None:
            names = names & self._not_local | names & _parameter_names(function.args)
        return " ".join(sorted([*names, *dotted]))  # the attributes of a local variable still tell what it is asked for


def _functions_called(lines: list[str], tree: ast.Module) -> set[ast.stmt]:
    """Return the functions of a module that its own assignments, expressions and loops seem to call."""
    functions = [statement for statement in tree.body if isinstance(statement, syntax.FUNCTIONS)]
    if not functions:
        return set()
    tokens = set()
    for statement in tree.body:
        if isinstance(statement, (ast.Assign, ast.AnnAssign, ast.Expr, ast.For)):
            code = "\n".join(lines[statement.lineno - 1 : statement.end_lineno])
            if "(" in code:
                tokens.update(_NAME_AND_BRACKET.findall(code))
    return {function for function in functions if f"{function.name}(" in tokens}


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


def _parameter_names(signature: ast.arguments) -> set[str]:
    parameters = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs, signature.vararg, signature.kwarg]
    return {parameter.arg for parameter in parameters if parameter}
