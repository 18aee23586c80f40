"""`try` and `with`: the statements that can end an exception.

    try:
        import apex    # which may fail, for all we know
        FAST = True
    except ImportError:
        FAST = False

The body and the handler are two *ways*. One is followed under the guard "the body succeeds", the other under its
opposite, and `join` brings them together: here `FAST` is then either value.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from indexer.interpreter import operators
from indexer.interpreter.context import StopError
from indexer.interpreter.flow import BlockExit, ControlFlow, RunBlock
from indexer.interpreter.guards import Guard, Guards
from indexer.interpreter.hierarchy import is_subclass
from indexer.interpreter.known import is_unclear, primary, sequence_items
from indexer.interpreter.state import Attempt, RaisedError
from indexer.interpreter.values import Consumer, External, Function, Instance, Partial, Scope, Stream, Unknown, Value
from indexer.plumbing.dataclass import dataclass
from indexer.source import facts

_UNBOUND_LOCAL = External("builtins.UnboundLocalError")
_ANY_ERROR = External("builtins.BaseException")
_SUPPRESS = External("contextlib.suppress")


class _ExceptClause(NamedTuple):
    caught: Value
    """The class, or the tuple of classes, after `except`."""
    run: Callable[[Value], BlockExit]
    """Follows its body, given the exception."""


@dataclass
class Reentrant:
    """A consumer whose exceptions the generator's own `try` may catch, as those in the body of a `with` are."""

    consumer: Consumer

    def __call__(self, item: Value) -> None:
        self.consumer(item)


