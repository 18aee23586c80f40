"""Structured configs: the mappings whose keys and types a dataclass declares."""

from __future__ import annotations

from typing import Literal, TypeGuard

from indexer.configs.tree import ConfigTable, ConfigValue, Place, UnknownValue
from indexer.frameworks.hydra.interpolation import is_interpolated
from indexer.plumbing.dataclass import dataclass

MISSING = "???"
"""OmegaConf's mark for a value that must be given."""
_TRUTHS = {"yes": True, "y": True, "on": True, "true": True, "no": False, "n": False, "off": False, "false": False}

Kind = Literal["any", "int", "float", "bool", "str", "list", "mapping"]


@dataclass(frozen=True, eq=False)
class FieldType:
    """A field's annotation, as far as OmegaConf enforces it and we can tell. All else is `any`."""

    kind: Kind = "any"
    is_optional: bool = True
    item: FieldType | None = None
    """For a list, the type of its items."""
    blank: Structured | None = None
    """For a mapping, what a null or missing one becomes before keys are merged into it."""


ANY_TYPE = FieldType()


@dataclass(frozen=True, eq=False)
class Schema:
    name: str
    fields: dict[str, FieldType]
    other_keys: FieldType | None = None
    """The type of undeclared keys, as of a `Dict[str, int]`. A dataclass has none, and so refuses them."""


class Structured(ConfigTable):
    """A mapping that is held to a schema."""

    __slots__ = ("schema",)

    def __init__(self, schema: Schema, place: Place | None = None) -> None:
        super().__init__(place)
        self.schema = schema

    def copy(self) -> Structured:
        return with_schema(self, self.schema)


def with_schema(table: ConfigTable, schema: Schema) -> Structured:
    """Return a copy of a mapping that is held to a schema from now on."""
    structured = Structured(schema, table.place)
    structured.update(table)
    structured.places = table.places.copy()
    structured.is_open = table.is_open
    return structured


def type_of(table: ConfigTable, key: str | int) -> FieldType:
    if not isinstance(table, Structured):
        return ANY_TYPE
    return table.schema.fields.get(str(key)) or table.schema.other_keys or ANY_TYPE


def is_dataclass_node(value: ConfigValue) -> TypeGuard[Structured]:
    return isinstance(value, Structured) and value.schema.other_keys is None


def is_missing(value: ConfigValue) -> bool:
    return isinstance(value, str) and value == MISSING


def converted(value: ConfigValue, wanted: FieldType) -> ConfigValue:
    """Return a value as a field of that type holds it. Raises ValueError if the field refuses it."""
    if wanted.kind == "any" or isinstance(value, UnknownValue) or is_missing(value) or is_interpolated(value):
        return value
    if value is None:
        if not wanted.is_optional:
            raise ValueError(value)
        return None
    if wanted.kind == "list" and isinstance(value, list):
        return value
    if wanted.kind == "mapping" and isinstance(value, ConfigTable):
        return value
    if wanted.kind in ("list", "mapping") or isinstance(value, ConfigTable | list):
        raise ValueError(value)
    return _converted_scalar(value, wanted.kind)


def _converted_scalar(value: ConfigValue, kind: Kind) -> ConfigValue:
    if kind == "str":
        return value if isinstance(value, str) else str(value)
    if kind == "bool" and isinstance(value, str) and value.lower() in _TRUTHS:
        return _TRUTHS[value.lower()]
    if kind == "bool" and isinstance(value, str | int):
        return int(value) != 0
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError(value)
    if kind == "float":
        return float(value)
    if isinstance(value, float):
        raise ValueError(value)
    return int(value)


def without_schemas(value: ConfigValue) -> ConfigValue:
    """Return the same tree of plain tables, which is what the rest of the indexer reads."""
    if isinstance(value, list):
        return [without_schemas(item) for item in value]
    return table_without_schemas(value) if isinstance(value, ConfigTable) else value


def table_without_schemas(table: ConfigTable) -> ConfigTable:
    plain = ConfigTable.copy(table)
    for key, item in table.items():
        plain[key] = without_schemas(item)
    return plain
