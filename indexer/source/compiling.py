"""Asks Python's own compiler whether it takes a file. Nothing is run."""

import ast
import re
import sys

from indexer.source import facts as f
from indexer.source import outlines

COMPILED_WHOLE = 8192
"""In a longer file the function bodies are only parsed: compiling them too would add a quarter to the work."""

_ALLOWED_LATER = re.compile("statically nested" + ("|asynchronous comprehension" if sys.version_info < (3, 11) else ""))
"""What our Python may refuse to compile, and a newer one takes."""


def refusal_of(error: SyntaxError | ValueError) -> f.Unreadable:
    line, column = getattr(error, "lineno", None) or 1, getattr(error, "offset", None) or 1
    return f.Unreadable(getattr(error, "msg", str(error)), line, max(column, 1))


def compile_fault(text: str, tree: ast.Module) -> f.Unreadable | None:
    """What Python parses and still refuses, such as a repeated keyword. This uses the tree up."""
    for function in outlines.functions(tree) if len(text) > COMPILED_WHOLE else ():
        function.body = [ast.copy_location(ast.Pass(), function)]
    try:
        compile(tree, "", "exec", dont_inherit=True, optimize=0)
    except SyntaxError as error:
        return None if _ALLOWED_LATER.search(error.msg) else refusal_of(error)
    except RecursionError:
        pass
    return None
