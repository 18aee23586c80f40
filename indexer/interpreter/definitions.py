"""`def` and `class` statements with their decorators, and calls of the functions that they make."""

from collections import Counter
from collections.abc import Sequence

from indexer.interpreter import trace
from indexer.interpreter.context import StopError
from indexer.interpreter.expressions import look_up
from indexer.interpreter.flow import Flow, Reentrant
from indexer.interpreter.hierarchy import TYPE, is_standard_class, metaclass_for
from indexer.interpreter.known import has_gap, is_outside, is_unclear, primary
from indexer.interpreter.signatures import bind
from indexer.interpreter.state import OUT_OF_STEPS, ExhaustedError, RaisedError
from indexer.interpreter.trace import Frame
from indexer.interpreter.values import (
    MISSING,
    Class,
    Consumer,
    Function,
    Gap,
    Generic,
    Keywords,
    Scope,
    Stream,
    Unknown,
    Value,
    either,
)
from indexer.source import facts as f

CALL_DEPTH = 40
_IMPLICIT_BINDINGS = {"__new__": "static", "__init_subclass__": "class", "__class_getitem__": "class"}


class _PassingError(StopError):
    """An exception in the body of a loop, on its way through the generator that feeds the loop."""

    def __init__(self, error: RaisedError) -> None:
        self.error = error


class Definitions(Flow):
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
        step = self.step
        self.run(node.body, body)
        self.step, self.scope = step, scope
        self.at(scope.module, node.site)
        cls = self._create(node, body, bases, keywords)
        return self._decorate(node.decorators, decorators, cls, scope) if decorators else cls

    def _base(self, base: Value) -> Value:
        if isinstance(base, Generic):
            return Generic(self._base(base.base), base.args)
        return (
            revealed
            if isinstance(revealed := self.reveal(primary(base)), Class) and is_outside(primary(base))
            else base
        )

    def _create(self, node: f.ClassDef, body: Scope, bases: list[Value], keywords: Keywords) -> Value:
        plain_bases = [base.base if isinstance(base, Generic) else primary(base) for base in bases]
        metaclass = metaclass_for(self.reveal(keywords.pop("metaclass", None)), plain_bases)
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
            subject = subject if is_unclear(result) else result
        return subject

    def call_function(self, function: Function, args: list[Value], keywords: Keywords) -> Value:
        if function.memo is None:
            return self._call_afresh(function, args, keywords)
        key = (*args, *keywords.items())
        if isinstance(self.key_of(key), Unknown) or (result := self.read(function.memo, self.key_of(key))) is MISSING:
            result = self._call_afresh(function, args, keywords)
            if not isinstance(self.key_of(key), Unknown):
                self.put(function.memo, key, result)
        return result

    def _call_afresh(self, function: Function, args: list[Value], keywords: Keywords) -> Value:
        definition, home = function.definition, function.scope
        if definition.is_async:
            return Unknown(f"{definition.name} is a coroutine")
        if self.frame and self.frame.depth >= CALL_DEPTH:
            calls = list(self.frame.stack())[::-1]
            times = Counter(id(call.function.definition) for call in calls)
            raise ExhaustedError(max(calls, key=lambda call: times[id(call.function.definition)]))  # where it began
        if (body := self.library.body(home.module.path or "", definition)) is None:
            return Unknown(f"the body of {definition.name} cannot be read")
        names = self.new_dict(is_namespace=True)
        scope = Scope("function", home.module, names, home.parent if home.kind == "class" else home)
        scope.prefix = f"{function.target}.<locals>."
        if problem := self._bind_parameters(function, args, keywords, scope):
            return self.fail("TypeError", f"{definition.name} {problem}", within=function)
        if "yield" in definition.words and f.yields(body):
            return Stream(lambda consumer: self._run_generator(function, body, scope, args, consumer))
        return self._run_body(self._new_frame(function, args, keywords), body, scope)

    def _bind_parameters(self, function: Function, args: list[Value], keywords: Keywords, scope: Scope) -> str:
        gap = next((at for at, arg in enumerate(args) if isinstance(arg, Gap)), None)
        is_vague = gap is not None or "**" in keywords
        binding = bind(function.definition.parameters, args[:gap], keywords)
        entries = scope.names.entries
        for name, kind, _, _ in function.definition.parameters:
            if name in binding.given:
                entries[name] = binding.given[name]
            elif kind == "*":
                rest = args[gap:] if gap is not None else []
                entries[name] = (*binding.more_args, *([Gap()] if has_gap(rest) and not binding.more_args else rest))
            elif kind == "**":
                entries[name] = more = self.new_dict()
                more.entries.update(item for item in binding.more_keywords.items() if item[0] != "**")
                more.gap = Gap("the keywords are only known at run time") if "**" in keywords else None
            elif is_vague:
                vague = Unknown(f"the argument {name} is not known")
                entries[name] = either([function.defaults[name], vague]) if name in function.defaults else vague
            else:
                entries[name] = function.defaults.get(name)
        return "" if is_vague else binding.problem

    def _new_frame(self, function: Function, args: list[Value], keywords: Keywords) -> Frame:
        caller = self.frame
        keeps_site = bool(args or keywords or (caller and caller.keeps_site))
        depth = caller.depth + 1 if caller else 0
        return Frame(function, args, keywords, caller, self.steps, len(self.trace.stores), keeps_site, depth)

    def _run_body(self, frame: Frame, body: f.Block, scope: Scope) -> Value:
        before = self.guards, self.site, self.step, self.scope, self.attempts
        self.frame = frame
        try:
            left = self.run(body, scope)
        except ExhaustedError as error:
            if error.frame is not frame:
                raise
            self.frame = frame.caller
            self.give_up(set(frame.function.definition.words.split()), scope)
            return Unknown(OUT_OF_STEPS)
        finally:
            self.guards, self.site, self.step, self.scope, self.attempts = before
            self.frame = frame.caller
        frame.result = either(scope.returns if left and scope.returns else [*scope.returns, None])
        return frame.result

    def give_up(self, words: set[str], scope: Scope) -> None:
        """Code is left half done. The collections that it mentions may have been in for more changes."""
        self.trace.gave_up.append(trace.GaveUp(self.now(), words))
        self.owner.may_fail, self.next_review = True, self.steps + 1_000_000
        for word in sorted(words):
            self.distrust(look_up(word.partition(".")[0], scope), OUT_OF_STEPS)
        self.next_review = 0

    def _run_generator(
        self, function: Function, body: f.Block, scope: Scope, args: list[Value], consumer: Consumer
    ) -> None:
        """The generator runs to its end in one go, and each `yield` calls back into whatever takes its items."""
        frame = self._new_frame(function, args, {})
        outside = self.frame, self.site, self.step, self.scope
        attempts = self.attempts

        def hand_over(item: Value) -> None:
            inside = self.frame, self.site, self.step, self.scope, self.attempts
            self.frame, self.site, self.step, self.scope = outside
            self.attempts = self.attempts if isinstance(consumer, Reentrant) else attempts
            steps = self.steps
            try:
                consumer(item)
            except RaisedError as error:
                raise error if isinstance(consumer, Reentrant) else _PassingError(error) from None
            finally:
                self.frame, self.site, self.step, self.scope, self.attempts = inside
                frame.steps += self.steps - steps

        frame.consumer = hand_over
        scope.names.born, scope.names.owner = self.guards, self.owner
        try:
            result = self._run_body(frame, body, scope)
        except _PassingError as passing:
            raise passing.error from None
        if isinstance(result, Unknown) and result.reason == OUT_OF_STEPS:
            self.hand_over([Gap(OUT_OF_STEPS)], consumer)
