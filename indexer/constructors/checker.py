"""The one checker of uses: is the name there, does the constructor take the keys, and so on for the parts it builds."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from indexer.configs.operations import GAP
from indexer.configs.tree import Imported, Place, Table, Unknown, Value, children
from indexer.constructors.binding import Offer
from indexer.constructors.catalogue import Catalogue
from indexer.constructors.construction import Construction
from indexer.constructors.uses import ANY_REGISTRY, Answer, Certainty, Fault, Use

_MAX_DEPTH = 40
_MAX_SHAPES = 20_000
_PATH = re.compile(r"[^/]*/(?:.*[/.].*)?")
"""Text that cannot be a component's name."""


@dataclass(frozen=True, eq=False)
class Verdict:
    use: Use
    answer: Answer
    events: tuple[Use | Fault, ...]
    """Its own faults, and the uses that its constructor makes in turn."""
    offers: Mapping[str, Offer]
    """The parameters that its keys can set, in the order that `**kwargs` reach them."""


class Checker:
    """Remembers which shapes of use are sound, so what configs share is followed once, and later only an edit."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._sound: set[Hashable] = set()
        self._sound_events: set[Use | Fault] = set()

    def forget_events(self) -> None:
        """After an edit, the uses that were found sound may never come again. Their shapes will."""
        self._sound_events.clear()
        if len(self._sound) > _MAX_SHAPES:
            self._sound.clear()

    def judge(self, use: Use) -> Verdict:
        """One use, on the assumption that running gets to it."""
        answer = Answer("found", use.target, name=use.name) if use.target else self.catalogue.find(use)
        events: list[Use | Fault] = [*_name_faults(use, answer)]
        if use.arguments is None:
            return Verdict(use, answer, tuple(events), {})
        construction = Construction(self.catalogue, use)
        if not construction.follow(answer.target):
            events += self.catalogue.unfollowed([*use.positional, *use.arguments.values()], use.program)
        return Verdict(use, answer, (*events, *construction.events), construction.offers)

    def faults(self, events: Iterable[Use | Fault], depth: int = 0) -> list[Fault]:
        """Of these uses and of all that they lead to, the faults that are at least likely."""
        found: list[Fault] = []
        for event in events:
            if event.certainty is Certainty.POSSIBLE or event in self._sound_events:
                continue
            before = len(found)
            if isinstance(event, Fault):
                found.append(event)
            elif depth < _MAX_DEPTH and (shape := _key(event, _shape)) not in self._sound:
                self._sound.add(shape)  # for now, in case it builds itself
                faults = self.faults(self.judge(event).events, depth + 1)
                if event.registry == ANY_REGISTRY:
                    faults = [replace(it, certainty=Certainty.LIKELY) for it in faults if _stands_unfollowed(it)]
                if faults:
                    self._sound.remove(shape)
                    found += (replace(it, certainty=min(it.certainty, event.certainty)) for it in faults)
            if depth == 0 and len(found) == before:
                self._sound_events.add(event)
        return list(dict.fromkeys(found))

    def walk(
        self, events: Iterable[Use | Fault], seen: set[Hashable] | None = None, words: tuple[str, ...] = ()
    ) -> Iterator[Verdict]:
        """The verdict on each use, and on each use that it leads to, but for those `seen` in earlier walks.

        With `words`, only the uses are followed whose name or arguments have a text that ends in one of them.
        """
        seen = set() if seen is None else seen
        pending = [(event, 0) for event in events][::-1]
        while pending:
            use, depth = pending.pop()
            if words and isinstance(use, Use) and not _has_word([use.name, use.arguments, use.positional], words):
                continue
            if isinstance(use, Use) and depth < _MAX_DEPTH and (key := _key(use, _exact)) not in seen:
                seen.add(key)
                yield (verdict := self.judge(use))
                pending += ((event, depth + 1) for event in reversed(verdict.events))


def _has_word(value: Value, words: tuple[str, ...]) -> bool:
    if isinstance(value, str | Imported):
        return (value if isinstance(value, str) else value.name).endswith(words)
    is_key = type(value) is Table and any(word in value for word in words)
    return is_key or any(_has_word(item, words) for item in children(value))


def _name_faults(use: Use, answer: Answer) -> Iterator[Fault]:
    if use.place and answer.verdict in ("unknown", "unloaded"):
        # What is loaded depends on how the program is launched.
        certainty = Certainty.SURE if answer.verdict == "unknown" else Certainty.LIKELY
        rule = f"{answer.verdict}-name"
        yield Fault(rule, use.place, use.name, answer.problem, answer.advice, answer.related, certainty)


def _stands_unfollowed(fault: Fault) -> bool:
    """Code that we could not follow may add and remove keys, but hardly one that is a letter off a parameter."""
    return fault.rule != "missing-key" and (fault.rule != "unknown-key" or fault.is_misspelling)


def _key(use: Use, mark: Callable[[Value], object]) -> Hashable:
    name = use.name, mark(use.place), use.registry, use.kind, use.program, use.target
    return name, mark(use.arguments), tuple(map(mark, use.positional))


def _shape(value: Value) -> object:
    """A value without its places, paths and magnitudes, which have no bearing on whether names and keys fit."""
    kind = type(value)
    if kind is Table:
        return value.is_open, not value.place, frozenset(value.places), *value, *map(_shape, value.values())
    if kind is list or kind is tuple:
        return kind, *map(_shape, value)
    if isinstance(value, str):
        return str if "/" in value and _PATH.fullmatch(value) else (kind, value)
    if kind is int or kind is float or kind is Place:
        return kind, bool(value)
    return _exact(value)


def _exact(value: Value) -> object:
    kind = type(value)
    if kind is Table:
        return value.is_open, value.place, *value.places.items(), *value, *map(_exact, value.values())
    if kind is list or kind is tuple:
        return kind, *map(_exact, value)
    if isinstance(value, Unknown):
        return Unknown, value is GAP
    return (value, getattr(value, "place", None)) if isinstance(value, Hashable) else kind
