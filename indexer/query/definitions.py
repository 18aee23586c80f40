"""What `describe` tells of a class, function or config, with what it inherits joined in."""

from indexer.lock import members
from indexer.lock.index import Index
from indexer.lock.records import Method, ParameterRecord
from indexer.plumbing.codec import ABSENT, Json
from indexer.query import parameters
from indexer.query.docstrings import parameter_docs
from indexer.query.signatures import signature

Answer = dict[str, Json]


def definition(index: Index, target: str) -> Answer:
    """Nothing, if the index has no such class or function."""
    if target in index.functions:
        return function(index.functions[target].definition)
    if (cls := index.classes.get(target)) is None:
        return {}
    answer = {
        "doc": cls.doc,
        "bases": list(cls.bases),
        "mro": index.mro(target),
        "unread_bases": [name for name in index.mro(target) if name not in index.classes],
        "methods": methods(index, target),
        "properties": [
            {"name": it.name, "type": it.returns, "doc": it.doc, "defined_in": owner}
            for it, owner in members.methods(index, target).values()
            if it.binding == "property"
        ],
        "class_variables": [
            {"name": it.name, "type": it.type, "source": it.source, "doc": it.doc, "defined_in": owner}
            | ({} if it.value is ABSENT else {"value": it.value})
            for it, owner in members.variables(index, target).values()
        ],
    }
    return answer | _constructor(index, target)


def methods(index: Index, target: str) -> list[Answer]:
    return [
        {"name": it.name, "signature": signature(it), "binding": it.binding, "doc": it.doc, "defined_in": owner}
        for it, owner in members.methods(index, target).values()
        if it.binding != "property"
    ]


def function(record: Method) -> Answer:
    docs = parameter_docs(record.doc)
    rows = [_parameter(it, docs.get(it.name)) for it in record.parameters]
    return {"doc": record.doc, "signature": signature(record), "parameters": rows, "returns": record.returns}


def _parameter(parameter: ParameterRecord, doc: str | None) -> Answer:
    return {key: getattr(parameter, key) for key in ("name", "default", "annotation", "kind")} | {"doc": doc}


def _constructor(index: Index, target: str) -> Answer:
    """A class's `__init__`, own or inherited, as a caller sees it."""
    if "__init__" not in members.methods(index, target):
        return {}

    def described(parameter: ParameterRecord, owner: str) -> Answer:
        return _parameter(parameter, parameters.doc_of(index, target, parameter.name, owner, parameter.default))

    own = parameters.own(index, target)
    return {
        "signature": signature(Method("__init__", tuple(parameter for parameter, _ in own))),
        "parameters": [described(it, owner) for it, owner in own],
        "inherited_parameters": [
            described(it, owner) | {"defined_in": owner} for it, owner in parameters.inherited(index, target)
        ],
    }


def config(index: Index, target: str | None, linked: str | None) -> Answer:
    """The config that is `linked` to a target, or else the target itself if it is one."""
    if linked is None and target and members.style(index, target):
        linked = target
    return {"config": linked, "config_mro": index.mro(linked), "fields": fields(index, linked)} if linked else {}


def fields(index: Index, target: str) -> list[Answer]:
    rows = []
    for field, owner in members.fields(index, target).values():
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
        if nested := members.configs_in(field.shape):
            row["configs"] = list(dict.fromkeys(nested))
        rows.append(row)
    return rows
