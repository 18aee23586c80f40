"""The types of values, and the ancestors of classes: those that we read, and the standard library's."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath

from indexer.interpreter.known import dotted_name, primary
from indexer.interpreter.linearize import linearize
from indexer.interpreter.standard_classes import CLASS_ALIASES, METACLASSES, PARENTS, SECOND_PARENTS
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
from indexer.interpreter.verdicts import any_of, unanimous

OBJECT = External("builtins.object")
TYPE = External("builtins.type")

# Marks that the standard library's models leave among a class's generated members. No attribute can have these names.
FROZEN = "(frozen)"
VIRTUAL_SUBCLASSES = "(virtual subclasses)"

# A loop can make classes and tuples of any size.
_MAX_ANCESTRY = 200
_MAX_BASES = 50
_MAX_ALTERNATIVES = 200

_CLASS_BY_TYPE: dict[type, External] = {
    **{cls: External(f"builtins.{cls.__name__}") for cls in (str, int, float, bool, tuple, range, type(None))},
    List: External("builtins.list"),
    Module: External("types.ModuleType"),
    PurePosixPath: External("pathlib.Path"),
}
# The classes of these modules can have subclasses that do not inherit from them, as `Iterable` has.
_STRUCTURAL_MODULES = ("collections.abc.", "typing.", "numbers.", "os.", "pathlib.")


def standard_name(value: Value) -> str:
    """Return the one name of an outside class, however it was reached: `builtins.dict` for `typing.Dict`."""
    return _standard_spelling(value.name if isinstance(value, External) else (dotted_name(value) or ""))


def _standard_spelling(name: str) -> str:
    name = name.replace("typing_extensions.", "typing.")
    return CLASS_ALIASES.get(name, name)


def is_standard_class(value: Value) -> bool:
    """Return whether a value is one of the standard library's classes whose ancestors and members we know."""
    return type(value) is External and _names_standard_class(value.name)


@lru_cache(maxsize=4096)
def _names_standard_class(name: str) -> bool:
    return name == OBJECT.name or _standard_spelling(name) in PARENTS


def standard_ancestry(base: Value) -> Iterator[str]:
    """Yield the names of an outside class and of the ancestors that we know it to have, short of `object`."""
    name = standard_name(base)
    second_parent = SECOND_PARENTS.get(name)
    while name and name != OBJECT.name:
        yield name
        name = PARENTS.get(name, "")
    if second_parent:
        yield second_parent


def bases_of(cls: Class) -> list[Value]:
    """Return the bases of a class, without `object` and type arguments. One that may be any class is an `Unknown`."""
    bases: list[Value] = []
    for base in map(primary, cls.bases):
        while isinstance(base, Generic):
            base = base.base
        if base is not cls and base != OBJECT:
            bases.append(base if isinstance(base, (Class, External, PendingName)) else Unknown())
    if len(bases) > _MAX_BASES:
        bases[_MAX_BASES:] = [Unknown()]
    return bases


def resolution_order(cls: Class) -> list[Value]:
    """Return a class's `__mro__`, as far as its outside bases and without `object`."""
    if cls.order is not None:
        return cls.order
    cls.order = [cls]  # pending names can make a class its own ancestor
    base_orders = [resolution_order(base) if isinstance(base, Class) else [base] for base in bases_of(cls)]
    order = linearize(cls, base_orders)[:_MAX_ANCESTRY]
    may_change = any(isinstance(base, PendingName) for base in order)
    cls.order = None if may_change else order
    return order


def ancestry(cls: Value) -> list[Value]:
    """Return the resolution order of a class that we read; for anything else, the value alone."""
    if type(cls) is Class:
        return cls.order or resolution_order(cls)
    return [cls]


def outside_ancestors(cls: Value) -> set[str]:
    """Return the names of the outside classes that a class is known to extend, or to be."""
    names: set[str] = set()
    for base in ancestry(cls):
        if isinstance(base, External):
            names.update(standard_ancestry(base))
    return names


def defining(cls: Class, name: str) -> Class | None:
    """Return the first class in the resolution order whose own body has this name."""
    for base in resolution_order(cls):
        if isinstance(base, Class) and name in base.scope.names:
            return base
    return None


def method_of(cls: Class, name: str) -> Function | None:
    """Return a method as its `def` wrote it, whatever a decorator made of it."""
    owner = defining(cls, name)
    if owner is None:
        return None
    member = owner.scope.definitions.get(name) or primary(owner.scope.names.get(name))
    return member if isinstance(member, Function) else None


def is_fully_read(cls: Value) -> bool:
    """Return whether every ancestor of a class is one that we read, or a standard one."""
    return all(isinstance(base, Class) or is_standard_class(base) for base in ancestry(cls))


