"""The one way in which a library's conventions reach the interpreter."""

from indexer.interpreter.values import Class, Function, Instance, Native, Unknown, Value
from indexer.source import facts as f


class Overlay:
    """Puts models in the place of callables. This one knows of none."""

    def function(self, callee: Value) -> Native | None:
        """What to call in place of a function or an outside name."""
        return None

    def method(self, owner: Class | Instance, name: str) -> Native | None:
        return None

    def skips(self, function: Function) -> bool:
        """Whether a call, with its arguments, has no bearing on what is registered."""
        return False

    def unknown_callee(self, node: f.Expression, callee: Unknown) -> None:
        """A definition is handed to something that could not be worked out."""

    def unknown_attribute(self, owner: Value, name: Value) -> None:
        """`getattr` is given a name that could not be worked out."""
