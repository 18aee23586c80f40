"""The syntax that gathers and scatters items: displays, comprehensions, `*` and `**`, and unpacking."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

from indexer.interpreter.dependencies import Dependencies
from indexer.interpreter.guards import Guard
from indexer.interpreter.known import first_gap, text_of
from indexer.interpreter.values import (
    MAX_SIZE,
    TOO_LARGE,
    Consumer,
    DictLiteral,
    Either,
    Keywords,
    Scope,
    Stream,
    Unknown,
    Value,
    either,
)
from indexer.source import facts


def _position_of_star(targets: Sequence[facts.Expression]) -> int | None:
    for position, target in enumerate(targets):
        if isinstance(target, facts.Starred):
            return position
    return None


class Displays(Dependencies):
    """The layer that builds lists, tuples, sets and dicts as they are written."""

    @abstractmethod
    def evaluate(self, node: facts.Expression, scope: Scope) -> Value:
        """Return the value of an expression."""

    @abstractmethod
    def decide(self, test: facts.Expression, scope: Scope) -> bool | Guard:
        """Return whether a test holds, or else the guard under which it does."""

    @abstractmethod
    def assign(self, target: facts.Expression, value: Value, scope: Scope) -> None:
        """Do `target = value`. Assigning MISSING deletes."""

    def spread(self, nodes: Sequence[facts.Expression], scope: Scope) -> list[Value]:
        """Return the values of positional arguments or of a display's items, with each `*iterable` spread out."""
        values = []
        for node in nodes:
            if type(node) is facts.Starred:
                values += self.items(self.evaluate(node.value, scope))
            else:
                values.append(self.evaluate(node, scope))
        return values

    def keywords(self, nodes: Sequence[facts.Keyword], scope: Scope) -> Keywords:
        """Return the values of keyword arguments, with each `**mapping` spread out."""
        keywords: Keywords = {}
        start = self.guards

        def add(key: Value, value: Value) -> None:
            name = text_of(key)
            if name and not self.guards_since(start):
                keywords[name] = value
            else:
                keywords["**"] = Unknown("the keywords are only known at run time")

        for node in nodes:
            if node.name:
                keywords[node.name] = self.evaluate(node.value, scope)
            else:
                self.each_pair(self.evaluate(node.value, scope), add)
        return keywords

    def evaluate_display(self, node: facts.Display, scope: Scope) -> Value:
        """Return the tuple, the list or the set that a display makes."""
        values = self.spread(node.items, scope)
        if len(values) > MAX_SIZE:
            return Unknown(TOO_LARGE)
        if node.kind == "tuple":
            return tuple(values)
        return self.new_list(values) if node.kind == "list" else self.new_set(values)

    def evaluate_dict(self, node: facts.DictDisplay, scope: Scope) -> Value:
        """Return the dict that a display makes. It remembers where each key was written."""
        table = self.new_dict()
        table.written = DictLiteral(scope.module.path or "", [])
        for item in node.items:
            if item.key is None:  # `**mapping`
                self.each_pair(self.evaluate(item.value, scope), partial(self.put, table))
                continue
            key = self.evaluate(item.key, scope)
            value = self.evaluate(item.value, scope)
            self.put(table, key, value)
            table.written.items.append((key, value, item.site))
        return table

    def evaluate_comprehension(self, node: facts.Comprehension, scope: Scope) -> Value:
        """Return the collection that a comprehension makes, or the stream of a generator expression."""
        # Python works out the first iterable at once, and in the scope around.
        first_iterable = self.evaluate(node.clauses[0].iterable, scope)

        def produce(consumer: Consumer) -> None:
            parent = scope.parent if scope.kind == "class" else scope
            inner = Scope("comprehension", scope.module, self.new_dict(is_namespace=True), parent, scope.prefix)
            inner.class_name = scope.class_name
            self._generate(node.element, node.clauses, first_iterable, inner, consumer)

        stream = Stream(produce)
        if node.kind == "generator":
            return stream
        if node.kind == "dict":
            table = self.new_dict()
            self.each_pair(stream, partial(self.put, table))
            return table
        items = self.items(stream)
        return self.new_list(items) if node.kind == "list" else self.new_set(items)

    def _generate(
        self,
        element: facts.Expression,
        clauses: Sequence[facts.Clause],
        iterable: Value,
        scope: Scope,
        consumer: Consumer,
    ) -> None:
        """Run the first `for` clause over `iterable`, with the other clauses inside it."""
        clause, *inner_clauses = clauses

        def visit(item: Value) -> None:
            scope.names.born = self.guards  # under the guards of its item, the variable is certain
            self.assign(clause.target, item, scope)
            guards = []
            for condition in clause.conditions:
                verdict = self.decide(condition, scope)
                if verdict is False:
                    return
                if isinstance(verdict, Guard):
                    guards.append(verdict)
            with self.perhaps(*guards):
                if inner_clauses:
                    inner_iterable = self.evaluate(inner_clauses[0].iterable, scope)
                    self._generate(element, inner_clauses, inner_iterable, scope, consumer)
                else:
                    consumer(self.evaluate(element, scope))

        self.each(iterable, visit)

    def unpack(self, targets: Sequence[facts.Expression], value: Value) -> list[Value]:
        """Return the value for each target of an assignment such as `first, *rest = value`."""
        if isinstance(value, Either):
            rows = [self.unpack(targets, option) for option in value.options if option is not None]
            return [either(list(column)) for column in zip(*rows, strict=True)]
        items = list(value) if isinstance(value, tuple) else self.items(value)
        star = _position_of_star(targets)

        gap = first_gap(items)
        if gap is not None:
            leading_targets = len(targets) if star is None else star
            known = items[: min(gap, leading_targets)]
            return known + [self.unknown(items[gap]) for _ in targets[len(known) :]]

        if star is None and len(items) == len(targets):
            return items
        if star is not None and len(items) >= len(targets) - 1:
            trailing_targets = len(targets) - star - 1
            end = len(items) - trailing_targets
            return [*items[:star], self.new_list(items[star:end]), *items[end:]]
        failure = self.fail("ValueError", "the number of values does not fit")
        return [failure for _ in targets]
