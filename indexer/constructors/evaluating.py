"""Works out the expressions of a function with a config's values. What cannot be worked out is `UNKNOWN`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import field
from functools import partial

from indexer.configs import operations
from indexer.configs.operations import GAP
from indexer.configs.tree import UNKNOWN, ConfigTable, Text, tables
from indexer.constructors.branching import Branching, Variables
from indexer.constructors.code import Code, Function
from indexer.constructors.uses import Certainty
from indexer.plumbing.dataclass import dataclass
from indexer.source import facts

MAX_STEPS = 50_000
_MAX_ROUNDS = 8
"""A longer loop is followed once, unless it goes over a config's own tables or keys."""
_COMPARISONS = {"==", "!=", "is", "is not", "in", "not in", "<", "<=", ">", ">="}


@dataclass(eq=False)
class CallFrame:
    """One call that is being followed."""

    function: Function
    variables: Variables = field(default_factory=Variables)
    results: list[object] = field(default_factory=list)
    """What each `return` that was reached gives."""


class Evaluating(Branching, ABC):
    """Expressions and assignment. What attributes and calls mean is left to the subclasses."""

    def __init__(self, code: Code) -> None:
        super().__init__()
        self.code = code
        self.steps = 0

    @abstractmethod
    def attribute(self, owner: object, name: str) -> object: ...

    @abstractmethod
    def set_attribute(self, owner: object, name: str, value: object) -> None: ...

    @abstractmethod
    def item(self, owner: object, key: object) -> object: ...

    @abstractmethod
    def compare(self, sign: str, left: object, right: object) -> object: ...

    @abstractmethod
    def call_expression(self, call: facts.Call, frame: CallFrame) -> object: ...

    @abstractmethod
    def escape(self, values: Sequence[object]) -> None:
        """Hand values to code that is not followed, which may build from them or change them."""

    def escape_into(self, definition: object, frame: CallFrame) -> None:
        """Hand over the variables that an inner function or class mentions."""
        names = [word.partition(".")[0] for word in facts.words(definition)]
        self.escape([frame.variables.get(name) for name in names])

    def assign(self, target: facts.Expression, value: object, frame: CallFrame) -> None:
        if type(target) is facts.Name:
            self.before_change(frame.variables)
            frame.variables[target.id] = value
        elif type(target) is facts.Attribute:
            self.set_attribute(self.value(target.value, frame), target.name, value)
        elif type(target) is facts.Subscript:
            container = self.value(target.value, frame)
            self.before_change(container)
            operations.set_item(container, self.value(target.key, frame), value)
        elif type(target) is facts.Display:
            self._unpack(target.items, value, frame)

    def _unpack(self, targets: Sequence[facts.Expression], value: object, frame: CallFrame) -> None:
        items = operations.items_of(value) or []
        if len(items) != len(targets) or any(isinstance(target, facts.Starred) for target in targets):
            items = [UNKNOWN] * len(targets)
        for target, item in zip(targets, items, strict=True):
            if isinstance(target, facts.Starred):
                target = target.value
            self.assign(target, item, frame)

    def value(self, node: facts.Expression, frame: CallFrame) -> object:
        """Return the value of an expression. The commonest kinds come first, since this is the hottest path."""
        if type(node) is facts.Name:
            if node.id in frame.variables:
                return frame.variables[node.id]
            return self.code.lookup(frame.function, node.id)
        if type(node) is facts.Constant:
            return node.value
        if type(node) is facts.Attribute:
            return self.attribute(self.value(node.value, frame), node.name)
        if type(node) is facts.Call:
            return self.call_expression(node, frame)
        if type(node) is facts.Chain:
            return self._chain(node, frame)
        if type(node) is facts.Subscript:
            return self.item(self.value(node.value, frame), self.value(node.key, frame))
        if type(node) is facts.Display:
            return self._display(node, frame)
        if type(node) is facts.Unary:
            return operations.unary(node.operator, self.value(node.operand, frame))
        if type(node) is facts.Conditional:
            return self._conditional(node, frame)
        if type(node) is facts.DictDisplay:
            return self._dict_display(node, frame)
        if type(node) is facts.Slice:
            return slice(*(bound and self.value(bound, frame) for bound in node.bounds))
        if type(node) is facts.Formatted:
            return self._f_string(node, frame)
        if type(node) is facts.Comprehension:
            return self._comprehension(node, frame)
        if type(node) is facts.Walrus:
            value = self.value(node.value, frame)
            self.assign(facts.Name(node.name), value, frame)
            return value
        if type(node) is facts.Lambda:
            self.escape_into(node, frame)
        return UNKNOWN

    def values(self, nodes: Sequence[facts.Expression], frame: CallFrame) -> list[object]:
        """Return the values of a list of expressions. `GAP` stands for a `*rest` of unknown length."""
        values: list[object] = []
        for node in nodes:
            if type(node) is facts.Starred:
                items = operations.items_of(self.value(node.value, frame))
                values += [GAP] if items is None else items
            else:
                values.append(self.value(node, frame))
        return values

    def rounds_of(self, source: object) -> list[object] | None:
        """Return the items of a loop that is worth following one by one, or None."""
        items = operations.items_of(source)
        if items is None or len(items) <= _MAX_ROUNDS or type(source) is ConfigTable:
            return items
        has_tables = next(tables(items), None) is not None
        if has_tables or any(map(_starts_with_config_text, items)):
            return items
        return None

    def _display(self, node: facts.Display, frame: CallFrame) -> object:
        values = self.values(node.items, frame)
        if node.kind == "list":
            return values
        if GAP in values:
            return UNKNOWN
        return tuple(values)

    def _dict_display(self, node: facts.DictDisplay, frame: CallFrame) -> ConfigTable:
        table = ConfigTable()
        for item in node.items:
            if item.key is None:  # `**other`
                operations.update(table, self.value(item.value, frame))
            else:
                operations.set_item(table, self.value(item.key, frame), self.value(item.value, frame))
        return table

    def _f_string(self, node: facts.Formatted, frame: CallFrame) -> object:
        pieces: list[object] = []
        for part in node.parts:
            if isinstance(part, str):
                pieces.append(part)
            elif part.spec:
                pieces.append(UNKNOWN)
            else:
                pieces.append(self.value(part.value, frame))
        if all(isinstance(piece, (str, int)) for piece in pieces):
            return "".join(map(str, pieces))
        return UNKNOWN

    def _conditional(self, node: facts.Conditional, frame: CallFrame) -> object:
        holds = operations.truth(self.value(node.test, frame))
        if holds is not None:
            return self.value(node.body if holds else node.otherwise, frame)
        self.either([partial(self._for_effect, side, frame) for side in (node.body, node.otherwise)])
        return UNKNOWN

    def _for_effect(self, node: facts.Expression, frame: CallFrame) -> None:
        """Follow an expression whose value is then lost from sight. Only a call can build something."""
        if isinstance(node, facts.Call):
            self.escape([self.value(node, frame)])

    def _chain(self, node: facts.Chain, frame: CallFrame) -> object:
        if node.operators[0] in ("and", "or"):
            return self._short_circuit(node, frame)
        left = self.value(node.operands[0], frame)
        for sign, operand in zip(node.operators, node.operands[1:], strict=True):
            right = self.value(operand, frame)
            if sign not in _COMPARISONS:
                left = operations.binary(sign, left, right)
            elif len(node.operators) == 1:
                left = self.compare(sign, left, right)
            else:  # `a < b < c`
                left = UNKNOWN
        return left

    def _short_circuit(self, node: facts.Chain, frame: CallFrame) -> object:
        deciding_truth = node.operators[0] == "or"
        is_known = True
        result = self.value(node.operands[0], frame)
        for operand in node.operands[1:]:
            holds = operations.truth(result)
            if holds is deciding_truth:
                break
            if holds is None:
                is_known = False
            first_event = len(self.events)
            result = self.value(operand, frame)
            if not is_known:
                self.lower_certainty(first_event, Certainty.LIKELY)
        # `unknown and False` is false whatever the unknown is.
        if is_known or result is deciding_truth:
            return result
        return UNKNOWN

    def _comprehension(self, node: facts.Comprehension, frame: CallFrame) -> object:
        inner = CallFrame(frame.function)
        inner.variables.update(frame.variables)
        elements: list[object] = []
        self._collect(node.element, node.clauses, inner, elements)
        if GAP in elements or self.steps > MAX_STEPS:
            return UNKNOWN
        if node.kind == "dict":
            return operations.call_function("dict", [elements], ConfigTable())
        return elements

    def _collect(
        self, element: facts.Expression, clauses: Sequence[facts.Clause], frame: CallFrame, elements: list[object]
    ) -> None:
        """Add to `elements` what the remaining `for` clauses of a comprehension make."""
        if not clauses:
            elements.append(self.value(element, frame))
            return
        clause = clauses[0]
        items = self.rounds_of(self.value(clause.iterable, frame))
        if items is None:
            elements.append(GAP)
            items = [UNKNOWN]
        for item in items:
            self.steps += 1
            self.assign(clause.target, item, frame)
            truths = [operations.truth(self.value(test, frame)) for test in clause.conditions]
            if False in truths or self.steps > MAX_STEPS:
                continue
            first_event = len(self.events)
            self._collect(element, clauses[1:], frame, elements)
            if None in truths:
                elements.append(GAP)
                self.lower_certainty(first_event, Certainty.POSSIBLE)


def _starts_with_config_text(item: object) -> bool:
    """Tell whether an item of a loop is text that a config wrote, or a pair from `items()` with such a key."""
    if type(item) is tuple and item:
        item = item[0]
    return isinstance(item, Text)
