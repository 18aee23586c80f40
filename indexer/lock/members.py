"""Joins a class's own members with those it inherits, by the rules of dataclasses and of pydantic."""

from dataclasses import replace
from typing import Literal, TypeVar

from indexer.lock.hierarchy import Hierarchy
from indexer.lock.records import ClassRecord, Field, Method, Shape, Validator, Variable
from indexer.plumbing.codec import ABSENT, Json

M = TypeVar("M", Method, Variable, Validator)
Owned = dict[str, tuple[M, str]]
"""Members by name, each with the class that defines it."""
Fields = dict[str, tuple[Field, str]]

SETTINGS_BASE = "pydantic_settings.BaseSettings"
PYDANTIC_BASES = {"pydantic.BaseModel", "pydantic.main.BaseModel", SETTINGS_BASE}
_CONSTRUCTORS = {"__init__", "__new__", "model_validate", "__get_pydantic_core_schema__", "__get_validators__"}
_FIELDLESS_BASES = {"abc.ABC", "typing.Generic", "typing.Protocol", *PYDANTIC_BASES}


def style(index: Hierarchy, target: str) -> Literal["pydantic", "dataclass"] | None:
    """The kind of config class that `target` is, if it is one."""
    if not PYDANTIC_BASES.isdisjoint(index.mro(target)):
        return "pydantic"
    return "dataclass" if any(cls.dataclass for cls in index.lineage(target)) else None


def unread_bases(index: Hierarchy, target: str) -> list[str]:
    """Ancestors outside the index, which may add fields that we cannot see."""
    return [name for name in index.mro(target) if name not in index.classes and name not in _FIELDLESS_BASES]


def fields(index: Hierarchy, target: str) -> Fields:
    """The fields of a config class in run-time order."""
    kind = style(index, target)
    found: dict[str, Fields] = {}
    for cls in reversed(index.lineage(target) if kind else []):
        join = _pydantic_fields if kind == "pydantic" else _dataclass_fields
        joined, hidden = join(index, cls, found), _class_variables(index.lineage(cls.target))
        found[cls.target] = {name: pair for name, pair in joined.items() if name not in hidden}
    return found.get(target, {})


def _class_variables(lineage: list[ClassRecord]) -> set[str]:
    """The names whose nearest annotation is `ClassVar`, which undoes an inherited field."""
    names: set[str] = set()
    for cls in reversed(lineage):
        names -= {field.name for field in cls.fields}
        names |= {variable.name for variable in cls.variables if variable.type}
    return names


def _dataclass_fields(index: Hierarchy, cls: ClassRecord, ancestors: dict[str, Fields]) -> Fields:
    lineage = index.lineage(cls.target)
    if not cls.dataclass:
        return next((ancestors.get(base.target, {}) for base in lineage if base.dataclass), {})
    joined: Fields = {}
    for base in reversed(lineage[1:]):
        joined.update(ancestors.get(base.target, {}))
    return joined | {field.name: (_with_inherited_default(field, lineage), cls.target) for field in cls.fields}


def _pydantic_fields(index: Hierarchy, cls: ClassRecord, ancestors: dict[str, Fields]) -> Fields:
    if PYDANTIC_BASES.isdisjoint(index.mro(cls.target)):
        return {}
    lineage = index.lineage(cls.target)
    # Pydantic takes defaults off its own classes, so only those of plain mixins are still attributes.
    mixins = [base for base in lineage if PYDANTIC_BASES.isdisjoint(index.mro(base.target))]
    joined = {field.name: (field, base.target) for base in reversed(lineage) for field in base.fields}
    for name, (field, owner) in joined.items():
        inherited = [ancestors[base][name] for base in cls.bases if name in ancestors.get(base, {})]
        if owner == cls.target and field.assigned:
            continue
        if owner != cls.target and inherited and _attribute(name, mixins) is None:
            joined[name] = inherited[0]
        else:
            joined[name] = _with_inherited_default(replace(field, assigned=False), mixins), owner
    return {name: pair for name, pair in joined.items() if not name.startswith("_") and name != "model_config"}


def _attribute(name: str, lineage: list[ClassRecord]) -> Field | None:
    """The default that `getattr` finds on the class. One made by a factory is no attribute."""
    for cls in lineage:
        for field in cls.fields:
            if field.name == name and field.assigned and field.attribute:
                return field
        for variable in cls.variables:
            if variable.name == name and variable.source is not None:
                return Field(name, default=variable.value, default_source=variable.source)
    return None


