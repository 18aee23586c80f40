"""Finds the function bodies that an outline does without, and sums each up by its words: the names that it mentions.

A body that is cut is parsed when it turns out to be needed, which few are. One stays only if it shares a line.
"""

import ast
import builtins
from collections.abc import Set

from indexer.source import syntax
from indexer.source.lines import EditedLines
from indexer.source.scanning import scan

_BOUND_BY_PYTHON = ("__file__", "__path__", "__cached__", "__builtins__", "__annotations__", "__class__", "__all__")
_NEVER_LOCAL = {*dir(builtins), *_BOUND_BY_PYTHON, "import", "yield"}


class Bodies:
    """The bodies of one file's functions."""

    def __init__(self, lines: EditedLines, bound: Set[str] | None) -> None:
        """`bound` are the names that the file binds outside its functions, or None if there is no telling."""
        self._lines = lines
        self._not_local = None if bound is None else _NEVER_LOCAL.union(bound)

    def lines_to_cut(self, function: syntax.Function) -> range | None:
        """Return the indices of the lines of a function's body, without its docstring. None if it is to stay."""
        body = syntax.after_docstring(function)
        if not body:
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


def _parameter_names(signature: ast.arguments) -> set[str]:
    parameters = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs, signature.vararg, signature.kwarg]
    return {parameter.arg for parameter in parameters if parameter}
