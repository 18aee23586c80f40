"""`def` and `class` statements, with their decorators."""

from collections.abc import Sequence

from indexer.interpreter.calls import FunctionCalls
from indexer.interpreter.hierarchy import TYPE, defining, is_standard_class, metaclass_for
from indexer.interpreter.known import is_outside, is_unclear, primary
from indexer.interpreter.state import RaisedError
from indexer.interpreter.values import (
    MISSING,
    Class,
    Function,
    Generic,
    Keywords,
    Scope,
    Unknown,
    Value,
)
from indexer.source import facts as f

_IMPLICIT_BINDINGS = {"__new__": "static", "__init_subclass__": "class", "__class_getitem__": "class"}


class Definitions(FunctionCalls):
    def define_function(self, node: f.FunctionDef, scope: Scope) -> Value:
        decorators = self._decorators(node.decorators, scope)
        function = self.make_function(node, scope)
        function.binding = _IMPLICIT_BINDINGS.get(node.name, "instance") if scope.kind == "class" else "instance"
        function.decorators = decorators
        result = self._decorate(node.decorators, decorators, function, scope) if decorators else function
        first = node.decorators[0].value if decorators else None
        if not (isinstance(first, f.Attribute) and first.name in ("setter", "deleter")):
            scope.definitions[node.name] = function
            if isinstance(result, Function) and result.binding != "instance":
                function.binding = result.binding
        return result

    def define_class(self, node: f.ClassDef, scope: Scope) -> Value:
        decorators = self._decorators(node.decorators, scope)
        bases = [self._base(base) for base in self.spread(node.bases, scope)]
        keywords = self.keywords(node.keywords, scope)
        target = scope.prefix + node.name
        parent = scope.parent if scope.kind == "class" else scope
        body = Scope("class", scope.module, self.new_dict(is_namespace=True), parent, f"{target}.")
        body.names.entries.update(__module__=scope.module.name, __qualname__=target[len(scope.module.name) + 1 :])
        body.class_name = node.name
        self._prepare(node.name, body, bases, keywords)
        step = self.step
        self.run(node.body, body)
        self.step, self.scope = step, scope
        self.at(scope.module, node.site)
        cls = self._create(node, body, bases, keywords)
        return self._decorate(node.decorators, decorators, cls, scope) if decorators else cls

    def _base(self, base: Value) -> Value:
        if isinstance(base, Generic):
            return Generic(self._base(base.base), base.args)
        first = primary(base)
        return revealed if is_outside(first) and isinstance(revealed := self.reveal(first), Class) else base

    def _metaclass(self, bases: list[Value], keywords: Keywords) -> Value:
        plain_bases = [base.base if isinstance(base, Generic) else primary(base) for base in bases]
        return metaclass_for(self.reveal(keywords.get("metaclass")), plain_bases)

    def _prepare(self, name: str, body: Scope, bases: list[Value], keywords: Keywords) -> None:
        """Starts the body with the names that its metaclass gives it."""
        metaclass = self._metaclass(bases, keywords)
        if isinstance(metaclass, Class) and defining(metaclass, "__prepare__"):
            others = {key: value for key, value in keywords.items() if key != "metaclass"}
            given = self.call(self.attribute(metaclass, "__prepare__"), [name, tuple(bases)], others)
            self.each_pair(given, lambda key, value: self.put(body.names, key, value))

    def _create(self, node: f.ClassDef, body: Scope, bases: list[Value], keywords: Keywords) -> Value:
        metaclass = self._metaclass(bases, keywords)
        keywords.pop("metaclass", None)
        made: Value = None
        self.class_statements.append((node, body))
        try:
            if metaclass == TYPE or is_unclear(metaclass):
                made = self.make_class(metaclass, node.name, bases, body.names, keywords)
                if metaclass != TYPE and is_standard_class(metaclass):
                    self.call(self.special(made, "__init__"), [node.name, tuple(bases), body.names])
            else:
                made = self.call(metaclass, [node.name, tuple(bases), body.names], keywords)
        except RaisedError as error:
            if self.frame or self.is_caught(error.type):
                raise
            self.note_raised(error)
        finally:
            if body.made is None:  # we lost track of its metaclass
                with self.perhaps_failing():
                    self.make_class(metaclass, node.name, bases, body.names, keywords)
            self.class_statements.pop()
        if body.made:
            body.made.keywords = keywords
        self._note_subject(node, body.made)
        return body.made if made is None or is_unclear(made) else made

    def _note_subject(self, node: f.Statement, subject: Value) -> None:
        if self.step and self.step.statement is node:
            self.step.subject = subject

    def _decorators(self, nodes: Sequence[f.Decorator], scope: Scope) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            self.at(scope.module, node.site)
            try:
                values.append(self.evaluate(node.value, scope))
            except RaisedError as error:
                values.append(self._go_on_after(error))
        return values

    def _go_on_after(self, error: RaisedError) -> Value:
        """A decorator that raises is noted, and the definition is kept, so that one fault does not hide others."""
        if self.frame or self.is_caught(error.type):
            raise error
        self.note_raised(error)
        return MISSING

    def _decorate(self, nodes: Sequence[f.Decorator], decorators: list[Value], subject: Value, scope: Scope) -> Value:
        """A decorator that cannot be followed is taken to give back what it was given."""
        if isinstance(subject, Function):
            self._note_subject(subject.definition, subject)
        for node, decorator in zip(reversed(nodes), reversed(decorators), strict=True):
            self.at(scope.module, node.value.site if isinstance(node.value, f.Call) else node.site)
            self.scope, self.node, self.is_for_effect = scope, None, False
            if isinstance(decorator, Unknown):
                self.overlay.unknown_callee(node.value, decorator)
            try:
                result = primary(self.call(decorator, [subject]))
            except RaisedError as error:
                result = self._go_on_after(error)
            if not is_unclear(result):
                subject = result
            elif isinstance(subject, Class | Function):
                subject.is_wrapped = True
        return subject
