"""Goes once through a function, and follows its parameters, literals and keys to the registries that they reach.

This file takes the statements, and `expressions.py` and `calls.py` what is in them. Each branch is taken and each
loop runs once. After a branch, a variable has the options of every way.
"""

from collections import defaultdict
from collections.abc import Sequence

from indexer.lookups.blocks import CodeBlock
from indexer.lookups.calls import CallFlow
from indexer.lookups.expressions import ExpressionFlow, FlowContext
from indexer.lookups.key_paths import text_of
from indexer.lookups.options import MAX_OPTIONS, Option, derived_from, lookups_in, origins_in
from indexer.lookups.records import EACH, KWARGS, UNKNOWN_ORIGIN, NameLookup, Origin
from indexer.lookups.symbols import Receiver
from indexer.source import facts


def find_lookups(context: FlowContext, block: CodeBlock, receiver: Receiver | None = None) -> list[NameLookup]:
    """Return the lookups that a block makes. For a method, `receiver` is the value of its first parameter."""
    state = CallFlow(context, block)
    parameters = block.function.parameters if block.function else ()
    for parameter in parameters:
        state.variables[parameter.name] = _options_of(parameter)
    if parameters and receiver is not None:
        state.variables[parameters[0].name] = [receiver]
    elif block.receiver:
        state.variables[block.receiver] = [Origin(block.receiver, is_own_attribute=True)]

    _StatementFlow(context, block, state).read(block.body)

    state.ways_out.apply()
    for lookup in state.lookups:
        if lookup.passing:
            lookup.passing = state.key_changes.applied_to(lookup.passing)
    return state.lookups


def _options_of(parameter: facts.Parameter) -> list[Option]:
    if parameter.kind == "*":
        return [UNKNOWN_ORIGIN]
    if parameter.kind == "**":
        return [KWARGS]
    if text_of(parameter.default) is None:
        return [Origin(parameter.name)]
    return [Origin(parameter.name), Origin(keys=(parameter.name,), literal=parameter.default, is_default=True)]


def _is_beside(tested: Origin, name: Origin) -> bool:
    """Tell whether a value lies in the same config as a name, and is neither that name nor a section around it."""
    return tested.parameter == name.parameter and tested.keys != name.keys[: len(tested.keys)]


class _StatementFlow:
    def __init__(self, context: FlowContext, block: CodeBlock, state: ExpressionFlow) -> None:
        self._symbols = context.symbols
        self._block = block
        self._state = state

    def read(self, statements: facts.Block) -> None:
        for position, statement in enumerate(statements):
            self._read_statement(statement, following=statements[position + 1 : position + 2])

    def _read_statement(self, statement: facts.Statement, following: facts.Block) -> None:
        state = self._state
        match statement:
            case facts.Assign(targets, value) if value is not None:
                options = state.evaluate(value)
                for target in targets:
                    state.ways_out.note_assignment(target, value, options)
                    state.assign(target, options)
            case facts.Augment(target, _, value):
                state.assign(target, derived_from(state.evaluate(target) + state.evaluate(value)))
            case facts.Evaluate(value):
                state.evaluate(value)
            case facts.Delete(facts.Subscript(mapping, key)):
                state.remove_key(state.evaluate(mapping), key)
            case facts.Assert(test):
                state.ways_out.note_condition(test, raises=True)
            case facts.Exit("return", value) if value is not None:
                for lookup in lookups_in(state.evaluate(value)):
                    lookup.is_returned = True
            case facts.If(arms, otherwise):
                # `if name in MODELS: return ...`, with a `raise` as its `else` or as the next statement
                is_only_way = len(arms) == 1 and bool(facts.final_raise(otherwise or following))
                for arm in arms:
                    state.ways_out.note_condition(arm.test, raises=is_only_way or bool(facts.final_raise(arm.body)))
                choosing = self._values_tested(arms) if len(arms) > 1 else []
                earlier = len(state.lookups)
                self._read_branches([*(arm.body for arm in arms), otherwise])
                for lookup in state.lookups[earlier:]:
                    lookup.is_one_of_several |= any(_is_beside(origin, lookup.origin) for origin in choosing)
            case facts.Loop(target, iterable, body, otherwise):
                state.assign_each(target, iterable)
                self._read_branches([[*body, *otherwise], []])
            case facts.With(manager, target, body):
                state.assign(target, state.evaluate(manager))
                suppresses = "contextlib.suppress()" in self._symbols.dotted_names(self._block, manager)
                self._read_protected(body, is_caught=suppresses)
            case facts.Try(body, handlers, otherwise, final):
                self._read_protected(body, is_caught=not all(facts.final_raise(handler.body) for handler in handlers))
                self._read_branches([otherwise, *(handler.body for handler in handlers)])
                self.read(final)
            case facts.Import() if statement.name != "*":
                state.variables[facts.bound_names(statement)[0]] = [statement]

    def _values_tested(self, arms: Sequence[facts.Arm]) -> list[Origin]:
        """Return the values of a config that the tests of an `if` and its `elif`s look at."""
        origins: list[Origin] = []
        for node in facts.walk([arm.test for arm in arms]):
            if isinstance(node, (facts.Name, facts.Attribute, facts.Subscript)):
                origins += origins_in(self._state.evaluate(node))
        return [origin for origin in origins if origin.keys and origin.keys[-1] != EACH]

    def _read_protected(self, body: facts.Block, *, is_caught: bool) -> None:
        """Read the body of a `try` or a `with`. `is_caught` says that the code goes on after an error there."""
        state = self._state
        if not is_caught:
            self.read(body)
            return
        earlier = len(state.lookups)
        was_caught = state.is_caught
        state.is_caught = True
        self.read(body)
        state.is_caught = was_caught
        state.ways_out.note_fallback(state.lookups[earlier:])

    def _read_branches(self, branches: Sequence[facts.Block]) -> None:
        state = self._state
        before = state.variables
        after: dict[str, dict[int, Option | facts.Import]] = defaultdict(dict)
        for branch in branches:
            state.variables = dict(before)
            self.read(branch)
            if not facts.final_raise(branch):
                for name, options in state.variables.items():
                    after[name].update((id(option), option) for option in options)
        state.variables = {name: list(options.values())[:MAX_OPTIONS] for name, options in after.items()}
