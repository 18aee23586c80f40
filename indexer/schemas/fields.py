"""Reads one annotated attribute of a class as a field."""

from dataclasses import replace

from indexer.interpreter.machine import Machine
from indexer.interpreter.values import Class, External, Function, Generic, Instance, Value, dotted_name, to_json, truth
from indexer.lock import records as r
from indexer.plumbing.codec import ABSENT, Json
from indexer.schemas.shapes import Shaper, constrain, maker_of
from indexer.source import facts as f
from indexer.source.printer import show, show_optional

_NO_DEFAULT = (External("builtins...."), External("builtins.Ellipsis"), External("dataclasses.MISSING"))
_EMPTY: dict[str | None, Json] = {"builtins.list": [], "builtins.dict": {}, "builtins.tuple": [], "builtins.set": []}


def is_class_variable(m: Machine, annotation: Value) -> bool:
    return dotted_name(m.final(annotation)) in ("typing.ClassVar", "dataclasses.KW_ONLY")


def read_field(m: Machine, cls: Class, name: str, configs: list[Value]) -> r.Field:
    statement, annotation = cls.scope.annotated[name]
    annotation = m.final(annotation)
    shape = Shaper(m, cls.scope, configs).read(annotation)
    written = cls.scope.assigned.get(name)
    is_assigned = written is not None and name in cls.scope.names
    field = r.Field(
        name, show_optional(statement.annotation) or "", shape, True, assigned=is_assigned, doc=statement.doc
    )
    if isinstance(annotation, Generic) and dotted_name(annotation) == "typing.Annotated":
        for note in annotation.args[1:]:
            if maker_of(note) == "Field":
                field = _apply_field_call(m, field, note, None)
            field = replace(field, deprecated=True) if maker_of(note) == "deprecated" else field
    if written is None or written.value is None or not is_assigned:
        return field
    value = m.final(cls.scope.names[name])
    if maker_of(value) in ("Field", "field"):
        return _apply_field_call(m, field, value, written.value)
    return _with_default(m, field, value, written.value, ellipsis_counts=cls.is_dataclass)


def _with_default(
    m: Machine, field: r.Field, value: Value, node: f.Expression | None, *, ellipsis_counts: bool = False
) -> r.Field:
    if (isinstance(value, External) and value in _NO_DEFAULT and not ellipsis_counts) or _is_sentinel(m, value):
        return field
    known = to_json(value)
    source = show(node) if node is not None else None if known is ABSENT else repr(known)
    return replace(field, required=False, default=known, default_source=source)


def _is_sentinel(m: Machine, value: Value) -> bool:
    """A zoo's own mark for a value that must be given."""
    is_made = isinstance(value, Instance) and dotted_name(value.of) == "builtins.object"
    name = value.variable if is_made else value.name if isinstance(value, External) else ""
    return any(name.rpartition(".")[2] in profile.links.required for profile in m.profiles)


def _argument(node: f.Expression | None, keyword: str, position: int | None = None) -> f.Expression | None:
    if not isinstance(node, f.Call):
        return None
    positional = node.args[position] if position is not None and position < len(node.args) else None
    return next((given.value for given in node.keywords if given.name == keyword), positional)


def _apply_field_call(m: Machine, field: r.Field, call: Instance, node: f.Expression | None) -> r.Field:
    keywords = call.keywords
    if call.args or "default" in keywords:
        field = _with_default(
            m, field, call.args[0] if call.args else keywords["default"], _argument(node, "default", 0)
        )
    elif (factory := keywords.get("default_factory")) is not None:
        field = replace(
            field, required=False, attribute=False, **_from_factory(m, factory, _argument(node, "default_factory"))
        )
    else:
        field = replace(field, attribute=False)
    description = keywords.get("description")
    alias = keywords.get("validation_alias") or keywords.get("alias")
    aliases = alias.args if maker_of(alias) == "AliasChoices" and alias else [alias]
    shape = constrain(field.shape, keywords)
    if "**" in keywords or not all(name is None or isinstance(name, str) for name in aliases):
        aliases = ["*"]  # it is filled from a key that we cannot name
    return replace(
        field,
        shape=shape,
        deprecated=field.deprecated or truth(keywords.get("deprecated")) is not False,
        aliases=tuple(name for name in aliases if name) or field.aliases,
        init=truth(keywords.get("init", True)) is not False,
        doc=description if isinstance(description, str) else field.doc,
    )


def _from_factory(m: Machine, factory: Value, node: f.Expression | None) -> dict[str, Json]:
    default = _EMPTY.get(dotted_name(factory), ABSENT)
    if isinstance(factory, Function):
        with m.aside():
            default = to_json(m.call(factory, []))
    called = None if node is None else node.body if isinstance(node, f.Lambda) else f.Call(node, [], [], 0)
    return {"default": default, "default_source": show_optional(called)}
