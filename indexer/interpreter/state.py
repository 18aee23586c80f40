"""Where a run stands: its guards, its calls, its budget, and the exceptions that would be caught."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from indexer.interpreter import trace
from indexer.interpreter.guards import Guard, Guards
from indexer.interpreter.hierarchy import is_subclass
from indexer.interpreter.known import dotted_name, fingerprint, is_unclear, text_of, why_unknown
from indexer.interpreter.trace import Frame, Moment, Site, Step, Trace
from indexer.interpreter.values import (
    MISSING,
    Either,
    External,
    Function,
    Instance,
    Module,
    Unknown,
    Value,
    either,
)

STEPS = 200_000
"""The most that one top-level statement may take."""
STEPS_PER_MODULE = 10 * STEPS
IDLE_STEPS = 30_000
"""The most that a call may take without storing anything that outlives it."""
DEPENDENCY_STEPS = 10_000
"""The same, for a function of an installed package."""
COSTLY_STEPS = 1_000
"""The same, for a function that has been given up several times."""
_TRIES = 3
_RENEWALS = 100
OUT_OF_STEPS = "working it out takes more than the limit of steps"
HOST_ERRORS = (RecursionError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""What a slip in one of our own models could raise. It ends the statement that was being followed, and no more."""
_REVIEW_EVERY = 500
_IMPORT_ERROR = External("builtins.ImportError")


class ExhaustedError(Exception):
    def __init__(self, frame: Frame | None = None) -> None:
        """`frame` is the call to give up; with none it is the whole statement."""
        self.frame = frame


class RaisedError(Exception):
    """An exception in the code that is being followed."""

    def __init__(self, value: Value, at: Moment, *, is_explicit: bool) -> None:
        self.value, self.at, self.is_explicit = value, at, is_explicit
        self.type = value.of if isinstance(value, Instance) else value


@dataclass(eq=False, slots=True)
class Attempt:
    """A `try` whose body is running."""

    catches: tuple[Value, ...]
    is_doubted: bool = False
    """Something in it may have raised."""
    only_imports: bool = field(init=False)

    def __post_init__(self) -> None:
        self.only_imports = all(is_subclass(caught, _IMPORT_ERROR) for caught in self.catches)


