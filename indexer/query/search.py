"""Ranks what matches a text. The catalogue's `search.js` does the same in a browser, and a test holds them together."""

import functools
import re
from collections.abc import Callable
from typing import NamedTuple

from indexer.lock.index import Index
from indexer.plumbing.errors import ZooIndexError
from indexer.query.answers import Answer
from indexer.query.terms import DOC, Searchable, Term, searchables

_MAX_LENGTH = 200
_SHORTEST_TYPO = 4
"""A shorter word with one letter changed would match nearly anything."""
_SNIPPET = 100
_COST_OF_PREFIX = 2
_COST_OF_INNER_PART = 4


class _TermMatch(NamedTuple):
    cost: int
    """The less, the better."""
    term: Term
    pattern: str


def search(index: Index, text: str) -> list[Answer]:
    """Return whatever matches every word, best first. A word that is nowhere may be one slip of the keyboard away."""
    words = [word for word in text.lower().split() if folded(word)]
    if not words or len(text) > _MAX_LENGTH:
        raise ZooIndexError(f"give a word or a few to search for, of at most {_MAX_LENGTH} characters in all")
    items = searchables(index)
    matches_of_each_word = [_matches_of_word(items, word) for word in words]
    ranked = []
    for item, *matches in zip(items, *matches_of_each_word, strict=True):
        if all(matches):
            weakest = max(matches, key=lambda match: match.cost)  # which is the one that needs explaining
            hit = {"kind": item.kind, "name": item.name, "matched": weakest.term.matched, "text": _shown(weakest)}
            ranked.append((sum(match.cost for match in matches), hit))
    ranked.sort(key=lambda pair: pair[0])
    return [hit for _, hit in ranked]


def _matches_of_word(items: list[Searchable], word: str) -> list[_TermMatch | None]:
    # `grouped-query` is also found where a text has it as two words.
    parts = filter(None, re.split("[-_]", word))
    matches = _best_matches(items, r"\s*".join(map(re.escape, parts)))
    if not any(matches) and len(folded(word)) >= _SHORTEST_TYPO:
        return _best_matches(items, _with_a_typo(folded(word)))
    return matches


def folded(text: str) -> str:
    """Return a text without what does not count in a search: case, `-` and `_`."""
    return text.lower().replace("_", "").replace("-", "")


def _with_a_typo(word: str) -> str:
    """Return a pattern for the word with one letter wrong, extra, missing, or swapped with the next."""
    forms = []
    for position, letter in enumerate(word):
        before = re.escape(word[:position])
        following = re.escape(word[position + 1 : position + 2])
        after = re.escape(word[position + 2 :])
        forms.append(before + r"\S?" + following + after)
        forms.append(before + r"\S" + re.escape(letter) + following + after)
        forms.append(before + following + re.escape(letter) + after)
    return "|".join(forms)


def _search_in_prose(pattern: str) -> Callable[[str], object]:
    """Return a test of a text. A match must begin a word, or `vit` would find `activity`."""
    find = re.compile(f"(?<![a-z0-9])(?:{pattern})").search
    # `grouped-query` is one word, and also two.
    return lambda text: find(folded(text)) or find(text.lower().replace("_", " ").replace("-", " "))


def _best_matches(items: list[Searchable], pattern: str) -> list[_TermMatch | None]:
    """Return, for each item, the best of its terms that a pattern matches."""
    in_name = re.compile(pattern)
    search_in_prose = _search_in_prose(pattern)

    @functools.cache  # many items share the terms of one config
    def match_of(term: Term) -> _TermMatch | None:
        if term.cost == DOC:
            return _TermMatch(DOC, term, pattern) if search_in_prose(term.spelling) else None
        text = folded(term.spelling)
        if not in_name.search(text):
            return None
        if in_name.fullmatch(text):
            return _TermMatch(term.cost, term, pattern)
        if in_name.match(text):
            return _TermMatch(term.cost + _COST_OF_PREFIX, term, pattern)
        return _TermMatch(term.cost + _COST_OF_INNER_PART, term, pattern)

    best = []
    for item in items:
        matches = filter(None, map(match_of, item.terms))
        best.append(min(matches, key=lambda match: match.cost, default=None))
    return best


def _shown(match: _TermMatch) -> str:
    """Return the text that matched, with the field that it belongs to."""
    term = match.term
    text = term.spelling
    if term.matched == "doc":
        search_in_prose = _search_in_prose(match.pattern)
        text = next((line for line in text.split("\n") if search_in_prose(line)), text).strip()
        if len(text) > _SNIPPET:
            text = text[:_SNIPPET] + "..."
    if term.member.rpartition(".")[2] == text:
        return term.member
    if term.member:
        return f"{term.member}: {text}"
    return text