def metaclass_for(explicit: Value, bases: list[Value]) -> Value:
    """Return the metaclass of a new class: the most derived of the one that it names and those of its bases."""
    winner = primary(explicit) or TYPE
    for base in bases:
        offered = _metaclass_of(base)
        if not offered:
            continue
        if winner == TYPE or (isinstance(offered, Class) and is_subclass(offered, winner)):
            winner = offered
    return winner


def _metaclass_of(base: Value) -> Value:
    if isinstance(base, Class):
        return base.metaclass
    for name in standard_ancestry(base):
        if name in METACLASSES:
            return External(METACLASSES[name])
    return None


def type_of(value: Value) -> Value:
    """Return the class of a value, or an `Unknown`."""
    if cls := _CLASS_BY_TYPE.get(type(value)):
        return cls
    if isinstance(value, Instance) and not value.is_opaque:
        return value.of
    if isinstance(value, Function):
        return External("builtins.property" if value.binding == "property" else "types.FunctionType")
    if isinstance(value, (Dict, Set)):
        return External(value.type_name)
    if isinstance(value, Class):
        return value.metaclass or TYPE
    if isinstance(value, Partial):
        return External("types.MethodType" if value.is_method else "functools.partial")
    return TYPE if is_standard_class(value) else Unknown()


def abstract_names(cls: Class) -> list[str]:
    """Return the names of the abstract methods that keep a class from being called."""
    if "abc.ABCMeta" not in outside_ancestors(cls.metaclass):
        return []
    members: dict[str, Value] = {}
    for base in reversed(resolution_order(cls)):
        if isinstance(base, Class):
            members |= base.scope.names.named()
    return [name for name, member in members.items() if _is_abstract(primary(member))]


def _is_abstract(member: Value) -> bool:
    if not isinstance(member, Function) or member.attributes is None:
        return False
    return bool(member.attributes.get("__isabstractmethod__"))


def alternatives(types: Value) -> list[Value]:
    """Return the classes in a tuple or a union of them, however those are nested."""
    classes: list[Value] = []
    pending = [types]
    for _ in range(_MAX_ALTERNATIVES):
        if not pending:
            return classes
        item = pending.pop()
        if isinstance(item, tuple):
            pending += item[:_MAX_ALTERNATIVES]
        elif isinstance(item, Generic) and dotted_name(item) == "typing.Union":
            pending += [type_of(None) if arg is None else arg for arg in item.args]
        else:
            classes.append(item)
    return [*classes, Unknown()]


def is_subclass(cls: Value, base: Value) -> bool | None:
    """Return what `issubclass(cls, base)` gives, or None if inheritance alone does not tell."""
    if isinstance(cls, Either):
        return unanimous(is_subclass(option, base) for option in cls.options)
    if isinstance(base, (tuple, Generic)):
        return any_of(_inherits(cls, option) for option in alternatives(base))
    return _inherits(cls, base)


def _inherits(cls: Value, base: Value) -> bool | None:
    if not isinstance(cls, (Class, External)):
        return None
    if isinstance(base, Class):
        return _inherits_read_class(cls, base)
    if isinstance(base, External):
        return _inherits_outside_class(cls, base)
    return None


def _inherits_read_class(cls: Class | External, base: Class) -> bool | None:
    if base in ancestry(cls):
        return True
    has_unknown_base = any(not isinstance(ancestor, (Class, External)) for ancestor in ancestry(cls))
    # An outside class cannot extend one of the tree, but it can extend an installed one.
    may_descend = base.scope.module.is_dependency and not is_fully_read(cls)
    if has_unknown_base or may_descend or _has_virtual_subclasses(base):
        return None
    return False


def _inherits_outside_class(cls: Class | External, base: External) -> bool | None:
    if base == OBJECT or standard_name(base) in outside_ancestors(cls):
        return True
    if not is_standard_class(base):
        for ancestor in ancestry(cls):
            if _may_be_named(ancestor, base):
                return True if dotted_name(ancestor) == base.name else None
        if standard_name(base).startswith(_STRUCTURAL_MODULES):
            return None
    return False if is_fully_read(cls) else None


def _may_be_named(cls: Value, outside: External) -> bool:
    """Return whether an outside name may be a re-export of a class that we read: `lib.Base` of `lib.core.Base`."""
    is_installed = isinstance(cls, Class) and cls.scope.module.is_dependency
    return is_installed and standard_name(cls).rpartition(".")[2] == outside.name.rpartition(".")[2]


def _has_virtual_subclasses(cls: Class) -> bool:
    """Return whether a class can count others as its subclasses that do not inherit from it."""
    hooks = ("__instancecheck__", "__subclasscheck__")
    if isinstance(cls.metaclass, Class) and any(defining(cls.metaclass, hook) for hook in hooks):
        return True
    is_protocol = any(standard_name(base) == "typing.Protocol" for base in bases_of(cls))
    return is_protocol or VIRTUAL_SUBCLASSES in cls.generated or bool(defining(cls, "__subclasshook__"))
