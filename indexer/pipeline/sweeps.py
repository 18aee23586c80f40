"""Finds the outcome of an earlier `preflight` whose command differed only in values that played no part in it.

The cache gets positions and digests, and never a word of a command, which may be a token.
"""

import json
from collections.abc import Sequence

from indexer.launches.launch import TYPED
from indexer.launches.masks import kind_of_value, masked, value_in
from indexer.pipeline.outcomes import Outcome
from indexer.pipeline.request import Request
from indexer.pipeline.untouched import UntouchedOutcome
from indexer.plumbing.findings import Location
from indexer.source.commands.records import Word
from indexer.workspace.cache import Cache, digest

_MAX_MASKS = 16
"""So many of a project's latest sweeps are remembered."""


class Sweeps:
    """The kept outcomes that each serve many commands, until a file is touched."""

    def __init__(self, request: Request, untouched: UntouchedOutcome, cache: Cache) -> None:
        self._request = request
        self._untouched = untouched
        self._cache = cache
        self._key = digest(b"masks", ascii((request.roots, request.directory)).encode())

    def find(self) -> Outcome | None:
        for positions in self._masks():
            if outcome := self._of_masked(positions).find():
                return outcome
        return None

    def keep(self, outcome: Outcome, outcome_key: bytes) -> None:
        positions = list(outcome.unread_values)
        if positions:
            self._of_masked(positions).keep(outcome, outcome_key)
            masks = [positions, *(other for other in self._masks() if other != positions)]
            self._cache.put(self._key, json.dumps(masks[:_MAX_MASKS]).encode())

    def _masks(self) -> list[list[int]]:
        """Return, for each sweep, the positions of the words whose values vary. The latest comes first."""
        masks: list[list[int]] = json.loads(self._cache.get(self._key) or b"[]")
        return masks

    def _of_masked(self, positions: Sequence[int]) -> UntouchedOutcome:
        return self._untouched.for_command(masked(self._request.command, positions))


def unread_values(command: Sequence[str], unread: Sequence[Word], outcome: Outcome) -> tuple[int, ...]:
    """Return the positions of the words that could have another value of the same kind, with the same outcome.

    `unread` are the words, or the parts of words, in whose values the check took no interest.
    """
    if any(finding.file == TYPED for finding in outcome.findings):  # which may quote a value
        return ()
    reported: list[Location] = [doubt.place for doubt in outcome.doubts]
    for finding in outcome.findings:
        reported += finding.related
    last_reported = max((place.column for place in reported if place.file == TYPED), default=0)

    unread_by_column = {word.written.column: word.text for word in unread}
    positions = []
    column = 1
    for position, word in enumerate(command):
        value = value_in(word)
        is_unread = unread_by_column.get(column) in (word, value)
        # A value of another length would move what is reported after it.
        if is_unread and kind_of_value(value) and column >= last_reported:
            positions.append(position)
        column += len(word) + 1
    return tuple(positions)
