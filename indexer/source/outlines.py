"""Cuts a file down to what LibCST must see. `placeholders` shows what is left.

Function bodies are most of the text, and are seldom needed. Plain statements are read by `plain`.
Only whole lines are moved, by the ranges that `ast` gives, and a line in any doubt stays as it is.
"""

import ast
import builtins
import re
from collections.abc import Set
from typing import NamedTuple

from indexer.source import facts, syntax
from indexer.source.placeholders import CUT, PLAIN, placeholder
from indexer.source.plain import PlainReader
from indexer.source.scanning import scan

_REMOVED = "\0"
"""Stands for a line that is gone. No source can hold this character."""
_JOINABLE = (ast.Assign, ast.AnnAssign, ast.Expr, ast.Import, ast.ImportFrom)
_NEEDS_ITS_LINES = re.compile("[#;\0\\\\]|'''|\"\"\"")
_CALLED_NAME = re.compile(r"\b(\w+)\(")
_NEVER_LOCAL = {*dir(builtins), "import", "yield"}
_SHORT_FUNCTION_LINES = 30


class Outline(NamedTuple):
    """A file without its function bodies."""

    text: str
    line_numbers: list[int]
    """Where each of its lines is in the file."""
    runs: list[facts.Block]
    """The plain statements that its placeholders stand for."""
    plain: set[ast.stmt]
    """The same, as nodes."""
    reader: PlainReader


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
    if not is_all_text and PLAIN not in text:
        cutter.take_out_plain_statements(tree.body)
    for block in syntax.blocks_outside_functions(tree):
        cutter.cut_down(block, joins_lines=not keeps_columns)
    numbers = [number for number, line in enumerate(cutter.lines, start=1) if line != _REMOVED]
    kept = "\n".join([cutter.lines[number - 1] for number in numbers]) + "\n"
    return Outline(kept, numbers, cutter.runs, cutter.plain, cutter.reader)


