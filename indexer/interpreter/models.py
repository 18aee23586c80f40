"""The table of models: what the standard library's functions do, and what its values are, by dotted name.

A model is a plain function. It takes the context, and then the parameters of the function that it stands for:

    @model("builtins.list.append", changes=True)
    def _append(context: Context, target: List, item: Value) -> Value: ...

The annotations are checked. A parameter whose annotation is narrower than `Value` is given nothing else, and a call
that does not fit is never made: its result is unknown.
"""

import inspect
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeVar

from indexer.interpreter.context import Context
from indexer.interpreter.known import content_of, has_gap, resolve_pending
from indexer.interpreter.values import Keywords, Value

_Function = TypeVar("_Function", bound=Callable[..., Value])


class _ModelSignature(NamedTuple):
    """What a model takes, after its context."""

    signature: inspect.Signature
    required: int
    """How many positional parameters have no default."""
    named: int
    """How many positional parameters there are, besides `*args`."""
    takes_more_args: bool
    takes_any_keyword: bool
    """It has `**kwargs`, and no parameter that a keyword could name."""
    narrow: list[tuple[int, str, type]]
    """The position, name and type of each parameter that does not take every value."""


class Model:
    """A function of ours that stands for one of a library's, and is called only with arguments that fit it."""

    def __init__(self, name: str, function: Callable[..., Value], *, changes: bool = False) -> None:
        self.name = name
        self.function = function
        self.changes = changes
        """It changes the collection that comes first, so that a call that does not fit may have done so too."""

    @cached_property
    def _takes(self) -> _ModelSignature:
        signature = inspect.signature(self.function)
        _context, *parameters = signature.parameters.values()
        positional_kinds = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
        positional = [parameter for parameter in parameters if parameter.kind in positional_kinds]
        required = sum(parameter.default is parameter.empty for parameter in positional)
        narrow = []
        for position, parameter in enumerate(positional):
            if parameter.annotation not in (Value, parameter.empty):
                narrow.append((position, parameter.name, parameter.annotation))
        kinds = {parameter.kind for parameter in signature.parameters.values()}
        takes_more_args = inspect.Parameter.VAR_POSITIONAL in kinds
        nameable = {inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY}
        takes_any_keyword = inspect.Parameter.VAR_KEYWORD in kinds and kinds.isdisjoint(nameable)
        return _ModelSignature(signature, required, len(positional), takes_more_args, takes_any_keyword, narrow)

    def run(self, context: Context, args: list[Value], keywords: Keywords) -> Value:
        """Return the result of a call, which is unknown if the arguments do not fit."""
        if self._fits(context, args, keywords):
            narrowed = self._narrowed(args, keywords)
            if narrowed is not None:
                return self.function(context, *narrowed, **keywords)
        if self.changes and args:
            context.distrust(args[0], "it is changed in a way that cannot be worked out")
        return context.unknown(*args, *keywords.values(), via=self.name)

    def _fits(self, context: Context, args: list[Value], keywords: Keywords) -> bool:
        """Return whether the number and the names of the arguments fit the parameters."""
        takes = self._takes
        if has_gap(args[: takes.named]):
            return False
        has_room = takes.takes_more_args or len(args) <= takes.named
        if takes.required <= len(args) and has_room and (takes.takes_any_keyword or not keywords):
            return True  # most calls are of this kind, and `bind` is slow
        try:
            takes.signature.bind(context, *args, **keywords)
        except TypeError:
            return False
        return True

    def _narrowed(self, args: list[Value], keywords: Keywords) -> list[Value] | None:
        """Return the arguments as the annotations ask for them, or None if one is of another type.

        An instance of a subclass of dict, list or str is replaced by its content where that is asked for.
        """
        args = list(args)
        for position, name, wanted in self._takes.narrow:
            if position >= len(args):
                if name in keywords and not isinstance(keywords[name], wanted):
                    return None
            elif not isinstance(args[position], wanted):
                args[position] = content_of(resolve_pending(args[position]))
                if not isinstance(args[position], wanted):
                    return None
        return args


MODELS: dict[str, Model] = {}
"""What calling a function, a class or a method does. A function that gives MISSING is called as any outside one."""
ATTRIBUTES: dict[str, Model] = {}
"""The values of modules, and the properties of classes. A property is given its owner."""


def define(name: str, function: Callable[..., Value], *, changes: bool = False) -> None:
    """Make a function the model of the callable with this dotted name."""
    MODELS[name] = Model(name, function, changes=changes)


def define_attribute(name: str, function: Callable[..., Value]) -> None:
    """Make a function's result the value of the attribute with this dotted name."""
    ATTRIBUTES[name] = Model(name, function)


def define_constant(name: str, value: Value) -> None:
    """Give a module's attribute, such as `os.sep`, a fixed value."""
    define_attribute(name, lambda context: value)


def model(*names: str, changes: bool = False) -> Callable[[_Function], _Function]:
    """`define` as a decorator, for one name or several."""

    def add(function: _Function) -> _Function:
        for name in names:
            define(name, function, changes=changes)
        return function

    return add


def attribute(name: str) -> Callable[[_Function], _Function]:
    """`define_attribute` as a decorator."""

    def add(function: _Function) -> _Function:
        define_attribute(name, function)
        return function

    return add
