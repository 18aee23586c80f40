"""Tries a rename out: analyses the tree with the edited files in memory, and compares it with the tree as it is.

The same names must be registered, but for the one. `check` must have nothing new to say, and nothing may still ask for
the old name. And the places that mean the new name must be just those that were edited: none cut off, none captured.
"""

import os
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from indexer.checks import baseline
from indexer.checks.run import run_rules
from indexer.checks.uses import check_uses
from indexer.configs.formats import point
from indexer.configs.tree import ConfigError, Place
from indexer.constructors.uses import ANY_REGISTRY
from indexer.explain.names import Sources
from indexer.pipeline.configs import open_uses
from indexer.pipeline.inputs import Inputs
from indexer.pipeline.reading import read_zoo
from indexer.plumbing.findings import Finding, with_severities
from indexer.plumbing.paths import absolute
from indexer.refactor.records import Unfollowed
from indexer.refactor.references import References, find_references
from indexer.refactor.texts import Edit, places_after
from indexer.refactor.writing import FileChange
from indexer.registries.ledger import Entry
from indexer.workspace.cache import Cache
from indexer.workspace.contents import Contents
from indexer.zoo.assemble import Zoo

_REVIVED = "the baseline accepts that only under the old name, so run `check --write-baseline` after a forced rename"


def rehearse(
    sources: Sources,
    references: References,
    edits: Mapping[str, list[Edit]],
    changes: Mapping[str, FileChange],
    new: str,
) -> list[Unfollowed]:
    """Return what the edits would break. An edit moves no line, so lines are the same before and after."""
    with _edited(sources, changes) as edited:
        comparison = _BeforeAndAfter(sources, edited, references, new)
        findings = list(comparison.new_findings())  # first, as searching runs more modules than `check` would
        all_edits = [edit for of_file in edits.values() for edit in of_file]
        return [
            *comparison.other_registrations(),
            *findings,
            *comparison.uses_left_behind(),
            *comparison.other_references(all_edits),
            *comparison.lost_folder(),
        ]


@contextmanager
def _edited(sources: Sources, changes: Mapping[str, FileChange]) -> Iterator[Sources]:
    library = sources.zoo.machine.library
    texts = {}
    for path in (*library.tree.contents, *sources.uses.paths):
        try:
            data = sources.uses.read(path)  # which has an editor's unsaved text
        except ConfigError:
            continue
        if data is not None and path not in library.tree.problems:
            texts[path] = data
    texts |= {path: change.after for path, change in changes.items()}

    contents = {path: texts.get(path, library.tree.contents.as_saved(path)) for path in library.tree.contents}
    tree = replace(library.tree, contents=Contents(contents))
    request = sources.request
    with read_zoo(request, tree, Cache(enabled=request.cache), earlier=library) as zoo:
        yield Sources(request, zoo, open_uses(request, zoo, Inputs(tree, texts)))