def _with_inherited_default(field: Field, lineage: list[ClassRecord]) -> Field:
    if field.assigned or (source := _attribute(field.name, lineage)) is None:
        return field
    return replace(field, required=source.required, default=source.default, default_source=source.default_source)


def methods(index: Hierarchy, target: str) -> Owned[Method]:
    """Methods and properties, the class's own first."""
    found: Owned[Method] = {}
    hidden: set[str] = set()
    for cls in index.lineage(target):
        for method in cls.methods:
            if method.name not in hidden:
                found.setdefault(method.name, (method, cls.target))
        hidden.update(variable.name for variable in cls.variables if variable.source is not None)
    return found


def variables(index: Hierarchy, target: str) -> Owned[Variable]:
    """Class variables. Outside a config class, an annotated attribute is one too."""
    is_config = style(index, target) is not None
    found: Owned[Variable] = {}
    for cls in index.lineage(target):
        annotated = [Variable(f.name, f.type, f.default_source, f.default, f.doc) for f in cls.fields]
        for variable in (*cls.variables, *([] if is_config else annotated)):
            found.setdefault(variable.name, (variable, cls.target))
    return found


def constant(index: Hierarchy, target: str, name: str) -> Json:
    """The known value of a class variable, or ABSENT."""
    variable = variables(index, target).get(name)
    return variable[0].value if variable else ABSENT


def validators(index: Hierarchy, target: str) -> list[Validator]:
    """The validators in force: a method of the same name in a subclass replaces one."""
    in_force = methods(index, target)
    return [
        validator
        for cls in index.lineage(target)
        for validator in cls.validators
        if validator.name not in in_force or in_force[validator.name][1] == cls.target or validator.name[:2] == "__"
    ]


def options(index: Hierarchy, target: str) -> dict[str, Json]:
    """The merged `model_config`. Pydantic lets the later of two bases win."""
    merged: dict[str, dict[str, Json]] = {}
    for cls in reversed(index.lineage(target)):
        inherited = {key: value for base in cls.bases for key, value in merged.get(base, {}).items()}
        merged[cls.target] = inherited | cls.options
    return merged.get(target, {})


def choices(shape: Shape) -> list[Json]:
    """The values of a `Literal`, also behind `Optional` or in a union."""
    if shape.kind == "union":
        return [value for option in shape.of for value in choices(option)]
    return list(shape.values) if shape.kind == "literal" else []


def configs_in(shape: Shape) -> list[str]:
    """The config classes that a type mentions."""
    inner = (*shape.of, *(field.shape for field in shape.fields))
    return [shape.name] * (shape.kind == "config") + [name for part in inner for name in configs_in(part)]


def section_config(index: Hierarchy, target: str, key: str) -> str:
    """The config of one section. A dataclass config may describe a whole params file, with the section as a field."""
    field = fields(index, target).get(key) if style(index, target) == "dataclass" else None
    return next(iter(configs_in(field[0].shape)), target) if field else target


def bounds(shape: Shape) -> dict[str, Json]:
    """The bounds of a type, also behind `Optional`."""
    parts = [option for option in shape.of if option.kind != "none"] if shape.kind == "union" else []
    return (bounds(parts[0]) if len(parts) == 1 else {}) | shape.bounds


def builds_itself(index: Hierarchy, target: str) -> bool:
    """Whether a config has a constructor of its own, which may do anything with its keys."""
    return not _CONSTRUCTORS.isdisjoint(methods(index, target))


def extra_policy(index: Hierarchy, target: str, owner: str = "") -> str:
    """What a config does with a key that is no field: `forbid`, `ignore`, `allow`, or `unknown` if we cannot tell.

    `owner` is the pydantic class around a plain dataclass.
    """
    if unread_bases(index, target) or builds_itself(index, target):
        return "unknown"
    if any(validator.effect == "filters" for validator in validators(index, target)):
        return "ignore"
    default = "forbid" if style(index, target) == "dataclass" and not owner else "ignore"
    return str(options(index, owner or target).get("extra") or default)


def affected_keys(index: Hierarchy, target: str, validator: Validator) -> list[str]:
    """The keys that a validator touches in this class."""
    keys = (constant(index, target, key[1:]) if key.startswith("@") else key for key in validator.keys)
    return [key if isinstance(key, str) else "*" for key in keys]


def filled_keys(index: Hierarchy, target: str) -> set[str]:
    """The keys that the class's own code may supply when they are left out."""
    fillers = (it for it in validators(index, target) if it.effect in ("fills", "sets"))
    return {key for validator in fillers for key in affected_keys(index, target, validator)}
