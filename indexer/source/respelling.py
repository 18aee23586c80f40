"""Respells valid Python that LibCST rejects, and leads positions in the new text back to the file."""

import ast
from bisect import bisect_right

Point = tuple[int, int]
"""A line from 1, and a column in characters from 0."""
Span = tuple[Point, Point]


class RespeltSource:
    """A file as `ast` prints it."""

    def __init__(self, original: str) -> None:
        self._original = original
        self._original_tree = _BareTargets().visit(ast.parse(original))
        self.text = ast.unparse(self._original_tree)
        self.tree = ast.parse(self.text)

    def originals(self, spans: list[Span]) -> list[Span]:
        """Return where each span of `text` lies in the file."""
        starts, ends = self._matching_points()
        known_starts = sorted(starts)
        found = []
        for start, end in spans:
            # What is no node of `ast`, such as a class's name, keeps its distance from the node before it.
            before = known_starts[max(bisect_right(known_starts, start) - 1, 0)]
            line, column = starts[before]
            first = line, max(column + start[1] - before[1], 0)
            last = ends.get(end, (line, first[1] + end[1] - start[1]))
            found.append((first, max(first, last)))
        return found

    def _matching_points(self) -> tuple[dict[Point, Point], dict[Point, Point]]:
        """Return where the nodes start in the file, by where they start in `text`; and the same for their ends."""
        lines = self.text.split("\n")
        original_lines = self._original.split("\n")
        starts: dict[Point, Point] = {}
        ends: dict[Point, Point] = {}
        pending: list[tuple[ast.AST, ast.AST]] = [(self.tree, self._original_tree)]
        while pending:
            new, old = pending.pop()
            if isinstance(new, (ast.stmt, ast.expr)) and isinstance(old, (ast.stmt, ast.expr)):
                start, end = _span(new, lines)
                old_start, old_end = _span(old, original_lines)
                starts[start] = old_start
                ends.setdefault(end, old_end)
            if not isinstance(new, ast.JoinedStr):  # whose parts have no true positions before Python 3.12
                pending += zip(ast.iter_child_nodes(new), ast.iter_child_nodes(old), strict=False)
        return starts, ends


class _BareTargets(ast.NodeTransformer):
    """Turns `(x): int = 1` into `x = 1`, which does the same. `ast` would print the brackets again."""

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        if node.simple or not isinstance(node.target, ast.Name):
            return node
        replacement = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return ast.copy_location(replacement, node)


def _span(node: ast.stmt | ast.expr, lines: list[str]) -> Span:
    start = _point(lines, node.lineno, node.col_offset)
    return start, _point(lines, node.end_lineno or node.lineno, node.end_col_offset or 0)


def _point(lines: list[str], line: int, byte_offset: int) -> Point:
    text = lines[line - 1]
    if text.isascii():
        return line, byte_offset
    return line, len(text.encode()[:byte_offset].decode(errors="ignore"))
