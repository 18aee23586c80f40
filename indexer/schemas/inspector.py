"""The interpreter as the readers of classes need it, and the members of a class as its author wrote them."""

from collections.abc import Collection

from indexer.interpreter.known import to_json
from indexer.interpreter.machine import Machine
from indexer.interpreter.models import MODELS
from indexer.interpreter.values import Class, Function, Scope, Value
from indexer.lock.upstreams import Upstreams
from indexer.plumbing.codec import ABSENT
from indexer.workspace.library import Library

# `ConfigDict` is a TypedDict, so calling it makes a plain dict. Like every model, this one is entered on import.
MODELS["pydantic.ConfigDict"] = MODELS["builtins.dict"]

_MODELLED_PACKAGES = frozenset(("pydantic", "pydantic_settings", "annotated_types", "typing_extensions"))
"""This package knows their names, so their source is never run, even where it is installed."""
_SET_BY_PYTHON = ("__module__", "__qualname__")


class Inspector(Machine):
    """The interpreter, with what describing a class needs besides."""

    def __init__(self, library: Library, upstreams: Upstreams, sentinels: Collection[str] = ()) -> None:
        """`sentinels` are the names by which a zoo marks a field that must be given, as in `depth: int = required`."""
        super().__init__(library)
        self.upstreams = upstreams
        self.sentinels = sentinels
        self.modelled = _MODELLED_PACKAGES


def member(scope: Scope, name: str) -> Value:
    """Return one member of a class or module. A function is the one that its `def` made, whatever decorates it."""
    return scope.definitions.get(name) or scope.names.get(scope.mangled(name))


def members(scope: Scope) -> dict[str, Value]:
    """Return every member that the source of a class or module binds, as `member` would give it."""
    found = {}
    for stored_name, value in scope.names.named().items():
        name = scope.as_written(stored_name)
        if name not in _SET_BY_PYTHON:
            found[name] = scope.definitions.get(name, value)
    return found


def truth(value: Value) -> bool | None:
    """Tell whether an option is on, or return None if that is not known."""
    if isinstance(value, (Class, Function)):
        return True
    data = to_json(value)
    if data is ABSENT:
        return None
    return bool(data)
