"""Respells valid Python that LibCST rejects, and leads positions in the new text back to the file."""

import ast
from bisect import bisect_right

Point = tuple[int, int]
"""A line from 1, and a column in characters from 0."""


class PlainSource:
    """A file as `ast` prints it."""

    def __init__(self, original: str) -> None:
        self._original = original
        self._original_tree = _BareTargets().visit(ast.parse(original))
        self.text = ast.unparse(self._original_tree)
        self.tree = ast.parse(self.text)
        self._starts: dict[Point, Point] = {}
        self._ends: dict[Point, Point] = {}

    def originals(self, spans: list[tuple[Point, Point]]) -> list[tuple[Point, Point]]:
        """Where each span of `text` lies in the file."""
        self._pair(self.text.split("\n"), self._original.split("\n"))
        starts = sorted(self._starts)
        found = []
        for start, end in spans:
            # What is no node of `ast`, such as a class's name, keeps its distance from the node before it.
            before = starts[max(bisect_right(starts, start) - 1, 0)]
            line, column = self._starts[before]
            first = line, max(column + start[1] - before[1], 0)
            last = self._ends[end] if end in self._ends else (line, first[1] + end[1] - start[1])
            found.append((first, max(first, last)))
        return found

    def _pair(self, lines: list[str], original_lines: list[str]) -> None:
        pending: list[tuple[ast.AST, ast.AST]] = [(self.tree, self._original_tree)]
        while pending:
            new, old = pending.pop()
            if isinstance(new, ast.stmt | ast.expr) and isinstance(old, ast.stmt | ast.expr):
                (start, end), (old_start, old_end) = _span(new, lines), _span(old, original_lines)
                self._starts[start] = old_start
                self._ends.setdefault(end, old_end)
            if not isinstance(new, ast.JoinedStr):  # whose parts have no true positions before Python 3.12
                pending += zip(ast.iter_child_nodes(new), ast.iter_child_nodes(old), strict=False)


class _BareTargets(ast.NodeTransformer):
    """`(x): int = 1` assigns, and records no annotation."""

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        if node.simple or not isinstance(node.target, ast.Name):
            return node
        return ast.copy_location(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node)


def _span(node: ast.stmt | ast.expr, lines: list[str]) -> tuple[Point, Point]:
    def point(line: int, offset: int) -> Point:
        text = lines[line - 1]
        return line, offset if text.isascii() else len(text.encode()[:offset].decode(errors="ignore"))

    return point(node.lineno, node.col_offset), point(node.end_lineno or node.lineno, node.end_col_offset or 0)
