"""The standard `dataclass`, but each method is generated only when it is first used.

Python compiles six methods for every frozen dataclass, which takes about a millisecond. A check imports over two
hundred of them, and calls few of those methods. Here `frozen` is held by the type checker alone, which also makes an
instance several times quicker to build.
"""

import copy
import dataclasses
from dataclasses import MISSING
from dataclasses import dataclass as standard_dataclass
from typing import TYPE_CHECKING, Any

_ORDERING = ("__lt__", "__le__", "__gt__", "__ge__")
_OPTIONS_FOR = {
    "__repr__": {"repr": True},
    "__eq__": {"eq": True},
    "__hash__": {"unsafe_hash": True},
    **{name: {"eq": True, "order": True} for name in _ORDERING},
}
"""The options with which the standard library generates each method but `__init__`."""


class _PendingMethod:
    """Stands in a class until the method is asked for, and then puts the method in its own place."""

    def __init__(self, record: Any, name: str) -> None:
        self._record = record
        self._name = name

    def __set_name__(self, record: Any, name: str) -> None:
        """Move to a copy of the class, such as is made to give it slots."""
        self._record = record

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        is_constructor = self._name == "__init__"
        method = _constructor(self._record) if is_constructor else _standard_method(self._record, self._name)
        setattr(self._record, self._name, method)
        return method.__get__(instance, owner)


def _standard_method(record: Any, name: str) -> Any:
    """Return the method of a real dataclass that has the same fields."""
    fields = [(field.name, object, copy.copy(field)) for field in dataclasses.fields(record)]
    options: Any = {"init": False, "repr": False, "eq": False} | _OPTIONS_FOR[name]
    stand_in = dataclasses.make_dataclass(record.__name__, fields, namespace={"__doc__": "A stand-in."}, **options)
    return vars(stand_in)[name]


def _constructor(record: Any) -> Any:
    """Return a record's `__init__`. Nearly every record needs one, and a stand-in for each would be slow to make."""
    positional = ["self"]
    keyword_only = ["*"]
    statements = []
    namespace: dict[str, Any] = {"_missing": MISSING}
    for field in dataclasses.fields(record):
        if not field.init:
            continue
        name = parameter = value = field.name
        if field.default_factory is not MISSING:
            namespace[f"_new_{name}"] = field.default_factory
            parameter = f"{name}=_missing"
            value = f"_new_{name}() if {name} is _missing else {name}"
        elif field.default is not MISSING:
            namespace[f"_default_{name}"] = field.default
            parameter = f"{name}=_default_{name}"
        (keyword_only if field.kw_only else positional).append(parameter)
        statements.append(f"self.{name} = {value}")
    if getattr(record, "__post_init__", None):
        statements.append("self.__post_init__()")

    parameters = positional + keyword_only if keyword_only[1:] else positional
    exec(f"def __init__({', '.join(parameters)}): {'; '.join(statements) or 'pass'}", namespace)
    return namespace["__init__"]


def _dataclass(
    cls: Any = None, /, *, frozen: bool = False, eq: bool = True, order: bool = False, slots: bool = False
) -> Any:
    if cls is None:
        return lambda cls: _dataclass(cls, frozen=frozen, eq=eq, order=order, slots=slots)
    cls.__doc__ = cls.__doc__ or cls.__name__  # or one is made from the signature, which is slow
    record = standard_dataclass(cls, init=False, repr=False, eq=False, slots=slots)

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
