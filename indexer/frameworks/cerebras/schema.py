"""Writes config classes and layouts as JSON Schema 2020-12, as lenient as the validation itself."""

import functools
import re
from dataclasses import replace

from indexer.frameworks.cerebras import scalars, sections
from indexer.frameworks.cerebras.params import (
    handled_elsewhere,
    is_enforced,
    layouts_of,
    model_route,
    model_section,
    registered,
)
from indexer.frameworks.cerebras.sections import Section
from indexer.lock import records as r
from indexer.lock.index import Index
from indexer.lock.records import PROCESSOR
from indexer.plumbing.codec import ABSENT, Json
from indexer.plumbing.errors import ZooIndexError

Schema = dict[str, Json]

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_TYPES = {
    "none": "null",
    "bool": "boolean",
    "int": "integer",
    "float": "number",
    "str": "string",
    "list": "array",
    "dict": "object",
}
_AS_TEXT = {
    "int": r"^\s*[-+]?[0-9_]+(\.0*)?\s*$",
    "float": r"^([-+0-9_.eE\s]+|[-+_\s]*[iInN][iInNfFaAtTyY_\s]+)$",
}
_BOUNDS = {"gt": "exclusiveMinimum", "ge": "minimum", "lt": "exclusiveMaximum", "le": "maximum"}
_BOOLEAN_WORDS = "|".join(
    "".join(f"[{letter}{letter.upper()}]" for letter in word) for word in (*scalars.TRUE_WORDS, *scalars.FALSE_WORDS)
)
_BOOLEAN: Schema = {
    "type": ["boolean", "string", "integer"],
    "pattern": f"^({_BOOLEAN_WORDS})$",
    "minimum": 0,
    "maximum": 1,
}


def config_schema(index: Index, target: str) -> Schema:
    writer = _Writer(index)
    return writer.finish(writer.section(sections.from_config(index, target)))


def params_schema(index: Index) -> Schema:
    if not (layouts := layouts_of(index)):
        raise ZooIndexError("this index has no layout of params files; name a config to get the schema of that")
    writer = _Writer(index, shares_fields=True)
    schema: Schema = {"required": [layouts[0].key]}
    listed: Schema = {"not": {}}
    for layout in reversed(layouts):
        one_run = writer.define(f"{layout.key}-run", writer.run(layout))
        starts = {"minItems": 1, "prefixItems": [{"required": [layout.key]}]}
        listed = {"if": starts, "then": {"items": one_run}, "else": listed}
        several = {"properties": {layout.key: {"type": "array"}}}
        either = {"if": several, "then": {"properties": {layout.key: {"items": one_run}}}, "else": one_run}
        schema = {"if": {"required": [layout.key]}, "then": either, "else": schema}
    either = {"if": {"type": "array"}, "then": listed, "else": schema}
    return writer.finish({"title": "Params file", "type": ["object", "array"], **either})


def _nested(keys: list[str], schema: Schema) -> Schema:
    for key in reversed(keys):
        schema = {"type": "object", "required": [key], "properties": {key: schema}}
    return schema


def _when(keys: tuple[str, ...], name: str) -> Schema:
    return {"anyOf": [_nested([key], {"const": name}) for key in keys]}


def _prefix(shape: r.Shape) -> str:
    return f"{shape.kind}-older" if shape.fields else shape.kind


def _label(target: str, within: str) -> str:
    return target if within in ("", target) else f"{target}-in-{within}"


