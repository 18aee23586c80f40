"""The types of values, and the ancestors of classes: those that we read, and the standard library's."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from indexer.interpreter.known import any_of, dotted_name, primary, unanimous
from indexer.interpreter.linearize import linearize
from indexer.interpreter.values import (
    Class,
    Dict,
    Either,
    External,
    Function,
    Generic,
    Instance,
    List,
    Module,
    Partial,
    PendingName,
    Set,
    Unknown,
    Value,
)

OBJECT, TYPE = External("builtins.object"), External("builtins.type")
FROZEN, VIRTUAL_SUBCLASSES = "(frozen)", "(virtual subclasses)"
"""Marks that the standard library leaves among a class's generated members."""
_MAX_ANCESTRY, _MAX_BASES, _MAX_ALTERNATIVES = 200, 50, 200

# Fixed data, so that no answer depends on the Python that runs us.
_CHILDREN = {
    "builtins.object": "type str int float list tuple range set frozenset bytes NoneType BaseException property"
    " abc.ABC enum.Enum typing.Generic typing.Protocol typing.NamedTuple collections.abc.Mapping"
    " types.FunctionType types.MethodType types.ModuleType types.SimpleNamespace functools.partial pathlib.Path"
    " re.Match re.Pattern os.scandir",
    "builtins.int": "bool",
    "builtins.type": "abc.ABCMeta enum.EnumMeta typing.NamedTupleMeta",
    "enum.Enum": "enum.IntEnum enum.StrEnum",
    "collections.abc.Mapping": "collections.abc.MutableMapping",
    "collections.abc.MutableMapping": "dict collections.UserDict",
    "builtins.dict": "collections.OrderedDict collections.defaultdict weakref.WeakValueDictionary",
    "builtins.BaseException": "Exception SystemExit KeyboardInterrupt GeneratorExit",
    "builtins.Exception": "ArithmeticError AssertionError AttributeError EOFError ImportError LookupError MemoryError"
    " NameError OSError RuntimeError StopIteration SyntaxError TypeError ValueError Warning",
    "builtins.ArithmeticError": "OverflowError ZeroDivisionError",
    "builtins.ImportError": "ModuleNotFoundError",
    "builtins.LookupError": "IndexError KeyError",
    "builtins.NameError": "UnboundLocalError",
    "builtins.OSError": "FileExistsError FileNotFoundError NotADirectoryError PermissionError",
    "builtins.RuntimeError": "NotImplementedError RecursionError",
    "builtins.Warning": "DeprecationWarning FutureWarning RuntimeWarning UserWarning",
}
PARENTS = {
    child if "." in child else f"builtins.{child}": parent
    for parent, children in _CHILDREN.items()
    for child in children.split()
}
_OTHER_NAMES = {
    **{f"typing.{name}": f"builtins.{name.lower()}" for name in ("Dict", "List", "Set", "Tuple", "Type")},
    **{f"typing.{name}": f"collections.abc.{name}" for name in ("Mapping", "MutableMapping")},
    **{f"typing.{name}": f"collections.abc.{name}" for name in ("Callable", "Iterable", "Sequence")},
    "typing.OrderedDict": "collections.OrderedDict",
    "typing.DefaultDict": "collections.defaultdict",
    "enum.EnumType": "enum.EnumMeta",
    "six.string_types": "builtins.str",
    "types.LambdaType": "types.FunctionType",
    "builtins.EnvironmentError": "builtins.OSError",
    "builtins.IOError": "builtins.OSError",
}
_MIXED_IN = {"enum.IntEnum": "builtins.int", "enum.StrEnum": "builtins.str", "typing.NamedTuple": "builtins.tuple"}
_METACLASSES = {"enum.Enum": "enum.EnumMeta", "abc.ABC": "abc.ABCMeta", "typing.NamedTuple": "typing.NamedTupleMeta"}
_TYPES: dict[type, External] = {
    **{cls: External(f"builtins.{cls.__name__}") for cls in (str, int, float, bool, tuple, range, type(None))},
    List: External("builtins.list"),
    Module: External("types.ModuleType"),
    PurePosixPath: External("pathlib.Path"),
}


def standard_name(value: Value) -> str:
    """The one name of an outside class, however it was reached."""
    name = value.name if isinstance(value, External) else dotted_name(value) or ""
    name = name.replace("typing_extensions.", "typing.")
    return _OTHER_NAMES.get(name, name)


def is_standard_class(value: Value) -> bool:
    return isinstance(value, External) and (value == OBJECT or standard_name(value) in PARENTS)


def standard_ancestry(base: Value) -> Iterator[str]:
    """The names of an outside class and of the ancestors that we know it to have, short of `object`."""
    name = standard_name(base)
    mixed_in = _MIXED_IN.get(name)
    while name and name != OBJECT.name:
        yield name
        name = PARENTS.get(name, "")
    if mixed_in:
        yield mixed_in


def bases_of(cls: Class) -> list[Value]:
    bases: list[Value] = []
    for base in map(primary, cls.bases):
        while isinstance(base, Generic):
            base = base.base
        if base is not cls and base != OBJECT:
            bases.append(base if isinstance(base, Class | External | PendingName) else Unknown())
    return bases if len(bases) <= _MAX_BASES else [*bases[:_MAX_BASES], Unknown()]


def resolution_order(cls: Class) -> list[Value]:
    if cls.order is not None:
        return cls.order
    cls.order = [cls]  # late names can close a circle
    orders = [resolution_order(base) if isinstance(base, Class) else [base] for base in bases_of(cls)]
    order = linearize(cls, orders)[:_MAX_ANCESTRY]
    cls.order = None if any(isinstance(base, PendingName) for base in order) else order
    return order


