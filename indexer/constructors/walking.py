"""Goes through a function's statements with a config's values, to see what becomes of them. Nothing is executed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from indexer.configs import operations as op
from indexer.configs.tree import UNKNOWN, Table, Value, tables
from indexer.constructors.branching import Branching, Ending, Names, RaisedError
from indexer.constructors.code import Code, Function
from indexer.constructors.uses import Certainty
from indexer.source import facts as f

MAX_STEPS = 50_000
_MAX_ROUNDS = 8
"""A longer loop is followed once, unless it goes over a config's own tables."""


class GiveUpError(Exception):
    pass


@dataclass(eq=False)
class Frame:
    function: Function
    names: Names
    results: list[Value] = field(default_factory=list)


class Walker(Branching):
    """Statements and expressions. What names, attributes and calls mean is left to a subclass."""

    def __init__(self, code: Code) -> None:
        super().__init__()
        self.code = code
        self._steps = 0

    def attribute(self, owner: Value, name: str) -> Value:
        raise NotImplementedError

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        raise NotImplementedError

    def item(self, owner: Value, key: Value) -> Value:
        raise NotImplementedError

    def compare(self, sign: str, left: Value, right: Value) -> Value:
        raise NotImplementedError

    def call_expression(self, node: f.Call, frame: Frame) -> Value:
        raise NotImplementedError

    def escape(self, values: Sequence[Value]) -> None:
        """The values go to code that is not followed."""
        raise NotImplementedError

    def refuse(self, test: f.Expression, error: f.Expression | None, frame: Frame) -> None:
        """A test surely holds, and raises."""
        raise NotImplementedError

    # Statements

    def run(self, block: f.Block, frame: Frame) -> Ending:
        for position, node in enumerate(block):
            self._steps += 1
            if self._steps > MAX_STEPS:
                raise GiveUpError
            ending = self._statement(node, frame)
            if ending == "perhaps":
                # One way has left, and did what it did in place of the rest.
                mark, rest = self.mark(), block[position + 1 :]
                self.either([lambda rest=rest: self.run(rest, frame), lambda: None])  # type: ignore[misc]
                self.doubt(mark, Certainty.POSSIBLE)
            if ending:
                return ending
        return None

    def _if(self, arms: Sequence[f.Arm], otherwise: f.Block, frame: Frame) -> Ending:
        for position, arm in enumerate(arms):
            holds = op.truth(self.value(arm.test, frame))
            if holds:
                if _raises(arm.body):
                    self.refuse(arm.test, arm.body[-1].value, frame)  # type: ignore[union-attr]
                return self.run(arm.body, frame)
            if holds is None and not _raises(arm.body):
                rest = arms[position + 1 :]
                if not rest and _raises(otherwise):
                    return self.run(arm.body, frame)
                mark = self.mark()
                ending = self.either([lambda: self.run(arm.body, frame), lambda: self._if(rest, otherwise, frame)])  # noqa: B023
                if ending == "perhaps":
                    self.doubt(mark, Certainty.POSSIBLE)
                return ending
        return self.run(otherwise, frame)

    def _statement(self, node: f.Statement, frame: Frame) -> Ending:
        match node:
            case f.Assign(targets, source):
                if source is not None:
                    value = self.value(source, frame)
                    for target in targets:
                        self.assign(target, value, frame)
            case f.If(arms, otherwise):
                return self._if(arms, otherwise, frame)
            case f.Evaluate(source):
                self.value(source, frame)
            case f.Exit("raise"):
                raise RaisedError
            case f.Exit(kind, source):
                if kind == "return":
                    frame.results.append(self.value(source, frame) if source else None)
                return kind
            case f.Loop():
                return self._loop(node, frame)
            case f.Augment(target, sign, source):
                before, change = self.value(target, frame), self.value(source, frame)
                self.touch(before)
                self.assign(target, op.augmented(sign, before, change), frame)
            case f.With(manager, target, body):
                value = self.value(manager, frame)
                if target:
                    self.assign(target, value, frame)
                return self.run(body, frame)
            case f.Try():
                return self._try(node, frame)
            case f.Delete(f.Subscript(owner, key)):
                self.touch(container := self.value(owner, frame))
                op.delete_item(container, self.value(key, frame))
            case f.Delete(f.Attribute(owner, name)):
                self.touch(container := self.value(owner, frame))
                op.delete_item(container, name)
            case f.Import():
                self.assign(f.Name(f.bound_names(node)[0]), self.code.imported(frame.function, node), frame)
            case f.FunctionDef(name) | f.ClassDef(name):
                self._lose(node, frame)
                self.assign(f.Name(name), UNKNOWN, frame)
        return None

    def _lose(self, node: object, frame: Frame) -> None:
        self.escape([frame.names.get(word.partition(".")[0]) for word in f.words(node)])

    def _try(self, node: f.Try, frame: Frame) -> Ending:
        def attempt() -> Ending:
            return self.run(node.body, frame) or self.run(node.otherwise, frame)

        handlers = [lambda arm=arm: self.run(arm.body, frame) for arm in node.handlers if not _raises(arm.body)]
        ending = self.either([attempt, *handlers], Certainty.POSSIBLE) if handlers else attempt()
        return self.run(node.final, frame) or ending

    def _loop(self, node: f.Loop, frame: Frame) -> Ending:
        source = self.value(node.source, frame)
        if node.target is None or (items := self._rounds(source)) is None:

            def once() -> Ending:
                if node.target:
                    self.assign(node.target, UNKNOWN, frame)
                return "perhaps" if self.run(node.body, frame) in ("return", "perhaps") else None

            self.escape([source])
            # What changes from round to round is not known in any of them.
            for statement in f.statements(node.body):
                if isinstance(statement, f.Augment) and isinstance(statement.target, f.Name):
                    self.assign(statement.target, UNKNOWN, frame)
            return self.either([once, lambda: None], Certainty.SURE)
        for item in items:
            self.assign(node.target, item, frame)
            if (ending := self.run(node.body, frame)) not in (None, "continue"):
                return None if ending == "break" else ending
        return self.run(node.otherwise, frame)

    def _rounds(self, source: Value) -> list[Value] | None:
        items = op.items_of(source)
        is_long = items is not None and len(items) > _MAX_ROUNDS and type(source) is not Table
        return None if is_long and not any(True for _ in tables(items)) and not _has_keys(items) else items

    def assign(self, target: f.Expression, value: Value, frame: Frame) -> None:
        match target:
            case f.Name(name):
                if self._journals:
                    self.touch(frame.names)
                frame.names[name] = value
            case f.Attribute(owner, name):
                self.set_attribute(self.value(owner, frame), name, value)
            case f.Subscript(owner, key):
                self.touch(container := self.value(owner, frame))
                op.set_item(container, self.value(key, frame), value)
            case f.Display(_, targets):
                items = op.items_of(value) or []
                if len(items) != len(targets) or any(isinstance(it, f.Starred) for it in targets):
                    items = [UNKNOWN] * len(targets)
                for inner, item in zip(targets, items, strict=True):
                    self.assign(inner.value if isinstance(inner, f.Starred) else inner, item, frame)

    # Expressions

    def value(self, node: f.Expression, frame: Frame) -> Value:
        if type(node) is f.Name:
            names = frame.names
            return names[node.id] if node.id in names else self.code.lookup(frame.function, node.id)
        if type(node) is f.Constant:
            return node.value
        if type(node) is f.Attribute:
            return self.attribute(self.value(node.value, frame), node.name)
        if type(node) is f.Call:
            return self.call_expression(node, frame)
        return self._compound(node, frame)

    def _compound(self, node: f.Expression, frame: Frame) -> Value:
        match node:
            case f.Chain(signs, operands):
                return self._chain(signs, operands, frame)
            case f.Subscript(owner, key):
                return self.item(self.value(owner, frame), self.value(key, frame))
            case f.Display(kind, items):
                values = self.values(items, frame)
                return values if kind == "list" else UNKNOWN if op.GAP in values else tuple(values)
            case f.Unary(sign, operand):
                return op.unary(sign, self.value(operand, frame))
            case f.Conditional(test, body, otherwise):
                if (holds := op.truth(self.value(test, frame))) is not None:
                    return self.value(body if holds else otherwise, frame)
                self._perhaps([body, otherwise], frame)
            case f.DictDisplay(items):
                table = Table()
                for entry in items:
                    if entry.key is None:
                        op.update(table, self.value(entry.value, frame))
                    else:
                        op.set_item(table, self.value(entry.key, frame), self.value(entry.value, frame))
                return table
            case f.Slice(bounds):
                return slice(*(bound and self.value(bound, frame) for bound in bounds))
            case f.Formatted(parts):
                texts = [
                    it if isinstance(it, str) else None if it.spec else self.value(it.value, frame) for it in parts
                ]
                return "".join(map(str, texts)) if all(isinstance(text, str | int) for text in texts) else UNKNOWN
            case f.Comprehension():
                return self._comprehension(node, frame)
            case f.Walrus(name, source):
                self.assign(f.Name(name), value := self.value(source, frame), frame)
                return value
            case f.Lambda():
                self._lose(node, frame)
        return UNKNOWN

    def values(self, nodes: Sequence[f.Expression], frame: Frame) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            if type(node) is f.Starred:
                items = op.items_of(self.value(node.value, frame))
                values += [op.GAP] if items is None else items
            else:
                values.append(self.value(node, frame))
        return values

    def _perhaps(self, nodes: Sequence[f.Expression | None], frame: Frame) -> None:
        """One of these is worked out, and we cannot tell which."""

        def way(node: f.Expression | None) -> Callable[[], None]:
            return lambda: self.escape([self.value(node, frame)] if isinstance(node, f.Call) else [])

        self.either([way(node) for node in nodes])

    def _chain(self, signs: Sequence[str], operands: Sequence[f.Expression], frame: Frame) -> Value:
        left = self.value(operands[0], frame)
        if signs[0] in ("and", "or"):
            goes_on, is_known = signs[0] == "and", True
            for operand in operands[1:]:
                if (holds := op.truth(left)) is (not goes_on):
                    break
                is_known &= holds is not None
                mark = self.mark()
                left = self.value(operand, frame)
                self.doubt(mark, Certainty.SURE if is_known else Certainty.LIKELY)
            return left if is_known else _settled(left, goes_on)
        for sign, operand in zip(signs, operands[1:], strict=True):
            right = self.value(operand, frame)
            if sign in _COMPARISONS:
                left = self.compare(sign, left, right) if len(signs) == 1 else UNKNOWN
            else:
                left = op.binary(sign, left, right)
        return left

    def _comprehension(self, node: f.Comprehension, frame: Frame) -> Value:
        inner = Frame(frame.function, Names())
        inner.names.update(frame.names)
        found: list[Value] = []

        def rounds(clauses: Sequence[f.Clause]) -> None:
            if not clauses:
                found.append(self.value(node.element, inner))
                return
            items = self._rounds(self.value(clauses[0].iterable, inner))
            found.extend([op.GAP] if items is None else [])
            for item in [UNKNOWN] if items is None else items:
                self._steps += 1
                self.assign(clauses[0].target, item, inner)
                verdicts = [op.truth(self.value(test, inner)) for test in clauses[0].conditions]
                if False not in verdicts and self._steps <= MAX_STEPS:
                    mark = self.mark()
                    rounds(clauses[1:])
                    if None in verdicts:
                        found.append(op.GAP)
                        self.doubt(mark, Certainty.POSSIBLE)

        rounds(node.clauses)
        if op.GAP in found or self._steps > MAX_STEPS:
            return UNKNOWN
        return op.call_function("dict", [found], Table()) if node.kind == "dict" else found


_COMPARISONS = {"==", "!=", "is", "is not", "in", "not in", "<", "<=", ">", ">="}


def _settled(last: Value, is_and: bool) -> Value:
    """The result of `and` or `or` where an operand is unknown. A last one that decides the test is enough."""
    return last if last is (not is_and) else UNKNOWN


def _has_keys(items: Value) -> bool:
    return any(hasattr(item[0] if type(item) is tuple and item else item, "place") for item in items)


def _raises(block: f.Block) -> bool:
    return bool(block) and isinstance(block[-1], f.Exit) and block[-1].kind == "raise"
