"""Follows statements in order, binding names as they would."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from indexer.interpreter import attributes, branches, containers, definitions, imports, operators
from indexer.interpreter.values import Class, Deferred, Gap, Instance, Scope, Unknown, Value, doubt, either
from indexer.registries import tables
from indexer.source import facts as f

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine


def run(m: Machine, block: f.Block, scope: Scope) -> str | None:
    for statement in block:
        m.budget.spend()
        if left := _run_one(m, statement, scope):
            return left
    return None


def _run_one(m: Machine, statement: f.Statement, scope: Scope) -> str | None:
    match statement:
        case f.FunctionDef():
            bind(m, scope, statement.name, definitions.define_function(m, statement, scope))
        case f.Import():
            for name, value in imports.run_import(m, statement, scope).items():
                bind(m, scope, name, value)
        case f.Assign():
            _run_assignment(m, statement, scope)
        case f.ClassDef():
            bind(m, scope, statement.name, definitions.define_class(m, statement, scope))
        case f.Evaluate(expression):
            m.evaluate(expression, scope)
        case f.If():
            return branches.run_if(m, statement, scope)
        case f.Exit(kind, expression):
            if kind == "return":
                scope.returns.append(None if expression is None else m.evaluate(expression, scope))
            return kind
        case f.Loop():
            return branches.run_loop(m, statement, scope)
        case f.Try():
            return branches.run_try(m, statement, scope)
        case f.Augment(target, operator, expression):
            left, right = m.evaluate(target, scope), m.evaluate(expression, scope)
            if type(left) is list and operator == "+":
                containers.extend(m, left, containers.items(m, right))
            elif isinstance(left, dict) and operator == "|":
                containers.update(m, left, right)
            else:
                assign(m, target, operators.binary(m, operator, left, right), scope)
        case f.Delete(target):
            _delete(m, target, scope)
        case f.Declare(kind, names):
            for name in names:
                home = scope.parent if kind == "nonlocal" else scope.module.scope
                while home and home.parent and name not in home.names:
                    home = home.parent
                scope.outer[name] = home or scope
    return None


def bind(m: Machine, scope: Scope, name: str, value: Value) -> None:
    if name in scope.outer:
        scope = scope.outer[name]
        value = either([value, scope.names[name]]) if m.guards and name in scope.names else value
    scope.names[name] = value


def _run_assignment(m: Machine, statement: f.Assign, scope: Scope) -> None:
    m.at(scope, statement.site)
    value = None if statement.value is None else m.evaluate(statement.value, scope)
    for target in statement.targets:
        if isinstance(target, f.Name):
            if scope.kind == "class":
                _note_class_attribute(m, target.id, statement, scope)
            elif scope.kind == "module" and statement.value is not None:
                tables.note_assignment(m, scope.prefix + target.id, statement, value, scope)
        if statement.value is not None:
            m.at(scope, statement.site)
            assign(m, target, value, scope)


def _note_class_attribute(m: Machine, name: str, statement: f.Assign, scope: Scope) -> None:
    if statement.value is not None:
        scope.assigned[name] = statement
    if (annotation := statement.annotation) is not None:
        is_lazy = scope.module.lazy_annotations
        scope.annotated[name] = statement, Deferred(annotation, scope) if is_lazy else m.evaluate(annotation, scope)


def assign(m: Machine, target: f.Expression, value: Value, scope: Scope) -> None:
    match target:
        case f.Name(name):
            if isinstance(value, Instance | Class) and not value.variable and "<locals>" not in scope.prefix:
                value.variable = scope.prefix + name
            bind(m, scope, name, value)
        case f.Attribute(owner, name):
            attributes.put(m, m.evaluate(owner, scope), name, value)
        case f.Subscript(owner, key):
            containers.put(m, m.evaluate(owner, scope), m.evaluate(key, scope), value)
        case f.Display(_, targets):
            for inner, item in zip(targets, _unpacked(m, targets, value), strict=True):
                assign(m, inner.value if isinstance(inner, f.Starred) else inner, item, scope)


def _unpacked(m: Machine, targets: Sequence[f.Expression], value: Value) -> list[Value]:
    items = containers.items(m, value)
    star = next((at for at, target in enumerate(targets) if isinstance(target, f.Starred)), None)
    if gap := next((at for at, item in enumerate(items) if isinstance(item, Gap)), None):
        known = items[: min(gap, len(targets) if star is None else star)]
        return known + [doubt(items[gap])] * (len(targets) - len(known))
    if gap is None and star is None and len(items) == len(targets):
        return items
    if gap is None and star is not None and len(items) >= len(targets) - 1:
        end = len(items) - (len(targets) - star - 1)
        return [*items[:star], items[star:end], *items[end:]]
    return [doubt(value)] * len(targets)


def _delete(m: Machine, target: f.Expression, scope: Scope) -> None:
    match target:
        case f.Name(name):
            scope.names.pop(name, None)
        case f.Display(_, targets):
            for inner in targets:
                _delete(m, inner, scope)
        case f.Subscript(owner, key):
            containers.remove(m, m.evaluate(owner, scope), m.evaluate(key, scope))
        case f.Attribute(owner, name):
            attributes.put(m, m.evaluate(owner, scope), name, Unknown(f"{name} was deleted"))
