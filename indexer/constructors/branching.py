"""Follows ways that cannot be told apart, each from the same state, and keeps only what they agree on.

    if os.environ.get("FAST"):
        options["depth"] = 2

Each way runs in turn. What it changed in tables and lists is noted, and undone before the next. Afterwards the states
are joined, so that `options` may or may not have a `depth`, of unknown value.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from indexer.configs.operations import GAP
from indexer.configs.tree import UNKNOWN, ConfigTable, Text
from indexer.constructors.uses import Certainty, Fault, Use

Ending = Literal["return", "break", "continue", "perhaps"] | None
"""How a block was left. None is at its end, and `perhaps` means that some ways left early and others did not."""
_Container = ConfigTable | list[object]


class SurelyRaisesError(Exception):
    """Every way from here raises, so nothing further is reached."""


class Variables(ConfigTable):
    """The local variables of a call, or the attributes of an object."""

    __slots__ = ()


class _SavedState(NamedTuple):
    container: _Container
    copy: _Container


_Journal = dict[int, _SavedState]
"""The containers that one way has changed, by their identity."""


class Branching:
    """Collects uses and faults along several ways, and can undo what a way did."""

    def __init__(self) -> None:
        self.events: list[Use | Fault] = []
        self.journals: list[_Journal] = []
        """One for each way that is being followed, the innermost last."""

    def lower_certainty(self, since: int, certainty: Certainty) -> None:
        """Make the events from a position in `events` onward at most so certain."""
        for position in range(since, len(self.events)):
            event = self.events[position]
            if event.certainty > certainty:
                self.events[position] = replace(event, certainty=certainty)

    def before_change(self, container: object) -> None:
        """Save a table or a list that is about to be changed, so that the change can be undone."""
        for journal in self.journals:
            if id(container) not in journal and isinstance(container, (ConfigTable, list)):
                journal[id(container)] = _SavedState(container, container.copy())

    def either(self, ways: Sequence[Callable[[], Ending]], certainty: Certainty = Certainty.LIKELY) -> Ending:
        """Follow each way from the same state, and keep what they agree on. Their events are at most so certain."""
        first_event = len(self.events)
        ways_with_events = 0
        originals: _Journal = {}
        outcomes: list[dict[int, _Container]] = []
        endings = set()
        for way in ways:
            event_count = len(self.events)
            journal: _Journal = {}
            self.journals.append(journal)
            try:
                endings.add(way())
                outcomes.append({identity: saved.container.copy() for identity, saved in journal.items()})
            except SurelyRaisesError:
                pass  # a way that raises is taken not to happen
            finally:
                self.journals.pop()
            if len(self.events) > event_count:
                ways_with_events += 1
            for saved in journal.values():
                _restore(saved.container, saved.copy)
            originals.update(journal)
        if ways_with_events > 1:  # where two ways both build something, the config may be meant for either
            certainty = Certainty.POSSIBLE
        self.lower_certainty(first_event, certainty)
        if not outcomes:
            raise SurelyRaisesError
        for identity, original in originals.items():
            first_state, *other_states = [outcome.get(identity, original.copy) for outcome in outcomes]
            _restore(original.container, first_state)
            for state in other_states:
                _join(original.container, state)
        if len(endings) > 1:
            return "perhaps"
        return endings.pop()


def _restore(container: _Container, state: _Container) -> None:
    if isinstance(container, list):
        container[:] = state
    elif isinstance(state, ConfigTable):
        container.clear()
        container.update(state)
        container.places = state.places.copy()
        container.is_open = state.is_open


def _is_same(one: object, other: object) -> bool:
    if one is other:
        return True
    return type(one) is type(other) and isinstance(one, (str, int, float)) and one == other


def _join(container: _Container, other: _Container) -> None:
    """Leave in a container only what another state of it has too."""
    if isinstance(container, list):
        if len(container) != len(other) or not all(map(_is_same, container, other)):
            container[:] = [GAP]
    elif isinstance(other, ConfigTable):
        _join_tables(container, other)


def _join_tables(table: ConfigTable, other: ConfigTable) -> None:
    table.is_open |= other.is_open
    for key in dict.fromkeys([*table, *other]):
        if key in table and key in other:
            if not _is_same(table[key], other[key]):
                table[key] = UNKNOWN
        elif isinstance(table, Variables):  # whoever reads a variable has come by the way that set it
            table.setdefault(key, other.get(key))
        else:
            _make_uncertain(table, key)


def _make_uncertain(table: ConfigTable, key: Hashable) -> None:
    """Mark a key as one that only some ways set. No fault is reported of a key that has no place."""
    table.pop(key, None)
    table.places.pop(key, None)
    # A `Text` carries its own place, which the next copy of the table would take up again.
    table[str(key) if isinstance(key, Text) else key] = UNKNOWN
    table.is_open = True
