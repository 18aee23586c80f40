"""The standard `dataclass`, but each method is generated only when it is first used.

Python compiles six methods for every frozen dataclass, which takes about a millisecond. A check imports over two
hundred of them, and calls few of those methods. Here `frozen` is held by the type checker alone, which also makes an
instance several times quicker to build.
"""

import copy
import dataclasses
from typing import TYPE_CHECKING, Any

_OPTION_FOR = {"__init__": "init", "__repr__": "repr", "__eq__": "eq", "__hash__": "unsafe_hash"}
"""The option with which the standard library generates each method."""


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
        options: Any = {option: name == self._name for name, option in _OPTION_FOR.items()}
        stand_in = dataclasses.make_dataclass(self._record.__name__, fields, namespace=namespace, **options)
        return vars(stand_in)[self._name]


def _dataclass(cls: Any = None, /, *, frozen: bool = False, eq: bool = True, slots: bool = False) -> Any:
    """Do as the standard decorator does. A class that needs another option takes that one."""
    if cls is None:
        return lambda cls: _dataclass(cls, frozen=frozen, eq=eq, slots=slots)
    cls.__doc__ = cls.__doc__ or cls.__name__  # or one is made from the signature, which is slow
    record = dataclasses.dataclass(cls, init=False, repr=False, eq=False, slots=slots)

    methods = {name: _PendingMethod(record, name) for name in _OPTION_FOR}
    if not eq:
        del methods["__eq__"], methods["__hash__"]
    for name, method in methods.items():
        if vars(record).get(name) is None:
            setattr(record, name, method if frozen or name != "__hash__" else None)
    return record


if TYPE_CHECKING:
    from dataclasses import dataclass as dataclass
else:
    dataclass = _dataclass
