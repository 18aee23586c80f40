"""The standard `dataclass`, but each method is generated only when it is first used.

Python compiles six methods for every frozen dataclass, which takes about a millisecond. A check imports over two
hundred of them, and calls few of those methods. Here `frozen` is held by the type checker alone, which also makes an
instance several times quicker to build.
"""

import copy
import dataclasses
from typing import TYPE_CHECKING, Any

_ORDERING = ("__lt__", "__le__", "__gt__", "__ge__")
_OPTIONS_FOR = {
    "__init__": {"init": True},
    "__repr__": {"repr": True},
    "__eq__": {"eq": True},
    "__hash__": {"unsafe_hash": True},
    **{name: {"eq": True, "order": True} for name in _ORDERING},
}
"""The options with which the standard library generates each method."""


class _PendingMethod:
    """Stands in a class until the method is asked for, and then puts the method in its own place."""

    def __init__(self, record: Any, name: str) -> None:
        self._record = record
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        method = self._generate()
        setattr(self._record, self._name, method)
        return method.__get__(instance, owner)

    def _generate(self) -> Any:
        """Return the method of a real dataclass that has the same fields."""
        fields = [(field.name, object, copy.copy(field)) for field in dataclasses.fields(self._record)]
        namespace = {"__doc__": "A stand-in."}
        if hasattr(self._record, "__post_init__"):
            namespace["__post_init__"] = self._record.__post_init__
        options: Any = {"init": False, "repr": False, "eq": False} | _OPTIONS_FOR[self._name]
        stand_in = dataclasses.make_dataclass(self._record.__name__, fields, namespace=namespace, **options)
        return vars(stand_in)[self._name]


def _dataclass(
    cls: Any = None, /, *, frozen: bool = False, eq: bool = True, order: bool = False, slots: bool = False
) -> Any:
    if cls is None:
        return lambda cls: _dataclass(cls, frozen=frozen, eq=eq, order=order, slots=slots)
    cls.__doc__ = cls.__doc__ or cls.__name__  # or one is made from the signature, which is slow
    record = dataclasses.dataclass(cls, init=False, repr=False, eq=False, slots=slots)

    wanted = ["__init__", "__repr__"]
    if eq:
        wanted += ["__eq__", "__hash__"]
    if order:
        wanted += _ORDERING
    for name in wanted:
        if vars(record).get(name) is None:
            is_unhashable = name == "__hash__" and not frozen
            setattr(record, name, None if is_unhashable else _PendingMethod(record, name))
    return record


if TYPE_CHECKING:
    from dataclasses import dataclass as dataclass
else:
    dataclass = _dataclass
