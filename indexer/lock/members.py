"""Joins a class's own members with those it inherits, by the rules of dataclasses and of pydantic."""

from dataclasses import replace
from typing import Literal, TypeVar

from indexer.lock.hierarchy import Hierarchy
from indexer.lock.records import ClassRecord, Field, Method, Shape, Validator, Variable
from indexer.plumbing.codec import ABSENT, Json

M = TypeVar("M", Method, Variable, Validator)
Members = dict[str, tuple[M, str]]
"""Members by name, each with the class that defines it."""
Fields = dict[str, tuple[Field, str]]
"""Fields by name, each with the class that declares it."""

SETTINGS_BASE = "pydantic_settings.BaseSettings"
PYDANTIC_BASES = {"pydantic.BaseModel", "pydantic.main.BaseModel", SETTINGS_BASE}
_CONSTRUCTORS = {"__init__", "__new__", "model_validate", "__get_pydantic_core_schema__", "__get_validators__"}
_FIELDLESS_BASES = {"abc.ABC", "typing.Generic", "typing.Protocol", *PYDANTIC_BASES}


def style(index: Hierarchy, target: str) -> Literal["pydantic", "dataclass"] | None:
    """Return the kind of config class that a class is, or None if it is none."""
    if _is_pydantic(index, target):
        return "pydantic"
    if any(cls.dataclass for cls in index.lineage(target)):
        return "dataclass"
    return None


def _is_pydantic(index: Hierarchy, target: str) -> bool:
    return not PYDANTIC_BASES.isdisjoint(index.mro(target))


def unread_bases(index: Hierarchy, target: str) -> list[str]:
    """Return the ancestors outside the index, which may add fields that we cannot see."""
    return [name for name in index.mro(target) if name not in index.classes and name not in _FIELDLESS_BASES]


# Fields


def fields(index: Hierarchy, target: str) -> Fields:
    """Return the fields of a config class, own and inherited, in the order that they have at run time."""
    kind = style(index, target)
    if kind is None:
        return {}
    join = _pydantic_fields if kind == "pydantic" else _dataclass_fields
    fields_by_class: dict[str, Fields] = {}
    for cls in reversed(index.lineage(target)):
        joined = join(index, cls, fields_by_class)
        hidden = _class_variables(index.lineage(cls.target))
        fields_by_class[cls.target] = {name: declared for name, declared in joined.items() if name not in hidden}
    return fields_by_class.get(target, {})


def _class_variables(lineage: list[ClassRecord]) -> set[str]:
    """Return the names whose nearest annotation is `ClassVar`, which undoes an inherited field."""
    names: set[str] = set()
    for cls in reversed(lineage):
        names -= {field.name for field in cls.fields}
        names |= {variable.name for variable in cls.variables if variable.type}
    return names


def _dataclass_fields(index: Hierarchy, cls: ClassRecord, fields_by_class: dict[str, Fields]) -> Fields:
    lineage = index.lineage(cls.target)
    if not cls.dataclass:  # so its annotations make no fields, and it has those of its nearest dataclass
        return next((fields_by_class.get(base.target, {}) for base in lineage if base.dataclass), {})
    joined: Fields = {}
    for base in reversed(lineage[1:]):
        joined.update(fields_by_class.get(base.target, {}))
    for field in cls.fields:
        joined[field.name] = (_with_inherited_default(field, lineage), cls.target)
    return joined


def _pydantic_fields(index: Hierarchy, cls: ClassRecord, fields_by_class: dict[str, Fields]) -> Fields:
    if not _is_pydantic(index, cls.target):
        return {}
    lineage = index.lineage(cls.target)
    # Pydantic takes defaults off its own classes, so only those of plain mixins are still attributes.
    mixins = [base for base in lineage if not _is_pydantic(index, base.target)]
    nearest: Fields = {}
    for base in reversed(lineage):
        for field in base.fields:
            if not field.name.startswith("_") and field.name != "model_config":
                nearest[field.name] = (field, base.target)
    joined: Fields = {}
    for name, (field, owner) in nearest.items():
        of_bases = [fields_by_class[base][name] for base in cls.bases if name in fields_by_class.get(base, {})]
        if owner == cls.target and field.assigned:
            joined[name] = (field, owner)
        elif owner != cls.target and of_bases and _class_attribute(name, mixins) is None:
            joined[name] = of_bases[0]
        else:
            joined[name] = (_with_inherited_default(replace(field, assigned=False), mixins), owner)
    return joined


def _class_attribute(name: str, lineage: list[ClassRecord]) -> Field | None:
    """Return the default that `getattr` finds on a class. One made by a factory is no attribute."""
    for cls in lineage:
        for field in cls.fields:
            if field.name == name and field.assigned and field.attribute:
                return field
        for variable in cls.variables:
            if variable.name == name and variable.source is not None:
                return Field(name, default=variable.value, default_source=variable.source)
    return None


def _with_inherited_default(field: Field, lineage: list[ClassRecord]) -> Field:
    """Return a field with the default that a bare annotation, such as `depth: int`, takes from a base."""
    if field.assigned:
        return field
    source = _class_attribute(field.name, lineage)
    if source is None:
        return field
    return replace(field, required=source.required, default=source.default, default_source=source.default_source)


