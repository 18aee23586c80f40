"""Writes the JSON Schema 2020-12 of a config class or of a whole params file, as lenient as the validation itself."""

import functools
from dataclasses import replace

from indexer.frameworks.cerebras import sections
from indexer.frameworks.cerebras.layout import (
    handled_elsewhere,
    is_enforced,
    layouts_of,
    model_route,
    model_section,
    registered,
)
from indexer.frameworks.cerebras.schema_configs import ConfigSchemaWriter, reference
from indexer.frameworks.cerebras.schema_values import Schema
from indexer.lock.index import Index
from indexer.lock.records import PROCESSOR, Layout, Registration, Shape
from indexer.plumbing.errors import ZooIndexError


def config_schema(index: Index, target: str) -> Schema:
    """Return the schema of one config class."""
    writer = ConfigSchemaWriter(index)
    return writer.finish(writer.section(sections.from_config(index, target)))


def params_schema(index: Index) -> Schema:
    """Return the schema of a params file, in any of the zoo's layouts, with one run or a list of them."""
    layouts = layouts_of(index)
    if not layouts:
        raise ZooIndexError("this index has no layout of params files; name a config to get the schema of that")
    writer = _LayoutSchemaWriter(index, shares_fields=True)
    # Each layout wraps the schemas so far in an `else`, so the first layout must come last.
    as_mapping: Schema = {"required": [layouts[0].key]}
    as_list: Schema = {"not": {}}
    for layout in reversed(layouts):
        one_run = writer.define(f"{layout.key}-run", writer.run(layout))
        has_key = {"required": [layout.key]}
        as_list = {"if": {"minItems": 1, "prefixItems": [has_key]}, "then": {"items": one_run}, "else": as_list}
        one_run_or_several = {
            "if": {"properties": {layout.key: {"type": "array"}}},
            "then": {"properties": {layout.key: {"items": one_run}}},
            "else": one_run,
        }
        as_mapping = {"if": has_key, "then": one_run_or_several, "else": as_mapping}
    return writer.finish(
        {
            "title": "Params file",
            "type": ["object", "array"],
            "if": {"type": "array"},
            "then": as_list,
            "else": as_mapping,
        }
    )


