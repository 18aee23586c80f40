"""Runs programs, and the top level of each module. The classes below this one each add a layer of Python."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import indexer.interpreter.stdlib.everything  # noqa: F401
from indexer.interpreter.known import primary, resolve_pending
from indexer.interpreter.places import as_value
from indexer.interpreter.state import HOST_ERRORS, OUT_OF_STEPS, STEPS, STEPS_PER_MODULE, ExhaustedError, RaisedError
from indexer.interpreter.statements import Statements
from indexer.interpreter.trace import Step, Trace
from indexer.interpreter.values import (
    Class,
    Deferred,
    External,
    Function,
    Gap,
    Module,
    Scope,
    Unknown,
    Value,
)
from indexer.source import facts as f
from indexer.workspace.library import Library

_SPARE_STEPS = 500
_USUAL_PATH = Gap("the import path is only known at run time")


class Machine(Statements):
    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.questioner = Module("(aside)", None)

    @contextmanager
    def program(self, name: str, directory: str | None = None) -> Iterator[Module]:
        """A fresh start of Python, with `directory` on the import path. The module stands for whoever starts it."""
        self.loaded = {}
        self.search_path.items[:] = [as_value(directory), _USUAL_PATH] if directory else [_USUAL_PATH]
        try:
            with self.resumed(starter := Module(name, None)):
                yield starter
        finally:
            self.loaded = None

    @contextmanager
    def resumed(self, starter: Module) -> Iterator[None]:
        with self.as_top_level(starter), self.perhaps_failing():
            self.scope = starter.scope
            self.mark_loaded(starter, ())
            yield

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For questions that no program asks: what they import does not count as loaded."""
        with self.resumed(self.questioner):
            yield

    def final(self, value: Value) -> Value:
        """What a deferred or late value is, now that every module has run."""
        if isinstance(value, Deferred):
            deferred, value = value, Unknown()
            with self.aside():
                value = self.evaluate(deferred.expression, deferred.scope)
        return resolve_pending(value)

    def find(self, dotted: str, near: Module | None = None) -> Value:
        """What a dotted name stands for, importing as much of it as is a module. `near` is who would import it."""
        value: Value = External(dotted)
        parts = dotted.split(".")
        with self.aside():
            self.scope = near.scope if near else self.scope
            length = next((n for n in range(len(parts), 0, -1) if ".".join(parts[:n]) in self.library.files), 0)
            if length and near is None:
                value = self.import_file(self.library.files[".".join(parts[:length])])
            else:
                length, value = 1, self.import_module(parts[0])
            for part in parts[length:]:
                value = primary(self.take(value, part) if isinstance(value, Module) else self.attribute(value, part))
        return value

    def replay(self, step: Step) -> Trace:
        """What a statement does if it runs once more, now that every module has run."""
        names = replace(step.scope.names, entries=dict(step.scope.names.entries))
        scope = replace(step.scope, names=names, definitions={}, assigned={}, annotated={}, returns=[], outer={})
        return self.trace_of(lambda: self.run([step.statement], scope))

    def trace_of(self, action: Callable[[], object]) -> Trace:
        """What an action does, kept apart from what the programs did."""
        kept, self.trace = self.trace, Trace()
        try:
            with self.aside():
                try:
                    action()
                except RaisedError as error:
                    self.note_raised(error)
            return self.trace
        finally:
            self.trace = kept

    def run_top_level(self, block: f.Block, scope: Scope) -> None:
        """A statement that raises, or takes too long, ends only itself."""
        for statement in block:
            self.step_limit = self.steps + (STEPS if self.steps < STEPS_PER_MODULE else _SPARE_STEPS)
            self.next_review = 0
            try:
                self.run([statement], scope)
            except RaisedError as error:
                self.attempts = ()
                self.note_raised(error)
                self._leave_unknown(statement, scope, "the statement that sets it raises")
            except (ExhaustedError, *HOST_ERRORS) as error:
                self.frame, self.attempts = None, ()
                fault = "" if isinstance(error, ExhaustedError | RecursionError) else repr(error)
                self.give_up(self._words_behind(statement, scope), scope, fault)
                self._leave_unknown(statement, scope, OUT_OF_STEPS)
            self.guards = ()

    def _words_behind(self, statement: f.Statement, scope: Scope) -> set[str]:
        words = f.words(statement)
        called = (scope.definitions.get(word) for word in words)
        return words.union(*(function.definition.words.split() for function in called if function))

    def _leave_unknown(self, statement: f.Statement, scope: Scope, reason: str) -> None:
        for inner in f.statements([statement]):
            for name in f.bound_names(inner):
                if not isinstance(scope.names.get(name), Class | Function | Module | External):
                    scope.names.entries[name] = Unknown(reason)
