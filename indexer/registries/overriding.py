"""Tells whether a registration passes the flag by which its registrar lets a name be taken again.

    def register(name, again=False):
        def add(cls):
            if name in TOOLS and not again:
                warnings.warn(f"{name} is replaced")
            TOOLS[name] = cls

Such a registrar overwrites in any case, so the flag changes nothing in its dict. But it says that the repeat is meant.
"""

from collections.abc import Iterator

from indexer.interpreter.expressions import look_up
from indexer.interpreter.signatures import bind
from indexer.interpreter.trace import Frame, Moment
from indexer.registries.calls import calls_at
from indexer.source import facts
from indexer.workspace.library import Library


def passes_overriding_flag(library: Library, moment: Moment) -> bool:
    """Tell whether a call that is running has a true flag that spares it what it does about a name that is there."""
    for call in calls_at(moment):
        function = call.function
        body = library.body(function.scope.module.path or "", function.definition) or []
        for statement in facts.statements(body):
            if not isinstance(statement, facts.If) or not _tests_membership(statement):
                continue
            if any(_is_true_in(call, flag) for flag in _sparing_flags(statement)):
                return True
    return False


def _arms_within(statement: facts.If) -> Iterator[tuple[facts.Arm, bool]]:
    """Yield each arm of an `if` and of those inside it, with whether another branch follows it."""
    for inner in facts.statements([statement]):
        if isinstance(inner, facts.If):
            for arm in inner.arms:
                yield arm, bool(inner.otherwise) or arm is not inner.arms[-1]


def _tests_membership(statement: facts.If) -> bool:
    for arm, _ in _arms_within(statement):
        for node in facts.walk(arm.test):
            match node:
                case facts.Chain(["in" | "not in"]) | facts.Call(facts.Attribute(_, "get")):
                    return True
    return False


def _sparing_flags(statement: facts.If) -> Iterator[str]:
    """Yield the names which, when true, keep a branch from running: `not flag`, or `if flag: ... else: ...`."""
    for arm, has_alternative in _arms_within(statement):
        for node in facts.walk(arm.test):
            match node:
                case facts.Unary("not", operand):
                    yield from facts.words(operand)
                case facts.Name(name) if has_alternative:
                    yield name


def _is_true_in(call: Frame, name: str) -> bool:
    """Tell whether a name is `True` in a call, as its own argument or as one of the call that made the decorator."""
    parameters = call.function.definition.parameters
    if any(parameter.name == name for parameter in parameters):
        return bind(parameters, call.args, call.keywords).given.get(name) is True
    return call.function.scope.kind == "function" and look_up(name, call.function.scope) is True
