"""Conditions, loops, `try` and `with`. Where the way cannot be decided, every way is followed under a guard."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from indexer.interpreter import operators
from indexer.interpreter.context import StopError
from indexer.interpreter.expressions import Expressions
from indexer.interpreter.guards import Guard, Guards
from indexer.interpreter.hierarchy import is_subclass
from indexer.interpreter.known import is_unclear, listed, primary
from indexer.interpreter.state import Attempt, RaisedError
from indexer.interpreter.values import (
    MISSING,
    External,
    Function,
    Instance,
    List,
    Partial,
    Scope,
    Stream,
    Unknown,
    Value,
    either,
)
from indexer.source import facts as f

Exit = str | None
"""How a block was left: None at its end, or `return`, `break` or `continue`."""
_Body = Callable[[], Exit]
_ANY_ERROR = External("builtins.BaseException")


@dataclass
class _Way:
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


class Flow(Expressions):
    @abstractmethod
    def run(self, block: f.Block, scope: Scope) -> Exit: ...

    def _follow(self, body: _Body, guards: Guards) -> _Way:
        before, self.guards = self.guards, self.guards + guards
        self.spend(len(before) // 10)
        try:
            left = body()
            return _Way(guards, self.guards, left)
        except RaisedError as error:
            return _Way(guards, self.guards, error=error)
        finally:
            self.guards = before

    def _join(self, ways: list[_Way]) -> Exit:
        """A way that raises is taken not to happen: importing is assumed to succeed."""
        errors = [way.error for way in ways if way.error]
        onward = [way for way in ways if not way.error]
        if not onward:
            raise errors[-1]
        for error in errors:
            self.note_raised(error)
        if len(onward) == 1:
            for guard in onward[0].own:
                guard.is_certain = True
            self.guards = onward[0].guards
            return onward[0].left
        exits = {way.left for way in onward}
        staying = [way for way in onward if way.left is None]
        if len(staying) == 1:
            self.guards = staying[0].guards
        elif len(exits) > 1 or any(len(way.guards) > len(self.guards) + len(way.own) for way in staying):
            self.guards += (Guard(),)
        return None if staying else "continue" if "continue" in exits else "break" if "break" in exits else "return"

    def run_if(self, statement: f.If, scope: Scope) -> Exit:
        ways: list[_Way] = []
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
                ways.append(self._follow(partial(self.run, arm.body, scope), (*passed, verdict)))
                passed += () if ways[-1].error else (verdict.opposite(),)
        if not ways:
            return self.run(last, scope)
        return self._join([*ways, self._follow(lambda: self.run(last, scope), passed)])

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
        self.guards += (Guard(),) if "return" in exits else ()
        if loop.is_over or not statement.otherwise:
            return None
        if "break" not in exits:
            return self.run(statement.otherwise, scope)
        guard = Guard()
        ways = [self._follow(lambda: self.run(statement.otherwise, scope), (guard,))]
        return self._join([*ways, self._follow(lambda: None, (guard.opposite(),))])

    def _run_round(self, statement: f.Loop, scope: Scope, loop: _Loop, item: Value) -> None:
        self.spend()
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
            loop.doubts += (Guard(),)

    def _widen(self, body: f.Block, scope: Scope) -> None:
        """Before a body that runs any number of times: whatever it assigns may come from an earlier round."""
        for statement in f.statements(body):
            for name in f.bound_names(statement):
                home = scope.outer.get(name, scope)
                held = self.read(home.names, name)
                if held is not MISSING and not (isinstance(statement, f.Augment) and isinstance(held, List)):
                    home.names.entries[name] = either([held, Unknown("it changes in a loop of unknown length")])

    def run_try(self, statement: f.Try, scope: Scope) -> Exit:
        if not statement.final:
            return self._run_handled(statement, scope)
        guards = self.guards
        try:
            left = self._run_handled(statement, scope)
        except (RaisedError, StopError):
            self.guards = guards
            if left := self._run_finally(statement.final, scope):
                return left
            raise
        guards, self.guards = self.guards, guards
        left = self._run_finally(statement.final, scope) or left
        self.guards += guards[len(self.guards) :]
        return left

    def _run_finally(self, block: f.Block, scope: Scope) -> Exit:
        returns = len(scope.returns)
        if (left := self.run(block, scope)) == "return":
            del scope.returns[:returns]
        return left

    def _run_handled(self, statement: f.Try, scope: Scope) -> Exit:
        def handle(arm: f.Arm, exception: Value) -> Exit:
            if arm.name:
                self.assign(f.Name(arm.name), exception, scope)
            self.handling.append(exception)
            try:
                return self.run(arm.body, scope)
            finally:
                self.handling.pop()

        handlers = [(self.evaluate(arm.test, scope), partial(handle, arm)) for arm in statement.handlers]
        return self._attempt(
            lambda: self.run(statement.body, scope), handlers, lambda: self.run(statement.otherwise, scope)
        )

    def _attempt(
        self, body: _Body, handlers: Sequence[tuple[Value, Callable[[Value], Exit]]], otherwise: _Body
    ) -> Exit:
        if not handlers:
            return body()
        catches = tuple(option for caught, _ in handlers for option in listed(caught) or [caught])
        attempt, guard = Attempt(catches), Guard(is_try=True)
        before, self.attempts = self.attempts, (*self.attempts, attempt)
        try:
            first = self._follow(body, (guard,))
        finally:
            self.attempts = before
        if not first.error and first.left is None:
            first = self._follow(otherwise, first.guards[len(self.guards) :])
            first.own, error = (guard,), None
        else:
            error = first.error
        ways = [] if error else [first]
        for number, (caught, handler) in enumerate(handlers):
            matches = is_subclass(error.type, caught) if error else False
            if error and matches and not attempt.is_doubted and not ways:
                guard.is_certain = True
                return handler(error.value)
            if matches is not False or attempt.is_doubted:
                exception = error.value if error and matches else Instance(caught, [], {}, is_opaque=True)
                own = (guard.opposite(), Guard((guard.subject, "handler"), equals=str(number)))[: len(handlers)]
                ways.append(self._follow(partial(handler, exception), own))
            if matches:
                break
        else:
            ways += [first] if error else []
        return self._join(ways)

    def run_with(self, statement: f.With, scope: Scope) -> Exit:
        manager = primary(self.evaluate(statement.manager, scope))

        def body(entered: Value) -> Exit:
            if statement.target is not None:
                self.assign(statement.target, entered, scope)
            return self.run(statement.body, scope)

        if isinstance(manager, Instance) and manager.of == External("contextlib.suppress"):
            return self._attempt(lambda: body(None), [(tuple(manager.args), lambda exception: None)], lambda: None)
        if isinstance(manager, Instance) and isinstance(manager.content, Stream):
            return self._run_inside_generator(manager.content, body)
        if is_unclear(manager):
            return body(self.unknown(manager, via="with"))
        entered, leave = self.call(self.special(manager, "__enter__"), []), self.special(manager, "__exit__")
        before, self.attempts = self.attempts, (*self.attempts, *self._may_swallow(leave))
        try:
            left = body(entered)
        except RaisedError as error:
            self.attempts = before
            if operators.truth(self, self.call(leave, [error.type, error.value, Unknown()])) is False:
                raise
            return None
        finally:
            self.attempts = before
        self.call(leave, [None, None, None])
        return left

    def _may_swallow(self, leave: Value) -> list[Attempt]:
        """An `__exit__` that returns anything may end an exception."""
        function = leave.function if isinstance(leave, Partial) else None
        body = (
            self.library.body(function.scope.module.path or "", function.definition)
            if isinstance(function, Function)
            else None
        )
        results = (statement.value for statement in f.statements(body or []) if isinstance(statement, f.Exit))
        swallows = any(result not in (None, f.Constant(False), f.Constant(None)) for result in results)
        return [Attempt((_ANY_ERROR,))] if swallows else []

    def _run_inside_generator(self, generator: Stream, body: Callable[[Value], Exit]) -> Exit:
        """What `contextlib.contextmanager` does: the body runs where the generator yields, and raises into it."""
        guards = self.guards
        exits: list[Exit] = []

        def enter(value: Value) -> None:
            if not exits:  # several yields are in ways that exclude each other
                exits.append(None)
                inside, self.guards = self.guards, guards
                try:
                    exits[0] = body(value)
                finally:
                    self.guards = inside

        generator.produce(Reentrant(enter))
        return exits[0] if exits else body(Unknown())


@dataclass
class Reentrant:
    """A consumer whose exceptions the generator's own `try` may catch."""

    consumer: Callable[[Value], None]

    def __call__(self, item: Value) -> None:
        self.consumer(item)
