"""Calls of the functions that we read, generators among them."""

from collections import Counter

from indexer.interpreter import trace
from indexer.interpreter.context import StopError
from indexer.interpreter.expressions import look_up
from indexer.interpreter.handlers import Handlers, Reentrant
from indexer.interpreter.known import has_gap
from indexer.interpreter.signatures import bind
from indexer.interpreter.state import OUT_OF_STEPS, ExhaustedError, RaisedError
from indexer.interpreter.trace import Frame
from indexer.interpreter.values import (
    MISSING,
    Consumer,
    Function,
    Gap,
    Keywords,
    Scope,
    Stream,
    Unknown,
    Value,
    either,
)
from indexer.source import facts as f

CALL_DEPTH = 40


class _PassingError(StopError):
    """An exception in the body of a loop, on its way through the generator that feeds the loop."""

    def __init__(self, error: RaisedError) -> None:
        self.error = error


class Calls(Handlers):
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
