"""Ranks what matches a text. The catalogue's `search.js` does the same in a browser, and a test holds them together."""

import functools
import re
from collections.abc import Callable
from typing import NamedTuple

from indexer.lock.index import Index
from indexer.plumbing.errors import ZooIndexError
from indexer.query.answers import Answer
from indexer.query.search_text import FIELDS_ONLY, folded, read_search, readings
from indexer.query.terms import DOC, Searchable, Term, searchables

_MAX_LENGTH = 200
_SHORTEST_TYPO = 4
"""A shorter word with one letter changed would match nearly anything."""
_SNIPPET = 100
_COST_OF_PREFIX = 2
_COST_OF_INNER_PART = 4
_WORD_OF_A_NAME = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

_CostOfTerm = Callable[[Term], int | None]
"""Gives None for a term that does not match."""


class _TermMatch(NamedTuple):
    cost: int
    """The less, the better."""
    term: Term
    pattern: str


def search(index: Index, text: str) -> list[Answer]:
    """Return whatever matches every word, best first.

    If a word is nowhere, the names that are one slip of the keyboard away are tried. Such hits have `guess` set.
    """
    items = searchables(index)
    scope, words = read_search(text, {item.kind for item in items})
    if not (words or scope) or len(text) > _MAX_LENGTH:
        raise ZooIndexError(f"give a word or a few to search for, of at most {_MAX_LENGTH} characters in all")
    items = _in_scope(items, scope)

    is_guess = False
    matches_of_each_word = []
    for word in words or [""]:
        matches = _matches_of_word(items, word)
        if not any(matches) and len(folded(word)) >= _SHORTEST_TYPO:
            matches = _best_matches(items, _with_a_typo(folded(word)), _cost_of_guess)
            is_guess = True
        matches_of_each_word.append(matches)

    ranked = []
    for item, *found in zip(items, *matches_of_each_word, strict=True):
        if all(found):
            weakest = max(found, key=lambda match: match.cost)  # which is the one that needs explaining
            hit: Answer = {"kind": item.kind, "name": item.name, "matched": weakest.term.matched}
            hit["text"] = _shown(weakest)
            if is_guess:
                hit["guess"] = True
            ranked.append((sum(match.cost for match in found), hit))
    ranked.sort(key=lambda pair: pair[0])
    return [hit for _, hit in ranked]


def _in_scope(items: list[Searchable], scope: str) -> list[Searchable]:
    if scope != FIELDS_ONLY:
        return [item for item in items if scope in ("", item.kind.lower())]
    narrowed = []
    for item in items:
        terms = [term for term in item.terms if term.matched in ("field", "parameter")]
        narrowed.append(item._replace(terms=terms))
    return narrowed


def _matches_of_word(items: list[Searchable], word: str) -> list[_TermMatch | None]:
    """Return each item's best match for a word, under the first reading of the word that anything matches."""
    for reading in readings(word):
        # `grouped-query` is also found where a text has it as two words.
        parts = filter(None, re.split("[-_]", reading))
        matches = _best_matches(items, r"\s*".join(map(re.escape, parts)), _cost_of_match)
        if any(matches):
            return matches
    return [None] * len(items)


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


def _cost_of_match(pattern: str) -> _CostOfTerm:
    """Return the cost function of a pattern that may match any part of a name, or the start of a word in prose."""
    in_name = re.compile(pattern)
    search_in_prose = _search_in_prose(pattern)

    def cost_of(term: Term) -> int | None:
        if term.cost == DOC:
            return DOC if search_in_prose(term.spelling) else None
        text = folded(term.spelling)
        if not in_name.search(text):
            return None
        if in_name.fullmatch(text):
            return term.cost
        return term.cost + (_COST_OF_PREFIX if in_name.match(text) else _COST_OF_INNER_PART)

    return cost_of


def _cost_of_guess(pattern: str) -> _CostOfTerm:
    """Return the cost function of a pattern that must match a whole name, or a whole word of one.

    Anything looser finds junk: `qwen` is one letter from a part of `sequence`, and from `when` in prose.
    """
    is_match = re.compile(pattern).fullmatch

    def cost_of(term: Term) -> int | None:
        if term.cost == DOC:
            return None
        if is_match(folded(term.spelling)):
            return term.cost
        if any(is_match(word.lower()) for word in _WORD_OF_A_NAME.findall(term.spelling)):
            return term.cost + _COST_OF_INNER_PART
        return None

    return cost_of


def _best_matches(
    items: list[Searchable], pattern: str, make_cost: Callable[[str], _CostOfTerm]
) -> list[_TermMatch | None]:
    """Return, for each item, the best of its terms that a pattern matches."""
    cost_of = make_cost(pattern)

    @functools.cache  # many items share the terms of one config
    def match_of(term: Term) -> _TermMatch | None:
        cost = cost_of(term)
        return None if cost is None else _TermMatch(cost, term, pattern)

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
