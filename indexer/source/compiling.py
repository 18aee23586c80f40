"""Asks Python's own compiler whether it takes a file. Nothing is run."""

import ast
import sys
import warnings

from indexer.source import facts, syntax

# What our Python may refuse to compile, and a newer one takes.
_ALLOWED_LATER = ["statically nested"]
if sys.version_info < (3, 11):
    _ALLOWED_LATER.append("asynchronous comprehension")


def refusal_of(error: SyntaxError | ValueError) -> facts.Unreadable:
    """Return what an error of Python's parser or compiler says, and where."""
    if isinstance(error, SyntaxError):
        return facts.Unreadable(error.msg, error.lineno or 1, max(error.offset or 1, 1))
    return facts.Unreadable(str(error))


def compiles(text: str) -> bool:
    """Tell whether Python takes an outline. If not, `compile_fault` says what is wrong with the file, if anything."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd escapes in the user's strings
            compile(text, "", "exec", dont_inherit=True, optimize=0)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def compile_fault(tree: ast.Module) -> facts.Unreadable | None:
    """Return a fault that Python parses and still refuses, such as a repeated keyword. This uses the tree up.

    Function bodies are left to a linter: to compile them would take as long as to parse them.
    """
    for function in syntax.outer_functions(tree):
        function.body = [ast.Pass(lineno=1, col_offset=0)]
    try:
        compile(tree, "", "exec", dont_inherit=True, optimize=0)
    except SyntaxError as error:
        if not any(words in error.msg for words in _ALLOWED_LATER):
            return refusal_of(error)
    except RecursionError:
        pass
    return None
