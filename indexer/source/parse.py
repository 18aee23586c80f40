"""Answers one question about one file's bytes. It runs in a worker, because LibCST can take its process down."""

import ast
import re
import warnings
from importlib.util import decode_source

import libcst as cst
from libcst.metadata import CodeRange, MetadataWrapper, PositionProvider

from indexer.source import facts as f
from indexer.source import outlines
from indexer.source.compiling import compile_fault, refusal_of
from indexer.source.expressions import TooDeepError
from indexer.source.respelling import PlainSource
from indexer.source.visitor import FactCollector

_PAST_LIMITS = re.compile("too many nested|too many levels|too complex|null bytes")
_TOO_LONG = f.Unreadable("an expression is too long or too deeply nested to parse")
_REJECTED = f.Unreadable("it is valid Python, but LibCST cannot parse it")
_NOWHERE = CodeRange((1, 0), (1, 0))


def answer(data: bytes, view: int = f.OUTLINE, *, positions: bool = False) -> f.Answer:
    """The facts of one view of a file, or else the positions of their sites."""
    try:
        text = decode_source(data)
    except UnicodeDecodeError as error:
        return f.Unreadable(f"it is not valid {error.encoding} text", data.count(b"\n", 0, error.start) + 1)
    except (SyntaxError, LookupError, ValueError) as error:
        return f.Unreadable(f"its encoding is wrong ({error}); save it as UTF-8")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _parse(text, view, positions)


def answer_cut(data: bytes, view: int) -> f.Answer:
    """The facts of a view that has been cut from its file already."""
    return _collect(data.decode(errors="surrogatepass"), view, positions=False) or f.Unreadable(f.NEEDS_THE_FILE)


def _parse(text: str, view: int, positions: bool) -> f.Answer:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError) as error:
        refusal = refusal_of(error)
        if _PAST_LIMITS.search(refusal.problem):
            return refusal
        # This may be syntax newer than our Python, which LibCST can still read.
        return _collect(text, view, positions) or refusal
    except (RecursionError, MemoryError):
        return _TOO_LONG
    shortened = _shorten(text, tree, view, positions)
    if view in (f.OUTLINE, f.WHOLE) and not positions and (fault := compile_fault(text, tree)):
        return fault
    return _collect(shortened, view, positions) or _collect_respelt(text, view, positions)


def _shorten(text: str, tree: ast.Module, view: int, positions: bool) -> str:
    if view == f.OUTLINE:
        return outlines.outline(text, tree, keep_lines=positions)
    if view == f.WHOLE:
        return text
    return outlines.one_function(text, outlines.extent(outlines.functions(tree)[view - 1]), keep_lines=positions)


def _collect(text: str, view: int, positions: bool, plain: PlainSource | None = None) -> f.Answer | None:
    """None if LibCST rejects the text. Positions in a `plain` text are given as they are in its file."""
    collector = FactCollector(view)
    try:
        module = cst.parse_module(text)
        facts = collector.collect(module)
        if not positions:
            return facts
        ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
    except TooDeepError as error:
        return f.Unreadable(str(error))
    except MemoryError:  # which says nothing of the file, so it ends the worker
        raise
    except Exception:  # LibCST raises many kinds of error on odd input
        return None
    found = (ranges.get(node, _NOWHERE) for node in collector.reader.sites)
    spans = [((it.start.line, it.start.column), (it.end.line, it.end.column)) for it in found]
    if plain:
        spans = plain.originals(spans)
    return f.Positions([[line, column + 1, last_line] for (line, column), (last_line, _) in spans])


def _collect_respelt(text: str, view: int, positions: bool) -> f.Answer:
    try:
        plain = PlainSource(text)
    except RecursionError:
        return _TOO_LONG
    except (SyntaxError, ValueError):  # a few f-strings cannot be printed before Python 3.12
        return _REJECTED
    return _collect(_shorten(plain.text, plain.tree, view, positions), view, positions, plain) or _REJECTED
