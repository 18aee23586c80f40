"""The params files of a tree, as a source of uses and faults."""

from collections.abc import Callable, Sequence
from functools import cached_property

from indexer.configs.formats import point, spelled
from indexer.configs.tree import Reader
from indexer.constructors.checker import Checker
from indexer.constructors.uses import Certainty, Fault, Program, Use
from indexer.frameworks.cerebras.files import check_text
from indexer.frameworks.cerebras.params import ParamsChecker
from indexer.lock.index import Index


class ParamsFiles:
    def __init__(self, index: Callable[[], Index], candidates: Sequence[str], read: Reader, checker: Checker) -> None:
        self._index, self._candidates, self._read, self.checker = index, candidates, read, checker
        self._events: dict[str, list[Use | Fault] | None] = {}

    @cached_property
    def _params(self) -> ParamsChecker:
        return ParamsChecker(self._index(), None)

    @property
    def paths(self) -> Sequence[str]:
        return [path for path in self._candidates if self.takes(path)]

    def takes(self, path: str) -> bool:
        if path not in self._events:
            self._events[path] = self._check(path) if path.endswith((".yaml", ".yml")) else None
        return self._events[path] is not None

    def events(self, path: str) -> list[Use | Fault]:
        return self._events[path] or [] if self.takes(path) else []

    def reached_through(self, path: str) -> list[str]:
        return []

    def forget(self, path: str) -> None:
        self._events.pop(path, None)

    def _check(self, path: str) -> list[Use | Fault] | None:
        data = self._read(path) or b""
        if (findings := check_text(self._params, path, data, is_named=False)) is None:
            return None
        events: list[Use | Fault] = []
        # What a run survives is left to `validate`, and so is a file whose model only its user knows.
        for it in findings if self._params.has_model else ():
            if it.severity == "error":
                place = point(path, it.line, it.column)
                events.append(Fault(it.rule, place, it.subject, it.problem, it.advice, it.related))
        for node, entry in self._params.named.items():
            # Their faults are among those above, so the checker of uses is not to look for any.
            place = spelled(path, data, node.line, node.column, entry.name)
            events.append(
                Use(entry.registry, entry.name, None, place, Program(), (), Certainty.POSSIBLE, kind=entry.kind)
            )
        return events