def ancestry(cls: Value) -> list[Value]:
    return resolution_order(cls) if isinstance(cls, Class) else [cls]


def outside_ancestors(cls: Value) -> set[str]:
    return {name for base in ancestry(cls) if isinstance(base, External) for name in standard_ancestry(base)}


def defining(cls: Class, name: str) -> Class | None:
    return next((base for base in resolution_order(cls) if isinstance(base, Class) and name in base.scope.names), None)


def method_of(cls: Class, name: str) -> Function | None:
    """A method as its `def` wrote it, whatever a decorator made of it."""
    home = defining(cls, name)
    found = home and (home.scope.definitions.get(name) or primary(home.scope.names.get(name)))
    return found if isinstance(found, Function) else None


def is_fully_read(cls: Value) -> bool:
    return all(isinstance(base, Class) or is_standard_class(base) for base in ancestry(cls))


def metaclass_for(explicit: Value, bases: list[Value]) -> Value:
    """The most derived of a new class's metaclasses."""
    winner = primary(explicit) or TYPE
    for base in bases:
        if isinstance(base, Class):
            offered = base.metaclass
        else:
            names = standard_ancestry(base)
            offered = next((External(_METACLASSES[name]) for name in names if name in _METACLASSES), None)
        if offered and (winner == TYPE or (isinstance(offered, Class) and is_subclass(offered, winner))):
            winner = offered
    return winner


def type_of(value: Value) -> Value:
    """A class, or an Unknown."""
    if cls := _TYPES.get(type(value)):
        return cls
    if isinstance(value, Function):
        return External("builtins.property" if value.binding == "property" else "types.FunctionType")
    if isinstance(value, Dict | Set):
        return External(value.type_name)
    if isinstance(value, Instance) and not value.is_opaque:
        return value.of
    if isinstance(value, Class):
        return value.metaclass or TYPE
    if isinstance(value, Partial):
        return External("types.MethodType" if value.is_method else "functools.partial")
    return TYPE if is_standard_class(value) else Unknown()


def abstract_names(cls: Class) -> list[str]:
    """The methods that keep a class from being called."""
    if "abc.ABCMeta" not in outside_ancestors(cls.metaclass):
        return []
    members: dict[str, Value] = {}
    for base in reversed(resolution_order(cls)):
        if isinstance(base, Class):
            members |= base.scope.names.named()
    return [name for name, member in members.items() if _is_abstract(primary(member))]


def _is_abstract(member: Value) -> bool:
    return isinstance(member, Function) and bool(member.attributes and member.attributes.get("__isabstractmethod__"))


def alternatives(types: Value) -> list[Value]:
    """The classes in a tuple or a union of them, however those are nested."""
    found: list[Value] = []
    pending = [types]
    for _ in range(_MAX_ALTERNATIVES):
        if not pending:
            return found
        item = pending.pop()
        if isinstance(item, tuple):
            pending += item[:_MAX_ALTERNATIVES]
        elif isinstance(item, Generic) and dotted_name(item) == "typing.Union":
            pending += [type_of(None) if arg is None else arg for arg in item.args]
        else:
            found.append(item)
    return [*found, Unknown()]


def is_subclass(cls: Value, base: Value) -> bool | None:
    """By inheritance alone."""
    if isinstance(cls, Either):
        return unanimous(is_subclass(option, base) for option in cls.options)
    if isinstance(base, tuple | Generic):
        return any_of(_inherits(cls, option) for option in alternatives(base))
    return _inherits(cls, base)


def _inherits(cls: Value, base: Value) -> bool | None:
    if not isinstance(cls, Class | External) or not isinstance(base, Class | External):
        return None
    if isinstance(base, Class):
        if base in ancestry(cls):
            return True
        has_doubtful_base = any(not isinstance(other, Class | External) for other in ancestry(cls))
        may_descend = base.scope.module.is_dependency and not is_fully_read(cls)
        return None if has_doubtful_base or may_descend or _judges_for_itself(base) else False
    if base == OBJECT or standard_name(base) in outside_ancestors(cls):
        return True
    if is_standard_class(base):
        return False if is_fully_read(cls) else None
    if namesakes := [other for other in ancestry(cls) if _may_be_named(other, base)]:
        return True if dotted_name(namesakes[0]) == base.name else None
    is_structural = standard_name(base).startswith(("collections.abc.", "typing.", "numbers.", "os.", "pathlib."))
    return False if is_fully_read(cls) and not is_structural else None


def _may_be_named(cls: Value, outside: External) -> bool:
    """Whether an outside name that has not been looked into may stand for a class that we have read."""
    is_installed = isinstance(cls, Class) and cls.scope.module.is_dependency
    return is_installed and standard_name(cls).rpartition(".")[2] == outside.name.rpartition(".")[2]


def _judges_for_itself(cls: Class) -> bool:
    """Whether a class can count others as its subclasses that do not inherit from it."""
    hooks = ("__instancecheck__", "__subclasscheck__")
    if isinstance(cls.metaclass, Class) and any(defining(cls.metaclass, hook) for hook in hooks):
        return True
    is_protocol = any(standard_name(base) == "typing.Protocol" for base in bases_of(cls))
    return is_protocol or VIRTUAL_SUBCLASSES in cls.generated or bool(defining(cls, "__subclasshook__"))
