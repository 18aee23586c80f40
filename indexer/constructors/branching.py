"""Follows ways that cannot be told apart, each from the same state, and keeps only what they agree on."""

from collections.abc import Callable, Sequence
from typing import Any

from indexer.configs import operations as op
from indexer.configs.tree import UNKNOWN, Table, Value
from indexer.constructors.uses import Certainty

Ending = str | None
"""How a block was left: None at its end, `return`, `break` or `continue`, or `perhaps` by one of these."""
_Saved = dict[int, tuple[Any, Any]]


class RaisedError(Exception):
    pass


class Names(Table):
    """Variables, or an object's attributes."""

    __slots__ = ()


class Branching:
    def __init__(self) -> None:
        self._journals: list[_Saved] = []

    def mark(self) -> int:
        """How many uses and faults there are so far."""
        raise NotImplementedError

    def doubt(self, since: int, certainty: Certainty) -> None:
        raise NotImplementedError

    def touch(self, container: Value) -> None:
        """To be called before a change, so that a branch can be undone."""
        for journal in self._journals:
            if id(container) not in journal and isinstance(container, Table | list):
                journal[id(container)] = container, container.copy()

    def either(self, ways: Sequence[Callable[[], Ending]], certainty: Certainty = Certainty.LIKELY) -> Ending:
        """Follows each way from the same state, and keeps what they agree on."""
        start, busy = self.mark(), 0
        before: _Saved = {}
        results: list[tuple[Ending, _Saved]] = []
        for way in ways:
            mark, journal = self.mark(), _Saved()
            self._journals.append(journal)
            try:
                ending = way()
            except RaisedError:
                ending = "raise"
            finally:
                self._journals.pop()
            busy += self.mark() > mark
            if ending != "raise":
                results.append((ending, {key: (it, it.copy()) for key, (it, _) in journal.items()}))
            for container, old in journal.values():
                _restore(container, old)
            before.update(journal)
        # Where two ways both build something, the config may be meant for either.
        self.doubt(start, certainty if busy < 2 else Certainty.POSSIBLE)
        if not results:
            raise RaisedError
        for key, (container, old) in before.items():
            states = [after.get(key, (None, old))[1] for _, after in results]
            _restore(container, states[0])
            for state in states[1:]:
                _join(container, state)
        endings = {ending for ending, _ in results}
        return endings.pop() if len(endings) == 1 else "perhaps"


def _restore(container: Table | list[Value], state: Any) -> None:
    if isinstance(container, list):
        container[:] = state
    else:
        container.clear()
        container.update(state)
        container.places, container.is_open = state.places.copy(), state.is_open


def _is_same(one: Value, other: Value) -> bool:
    return one is other or (type(one) is type(other) and isinstance(one, str | int | float) and one == other)


def _join(container: Table | list[Value], other: Any) -> None:
    if isinstance(container, list):
        if len(container) != len(other) or not all(map(_is_same, container, other)):
            container[:] = [op.GAP]
        return
    container.is_open |= other.is_open
    for key in [*container, *other]:
        if key in container and key in other:
            container[key] = container[key] if _is_same(container[key], other[key]) else UNKNOWN
        elif isinstance(container, Names):  # whoever reads it has come by the way that set it
            container.setdefault(key, other.get(key))
        else:
            container.put(key, UNKNOWN, None)
            container.places.pop(key, None)
            container.is_open = True
