"""Works out the value of an expression."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from indexer.interpreter import arithmetic, operators
from indexer.interpreter.dependencies import Dependencies
from indexer.interpreter.guards import Guard, Guards
from indexer.interpreter.imports import from_stars
from indexer.interpreter.known import is_outside, resolve_pending, text_of
from indexer.interpreter.printing import formatted
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.values import (
    MAX_SIZE,
    MISSING,
    TOO_LARGE,
    Class,
    Consumer,
    Deferred,
    DictLiteral,
    Either,
    External,
    Function,
    Gap,
    History,
    Keywords,
    PendingName,
    Scope,
    Stream,
    Unknown,
    Value,
    either,
    present,
)
from indexer.source import facts as f
from indexer.source.printer import COMPARISON, PRECEDENCE
from indexer.workspace.library import Library


def look_up(name: str, scope: Scope) -> Value:
    """What a name means in a scope, now that every module has run."""
    current: Scope | None = scope.outer.get(name, scope)
    while current:
        if name in current.names:
            return resolve_pending(current.names.get(name))
        current = current.parent
    return _not_bound(name, scope) or Unknown(f"{name} is not defined at this point")


def _not_bound(name: str, scope: Scope) -> External | None:
    return External(f"builtins.{name}") if name in fixed_names("builtins") else from_stars(scope.module, name)


class Expressions(Dependencies):
    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._evaluators: dict[type, Callable[[Any, Scope], Value]] = {
            f.Name: self._name,
            f.Attribute: self._attribute,
            f.Subscript: self._subscript,
            f.Unary: lambda node, scope: arithmetic.unary(self, node.operator, self.evaluate(node.operand, scope)),
            f.Quoted: lambda node, scope: Deferred(node.value, scope),
            f.Starred: lambda node, scope: Unknown(),
            f.Opaque: lambda node, scope: Unknown(),
            f.Slice: self._slice,
            f.Call: self.evaluate_call,
            f.Display: self._display,
            f.DictDisplay: self._dict,
            f.Formatted: self._formatted,
            f.Chain: self._chain,
            f.Conditional: self._conditional,
            f.Lambda: self._lambda,
            f.Comprehension: self._comprehension,
            f.Walrus: self._walrus,
            f.Yield: self._yield,
        }

    @abstractmethod
    def assign(self, target: f.Expression, value: Value, scope: Scope) -> None: ...

    def evaluate(self, node: f.Expression, scope: Scope) -> Value:
        if type(node) is f.Constant:
            return node.value
        self.steps += 1
        return self._evaluators[type(node)](node, scope)

    def decide(self, test: f.Expression, scope: Scope) -> bool | Guard:
        """Whether a test holds, or else the guard under which it does."""
        value = self.evaluate(test, scope)
        if (verdict := operators.truth(self, value)) is not None:
            return verdict
        guard = operators.guard_of(value)
        guard.mentions = tuple(look_up(word.partition(".")[0], scope) for word in sorted(f.words(test)))
        return guard

    def _name(self, node: f.Name, scope: Scope) -> Value:
        name = scope.mangled(node.id) if scope.kind == "class" else node.id
        current: Scope | None = scope.outer.get(name, scope) if scope.outer else scope
        while current:
            value = current.names.entries.get(name, MISSING)
            if isinstance(value, History):
                value = present(self.read(current.names, name))
            if value is not MISSING:
                return resolve_pending(value) if type(value) is PendingName else value
            current = current.parent
        if found := _not_bound(name, scope):
            return found
        if gap := scope.module.scope.names.gap:
            return Unknown(gap.reason)
        return self.fail("NameError", f"{name} is not defined at this point", name=name, within=scope.module)

    def _attribute(self, node: f.Attribute, scope: Scope) -> Value:
        return self.attribute(self.evaluate(node.value, scope), scope.mangled(node.name))

    def _slice(self, node: f.Slice, scope: Scope) -> Value:
        return slice(*(None if bound is None else self.evaluate(bound, scope) for bound in node.bounds))

    def _subscript(self, node: f.Subscript, scope: Scope) -> Value:
        return operators.subscript(self, self.evaluate(node.value, scope), self.evaluate(node.key, scope))

    def spread(self, nodes: Sequence[f.Expression], scope: Scope) -> list[Value]:
        values = []
        for node in nodes:
            if isinstance(node, f.Starred):
                values += self.items(self.evaluate(node.value, scope))
            else:
                values.append(self.evaluate(node, scope))
        return values

    def _display(self, node: f.Display, scope: Scope) -> Value:
        values = self.spread(node.items, scope)
        if len(values) > MAX_SIZE:
            return Unknown(TOO_LARGE)
        if node.kind == "tuple":
            return tuple(values)
        return self.new_list(values) if node.kind == "list" else self.new_set(values)

    def _dict(self, node: f.DictDisplay, scope: Scope) -> Value:
        made = self.new_dict()
        made.written = DictLiteral(scope.module.path or "", [])
        for item in node.items:
            if item.key is None:
                self.each_pair(self.evaluate(item.value, scope), lambda key, value: self.put(made, key, value))
            else:
                key, value = self.evaluate(item.key, scope), self.evaluate(item.value, scope)
                self.put(made, key, value)
                made.written.items.append((key, value, item.site))
        return made

    def keywords(self, nodes: Sequence[f.Keyword], scope: Scope) -> Keywords:
        """The key `**` stands for those that could not be worked out."""
        found: Keywords = {}
        guards = self.guards

        def add(key: Value, value: Value) -> None:
            name = None if self.guards_since(guards) else text_of(key)
            found[name or "**"] = value if name else Unknown("the keywords are only known at run time")

        for node in nodes:
            if node.name:
                found[node.name] = self.evaluate(node.value, scope)
            else:
                self.each_pair(self.evaluate(node.value, scope), add)
        return found

    def evaluate_call(self, node: f.Call, scope: Scope, *, is_for_effect: bool = False) -> Value:
        callee = self.evaluate(node.function, scope)
        if isinstance(callee, Function) and self.overlay.skips(callee):
            return Unknown(f"the profile skips {callee.definition.name}")
        args = self.spread(node.args, scope)
        keywords = self.keywords(node.keywords, scope) if node.keywords else {}
        self.at(scope.module, node.site)
        self.scope, self.node, self.is_for_effect = scope, node, is_for_effect
        if isinstance(callee, Unknown) and args and isinstance(args[0], Class):
            self.overlay.unknown_callee(node.function, callee)
        result = self.call(callee, args, keywords)
        is_opaque = isinstance(callee, Unknown) or (is_outside(callee) and is_outside(result))
        if is_opaque and not self.is_modelled(callee):
            written = [*node.args, *(keyword.value for keyword in node.keywords)]
            for source, value in zip(written, [*args, *keywords.values()], strict=False):
                if isinstance(source, f.Name | f.Attribute | f.Starred):  # others can see what becomes of it
                    self.distrust(value, "it is handed to code outside the tree, which may change it")
        return result

    def _chain(self, node: f.Chain, scope: Scope) -> Value:
        if node.operators[0] in ("and", "or"):
            return self._short_circuit(node, scope)
        left = self.evaluate(node.operands[0], scope)
        verdict: Value = True
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            right = self.evaluate(operand, scope)
            if PRECEDENCE[operator] != COMPARISON:
                left = verdict = arithmetic.binary(self, operator, left, right)
                continue
            if (holds := operators.compare(self, operator, left, right)) is False:
                return False
            if holds is not True:
                verdict = holds if verdict is True else Unknown()
            left = right
        return verdict

    def _short_circuit(self, node: f.Chain, scope: Scope) -> Value:
        stops_at = node.operators[0] == "or"
        options: list[Value] = []
        passed: Guards = ()
        for operand in node.operands:
            value: Value = Unknown()
            with self.perhaps(*passed):
                value = self.evaluate(operand, scope)
            verdict = operators.truth(self, value)
            if verdict is stops_at:
                return self._one_of(options, value, stops_at) if options else value
            if operand is node.operands[-1] and not options:
                return value
            if verdict is None:
                options.append(value)
                guard = operators.guard_of(value)
                passed += (guard.opposite() if stops_at else guard,)
        if len(options) == 1 and isinstance(options[0], Unknown) and options[0].guard and isinstance(value, bool):
            return options[0]
        return either([*options, value], (node.operators[0], passed))

    def _one_of(self, options: list[Value], last: Value, verdict: bool) -> Value:
        """The result of an `and` or an `or` whose truth is known, although its value may not be."""
        are_tests = all(isinstance(option, Unknown) and option.guard for option in options)
        if are_tests and isinstance(last, bool):
            return last
        return either([Unknown(truth=verdict), last])

    def _conditional(self, node: f.Conditional, scope: Scope) -> Value:
        if isinstance(guard := self.decide(node.test, scope), bool):
            return self.evaluate(node.body if guard else node.otherwise, scope)
        options = []
        for way, expression in ((guard, node.body), (guard.opposite(), node.otherwise)):
            with self.perhaps(way):
                options.append(self.evaluate(expression, scope))
        return either(options) if options else Unknown()

    def _formatted(self, node: f.Formatted, scope: Scope) -> Value:
        pieces: list[Value] = []
        for part in node.parts:
            if isinstance(part, f.FormattedValue):
                spec = self._formatted(part.spec, scope) if part.spec else ""
                pieces.append(formatted(self, self.evaluate(part.value, scope), part.conversion, spec))
            else:
                pieces.append(part)
        return arithmetic.concatenated(self, pieces)

    def _comprehension(self, node: f.Comprehension, scope: Scope) -> Value:
        first = self.evaluate(node.clauses[0].iterable, scope)

        def produce(consumer: Consumer) -> None:
            parent = scope.parent if scope.kind == "class" else scope
            inner = Scope("comprehension", scope.module, self.new_dict(is_namespace=True), parent, scope.prefix)
            inner.class_name = scope.class_name
            self._generate(node.element, node.clauses, first, inner, consumer)

        if node.kind == "generator":
            return Stream(produce)
        if node.kind == "dict":
            made = self.new_dict()
            self.each_pair(Stream(produce), lambda key, value: self.put(made, key, value))
            return made
        items = self.items(Stream(produce))
        return self.new_list(items) if node.kind == "list" else self.new_set(items)

    def _generate(
        self, element: f.Expression, clauses: Sequence[f.Clause], iterable: Value, scope: Scope, consumer: Consumer
    ) -> None:
        def visit(item: Value) -> None:
            scope.names.born = self.guards
            self.assign(clauses[0].target, item, scope)
            guards = []
            for condition in clauses[0].conditions:
                if (verdict := self.decide(condition, scope)) is False:
                    return
                if isinstance(verdict, Guard):
                    guards.append(verdict)
            with self.perhaps(*guards):
                if clauses[1:]:
                    self._generate(element, clauses[1:], self.evaluate(clauses[1].iterable, scope), scope, consumer)
                else:
                    consumer(self.evaluate(element, scope))

        self.each(iterable, visit)

    def make_function(self, node: f.FunctionDef, scope: Scope) -> Function:
        defaults = {it.name: self.evaluate(it.default, scope) for it in node.parameters if it.default is not None}
        return Function(scope.prefix + node.name, node, scope, defaults)

    def _lambda(self, node: f.Lambda, scope: Scope) -> Value:
        body = [f.Exit("return", node.body)]
        return self.make_function(f.FunctionDef("<lambda>", node.parameters, None, [], None, False, "", body, 0), scope)

    def _walrus(self, node: f.Walrus, scope: Scope) -> Value:
        value = self.evaluate(node.value, scope)
        while scope.kind == "comprehension" and scope.parent:
            scope = scope.parent
        self.assign(f.Name(node.name), value, scope)
        return value

    def _yield(self, node: f.Yield, scope: Scope) -> Value:
        value = self.evaluate(node.value, scope)
        if self.frame and (consumer := self.frame.consumer):
            self.each(value if node.is_from else (value,), consumer)
        return Unknown("it is sent into a generator")

    def unpack(self, targets: Sequence[f.Expression], value: Value) -> list[Value]:
        """The value for each target of a tuple."""
        if isinstance(value, Either):
            rows = [self.unpack(targets, option) for option in value.options if option is not None]
            return [either([row[at] for row in rows]) for at in range(len(targets))]
        items = list(value) if isinstance(value, tuple) else self.items(value)
        star = next((at for at, target in enumerate(targets) if isinstance(target, f.Starred)), None)
        gap = next((at for at, item in enumerate(items) if isinstance(item, Gap)), None)
        if gap is not None:
            known = items[: min(gap, len(targets) if star is None else star)]
            return known + [self.unknown(items[gap]) for _ in targets[len(known) :]]
        if star is None and len(items) == len(targets):
            return items
        if star is not None and len(items) >= len(targets) - 1:
            end = len(items) - (len(targets) - star - 1)
            return [*items[:star], self.new_list(items[star:end]), *items[end:]]
        return [self.fail("ValueError", "the number of values does not fit")] * len(targets)
