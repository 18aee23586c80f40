"""Follows the statements of a block in order, and binds what they assign."""

from indexer.interpreter import arithmetic
from indexer.interpreter.definitions import Definitions
from indexer.interpreter.flow import Exit
from indexer.interpreter.guards import Guard
from indexer.interpreter.known import is_outside, is_unclear, resolve_pending
from indexer.interpreter.state import RaisedError
from indexer.interpreter.trace import Step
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
from indexer.source import facts as f

_ACTS = (f.FunctionDef, f.ClassDef, f.Assign, f.Evaluate, f.Augment)


class Statements(Definitions):
    def run(self, block: f.Block, scope: Scope) -> Exit:
        for statement in block:
            self.spend()
            if isinstance(statement, _ACTS) and (self.frame is None or not self.frame.keeps_site):
                self.step = Step(statement, scope)
            if left := self._run_one(statement, scope):
                return left
        return None

    def _run_one(self, statement: f.Statement, scope: Scope) -> Exit:
        match statement:
            case f.Assign():
                self._run_assignment(statement, scope)
            case f.Import():
                self.scope, site = scope, self.site
                self.site = site._replace(path=scope.module.path or "", number=statement.site)
                try:
                    names = self.run_import(statement, scope)
                finally:
                    self.site = site
                for name, value in names.items():
                    self._bind_name(scope, name, value)
            case f.FunctionDef():
                self._bind_name(scope, statement.name, self.define_function(statement, scope))
            case f.If():
                return self.run_if(statement, scope)
            case f.Evaluate(f.Call() as call):
                self.evaluate_call(call, scope, is_for_effect=True)
            case f.Evaluate(expression):
                self.evaluate(expression, scope)
            case f.Exit():
                return self._run_exit(statement, scope)
            case f.ClassDef():
                self._bind_name(scope, statement.name, self.define_class(statement, scope))
            case f.Loop():
                return self.run_loop(statement, scope)
            case f.Try():
                return self.run_try(statement, scope)
            case f.With():
                return self.run_with(statement, scope)
            case f.Assert(test):
                if (verdict := self.decide(test, scope)) is False:
                    error = Instance(External("builtins.AssertionError"), [], {})
                    raise RaisedError(error, self.now(), is_explicit=True)
                if isinstance(verdict, Guard) and self.attempts:
                    self.may_raise()
            case f.Augment():
                self._run_augment(statement, scope)
            case f.Delete(target):
                self.assign(target, MISSING, scope)
            case f.Declare(kind, declared):
                for name in declared:
                    home = scope.parent if kind == "nonlocal" else scope.module.scope
                    while home and home.parent and name not in home.names.entries:
                        home = home.parent
                    scope.outer[name] = home or scope
        return None

    def _run_exit(self, statement: f.Exit, scope: Scope) -> Exit:
        value = None if statement.value is None else self.evaluate(statement.value, scope)
        if statement.kind == "raise":
            if statement.value is None:
                value = self.handling[-1] if self.handling else Unknown()
            elif isinstance(value, Class | External):
                value = self.call(value, [])
            raise RaisedError(value, self.now(), is_explicit=True)
        if statement.kind == "return":
            scope.returns.append(value)
        if statement.kind != "continue":
            scope.exits.append(statement.kind)
        return statement.kind

    def _bind_name(self, scope: Scope, name: str, value: Value) -> None:
        home = scope.outer.get(name, scope)
        self.write(home.names, home.mangled(name) if home.kind == "class" else name, value)

    def _run_assignment(self, statement: f.Assign, scope: Scope) -> None:
        self.at(scope.module, statement.site)
        value = None if statement.value is None else self.evaluate(statement.value, scope)
        for target in statement.targets:
            if isinstance(target, f.Name) and scope.kind in ("class", "module"):
                self._note_attribute(target.id, statement, scope)
            if statement.value is not None:
                self.at(scope.module, statement.site)
                self.assign(target, Unknown() if value is MISSING else value, scope)

    def _note_attribute(self, name: str, statement: f.Assign, scope: Scope) -> None:
        if statement.value is not None:
            scope.assigned[name] = statement
            scope.definitions.pop(name, None)
        if (annotation := statement.annotation) is not None and scope.kind == "class":
            is_lazy = scope.module.lazy_annotations
            meaning = Deferred(annotation, scope) if is_lazy else self.evaluate(annotation, scope)
            scope.annotated[name] = statement, meaning

    def _run_augment(self, statement: f.Augment, scope: Scope) -> None:
        left, right = self.evaluate(statement.target, scope), self.evaluate(statement.value, scope)
        in_place = f"__i{arithmetic.METHOD_NAMES[statement.operator]}__"
        if not is_unclear(left) and isinstance(method := self.special(left, in_place), Partial):
            result = self.call(method, [right])
        elif any(guard.repeats for guard in self.guards):
            result = Unknown("it changes in a loop of unknown length")
        else:
            for option in left.options if isinstance(left, Either) else ():
                self.distrust(option)
            result = arithmetic.binary(self, statement.operator, left, right)
        if result is not left:
            self.assign(statement.target, result, scope)

    def assign(self, target: f.Expression, value: Value, scope: Scope) -> None:
        """Assigning MISSING deletes."""
        match target:
            case f.Name(name):
                if isinstance(value, Instance | Class) and not value.variable and "<locals>" not in scope.prefix:
                    value.variable = scope.prefix + name
                self._bind_name(scope, name, value)
            case f.Attribute(owner, name):
                self.set_attribute(self.evaluate(owner, scope), scope.mangled(name), value)
            case f.Subscript(owner, key):
                site = self.site
                container, index = self.evaluate(owner, scope), self.evaluate(key, scope)
                self.site = site
                self._set_item(container, index, value)
            case f.Display(_, targets):
                values = [MISSING] * len(targets) if value is MISSING else self.unpack(targets, value)
                for inner, item in zip(targets, values, strict=True):
                    self.assign(inner.value if isinstance(inner, f.Starred) else inner, item, scope)

    def _set_item(self, container: Value, key: Value, value: Value) -> None:
        if isinstance(container, Either):
            self.for_each_option(container, lambda option: self._set_item(option, key, value))
            return
        if is_outside(container) and (value is MISSING or isinstance(value, Class | Function)):
            container = self.reveal(container)
        if is_outside(container) and value is MISSING:
            self.call(self.find_attribute(container, "__delitem__"), [key])
        method = self.special(resolve_pending(container), "__delitem__" if value is MISSING else "__setitem__")
        if not is_unclear(method):
            self.call(method, [key] if value is MISSING else [key, value])
