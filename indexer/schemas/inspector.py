"""The interpreter as those who describe classes need it, and the members of a class as its author wrote them."""

from collections.abc import Collection

from indexer.interpreter.known import to_json
from indexer.interpreter.machine import Machine
from indexer.interpreter.models import MODELS
from indexer.interpreter.values import Class, Function, Scope, Value
from indexer.lock.upstreams import Upstreams
from indexer.plumbing.codec import ABSENT
from indexer.workspace.library import Library

MODELS["pydantic.ConfigDict"] = MODELS["builtins.dict"]
_SET_BY_PYTHON = ("__module__", "__qualname__")


class Inspector(Machine):
    def __init__(self, library: Library, upstreams: Upstreams, sentinels: Collection[str] = ()) -> None:
        """`sentinels` are the names by which a zoo marks a field that must be given."""
        super().__init__(library)
        self.upstreams, self.sentinels = upstreams, sentinels
        self.modelled = frozenset(("pydantic", "pydantic_settings", "annotated_types", "typing_extensions"))


def member(scope: Scope, name: str) -> Value:
    """A function is the one that its `def` made, whatever a decorator put in its place."""
    return scope.definitions.get(name) or scope.names.get(scope.mangled(name))


def members(scope: Scope) -> dict[str, Value]:
    named = {scope.as_written(name): value for name, value in scope.names.named().items()}
    return {name: scope.definitions.get(name, value) for name, value in named.items() if name not in _SET_BY_PYTHON}


def truth(value: Value) -> bool | None:
    """Whether an option is on, or None if that is not known."""
    known = to_json(value)
    return True if isinstance(value, Class | Function) else None if known is ABSENT else bool(known)
