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
from indexer.source import facts
from indexer.workspace.library import Library


class StopError(Exception):
    """Raised by a consumer to leave `Context.each` before the items run out, as `break` does."""


def _sample_item(gap: Gap) -> Value:
    """Return an item to stand for those in a gap."""
    if not gap.guards and type(gap.item) is Unknown:
        return Unknown(gap.reason, gap.item.prefix)  # a new one, as no two of those items need be the same
    return gap.item


class Context(Tables, ABC):
    """The machine as models and operators see it. Later layers supply the abstract methods."""

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.library = library
        self.overlay = Overlay()
        self.scope: Scope = self.owner.scope
        """The scope of the call or the import that is being made."""
        self.node: facts.Call | None = None
        """The call that is being made."""
        self.search_path = self.new_list([])
        """`sys.path`: what the running program has added, and a gap for the rest."""
        self.module_table = Dict(gap=Gap("which modules are loaded is only known at run time"), is_namespace=True)
        """`sys.modules`"""

    @abstractmethod
    def call(self, callee: Value, args: list[Value], keywords: Keywords | None = None) -> Value:
        """Return the result of `callee(*args, **keywords)`."""

    @abstractmethod
    def attribute(self, owner: Value, name: str) -> Value:
        """Return `owner.name`, or fail with an `AttributeError`."""

    @abstractmethod
    def find_attribute(self, owner: Value, name: str, *, plainly: bool = False) -> Value:
        """Return `owner.name`, with MISSING as the answer, or as an option, in place of an error.

        With `plainly`, the class's own `__getattr__` and `__getattribute__` have no say.
        """

    @abstractmethod
    def set_attribute(self, owner: Value, name: str, value: Value, *, plainly: bool = False) -> None:
        """Do `owner.name = value`. Setting MISSING deletes. With `plainly`, the class's `__setattr__` has no say."""

    @abstractmethod
    def namespace_of(self, owner: Value) -> Dict | None:
        """Return an object's `__dict__`, if it has one that we know."""

    @abstractmethod
    def special(self, owner: Value, name: str) -> Value:
        """Return a method that Python looks up on the type, such as `__len__`, or MISSING.

        One that we can follow comes bound to its owner, as a `Partial`.
        """

    @abstractmethod
    def each(self, iterable: Value, consumer: Consumer) -> None:
        """Call the consumer with each item of an iterable, as `hand_over` does."""

    @abstractmethod
    def make_class(self, metaclass: Value, name: str, bases: list[Value], namespace: Dict, keywords: Keywords) -> Class:
        """Return a new class, as `type.__new__` does."""

    @abstractmethod
    def import_module(self, name: str) -> Value:
        """Import a module by its absolute name. Return it, or an `External` for one that we do not read."""

    @abstractmethod
    def import_file(self, path: str) -> Module:
        """Import a file of the tree by its own name, after the packages above it, and return its module."""

    @abstractmethod
    def can_import(self, name: str) -> bool | None:
        """Return True if a module is surely there, and otherwise None, since it may be installed."""

    @abstractmethod
    def look_into(self, value: Value) -> Value:
        """Return what an installed module or class is, for code that goes through its members; or else the value."""

    @abstractmethod
    def is_looked_into(self, value: Value) -> bool:
        """Return whether `look_into` has been given this very module or class."""

    # Running other code in the middle of a statement

    @contextmanager
    def as_top_level(self, module: Module) -> Iterator[None]:
        """Run a block as a module's own code, with a budget of its own, whatever is going on around it."""
        saved_run = self.owner, self.guards, self.importers_guards, self.frame, self.attempts
        saved_place = self.site, self.step, self.scope
        saved_budget = self.steps, self.step_limit
        self.owner = module
        self.importers_guards += self.guards
        self.guards = ()
        self.frame = None
        self.attempts = ()
        self.steps = 0
        self.step_limit = STEPS
        self.next_review = 0
        try:
            yield
        finally:
            self.owner, self.guards, self.importers_guards, self.frame, self.attempts = saved_run
            self.site, self.step, self.scope = saved_place
            self.steps, self.step_limit = saved_budget
            self.next_review = 0

    @contextmanager
    def at_moment(self, moment: Moment) -> Iterator[None]:
        """Run a block as if at an earlier moment, to make up for work that was passed over then."""
        with self.as_top_level(moment.owner), self.perhaps_failing():
            self.guards = moment.conditions
            self.site = moment.site
            self.step = moment.step
            self.scope = moment.owner.scope
            yield

    @contextmanager
    def perhaps_failing(self) -> Iterator[None]:
        """Run a block that the code itself did not ask for, so that its failure must not stop that code."""
        saved = self.guards, self.frame, self.attempts
        try:
            yield
        except (RaisedError, ExhaustedError):
            self.guards, self.frame, self.attempts = saved
        except HOST_ERRORS as error:
            self.guards, self.frame, self.attempts = saved
            self.trace.gave_up.append(GaveUp(self.now(), set(), repr(error)))

    # Going through collections

    def hand_over(self, items: Iterable[Value], consumer: Consumer) -> None:
        """Call the consumer with each item. For a gap it is called once, under the gap's guards."""
        for item in items:
            self.spend()
            if isinstance(item, Gap):
                guards = item.guards or (Guard(repeats=True),)
                with self.perhaps(*guards):
                    consumer(_sample_item(item))
            else:
                consumer(item)

    def items(self, iterable: Value) -> list[Value]:
        """Return all the items of an iterable, with gaps for those that are not certain."""
        items: list[Value] = []
        start = self.guards
        self.each(iterable, lambda item: items.append(self.as_item(item, start)))
        return items if len(items) <= MAX_SIZE else [Gap(TOO_LARGE)]

    def certain_items(self, iterable: Value) -> list[Value] | None:
        """Return all the items of an iterable, or None if any is not certain."""
        items = self.items(iterable)
        return None if has_gap(items) else items

    def each_pair(self, source: Value, consumer: Callable[[Value, Value], None]) -> None:
        """Call the consumer with each key and value of a mapping or of a sequence of pairs, as `dict` reads either."""

        def split(pair: Value) -> None:
            parts = None if isinstance(pair, Unknown) else self.certain_items(pair)
            if parts and len(parts) == 2:
                consumer(parts[0], parts[1])
            else:
                consumer(self.unknown(pair), self.unknown(pair))

        table = content_of(source)
        if isinstance(table, Dict):
            self.hand_over(self.pairs(table), split)
            return
        if isinstance(source, Either):
            self.for_each_option(source, lambda option: self.each_pair(option, consumer))
            return
        keys_method = self.special(source, "keys") if isinstance(source, Instance) else None
        if isinstance(keys_method, Partial):
            get_item = self.special(source, "__getitem__")
            self.each(self.call(keys_method, []), lambda key: consumer(key, self.call(get_item, [key])))
        else:
            self.each(source, split)

    # Making values

    def new_set(self, items: Iterable[Value], type_name: str = "builtins.set") -> Set:
        """Return a set of these items that is made here and now."""
        result = Set(self.owner, self.guards, type_name=type_name)
        self.hand_over(items, lambda item: self.put(result, item, True))
        return result

    def plain(self, value: Value) -> Any:
        """Return a copy made of ordinary Python values, paid for by its size. Raises NotPlainError if there is none."""
        return plain(value, self.spend)

    def sized(self, value: Value, size: int) -> Value:
        """Return a new value, paid for by its size; or an unknown if that is past the limit."""
        self.spend(min(size, MAX_SIZE) // 20)
        return Unknown(TOO_LARGE) if size > MAX_SIZE else value
