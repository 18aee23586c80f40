"""Conditions and loops. Where the way cannot be decided, every way is followed under a guard."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from indexer.interpreter.context import StopError
from indexer.interpreter.expressions import Expressions
from indexer.interpreter.guards import Guard, Guards
from indexer.interpreter.state import RaisedError
from indexer.interpreter.values import (
    MISSING,
    List,
    Scope,
    Unknown,
    Value,
    either,
)
from indexer.source import facts as f

Exit = str | None
"""How a block was left: None at its end, or `return`, `break` or `continue`."""
Body = Callable[[], Exit]
_MAX_DOUBTS = 8


@dataclass
class Way:
    """One of several ways that were followed from the same point."""

    own: Guards
    guards: Guards
    """Those at its end."""
    left: Exit = None
    error: RaisedError | None = None


@dataclass
class _Loop:
    start: Guards
    exits: int
    """How many exits its scope had seen when it began."""
    doubts: Guards = ()
    """One guard for each round that may have been the last."""
    is_over: bool = False
    is_widened: bool = False
    stop: StopError = field(default_factory=StopError)


class ControlFlow(Expressions):
    @abstractmethod
    def run(self, block: f.Block, scope: Scope) -> Exit: ...

    def take_way(self, body: Body, guards: Guards) -> Way:
        before = self.guards
        self.enter(guards)
        try:
            left = body()
            return Way(guards, self.guards, left)
        except RaisedError as error:
            return Way(guards, self.guards, error=error)
        finally:
            self.guards = before

    def join(self, ways: list[Way]) -> Exit:
        """A way that raises is taken not to happen: importing is assumed to succeed."""
        errors = [way.error for way in ways if way.error]
        onward = [way for way in ways if not way.error]
        if not onward:
            raise errors[-1]
        for error in errors:
            self.note_raised(error)
        if len(onward) == 1:
            for guard in onward[0].own:
                self.confirm(guard)
            self.guards = onward[0].guards
            return onward[0].left
        exits = {way.left for way in onward}
        staying = [way for way in onward if way.left is None]
        if len(staying) == 1:
            self.guards = staying[0].guards
        elif len(exits) > 1 or any(len(way.guards) > len(self.guards) + len(way.own) for way in staying):
            self.guards += (Guard(),)
        return next(left for left in (None, "continue", "break", "return") if left in exits)

    def run_if(self, statement: f.If, scope: Scope) -> Exit:
        ways: list[Way] = []
        passed: Guards = ()
        last = statement.otherwise
        for arm in statement.arms:
            self.at(scope.module, -1)
            verdict: bool | Guard = False
            with self.perhaps(*passed):
                verdict = self.decide(arm.test, scope)
            if verdict is True:
                last = arm.body
                break
            if isinstance(verdict, Guard):
                ways.append(self.take_way(partial(self.run, arm.body, scope), (*passed, verdict)))
                if not ways[-1].error:
                    passed += (verdict.opposite(),)
        if not ways:
            return self.run(last, scope)
        return self.join([*ways, self.take_way(partial(self.run, last, scope), passed)])

    def run_loop(self, statement: f.Loop, scope: Scope) -> Exit:
        loop = _Loop(self.guards, len(scope.exits))
        try:
            if statement.target is None:
                while (verdict := self.decide(statement.source, scope)) is True and not loop.doubts:
                    self._run_round(statement, scope, loop, None)
                if verdict is not False:
                    with self.perhaps(Guard(repeats=True)):
                        self._run_round(statement, scope, loop, None)
            else:
                iterable = self.evaluate(statement.source, scope)
                self.each(iterable, lambda item: self._run_round(statement, scope, loop, item))
        except StopError as stop:
            if stop is not loop.stop:
                raise
        self.guards = loop.start
        exits = set(scope.exits[loop.exits :])
        scope.exits[loop.exits :] = ["return"] if "return" in exits else []
        if loop.is_over and exits == {"return"}:
            return "return"
        if "return" in exits:
            self.guards += (Guard(),)
        if loop.is_over or not statement.otherwise:
            return None
        if "break" not in exits:
            return self.run(statement.otherwise, scope)
        guard = Guard()
        ways = [self.take_way(lambda: self.run(statement.otherwise, scope), (guard,))]
        return self.join([*ways, self.take_way(lambda: None, (guard.opposite(),))])

    def _run_round(self, statement: f.Loop, scope: Scope, loop: _Loop, item: Value) -> None:
        self.spend(1 + 5 * len(loop.doubts))  # each makes every name costlier to read
        own = self.guards_since(loop.start)
        if not loop.is_widened and any(guard.repeats for guard in own):
            loop.is_widened = True
            self._widen(statement.body, scope)
        before, exits = self.guards, len(scope.exits)
        left: Exit = None
        with self.perhaps(*loop.doubts):
            if statement.target is not None:
                self.assign(statement.target, item, scope)
            left = self.run(statement.body, scope)
        self.guards = before
        if left in ("break", "return") and not own:
            loop.is_over = True
            raise loop.stop
        if len(scope.exits) > exits:
            loop.doubts = (*loop.doubts[-_MAX_DOUBTS:], Guard())

    def _widen(self, body: f.Block, scope: Scope) -> None:
        """Before a body that runs any number of times: whatever it assigns may come from an earlier round."""
        for statement in f.statements(body):
            for name in f.bound_names(statement):
                home = scope.outer.get(name, scope)
                held = self.read(home.names, name)
                if held is not MISSING and not (isinstance(statement, f.Augment) and isinstance(held, List)):
                    home.names.entries[name] = either([held, Unknown("it changes in a loop of unknown length")])
