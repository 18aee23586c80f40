"""Allows for the keys that a config may get from something that we have not read, as by `include: common.yaml`."""

from dataclasses import replace

from indexer.constructors.checker import Checker
from indexer.constructors.uses import Certainty, Fault, Use
from indexer.plumbing.doubts import Doubt, Reason


def with_open_keys(use: Use) -> Use:
    """Return the same use, for a section that may have more keys than are written."""
    if use.arguments is None:
        return use
    keywords = use.arguments.copy()
    keywords.is_open = True
    return replace(use, arguments=keywords)


def doubts_about_missing_keys(checker: Checker, use: Use) -> list[Doubt]:
    """Return one doubt if a section lacks a key as it is written, which `with_open_keys` would let pass."""
    if use.arguments is None or use.place is None or use.certainty is Certainty.POSSIBLE:
        return []
    for event in checker.judge(use).events:
        if isinstance(event, Fault) and event.rule == "missing-key" and event.certainty is not Certainty.POSSIBLE:
            subject = f"whether {str(use.name)!r} gets all that it needs"
            return [Doubt(Reason.NOT_FOLLOWED, use.place.location(), subject, "what its config includes")]
    return []
