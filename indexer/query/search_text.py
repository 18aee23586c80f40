"""Reads what a user typed into a search. The catalogue's `search.js` does the same in a browser."""

import re
from collections.abc import Collection
from typing import NamedTuple

FIELDS_ONLY = "field"
"""Before a colon, this limits a search to the names of fields and parameters."""

_QUOTES = "\"'`\u2018\u2019\u201c\u201d"
_PYTHON_FILE = re.compile(r"(?:[/\\]__init__)?\.py(?::\d+)*$")


class SearchText(NamedTuple):
    """A search, taken apart."""

    scope: str
    """A kind or `field`, if the text starts with one and a colon, as in `loss:focal`."""
    words: list[str]


def folded(text: str) -> str:
    """Return a text without what does not count in a search: case, `-` and `_`."""
    return text.lower().replace("_", "").replace("-", "")


def read_search(text: str, kinds: Collection[str]) -> SearchText:
    """Return the scope and the words of a search. Quotes, as around a name copied from code, are dropped."""
    text = text.lower().strip().lstrip(_QUOTES)
    scope, colon, rest = text.partition(":")
    if colon and scope in (FIELDS_ONLY, *map(str.lower, kinds)):
        text = rest
    else:
        scope = ""
    words = [word.strip(_QUOTES) for word in text.split()]
    return SearchText(scope, [word for word in words if folded(word)])


def readings(word: str) -> list[str]:
    """Return the ways to take a word, the most literal first.

    The path `src/zoo/saws.py:12` may also mean the module `src.zoo.saws`, or `zoo.saws`.
    """
    module = re.sub(r"[/\\]", ".", _PYTHON_FILE.sub("", word)).strip(".")
    if module == word:
        return [word]
    parts = module.split(".")
    # The last part alone, such as `model`, would be found everywhere.
    shorter = [".".join(parts[start:]) for start in range(1, len(parts) - 1)]
    return [reading for reading in (word, module, *shorter) if folded(reading)]
