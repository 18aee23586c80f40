"""Runs programs and the top level of each module, and answers the questions of other packages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import indexer.interpreter.stdlib.everything  # noqa: F401
from indexer.interpreter.known import primary, resolve_pending
from indexer.interpreter.places import as_value
from indexer.interpreter.state import HOST_ERRORS, OUT_OF_STEPS, STEPS, STEPS_PER_MODULE, ExhaustedError, RaisedError
from indexer.interpreter.statements import Statements
from indexer.interpreter.trace import Step, Trace
from indexer.interpreter.values import Class, Deferred, External, Function, Gap, Module, Scope, Unknown, Value
from indexer.source import facts
from indexer.workspace.library import Library

_SPARE_STEPS = 500
"""What each statement gets once its module has spent its own budget: enough for a plain definition."""
_USUAL_PATH = Gap("the import path is only known at run time")


class Machine(Statements):
    """The whole interpreter, over the files of one library. The package's docstring lists its layers.

    Code runs inside `program`, or inside `aside`. All programs share the modules that have run, and one trace.
    """

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.questioner = Module("(aside)", None)
        """The module that all that runs in `aside` is put down to."""

    @contextmanager
    def program(self, name: str, directory: str | None = None) -> Iterator[Module]:
        """Run a block as a fresh start of Python, with `directory` on the import path.

        The module that it gives stands for whoever starts the program, and owns the imports of the block.
        """
        self.loaded = {}
        self.search_path.items[:] = [as_value(directory), _USUAL_PATH] if directory else [_USUAL_PATH]
        starter = Module(name, None)
        try:
            with self.resumed(starter):
                yield starter
        finally:
            self.loaded = None

    @contextmanager
    def resumed(self, starter: Module) -> Iterator[None]:
        """Run a block as more of a program, given the module that `program` gave for it."""
        with self.as_top_level(starter), self.perhaps_failing():
            self.scope = starter.scope
            self.mark_loaded(starter, ())
            yield

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Run a block that no program runs, to answer a question. What it imports does not count as loaded."""
        with self.resumed(self.questioner):
            yield

    def final(self, value: Value) -> Value:
        """Return what a deferred annotation or a pending name is, now that every module has run."""
        if not isinstance(value, Deferred):
            return resolve_pending(value)
        result: Value = Unknown()  # which stays if working it out fails
        with self.aside():
            result = self.evaluate(value.expression, value.scope)
        return resolve_pending(result)

    def find(self, dotted: str, near: Module | None = None) -> Value:
        """Return what a dotted name stands for, importing as much of it as is a module. `near` is who imports it."""
        value: Value = External(dotted)
        parts = dotted.split(".")
        with self.aside():
            if near:
                self.scope = near.scope
            length = 0 if near else self._length_of_module_name(parts)
            if length:
                value = self.import_file(self.library.files[".".join(parts[:length])])
            else:
                value = self.import_module(parts[0])
                length = 1
            for part in parts[length:]:
                member = self.take(value, part) if isinstance(value, Module) else self.attribute(value, part)
                value = primary(member)
        return value

    def _length_of_module_name(self, parts: list[str]) -> int:
        """Return the most parts, from the start of a dotted name, that name a file of the tree; or 0."""
        for length in range(len(parts), 0, -1):
            if ".".join(parts[:length]) in self.library.files:
                return length
        return 0

    def replay(self, step: Step) -> Trace:
        """Return what a statement does if it runs once more, now that every module has run.

        It runs in a copy of its scope, so that the names which it binds stay as they were.
        """
        names = replace(step.scope.names, entries=step.scope.names.entries.copy())
        scope = replace(step.scope, names=names, definitions={}, assigned={}, annotated={}, returns=[], outer={})
        return self.trace_of(lambda: self.run([step.statement], scope))

    def trace_of(self, action: Callable[[], object]) -> Trace:
        """Return the trace of an action, kept apart from what the programs did."""
        programs_trace = self.trace
        self.trace = Trace()
        try:
            with self.aside():
                try:
                    action()
                except RaisedError as error:
                    self.note_raised(error)
            return self.trace
        finally:
            self.trace = programs_trace

    def run_top_level(self, block: facts.Block, scope: Scope) -> None:
        """Follow the statements of a module. One that raises, or takes too long, ends only itself."""
        for statement in block:
            allowance = STEPS if self.steps < STEPS_PER_MODULE else _SPARE_STEPS
            self.step_limit = self.steps + allowance
            self.next_review = 0
            try:
                self.run([statement], scope)
            except RaisedError as error:
                self.attempts = ()
                self.note_raised(error)
                _leave_unknown(statement, scope, "the statement that sets it raises")
            except (ExhaustedError, *HOST_ERRORS) as error:
                self.frame = None
                self.attempts = ()
                is_limit = isinstance(error, (ExhaustedError, RecursionError))
                self.give_up(_words_behind(statement, scope), scope, fault="" if is_limit else repr(error))
                _leave_unknown(statement, scope, OUT_OF_STEPS)
            self.guards = ()


def _words_behind(statement: facts.Statement, scope: Scope) -> set[str]:
    """Return the names that a statement mentions, and those in the module's functions that it mentions."""
    words = facts.words(statement)
    for word in list(words):
        if function := scope.definitions.get(word):
            words.update(function.definition.words.split())
    return words


def _leave_unknown(statement: facts.Statement, scope: Scope, reason: str) -> None:
    """Make the names that a half-run statement binds unknown, except those that hold a definition or an import."""
    for inner in facts.statements([statement]):
        for name in facts.bound_names(inner):
            if not isinstance(scope.names.get(name), (Class, Function, Module, External)):
                scope.names.entries[name] = Unknown(reason)
