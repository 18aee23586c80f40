"""Tells whether a decorated function still gets the arguments that it is called with."""

from collections.abc import Callable
from fnmatch import fnmatchcase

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

    def leave_arguments_alone(self, function: Function) -> bool:
        """Tell whether a call reaches the function's own body with the same arguments, but for `renamed_keywords`."""
        if not function.definition.decorators or self._gave_it_back(function):
            return True
        return all(self._hands_arguments_on(function, decorator) for decorator in function.definition.decorators)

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

    def _hands_arguments_on(self, function: Function, decorator: facts.Decorator) -> bool:
        if self._is_renamer(function, decorator):
            return True
        callee = self._callee(function, decorator)
        if dotted_name(callee) in _PLAIN_DECORATORS:
            return True
        if isinstance(decorator.value, facts.Call):
            return False
        definition = self._reveal(callee)
        return isinstance(definition, Function) and self._only_wraps(definition)

    def _only_wraps(self, decorator: Function) -> bool:
        """Tell whether a decorator's wrapper does nothing with its arguments but hand them on.

        def timed(function):
            def wrapper(*args, **kwargs):
                with timer():
                    return function(*args, **kwargs)
            return wrapper
        """
        library = self._machine.library
        path = decorator.scope.module.path
        if not path or not decorator.definition.parameters:
            return False
        statements = library.body(path, decorator.definition) or ()
        wrappers = [statement for statement in statements if isinstance(statement, facts.FunctionDef)]
        if len(wrappers) != 1 or [parameter.kind for parameter in wrappers[0].parameters] != ["*", "**"]:
            return False
        wrapped_name = decorator.definition.parameters[0].name
        argument_names = {parameter.name for parameter in wrappers[0].parameters}
        calls = 0
        mentions = 0
        for fact in facts.walk(library.body(path, wrappers[0])):
            if type(fact) is facts.Name and fact.id in argument_names:
                mentions += 1
            if type(fact) is facts.Call and facts.dotted(fact.function) == wrapped_name:
                if len(fact.args) != 1 or [keyword.name for keyword in fact.keywords] != [None]:
                    return False
                calls += 1
        # Each call mentions `args` and `kwargs` once. Any further mention may change them.
        return calls > 0 and mentions == 2 * calls


def _texts_of_first_argument(decorator: facts.Decorator) -> dict[str, str]:
    call = decorator.value
    if not isinstance(call, facts.Call) or not call.args or not isinstance(call.args[0], facts.DictDisplay):
        return {}
    texts = {}
    for item in call.args[0].items:
        if isinstance(item.key, facts.Constant) and isinstance(item.value, facts.Constant):
            texts[str(item.key.value)] = str(item.value.value)
    return texts
