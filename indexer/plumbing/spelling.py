"""The one rule by which spelling may decide a finding: is this word a slip of the hand for that one?

Advice offers names that are further off, with `errors.near`. That may change a message, and never a verdict.
"""

from collections.abc import Iterable

_SHORTEST = 4
"""Most shorter words are one edit away from some other real word."""
_LONG = 12
"""From this length on, two edits still leave a word unmistakable."""


def is_misspelling(word: str, known: Iterable[str]) -> bool:
    """Tell whether a word is a slip of the hand for one of the known words."""
    return bool(intended(word, known))


def intended(word: str, known: Iterable[str]) -> list[str]:
    """Return the known words for which a word is a slip of the hand, nearest first.

    A slip is a change of case, and one letter added, dropped, replaced or swapped with the next; two in a long word.
    """
    distances = []
    for other in known:
        allowed = _edits_allowed(max(len(word), len(other)))
        if other != word and abs(len(word) - len(other)) <= allowed:
            edits = _edits(word.casefold(), other.casefold(), allowed)
            if edits <= allowed:
                distances.append((edits, other))
    return [other for _, other in sorted(set(distances))]


def _edits_allowed(length: int) -> int:
    if length < _SHORTEST:
        return 0
    return 1 if length < _LONG else 2


def _edits(first: str, second: str, limit: int) -> int:
    """Return how many edits turn one word into the other, or some number above the limit."""
    if first == second:
        return 0
    if limit == 0:
        return 1
    shared = 0
    while first[shared : shared + 1] == second[shared : shared + 1]:
        shared += 1
    first, second = first[shared:], second[shared:]
    remainders = [(first[1:], second), (first, second[1:]), (first[1:], second[1:])]
    if first[:2] == second[1::-1]:
        remainders.append((first[2:], second[2:]))
    return 1 + min(_edits(one, other, limit - 1) for one, other in remainders)
