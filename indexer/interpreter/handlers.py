"""`try` and `with`: the statements that can end an exception."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from indexer.interpreter import operators
from indexer.interpreter.context import StopError
from indexer.interpreter.flow import Body, ControlFlow, Exit
from indexer.interpreter.guards import Guard, Guards
from indexer.interpreter.hierarchy import is_subclass
from indexer.interpreter.known import is_unclear, primary, sequence_items
from indexer.interpreter.state import Attempt, RaisedError
from indexer.interpreter.values import (
    External,
    Function,
    Instance,
    Partial,
    Scope,
    Stream,
    Unknown,
    Value,
)
from indexer.source import facts as f

_UNBOUND = External("builtins.UnboundLocalError")
_ANY_ERROR = External("builtins.BaseException")


class Handlers(ControlFlow):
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

    def _attempt(self, body: Body, handlers: Sequence[tuple[Value, Callable[[Value], Exit]]], otherwise: Body) -> Exit:
        if not handlers:
            return body()
        catches = tuple(option for caught, _ in handlers for option in sequence_items(caught) or [caught])
        attempt, guard = Attempt(catches), Guard(is_try=True)
        attempt.is_doubted = _UNBOUND in catches  # we do not work out which names are local
        before, self.attempts = self.attempts, (*self.attempts, attempt)
        try:
            first = self.take_way(body, (guard,))
        finally:
            self.attempts = before
        if not first.error and first.left is None:
            first = self.take_way(otherwise, first.guards[len(self.guards) :])
            first.own, error = (guard,), None
        else:
            error = first.error
        ways = [] if error else [first]
        for number, (caught, handler) in enumerate(handlers):
            matches = is_subclass(error.type, caught) if error else False
            if error and matches and not attempt.is_doubted and not ways:
                self.confirm(guard)
                return handler(error.value)
            if matches is not False or attempt.is_doubted:
                exception = error.value if error and matches else Instance(caught, [], {}, is_opaque=True)
                own: Guards = (guard.opposite(),)
                if len(handlers) > 1:
                    own += (Guard((guard.subject, "handler"), equals=str(number)),)
                ways.append(self.take_way(partial(handler, exception), own))
            if matches:
                break
        else:
            if error:  # no handler is sure to catch it
                ways.append(first)
        return self.join(ways)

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
        if not isinstance(function, Function):
            return []
        body = self.library.body(function.scope.module.path or "", function.definition)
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
