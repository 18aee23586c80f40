"""Calls: into functions and classes of the tree, the modelled built-ins, and the registries."""

from __future__ import annotations

from typing import TYPE_CHECKING

from indexer.interpreter import attributes, budget, definitions, imports, natives, operators
from indexer.interpreter.signatures import bind
from indexer.interpreter.values import (
    Class,
    Either,
    External,
    Function,
    Gap,
    Generic,
    Instance,
    Member,
    Native,
    Partial,
    Scope,
    Unknown,
    Value,
    doubt,
    either,
    primary,
)
from indexer.registries import registering
from indexer.source import facts as f

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine


def call(m: Machine, callee: Value, args: list[Value], keywords: dict[str, Value]) -> Value:
    callee = m.registrars.recognise(callee)
    if isinstance(callee, Either):
        chosen = primary(callee)
        if not isinstance(chosen, Either):
            result = call(m, chosen, args, keywords)
            return result if isinstance(result, Instance) else either([result, doubt(callee)])
    if isinstance(callee, registering.Hook):
        return registering.call(m, callee, args, keywords)
    if isinstance(callee, Partial):
        return call(m, callee.function, callee.args + args, callee.keywords | keywords)
    if isinstance(callee, Function):
        return _call_function(m, callee, args, keywords)
    if isinstance(callee, Native):
        return operators.sized(m, callee.run(args, keywords))
    if isinstance(callee, Class | Generic):
        return (
            _instantiate(m, callee, args, keywords)
            if isinstance(callee, Class)
            else call(m, callee.base, args, keywords)
        )
    if cls := definitions.mark_if_dataclass(callee, args):
        return cls
    if isinstance(callee, External):
        return operators.sized(m, natives.call(m, callee, args, keywords))
    if isinstance(callee, Instance):
        if isinstance(callee.of, Class):
            return call(m, m.attribute(callee, "__call__"), args, keywords)
        if len(args) == 1 and isinstance(args[0], Class | Function):
            return args[0]  # a decorator from outside
    return callee if callee is attributes.MISSING else doubt(callee)


def _instantiate(m: Machine, cls: Class, args: list[Value], keywords: dict[str, Value]) -> Value:
    if members := [value for value in cls.scope.names.values() if isinstance(value, Member)]:
        return next((it for it in members if args and operators.compare(m, "==", it.value, args[0])), Unknown())
    instance = Instance(cls, args, keywords)
    cls.first_instance = cls.first_instance or instance
    if attributes.defining(cls, "__init__"):
        call(m, m.attribute(instance, "__init__"), args, keywords)
    else:
        lineage = [base for base in reversed(attributes.resolution_order(cls)) if isinstance(base, Class)]
        names = dict.fromkeys(name for base in lineage for name in base.scope.annotated)
        instance.attributes.update(zip(names, args, strict=False), **keywords)
        if cls.is_dataclass and attributes.defining(cls, "__post_init__"):
            call(m, m.attribute(instance, "__post_init__"), [], {})
    return instance


def _call_function(m: Machine, function: Function, args: list[Value], keywords: dict[str, Value]) -> Value:
    definition, home = function.definition, function.scope
    if definition.is_async or "yield" in definition.words.split():
        return Unknown(f"{definition.name} is a generator or a coroutine")
    if m.budget.depth >= budget.CALL_DEPTH:
        raise budget.ExhaustedError
    body = m.library.body(home.module.path or "", definition)
    if body is None:
        return Unknown(f"the body of {definition.name} cannot be read")
    scope = Scope(
        "function", home.module, home.parent if home.kind == "class" else home, f"{function.target}.<locals>."
    )
    is_vague = "**" in keywords or any(isinstance(arg, Gap) for arg in args)
    given, _ = bind(definition.parameters, args, keywords)
    for parameter in definition.parameters:
        if parameter.name in given and not is_vague:
            scope.names[parameter.name] = given[parameter.name]
        elif parameter.default is not None and not is_vague:
            scope.names[parameter.name] = m.evaluate(parameter.default, home)
        else:
            scope.names[parameter.name] = Unknown(f"the argument {parameter.name} is not known")
    return _run_body(m, body, scope, definition, takes_input=bool(args or keywords))


def _run_body(m: Machine, body: f.Block, scope: Scope, definition: f.FunctionDef, *, takes_input: bool) -> Value:
    before = m.guards, m.site, m.site_is_fixed, m.budget.depth
    # What a function registers from its arguments is reported where they were written.
    m.site_is_fixed |= takes_input
    m.budget.depth += 1
    try:
        left = m.run(body, scope)
    except budget.ExhaustedError:
        if before[3]:
            raise
        imports.note_exhausted(m, set(definition.words.split()))
        m.budget.left = max(m.budget.left, 200)  # enough for the caller to finish its statement
        return Unknown(budget.REASON)
    finally:
        m.guards, m.site, m.site_is_fixed, m.budget.depth = before
    results = scope.returns + [None] * (left is None)
    return either(results) if results else Unknown(f"{definition.name} raises")