class _Writer:
    def __init__(self, index: Index, *, shares_fields: bool = False) -> None:
        self._index, self._shares_fields = index, shares_fields
        self._shared: dict[str, Schema] = {}
        self._definitions: Schema = {}
        self._pending: list[tuple[str, str]] = []

    def finish(self, schema: Schema) -> Schema:
        for target, within in self._pending:  # which grows meanwhile
            self.define(_label(target, within), self.section(sections.from_config(self._index, target, within)))
        return {"$schema": _DIALECT, **schema, **({"$defs": self._definitions} if self._definitions else {})}

    def define(self, name: str, schema: Schema | None = None) -> Schema:
        name = re.sub(r"[^A-Za-z0-9_.-]", lambda match: f"-{ord(match.group()):x}-", name)
        if schema is not None:
            self._definitions[name] = schema
        return {"$ref": f"#/$defs/{name}"}

    def _names(self, kind: str) -> list[str]:
        return sorted({entry.name for entry in self._index.registrations if entry.kind == kind})

    def run(self, layout: r.Layout) -> Schema:
        """One run, with the rule that each model takes only its own data processors."""
        keys, model_shape = model_route(layout.shape) or ([], r.Shape())
        rules = []
        for name in self._names("model"):
            model = registered(self._index, "model", name)
            if model and model.pinned is not None and (limit := self._limited(layout.shape, model)):
                rules.append({"if": _nested(keys, _when(model_shape.values, name)), "then": limit})
        return self.shape(layout.shape) | ({"allOf": rules} if rules else {})

    def _processors(self, shape: r.Shape, model: r.Registration) -> Schema:
        allowed = list(model.references.get(PROCESSOR, ()))
        if len(allowed) != 1:
            return {"properties": {key: {"enum": allowed} for key in shape.values}}
        # A model's only processor is taken whatever the section calls it, unless that is another one's name.
        others = {"not": {"enum": [name for name in self._names(PROCESSOR) if name not in allowed]}}
        only = next(iter(self._index.referenced(model, PROCESSOR, allowed[0])), None)
        is_described = only is not None and only.config in self._index.classes
        config = self.define(f"{_prefix(shape)}.{allowed[0]}") if is_described else {}
        return {"if": {"type": "object"}, "then": {"properties": dict.fromkeys(shape.values, others), **config}}

    def _limited(self, shape: r.Shape, model: r.Registration) -> Schema:
        if shape.kind == "processor":
            return self._processors(shape, model)
        if shape.kind in ("union", "many"):
            inner = self._limited(shape.of[0], model)
            return inner | {"items": inner} if inner and shape.kind == "many" else inner
        found = {
            it.name: inner for it in shape.fields if shape.kind == "keys" and (inner := self._limited(it.shape, model))
        }
        return {"properties": found} if found else {}

    def _dispatch(self, shape: r.Shape, prefix: str) -> Schema:
        """A section whose config is chosen by the name that it gives."""
        kind = "model" if shape.kind == "model" else PROCESSOR
        entries = [entry for name in self._names(kind) if (entry := registered(self._index, kind, name))]
        is_closed = self._index.has_table
        names = {"enum" if is_closed and kind == "model" else "examples": [entry.name for entry in entries]}
        rules = []
        for entry in entries:
            if entry.config in self._index.classes and (
                is_closed or kind == "model" or is_enforced(self._index, entry)
            ):
                schema = self._registered(entry, shape)
                rules.append(
                    {"if": _when(shape.values, entry.name), "then": self.define(f"{prefix}.{entry.name}", schema)}
                )
        return {
            "type": "object",
            "properties": dict.fromkeys(shape.values, names),
            **({"allOf": rules} if rules else {}),
        }

    def _registered(self, entry: r.Registration, shape: r.Shape) -> Schema:
        section_of = functools.partial(sections.from_config, self._index)
        if entry.kind == "model":
            section = model_section(self._index, entry.config or "", section_of)
            if not is_enforced(self._index, entry):  # the file's place may choose another model than its name does
                section = replace(section, rewritten_unless=("",))
            return self.section(section, handled_elsewhere(self._index, entry, shape))
        return self.section(section_of(entry.config or ""), handled_elsewhere(self._index, None, shape))

    def section(self, section: Section, known: tuple[str, ...] = ()) -> Schema:
        """`known` are keys that are dealt with before the section's config sees them."""
        properties: Schema = {key: {} for key in (*known, *section.keys)}
        required, conditions = [], []
        for name, field in section.fields.items():
            keys, own = section.spellings[name], self._field(field)
            properties[keys[0]] = own
            for number in range(1, len(keys)):  # a later spelling counts only without the earlier ones
                earlier = [{"required": [key]} for key in keys[:number]]
                conditions.append({"if": {"anyOf": earlier}, "else": {"properties": {keys[number]: own}}})
                properties[keys[number]] = properties[keys[number]] or _notes(field)
            if field.required and set(known).isdisjoint(keys):
                if len(keys) == 1:
                    required.append(keys[0])
                else:
                    conditions.append({"anyOf": [{"required": [key]} for key in keys]})
        rules: Schema = {"additionalProperties": False} if section.extra == "forbid" else {}
        if required:
            rules["required"] = list(dict.fromkeys(required))
        if conditions:
            rules["allOf"] = conditions
        schema: Schema = {
            "title": section.title,
            "description": section.doc,
            "type": None if section.takes_anything else "object",
        }
        schema = {key: value for key, value in schema.items() if value} | {"properties": properties}
        if not section.rewritten_unless:
            return schema | rules
        # Its code may rewrite the input, so the rules hold only where a key shows that it will not.
        enforced = {
            "if": {"required": sorted(set(section.rewritten_unless))},
            "then": {"properties": properties, **rules},
        }
        hints = {
            key: {name: it[name] for name in ("description", "default") if name in it} for key, it in properties.items()
        }
        return schema | {"properties": hints} | ({} if "" in section.rewritten_unless else enforced)

    def _field(self, field: r.Field) -> Schema:
        schema = self.shape(field.shape) | _notes(field)
        if not (self._shares_fields and field.doc):
            return schema
        # Most fields are inherited by many configs, and an editor has to load the whole file.
        if (text := repr(schema)) not in self._shared:
            self._shared[text] = self.define(f"{field.name}.{len(self._shared)}", schema)
        return self._shared[text]

    def shape(self, shape: r.Shape) -> Schema:
        schema = self._unrewritten(shape)
        if "any" in shape.rewrites:
            return {"anyOf": [schema, {}]} if schema else {}
        others = sorted({_TYPES[kind] for kind in shape.rewrites if kind in _TYPES})
        return {"anyOf": [schema, {"type": others}]} if others and schema else schema

    def _unrewritten(self, shape: r.Shape) -> Schema:
        match shape.kind:
            case "config":
                config = shape.name, sections.options_owner(self._index, shape.name, shape.within)
                if config not in self._pending:
                    self._pending.append(config)
                return self.define(_label(*config))
            case "union":
                options = [
                    replace(it, bounds=it.bounds | shape.bounds) for it in shape.of if it.kind != "code" or it.rewrites
                ]
                return {"anyOf": [self.shape(option) for option in options]} if options else {}
            case "literal":
                return _choices(shape)
            case "many":
                return {
                    "if": {"type": "array"},
                    "then": {"items": self.shape(shape.of[0])},
                    "else": self.shape(shape.of[0]),
                }
            case "keys":
                only = shape.fields[0].shape if shape.name and len(shape.fields) == 1 else r.Shape()
                schema = self.section(sections.from_signature(shape))
                return {"anyOf": [schema, self.shape(only)]} if only.kind == "config" else schema
            case "named" if shape.fields and not shape.values:
                classes = {}
                for field in shape.fields:
                    namesakes = [self.shape(it.shape) for it in shape.fields if it.name.lower() == field.name.lower()]
                    classes[field.name] = {"anyOf": [*namesakes, {"type": "null"}]}
                return {"type": "object", "minProperties": 1, "maxProperties": 1, "properties": classes}
            case "model" | "processor":
                name = _prefix(shape)
                return self.define(name, None if name in self._definitions else self._dispatch(shape, name))
            case "list" | "set" | "tuple" | "dict":
                return self._collection(shape)
        return self._scalar(shape) if shape.kind in _TYPES else {}

    def _collection(self, shape: r.Shape) -> Schema:
        parts = [self.shape(part) for part in shape.of]
        if shape.kind == "dict":
            return {"type": "object"} | ({"additionalProperties": parts[1]} if len(parts) == 2 else {})
        if shape.kind == "tuple" and parts:
            return {"type": "array", "prefixItems": parts, "minItems": len(parts), "maxItems": len(parts)}
        lengths = {} if shape.kind == "set" else _lengths(shape, "Items")
        return {"type": "array"} | lengths | ({"items": parts[0]} if parts else {})

    def _scalar(self, shape: r.Shape) -> Schema:
        schema: Schema = {"type": _TYPES[shape.kind]} | (_lengths(shape, "Length") if shape.kind == "str" else {})
        if shape.kind in _AS_TEXT:
            schema |= {_BOUNDS[name]: limit for name, limit in shape.bounds.items() if name in _BOUNDS}
        if shape.strict or shape.kind in ("none", "str"):
            return schema
        if shape.kind == "bool":
            return _BOOLEAN
        return schema | {"type": [schema["type"], "string", "boolean"], "pattern": _AS_TEXT[shape.kind]}


def _notes(field: r.Field) -> Schema:
    notes = {"description": field.doc or ABSENT, "default": field.default, "deprecated": field.deprecated or ABSENT}
    return {key: value for key, value in notes.items() if value is not ABSENT}


def _choices(shape: r.Shape) -> Schema:
    """To Python, though not to JSON, true is 1. An enum also takes its numbers as text."""
    numbers = [value for value in shape.values if isinstance(value, int | float)]
    twins = [int(value) if isinstance(value, bool) else bool(value) for value in numbers if value in (0, 1)]
    options: list[Schema] = [{"enum": list(shape.values)}]
    options += [{"const": twin} for twin in twins]
    if shape.name and numbers:
        options.append({"type": "string", "pattern": _AS_TEXT["float"]})
    if shape.name and any(isinstance(value, bool) for value in numbers):
        options.append(_BOOLEAN)
    return options[0] if len(options) == 1 else {"anyOf": options}


def _lengths(shape: r.Shape, unit: str) -> Schema:
    return {f"{end}{unit}": shape.bounds[f"{end}_length"] for end in ("min", "max") if f"{end}_length" in shape.bounds}
