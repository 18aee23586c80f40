"""Tells whether a decorated function still gets the arguments that it is called with."""

from collections.abc import Callable
from fnmatch import fnmatchcase

from indexer.constructors.wrappers import KeywordEffect, effect_of_wrapper
from indexer.interpreter.known import dotted_name, primary
from indexer.interpreter.values import Deferred, Function, Value
from indexer.registries.ledger import Simulation
from indexer.source import facts

_PLAIN_DECORATORS = {
    "abc.abstractmethod", "builtins.classmethod", "builtins.property", "builtins.staticmethod", "typing.final",
    "typing.override",
}  # fmt: skip
"""The standard library's decorators that leave a function's arguments alone."""


class Decorators:
    """The effects of functions' decorators."""

    def __init__(self, machine: Simulation, reveal: Callable[[object], object]) -> None:
        """`reveal` gives what the name of an installed package's function stands for."""
        self._machine = machine
        self._reveal = reveal
        self._renamers: list[str] = []
        for profile in machine.profiles:
            self._renamers += profile.renaming_decorators

    def effect(self, function: Function) -> KeywordEffect:
        """Return what happens to a call's keywords on their way to the function's body, but for `renamed_keywords`."""
        if not function.definition.decorators or self._gave_it_back(function):
            return KeywordEffect.UNCHANGED
        return max(self._effect_of(function, decorator) for decorator in function.definition.decorators)

    def renamed_keywords(self, function: Function) -> dict[str, str]:
        """Return the new name for each old one, from a decorator that a profile knows: `@renames({"old": "new"})`."""
        new_names = {}
        for decorator in function.definition.decorators:
            if self._is_renamer(function, decorator):
                new_names.update(_texts_of_first_argument(decorator))
        return new_names

    def _gave_it_back(self, function: Function) -> bool:
        """Tell whether the interpreter saw the decorators return the function itself, as a registrar does."""
        scope = function.scope
        bound = primary(scope.names.get(scope.mangled(function.definition.name)))
        return bound is function and not function.is_wrapped

    def _callee(self, function: Function, decorator: facts.Decorator) -> Value:
        """Return what a decorator names, without calling it."""
        callee = decorator.value
        if isinstance(callee, facts.Call):
            callee = callee.function
        if not facts.dotted(callee):
            return None
        return self._machine.final(Deferred(callee, function.scope))

    def _is_renamer(self, function: Function, decorator: facts.Decorator) -> bool:
        if not self._renamers or not isinstance(decorator.value, facts.Call):
            return False
        name = dotted_name(self._callee(function, decorator)) or ""
        return any(fnmatchcase(name, pattern) for pattern in self._renamers)

    def _effect_of(self, function: Function, decorator: facts.Decorator) -> KeywordEffect:
        callee = self._callee(function, decorator)
        if self._is_renamer(function, decorator) or dotted_name(callee) in _PLAIN_DECORATORS:
            return KeywordEffect.UNCHANGED
        definition = None if isinstance(decorator.value, facts.Call) else self._reveal(callee)
        if not isinstance(definition, Function) or not definition.definition.parameters:
            return KeywordEffect.UNKNOWN
        library = self._machine.library
        path = definition.scope.module.path
        statements = library.body(path, definition.definition) if path else None
        wrappers = [statement for statement in statements or () if isinstance(statement, facts.FunctionDef)]
        if not path or len(wrappers) != 1:
            return KeywordEffect.UNKNOWN
        wrapped_name = definition.definition.parameters[0].name
        return effect_of_wrapper(wrappers[0], library.body(path, wrappers[0]) or [], wrapped_name)


def _texts_of_first_argument(decorator: facts.Decorator) -> dict[str, str]:
    call = decorator.value
    if not isinstance(call, facts.Call) or not call.args or not isinstance(call.args[0], facts.DictDisplay):
        return {}
    texts = {}
    for item in call.args[0].items:
        if isinstance(item.key, facts.Constant) and isinstance(item.value, facts.Constant):
            texts[str(item.key.value)] = str(item.value.value)
    return texts
