"""The one way in which a library's conventions reach the interpreter."""

from indexer.interpreter.values import Class, Function, Instance, Native, Unknown, Value
from indexer.source import facts


class Overlay:
    """The hooks that the machine calls as it runs. These do nothing; set `Machine.overlay` to a subclass."""

    def function(self, callee: Value) -> Native | None:
        """Return what to call in place of a function or an outside name, if anything."""
        return None

    def method(self, owner: Class | Instance, name: str) -> Native | None:
        """Return what stands in for an attribute of a class or an instance, if anything."""
        return None

    def skips(self, function: Function) -> bool:
        """Return whether calls of a function are passed over, along with their arguments."""
        return False

    def unknown_callee(self, node: facts.Expression, callee: Unknown) -> None:
        """Hear that a definition is handed to something that could not be worked out."""

    def unknown_attribute(self, owner: Value, name: Value) -> None:
        """Hear that `getattr` is given a name that could not be worked out."""
