"""Conditions, loops and `try`. Where the way cannot be decided, every way is followed under a guard."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from indexer.interpreter import containers
from indexer.interpreter.values import Either, External, Gap, Guard, Instance, Scope, Unknown, Value, either, truth
from indexer.source import facts as f
from indexer.source.printer import show

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine

_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}
_OPPOSITES = {"!=": "==", "is not": "is", "not in": "in", ">=": "<", "<=": ">"}


class _Fork:
    """Runs several ways from the same bindings, and then joins what they bound."""

    def __init__(self, m: Machine, scope: Scope) -> None:
        self.m, self.scope = m, scope
        self.before = dict(scope.names)
        m.budget.spend(len(self.before) // 100)
        self.ends: list[tuple[str | None, dict[str, Value], tuple[Guard, ...]]] = []

    def follow(self, block: f.Block, guards: Sequence[Guard]) -> None:
        self.restore(self.before)
        with self.m.guarded(*guards):
            left = self.m.run(block, self.scope)
            self.ends.append((left, dict(self.scope.names), self.m.guards))

    def join(self) -> str | None:
        exits = [left for left, _, _ in self.ends]
        onward = [names for left, names, _ in self.ends if left not in ("return", "raise")]
        onward = onward or [names for _, names, _ in self.ends]
        self.restore(onward[0])
        for other in onward[1:]:
            for name, value in other.items():
                if self.scope.names.setdefault(name, value) is not value:
                    self.scope.names[name] = either([self.scope.names[name], value])
        # A way that raises is taken not to happen: importing is assumed to succeed.
        if not (exits := [left for left in exits if left != "raise"]):
            return "raise" if self.scope.kind == "function" else None
        if len(set(exits)) > 1:
            staying = [guards for left, _, guards in self.ends if left is None]
            self.m.guards = staying[0] if len(staying) == 1 else (*self.m.guards, Guard(object()))
            return None if staying else "continue" if "continue" in exits else "break"
        return exits[0]

    def restore(self, names: dict[str, Value]) -> None:
        self.scope.names.clear()
        self.scope.names.update(names)


def guard_of(m: Machine, test: f.Expression, scope: Scope) -> Guard:
    """The guard under which `test` holds. Tests that are each other's opposite get the same subject."""
    tolerant = any(m.registrars.is_registry(word, scope) for word in f.words(test))
    holds, equals = True, ""
    while isinstance(test, f.Unary) and test.operator == "not":
        test, holds = test.operand, not holds
    if isinstance(test, f.Chain) and len(test.operators) == 1:
        if test.operators[0] in _OPPOSITES:
            test, holds = f.Chain([_OPPOSITES[test.operators[0]]], test.operands), not holds
        if test.operators[0] == "==" and isinstance(test.operands[1], f.Constant):
            equals = show(test.operands[1])
            test = test.operands[0]
    subject: Hashable = (scope, show(test))
    if f.dotted(test) and isinstance(value := m.evaluate(test, scope), Unknown | Either | External | Instance):
        subject = subject if isinstance(test, f.Attribute) and isinstance(value, Unknown) else value
    return Guard(subject, holds, equals, tolerant)


def opposite(guard: Guard) -> Guard:
    return guard._replace(holds=not guard.holds)


def run_if(m: Machine, statement: f.If, scope: Scope) -> str | None:
    fork: _Fork | None = None
    passed: list[Guard] = []
    last = statement.otherwise
    for arm in statement.arms:
        verdict = truth(m.evaluate(arm.test, scope))
        if verdict:
            last = arm.body
            break
        if verdict is None:
            fork = fork or _Fork(m, scope)
            guard = guard_of(m, arm.test, scope)
            fork.follow(arm.body, [*passed, guard])
            fork.restore(fork.before)
            passed.append(opposite(guard))
    if fork is None:
        return m.run(last, scope)
    if all(left == "raise" for left, _, _ in fork.ends):
        passed = []
    fork.follow(last, passed)
    return fork.join()


def run_loop(m: Machine, statement: f.Loop, scope: Scope) -> str | None:
    guards, returns = m.guards, len(scope.returns)
    left = _run_while(m, statement, scope) if statement.target is None else _run_for(m, statement, scope)
    if left is None:
        left = m.run(statement.otherwise, scope)
    elif left == "break":
        left = None
    if len(scope.returns) == returns:
        m.guards = guards
    return left


def _run_for(m: Machine, statement: f.Loop, scope: Scope) -> str | None:
    assert statement.target is not None
    can_leave = any(isinstance(s, f.Exit) and s.kind in ("break", "return") for s in f.statements(statement.body))
    for item in containers.items(m, m.evaluate(statement.source, scope)):
        guards = m.guards
        m.assign(statement.target, Unknown(item.reason) if isinstance(item, Gap) else item, scope)
        if isinstance(item, Gap):
            _run_some_times(m, statement.body, scope)
        elif (left := m.run(statement.body, scope)) not in (None, "continue"):
            return left
        if not can_leave:
            m.guards = guards
    return None


def _run_while(m: Machine, statement: f.Loop, scope: Scope) -> str | None:
    guards = m.guards
    while (verdict := truth(m.evaluate(statement.source, scope))) and m.guards == guards:
        if (left := m.run(statement.body, scope)) not in (None, "continue"):
            return left
    if verdict is not False:
        _run_some_times(m, statement.body, scope)
    return None


def _run_some_times(m: Machine, body: f.Block, scope: Scope) -> None:
    """A body that runs an unknown number of times. Whatever it counts up is unknown from the start."""
    for statement in f.statements(body):
        name = f.dotted(statement.target) if isinstance(statement, f.Augment) else None
        if name and not isinstance(scope.names.get(name, []), list):
            scope.names[name] = Unknown("it changes in a loop of unknown length")
    fork, guard = _Fork(m, scope), Guard(object())
    fork.follow(body, [guard])
    fork.follow([], [opposite(guard)])
    fork.join()


def run_try(m: Machine, statement: f.Try, scope: Scope) -> str | None:
    handlers = [arm for arm in statement.handlers if not _reraises(arm.body)]
    body = [*statement.body, *statement.otherwise]
    only_imports = all(f.words(arm.test) <= _IMPORT_ERRORS for arm in handlers)
    if not handlers:
        left = m.run(body, scope)
    else:
        fork, subject = _Fork(m, scope), object()
        fork.follow(body, [Guard(subject, True, "body", tolerant=not only_imports)])
        if fork.ends[0][0] == "raise" and len(handlers) == 1:
            left = m.run(handlers[0].body, scope)
        else:
            for number, arm in enumerate(handlers):
                fork.follow(arm.body, [Guard(subject, True, str(number))])
            left = fork.join()
    return m.run(statement.final, scope) or left


def _reraises(block: f.Block) -> bool:
    return bool(block) and isinstance(block[-1], f.Exit) and block[-1].kind == "raise"