class _BeforeAndAfter:
    def __init__(self, before: Sources, after: Sources, references: References, new: str) -> None:
        self._before = before
        self._after = after
        self._references = references
        self._new = new

    def other_registrations(self) -> Iterator[Unfollowed]:
        expected = {}
        for entry in _registered(self._before.zoo):
            name = self._new if entry in self._references.renamed.entries else entry.name
            expected[entry.registry, entry.kind, name] = entry
        actual = {entry.key: entry for entry in _registered(self._after.zoo)}
        for key in sorted(expected.keys() - actual.keys()):
            entry = expected[key]
            effect = "would be lost" if key == entry.key else "would not get the new name"
            yield Unfollowed(_place_of(self._before.zoo, entry), f"{entry.label} {effect}")
        for key in sorted(actual.keys() - expected.keys()):
            yield Unfollowed(_place_of(self._after.zoo, actual[key]), f"{actual[key].label} would be registered too")

    def new_findings(self) -> Iterator[Unfollowed]:
        findings = _unaccepted(self._after, _findings(self._after))
        if not findings:
            return
        known = Counter(map(_position_of, _unaccepted(self._before, self._findings_before)))
        accepted = Counter(map(_position_of, self._findings_before)) - known
        for finding in findings:
            position = _position_of(finding)
            known[position] -= 1
            if known[position] >= 0:
                continue
            reason = f"`check` would say: {finding.problem}"
            if accepted[position] + known[position] >= 0:
                reason += f"; {_REVIVED}"
            yield Unfollowed(point(finding.file, finding.line, finding.column), reason)

    @cached_property
    def _findings_before(self) -> list[Finding]:
        return _findings(self._before)

    def uses_left_behind(self) -> Iterator[Unfollowed]:
        """Yield the uses that still ask for the old name. `check` is silent on one that is computed, or unsure."""
        uses = self._after.uses
        entries = self._references.renamed.entries
        old = entries[0].name
        registries = {ANY_REGISTRY, *(entry.registry for entry in entries)}
        spellings = self._references.spellings
        spelt = {(path, spelling.place.line) for path in spellings.files for spelling in spellings.in_file(path)}
        seen: set[Hashable] = set()
        for path in uses.paths:
            for verdict in uses.verdicts(path, seen, (old,)):
                use, answer = verdict.use, verdict.answer
                # A name that is spelt out and gets an open answer has been judged with the other spellings.
                is_spelt = use.place is not None and (use.place.file, use.place.line) in spelt
                is_lost = answer.verdict == "unknown" or (answer.verdict == "open" and not is_spelt)
                if is_lost and use.registry in registries and use.name.rpartition(".")[2] == old:
                    section = use.arguments.place if use.arguments is not None else None
                    yield Unfollowed(use.place or section or Place(path), f"it would still ask for {old!r}")

    def other_references(self, edits: list[Edit]) -> Iterator[Unfollowed]:
        entry = self._renamed_entry()
        if entry is None:
            return
        found = {reference.place for reference in find_references(self._after, entry).found}
        moved = places_after(edits)
        meant = {reference.place for reference in self._references.found}
        for old_place, new_place in moved.items():
            if old_place in meant and new_place not in found:
                yield Unfollowed(old_place, f"{self._new!r} would not mean it here")
        for place in sorted(found.difference(moved.values())):
            # A name that was already changed by hand is mended by the rename, and not captured.
            if not any((finding.file, finding.line) == (place.file, place.line) for finding in self._findings_before):
                yield Unfollowed(place, f"this {self._new!r} means something else, and would come to mean it")

    def lost_folder(self) -> Iterator[Unfollowed]:
        """Some zoos find a model's folder by its name. Its code stays where it is, and so still runs."""
        old = self._references.renamed.entries[0]
        entry = self._renamed_entry()
        folder = self._before.zoo.entries[old].run_path
        if entry and folder and not self._after.zoo.entries[entry].run_path:
            reason = "the zoo finds this folder by the name, so move it too"
            yield Unfollowed(Place(absolute(folder, self._before.zoo.base)), reason, is_obstacle=False)

    def _renamed_entry(self) -> Entry | None:
        old = self._references.renamed.entries[0]
        namesakes = [entry for entry in self._after.zoo.entries if entry.key == (old.registry, old.kind, self._new)]
        return next((entry for entry in namesakes if entry.site.path == old.site.path), None)


def _findings(sources: Sources) -> list[Finding]:
    """Return the errors and warnings of `check`, whether or not a baseline accepts them."""
    results = run_rules(sources.zoo).findings + check_uses(sources.uses, sources.uses.paths).findings
    findings = with_severities(results, sources.request.settings.severity)
    return [finding for finding in findings if finding.severity != "note"]


def _unaccepted(sources: Sources, findings: list[Finding]) -> list[Finding]:
    """Return what the baseline does not hold. It knows a finding by the name, so a rename can revive one."""
    path = sources.request.baseline
    return baseline.subtract(path, findings) if path and os.path.exists(path) else findings


def _position_of(finding: Finding) -> tuple[str, str, str, int]:
    """Return what a finding keeps through a rename, which may change its words and its column."""
    return finding.rule, finding.severity, finding.file, finding.line


def _registered(zoo: Zoo) -> list[Entry]:
    return [entry for entry in zoo.entries if not entry.missing]


def _place_of(zoo: Zoo, entry: Entry) -> Place:
    location = zoo.location(entry.site)
    return point(location.file, location.line, location.column)