class _LayoutSchemaWriter(ConfigSchemaWriter):
    """Adds the shapes that only a layout has. `params.py` checks the same ones."""

    def run(self, layout: Layout) -> Schema:
        """Return the schema of one run, with the rule that each model takes only its own data processors."""
        keys, model_shape = model_route(layout)
        rules = []
        for model in self._in_force("model"):
            if model.pinned is None:
                continue
            restriction = self._restriction_to_processors(layout.shape, model)
            if restriction:
                is_for_model = _under_keys(keys, _names(model_shape, model.name))
                rules.append({"if": is_for_model, "then": restriction})
        return _with_rules(self.shape(layout.shape), rules)

    def declared_shape(self, shape: Shape) -> Schema:
        match shape.kind:
            case "many":
                item = shape.of[0]
                return {"if": {"type": "array"}, "then": {"items": self.shape(item)}, "else": self.shape(item)}
            case "keys":
                return self._constructor_keys(shape)
            case "named" if shape.fields and not shape.values:
                return self._class_with_arguments(shape)
            case "model" | "processor":
                label = _section_label(shape)
                if label in self.definitions:
                    return reference(label)
                return self.define(label, self._section_chosen_by_name(shape))
        return super().declared_shape(shape)

    def _in_force(self, kind: str) -> list[Registration]:
        """Return the registration that a run gets for each name of a kind, in the order of the names."""
        names = {registration.name for registration in self.index.registrations if registration.kind == kind}
        found = [registered(self.index, kind, name) for name in sorted(names)]
        return [registration for registration in found if registration]

    def _constructor_keys(self, shape: Shape) -> Schema:
        schema = self.section(sections.from_signature(shape))
        if shape.name and len(shape.fields) == 1 and shape.fields[0].shape.kind == "config":
            # A constructor whose one parameter is a config also takes that config's keys directly.
            return {"anyOf": [schema, self.shape(shape.fields[0].shape)]}
        return schema

    def _class_with_arguments(self, shape: Shape) -> Schema:
        classes = {}
        for field in shape.fields:
            namesakes = [other for other in shape.fields if other.name.lower() == field.name.lower()]
            options = [self.shape(namesake.shape) for namesake in namesakes]
            classes[field.name] = {"anyOf": [*options, {"type": "null"}]}
        return {"type": "object", "minProperties": 1, "maxProperties": 1, "properties": classes}

    def _section_chosen_by_name(self, shape: Shape) -> Schema:
        """Return the schema of a model's or a data section, whose config depends on the name that it gives."""
        is_model = shape.kind == "model"
        registrations = self._in_force("model" if is_model else PROCESSOR)
        rules = []
        for registration in registrations:
            is_refused_if_wrong = self.index.has_table or is_model or is_enforced(self.index, registration)
            if registration.config in self.index.classes and is_refused_if_wrong:
                schema = self._registered_section(registration, shape)
                config = self.define(f"{_section_label(shape)}.{registration.name}", schema)
                rules.append({"if": _names(shape, registration.name), "then": config})
        keyword = "enum" if is_model and self.index.has_table else "examples"
        names = {keyword: [registration.name for registration in registrations]}
        return _with_rules({"type": "object", "properties": dict.fromkeys(shape.values, names)}, rules)

    def _registered_section(self, registration: Registration, shape: Shape) -> Schema:
        section_of = functools.partial(sections.from_config, self.index)
        config = registration.config or ""
        if registration.kind != "model":
            return self.section(section_of(config), handled_elsewhere(self.index, None, shape))
        section = model_section(self.index, config, section_of)
        if not is_enforced(self.index, registration):  # the file's place may choose another model than its name does
            section = replace(section, rewritten_unless=("",))
        return self.section(section, handled_elsewhere(self.index, registration, shape))

    def _restriction_to_processors(self, shape: Shape, model: Registration) -> Schema:
        """Return the rules that hold each data section within a shape to the processors that a model lists."""
        if shape.kind == "processor":
            return self._data_section_of(model, shape)
        if shape.kind in ("union", "many"):
            restriction = self._restriction_to_processors(shape.of[0], model)
            if restriction and shape.kind == "many":
                return restriction | {"items": restriction}
            return restriction
        properties = {}
        if shape.kind == "keys":
            for field in shape.fields:
                restriction = self._restriction_to_processors(field.shape, model)
                if restriction:
                    properties[field.name] = restriction
        if not properties:
            return {}
        return {"properties": properties}

    def _data_section_of(self, model: Registration, shape: Shape) -> Schema:
        allowed = list(model.references.get(PROCESSOR, ()))
        if len(allowed) != 1:
            return {"properties": {key: {"enum": allowed} for key in shape.values}}
        # A model's only processor is taken whatever the section calls it, unless that is another one's name.
        (only_name,) = allowed
        other_names = [processor.name for processor in self._in_force(PROCESSOR) if processor.name != only_name]
        schema: Schema = {"properties": {key: {"not": {"enum": other_names}} for key in shape.values}}
        processors = self.index.referenced(model, PROCESSOR, only_name)
        if processors and processors[0].config in self.index.classes:
            schema |= reference(f"{_section_label(shape)}.{only_name}")
        return {"if": {"type": "object"}, "then": schema}


def _section_label(shape: Shape) -> str:
    """Return the name of a model's or a data section under `$defs`. That of the older layout has keys of its own."""
    if shape.fields:
        return f"{shape.kind}-older"
    return shape.kind


def _with_rules(schema: Schema, rules: list[Schema]) -> Schema:
    if rules:
        return schema | {"allOf": rules}
    return schema


def _under_keys(keys: list[str], schema: Schema) -> Schema:
    """Return the schema of a mapping in which these keys lead, one inside the other, to a value that fits `schema`."""
    for key in reversed(keys):
        schema = {"type": "object", "required": [key], "properties": {key: schema}}
    return schema


def _names(section: Shape, name: str) -> Schema:
    """Return the schema of a section that gives this name, under any of its keys for names."""
    return {"anyOf": [_under_keys([key], {"const": name}) for key in section.values]}
