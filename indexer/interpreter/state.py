"""Where a run stands: its guards, its calls, its budget of steps, and the exceptions that would be caught."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import field

from indexer.interpreter.guards import Guard, Guards, undecided
from indexer.interpreter.hierarchy import is_subclass
from indexer.interpreter.known import dotted_name, fingerprint, is_unclear, text_of, why_unknown
from indexer.interpreter.thrift import Thrift
from indexer.interpreter.trace import Frame, Moment, Raised, Site, Step, Trace
from indexer.interpreter.values import MISSING, Either, External, Instance, Module, Unknown, Value, either
from indexer.plumbing.dataclass import dataclass

STEPS = 200_000
"""The most steps that one top-level statement may take."""
STEPS_PER_MODULE = 10 * STEPS
IDLE_STEPS = 30_000
"""The most steps that a call may take without storing anything that outlives it."""
DEPENDENCY_STEPS = 10_000
"""The same, for a function of an installed package."""
COSTLY_STEPS = 1_000
"""The same, for a function that has been given up `_COSTLY_AFTER` times, and for any once `Thrift` is spent."""
_COSTLY_AFTER = 3
_MAX_RENEWALS = 100
_REVIEW_EVERY = 500

OUT_OF_STEPS = "working it out takes more than the limit of steps"
HOST_ERRORS = (RecursionError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""What a slip in one of our own models could raise. It ends the statement that was being followed, and no more."""
_IMPORT_ERROR = External("builtins.ImportError")


class ExhaustedError(Exception):
    """The budget is spent. `frame` is the call to give up; with none it is the whole statement."""

    def __init__(self, frame: Frame | None = None) -> None:
        self.frame = frame


class RaisedError(Exception):
    """An exception in the code that is being followed."""

    def __init__(self, value: Value, at: Moment, *, is_explicit: bool) -> None:
        self.value = value
        self.type = value.of if isinstance(value, Instance) else value
        self.at = at
        self.is_explicit = is_explicit
        """It comes from `raise` or `assert`."""


@dataclass(eq=False, slots=True)
class Attempt:
    """A `try` whose body is running."""

    catches: tuple[Value, ...]
    is_doubted: bool = False
    """Something in it may have raised."""
    only_imports: bool = field(init=False)
    """It catches nothing but failed imports."""

    def __post_init__(self) -> None:
        self.only_imports = all(is_subclass(caught, _IMPORT_ERROR) for caught in self.catches)


@dataclass(eq=False, slots=True)
class _GuardedBlock:
    """What `State.perhaps` gives. It is entered at every branch, for which `contextmanager` is too slow."""

    state: "State"
    guards_before: Guards
    has_guards: bool

    def __enter__(self) -> None:
        pass

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> bool:
        is_noted = False
        if self.has_guards and isinstance(error, RaisedError):
            self.state.note_raised(error)
            is_noted = True
        self.state.guards = self.guards_before
        return is_noted