def section_config(index: Hierarchy, target: str, key: str) -> str:
    """Return the config of one section. A dataclass may describe a whole params file, with the section as a field."""
    if style(index, target) != "dataclass":
        return target
    declared = fields(index, target)
    if key not in declared:
        return target
    field, _ = declared[key]
    return next(iter(configs_in(field.shape)), target)


# Other members


def methods(index: Hierarchy, target: str) -> Members[Method]:
    """Return a class's methods and properties, its own first."""
    found: Members[Method] = {}
    hidden_by_variables: set[str] = set()
    for cls in index.lineage(target):
        for method in cls.methods:
            if method.name not in hidden_by_variables:
                found.setdefault(method.name, (method, cls.target))
        hidden_by_variables.update(variable.name for variable in cls.variables if variable.source is not None)
    return found


def variables(index: Hierarchy, target: str) -> Members[Variable]:
    """Return a class's variables. Outside a config class, an annotated attribute is one too."""
    is_config = style(index, target) is not None
    found: Members[Variable] = {}
    for cls in index.lineage(target):
        for variable in cls.variables:
            found.setdefault(variable.name, (variable, cls.target))
        if not is_config:
            for field in cls.fields:
                variable = Variable(field.name, field.type, field.default_source, field.default, field.doc)
                found.setdefault(field.name, (variable, cls.target))
    return found


def constant(index: Hierarchy, target: str, name: str) -> Json:
    """Return the known value of a class variable, or ABSENT."""
    found = variables(index, target)
    if name not in found:
        return ABSENT
    variable, _ = found[name]
    return variable.value


def validators(index: Hierarchy, target: str) -> list[Validator]:
    """Return the validators in force. A method of the same name in a subclass replaces one."""
    owners = {name: owner for name, (_, owner) in methods(index, target).items()}
    in_force = []
    for cls in index.lineage(target):
        for validator in cls.validators:
            is_overridden = owners.get(validator.name, cls.target) != cls.target
            # A subclass's `__post_init__` is taken to call that of its base.
            if not is_overridden or validator.name.startswith("__"):
                in_force.append(validator)
    return in_force


def options(index: Hierarchy, target: str) -> dict[str, Json]:
    """Return the merged `model_config`. Pydantic lets the later of two bases win."""
    options_by_class: dict[str, dict[str, Json]] = {}
    for cls in reversed(index.lineage(target)):
        inherited: dict[str, Json] = {}
        for base in cls.bases:
            inherited |= options_by_class.get(base, {})
        options_by_class[cls.target] = inherited | cls.options
    return options_by_class.get(target, {})


def builds_itself(index: Hierarchy, target: str) -> bool:
    """Tell whether a config has a constructor of its own, which may do anything with its keys."""
    return not _CONSTRUCTORS.isdisjoint(methods(index, target))


def extra_policy(index: Hierarchy, target: str, owner: str = "") -> str:
    """Return what a config does with a key that is no field: `forbid`, `ignore`, `allow`, or `unknown`.

    `owner` is the pydantic class around a plain dataclass.
    """
    if unread_bases(index, target) or builds_itself(index, target):
        return "unknown"
    if any(validator.effect == "filters" for validator in validators(index, target)):
        return "ignore"
    chosen = options(index, owner or target).get("extra")
    if chosen:
        return str(chosen)
    is_plain_dataclass = style(index, target) == "dataclass" and not owner
    return "forbid" if is_plain_dataclass else "ignore"


def affected_keys(index: Hierarchy, target: str, validator: Validator) -> list[str]:
    """Return the keys that a validator touches in this class. `*` stands for one that is not known."""
    keys = []
    for written in validator.keys:
        key = constant(index, target, written[1:]) if written.startswith("@") else written
        keys.append(key if isinstance(key, str) else "*")
    return keys


def filled_keys(index: Hierarchy, target: str) -> set[str]:
    """Return the keys that the class's own code may supply when they are left out."""
    keys = set()
    for validator in validators(index, target):
        if validator.effect in ("fills", "sets"):
            keys.update(affected_keys(index, target, validator))
    return keys


# Shapes


def choices(shape: Shape) -> list[Json]:
    """Return the values of a `Literal`, also behind `Optional` or in a union."""
    if shape.kind == "literal":
        return list(shape.values)
    values = []
    if shape.kind == "union":
        for option in shape.of:
            values += choices(option)
    return values


def configs_in(shape: Shape) -> list[str]:
    """Return the config classes that a type mentions."""
    names = [shape.name] if shape.kind == "config" else []
    for part in shape.of:
        names += configs_in(part)
    for field in shape.fields:
        names += configs_in(field.shape)
    return names


def bounds(shape: Shape) -> dict[str, Json]:
    """Return the bounds of a type, also behind `Optional`."""
    options_besides_none = [option for option in shape.of if option.kind != "none"]
    if shape.kind == "union" and len(options_besides_none) == 1:
        return bounds(options_besides_none[0]) | shape.bounds
    return dict(shape.bounds)
