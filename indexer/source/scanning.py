"""Finds the words of a function's body with one regular expression, at a tenth of the cost of walking its tree.

The words only choose which bodies are parsed, so there may be too many of them, but never too few.
"""

import functools
import keyword
import re
from typing import NamedTuple

_STRING = r"""
      \"\"\" [^"\\]* (?: (?: \\. | "(?!"") ) [^"\\]* )* \"\"\"
    | '''    [^'\\]* (?: (?: \\. | '(?!'') ) [^'\\]* )* '''
    | " [^"\\\n]* (?: \\. [^"\\\n]* )* "
    | ' [^'\\\n]* (?: \\. [^'\\\n]* )* '
"""
_CONSTANT_KEY = r"""(?: "[^"\n]*" | '[^'\n]*' | -?\d+ | : ) (?: [,)] | \] (?! [\[.] ) )"""
_TOKEN = re.compile(
    rf"""
    (?:
        ( \.? [^\W\d] [\w.]* )                      # a dotted name, and right behind it
        (?: ({_STRING})                             # a string, of which the name is the prefix,
          | ([\[(]) (?! {_CONSTANT_KEY} )           # or a bracket that opens on no constant
        )?
      | \# [^\n]*
      | {_STRING}
    )
    [^\w\#'".]*                                     # what follows, so that no search starts at each space
    """,
    re.VERBOSE | re.DOTALL,
)
_FORMATTED_FIELD = re.compile(r"\{([^{}]*)")
_DOTTED_NAME = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_KEYWORDS = frozenset(keyword.kwlist)
_NO_WORDS = {"", *_KEYWORDS} - {"import", "yield"}


class CodeScan(NamedTuple):
    """What a piece of code mentions."""

    words: frozenset[str]
    """Its dotted names, and `import` and `yield` if it has them."""
    looked_up: frozenset[str]
    """The names in which it looks up a key that is no constant, as in `MODELS[name]` or `MODELS.get(name)`."""


@functools.lru_cache(maxsize=4096)  # a body is scanned for the sketch, and at once again for the outline
def scan(code: str) -> CodeScan:
    """Return the words of some code, without those in its comments and plain strings."""
    words = set()
    looked_up = set()
    for name, string, bracket in set(_TOKEN.findall(code)):
        if not string or name in _KEYWORDS:
            words.add(name.rstrip("."))
        elif "f" in name.lower():
            words.update(_DOTTED_NAME.findall(" ".join(_FORMATTED_FIELD.findall(string))))
        if bracket == "[":
            looked_up.add(name)
        elif bracket and name.endswith(".get"):
            looked_up.add(name.removesuffix(".get"))
    return CodeScan(frozenset(words - _NO_WORDS), frozenset(looked_up))