class _Cutter:
    """Changes the lines of one file. Their number stays the same, so that the tree's positions hold to the end."""

    def __init__(self, text: str, tree: ast.Module, bound: Set[str] | None) -> None:
        self._written = text.split("\n")
        self.lines = list(self._written)
        self.runs: list[facts.Block] = []
        self.plain: set[ast.stmt] = set()
        self.reader = PlainReader()
        self._module = tree.body
        self._bound = bound
        self._numbers = {function: number for number, function in enumerate(syntax.outer_functions(tree), start=1)}
        called = _names_called(self.lines, tree)
        self._kept = set(filter(_is_likely_needed, self._numbers))
        self._kept.update(node for node in tree.body if isinstance(node, syntax.FUNCTIONS) and node.name in called)

    def take_out_plain_statements(self, block: list[ast.stmt]) -> None:
        """Put one placeholder for each run of plain statements in a module's or a class's own block."""
        run: list[facts.Statement] = []
        nodes: list[ast.stmt] = []
        for index, node in enumerate(block):
            if nodes and nodes[-1] is node:
                continue  # the docstring of an assignment
            is_decorated = bool(getattr(node, "decorator_list", None))
            found, parts = self._read_plain(node, block[index + 1 : index + 3])
            if found and not is_decorated:
                run += found
                nodes += parts
                continue
            self._replace_run(run, nodes)
            run, nodes = [], []
            if found:
                self._replace_run(found, parts, opening="def _():")
            elif isinstance(node, ast.ClassDef):
                self.take_out_plain_statements(node.body)
        self._replace_run(run, nodes)

    def _read_plain(self, node: ast.stmt, following: list[ast.stmt]) -> tuple[list[facts.Statement], list[ast.stmt]]:
        """Return the facts of a statement, if it is plain and has its lines to itself, and the nodes behind them."""
        nodes = [node]
        is_assignment = isinstance(node, (ast.Assign, ast.AnnAssign))
        doc = syntax.bare_string(following[0]) if is_assignment and following else None
        if doc is not None:
            nodes.append(following.pop(0))
        end = nodes[-1].end_lineno or 0
        shares_last_line = bool(following) and following[0].lineno == end
        if shares_last_line or _own_line(self._written, node) is None or self._written[end - 1].endswith("\\"):
            return [], []

        fact: facts.Statement | None = None
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            return [*self.reader.imports(node)], nodes
        if isinstance(node, (ast.Assign, ast.AnnAssign)):
            fact = self.reader.assignment(node, doc)
        elif isinstance(node, syntax.FUNCTIONS) and (body := self._body_to_cut(node)):
            signature = self.reader.signature(node, self._numbers[node])
            fact = signature and signature._replace(words=self._words_of(node, body))
        return ([fact], nodes) if fact else ([], [])

    def _replace_run(self, run: list[facts.Statement], nodes: list[ast.stmt], opening: str = "") -> None:
        if not run:
            return
        functions = 0 if opening else sum(isinstance(fact, facts.FunctionDef) for fact in run)
        start = nodes[0].lineno - 1
        indentation = self._written[start][: nodes[0].col_offset]
        name = placeholder(len(self.runs), functions)
        _replace_lines(self.lines, start, nodes[-1].end_lineno or 0, f"{indentation}{opening}{name}")
        self.runs.append(run)
        self.plain.update(nodes)

    def cut_down(self, block: list[ast.stmt], *, joins_lines: bool) -> None:
        """Cut the bodies of the functions that are left in a block, and the comments between its statements."""
        left = [node for node in block if node not in self.plain]
        for node in left:
            if isinstance(node, syntax.FUNCTIONS) and (body := self._body_to_cut(node)):
                indentation = self._written[body.start][: syntax.after_docstring(node)[0].col_offset]
                summary = CUT + self._words_of(node, body)
                _replace_lines(self.lines, body.start, body.stop, f"{indentation}return{summary!r}")
        _remove_comments(self.lines, self._written, block, is_module=block is self._module)
        if joins_lines:
            _join_continued_lines(self.lines, left)

    def _body_to_cut(self, function: syntax.Function) -> range | None:
        """Return the indices of the lines of a function's body, without its docstring. None if it is to stay."""
        body = syntax.after_docstring(function)
        end = function.end_lineno or 0
        start = _own_line(self._written, body[0]) if body and function not in self._kept else None
        if start is None or self._written[end - 1].endswith("\\"):
            return None
        return range(start, end)

    def _words_of(self, function: syntax.Function, body: range) -> str:
        words = scan("\n".join(self._written[body.start : body.stop])).words
        if self._bound is not None:
            unbound = words - self._bound - _NEVER_LOCAL - _parameter_names(function.args)
            words = words - {word for word in unbound if "." not in word and word[:2] != "__"}
        return " ".join(sorted(words))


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


# Changing the lines


def _replace_lines(lines: list[str], start: int, end: int, only_line: str) -> None:
    lines[start:end] = [only_line] + [_REMOVED] * (end - start - 1)


def _own_line(lines: list[str], statement: ast.stmt) -> int | None:
    """Return the index of the line that a statement starts, or None if something stands before it there."""
    index = syntax.first_line(statement) - 1
    if index < statement.lineno - 1:
        is_alone = lines[index].lstrip().startswith("@")
    else:
        is_alone = not lines[index][: statement.col_offset].strip()
    is_continuation = index > 0 and lines[index - 1].endswith("\\")
    return index if is_alone and not is_continuation else None


def _parameter_names(signature: ast.arguments) -> set[str]:
    parameters = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs, signature.vararg, signature.kwarg]
    return {parameter.arg for parameter in parameters if parameter}


def _remove_comments(lines: list[str], written: list[str], block: list[ast.stmt], *, is_module: bool) -> None:
    """Remove the blank lines and the comments between the statements of a block, and a module's licence header."""
    gap_start = 0 if is_module else len(lines)
    for statement in block:
        if gap_start < statement.lineno - 1 and lines[gap_start] != _REMOVED:
            for index in range(gap_start, _own_line(written, statement) or 0):
                if lines[index].lstrip()[:1] in ("", "#") and not written[index - 1].endswith("\\"):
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
