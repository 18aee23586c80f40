"""Checks the uses in YAML, JSON and TOML, which code may change between loading a config and building from it."""

from collections.abc import Iterable
from dataclasses import replace

from indexer.constructors.checker import Checker, Review, Verdict
from indexer.constructors.uses import NO_REGISTRY, Certainty, Fault, Use, UseEvent
from indexer.names.dotted import NOT_HERE
from indexer.names.resolver import NameResolver
from indexer.plumbing.doubts import Doubt


class DataChecker(Checker):
    """Allows for what code may do to a config between loading it and building from it."""

    def __init__(self, plain: NameResolver) -> None:
        super().__init__(plain)
        self._plain = plain

    def judge(self, use: Use) -> Verdict:
        verdict = super().judge(use)
        return replace(verdict, events=tuple(map(self._allowing_for_code, verdict.events)))

    def _allowing_for_code(self, event: UseEvent) -> UseEvent:
        if isinstance(event, Doubt):
            return event
        return replace(event, certainty=min(event.certainty, self._ceiling(event)))

    def review(self, events: Iterable[UseEvent]) -> Review:
        """Such configs are copied more often than inherited, and a fault with them."""
        review = super().review(events)
        faults = [replace(fault, cause=fault.problem.rpartition(": ")[2]) for fault in review.faults]
        return Review(faults, review.doubts)

    def _ceiling(self, event: Use | Fault) -> Certainty:
        unseen = self._plain.unseen
        if isinstance(event, Use):
            lookups = [it for it in self._plain.lookup_search.lookups if it.registry_key.registry == event.registry]
            has_other_way = any(not it.is_sure or event.name in it.exceptions for it in lookups)
            is_sure = event.registry == NO_REGISTRY or not (has_other_way or all(it.is_soft for it in lookups))
            return Certainty.SURE if is_sure or self._plain.find(event).verdict == "found" else Certainty.POSSIBLE
        if event.problem.endswith(NOT_HERE):
            return Certainty.LIKELY
        key = event.subject.rpartition(".")[2]
        if event.rule == "unknown-key":
            return Certainty.POSSIBLE if unseen.takes_out(key) else Certainty.SURE
        if event.rule == "missing-key":  # the command line may add it
            return Certainty.POSSIBLE if unseen.puts_in(key) else Certainty.LIKELY
        return Certainty.SURE
