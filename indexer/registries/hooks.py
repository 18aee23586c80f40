"""Defines the hook that stands in for a profile's registrar, and runs the registrar's own source behind it.

The interpreter calls a `Hook` where the code calls the registrar. The profile says what that call registers. The
source, where it is at hand, is run to see whether it agrees, until it has agreed for long enough to be passed over.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import field

from indexer.interpreter.known import is_unclear
from indexer.interpreter.state import ExhaustedError, RaisedError
from indexer.interpreter.trace import KeyTest, Moment, Raised, Store
from indexer.interpreter.values import (
    Function,
    Gap,
    Instance,
    Keywords,
    List,
    Native,
    Partial,
    Table,
    Unknown,
    Value,
    tick,
)
from indexer.plumbing.dataclass import dataclass
from indexer.registries.components import component_of, has_behaviour
from indexer.registries.ledger import Simulation
from indexer.registries.profiles.schema import Profile, Registrar
from indexer.registries.stored_names import is_same_component, only_fills_lists
from indexer.source import facts

_ALLOWANCE = 10_000
"""The steps after which a registrar whose source has agreed with its profile is no longer followed."""


@dataclass(frozen=True)
class CallForm:
    """One way in which a profile lets a registrar be called, with the registry and the kind that it then fills."""

    registrar: Registrar
    registry: str
    kind: str


@dataclass(eq=False)
class Hook(Native):
    """A registrar that a profile knows, as a value that the interpreter can call."""

    run: Callable[[list[Value], Keywords], Value] = field(init=False)
    profile: Profile = field(kw_only=True)
    forms: list[CallForm] = field(kw_only=True)
    word: str = field(kw_only=True)
    """The last name of what is called, such as `register_model`."""
    holder: Value = None
    """The registry object, if its making was followed."""
    source: Value = None
    """The registrar's own definition, ready to be called."""
    is_outside: bool = False

    @property
    def function(self) -> Function | None:
        """The function behind `source`."""
        function = self.source.function if isinstance(self.source, Partial) else self.source
        return function if isinstance(function, Function) else None

    @property
    def holder_class(self) -> Value:
        return self.holder.of if isinstance(self.holder, Instance) else self.holder

    @property
    def parameters(self) -> Sequence[facts.Parameter]:
        """The parameters that a caller gives: those of the source, less the `self` of a bound method."""
        if self.function is None:
            return ()
        parameters = self.function.definition.parameters
        if isinstance(self.source, Partial) and parameters and "*" not in parameters[0].kind:
            return parameters[1:]
        return parameters

    def form_for(self, keywords: Keywords) -> CallForm:
        """Return the first form that a call with these keywords fits."""
        for form in self.forms:
            if not form.registrar.when or form.registrar.when in keywords:
                return form
        return self.forms[0]


@dataclass
class SourceRun:
    """What one call of a registrar's source did. It is empty if the source was not followed."""

    result: Value = None
    stores: list[Store] = field(default_factory=list)
    moments: set[Moment] = field(default_factory=set)
    """When it stored, tested a key or raised."""
    refusal: Raised | None = None
    """What it surely raised, for no reason that lies in what else is registered."""
    has_tested_keys: bool = False
    was_followed: bool = False
    was_cut_short: bool = False
    """It raised, so its stores are not all that it was asked to make."""
    groups: list[Value] = field(default_factory=list)
    """The lists that it may have added to, if it touched no other kind of entry."""
    began: int = field(default_factory=tick)


