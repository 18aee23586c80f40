"""What a model of a function can ask of the interpreter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from indexer.interpreter.guards import Guard
from indexer.interpreter.known import content_of, has_gap, plain
from indexer.interpreter.overlay import Overlay
from indexer.interpreter.state import HOST_ERRORS, STEPS, ExhaustedError, RaisedError
from indexer.interpreter.tables import Tables
from indexer.interpreter.trace import GaveUp, Moment
from indexer.interpreter.values import (
    MAX_SIZE,
    TOO_LARGE,
    Class,
    Consumer,
    Dict,
    Either,
    Gap,
    Instance,
    Keywords,
    Module,
    Partial,
    Scope,
    Set,
    Unknown,
    Value,
)
from indexer.source import facts as f
from indexer.workspace.library import Library


class StopError(Exception):
    """Leaves `each` before the items run out."""


def _sample(gap: Gap) -> Value:
    """An item to stand for those in a gap."""
    if not gap.guards and type(gap.item) is Unknown:
        return Unknown(gap.reason, gap.item.prefix)
    return gap.item


class Context(Tables, ABC):
    def __init__(self, library: Library) -> None:
        super().__init__()
        self.library = library
        self.overlay = Overlay()
        self.scope: Scope = self.owner.scope
        self.node: f.Call | None = None
        """The call that is being made, in `scope`."""
        self.search_path = self.new_list([])
        """`sys.path`: what the running program has added, and a gap for the rest."""
        self.module_table = Dict(gap=Gap("which modules are loaded is only known at run time"), is_namespace=True)
        """`sys.modules`"""

    @abstractmethod
    def call(self, callee: Value, args: list[Value], keywords: Keywords | None = None) -> Value: ...

    @abstractmethod
    def attribute(self, owner: Value, name: str) -> Value: ...

    @abstractmethod
    def find_attribute(self, owner: Value, name: str, *, plainly: bool = False) -> Value:
        """As `attribute`, but MISSING is the answer, or an option, in place of an error.

        With `plainly`, the class's own `__getattr__` has no say.
        """

    @abstractmethod
    def set_attribute(self, owner: Value, name: str, value: Value, *, plainly: bool = False) -> None:
        """Setting MISSING deletes."""

    @abstractmethod
    def namespace_of(self, owner: Value) -> Dict | None:
        """Its `__dict__`, if it has one that we know."""

    @abstractmethod
    def special(self, owner: Value, name: str) -> Value:
        """A method that Python looks up on the type, bound to its owner; or MISSING."""

    @abstractmethod
    def each(self, iterable: Value, consumer: Consumer) -> None:
        """Hands over the items. One that may not be there comes under a guard."""

    @abstractmethod
    def make_class(self, metaclass: Value, name: str, bases: list[Value], namespace: Dict, keywords: Keywords) -> Class:
        """What `type.__new__` does."""

    @abstractmethod
    def import_module(self, name: str) -> Value: ...

    @abstractmethod
    def import_file(self, path: str) -> Module: ...

    @abstractmethod
    def can_import(self, name: str) -> bool | None: ...

    @contextmanager
    def as_top_level(self, module: Module) -> Iterator[None]:
        """For code that runs as a module's own, with a budget of its own, whatever is going on around it."""
        around = self.owner, self.guards, self.importers_guards, self.frame, self.attempts
        place = self.site, self.step, self.scope, self.steps, self.step_limit
        self.importers_guards += self.guards
        self.owner, self.guards, self.frame, self.attempts = module, (), None, ()
        self.steps, self.step_limit, self.next_review = 0, STEPS, 0
        try:
            yield
        finally:
            self.owner, self.guards, self.importers_guards, self.frame, self.attempts = around
            self.site, self.step, self.scope, self.steps, self.step_limit = place
            self.next_review = 0

    @contextmanager
    def at_moment(self, moment: Moment) -> Iterator[None]:
        """For work that is made up for later."""
        with self.as_top_level(moment.owner), self.perhaps_failing():
            self.guards, self.site, self.step = moment.conditions, moment.site, moment.step
            self.scope = moment.owner.scope
            yield

    @contextmanager
    def perhaps_failing(self) -> Iterator[None]:
        """For work whose failure is ours, and must not stop the code that is being followed."""
        before = self.guards, self.frame, self.attempts
        try:
            yield
        except (RaisedError, ExhaustedError):
            self.guards, self.frame, self.attempts = before
        except HOST_ERRORS as error:
            self.guards, self.frame, self.attempts = before
            self.trace.gave_up.append(GaveUp(self.now(), set(), repr(error)))

    def items(self, iterable: Value) -> list[Value]:
        """All the items at once, with gaps for those that are not certain."""
        found: list[Value] = []
        start = self.guards
        self.each(iterable, lambda item: found.append(self.as_item(item, start)))
        return found if len(found) <= MAX_SIZE else [Gap(TOO_LARGE)]

    def each_pair(self, source: Value, consumer: Callable[[Value, Value], None]) -> None:
        """Hands over the keys and values of a mapping, or of a sequence of pairs, as `dict` reads either."""

        def split(pair: Value) -> None:
            parts = self.certain_items(pair) if not isinstance(pair, Unknown) else None
            key, value = parts if parts and len(parts) == 2 else (self.unknown(pair), self.unknown(pair))
            consumer(key, value)

        if isinstance(table := content_of(source), Dict):
            self.hand_over(self.pairs(table), split)
        elif isinstance(source, Either):
            self.for_each_option(source, lambda option: self.each_pair(option, consumer))
        elif isinstance(source, Instance) and isinstance(keys := self.special(source, "keys"), Partial):
            getter = self.special(source, "__getitem__")
            self.each(self.call(keys, []), lambda key: consumer(key, self.call(getter, [key])))
        else:
            self.each(source, split)

    def certain_items(self, iterable: Value) -> list[Value] | None:
        found = self.items(iterable)
        return None if has_gap(found) else found

    def hand_over(self, items: Iterable[Value], consumer: Consumer) -> None:
        for item in items:
            self.spend()
            if isinstance(item, Gap):
                with self.perhaps(*(item.guards or [Guard(repeats=True)])):
                    consumer(_sample(item))
            else:
                consumer(item)

    def new_set(self, items: Iterable[Value], type_name: str = "builtins.set") -> Set:
        made = Set(self.owner, self.guards, type_name=type_name)
        self.hand_over(items, lambda item: self.put(made, item, True))
        return made

    def plain(self, value: Value) -> Any:
        """A copy made of ordinary Python values, paid for by its size. Raises NotPlainError if there is none."""
        return plain(value, self.spend)

    def sized(self, value: Value, size: int) -> Value:
        """The value, paid for by its size, or unknown if it is past the limit."""
        self.spend(min(size, MAX_SIZE) // 20)
        return Unknown(TOO_LARGE) if size > MAX_SIZE else value
