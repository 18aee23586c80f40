"""Finds the words of a function's body with one regular expression, at a tenth of the cost of walking its tree.

The words only choose which bodies are parsed, so there may be too many of them, but never too few.
"""

import functools
import keyword
import re
from collections.abc import Set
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
        (   \.? [^\W\d] [\w.]*                      # a dotted name, and right behind it
            (?: {_STRING}                           # a string, of which the name is the prefix,
              | (?: \[ | (?<=\.get) \( ) (?! {_CONSTANT_KEY} )  # or a lookup of what is no constant
            )?
        )
      | \# [^\n]*
      | {_STRING}
    )
    [^\w\#'".]*                                     # what follows, so that no search starts at each space
    """,
    re.VERBOSE | re.DOTALL,
)
_FORMATTED_FIELD = re.compile(r"\{([^{}]*)")
_DOTTED_NAME = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_QUOTES = ("'", '"')
_KEYWORDS = frozenset(keyword.kwlist)
_NO_WORDS = {"", *_KEYWORDS} - {"import", "yield"}


class CodeScan(NamedTuple):
    """What a piece of code mentions."""

    words: Set[str]
    """Its dotted names, and `import` and `yield` if it has them."""
    looked_up: Set[str]
    """The names in which it looks up a key that is no constant, as in `MODELS[name]` or `MODELS.get(name)`."""


@functools.lru_cache(maxsize=4096)  # a body is scanned for the sketch, and at once again for the outline
def scan(code: str) -> CodeScan:
    """Return the words of some code, without those in its comments and plain strings."""
    tokens = set(_TOKEN.findall(code))
    words = set()
    looked_up = set()
    for token in tokens:
        last = token[-1:]
        if last == "[":
            looked_up.add(token[:-1])
        elif last in _QUOTES:
            words.update(_words_of_string(token))
            continue
        elif token.endswith(".get("):
            looked_up.add(token.removesuffix(".get("))
        words.add(token.rstrip(".[("))
    return CodeScan(words - _NO_WORDS, looked_up)


def _words_of_string(token: str) -> list[str]:
    """Return the words of a string with the name before it: a keyword, or a prefix that may make it an f-string."""
    name = token.partition(token[-1])[0]
    if name in _KEYWORDS:
        return [name]
    if "f" not in name.lower():
        return []
    return _DOTTED_NAME.findall(" ".join(_FORMATTED_FIELD.findall(token)))
