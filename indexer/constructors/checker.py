"""The one checker of uses: is the name there, does the constructor take the keys, and so on for the parts it builds."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import field, replace

from indexer.configs.tree import ConfigTable, Imported, Place, children
from indexer.constructors import fingerprints
from indexer.constructors.binding import Offer
from indexer.constructors.catalogue import Catalogue
from indexer.constructors.code import Function
from indexer.constructors.construction import Construction
from indexer.constructors.uses import ANY_REGISTRY, NO_REGISTRY, Answer, Certainty, Fault, Use, UseEvent
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.doubts import Doubt, Reason

_MAX_DEPTH = 40
"""How deep components may lie inside components. A constructor can build ever larger ones."""
_MAX_SHAPES = 20_000
"""How many sound shapes a language server keeps between edits."""


@dataclass(frozen=True, eq=False)
class Verdict:
    """What one use comes to."""

    use: Use
    answer: Answer
    events: tuple[UseEvent, ...]
    """Its own faults and doubts, and the uses that its constructor makes in turn."""
    offers: Mapping[str, Offer]
    """The parameters that its keys can set, in the order that `**kwargs` reach them."""
    walked: Collection[Function] = ()
    """The functions that were followed to reach it."""


@dataclass(frozen=True)
class Review:
    """What some uses come to, along with all that they build."""

    faults: list[Fault] = field(default_factory=list)
    """Those that are at least likely."""
    doubts: list[Doubt] = field(default_factory=list)

    def add(self, other: Review) -> None:
        self.faults.extend(other.faults)
        self.doubts.extend(other.doubts)


class Checker:
    """Checks uses against a catalogue.

    It remembers which shapes of use are sound, so what configs share is followed once, and later only what is edited.
    """

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._sound_shapes: dict[Hashable, fingerprints.DoubtsOfShape] = {}
        """The doubts of each shape without a fault."""
        self._sound_uses: dict[Use, list[Doubt]] = {}
        """The outermost uses without a fault. Configs get the very same ones from a shared base."""

    def forget_events(self) -> None:
        """Let go of the uses that were found sound, which after an edit may never come again. Their shapes will."""
        self._sound_uses.clear()
        if len(self._sound_shapes) > _MAX_SHAPES:
            self._sound_shapes.clear()

    def judge(self, use: Use) -> Verdict:
        """Return the verdict on one use, on the assumption that running gets to it."""
        verdict = self._judge(use)
        self.catalogue.code.note_read(verdict.walked)
        return verdict

    def _judge(self, use: Use) -> Verdict:
        answer = Answer("found", use.target, name=use.name) if use.target else self.catalogue.find(use)
        events = _events_of_name(use, answer)
        if use.arguments is None:
            return Verdict(use, answer, tuple(events), {})
        construction = Construction(self.catalogue, use)
        if not construction.follow(answer.target):
            events += self.catalogue.unfollowed([*use.positional, *use.arguments.values()], use.program)
        is_named_directly = use.registry == NO_REGISTRY and answer.verdict == "found"
        were_keys_judged = bool(construction.offers or construction.events)
        has_written_keys = not use.arguments.places.keys().isdisjoint(use.arguments)
        if is_named_directly and use.place and has_written_keys and not were_keys_judged:
            subject = f"what {use.name} is given"
            events.append(Doubt(Reason.NOT_FOLLOWED, use.place.location(), subject, "its signature"))
        if construction.was_cut_short and use.place:
            subject = f"the rest of what {use.name!r} builds"
            events.append(Doubt(Reason.NOT_FOLLOWED, use.place.location(), subject, "so long a constructor"))
        events += [*construction.events, *construction.doubts]
        return Verdict(use, answer, tuple(events), construction.offers, construction.walked)

    def faults(self, events: Iterable[UseEvent]) -> list[Fault]:
        return self.review(events).faults

    def review(self, events: Iterable[UseEvent]) -> Review:
        """Return the faults and the doubts among some events, and those of all that their uses lead to."""
        return self._review_all(events, depth=0)

    def _review_all(self, events: Iterable[UseEvent], depth: int) -> Review:
        review = Review()
        for event in events:
            if isinstance(event, Doubt):
                review.doubts.append(event)
            elif event.certainty is Certainty.POSSIBLE:
                continue
            elif isinstance(event, Fault):
                review.faults.append(event)
            elif event in self._sound_uses:
                review.doubts.extend(self._sound_uses[event])
            elif depth < _MAX_DEPTH and self.catalogue.code.walks.is_wanted(event.name):
                of_use = self._review_use(event, depth)
                review.add(of_use)
                if depth == 0 and not of_use.faults:
                    self._sound_uses[event] = of_use.doubts
        return Review(list(dict.fromkeys(review.faults)), list(dict.fromkeys(review.doubts)))

    def _review_use(self, use: Use, depth: int) -> Review:
        shape = fingerprints.shape(use)
        if doubts := self._sound_shapes.get(shape):
            return Review([], doubts.for_use(use))

        self._sound_shapes[shape] = fingerprints.DoubtsOfShape([], use)  # for now, in case it builds itself
        verdict = self._judge(use)
        with self.catalogue.code.noting_walk(use.name, verdict.walked) as result:
            inner = self._review_all(verdict.events, depth + 1)
            result += [*inner.faults, *inner.doubts]
        faults = inner.faults
        if use.registry == ANY_REGISTRY:
            faults = [replace(fault, certainty=Certainty.LIKELY) for fault in faults if _stands_unfollowed(fault)]
        if faults:
            del self._sound_shapes[shape]
        else:
            self._sound_shapes[shape] = fingerprints.DoubtsOfShape(inner.doubts, use)
        faults = [replace(fault, certainty=min(fault.certainty, use.certainty)) for fault in faults]
        return Review(faults, inner.doubts)

    def walk(
        self, events: Iterable[UseEvent], seen: set[Hashable] | None = None, words: tuple[str, ...] = ()
    ) -> Iterator[Verdict]:
        """Yield the verdict on each use, and on each use that it leads to, but for those `seen` in earlier walks.

        With `words`, only the uses are followed whose name or arguments have a text that ends in one of them.
        """
        if seen is None:
            seen = set()
        pending = [(event, 0) for event in reversed(list(events))]
        while pending:
            use, depth = pending.pop()
            if not isinstance(use, Use) or depth >= _MAX_DEPTH:
                continue
            if words and not _has_word([use.name, use.arguments, use.positional], words):
                continue
            identity = fingerprints.identity(use)
            if identity not in seen:
                seen.add(identity)
                verdict = self.judge(use)
                yield verdict
                pending.extend((event, depth + 1) for event in reversed(verdict.events))


def _events_of_name(use: Use, answer: Answer) -> list[UseEvent]:
    """Return the fault or the doubt that a registry's answer makes, if the user wrote the name."""
    if not use.place or answer.verdict == "found":
        return []
    if answer.verdict == "open":
        return [_doubt_of_name(use, use.place, answer)]
    certainty = answer.certainty
    if certainty is None:  # what is loaded depends on how the program is launched
        certainty = Certainty.SURE if answer.verdict == "unknown" else Certainty.LIKELY
    fault = Fault(
        rule=f"{answer.verdict}-name",
        place=use.place,
        subject=use.name,
        problem=answer.problem,
        advice=answer.advice,
        related=answer.related,
        certainty=certainty,
        cause=answer.cause,
        suggestion=answer.suggestion,
    )
    return [fault]


