"""Calls of the functions that we read, generators among them."""

from collections import Counter
from functools import partial

from indexer.interpreter.context import StopError
from indexer.interpreter.expressions import look_up
from indexer.interpreter.guards import Guard, undecided
from indexer.interpreter.handlers import Handlers, Reentrant
from indexer.interpreter.known import first_gap, is_unclear, may_be_missing
from indexer.interpreter.signatures import bind
from indexer.interpreter.state import OUT_OF_STEPS, ExhaustedError, RaisedError
from indexer.interpreter.trace import Frame, GaveUp
from indexer.interpreter.values import (
    MISSING,
    Consumer,
    Dict,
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
from indexer.source import facts

CALL_DEPTH = 40
_MAX_GUARDS = 8
"""A call within a call is not followed under more undecided conditions than this, as the ways double with each."""


class _PassingError(StopError):
    """An exception in the body of a loop, on its way through the generator that feeds the loop."""

    def __init__(self, error: RaisedError) -> None:
        self.error = error


def _are_alike(one: Value, other: Value) -> bool:
    return one is other or (is_unclear(one) and is_unclear(other))


def _start_of_recursion(frame: Frame) -> Frame:
    """Return the outermost call of the function that is most often on the stack."""
    calls = list(frame.stack())
    times = Counter(id(call.function.definition) for call in calls)
    return max(reversed(calls), key=lambda call: times[id(call.function.definition)])


def _args_from_gap(function: Function, args: list[Value], gap: int | None) -> list[Value]:
    """Return what `*args` gets of the arguments from the first gap on. Named parameters may take any of them."""
    if gap is None:
        return []
    named = sum(parameter.kind in ("positional", "either") for parameter in function.definition.parameters)
    return args[gap:] if gap >= named else [Gap()]


def _default_or_unknown(function: Function, name: str) -> Value:
    """Return the value of a parameter that an unknown `*args` or `**kwargs` may have filled."""
    unknown = Unknown(f"the argument {name} is not known")
    if name in function.defaults:
        return either([function.defaults[name], unknown])
    return unknown


class FunctionCalls(Handlers):
    """The layer that follows the body of a function, anew for each call and with that call's arguments."""

    def call_function(self, function: Function, args: list[Value], keywords: Keywords) -> Value:
        if function.memo is None:
            return self._call_afresh(function, args, keywords)
        key = self.key_of((*args, *keywords.items()))
        if isinstance(key, Unknown):
            return self._call_afresh(function, args, keywords)
        cached = self.read(function.memo, key)
        if cached is MISSING:
            result = self._call_afresh(function, args, keywords)
            self.write(function.memo, key, result)
            return result
        may_be_evicted = function.memo_size is not None and len(function.memo.entries) > function.memo_size
        if not may_be_evicted and not may_be_missing(cached):
            return cached
        results = [present(cached)]
        with self.perhaps(Guard()):
            results.append(self._call_afresh(function, args, keywords))
        return either(results)

    def _call_afresh(self, function: Function, args: list[Value], keywords: Keywords) -> Value:
        """Return the result of a call, without asking the function's cache."""
        definition = function.definition
        if definition.is_async:
            return Unknown(f"{definition.name} is a coroutine")
        if self.frame and self.frame.depth >= CALL_DEPTH:
            raise ExhaustedError(_start_of_recursion(self.frame))
        if self.guards and self._goes_in_circles(function, [*args, *keywords.values()]):
            return self.unknown(*args)
        if not self.thrift.allows(function.target):
            return self._pass_over(function, args)
        body = self.library.body(function.scope.module.path or "", definition)
        if body is None:
            return Unknown(f"the body of {definition.name} cannot be read")

        scope = self._new_scope(function)
        problem = self._bind_parameters(function, args, keywords, scope)
        if problem and function.is_wrapped:
            return self.unknown()
        if problem:
            return self.fail("TypeError", f"{definition.name} {problem}", within=function)
        if "yield" in definition.words and facts.yields(body):  # the first test spares most bodies a search
            return Stream(partial(self._run_generator, function, body, scope, args))
        return self._run_body(self._new_frame(function, args, keywords), body, scope)

    def _pass_over(self, function: Function, args: list[Value]) -> Unknown:
        """Return the result of a call that is not worth following. Only a function's first is noted in the trace."""
        if function.target not in self.thrift.spared:
            self.thrift.spared.add(function.target)
            self.give_up(set(function.definition.words.split()), function.scope)
        self.may_raise()
        self._distrust_given(args)
        return Unknown(OUT_OF_STEPS)

    def _goes_in_circles(self, function: Function, arguments: list[Value]) -> bool:
        """Return whether the function calls itself with nothing new, and only an undecided condition could end that."""
        for frame in self.running_calls():
            if frame.function is function and self.guards_since(frame.guards):
                earlier = [*frame.args, *frame.keywords.values()]
                if len(earlier) == len(arguments) and all(map(_are_alike, earlier, arguments)):
                    return True
        return False

    def _new_scope(self, function: Function) -> Scope:
        defined_in = function.scope
        parent = defined_in.parent if defined_in.kind == "class" else defined_in  # a method sees no names of its class
        scope = Scope("function", defined_in.module, self.new_dict(is_namespace=True), parent)
        scope.prefix = f"{function.target}.<locals>."
        scope.class_name = defined_in.class_name
        return scope

    def _bind_parameters(self, function: Function, args: list[Value], keywords: Keywords, scope: Scope) -> str:
        """Give each parameter its value in the scope. Return why Python would refuse the call, if it surely would."""
        gap = first_gap(args)
        is_vague = gap is not None or "**" in keywords
        bound = bind(function.definition.parameters, args[:gap], keywords)
        variables = scope.names.entries
        for name, kind, _annotation, _default in function.definition.parameters:
            if name in bound.given:
                variables[name] = bound.given[name]
            elif kind == "*":
                variables[name] = (*bound.more_args, *_args_from_gap(function, args, gap))
            elif kind == "**":
                variables[name] = self._as_kwargs(bound.more_keywords)
            elif is_vague:
                variables[name] = _default_or_unknown(function, name)
            else:
                variables[name] = function.defaults.get(name)
        return "" if is_vague else bound.problem

    def _as_kwargs(self, keywords: Keywords) -> Dict:
        kwargs = self.new_dict()
        for name, value in keywords.items():
            if name == "**":
                kwargs.gap = Gap("the keywords are only known at run time")
            else:
                kwargs.entries[name] = value
        return kwargs

    def _new_frame(self, function: Function, args: list[Value], keywords: Keywords) -> Frame:
        caller = self.frame
        keeps_site = bool(args or keywords or (caller and caller.keeps_site))
        depth = caller.depth + 1 if caller else 0
        stores = len(self.trace.stores)
        return Frame(function, args, keywords, caller, self.steps, stores, keeps_site, depth, self.guards)

    def _run_body(self, frame: Frame, body: facts.Block, scope: Scope) -> Value:
        """Follow the body of a call, and return whatever it may return. Past the budget, that is an unknown."""
        saved = self.guards, self.site, self.step, self.scope, self.attempts
        steps_before = self.steps
        balance_before = self.thrift.balance()
        self.frame = frame
        try:
            if frame.caller and len(self.guards) > _MAX_GUARDS and len(undecided(self.guards)) > _MAX_GUARDS:
                raise ExhaustedError(frame)
            block_exit = self.run(body, scope)
            self.note_cost(frame)
        except ExhaustedError as error:
            if error.frame is not frame:
                raise
            self._give_up_call(frame, body, scope)
            return Unknown(OUT_OF_STEPS)
        finally:
            self.guards, self.site, self.step, self.scope, self.attempts = saved
            self.frame = frame.caller
            self.thrift.note_call(frame.function.target, self.steps - steps_before, balance_before)
        always_returns = block_exit and scope.returns
        frame.result = either(scope.returns if always_returns else [*scope.returns, None])
        return frame.result

    def _give_up_call(self, frame: Frame, body: facts.Block, scope: Scope) -> None:
        self.frame = frame.caller
        self.give_up(facts.words(body), scope)
        self._distrust_given(frame.args)

    def _distrust_given(self, args: list[Value]) -> None:
        for argument in args:
            self.distrust(argument, OUT_OF_STEPS)
            if isinstance(argument, Instance):
                self.open(argument.attributes, OUT_OF_STEPS)

    def give_up(self, words: set[str], scope: Scope, fault: str = "") -> None:
        """Note that code is left half done, and distrust the collections among the `words` that it mentions."""
        self.trace.gave_up.append(GaveUp(self.now(), words, fault))
        self.owner.may_fail = True
        for word in sorted(words):
            self.distrust(look_up(word.partition(".")[0], scope), OUT_OF_STEPS)

    def _run_generator(
        self, function: Function, body: facts.Block, scope: Scope, args: list[Value], consumer: Consumer
    ) -> None:
        """Run a generator to its end in one go. Each `yield` calls back into whatever takes its items."""
        frame = self._new_frame(function, args, {})
        outside = self.frame, self.site, self.step, self.scope
        attempts_outside = self.attempts
        raises_into_generator = isinstance(consumer, Reentrant)

        def on_yield(item: Value) -> None:
            inside = self.frame, self.site, self.step, self.scope, self.attempts
            self.frame, self.site, self.step, self.scope = outside
            if not raises_into_generator:
                self.attempts = attempts_outside
            steps_before = self.steps
            try:
                consumer(item)
            except RaisedError as error:
                if raises_into_generator:
                    raise
                raise _PassingError(error) from None
            finally:
                self.frame, self.site, self.step, self.scope, self.attempts = inside
                frame.steps += self.steps - steps_before  # the consumer's work is not the generator's

        frame.consumer = on_yield
        # It starts now, which may be under other guards, and in another module, than its call was.
        scope.names.born = self.guards
        scope.names.owner = self.owner
        try:
            result = self._run_body(frame, body, scope)
        except _PassingError as passing:
            raise passing.error from None
        if isinstance(result, Unknown) and result.reason == OUT_OF_STEPS:
            self.hand_over([Gap(OUT_OF_STEPS)], consumer)
