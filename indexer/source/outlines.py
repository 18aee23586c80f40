"""Cuts a file down to what LibCST must see. `placeholders` shows what is left.

Function bodies are most of the text, and are seldom needed. Plain statements are read by `plain`.
Only whole lines are moved, by the ranges that `ast` gives, and a line in any doubt stays as it is.
"""

import ast
from collections.abc import Set
from itertools import chain
from typing import NamedTuple

from indexer.source import facts, syntax
from indexer.source.bodies import Bodies
from indexer.source.lines import EditedLines
from indexer.source.placeholders import CUT, HEADER, PLAIN, placeholder
from indexer.source.plain import PlainReader


class Outline(NamedTuple):
    """A file without its function bodies."""

    text: str
    line_numbers: list[int]
    """Where each of its lines is in the file."""
    runs: list[facts.Block]
    """The plain statements that its placeholders stand for. Those that follow one another share one placeholder."""
    reader: PlainReader
    """It knows their positions."""
    functions: list[list[int]]
    """See `Sketch.functions`."""


class _Run(NamedTuple):
    """Plain statements that follow one another."""

    statements: list[facts.Statement]
    nodes: list[ast.stmt]


def outline(
    text: str,
    tree: ast.Module,
    bound: Set[str] | None = None,
    *,
    keeps_columns: bool = False,
    is_all_text: bool = False,
) -> Outline:
    """Return the outline of a file. Each function's body is replaced by the words that it mentions.

    Given the names `bound` in the file, local variables are left out, so that more edits leave the outline as it was.
    LibCST also makes nodes of every comment and line break, so most of those go too, unless it `keeps_columns`.
    If it `is_all_text`, plain statements stay in the text.
    """
    cutter = _Cutter(text, tree, bound)
    blocks = list(syntax.blocks_outside_functions(tree))
    if not is_all_text and PLAIN not in text and not _may_forbid_a_binding(text, blocks):
        cutter.take_out_plain_statements(tree.body)
    for block in blocks:
        cutter.lines.remove_comments(block, is_module=block is tree.body)
        for statement in block:
            if statement in cutter.plain:
                continue
            cutter.cut_body(statement)
            if not keeps_columns:
                cutter.lines.join(statement)
    kept, line_numbers = cutter.lines.remainder()
    return Outline(kept, line_numbers, cutter.runs, cutter.reader, cutter.extents())


def _may_forbid_a_binding(text: str, blocks: list[list[ast.stmt]]) -> bool:
    """Tell whether Python may refuse a file for a name that it binds, as `__debug__`, or `x` before `global x`."""
    return "__debug__" in text or ast.Global in map(type, chain.from_iterable(blocks))


def _lacks_decorators(fact: facts.Statement, node: ast.stmt) -> bool:
    """Tell whether a function has decorators that are left to LibCST."""
    is_decorated = isinstance(node, syntax.FUNCTIONS) and bool(node.decorator_list)
    return is_decorated and isinstance(fact, facts.FunctionDef) and not fact.decorators


class _Cutter:
    """Puts the placeholders into the lines of one file."""

    def __init__(self, text: str, tree: ast.Module, bound: Set[str] | None) -> None:
        self.lines = EditedLines(text)
        self.runs: list[facts.Block] = []
        self.plain: set[ast.stmt] = set()
        self.reader = PlainReader()
        self._cut_from: dict[syntax.Function, int] = {}
        self._bodies = Bodies(self.lines, bound)
        self._numbers = {function: number for number, function in enumerate(syntax.outer_functions(tree), start=1)}

    def extents(self) -> list[list[int]]:
        """Return where each function lies, without its decorators, and where its body was cut."""
        return [
            [function.lineno, function.end_lineno or 0, function.col_offset, self._cut_from.get(function, 0)]
            for function in self._numbers
        ]

    def cut_body(self, node: ast.stmt) -> None:
        """Replace the body of a function by its words. Any other statement stays as it is."""
        if isinstance(node, syntax.FUNCTIONS) and (indices := self._lines_to_cut(node)):
            summary = CUT + self._bodies.words(node, indices)
            self.lines.replace(indices, syntax.after_docstring(node)[0], f"return{summary!r}")

    def _lines_to_cut(self, function: syntax.Function) -> range | None:
        """Return the lines of a body that is to be cut, and note where they start."""
        indices = self._bodies.lines_to_cut(function)
        if indices:
            self._cut_from[function] = indices.start + 1
        return indices

    def take_out_plain_statements(self, block: list[ast.stmt]) -> None:
        """Put one placeholder for each run of plain statements in a module's or a class's own block."""
        run = _Run([], [])
        for index, node in enumerate(block):
            if run.nodes and run.nodes[-1] is node:
                continue  # it is the docstring of the assignment before it
            found = self._read_plain(block, index)
            if found and not _lacks_decorators(found.statements[0], node):
                run.statements.extend(found.statements)
                run.nodes.extend(found.nodes)
                continue
            self._replace_run(run)
            run = _Run([], [])
            if found:
                self._replace_decorated(found)
            elif isinstance(node, ast.ClassDef):
                self.take_out_plain_statements(node.body)
        self._replace_run(run)

    def _read_plain(self, block: list[ast.stmt], index: int) -> _Run | None:
        """Return one statement of a block, with its docstring if it has one. None unless it is plain."""
        node = block[index]
        is_assignment = isinstance(node, (ast.Assign, ast.AnnAssign))
        doc = syntax.bare_string(block[index + 1]) if is_assignment and index + 1 < len(block) else None
        end = index + 1 if doc is None else index + 2
        if not self._has_own_lines(block, index, end):
            return None

        fact: facts.Statement | None = None
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            imports = self.reader.imports(node)
            return _Run([*imports], [node]) if imports else None
        if isinstance(node, (ast.Assign, ast.AnnAssign)):
            fact = self.reader.assignment(node, doc)
        elif isinstance(node, syntax.FUNCTIONS) and (indices := self._lines_to_cut(node)):
            fact = self.reader.function(node, self._numbers[node], self._bodies.words(node, indices))
        return _Run([fact], block[index:end]) if fact else None

    def _has_own_lines(self, block: list[ast.stmt], start: int, end: int) -> bool:
        """Tell whether the statements `block[start:end]` share no line with another."""
        last_line = block[end - 1].end_lineno or 0
        if end < len(block) and block[end].lineno == last_line:
            return False
        return self.lines.own_line(block[start]) is not None and not self.lines.is_continued(last_line - 1)

    def _replace_run(self, run: _Run) -> None:
        if run.nodes:
            functions = sum(isinstance(statement, facts.FunctionDef) for statement in run.statements)
            self._replace(run, syntax.first_line(run.nodes[0]), placeholder(len(self.runs), functions))

    def _replace_decorated(self, function: _Run) -> None:
        """Leave a function's decorators to LibCST, on a header of no substance. The visitor counts that one itself."""
        self._replace(function, function.nodes[0].lineno, HEADER + placeholder(len(self.runs), functions=0))

    def _replace(self, run: _Run, first_line: int, code: str) -> None:
        first, last = run.nodes[0], run.nodes[-1]
        self.lines.replace(range(first_line - 1, last.end_lineno or 0), first, code)
        self.runs.append(run.statements)
        self.plain.update(run.nodes)