def _doubt_of_name(use: Use, place: Place, answer: Answer) -> Doubt:
    registry = answer.registry or use.registry
    if answer.reason:
        reason, cause = answer.reason, answer.cause
    elif registry == NO_REGISTRY:
        reason, cause = Reason.NOT_FOLLOWED, "what it names"
    elif registry == ANY_REGISTRY:
        reason, cause = Reason.NOT_FOLLOWED, "its registry"
    else:
        reason, cause = Reason.OPEN_REGISTRY, registry
    return Doubt(reason, place.location(), repr(str(use.name)), cause)


def _stands_unfollowed(fault: Fault) -> bool:
    """Tell whether a fault holds even though code that we could not follow has had the keys.

    Such code may add and remove keys, but hardly one that is a letter off a parameter.
    """
    if fault.rule == "unknown-key":
        return fault.is_misspelling
    return fault.rule != "missing-key"


def _has_word(value: object, words: tuple[str, ...]) -> bool:
    """Tell whether a value has one of the words as a key, or a text that ends in one."""
    if isinstance(value, str):
        return value.endswith(words)
    if isinstance(value, Imported):
        return value.name.endswith(words)
    if type(value) is ConfigTable and any(word in value for word in words):
        return True
    return any(_has_word(child, words) for child in children(value))
