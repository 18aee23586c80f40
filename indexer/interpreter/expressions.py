"""Works out the value of an expression."""

from collections.abc import Callable
from functools import cache
from typing import Any

from indexer.interpreter import arithmetic, operators
from indexer.interpreter.displays import Displays
from indexer.interpreter.guards import Guard, Guards, ShortCircuit
from indexer.interpreter.imports import from_stars
from indexer.interpreter.known import is_outside, resolve_pending
from indexer.interpreter.printing import formatted
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.values import (
    MISSING,
    Class,
    Deferred,
    External,
    Function,
    History,
    PendingName,
    Scope,
    Unknown,
    Value,
    either,
    present,
)
from indexer.source import facts
from indexer.source.printer import COMPARISON, PRECEDENCE
from indexer.workspace.library import Library


def look_up(name: str, scope: Scope) -> Value:
    """Return what a name means in a scope, now that every module has run."""
    current: Scope | None = scope.outer.get(name, scope)
    while current:
        value = current.names.get(name, MISSING)
        if value is not MISSING:
            return resolve_pending(value)
        current = current.parent
    return _builtin_or_starred(name, scope) or Unknown(f"{name} is not defined at this point")


def _builtin_or_starred(name: str, scope: Scope) -> External | None:
    """Return what a name means that no scope binds, or None if it means nothing."""
    if name in fixed_names("builtins"):
        return _builtin(name)
    return from_stars(scope.module, name)


@cache
def _builtin(name: str) -> External:
    return External(f"builtins.{name}")


def _is_undecided_test(value: Value) -> bool:
    """Return whether a value is True or False, although we cannot tell which."""
    return isinstance(value, Unknown) and value.guard is not None


