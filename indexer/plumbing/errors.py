"""The error that a user can act on, and the wording that such errors share."""

from collections.abc import Iterable


class ZooIndexError(Exception):
    """The job could not be done. The message names the cause and what to do about it."""


# Cut-offs for advice. Each is the share of their letters that two names must have in common, as `difflib` counts it.
CLOSE = 0.7
"""For most keys, names and files. The default of 0.6 would offer `depth` for `width`."""
VERY_CLOSE = 0.9
"""For long names, such as dotted paths, which share most of their letters even when they are unrelated."""

_MAX_SUGGESTIONS = 3
_MAX_COMPARED = 200
"""Characters of a name. Comparing takes time in proportion to the square of the length."""


def near(name: str, choices: Iterable[str], cutoff: float = 0.6) -> list[str]:
    """Return up to three choices that `name` may be a misspelling of, best first."""
    import difflib  # which is slow to import, and needed only when something is wrong

    by_folded = {choice.lower(): choice for choice in sorted(choices)}
    matches = difflib.get_close_matches(name.lower()[:_MAX_COMPARED], by_folded, _MAX_SUGGESTIONS, cutoff)
    return [by_folded[match] for match in matches]


def did_you_mean(name: str, choices: Iterable[str], cutoff: float = 0.6) -> str:
    """Return a question that offers the near names, or nothing if there are none."""
    matches = near(name, choices, cutoff)
    return f"did you mean {' or '.join(map(repr, matches))}?" if matches else ""


def sentence(*clauses: str) -> str:
    """Return the clauses that are not empty, joined as our messages join them."""
    return "; ".join(clause for clause in clauses if clause)


def count(number: int, noun: str) -> str:
    """Return "1 model", "2 models" or "2 losses". A noun that is plural already, as some kinds are, stays so."""
    if number == 1:
        return f"1 {noun}"
    if noun.endswith("ss"):
        return f"{number} {noun}es"
    return f"{number} {noun.removesuffix('s')}s"