class State:
    def __init__(self) -> None:
        self.trace = Trace()
        self.owner = Module("", None)
        """The module whose top level is running."""
        self.guards: Guards = ()
        """Those that were entered since that module began."""
        self.importers_guards: Guards = ()
        self.loaded: dict[Module, Guards] | None = {}
        """The modules of the running program, each with the guards of its import. None stands for every module."""
        self.frame: Frame | None = None
        self.attempts: tuple[Attempt, ...] = ()
        self.handling: list[Value] = []
        """The exceptions whose handlers are running."""
        self.site = Site("")
        self.step: Step | None = None
        self.steps = 0
        self.step_limit = STEPS
        self.next_review = 0
        self._given_up: Counter[str] = Counter()
        self._stores_from: Counter[Site] = Counter()

    def now(self) -> Moment:
        is_caught = bool(self.attempts) and not all(attempt.only_imports for attempt in self.attempts)
        return Moment(self.owner, self.site, self.guards, self.frame, self.step, is_caught)

    def at(self, module: Module, site: int) -> None:
        """Notes the place that whatever happens next is put down to."""
        if self.frame is None or not self.frame.keeps_site:
            self.site = Site(module.path or "", site)

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > self.next_review:
            self.review_budget()

    def review_budget(self) -> None:
        if self.steps > self.step_limit:
            raise ExhaustedError
        self.next_review = min(self.steps + _REVIEW_EVERY, self.step_limit)
        for frame in self.frame.stack() if self.frame else ():
            if frame.stores == len(self.trace.stores) and self.steps - frame.steps > self._allowance(frame.function):
                self._given_up[frame.function.target] += 1
                raise ExhaustedError(frame)

    def note_cost(self, frame: Frame) -> None:
        """A call that ends, after many steps and with nothing stored, counts as one that was given up."""
        if self.steps - frame.steps > DEPENDENCY_STEPS and frame.stores == len(self.trace.stores):
            self._given_up[frame.function.target] += 1

    def _allowance(self, function: Function) -> int:
        if self._given_up[function.target] >= _TRIES:
            return COSTLY_STEPS
        return DEPENDENCY_STEPS if function.scope.module.is_dependency else IDLE_STEPS

    def note_progress(self) -> None:
        """The running calls have done something that lasts, so they are not idle."""
        for frame in self.frame.stack() if self.frame else ():
            frame.steps = self.steps

    def renew_budget(self) -> None:
        """A statement that stores, and not too often from one place, is working through a list that is written out."""
        self._stores_from[self.site] += 1
        if self._stores_from[self.site] <= _RENEWALS and self.steps < STEPS_PER_MODULE:
            self.step_limit = max(self.step_limit, self.steps + IDLE_STEPS)

    def enter(self, guards: Guards) -> None:
        """Goes on under more guards. The more there are, the more it costs to read anything."""
        self.spend(len(self.guards) ** 2 // 100)
        self.guards += guards

    # What is not known

    def unknown(self, *values: Value, via: str = "") -> Unknown:
        """The result of an operation on values that are not all known. Such an operation may also raise."""
        self.may_raise()
        key = (via, fingerprint(values)) if via else None
        reason = next((why_unknown(value) for value in values if is_unclear(value)), None)
        return Unknown(reason, key=key) if reason else Unknown(key=key)

    def may_raise(self, *, on_import: bool = False) -> None:
        self.owner.may_fail = True
        for attempt in self.attempts:
            if on_import or not attempt.only_imports:
                attempt.is_doubted = True

    def is_caught(self, exception: Value) -> bool:
        return any(is_subclass(exception, attempt.catches) is not False for attempt in self.attempts)

    def fail(self, type_name: str, message: str, *, name: str = "", within: Value = None) -> Unknown:
        """An error of Python's own. If nothing would catch it, it is noted and the run goes on without the value."""
        exception = External(f"builtins.{type_name}")
        if self.is_caught(exception):
            raise RaisedError(Instance(exception, [Unknown()], {}), self.now(), is_explicit=False)
        self.owner.may_fail = True
        self.trace.raised.append(trace.Raised(self.now(), type_name, message, name, within))
        return Unknown(message)

    def note_raised(self, error: RaisedError) -> None:
        """An exception ends a way, and is not passed on."""
        if self.is_caught(error.type):
            self.may_raise(on_import=True)
            return
        self.owner.may_fail = True
        first = error.value.args[0] if isinstance(error.value, Instance) and error.value.args else None
        name = (dotted_name(error.type) or "an error").rpartition(".")[2]
        self.trace.raised.append(trace.Raised(error.at, name, text_of(first) or "", is_explicit=error.is_explicit))

    @contextmanager
    def perhaps(self, *guards: Guard) -> Iterator[None]:
        """For code that runs only where the guards hold. If it raises, they are taken not to."""
        before = self.guards
        self.enter(guards)
        try:
            yield
        except RaisedError as error:
            if not guards:
                raise
            self.note_raised(error)
        finally:
            self.guards = before

    def for_each_option(self, value: Either, action: Callable[[Value], Value]) -> Value:
        """The results of an action on each thing that a value may be. None is left out, as using it would raise."""
        options = [option for option in value.options if option is not None]
        if len(options) < len(value.options) and self.attempts:
            self.may_raise()
        if len(options) == 1:
            return action(options[0])
        results = []
        for number, option in enumerate(options):
            with self.perhaps(Guard((fingerprint(value), "is"), equals=str(number))):
                results.append(action(option))
        return either(results) if results else self.unknown(value)

    def catching(self, type_name: str, action: Callable[[], Value]) -> Value:
        """The result of an action, with MISSING in its place if it raises that error, or beside it if it may."""
        exception = External(f"builtins.{type_name}")
        before, guards = self.attempts, self.guards
        self.attempts = (*before, attempt := Attempt((exception,)))
        try:
            result = action()
            return either([result, MISSING]) if attempt.is_doubted else result
        except RaisedError as error:
            if not is_subclass(error.type, exception):
                raise
            return MISSING
        finally:
            self.attempts, self.guards = before, guards
