"""Calls of the functions that we read, generators among them."""

from collections import Counter

from indexer.interpreter import trace
from indexer.interpreter.context import StopError
from indexer.interpreter.expressions import look_up
from indexer.interpreter.guards import Guard, undecided
from indexer.interpreter.handlers import Handlers, Reentrant
from indexer.interpreter.known import is_unclear, may_be_missing
from indexer.interpreter.signatures import bind
from indexer.interpreter.state import OUT_OF_STEPS, ExhaustedError, RaisedError
from indexer.interpreter.trace import Frame
from indexer.interpreter.values import (
    MISSING,
    Consumer,
    Function,
    Gap,
    Instance,
    Keywords,
    Scope,
    Stream,
    Unknown,
    Value,
    either,
    present,
)
from indexer.source import facts as f

CALL_DEPTH = 40
_MAX_DOUBTS = 8
"""A call within a call is not followed under more undecided conditions than this."""


class _PassingError(StopError):
    """An exception in the body of a loop, on its way through the generator that feeds the loop."""

    def __init__(self, error: RaisedError) -> None:
        self.error = error


def _are_alike(one: Value, other: Value) -> bool:
    return one is other or (is_unclear(one) and is_unclear(other))


def _after_gap(function: Function, args: list[Value], gap: int | None) -> list[Value]:
    """What `*args` gets of the arguments from the first gap on. Named parameters may take any of them."""
    if gap is None:
        return []
    named = sum(parameter.kind in ("positional", "either") for parameter in function.definition.parameters)
    return args[gap:] if gap >= named else [Gap()]


class FunctionCalls(Handlers):
    def call_function(self, function: Function, args: list[Value], keywords: Keywords) -> Value:
        if function.memo is None:
            return self._call_afresh(function, args, keywords)
        key = self.key_of((*args, *keywords.items()))
        if isinstance(key, Unknown):
            return self._call_afresh(function, args, keywords)
        kept = self.read(function.memo, key)
        if kept is MISSING:
            self.write(function.memo, key, result := self._call_afresh(function, args, keywords))
            return result
        has_room = function.memo_size is None or len(function.memo.entries) <= function.memo_size
        if has_room and not may_be_missing(kept):
            return kept
        results = [present(kept)]
        with self.perhaps(Guard()):
            results.append(self._call_afresh(function, args, keywords))
        return either(results)

    def _call_afresh(self, function: Function, args: list[Value], keywords: Keywords) -> Value:
        definition, home = function.definition, function.scope
        if definition.is_async:
            return Unknown(f"{definition.name} is a coroutine")
        if self.frame and self.frame.depth >= CALL_DEPTH:
            calls = list(self.frame.stack())[::-1]
            times = Counter(id(call.function.definition) for call in calls)
            raise ExhaustedError(max(calls, key=lambda call: times[id(call.function.definition)]))  # where it began
        if self.guards and self._goes_in_circles(function, [*args, *keywords.values()]):
            return self.unknown(*args)
        if (body := self.library.body(home.module.path or "", definition)) is None:
            return Unknown(f"the body of {definition.name} cannot be read")
        names = self.new_dict(is_namespace=True)
        scope = Scope("function", home.module, names, home.parent if home.kind == "class" else home)
        scope.prefix, scope.class_name = f"{function.target}.<locals>.", home.class_name
        if problem := self._bind_parameters(function, args, keywords, scope):
            if function.is_wrapped:
                return self.unknown()
            return self.fail("TypeError", f"{definition.name} {problem}", within=function)
        if "yield" in definition.words and f.yields(body):
            return Stream(lambda consumer: self._run_generator(function, body, scope, args, consumer))
        return self._run_body(self._new_frame(function, args, keywords), body, scope)

    def _goes_in_circles(self, function: Function, given: list[Value]) -> bool:
        """Whether the function calls itself with nothing new, and only an undecided condition could end that."""
        for frame in self.frame.stack() if self.frame else ():
            if frame.function is function and self.guards_since(frame.guards):
                earlier = [*frame.args, *frame.keywords.values()]
                if len(earlier) == len(given) and all(map(_are_alike, earlier, given)):
                    return True
        return False

    def _bind_parameters(self, function: Function, args: list[Value], keywords: Keywords, scope: Scope) -> str:
        gap = next((at for at, arg in enumerate(args) if isinstance(arg, Gap)), None)
        is_vague = gap is not None or "**" in keywords
        binding = bind(function.definition.parameters, args[:gap], keywords)
        entries = scope.names.entries
        for name, kind, _, _ in function.definition.parameters:
            if name in binding.given:
                entries[name] = binding.given[name]
            elif kind == "*":
                entries[name] = (*binding.more_args, *_after_gap(function, args, gap))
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
        stores = len(self.trace.stores)
        return Frame(function, args, keywords, caller, self.steps, stores, keeps_site, depth, self.guards)

    def _run_body(self, frame: Frame, body: f.Block, scope: Scope) -> Value:
        before = self.guards, self.site, self.step, self.scope, self.attempts
        self.frame = frame
        try:
            if frame.caller and len(self.guards) > _MAX_DOUBTS and len(undecided(self.guards)) > _MAX_DOUBTS:
                raise ExhaustedError(frame)
            left = self.run(body, scope)
            self.note_cost(frame)
        except ExhaustedError as error:
            if error.frame is not frame:
                raise
            self.frame = frame.caller
            self.give_up(f.words(body), scope)
            for argument in frame.args:
                self.distrust(argument, OUT_OF_STEPS)
                if isinstance(argument, Instance):
                    self.open(argument.attributes, OUT_OF_STEPS)
            return Unknown(OUT_OF_STEPS)
        finally:
            self.guards, self.site, self.step, self.scope, self.attempts = before
            self.frame = frame.caller
        frame.result = either(scope.returns if left and scope.returns else [*scope.returns, None])
        return frame.result

    def give_up(self, words: set[str], scope: Scope, fault: str = "") -> None:
        """Code is left half done. The collections that it mentions may have been in for more changes."""
        self.trace.gave_up.append(trace.GaveUp(self.now(), words, fault))
        self.owner.may_fail = True
        for word in sorted(words):
            self.distrust(look_up(word.partition(".")[0], scope), OUT_OF_STEPS)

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
                if isinstance(consumer, Reentrant):
                    raise
                raise _PassingError(error) from None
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
