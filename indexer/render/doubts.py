"""Doubts as one line of text."""

from collections import Counter
from collections.abc import Sequence

from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.errors import count

_MOST_CAUSES = 3
"""How many packages, folders or registries the line names for one reason."""
_MANY = {
    Reason.NOT_INSTALLED: "{places}, for lack of {causes}",
    Reason.NO_ENVIRONMENT: "{places}, as no environment was found to read {causes} from",
    Reason.FILE_SKIPPED: "{files} that could not be read",
    Reason.OUTSIDE_ROOTS: "{causes}, outside the roots",
    Reason.AMONG_TESTS: "the test configs in {causes}",
    Reason.NOT_HERE: "{places}, as {causes} could not be found",
    Reason.NOT_INDEXED: "{places}, as no class was found for the section {causes}",
    Reason.OPEN_REGISTRY: "{places}, as {causes} may hold more names than the source shows",
    Reason.CHANGED_BY_CODE: "{places} that code may change first",
    Reason.SOME_OPTIONS: "{places} that fail only with some options",
    Reason.PAST_LIMIT: "{places} past a limit",
}
"""The words for several doubts of one reason."""
_MANY_OTHERWISE = "{places} that depend on what happens at run time"


def summarise(doubts: Sequence[Doubt]) -> str:
    """Return a line such as "not checked: 12 places, for lack of mmcv (install it, ...)"."""
    clauses = []
    for reason in Reason:
        of_reason = [doubt for doubt in doubts if doubt.reason is reason]
        if of_reason:
            remedy = f" ({reason.remedy})" if reason.remedy else ""
            clauses.append(_what(reason, of_reason) + remedy)
    return f"not checked: {'; '.join(clauses)}"


def _what(reason: Reason, doubts: Sequence[Doubt]) -> str:
    first = doubts[0]
    if len(doubts) == 1 and reason not in (Reason.OUTSIDE_ROOTS, Reason.AMONG_TESTS, Reason.NOT_INDEXED):
        return f"{first.subject}, as {first.explanation}"
    causes = [cause for cause, _ in Counter(doubt.cause for doubt in doubts).most_common()]
    named = ", ".join(causes[:_MOST_CAUSES])
    if len(causes) > _MOST_CAUSES:
        named += f" and {len(causes) - _MOST_CAUSES} more"
    if len(causes) > 1 and reason is Reason.NOT_HERE:  # whose causes are phrases, and read badly in a list
        named = "what they name"
    places = count(len(doubts), "place")
    files = count(len({doubt.place.file for doubt in doubts}), "file")
    return _MANY.get(reason, _MANY_OTHERWISE).format(places=places, files=files, causes=named)