class Handlers(ControlFlow):
    """The layer that follows `try` and `with`. A handler is followed only if the body raises, or may have."""

    def run_try(self, statement: facts.Try, scope: Scope) -> BlockExit:
        """Follow a `try`. Its `finally` runs under the guards of its start, as it runs whichever way was taken."""
        if not statement.final:
            return self._run_try_except(statement, scope)
        guards_before = self.guards
        try:
            block_exit = self._run_try_except(statement, scope)
        except (RaisedError, StopError):
            self.guards = guards_before
            final_exit = self._run_finally(statement.final, scope)
            if final_exit:
                return final_exit  # which ends the exception
            raise
        guards_after = self.guards
        self.guards = guards_before
        final_exit = self._run_finally(statement.final, scope)
        self.guards += guards_after[len(self.guards) :]  # those that the `try` added hold again
        return final_exit or block_exit

    def _run_finally(self, block: facts.Block, scope: Scope) -> BlockExit:
        earlier_returns = len(scope.returns)
        block_exit = self.run(block, scope)
        if block_exit == "return":
            del scope.returns[:earlier_returns]  # its value replaces theirs
        return block_exit

    def _run_try_except(self, statement: facts.Try, scope: Scope) -> BlockExit:
        clauses = []
        for arm in statement.handlers:
            caught = self.evaluate(arm.test, scope)
            clauses.append(_ExceptClause(caught, partial(self._run_handler, arm, scope)))
        body = partial(self.run, statement.body, scope)
        otherwise = partial(self.run, statement.otherwise, scope)
        return self._attempt(body, clauses, otherwise)

    def _run_handler(self, arm: facts.Arm, scope: Scope, exception: Value) -> BlockExit:
        if arm.name:
            self.assign(facts.Name(arm.name), exception, scope)
        self.handling.append(exception)
        try:
            return self.run(arm.body, scope)
        finally:
            self.handling.pop()

    def _attempt(self, body: RunBlock, clauses: Sequence[_ExceptClause], otherwise: RunBlock) -> BlockExit:
        """Follow a body, then its `else` if it runs to its end, and each handler that it may lead to."""
        if not clauses:
            return body()
        # The body, under a guard of its own. What may raise in it marks the attempt as doubted.
        catches: list[Value] = []
        for clause in clauses:
            catches += sequence_items(clause.caught) or [clause.caught]
        attempt = Attempt(tuple(catches))
        attempt.is_doubted = _UNBOUND_LOCAL in catches  # we do not work out which names are local

        succeeds = Guard(is_try=True)
        attempts_before = self.attempts
        self.attempts = (*attempts_before, attempt)
        try:
            main_way = self.take_way(body, (succeeds,))
        finally:
            self.attempts = attempts_before

        # The `else`. No handler catches what that raises, so the body's error is taken first.
        error = main_way.error
        if not error and main_way.exit is None:
            main_way = self.take_way(otherwise, main_way.final_guards[len(self.guards) :])
            main_way.own_guards = (succeeds,)

        # The handlers: each that may catch something, up to the first that surely catches the body's error.
        ways = [] if error else [main_way]
        for number, clause in enumerate(clauses):
            guards: Guards = (succeeds.opposite(),)
            if len(clauses) > 1:  # they exclude each other
                guards += (Guard((succeeds.subject, "handler"), equals=str(number)),)
            matches = is_subclass(error.type, clause.caught) if error else False  # None if we cannot tell
            if error and matches:
                if not attempt.is_doubted and not ways:
                    # Nothing else can have happened, so what the body did before it raised is certain.
                    self.confirm(succeeds)
                    return clause.run(error.value)
                ways.append(self.take_way(partial(clause.run, error.value), guards))
                return self.join(ways)
            if matches is None or attempt.is_doubted:
                exception = Instance(clause.caught, [], {}, is_opaque=True)
                ways.append(self.take_way(partial(clause.run, exception), guards))
        if error:  # no handler is sure to catch it
            ways.append(main_way)
        return self.join(ways)

    def run_with(self, statement: facts.With, scope: Scope) -> BlockExit:
        """Follow a `with`. A manager that we do not read is taken to do nothing."""
        manager = primary(self.evaluate(statement.manager, scope))

        def body(entered: Value) -> BlockExit:
            if statement.target is not None:
                self.assign(statement.target, entered, scope)
            return self.run(statement.body, scope)

        if isinstance(manager, Instance) and manager.of == _SUPPRESS:
            except_pass = _ExceptClause(tuple(manager.args), lambda exception: None)
            return self._attempt(partial(body, None), [except_pass], otherwise=lambda: None)
        if isinstance(manager, Instance) and isinstance(manager.content, Stream):
            return self._run_inside_generator(manager.content, body)
        if is_unclear(manager):
            return body(self.unknown(manager, via="with"))
        return self._run_between_enter_and_exit(manager, body)

    def _run_between_enter_and_exit(self, manager: Value, body: Callable[[Value], BlockExit]) -> BlockExit:
        """Call `__enter__`, the body and `__exit__`. An error goes on only if `__exit__` surely lets it through."""
        entered = self.call(self.special(manager, "__enter__"), [])
        exit_method = self.special(manager, "__exit__")
        attempts_before = self.attempts
        if self._may_swallow(exit_method):
            self.attempts = (*attempts_before, Attempt((_ANY_ERROR,)))
        try:
            block_exit = body(entered)
        except RaisedError as error:
            self.attempts = attempts_before
            is_swallowed = self.call(exit_method, [error.type, error.value, Unknown()])
            if operators.truth(self, is_swallowed) is False:
                raise
            return None
        finally:
            self.attempts = attempts_before
        self.call(exit_method, [None, None, None])
        return block_exit

    def _may_swallow(self, exit_method: Value) -> bool:
        """Return whether an `__exit__` may end an exception, which it does by returning something true."""
        function = exit_method.function if isinstance(exit_method, Partial) else None
        if not isinstance(function, Function):
            return False
        body = self.library.body(function.scope.module.path or "", function.definition)
        exits = [statement for statement in facts.statements(body or []) if isinstance(statement, facts.Exit)]
        surely_false = (None, facts.Constant(False), facts.Constant(None))
        return any(statement.value not in surely_false for statement in exits)

    def _run_inside_generator(self, generator: Stream, body: Callable[[Value], BlockExit]) -> BlockExit:
        """Do as `contextlib.contextmanager` does: the body runs where the generator yields, and raises into it."""
        guards_outside = self.guards
        has_yielded = False
        block_exit: BlockExit = None

        def enter(value: Value) -> None:
            nonlocal has_yielded, block_exit
            if has_yielded:
                return  # several yields are in ways that exclude each other
            has_yielded = True
            guards_inside = self.guards
            self.guards = guards_outside
            try:
                block_exit = body(value)
            finally:
                self.guards = guards_inside

        generator.produce(Reentrant(enter))
        return block_exit if has_yielded else body(Unknown())
