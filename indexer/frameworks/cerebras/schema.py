"""Writes config classes and layouts as JSON Schema 2020-12, as lenient as the validation itself."""

import re
from dataclasses import replace

from indexer.configs import scalars, sections
from indexer.configs.sections import Section
from indexer.frameworks.cerebras.params import is_enforced, layouts_of, model_route, registered
from indexer.lock import members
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
    "float": r"^\s*[-+]?([0-9_]*\.?[0-9_]*([eE][-+]?[0-9]+)?|inf|nan)\s*$",
}
_BOUNDS = {"gt": "exclusiveMinimum", "ge": "minimum", "lt": "exclusiveMaximum", "le": "maximum"}
_BOOLEAN_WORDS = "|".join(
    form
    for word in (*scalars.TRUE_WORDS, *scalars.FALSE_WORDS)
    for form in dict.fromkeys((word, word.title(), word.upper()))
)


def config_schema(index: Index, target: str) -> Schema:
    writer = _Writer(index)
    return writer.finish(writer.section(sections.from_config(index, target)))


def params_schema(index: Index) -> Schema:
    if not (layouts := layouts_of(index)):
        raise ZooIndexError("this index has no layout of params files; name a config to get the schema of that")
    writer = _Writer(index, shares_fields=True)
    schema: Schema = {"required": [layouts[0].key]}
    for layout in reversed(layouts):
        one_run = writer.define(f"{layout.key}-run", writer.run(layout))
        several = {"properties": {layout.key: {"type": "array"}}}
        either = {"if": several, "then": {"properties": {layout.key: {"items": one_run}}}, "else": one_run}
        schema = {"if": {"required": [layout.key]}, "then": either, "else": schema}
    return writer.finish({"title": "Params file", "type": "object", **schema})


def _nested(keys: list[str], schema: Schema) -> Schema:
    for key in reversed(keys):
        schema = {"type": "object", "required": [key], "properties": {key: schema}}
    return schema


def _when(keys: tuple[str, ...], name: str) -> Schema:
    return {"anyOf": [_nested([key], {"const": name}) for key in keys]}


