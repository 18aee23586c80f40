"""Answers one question about one file's bytes. It runs in a worker, because LibCST can take its process down."""

import ast
import re
import warnings
from importlib.util import decode_source

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from indexer.source import facts as f
from indexer.source import prepass
from indexer.source.expressions import TooDeepError
from indexer.source.visitor import FactCollector

_PAST_LIMITS = re.compile("too many nested|too many levels|too complex|null bytes")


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


def _parse(text: str, view: int, positions: bool) -> f.Answer:
    refusal = None
    try:
        tree = ast.parse(text)
        if view == f.OUTLINE:
            text = prepass.outline(text, tree, keep_lines=positions)
        elif view != f.WHOLE:
            text = prepass.one_function(text, tree, view, keep_lines=positions)
    except (SyntaxError, ValueError) as error:
        # Unless it is past a limit, this may be syntax newer than our Python, which LibCST can still read.
        line, column = getattr(error, "lineno", None) or 1, getattr(error, "offset", None) or 1
        refusal = f.Unreadable(getattr(error, "msg", str(error)), line, max(column, 1))
        if _PAST_LIMITS.search(refusal.problem):
            return refusal
    except (RecursionError, MemoryError):
        return f.Unreadable("an expression is too long or too deeply nested to parse")
    collector = FactCollector(view)
    try:
        module = cst.parse_module(text)
        facts = collector.collect(module)
        if not positions:
            return facts
        ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        spans = (ranges.get(node) for node in collector.reader.sites)
        return f.Positions([[r.start.line, r.start.column + 1, r.end.line] if r else [1, 1, 1] for r in spans])
    except TooDeepError as error:
        return f.Unreadable(str(error))
    except cst.ParserSyntaxError as error:
        return refusal or f.Unreadable("LibCST cannot parse this syntax", error.raw_line, error.raw_column + 1)
    except Exception as error:  # LibCST raises many kinds of error on odd input
        return refusal or f.Unreadable(f"LibCST cannot read it ({type(error).__name__})")
