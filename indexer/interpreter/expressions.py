"""Works out the value of an expression."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from indexer.interpreter import branches, containers, imports, operators, texts
from indexer.interpreter.values import (
    MAX_SIZE,
    TOO_LARGE,
    Class,
    Deferred,
    External,
    Function,
    Gap,
    Guard,
    Scope,
    Unknown,
    Value,
    dotted_name,
    doubt,
    either,
    settled,
    truth,
    why,
)
from indexer.registries.registering import Hook
from indexer.source import facts as f
from indexer.source.printer import COMPARISON, PRECEDENCE, show

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine

_BUILTINS = frozenset(dir(builtins))


def evaluate(m: Machine, node: f.Expression, scope: Scope) -> Value:
    m.budget.spend()
    return _EVALUATORS[type(node)](m, node, scope)


def look_up(name: str, scope: Scope) -> Value:
    current: Scope | None = scope.outer.get(name, scope)
    while current:
        if name in current.names:
            return settled(current.names[name])
        current = current.parent
    if name in _BUILTINS or name == "...":
        return External(f"builtins.{name}")
    return imports.from_stars(scope.module, name) or Unknown(f"{name} is not defined at this point")


def _spread(m: Machine, nodes: Sequence[f.Expression], scope: Scope) -> list[Value]:
    values = []
    for node in nodes:
        if isinstance(node, f.Starred):
            values += containers.items(m, evaluate(m, node.value, scope))
        else:
            values.append(evaluate(m, node, scope))
    return values


def _display(m: Machine, node: f.Display, scope: Scope) -> Value:
    values = _spread(m, node.items, scope)
    return Unknown(TOO_LARGE) if len(values) > MAX_SIZE else containers.make(node.kind, values)


def _dict(m: Machine, node: f.DictDisplay, scope: Scope) -> Value:
    result: dict[Value, Value] = {}
    for item in node.items:
        if item.key is None:
            result.update(containers.pairs(m, evaluate(m, item.value, scope)))
        else:
            key = containers.as_key(evaluate(m, item.key, scope))
            result[key] = evaluate(m, item.value, scope)
    return result


def _call(m: Machine, node: f.Call, scope: Scope) -> Value:
    callee = m.registrars.recognise(evaluate(m, node.function, scope))
    args = _spread(m, node.args, scope)
    keywords: dict[str, Value] = {}
    for keyword in node.keywords:
        value = evaluate(m, keyword.value, scope)
        if keyword.name:
            keywords[keyword.name] = value
        else:
            keywords.update((k if isinstance(k, str) else "**", v) for k, v in containers.pairs(m, value))
    if isinstance(callee, Hook):
        if len(args) == len(node.args):
            args = [_with_source(value, source) for value, source in zip(args, node.args, strict=True)]
        keywords |= {k.name: _with_source(keywords[k.name], k.value) for k in node.keywords if k.name}
    elif isinstance(callee, External) and callee.name in ("builtins.globals", "builtins.locals"):
        return scope.module.scope.names if callee.name == "builtins.globals" else scope.names
    m.at(scope, node.site)
    if isinstance(callee, Unknown) and args and isinstance(args[0], Class):
        m.registrars.note_if_lost(node.function, callee)
    return m.call(callee, args, keywords)


def _with_source(value: Value, node: f.Expression) -> Value:
    """An argument that could not be worked out keeps its source text."""
    if isinstance(value, list | tuple | dict | Gap) or dotted_name(value) or not isinstance(value, operators.UNCLEAR):
        return value
    return Unknown(why(value), source=show(node))


def _chain(m: Machine, node: f.Chain, scope: Scope) -> Value:
    if node.operators[0] in ("and", "or"):
        return _short_circuit(m, node, scope)
    left = evaluate(m, node.operands[0], scope)
    verdict: Value = True
    for operator, operand in zip(node.operators, node.operands[1:], strict=True):
        right = evaluate(m, operand, scope)
        if PRECEDENCE[operator] != COMPARISON:
            left = verdict = operators.binary(m, operator, left, right)
        elif (holds := operators.compare(m, operator, left, right)) is False:
            return False
        else:
            left, verdict = right, doubt(left, right) if holds is None else verdict
    return verdict


def _short_circuit(m: Machine, node: f.Chain, scope: Scope) -> Value:
    stops_at = node.operators[0] == "or"
    undecided: list[Value] = []
    for operand in node.operands:
        with m.guarded(*[Guard(object())] * bool(undecided)):
            value = evaluate(m, operand, scope)
        if (verdict := truth(value)) is stops_at:
            return value if not undecided or value is False else either([*undecided, value])
        if verdict is None:
            undecided.append(value)
    return either([*undecided, value])


def _conditional(m: Machine, node: f.Conditional, scope: Scope) -> Value:
    if (verdict := truth(evaluate(m, node.test, scope))) is not None:
        return evaluate(m, node.body if verdict else node.otherwise, scope)
    guard = branches.guard_of(m, node.test, scope)
    with m.guarded(guard):
        one = evaluate(m, node.body, scope)
    with m.guarded(branches.opposite(guard)):
        return either([one, evaluate(m, node.otherwise, scope)])


def _formatted(m: Machine, node: f.Formatted, scope: Scope) -> Value:
    text: Value = ""
    for part in node.parts:
        piece: Value = part
        if isinstance(part, f.Slot):
            spec = _formatted(m, part.spec, scope) if part.spec else ""
            piece = texts.formatted(evaluate(m, part.value, scope), part.conversion, spec)
        text = operators.binary(m, "+", text, piece)
    return text


def _comprehension(m: Machine, node: f.Comprehension, scope: Scope) -> Value:
    inner = Scope("function", scope.module, scope, f"{scope.prefix}<locals>.")
    values = list(_generate(m, node.element, node.clauses, inner))
    return dict(containers.pairs(m, values)) if node.kind == "dict" else containers.make(node.kind, values)


def _generate(m: Machine, element: f.Expression, clauses: Sequence[f.Clause], scope: Scope) -> Iterator[Value]:
    if not clauses:
        yield evaluate(m, element, scope)
        return
    for item in containers.items(m, evaluate(m, clauses[0].iterable, scope)):
        is_sure = not isinstance(item, Gap)
        m.assign(clauses[0].target, item if is_sure else Unknown(item.reason), scope)
        for condition in clauses[0].conditions:
            if (verdict := truth(evaluate(m, condition, scope))) is False:
                break
            is_sure &= bool(verdict)
        else:
            with m.guarded(*[Guard(object())] * (not is_sure)):
                values = list(_generate(m, element, clauses[1:], scope))
            yield from values if is_sure else [Gap("the items are only known at run time")]


def _lambda(m: Machine, node: f.Lambda, scope: Scope) -> Value:
    body = [f.Exit("return", node.body)]
    definition = f.FunctionDef("<lambda>", node.parameters, None, [], None, False, "", body, 0)
    return Function(f"{scope.prefix}<lambda>", definition, scope)


def _walrus(m: Machine, node: f.Walrus, scope: Scope) -> Value:
    m.assign(f.Name(node.name), value := evaluate(m, node.value, scope), scope)
    return value


def _slice(m: Machine, node: f.Slice, scope: Scope) -> Value:
    bounds = [None if bound is None else evaluate(m, bound, scope) for bound in node.bounds]
    return slice(*bounds) if all(bound is None or isinstance(bound, int) for bound in bounds) else doubt(*bounds)


_EVALUATORS: dict[type, Callable[[Machine, Any, Scope], Value]] = {
    f.Constant: lambda m, node, scope: node.value,
    f.Name: lambda m, node, scope: look_up(node.id, scope),
    f.Attribute: lambda m, node, scope: m.attribute(evaluate(m, node.value, scope), node.name),
    f.Subscript: lambda m, node, scope: containers.get(m, evaluate(m, node.value, scope), evaluate(m, node.key, scope)),
    f.Unary: lambda m, node, scope: operators.unary(node.operator, evaluate(m, node.operand, scope)),
    f.Quoted: lambda m, node, scope: Deferred(node.value, scope),
    f.Starred: lambda m, node, scope: Unknown(),
    f.Opaque: lambda m, node, scope: Unknown(),
    f.Slice: _slice,
    f.Call: _call,
    f.Display: _display,
    f.DictDisplay: _dict,
    f.Formatted: _formatted,
    f.Chain: _chain,
    f.Conditional: _conditional,
    f.Lambda: _lambda,
    f.Comprehension: _comprehension,
    f.Walrus: _walrus,
}
