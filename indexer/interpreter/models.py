"""The table of models: what the standard library's functions do, and what its values are, by dotted name.

A model is a plain function. It takes the context, and then the parameters of the function that it stands for. A
parameter whose annotation is narrower than `Value` is given nothing else. A call that does not fit is never made:
its result is unknown.
"""

import inspect
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeVar

from indexer.interpreter.context import Context
from indexer.interpreter.known import content_of, has_gap, resolve_pending
from indexer.interpreter.values import Keywords, Value

_Function = TypeVar("_Function", bound=Callable[..., Value])


class _Shape(NamedTuple):
    signature: inspect.Signature
    least: int
    most: int
    """How many positional parameters have a name."""
    narrow: list[tuple[int, str, type]]
    """The position, name and type of each parameter that does not take every value."""


class Model:
    def __init__(self, name: str, function: Callable[..., Value], *, changes: bool = False) -> None:
        """With `changes`, a call that does not fit may still have changed the collection that comes first."""
        self.name, self.function, self.changes = name, function, changes

    @cached_property
    def _shape(self) -> _Shape:
        signature = inspect.signature(self.function)
        _, *parameters = signature.parameters.values()
        named = [it for it in parameters if it.kind in (it.POSITIONAL_ONLY, it.POSITIONAL_OR_KEYWORD)]
        narrow = [(at, it.name, it.annotation) for at, it in enumerate(named) if it.annotation not in (Value, it.empty)]
        return _Shape(signature, sum(it.default is it.empty for it in named), len(named), narrow)

    def run(self, context: Context, args: list[Value], keywords: Keywords) -> Value:
        if self._fits(context, args, keywords) and (narrowed := self._narrowed(args, keywords)) is not None:
            return self.function(context, *narrowed, **keywords)
        if self.changes and args:
            context.distrust(args[0], "it is changed in a way that cannot be worked out")
        return context.unknown(*args, *keywords.values(), via=self.name)

    def _fits(self, context: Context, args: list[Value], keywords: Keywords) -> bool:
        shape = self._shape
        if has_gap(args[: shape.most]):
            return False
        if not keywords and shape.least <= len(args) <= shape.most:
            return True
        try:
            shape.signature.bind(context, *args, **keywords)
        except TypeError:
            return False
        return True

    def _narrowed(self, args: list[Value], keywords: Keywords) -> list[Value] | None:
        """The arguments, with the dict, list or text in place of an instance that extends one, where that is asked."""
        args = list(args)
        for position, name, wanted in self._shape.narrow:
            if position < len(args) and not isinstance(args[position], wanted):
                args[position] = content_of(resolve_pending(args[position]))
                if not isinstance(args[position], wanted):
                    return None
            elif name in keywords and position >= len(args) and not isinstance(keywords[name], wanted):
                return None
        return args


MODELS: dict[str, Model] = {}
"""What calling a function, a class or a method does. A function that gives MISSING is called as any outside one."""
ATTRIBUTES: dict[str, Model] = {}
"""The values of modules, and the properties of classes. A property is given its owner."""


def define(name: str, function: Callable[..., Value], *, changes: bool = False) -> None:
    MODELS[name] = Model(name, function, changes=changes)


def define_attribute(name: str, function: Callable[..., Value]) -> None:
    ATTRIBUTES[name] = Model(name, function)


def define_constant(name: str, value: Value) -> None:
    define_attribute(name, lambda context: value)


def model(*names: str, changes: bool = False) -> Callable[[_Function], _Function]:
    def add(function: _Function) -> _Function:
        for name in names:
            define(name, function, changes=changes)
        return function

    return add


def attribute(name: str) -> Callable[[_Function], _Function]:
    def add(function: _Function) -> _Function:
        define_attribute(name, function)
        return function

    return add
