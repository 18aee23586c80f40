"""A profile's registrar in hand, and what its own source does with a call, where that source can be read."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from indexer.interpreter.known import is_unclear
from indexer.interpreter.state import ExhaustedError, RaisedError
from indexer.interpreter.trace import Moment, Raised, Store
from indexer.interpreter.values import Function, Gap, Keywords, List, Native, Table, Unknown, Value, tick
from indexer.registries.components import component_of, has_behaviour
from indexer.registries.ledger import Simulation
from indexer.registries.profiles.schema import Profile, Registrar
from indexer.registries.stored_names import is_same_component, only_fills_lists

_ALLOWANCE = 10_000
"""The steps after which a registrar whose source has agreed with its profile is no longer followed."""


@dataclass(frozen=True)
class Option:
    registrar: Registrar
    registry: str
    kind: str


@dataclass(eq=False)
class Hook(Native):
    """With the ways in which its profile lets it be called."""

    run: Callable[[list[Value], Keywords], Value] = field(init=False)
    profile: Profile = field(kw_only=True)
    options: list[Option] = field(kw_only=True)
    word: str = field(kw_only=True)
    holder: Value = None
    """The registry object, if its making was followed."""
    function: Function | None = None
    """The registrar's own definition."""
    source: Value = None
    """That definition, ready to be called."""
    is_outside: bool = False


@dataclass
class Run:
    """What one call of a registrar's source did."""

    result: Value = None
    stores: list[Store] = field(default_factory=list)
    moments: set[Moment] = field(default_factory=set)
    """Those of all that it did."""
    refusal: Raised | None = None
    """What it surely raised, for no reason that lies in what else is registered."""
    looked: bool = False
    was_followed: bool = False
    was_cut_short: bool = False
    """It raised, so its stores are not all that it was asked to make."""
    groups: list[Value] = field(default_factory=list)
    """The lists that it may have added to, if it touched no other kind of entry."""
    began: int = field(default_factory=tick)


class Sources:
    """Follows registrars' own code, until they are understood."""

    def __init__(self, m: Simulation) -> None:
        self._m = m
        self._spent: dict[Function | None, int] = defaultdict(int)
        self._disputed: set[Function | None] = set()
        self._side_tables: dict[Function | None, set[Table]] = defaultdict(set)

    def dispute(self, hook: Hook) -> None:
        """The source did something else than the profile says, so the profile cannot stand in for it."""
        self._disputed.add(hook.function)

    def disown(self, hook: Hook, run: Run, target: Value) -> bool:
        """Tells whether a call only reads like a profile's registration, and if so leaves its stores to discovery.

        Such a call is no decorator. It stores plain data, or stores although it is given no class or function.
        """
        m, values = self._m, [store.value for store in run.stores]
        if not values or run.result is not None:
            return False
        if target is None or isinstance(target, str):
            m.ledger.explained -= run.moments
        elif any(is_unclear(it) or component_of(m.library, it) or has_behaviour(it) for it in values):
            return False
        self.dispute(hook)
        return True

    def disown_compound(self, hook: Hook, run: Run, target: Value) -> bool:
        """The same, for a call that stores its target only under a key of several parts, and so under no one name."""
        keys = [store.key for store in run.stores if is_same_component(store.value, target)]
        if not keys or not all(isinstance(key, tuple) for key in keys):
            return False
        self._m.ledger.explained -= run.moments
        self.dispute(hook)
        return True

    def run(self, hook: Hook, callee: Value, args: list[Value], keywords: Keywords, *, always: bool = False) -> Run:
        m = self._m
        if callee is None or isinstance(callee, Unknown):
            return Run()
        if not always and self._spent[hook.function] > _ALLOWANCE and hook.function not in self._disputed:
            self.pass_over(hook)
            return Run()
        trace, steps = m.trace, m.steps
        stores, lookups, raised = len(trace.stores), len(trace.lookups), len(trace.raised)
        around = m.muted, m.attempts, m.guards, m.site
        m.muted, m.attempts = m.owner, ()
        run = Run(was_followed=True)
        try:
            run.result = m.call(callee, args, keywords)
        except RaisedError as error:
            m.note_raised(error)
            run.was_cut_short = True
        except ExhaustedError:
            m.muted, m.attempts, m.guards, m.site = around
            raise
        m.muted, m.attempts, m.guards, m.site = around
        self._spent[hook.function] += m.steps - steps
        run.stores = [store for store in trace.stores[stores:] if store.at.owner is m.owner]
        looks = [lookup for lookup in trace.lookups[lookups:] if lookup.at.owner is m.owner]
        errors = [error for error in trace.raised[raised:] if error.at.owner is m.owner]
        run.moments = {event.at for events in (run.stores, looks, errors) for event in events}
        m.ledger.explained |= run.moments
        self._side_tables[hook.function].update(store.table for store in run.stores)
        run.looked = bool(looks)
        if only_fills_lists(run.stores, looks):
            run.groups = [store.previous if store.is_kept_out else store.value for store in run.stores]
            run.groups += [lookup.found for lookup in looks]
        if not looks:
            run.refusal = next((error for error in errors if error.is_explicit and not error.at.guards), None)
        return run

    def pass_over(self, hook: Hook) -> None:
        """Whatever else the source would have changed is no longer known."""
        m = self._m
        for table in self._side_tables.pop(hook.function, ()):
            if (table, ()) not in m.ledger.tables:
                table.gap = Gap(f"{hook.word} was not followed every time")
        words = hook.function.definition.words.replace(".", " ").split() if hook.function else []
        if "setattr" in words:
            m.owner.scope.names.gap = Gap(f"{hook.word} may set it")
        if "__all__" in words and isinstance(public := m.owner.scope.names.get("__all__"), List):
            public.items += [Gap()] if not public.items or not isinstance(public.items[-1], Gap) else []
