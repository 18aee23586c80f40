"""Follows the statements of a block in order, and binds what they assign."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from indexer.interpreter import arithmetic, operators
from indexer.interpreter.definitions import Definitions
from indexer.interpreter.flow import CHANGES_IN_LOOP, BlockExit
from indexer.interpreter.guards import Guard
from indexer.interpreter.known import is_outside, is_unclear, resolve_pending
from indexer.interpreter.state import RaisedError
from indexer.interpreter.trace import Site, Step
from indexer.interpreter.values import (
    MISSING,
    Class,
    Deferred,
    Either,
    External,
    Function,
    Instance,
    Partial,
    Scope,
    Unknown,
    Value,
)
from indexer.source import facts
from indexer.workspace.library import Library

# The statements that become a `Step` of the trace: those that act by themselves, and not through a block of theirs.
_STEPS = {facts.FunctionDef, facts.ClassDef, facts.Assign, facts.Evaluate, facts.Augment}


class Statements(Definitions):
    """The layer that runs blocks. It has the simple statements, and hands the compound ones to earlier layers."""

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._runners: dict[type, Callable[[Any, Scope], BlockExit]] = {
            facts.Assign: self._run_assignment,
            facts.Augment: self._run_augmented_assignment,
            facts.Import: self._run_import_statement,
            facts.Evaluate: self._run_expression,
            facts.FunctionDef: lambda node, scope: self._bind_name(scope, node.name, self.define_function(node, scope)),
            facts.ClassDef: lambda node, scope: self._bind_name(scope, node.name, self.define_class(node, scope)),
            facts.If: self.run_if,
            facts.Loop: self.run_loop,
            facts.Try: self.run_try,
            facts.With: self.run_with,
            facts.Exit: self._run_exit,
            facts.Assert: self._run_assert,
            facts.Delete: lambda node, scope: self.assign(node.target, MISSING, scope),
            facts.Declare: _declare,
        }

    def run(self, block: facts.Block, scope: Scope) -> BlockExit:
        for statement in block:
            self.spend()
            kind = type(statement)
            if kind in _STEPS and (self.frame is None or not self.frame.keeps_site):
                self.step = Step(statement, scope)
            if block_exit := self._runners[kind](statement, scope):
                return block_exit
        return None

    def _run_expression(self, statement: facts.Evaluate, scope: Scope) -> None:
        if isinstance(statement.value, facts.Call):
            self.evaluate_call(statement.value, scope, is_for_effect=True)
        else:
            self.evaluate(statement.value, scope)

    def _run_import_statement(self, statement: facts.Import, scope: Scope) -> None:
        # An import is put down to its own line, even in a call that keeps its caller's site.
        site_before = self.site
        self.site = Site(scope.module.path or "", statement.site, site_before.line, site_before.column)
        self.scope = scope
        try:
            names = self.run_import(statement, scope)
        finally:
            self.site = site_before
        for name, value in names.items():
            self._bind_name(scope, name, value)

    def _run_assert(self, statement: facts.Assert, scope: Scope) -> None:
        verdict = self.decide(statement.test, scope)
        if verdict is False:
            error = Instance(External("builtins.AssertionError"), [], {})
            raise RaisedError(error, self.now(), is_explicit=True)
        if isinstance(verdict, Guard) and self.attempts:
            self.may_raise()

    def _run_exit(self, statement: facts.Exit, scope: Scope) -> BlockExit:
        """Follow `return`, `raise`, `break` or `continue`."""
        if statement.kind == "raise":
            raise RaisedError(self._exception(statement.value, scope), self.now(), is_explicit=True)
        if statement.kind == "return":
            value = None if statement.value is None else self.evaluate(statement.value, scope)
            scope.returns.append(value)
        if statement.kind != "continue":
            scope.exits.append(statement.kind)
        return statement.kind

    def _exception(self, expression: facts.Expression | None, scope: Scope) -> Value:
        """Return the exception that `raise expression` raises."""
        if expression is None:
            return self.handling[-1] if self.handling else Unknown()
        exception = self.evaluate(expression, scope)
        if isinstance(exception, (Class, External)):
            return self.call(exception, [])
        return exception

    def _bind_name(self, scope: Scope, name: str, value: Value) -> None:
        scope = scope.outer.get(name, scope)
        if scope.kind == "class":
            name = scope.mangled(name)
        self.write(scope.names, name, value)

    def _run_assignment(self, statement: facts.Assign, scope: Scope) -> None:
        self.at(scope.module, statement.site)
        value = None if statement.value is None else self.evaluate(statement.value, scope)
        for target in statement.targets:
            if isinstance(target, facts.Name) and scope.kind in ("class", "module"):
                self._note_assignment(target.id, statement, scope)
            if statement.value is not None:
                self.at(scope.module, statement.site)  # a call on the right has moved it
                self.assign(target, Unknown() if value is MISSING else value, scope)

    def _note_assignment(self, name: str, statement: facts.Assign, scope: Scope) -> None:
        """Keep the statement and the annotation of a name in a class or a module, for those who describe it."""
        if statement.value is not None:
            scope.assigned[name] = statement
            scope.definitions.pop(name, None)
        if statement.annotation is None or scope.kind != "class":
            return
        if scope.module.lazy_annotations:
            scope.annotated[name] = statement, Deferred(statement.annotation, scope)
        else:
            scope.annotated[name] = statement, self.evaluate(statement.annotation, scope)

    def _run_augmented_assignment(self, statement: facts.Augment, scope: Scope) -> None:
        """Follow `target += value`. The parts of the target are evaluated once, for both the read and the store."""
        store: Callable[[Value], None]
        match statement.target:
            case facts.Attribute(owner_node, name):
                owner = self.evaluate(owner_node, scope)
                left = self.attribute(owner, scope.mangled(name))
                store = partial(self.set_attribute, owner, scope.mangled(name))
            case facts.Subscript(container_node, key_node):
                container = self.evaluate(container_node, scope)
                key = self.evaluate(key_node, scope)
                left = operators.subscript(self, container, key)
                store = partial(self._set_item, container, key)
            case target:
                left = self.evaluate(target, scope)
                store = partial(self.assign, target, scope=scope)
        result = self._operate_in_place(statement.operator, left, self.evaluate(statement.value, scope))
        if result is not left:
            store(result)

    def _operate_in_place(self, operator: str, left: Value, right: Value) -> Value:
        if not is_unclear(left):
            method = self.special(left, f"__i{arithmetic.METHOD_NAMES[operator]}__")
            if isinstance(method, Partial):
                return self.call(method, [right])
        if any(guard.repeats for guard in self.guards):
            return Unknown(CHANGES_IN_LOOP)
        if isinstance(left, Either):
            for option in left.options:
                self.distrust(option)  # a list among them may have been changed in place
        return arithmetic.binary(self, operator, left, right)

    def assign(self, target: facts.Expression, value: Value, scope: Scope) -> None:
        if isinstance(target, facts.Name):
            if isinstance(value, (Instance, Class)) and not value.variable and "<locals>" not in scope.prefix:
                value.variable = scope.prefix + target.id
            self._bind_name(scope, target.id, value)
        elif isinstance(target, facts.Attribute):
            self.set_attribute(self.evaluate(target.value, scope), scope.mangled(target.name), value)
        elif isinstance(target, facts.Subscript):
            site = self.site
            container = self.evaluate(target.value, scope)
            index = self.evaluate(target.key, scope)
            self.site = site  # the store belongs to the statement, and not to a call in its key
            self._set_item(container, index, value)
        elif isinstance(target, facts.Display):
            self._assign_each(target.items, value, scope)

    def _assign_each(self, targets: Sequence[facts.Expression], value: Value, scope: Scope) -> None:
        items = [value for _ in targets] if value is MISSING else self.unpack(targets, value)
        for target, item in zip(targets, items, strict=True):
            if isinstance(target, facts.Starred):
                target = target.value
            self.assign(target, item, scope)

    def _set_item(self, container: Value, key: Value, value: Value) -> None:
        """Do `container[key] = value` or, for MISSING, `del container[key]`."""
        if isinstance(container, Either):
            self.for_each_option(container, lambda option: self._set_item(option, key, value))
            return
        is_deletion = value is MISSING
        # Storing a definition, or deleting one, is worth reading an installed package for.
        if is_outside(container) and (is_deletion or isinstance(value, (Class, Function))):
            container = self.reveal(container)
        if is_outside(container) and is_deletion:
            self.call(self.find_attribute(container, "__delitem__"), [key])  # which the overlay may know
        method = self.special(resolve_pending(container), "__delitem__" if is_deletion else "__setitem__")
        if not is_unclear(method):
            self.call(method, [key] if is_deletion else [key, value])


def _declare(statement: facts.Declare, scope: Scope) -> None:
    """Note which scope each name of a `global` or a `nonlocal` statement lives in."""
    for name in statement.names:
        outer = scope.parent if statement.kind == "nonlocal" else scope.module.scope
        while outer and outer.parent and name not in outer.names.entries:
            outer = outer.parent
        scope.outer[name] = outer or scope
