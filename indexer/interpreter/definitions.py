"""`def` and `class` statements, with their decorators."""

from collections.abc import Sequence
from functools import partial

from indexer.interpreter.calls import FunctionCalls
from indexer.interpreter.hierarchy import TYPE, defining, is_standard_class, metaclass_for
from indexer.interpreter.known import is_outside, is_unclear, primary
from indexer.interpreter.state import RaisedError
from indexer.interpreter.values import MISSING, Class, Function, Generic, Keywords, Scope, Unknown, Value
from indexer.source import facts

# The methods that Python makes static or class methods without a decorator.
_IMPLICIT_BINDINGS = {"__new__": "static", "__init_subclass__": "class", "__class_getitem__": "class"}


def _extends_property(node: facts.FunctionDef) -> bool:
    """Return whether a definition is under `@name.setter` or `@name.deleter`."""
    if not node.decorators:
        return False
    outermost = node.decorators[0].value
    return isinstance(outermost, facts.Attribute) and outermost.name in ("setter", "deleter")


class Definitions(FunctionCalls):
    """The layer that makes functions and classes, in the order of Python's own steps."""

    def define_function(self, node: facts.FunctionDef, scope: Scope) -> Value:
        """Return what a `def` binds its name to, after its decorators."""
        decorators = self._evaluate_decorators(node.decorators, scope)
        function = self.make_function(node, scope)
        if scope.kind == "class":
            function.binding = _IMPLICIT_BINDINGS.get(node.name, "instance")
        function.decorators = decorators
        result = self._decorate(node.decorators, decorators, function, scope) if decorators else function
        if not _extends_property(node):
            scope.definitions[node.name] = function
            if isinstance(result, Function) and result.binding != "instance":
                function.binding = result.binding
        return result

    def define_class(self, node: facts.ClassDef, scope: Scope) -> Value:
        """Return what a `class` statement binds its name to, after its metaclass and its decorators."""
        decorators = self._evaluate_decorators(node.decorators, scope)
        bases = [self._revealed_base(base) for base in self.spread(node.bases, scope)]
        keywords = self.keywords(node.keywords, scope)
        body = self._new_class_scope(node.name, scope)
        self._prepare(node.name, body, bases, keywords)

        step = self.step
        self.run(node.body, body)
        # What the metaclass and the decorators do is put down to this statement, and not to the last of its body.
        self.step = step
        self.scope = scope
        self.at(scope.module, node.site)

        cls = self._create(node, body, bases, keywords)
        return self._decorate(node.decorators, decorators, cls, scope) if decorators else cls

    def _new_class_scope(self, name: str, around: Scope) -> Scope:
        module = around.module
        target = around.prefix + name
        parent = around.parent if around.kind == "class" else around
        body = Scope("class", module, self.new_dict(is_namespace=True), parent, f"{target}.", class_name=name)
        body.names.entries["__module__"] = module.name
        body.names.entries["__qualname__"] = target[len(module.name) + 1 :]
        return body

    def _revealed_base(self, base: Value) -> Value:
        """Return the class behind a base from an installed package, or else the base as it is."""
        if isinstance(base, Generic):
            return Generic(self._revealed_base(base.base), base.args)
        likeliest = primary(base)
        if is_outside(likeliest):
            revealed = self.reveal(likeliest)
            if isinstance(revealed, Class):
                return revealed
        return base

    def _metaclass(self, bases: list[Value], keywords: Keywords) -> Value:
        plain_bases = [base.base if isinstance(base, Generic) else primary(base) for base in bases]
        return metaclass_for(self.reveal(keywords.get("metaclass")), plain_bases)

    def _prepare(self, name: str, body: Scope, bases: list[Value], keywords: Keywords) -> None:
        """Start the body with the names that its metaclass's `__prepare__` gives it."""
        metaclass = self._metaclass(bases, keywords)
        if isinstance(metaclass, Class) and defining(metaclass, "__prepare__"):
            others = {key: value for key, value in keywords.items() if key != "metaclass"}
            namespace = self.call(self.attribute(metaclass, "__prepare__"), [name, tuple(bases)], others)
            self.each_pair(namespace, partial(self.put, body.names))

    def _create(self, node: facts.ClassDef, body: Scope, bases: list[Value], keywords: Keywords) -> Value:
        """Return what the metaclass makes of a body that has run. If we lose track of that, it is a plain class."""
        metaclass = self._metaclass(bases, keywords)
        keywords.pop("metaclass", None)
        result: Value = None
        self.class_statements.append((node, body))
        try:
            if metaclass == TYPE or is_unclear(metaclass):
                result = self.make_class(metaclass, node.name, bases, body.names, keywords)
                if metaclass != TYPE and is_standard_class(metaclass):  # such as that of enums, which has a model
                    self.call(self.special(result, "__init__"), [node.name, tuple(bases), body.names])
            else:
                result = self.call(metaclass, [node.name, tuple(bases), body.names], keywords)
        except RaisedError as error:
            self._go_on_after(error)
        finally:
            if body.made is None:
                with self.perhaps_failing():
                    self.make_class(metaclass, node.name, bases, body.names, keywords)
            self.class_statements.pop()
        if body.made:
            body.made.keywords = keywords
        self._note_subject(node, body.made)
        return body.made if result is None or is_unclear(result) else result

    def _note_subject(self, node: facts.Statement, subject: Value) -> None:
        """Record what a `def` or `class` has made on the current step, if that step is this very statement."""
        if self.step and self.step.statement is node:
            self.step.subject = subject

    def _go_on_after(self, error: RaisedError) -> None:
        """Note an error of a decorator or a metaclass, and keep the definition, so that one fault does not hide others.

        Inside a call, or where it would be caught, the error is raised again.
        """
        if self.frame or self.is_caught(error.type):
            raise error
        self.note_raised(error)

    def _evaluate_decorators(self, nodes: Sequence[facts.Decorator], scope: Scope) -> list[Value]:
        decorators: list[Value] = []
        for node in nodes:
            self.at(scope.module, node.site)
            try:
                decorators.append(self.evaluate(node.value, scope))
            except RaisedError as error:
                self._go_on_after(error)
                decorators.append(MISSING)
        return decorators

    def _decorate(
        self, nodes: Sequence[facts.Decorator], decorators: list[Value], subject: Value, scope: Scope
    ) -> Value:
        """Return a definition after its decorators. One that cannot be followed is taken to return what it is given."""
        if isinstance(subject, Function):
            self._note_subject(subject.definition, subject)
        for node, decorator in zip(reversed(nodes), reversed(decorators), strict=True):
            site = node.value.site if isinstance(node.value, facts.Call) else node.site
            self.at(scope.module, site)
            self.scope = scope
            # Applying a decorator is a call that is written nowhere, and whose result is used.
            self.node = None
            self.is_for_effect = False
            if isinstance(decorator, Unknown):
                self.overlay.unknown_callee(node.value, decorator)
            try:
                result = primary(self.call(decorator, [subject]))
            except RaisedError as error:
                self._go_on_after(error)
                result = MISSING
            if not is_unclear(result):
                subject = result
            elif isinstance(subject, (Class, Function)):
                subject.is_wrapped = True
        return subject
