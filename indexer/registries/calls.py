"""Answers questions on the calls that were running when something happened."""

from collections.abc import Sequence

from indexer.interpreter.trace import Frame, Moment
from indexer.interpreter.values import Function, Value
from indexer.registries.ledger import Entry


def calls_at(moment: Moment) -> list[Frame]:
    """Return the calls that were running, the innermost first."""
    if moment.frame is None:
        return []
    return list(moment.frame.stack())


def registering_call(moment: Moment) -> Frame | None:
    """Return the call that the registering statement itself made."""
    for call in reversed(calls_at(moment)):
        if call.keeps_site:
            return call
    return None


def all_arguments(call: Frame) -> list[Value]:
    """Return the values of a call's positional and keyword arguments, a method's receiver among them."""
    return [*call.args, *call.keywords.values()]


def handed_to(call: Frame) -> list[Value]:
    """Return a call's arguments without a method's receiver, unless that is a class or an object being made."""
    function = call.function
    has_receiver = function.scope.kind == "class" and function.binding != "static"
    is_being_made = function.definition.name in ("__init_subclass__", "__init__")
    if has_receiver and not is_being_made:
        return [*call.args[1:], *call.keywords.values()]
    return all_arguments(call)


def functions_behind(entries: Sequence[Entry]) -> set[Function]:
    """Return the functions that were running when these registrations were made."""
    return {frame.function for entry in entries if entry.at.frame for frame in entry.at.frame.stack()}


def outermost_name(function: Function) -> str:
    """Return `register` for the decorator `register.<locals>.add`, which registers after its maker has returned."""
    if function.scope.kind != "function":
        return function.definition.name
    return function.scope.prefix.partition(".<locals>")[0].rpartition(".")[2]
