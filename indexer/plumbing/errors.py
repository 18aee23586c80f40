"""The error that a user can act on, and the wording that such errors share."""

from collections.abc import Iterable


class ZooIndexError(Exception):
    """The job could not be done. The message names the cause and what to do about it."""


def near(name: str, choices: Iterable[str], cutoff: float = 0.6) -> list[str]:
    """Up to three choices that `name` may be a misspelling of, best first."""
    import difflib

    by_folded = {choice.lower(): choice for choice in sorted(choices)}
    return [by_folded[match] for match in difflib.get_close_matches(name.lower()[:200], by_folded, 3, cutoff)]


def did_you_mean(name: str, choices: Iterable[str], cutoff: float = 0.6) -> str:
    """A question that offers the near names, or nothing if there are none."""
    matches = near(name, choices, cutoff)
    return f"did you mean {' or '.join(map(repr, matches))}?" if matches else ""


def sentence(*clauses: str) -> str:
    return "; ".join(clause for clause in clauses if clause)


def count(number: int, noun: str) -> str:
    if number == 1 or (noun.endswith("s") and not noun.endswith("ss")):
        return f"{number} {noun}"
    return f"{number} {noun}{'es' if noun.endswith('ss') else 's'}"
