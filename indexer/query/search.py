"""Ranks what matches a text. The catalogue's `search.js` does the same in a browser, and a test holds them together."""

import functools
import re
from collections.abc import Callable

from indexer.lock.index import Index
from indexer.plumbing.errors import ZooIndexError
from indexer.query.answers import Answer
from indexer.query.terms import DOC, Searchable, Term, searchables

_MAX_LENGTH = 200
_SHORTEST_TYPO = 4
_SNIPPET = 100

Match = tuple[int, Term]
"""A term, and what it costs: the less, the better."""


def search(index: Index, text: str) -> list[Answer]:
    """Whatever matches every word. A word that is nowhere may be one slip of the keyboard away."""
    words = _folded(text).split()
    if not words or len(text) > _MAX_LENGTH:
        raise ZooIndexError(f"give a word or a few to search for, of at most {_MAX_LENGTH} characters in all")
    items = searchables(index)
    patterns, columns = [], []
    for word in words:
        pattern = re.escape(word)
        column = _matches(items, pattern)
        if not any(column) and len(word) >= _SHORTEST_TYPO:
            pattern = _with_a_typo(word)
            column = _matches(items, pattern)
        patterns.append(pattern)
        columns.append(column)
    hits = []
    for item, *candidates in zip(items, *columns, strict=True):
        if all(candidates):
            costs = [cost for cost, _ in candidates]
            weakest = costs.index(max(costs))  # which is the one that needs explaining
            term = candidates[weakest][1]
            shown = _shown(term, patterns[weakest])
            hits.append((sum(costs), {"kind": item.kind, "name": item.name, "matched": term.matched, "text": shown}))
    return [hit for _, hit in sorted(hits, key=lambda pair: pair[0])]


def _folded(text: str) -> str:
    return text.lower().replace("_", "").replace("-", "")


def _with_a_typo(word: str) -> str:
    """A pattern for the word with one letter wrong, extra, missing, or swapped with the next."""
    forms = []
    for place in range(len(word)):
        before, letter, following, after = word[:place], word[place], word[place + 1 : place + 2], word[place + 2 :]
        forms.append(re.escape(before) + r"\S?" + re.escape(following + after))
        forms.append(re.escape(before) + r"\S" + re.escape(letter + following + after))
        forms.append(re.escape(before + following + letter + after))
    return "|".join(forms)


def _in_prose(pattern: str) -> Callable[[str], object]:
    """In prose a match must begin a word, or `vit` would find `activity`."""
    return re.compile(f"(?<![a-z0-9])(?:{pattern})").search


def _matches(items: list[Searchable], pattern: str) -> list[Match | None]:
    """The best of each item's terms."""
    in_name, in_prose = re.compile(pattern), _in_prose(pattern)

    @functools.cache
    def cost(term: Term) -> int | None:
        text = _folded(term.spelling)
        if term.cost == DOC:
            return DOC if in_prose(text) else None
        if not in_name.search(text):
            return None
        return term.cost + (0 if in_name.fullmatch(text) else 2 if in_name.match(text) else 4)

    def best(item: Searchable) -> Match | None:
        found = ((price, term) for term in item.terms if (price := cost(term)) is not None)
        return min(found, key=lambda match: match[0], default=None)

    return [best(item) for item in items]


def _shown(term: Term, pattern: str) -> str:
    """The text that matched, with the field that it belongs to."""
    text = term.spelling
    if term.matched == "doc":
        in_prose = _in_prose(pattern)
        text = next((line for line in text.split("\n") if in_prose(_folded(line))), text).strip()
        text = text if len(text) <= _SNIPPET else text[:_SNIPPET] + "..."
    if term.member.rpartition(".")[2] == text:
        return term.member
    return f"{term.member}: {text}" if term.member else text
