"""Writes config classes, and the shapes of their fields, as JSON Schema."""

import re
from dataclasses import replace

from indexer.frameworks.cerebras import sections
from indexer.frameworks.cerebras.schema_values import JSON_TYPES, Schema, choices_schema, length_rules, scalar_schema
from indexer.frameworks.cerebras.sections import Section
from indexer.lock.index import Index
from indexer.lock.records import Field, Shape
from indexer.plumbing.codec import ABSENT

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


class ConfigSchemaWriter:
    """Writes one schema document. Each config class that it meets becomes one entry of `$defs`."""

    def __init__(self, index: Index, *, shares_fields: bool = False) -> None:
        """With `shares_fields`, a documented field that many configs inherit is written once, under `$defs`."""
        self.index = index
        self.definitions: Schema = {}
        self._shares_fields = shares_fields
        self._shared_fields: dict[str, Schema] = {}
        self._configs_met: list[tuple[str, str]] = []

    def finish(self, schema: Schema) -> Schema:
        """Return the whole document, with the definitions of all that `schema` refers to."""
        for target, within in self._configs_met:  # the list grows as these lead to further configs
            section = sections.from_config(self.index, target, within)
            self.define(_config_label(target, within), self.section(section))
        document = {"$schema": _DIALECT, **schema}
        if self.definitions:
            document["$defs"] = self.definitions
        return document

    def define(self, name: str, schema: Schema) -> Schema:
        """Put a schema under `$defs`, and return a reference to it."""
        self.definitions[_safe_name(name)] = schema
        return reference(name)

    # Sections

    def section(self, section: Section, handled: tuple[str, ...] = ()) -> Schema:
        """Return the schema of a mapping. The zoo deals with the `handled` keys before the config sees them."""
        properties: Schema = {key: {} for key in (*handled, *section.keys)}
        rules = self._add_fields(section, handled, properties)
        schema: Schema = {}
        if section.title:
            schema["title"] = section.title
        if section.doc:
            schema["description"] = section.doc
        if not section.takes_anything:
            schema["type"] = "object"
        if not section.rewritten_unless:
            return schema | {"properties": properties} | rules
        # The config's code may rewrite the input, so the rules hold only where a key shows that it will not.
        schema["properties"] = {key: _only_hints(field_schema) for key, field_schema in properties.items()}
        if "" not in section.rewritten_unless:  # "" stands for a validator that no key stops
            schema["if"] = {"required": sorted(set(section.rewritten_unless))}
            schema["then"] = {"properties": properties, **rules}
        return schema

    def _add_fields(self, section: Section, handled: tuple[str, ...], properties: Schema) -> Schema:
        """Fill in `properties`, and return the rules on which keys must and may be there."""
        required = []
        conditions = []
        for name, field in section.fields.items():
            keys = section.spellings[name]
            field_schema = self._field(field)
            properties[keys[0]] = field_schema
            for position in range(1, len(keys)):
                # A later spelling counts only where none of the earlier ones is given.
                key = keys[position]
                conditions.append({"if": _has_any_key(keys[:position]), "else": {"properties": {key: field_schema}}})
                properties[key] = properties[key] or _annotations(field)
            if field.required and set(handled).isdisjoint(keys):
                if len(keys) == 1:
                    required.append(keys[0])
                else:
                    conditions.append(_has_any_key(keys))
        rules: Schema = {}
        if section.extra == "forbid":
            rules["additionalProperties"] = False
        if required:
            rules["required"] = list(dict.fromkeys(required))
        if conditions:
            rules["allOf"] = conditions
        return rules

    def _field(self, field: Field) -> Schema:
        schema = self.shape(field.shape) | _annotations(field)
        if not (self._shares_fields and field.doc):
            return schema
        # Most fields are inherited by many configs, and an editor has to load the whole file.
        text = repr(schema)
        if text not in self._shared_fields:
            self._shared_fields[text] = self.define(f"{field.name}.{len(self._shared_fields)}", schema)
        return self._shared_fields[text]

    # Shapes

    def shape(self, shape: Shape) -> Schema:
        """Return the schema of a type, with the kinds of input that the config's code converts to it."""
        schema = self.declared_shape(shape)
        if not schema:
            return schema
        if "any" in shape.rewrites:
            return {"anyOf": [schema, {}]}  # accepts anything, and still lets an editor complete
        other_types = sorted({JSON_TYPES[kind] for kind in shape.rewrites if kind in JSON_TYPES})
        if other_types:
            return {"anyOf": [schema, {"type": other_types}]}
        return schema

    def declared_shape(self, shape: Shape) -> Schema:
        """Return the schema of a type as it is declared."""
        match shape.kind:
            case "config":
                return self._config(shape)
            case "union":
                return self._union(shape)
            case "literal":
                return choices_schema(shape)
            case "list" | "set" | "tuple" | "dict":
                return self._collection(shape)
        if shape.kind in JSON_TYPES:
            return scalar_schema(shape)
        return {}

    def _config(self, shape: Shape) -> Schema:
        owner = sections.options_owner(self.index, shape.name, shape.within)
        if (shape.name, owner) not in self._configs_met:
            self._configs_met.append((shape.name, owner))
        return reference(_config_label(shape.name, owner))

    def _union(self, shape: Shape) -> Schema:
        options = []
        for option in shape.of:
            if option.kind != "code" or option.rewrites:  # YAML cannot write a function
                options.append(self.shape(replace(option, bounds=option.bounds | shape.bounds)))
        if not options:
            return {}
        return {"anyOf": options}

    def _collection(self, shape: Shape) -> Schema:
        parts = [self.shape(part) for part in shape.of]
        if shape.kind == "dict":
            if len(parts) == 2:
                return {"type": "object", "additionalProperties": parts[1]}
            return {"type": "object"}
        if shape.kind == "tuple" and parts:
            return {"type": "array", "prefixItems": parts, "minItems": len(parts), "maxItems": len(parts)}
        schema: Schema = {"type": "array"}
        if shape.kind != "set":  # a set drops its repeats before it is measured
            schema |= length_rules(shape, "Items")
        if parts:
            schema["items"] = parts[0]
        return schema


def reference(name: str) -> Schema:
    """Return a reference to an entry of `$defs`, which may be defined later."""
    return {"$ref": f"#/$defs/{_safe_name(name)}"}


def _safe_name(name: str) -> str:
    """Return a name without the characters that a reference would have to escape."""
    return re.sub(r"[^A-Za-z0-9_.-]", lambda match: f"-{ord(match.group()):x}-", name)


def _config_label(target: str, within: str) -> str:
    if within in ("", target):
        return target
    return f"{target}-in-{within}"


def _has_any_key(keys: tuple[str, ...]) -> Schema:
    return {"anyOf": [{"required": [key]} for key in keys]}


def _annotations(field: Field) -> Schema:
    """Return what an editor shows of a field. None of it refuses a value."""
    annotations: Schema = {}
    if field.doc:
        annotations["description"] = field.doc
    if field.default is not ABSENT:
        annotations["default"] = field.default
    if field.deprecated:
        annotations["deprecated"] = True
    return annotations


def _only_hints(schema: Schema) -> Schema:
    return {name: schema[name] for name in ("description", "default") if name in schema}
