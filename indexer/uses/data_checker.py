"""Checks the uses in YAML, JSON and TOML, which code may change between loading a config and building from it."""

from dataclasses import replace

from indexer.constructors.checker import Checker, Verdict
from indexer.constructors.uses import NO_REGISTRY, Certainty, Fault, Use, UseEvent
from indexer.lookups.queries import Evidence
from indexer.names.resolver import NameResolver
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.paths import relative
from indexer.uses.key_changes import SectionChanges


class DataChecker(Checker):
    """Makes a doubt of a fault that the project's code may mend on the way."""

    def __init__(self, resolver: NameResolver, changes: SectionChanges, home: str) -> None:
        """Paths in messages start from `home`."""
        super().__init__(resolver)
        self._resolver = resolver
        self._changes = changes
        self._home = home

    def _judge(self, use: Use) -> Verdict:
        verdict = super()._judge(use)
        events: list[UseEvent] = []
        for event in verdict.events:
            if isinstance(event, Use) and self._may_have_a_way_out(event):
                events.append(replace(event, certainty=Certainty.POSSIBLE))
            elif isinstance(event, Fault) and event.certainty is not Certainty.POSSIBLE:
                events.append(self._allowing_for_code(event, use))
            else:
                events.append(event)
        return replace(verdict, events=tuple(events))

    def _may_have_a_way_out(self, use: Use) -> bool:
        """Tell whether a name that a constructor asks for is not found, and its registry is not the only way."""
        if use.registry == NO_REGISTRY:
            return False
        all_lookups = self._resolver.lookup_search.lookups
        lookups = [lookup for lookup in all_lookups if lookup.registry_key.registry == use.registry]
        has_other_way = any(not lookup.is_sure or lookup.is_dealt_with(use.name) for lookup in lookups)
        never_raises = all(lookup.is_soft for lookup in lookups)
        return (has_other_way or never_raises) and self._resolver.find(use).verdict != "found"

    def _allowing_for_code(self, fault: Fault, use: Use) -> Fault | Doubt:
        key = fault.subject.rpartition(".")[2]
        if fault.rule == "unknown-key":
            if removal := self._changes.removal(key, use.place):
                return self._doubt(fault, f"the key {key!r}", removal)
        elif fault.rule == "missing-key":
            if addition := self._changes.addition(key, use.place):
                return self._doubt(fault, f"the missing key {key!r}", addition)
            fault = replace(fault, certainty=min(fault.certainty, Certainty.LIKELY))  # the command line may add it
        return replace(fault, cause=fault.cause or _cause_of(fault, use))

    def _doubt(self, fault: Fault, subject: str, code: Evidence) -> Doubt:
        where = f"{relative(code.path, self._home)}:{code.location().line}"
        return Doubt(Reason.CHANGED_BY_CODE, fault.place.location(), subject, where)


def _cause_of(fault: Fault, use: Use) -> str:
    """Return what the copies of one fault share. Such configs are copied more often than inherited."""
    shared = [use.registry, use.kind, fault.subject]
    if fault.rule == "unloaded-name":  # each script has its own import to add
        shared += use.program.imports[:1]
    return " ".join(shared)
