"""Conditions and loops. Where the way cannot be decided, every way is followed under a guard."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import field
from functools import partial

from indexer.interpreter.context import StopError
from indexer.interpreter.expressions import Expressions
from indexer.interpreter.guards import Guard, Guards
from indexer.interpreter.state import RaisedError
from indexer.interpreter.values import MISSING, List, Scope, Unknown, Value, either
from indexer.plumbing.dataclass import dataclass
from indexer.source import facts

BlockExit = str | None
"""How a block was left: None at its end, or `return`, `break` or `continue`."""
RunBlock = Callable[[], BlockExit]

CHANGES_IN_LOOP = "it changes in a loop of unknown length"
_MAX_LOOP_GUARDS = 8


@dataclass
class Way:
    """One of several ways through the code that were followed from the same point, and how it ended."""

    own_guards: Guards
    """The guards under which it is taken."""
    final_guards: Guards
    """All the guards at its end. A `return` that it may have made on the way leaves one more."""
    exit: BlockExit = None
    error: RaisedError | None = None


@dataclass
class _RunningLoop:
    guards: Guards
    """The guards under which it began."""
    earlier_exits: int
    """How many exits its scope had seen when it began."""
    goes_on: Guards = ()
    """One guard for each round that may have been the last."""
    is_over: bool = False
    """A `break` or a `return` surely ended it."""
    is_widened: bool = False
    stop: StopError = field(default_factory=StopError)


class ControlFlow(Expressions):
    """The layer that follows `if`, `for` and `while`.

    All ways write to the same tables, each under its own guards, so that no state is copied or merged.
    """

    @abstractmethod
    def run(self, block: facts.Block, scope: Scope) -> BlockExit:
        """Follow the statements of a block, and return how it was left."""

    def take_way(self, body: RunBlock, guards: Guards) -> Way:
        """Follow one way under its guards, and return how it ended, for `join`."""
        guards_before = self.guards
        self.enter(guards)
        try:
            block_exit = body()
            return Way(guards, self.guards, block_exit)
        except RaisedError as error:
            return Way(guards, self.guards, error=error)
        finally:
            self.guards = guards_before

    def join(self, ways: list[Way]) -> BlockExit:
        """Set the guards for the code after several ways, and return how they were left.

        A way that raises is taken not to happen, since importing is assumed to succeed.
        """
        errors = [way.error for way in ways if way.error]
        survivors = [way for way in ways if not way.error]
        if not survivors:
            raise errors[-1]
        for error in errors:
            self.note_raised(error)
        if len(survivors) == 1:
            [way] = survivors
            for guard in way.own_guards:
                self.confirm(guard)
            self.guards = way.final_guards
            return way.exit

        # After `if test: return`, the rest of the block runs only where the test failed.
        exits = {way.exit for way in survivors}
        staying = [way for way in survivors if way.exit is None]
        if len(staying) == 1:
            self.guards = staying[0].final_guards
        elif len(exits) > 1 or any(self._may_have_left(way) for way in staying):
            self.guards += (Guard(),)
        nearest_first = (None, "continue", "break", "return")
        return next(block_exit for block_exit in nearest_first if block_exit in exits)

    def _may_have_left(self, way: Way) -> bool:
        return len(way.final_guards) > len(self.guards) + len(way.own_guards)

    def run_if(self, statement: facts.If, scope: Scope) -> BlockExit:
        """Follow each branch that may be taken."""
        ways: list[Way] = []
        none_taken: Guards = ()
        last_block = statement.otherwise
        for arm in statement.arms:
            self.at(scope.module, -1)
            verdict: bool | Guard = False
            with self.perhaps(*none_taken):
                verdict = self.decide(arm.test, scope)
            if verdict is True:
                last_block = arm.body
                break
            if isinstance(verdict, Guard):
                way = self.take_way(partial(self.run, arm.body, scope), (*none_taken, verdict))
                ways.append(way)
                if not way.error:
                    none_taken += (verdict.opposite(),)
        if not ways:
            return self.run(last_block, scope)
        ways.append(self.take_way(partial(self.run, last_block, scope), none_taken))
        return self.join(ways)

    def run_loop(self, statement: facts.Loop, scope: Scope) -> BlockExit:
        """Follow a loop round by round. Once the number of rounds is not known, one more stands for all the rest."""
        loop = _RunningLoop(self.guards, len(scope.exits))
        try:
            if statement.target is None:
                self._run_while(statement, scope, loop)
            else:
                iterable = self.evaluate(statement.source, scope)
                self.each(iterable, partial(self._run_round, statement, scope, loop))
        except StopError as stop:
            if stop is not loop.stop:
                raise
        self.guards = loop.guards

        # Its breaks end here, but its returns concern the loops around it too.
        exits = set(scope.exits[loop.earlier_exits :])
        del scope.exits[loop.earlier_exits :]
        if "return" in exits:
            scope.exits.append("return")
            if loop.is_over and "break" not in exits:
                return "return"
            self.guards += (Guard(),)
        if loop.is_over or not statement.otherwise:
            return None
        return self._run_loop_else(statement.otherwise, scope, may_break="break" in exits)

    def _run_while(self, statement: facts.Loop, scope: Scope, loop: _RunningLoop) -> None:
        verdict = self.decide(statement.source, scope)
        while verdict is True and not loop.goes_on:
            self._run_round(statement, scope, loop, None)
            verdict = self.decide(statement.source, scope)
        if verdict is not False:
            with self.perhaps(Guard(repeats=True)):
                self._run_round(statement, scope, loop, None)

    def _run_loop_else(self, block: facts.Block, scope: Scope, *, may_break: bool) -> BlockExit:
        if not may_break:
            return self.run(block, scope)
        ran_out = Guard()
        with_else = self.take_way(partial(self.run, block, scope), (ran_out,))
        without_else = self.take_way(lambda: None, (ran_out.opposite(),))
        return self.join([with_else, without_else])

    def _run_round(self, statement: facts.Loop, scope: Scope, loop: _RunningLoop, item: Value) -> None:
        """Follow the body once. Raises the loop's `stop` if that surely ends it."""
        self.spend(1 + 5 * len(loop.goes_on))  # each guard makes every name costlier to read
        item_guards = self.guards_since(loop.guards)
        if not loop.is_widened and any(guard.repeats for guard in item_guards):
            loop.is_widened = True
            self._widen(statement.body, scope)

        guards_before = self.guards
        exits_before = len(scope.exits)
        block_exit: BlockExit = None
        with self.perhaps(*loop.goes_on):
            if statement.target is not None:
                self.assign(statement.target, item, scope)
            block_exit = self.run(statement.body, scope)
        self.guards = guards_before

        if block_exit in ("break", "return") and not item_guards:
            loop.is_over = True
            raise loop.stop
        if len(scope.exits) > exits_before:
            loop.goes_on = (*loop.goes_on[-_MAX_LOOP_GUARDS:], Guard())

    def _widen(self, body: facts.Block, scope: Scope) -> None:
        """Prepare for a body that runs any number of times: whatever it assigns may come from an earlier round."""
        for statement in facts.statements(body):
            for name in facts.bound_names(statement):
                names = scope.outer.get(name, scope).names
                value = self.read(names, name)
                is_same_list = isinstance(statement, facts.Augment) and isinstance(value, List)  # `items += more`
                if value is not MISSING and not is_same_list:
                    names.entries[name] = either([value, Unknown(CHANGES_IN_LOOP)])