class RegistrarSources:
    """Follows the registrars' own code, each until it has shown that its profile can stand in for it."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._steps_spent: dict[Function | None, int] = defaultdict(int)
        self._disputed: set[Function | None] = set()
        self._tables_changed: dict[Function | None, set[Table]] = defaultdict(set)

    def dispute(self, hook: Hook) -> None:
        """Note that the source did something else than the profile says, so that it is followed every time."""
        self._disputed.add(hook.function)

    def disown(self, hook: Hook, run: SourceRun, target: Value) -> bool:
        """Tell whether a call only reads like a profile's registration, and if so leave its stores to discovery.

        Such a call is no decorator. It stores plain data, or stores although it is given no class or function.
        """
        if not run.stores or run.result is not None:
            return False
        if target is None or isinstance(target, str):
            self._simulation.ledger.explained -= run.moments
        elif any(self._may_be_component(store.value) for store in run.stores):
            return False
        self.dispute(hook)
        return True

    def disown_compound(self, hook: Hook, run: SourceRun, target: Value) -> bool:
        """Do as `disown`, for a call that stores its target only under a key of several parts, which is no name."""
        keys = [store.key for store in run.stores if is_same_component(store.value, target)]
        if not keys or not all(isinstance(key, tuple) for key in keys):
            return False
        self._simulation.ledger.explained -= run.moments
        self.dispute(hook)
        return True

    def _may_be_component(self, value: Value) -> bool:
        return is_unclear(value) or bool(component_of(self._simulation.library, value)) or has_behaviour(value)

    def run(self, hook: Hook, callee: Value, args: list[Value], keywords: Keywords, *, always: bool) -> SourceRun:
        """Call a registrar's source, or the decorator that it made. Unless `always`, a trusted one is passed over."""
        simulation = self._simulation
        if callee is None or isinstance(callee, Unknown):
            return SourceRun()
        function = hook.function
        if not always and self._steps_spent[function] > _ALLOWANCE and function not in self._disputed:
            self.pass_over(hook)
            return SourceRun()
        trace = simulation.trace
        stores_before, tests_before, errors_before = len(trace.stores), len(trace.lookups), len(trace.raised)
        steps_before = simulation.steps
        run = self._call_muted(callee, args, keywords)
        self._steps_spent[function] += simulation.steps - steps_before

        # What a module does that the registrar imports is none of the registrar's doing.
        owner = simulation.owner
        run.stores = [store for store in trace.stores[stores_before:] if store.at.owner is owner]
        tests = [test for test in trace.lookups[tests_before:] if test.at.owner is owner]
        errors = [error for error in trace.raised[errors_before:] if error.at.owner is owner]
        _draw_conclusions(run, tests, errors)
        simulation.ledger.explained |= run.moments
        self._tables_changed[function].update(store.table for store in run.stores)
        return run

    def _call_muted(self, callee: Value, args: list[Value], keywords: Keywords) -> SourceRun:
        """Make a call in which no hook registers, and whose error no `try` around the registration catches."""
        simulation = self._simulation
        before = simulation.muted, simulation.attempts, simulation.guards, simulation.site
        simulation.muted = simulation.owner
        simulation.attempts = ()
        run = SourceRun(was_followed=True)
        try:
            run.result = simulation.call(callee, args, keywords)
        except RaisedError as error:
            simulation.note_raised(error)
            run.was_cut_short = True
        except ExhaustedError:
            simulation.muted, simulation.attempts, simulation.guards, simulation.site = before
            raise
        simulation.muted, simulation.attempts, simulation.guards, simulation.site = before
        return run

    def pass_over(self, hook: Hook) -> None:
        """Mark as not known whatever else the source would have changed, had it been followed."""
        function = hook.function
        for table in self._tables_changed.pop(function, ()):
            if (table, ()) not in self._simulation.ledger.tables:
                table.gap = Gap(f"{hook.word} was not followed every time")
        if function is None:
            return
        # Some registrars add to the module that calls them.
        mentioned = function.definition.words.replace(".", " ").split()
        callers_names = self._simulation.owner.scope.names
        if "setattr" in mentioned:
            callers_names.gap = Gap(f"{hook.word} may set it")
        if "__all__" in mentioned:
            _leave_open(callers_names.get("__all__"))


def _draw_conclusions(run: SourceRun, tests: list[KeyTest], errors: list[Raised]) -> None:
    for events in (run.stores, tests, errors):
        run.moments.update(event.at for event in events)
    run.has_tested_keys = bool(tests)
    if only_fills_lists(run.stores, tests):
        run.groups = [store.previous if store.is_kept_out else store.value for store in run.stores]
        run.groups += [test.found for test in tests]
    if not tests:
        run.refusal = next((error for error in errors if error.is_explicit and not error.at.guards), None)


def _leave_open(names: Value) -> None:
    """Let a list end in any number of items that are not known."""
    if isinstance(names, List) and not (names.items and isinstance(names.items[-1], Gap)):
        names.items.append(Gap())
