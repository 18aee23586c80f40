"""Properties, static and class methods, and what a bound method is made of.

None of these is an object of its own here. Each is a copy of the function, with another `binding`.
"""

from dataclasses import replace
from functools import partial

from indexer.interpreter.context import Context
from indexer.interpreter.models import attribute, define, model
from indexer.interpreter.values import MISSING, Function, Native, Partial, Value


def _rebound(binding: str, context: Context, function: Value) -> Value:
    """Return a copy of a function that binds in another way. Any other callable is left to the outside call."""
    if isinstance(function, (Function, Native)):
        return replace(function, binding=binding)
    return function if binding == "static" else MISSING


for _binding in ("static", "class"):
    define(f"builtins.{_binding}method", partial(_rebound, _binding))
    define(f"abc.abstract{_binding}method", partial(_rebound, _binding))


@model("builtins.property", "abc.abstractproperty")
def _property(context: Context, fget: Value = None, fset: Value = None, fdel: Value = None, doc: Value = None) -> Value:
    if isinstance(fget, Function):
        return replace(fget, binding="property", setter=fset)
    return _rebound("property", context, fget)


@model("builtins.property.setter")
def _setter(context: Context, getter: Function, setter: Value) -> Value:
    return replace(getter, setter=setter)


@model("builtins.property.deleter")
def _deleter(context: Context, getter: Value, deleter: Value) -> Value:
    return getter  # deleting a property is not followed


@attribute("builtins.property.fget")
def _getter(context: Context, getter: Function) -> Value:
    return replace(getter, binding="instance")


@attribute("types.FunctionType.__func__")
def _inner_function(context: Context, function: Function) -> Value:
    return replace(function, binding="instance") if function.binding != "instance" else MISSING


@attribute("types.MethodType.__func__")
def _function_of_method(context: Context, method: Partial) -> Value:
    return method.function


@attribute("types.MethodType.__self__")
def _receiver(context: Context, method: Partial) -> Value:
    return method.args[0]
