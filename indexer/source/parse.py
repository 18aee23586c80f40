"""Gives the facts of one view of a file, or their positions. It runs in a worker: LibCST can take its process down."""

import ast
import re
import warnings
from collections.abc import Sequence
from importlib.util import decode_source
from typing import NamedTuple

import libcst as cst
from libcst.metadata import CodeRange, MetadataWrapper, PositionProvider

from indexer.source import facts, outlines
from indexer.source.compiling import compile_fault, compiles, refusal_of
from indexer.source.expressions import TooDeepError
from indexer.source.placeholders import filled
from indexer.source.respelling import RespeltSource, Span
from indexer.source.sketch import Sketch
from indexer.source.skimming import parse_skimmed
from indexer.source.visitor import FactCollector

_PAST_LIMITS = re.compile("too many nested|too many levels|too complex|null bytes")
"""How Python refuses a file that no newer version would take either."""
_TOO_LONG = facts.Unreadable("an expression is too long or too deeply nested to parse")
_REJECTED = facts.Unreadable("it is valid Python, but LibCST cannot parse it")
_NOWHERE = CodeRange((1, 0), (1, 0))


class _Excerpt(NamedTuple):
    """The text of one view of a file."""

    text: str
    line_numbers: Sequence[int] = ()
    """Where each of its lines is in the file. Empty if they have not moved."""
    runs: Sequence[facts.Block] = ()
    """The plain statements that were taken out of it."""

    def line_in_file(self, line: int) -> int:
        return self.line_numbers[line - 1] if line <= len(self.line_numbers) else line


def answer(data: bytes, view: int = facts.OUTLINE, *, positions: bool = False) -> facts.Answer:
    """Return the facts of one view of a file, or else the positions of their sites."""
    try:
        text = decode_source(data)
    except UnicodeDecodeError as error:
        return facts.Unreadable(f"it is not valid {error.encoding} text", data.count(b"\n", 0, error.start) + 1)
    except (SyntaxError, LookupError, ValueError) as error:
        return facts.Unreadable(f"its encoding is wrong ({error}); save it as UTF-8")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of odd escapes in the user's strings
        return _parse(text, view, positions)


def answer_excerpt(data: bytes, view: int, *, positions: bool = False) -> facts.Answer:
    """Return the same as `answer`, given only the text of the view. An outline keeps its placeholders."""
    text = data.decode(errors="surrogatepass")
    if view == facts.OUTLINE and not compiles(text):
        return facts.NEEDS_THE_FILE
    return _collect(_Excerpt(text), view, positions) or facts.NEEDS_THE_FILE


def _parse(text: str, view: int, positions: bool) -> facts.Answer:
    try:
        skimmed = parse_skimmed(text) if positions and view in (facts.PLAIN, facts.OUTLINE) else None
        tree = skimmed or ast.parse(text)
    except (SyntaxError, ValueError) as error:
        refusal = refusal_of(error)
        if _PAST_LIMITS.search(str(error)):
            return refusal
        # This may be syntax newer than our Python, which LibCST can still read.
        return _collect(_Excerpt(text), view, positions) or refusal
    except (RecursionError, MemoryError):
        return _TOO_LONG
    if view == facts.PLAIN:
        return outlines.outline(text, tree).reader.positions(text.split("\n"))
    excerpt = _cut_view(text, tree, view, positions)
    is_of_file = view in (facts.OUTLINE, facts.WHOLE)
    if is_of_file and not positions and (fault := compile_fault(tree)):
        return fault
    return _collect(excerpt, view, positions) or _collect_respelt(text, view, positions)


def _cut_view(text: str, tree: ast.Module, view: int, positions: bool, *, is_all_text: bool = False) -> _Excerpt:
    if view == facts.WHOLE:
        return _Excerpt(text)
    outline = outlines.outline(text, tree, keeps_columns=positions, is_all_text=is_all_text)
    if view == facts.OUTLINE:
        return _Excerpt(outline.text, outline.line_numbers, outline.runs)
    lines = text.split("\n")
    sketch = Sketch(functions=outline.functions)
    return _Excerpt(sketch.view_text(lines, view), range(sketch.view_offset(view) + 1, len(lines) + 1))


def _collect(
    excerpt: _Excerpt, view: int, positions: bool, respelt: RespeltSource | None = None
) -> facts.Answer | None:
    """Return None if LibCST rejects the text. Positions in a `respelt` text are given as they are in its file."""
    collector = FactCollector(view)
    try:
        module = cst.parse_module(excerpt.text)
        file_facts = collector.collect(module)
        if not positions:
            return filled(file_facts, excerpt.runs)
        spans = _spans(module, collector.reader.sites, excerpt)
    except TooDeepError as error:
        return facts.Unreadable(str(error))
    except MemoryError:  # which says nothing of the file, so it ends the worker
        raise
    except Exception:  # LibCST raises many kinds of error on odd input
        return None
    if respelt:
        spans = respelt.originals(spans)
    return facts.Positions([[line, column + 1, last_line] for (line, column), (last_line, _) in spans])


def _spans(module: cst.Module, nodes: list[cst.CSTNode], excerpt: _Excerpt) -> list[Span]:
    ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
    spans = []
    for node in nodes:
        found = ranges.get(node, _NOWHERE)
        start = excerpt.line_in_file(found.start.line), found.start.column
        end = excerpt.line_in_file(found.end.line), found.end.column
        spans.append((start, end))
    return spans


def _collect_respelt(text: str, view: int, positions: bool) -> facts.Answer:
    try:
        respelt = RespeltSource(text)
    except RecursionError:
        return _TOO_LONG
    except (SyntaxError, ValueError):  # a few f-strings cannot be printed before Python 3.12
        return _REJECTED
    excerpt = _cut_view(respelt.text, respelt.tree, view, positions, is_all_text=True)
    return _collect(excerpt, view, positions, respelt) or _REJECTED
