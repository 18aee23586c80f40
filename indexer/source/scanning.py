"""Finds the words of a function's body with one regular expression, at a tenth of the cost of walking its tree.

The words only choose which bodies are parsed, so there may be too many of them, but never too few.
"""

import functools
import keyword
import re
from collections.abc import Set
from typing import NamedTuple

_NAME_START = r"[^\0-@\[-^`{-\x7f]"
_DOTTED_NAME_PART = r"[^\0-\-/:-@\[-^`{-\x7f]"
"""Letters and the underscore; and those with digits and the dot. Outside strings, all that is not ASCII is a letter.

They are spelt as what they are not, since a class with `\\w` asks Unicode about each character, in twice the time.
"""
_BETWEEN_TOKENS = r"[\0-!$-&(-\-/:-@\[-^`{-\x7f]"
"""What is no part of a dotted name, and starts neither a string nor a comment."""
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
        (   \.? {_NAME_START} {_DOTTED_NAME_PART}*  # a dotted name, and right behind it
            (?: {_STRING}                           # a string, of which the name is the prefix,
              | (?: \[ | (?<=\.get) \( ) (?! {_CONSTANT_KEY} )  # or a lookup of what is no constant
            )?
        )
      | \# [^\n]*
      | {_STRING}
    )
    {_BETWEEN_TOKENS}*                              # what follows, so that no search starts at each space
    """,
    re.VERBOSE | re.DOTALL,
)
_FORMATTED_FIELD = re.compile(r"\{([^{}]*)")
_DOTTED_NAME = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_QUOTES = ("'", '"')
_ENDINGS = frozenset([*_QUOTES, "[", "(", ".", ""])
"""How a token ends that is more than a word. A comment and a plain string give an empty one."""
_KEYWORDS = frozenset(keyword.kwlist)
_NO_WORDS = {"", *_KEYWORDS} - {"import", "yield"}


class CodeScan(NamedTuple):
    """What a piece of code mentions."""

    names: Set[str]
    """Its words that have no dot, with `import` and `yield` if it has them."""
    dotted: Set[str]
    """Its other words."""
    looked_up: Set[str]
    """The names in which it looks up a key that is no constant, as in `MODELS[name]` or `MODELS.get(name)`."""


@functools.lru_cache(maxsize=4096)  # a body is scanned for the sketch, and at once again for the outline
def scan(code: str) -> CodeScan:
    """Return the words of some code, without those in its comments and plain strings."""
    tokens = set(_TOKEN.findall(code))
    names = set(filter(str.isidentifier, tokens))
    dotted = tokens - names
    looked_up = set()
    for token in [token for token in dotted if token[-1:] in _ENDINGS]:
        dotted.remove(token)
        if token.endswith(("[", ".get(")):
            looked_up.add(token.removesuffix("[").removesuffix(".get("))
        for word in _words_of_string(token) if token.endswith(_QUOTES) else [token.rstrip(".[(")]:
            (dotted if "." in word else names).add(word)
    names -= _NO_WORDS
    return CodeScan(names, dotted, looked_up)


def _words_of_string(token: str) -> list[str]:
    """Return the words of a string with the name before it: a keyword, or a prefix that may make it an f-string."""
    name = token.partition(token[-1])[0]
    if name in _KEYWORDS:
        return [name]
    if "f" not in name.lower():
        return []
    return _DOTTED_NAME.findall(" ".join(_FORMATTED_FIELD.findall(token)))
