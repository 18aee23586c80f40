"""What `describe` tells of a class, function or config, with what it inherits joined in."""

from indexer.lock import members
from indexer.lock.index import Index
from indexer.lock.records import Field, Method, ParameterRecord
from indexer.plumbing.codec import ABSENT, Json
from indexer.plumbing.docstrings import parameter_docs
from indexer.query import parameters
from indexer.query.signatures import signature

Answer = dict[str, Json]
"""One object of a command's JSON. docs/reference/commands.md lists the keys."""


def definition(index: Index, target: str) -> Answer:
    """Return the description of a class or function, or nothing if the index has none of that name."""
    if target in index.functions:
        return function(index.functions[target].definition)
    cls = index.classes.get(target)
    if cls is None:
        return {}
    return {
        "doc": cls.doc,
        "bases": list(cls.bases),
        "mro": index.mro(target),
        "unread_bases": [name for name in index.mro(target) if name not in index.classes],
        "methods": methods(index, target),
        "properties": _properties(index, target),
        "class_variables": _class_variables(index, target),
        **_constructor(index, target),
    }


def function(record: Method) -> Answer:
    docs = parameter_docs(record.doc)
    return {
        "doc": record.doc,
        "signature": signature(record),
        "parameters": [_parameter(parameter, docs.get(parameter.name)) for parameter in record.parameters],
        "returns": record.returns,
    }


def methods(index: Index, target: str) -> list[Answer]:
    """Return a class's methods, own and inherited, without its properties."""
    rows = []
    for method, owner in members.methods(index, target).values():
        if method.binding != "property":
            row = {"name": method.name, "signature": signature(method), "binding": method.binding, "doc": method.doc}
            rows.append(row | {"defined_in": owner})
    return rows


def _properties(index: Index, target: str) -> list[Answer]:
    rows = []
    for method, owner in members.methods(index, target).values():
        if method.binding == "property":
            rows.append({"name": method.name, "type": method.returns, "doc": method.doc, "defined_in": owner})
    return rows


def _class_variables(index: Index, target: str) -> list[Answer]:
    rows = []
    for variable, owner in members.variables(index, target).values():
        row: Answer = {"name": variable.name, "type": variable.type, "source": variable.source, "doc": variable.doc}
        row["defined_in"] = owner
        if variable.value is not ABSENT:
            row["value"] = variable.value
        rows.append(row)
    return rows


def _parameter(parameter: ParameterRecord, doc: str | None) -> Answer:
    return {
        "name": parameter.name,
        "default": parameter.default,
        "annotation": parameter.annotation,
        "kind": parameter.kind,
        "doc": doc,
    }


def _constructor(index: Index, target: str) -> Answer:
    """Return a class's `__init__`, own or inherited, as a caller sees it."""
    if "__init__" not in members.methods(index, target):
        return {}

    def with_doc(parameter: ParameterRecord, owner: str) -> Answer:
        return _parameter(parameter, parameters.doc_of(index, target, parameter.name, owner, parameter.default))

    own = parameters.own(index, target)
    inherited = parameters.inherited(index, target)
    return {
        "signature": signature(Method("__init__", tuple(parameter for parameter, _ in own))),
        "parameters": [with_doc(parameter, owner) for parameter, owner in own],
        "inherited_parameters": [with_doc(parameter, owner) | {"defined_in": owner} for parameter, owner in inherited],
    }


def config(index: Index, target: str | None, linked: str | None) -> Answer:
    """Return the description of the config that is `linked` to a target, or else of the target if it is a config."""
    if linked is None and target and members.style(index, target):
        linked = target
    if not linked:
        return {}
    return {"config": linked, "config_mro": index.mro(linked), "fields": fields(index, linked)}


def fields(index: Index, target: str) -> list[Answer]:
    """Return a config's fields, own and inherited, in the order that they have at run time."""
    return [_field(index, target, field, owner) for field, owner in members.fields(index, target).values()]


def _field(index: Index, target: str, field: Field, owner: str) -> Answer:
    row: Answer = {"name": field.name, "type": field.type, "required": field.required}
    if field.default is not ABSENT:
        row["default"] = field.default
    row |= {
        "default_source": field.default_source,
        "deprecated": field.deprecated,
        "aliases": [alias for alias in field.aliases if alias != "*"],
        "choices": members.choices(field.shape),
        "bounds": members.bounds(field.shape),
        "doc": field.doc or parameters.doc_of(index, target, field.name, owner),
        "defined_in": owner,
    }
    nested_configs = members.configs_in(field.shape)
    if nested_configs:
        row["configs"] = list(dict.fromkeys(nested_configs))
    return row