class _Writer:
    def __init__(self, index: Index, *, shares_fields: bool = False) -> None:
        self._index, self._shares_fields = index, shares_fields
        self._shared: dict[str, Schema] = {}
        self._definitions: Schema = {}
        self._pending: list[str] = []

    def finish(self, schema: Schema) -> Schema:
        for target in self._pending:  # which grows meanwhile
            self.define(target, self.section(sections.from_config(self._index, target)))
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
            if model and model.pinned is not None:
                allowed = list(model.references.get(PROCESSOR, ()))
                if limit := self._limited(layout.shape, allowed):
                    rules.append({"if": _nested(keys, _when(model_shape.values, name)), "then": limit})
        return self.shape(layout.shape) | ({"allOf": rules} if rules else {})

    def _limited(self, shape: r.Shape, allowed: list[str]) -> Schema:
        if shape.kind == "processor":
            return {"properties": {key: {"enum": allowed} for key in shape.values}}
        if shape.kind in ("union", "many"):
            inner = self._limited(shape.of[0], allowed)
            return inner | {"items": inner} if inner and shape.kind == "many" else inner
        found = {
            it.name: inner
            for it in shape.fields
            if shape.kind == "keys" and (inner := self._limited(it.shape, allowed))
        }
        return {"properties": found} if found else {}

    def _dispatch(self, shape: r.Shape, prefix: str) -> Schema:
        """A section whose config is chosen by the name that it gives."""
        kind = "model" if shape.kind == "model" else PROCESSOR
        moved = [field.name for field in shape.fields]
        entries = [entry for name in self._names(kind) if (entry := registered(self._index, kind, name))]
        is_closed = self._index.has_table
        names = (
            {"enum": [entry.name for entry in entries]}
            if is_closed
            else {"examples": [entry.name for entry in entries]}
        )
        rules = []
        for entry in entries:
            if entry.config in self._index.classes and (
                is_closed or kind == "model" or is_enforced(self._index, entry)
            ):
                section = sections.from_config(
                    self._index, members.section_config(self._index, entry.config or "", kind)
                )
                schema = self.section(section)
                schema["properties"] = {key: {} for key in (*shape.values, *moved)} | schema["properties"]
                schema["required"] = [key for key in schema.get("required", []) if key not in shape.values]
                rules.append(
                    {"if": _when(shape.values, entry.name), "then": self.define(f"{prefix}.{entry.name}", schema)}
                )
        return {
            "type": "object",
            "properties": dict.fromkeys(shape.values, names),
            **({"allOf": rules} if rules else {}),
        }

    def section(self, section: Section) -> Schema:
        properties = {key: self._field(section.fields[name]) for key, name in section.keys.items()}
        spellings = [
            [key for key, name in section.keys.items() if name == it.name]
            for it in section.fields.values()
            if it.required
        ]
        rules: Schema = {"additionalProperties": False} if section.extra == "forbid" else {}
        if required := [keys[0] for keys in spellings if len(keys) == 1]:
            rules["required"] = required
        if aliased := [{"anyOf": [{"required": [key]} for key in keys]} for keys in spellings if len(keys) > 1]:
            rules["allOf"] = aliased
        schema: Schema = {
            "title": section.title,
            "description": section.doc,
            "type": None if section.takes_anything else "object",
        }
        schema = {key: value for key, value in schema.items() if value} | {"properties": properties}
        if not section.rewritten_unless:
            return schema | rules
        # Its code may rewrite the input, so the rules hold only where a key shows that it will not.
        enforced = {"if": {"required": section.rewritten_unless}, "then": {"properties": properties, **rules}}
        hints = {
            key: {name: it[name] for name in ("description", "default") if name in it} for key, it in properties.items()
        }
        return schema | {"properties": hints} | ({} if section.takes_anything else enforced)

    def _field(self, field: r.Field) -> Schema:
        notes = {"description": field.doc or ABSENT, "default": field.default, "deprecated": field.deprecated or ABSENT}
        schema = self.shape(field.shape) | {key: value for key, value in notes.items() if value is not ABSENT}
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
                if shape.name not in self._pending:
                    self._pending.append(shape.name)
                return self.define(shape.name)
            case "union":
                options = [replace(it, bounds=it.bounds | shape.bounds) for it in shape.of if it.kind != "code"]
                return {"anyOf": [self.shape(option) for option in options]} if options else {}
            case "literal":
                return {"enum": list(shape.values)}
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
            case "named":
                classes = {it.name: {"anyOf": [self.shape(it.shape), {"type": "null"}]} for it in shape.fields}
                return {"type": "object", "minProperties": 1, "maxProperties": 1, "properties": classes}
            case "model" | "processor":
                name = shape.kind + "-older" * bool(shape.fields)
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
        return {"type": "array"} | _lengths(shape, "Items") | ({"items": parts[0]} if parts else {})

    def _scalar(self, shape: r.Shape) -> Schema:
        schema: Schema = {"type": _TYPES[shape.kind]} | (_lengths(shape, "Length") if shape.kind == "str" else {})
        if shape.kind in _AS_TEXT:
            schema |= {_BOUNDS[name]: limit for name, limit in shape.bounds.items() if name in _BOUNDS}
        if shape.strict or shape.kind in ("none", "str"):
            return schema
        if shape.kind == "bool":
            return {
                "type": ["boolean", "string", "integer"],
                "pattern": f"^({_BOOLEAN_WORDS})$",
                "minimum": 0,
                "maximum": 1,
            }
        return schema | {"type": [schema["type"], "string"], "pattern": _AS_TEXT[shape.kind]}


def _lengths(shape: r.Shape, unit: str) -> Schema:
    return {f"{end}{unit}": shape.bounds[f"{end}_length"] for end in ("min", "max") if f"{end}_length" in shape.bounds}