class State:
    """The first layer of the machine, which holds all that changes as code runs.

    Work is counted in steps and never timed, so that no answer depends on how busy the computer is.
    """

    def __init__(self) -> None:
        self.trace = Trace()
        self.owner = Module("", None)
        """The module whose top level is running."""
        self.guards: Guards = ()
        """The guards that were entered since that module began."""
        self.importers_guards: Guards = ()
        """The guards under which that module is being imported."""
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
        self.thrift = Thrift()
        self._times_given_up: Counter[str] = Counter()
        self._stores_by_site: Counter[Site] = Counter()

    def now(self) -> Moment:
        """Return the present moment, for an event of the trace."""
        is_caught = bool(self.attempts) and not all(attempt.only_imports for attempt in self.attempts)
        return Moment(self.owner, self.site, self.guards, self.frame, self.step, is_caught)

    def at(self, module: Module, site: int) -> None:
        """Note the place that whatever happens next is put down to."""
        if self.frame is None or not self.frame.keeps_site:
            self.site = Site(module.path or "", site)

    def running_calls(self) -> Iterable[Frame]:
        """Return the calls that have begun and not ended, innermost first."""
        return self.frame.stack() if self.frame else ()

    # The budget

    def spend(self, steps: int = 1) -> None:
        """Pay for work. Raises ExhaustedError when the statement, or one of its calls, has had too much."""
        self.steps += steps
        if self.steps > self.next_review:
            self._review_budget()

    def _review_budget(self) -> None:
        if self.steps > self.step_limit:
            raise ExhaustedError
        self.next_review = min(self.steps + _REVIEW_EVERY, self.step_limit)
        for frame in self.running_calls():
            is_idle = frame.stores == len(self.trace.stores)
            if is_idle and self.steps - frame.steps > self._idle_steps_allowed(frame):
                if not frame.guards:
                    self._times_given_up[frame.function.target] += 1
                raise ExhaustedError(frame)

    def _idle_steps_allowed(self, frame: Frame) -> int:
        function = frame.function
        if self._times_given_up[function.target] >= _COSTLY_AFTER or self.thrift.is_spent:
            return COSTLY_STEPS
        allowed = DEPENDENCY_STEPS if function.scope.module.is_dependency else IDLE_STEPS
        if frame.caller:  # the ways through the code double with each undecided condition, so each gets half
            allowed //= 2 ** len(undecided(frame.guards))
        return max(allowed, COSTLY_STEPS)

    def note_cost(self, frame: Frame) -> None:
        """Count a call that ends, after many steps and with nothing stored, as one that was given up."""
        if self.steps - frame.steps > DEPENDENCY_STEPS and frame.stores == len(self.trace.stores):
            self._times_given_up[frame.function.target] += 1

    def note_progress(self) -> None:
        """Note that the running calls have done something that lasts, so that they do not count as idle."""
        for frame in self.running_calls():
            frame.steps = self.steps

    def renew_budget(self) -> None:
        """Give more steps to a statement that has just stored something, as it may be working through a long list.

        Each place gets this only so often, or a loop that stores without end would never be stopped.
        """
        self._stores_by_site[self.site] += 1
        if self._stores_by_site[self.site] <= _MAX_RENEWALS and self.steps < STEPS_PER_MODULE:
            self.step_limit = max(self.step_limit, self.steps + IDLE_STEPS)

    # Exceptions

    def may_raise(self, *, on_import: bool = False) -> None:
        """Note that what was just done may have raised, so that the handlers around it are followed too.

        A `try` that catches only `ImportError` is concerned only `on_import`.
        """
        self.owner.may_fail = True
        for attempt in self.attempts:
            if on_import or not attempt.only_imports:
                attempt.is_doubted = True

    def is_caught(self, exception: Value) -> bool:
        """Return whether a running `try` may catch exceptions of this class."""
        return any(is_subclass(exception, attempt.catches) is not False for attempt in self.attempts)

    def fail(self, type_name: str, message: str, *, name: str = "", within: Value = None) -> Unknown:
        """Raise one of Python's own errors, such as a `KeyError`, in the code that is being followed.

        If nothing would catch it, it goes to the trace instead, and the run goes on with the unknown that is returned.
        """
        exception = External(f"builtins.{type_name}")
        if self.is_caught(exception):
            raise RaisedError(Instance(exception, [Unknown()], {}), self.now(), is_explicit=False)
        self.owner.may_fail = True
        self.trace.raised.append(Raised(self.now(), type_name, message, name, within))
        return Unknown(message)

    def note_raised(self, error: RaisedError) -> None:
        """Note an exception that ends one way through the code, and is not passed on."""
        if self.is_caught(error.type):
            self.may_raise(on_import=True)
            return
        self.owner.may_fail = True
        message = ""
        if isinstance(error.value, Instance) and error.value.args:
            message = text_of(error.value.args[0]) or ""
        type_name = (dotted_name(error.type) or "an error").rpartition(".")[2]
        self.trace.raised.append(Raised(error.at, type_name, message, is_explicit=error.is_explicit))

    def catching(self, type_name: str, action: Callable[[], Value]) -> Value:
        """Return the result of an action, with MISSING in its place if it raises that error, or beside it if it may."""
        exception = External(f"builtins.{type_name}")
        attempts_before = self.attempts
        guards_before = self.guards
        attempt = Attempt((exception,))
        self.attempts = (*attempts_before, attempt)
        try:
            result = action()
            return either([result, MISSING]) if attempt.is_doubted else result
        except RaisedError as error:
            if not is_subclass(error.type, exception):
                raise
            return MISSING
        finally:
            self.attempts = attempts_before
            self.guards = guards_before

    # What is not known

    def unknown(self, *values: Value, via: str = "") -> Unknown:
        """Return the result of an operation on values that are not all known, and note that it may raise.

        `via` names the operation. With it, the same operation on the same values gives the same unknown again.
        """
        self.may_raise()
        key = (via, fingerprint(values)) if via else None
        for value in values:
            if is_unclear(value) and (reason := why_unknown(value)):
                return Unknown(reason, key=key)
        return Unknown(key=key)

    def enter(self, guards: Guards) -> None:
        """Go on under more guards. That costs steps, since each guard makes every later read slower."""
        self.spend(len(self.guards) ** 2 // 100)
        self.guards += guards

    def perhaps(self, *guards: Guard) -> "_GuardedBlock":
        """Run a block that happens only where the guards hold. If it raises, they are taken not to."""
        block = _GuardedBlock(self, self.guards, bool(guards))
        self.enter(guards)
        return block

    def for_each_option(self, value: Either, action: Callable[[Value], Value]) -> Value:
        """Return the results of an action on each thing that a value may be. None is left out: using it would raise."""
        options = [option for option in value.options if option is not None]
        if len(options) < len(value.options) and self.attempts:
            self.may_raise()
        if len(options) == 1:
            return action(options[0])
        results = []
        for number, option in enumerate(options):
            is_this_option = Guard((fingerprint(value), "is"), equals=str(number))
            with self.perhaps(is_this_option):
                results.append(action(option))
        return either(results) if results else self.unknown(value)