class Expressions(Displays):
    """The layer that evaluates, with one method for each kind of expression."""

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._names_in_tests: dict[int, tuple[facts.Expression, list[str]]] = {}
        """By the identity of a test, which is held here so that no other can get that identity."""
        self._evaluators: dict[type, Callable[[Any, Scope], Value]] = {
            facts.Name: self._name,
            facts.Attribute: self._attribute,
            facts.Subscript: self._subscript,
            facts.Slice: self._slice,
            facts.Call: self.evaluate_call,
            facts.Display: self.evaluate_display,
            facts.DictDisplay: self.evaluate_dict,
            facts.Comprehension: self.evaluate_comprehension,
            facts.Formatted: self._formatted,
            facts.Unary: self._unary,
            facts.Chain: self._chain,
            facts.Conditional: self._conditional,
            facts.Lambda: self._lambda,
            facts.Walrus: self._walrus,
            facts.Yield: self._yield,
            facts.Quoted: lambda node, scope: Deferred(node.value, scope),
            facts.Starred: lambda node, scope: Unknown(),
            facts.Opaque: lambda node, scope: Unknown(),
        }

    def evaluate(self, node: facts.Expression, scope: Scope) -> Value:
        if type(node) is facts.Constant:
            return node.value
        self.steps += 1  # the budget is reviewed at the next statement or call, which is soon enough
        return self._evaluators[type(node)](node, scope)

    def decide(self, test: facts.Expression, scope: Scope) -> bool | Guard:
        value = self.evaluate(test, scope)
        verdict = operators.truth(self, value)
        if verdict is not None:
            return verdict
        guard = operators.guard_of(value)
        if id(test) not in self._names_in_tests:
            self._names_in_tests[id(test)] = test, [word.partition(".")[0] for word in sorted(facts.words(test))]
        _, names = self._names_in_tests[id(test)]
        guard.mentions = tuple([look_up(name, scope) for name in names])
        return guard

    def _name(self, node: facts.Name, scope: Scope) -> Value:
        name = scope.mangled(node.id) if scope.kind == "class" else node.id
        current: Scope | None = scope.outer.get(name, scope) if scope.outer else scope
        while current:
            # This is the hottest loop of all, so `read` is called only for an entry that needs it.
            value = current.names.entries.get(name, MISSING)
            if isinstance(value, History):
                value = present(self.read(current.names, name))
            if value is not MISSING:
                return resolve_pending(value) if type(value) is PendingName else value
            current = current.parent
        if outside := _builtin_or_starred(name, scope):
            return outside
        if gap := scope.module.scope.names.gap:
            return Unknown(gap.reason)
        return self.fail("NameError", f"{name} is not defined at this point", name=name, within=scope.module)

    def _attribute(self, node: facts.Attribute, scope: Scope) -> Value:
        return self.attribute(self.evaluate(node.value, scope), scope.mangled(node.name))

    def _slice(self, node: facts.Slice, scope: Scope) -> Value:
        bounds: list[object] = [None if bound is None else self.evaluate(bound, scope) for bound in node.bounds]
        return slice(*bounds)

    def _subscript(self, node: facts.Subscript, scope: Scope) -> Value:
        return operators.subscript(self, self.evaluate(node.value, scope), self.evaluate(node.key, scope))

    def evaluate_call(self, node: facts.Call, scope: Scope, *, is_for_effect: bool = False) -> Value:
        """Return the result of a call. With `is_for_effect`, the call is a statement of its own."""
        callee = self.evaluate(node.function, scope)
        if isinstance(callee, Function) and self.overlay.skips(callee):
            return Unknown(f"the profile skips {callee.definition.name}")
        args = self.spread(node.args, scope)
        keywords = self.keywords(node.keywords, scope) if node.keywords else {}

        self.at(scope.module, node.site)
        self.scope = scope
        self.node = node
        self.is_for_effect = is_for_effect
        if isinstance(callee, Unknown) and args and isinstance(args[0], Class):
            self.overlay.unknown_callee(node.function, callee)
        result = self.call(callee, args, keywords)

        was_not_followed = isinstance(callee, Unknown) or (is_outside(callee) and is_outside(result))
        if was_not_followed and not self.is_modelled(callee):
            arguments = [*args, *keywords.values()]
            if is_for_effect:
                self.note_packages_handed_over(arguments)
            self._distrust_arguments(node, arguments)
        return result

    def _distrust_arguments(self, node: facts.Call, arguments: list[Value]) -> None:
        """Note that a call which was not followed may have changed the collections that other code can still see."""
        expressions = [*node.args, *(keyword.value for keyword in node.keywords)]
        for expression, argument in zip(expressions, arguments, strict=False):
            if isinstance(expression, (facts.Name, facts.Attribute, facts.Starred)):
                self.distrust(argument, "it is handed to code outside the tree, which may change it")

    def _unary(self, node: facts.Unary, scope: Scope) -> Value:
        return arithmetic.unary(self, node.operator, self.evaluate(node.operand, scope))

    def _chain(self, node: facts.Chain, scope: Scope) -> Value:
        if node.operators[0] in ("and", "or"):
            return self._short_circuit(node, scope)
        if PRECEDENCE[node.operators[0]] == COMPARISON:
            return self._comparisons(node, scope)
        result = self.evaluate(node.operands[0], scope)
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            result = arithmetic.binary(self, operator, result, self.evaluate(operand, scope))
        return result

    def _comparisons(self, node: facts.Chain, scope: Scope) -> Value:
        """Return the result of `a < b`, or of a chain such as `a < b <= c`."""
        left = self.evaluate(node.operands[0], scope)
        result: Value = True
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            right = self.evaluate(operand, scope)
            outcome = operators.compare(self, operator, left, right)
            if outcome is False:
                return False
            if outcome is not True:
                # The guard of one undecided link is that of the whole chain. No guard stands for two.
                result = outcome if result is True else Unknown()
            left = right
        return result

    def _short_circuit(self, node: facts.Chain, scope: Scope) -> Value:
        """Return the result of `a or b`, or of `a and b`: any operand at which it may stop."""
        stops_at = node.operators[0] == "or"
        earlier: list[Value] = []  # the operands so far whose truth is not known
        goes_on: Guards = ()  # the guards under which it did not stop at one of them
        for operand in node.operands:
            value = self._evaluate_perhaps(operand, scope, goes_on) if goes_on else self.evaluate(operand, scope)
            verdict = operators.truth(self, value)
            is_last = operand is node.operands[-1]
            if not earlier and (verdict is stops_at or is_last):
                return value
            if verdict is stops_at:
                # Wherever it stops, the truth of the result is the same.
                if isinstance(value, bool) and all(map(_is_undecided_test, earlier)):
                    return value
                return either([Unknown(truth=stops_at), value])
            if verdict is None:
                earlier.append(value)
                guard = operators.guard_of(value)
                goes_on += (guard.opposite() if stops_at else guard,)
        if len(earlier) == 1 and _is_undecided_test(earlier[0]) and isinstance(value, bool):
            return earlier[0]  # `test or False` is the test
        return either([*earlier, value], ShortCircuit(node.operators[0], goes_on))

    def _evaluate_perhaps(self, node: facts.Expression, scope: Scope, guards: Guards) -> Value:
        with self.perhaps(*guards):
            return self.evaluate(node, scope)
        return Unknown()  # it has raised

    def _conditional(self, node: facts.Conditional, scope: Scope) -> Value:
        verdict = self.decide(node.test, scope)
        if isinstance(verdict, bool):
            return self.evaluate(node.body if verdict else node.otherwise, scope)
        options = []
        for guard, expression in ((verdict, node.body), (verdict.opposite(), node.otherwise)):
            with self.perhaps(guard):
                options.append(self.evaluate(expression, scope))
        return either(options) if options else Unknown()

    def _formatted(self, node: facts.Formatted, scope: Scope) -> Value:
        pieces: list[Value] = []
        for part in node.parts:
            if isinstance(part, facts.FormattedValue):
                spec = self._formatted(part.spec, scope) if part.spec else ""
                pieces.append(formatted(self, self.evaluate(part.value, scope), part.conversion, spec))
            else:
                pieces.append(part)
        return arithmetic.concatenated(self, pieces)

    def make_function(self, node: facts.FunctionDef, scope: Scope) -> Function:
        """Return the function that a definition makes, with its defaults worked out and no decorator applied."""
        defaults = {}
        for parameter in node.parameters:
            if parameter.default is not None:
                defaults[parameter.name] = self.evaluate(parameter.default, scope)
        return Function(scope.prefix + node.name, node, scope, defaults)

    def _lambda(self, node: facts.Lambda, scope: Scope) -> Value:
        definition = facts.FunctionDef(
            name="<lambda>",
            parameters=node.parameters,
            returns=None,
            decorators=[],
            doc=None,
            is_async=False,
            words="",
            body=[facts.Exit("return", node.body)],
            number=0,
        )
        return self.make_function(definition, scope)

    def _walrus(self, node: facts.Walrus, scope: Scope) -> Value:
        value = self.evaluate(node.value, scope)
        while scope.kind == "comprehension" and scope.parent:
            scope = scope.parent
        self.assign(facts.Name(node.name), value, scope)
        return value

    def _yield(self, node: facts.Yield, scope: Scope) -> Value:
        value = self.evaluate(node.value, scope)
        if self.frame and self.frame.consumer:
            items = value if node.is_from else (value,)
            self.each(items, self.frame.consumer)
        return Unknown("it is sent into a generator")
