"""Reads one annotated attribute of a class as a field."""

from dataclasses import replace

from indexer.interpreter.known import dotted_name, to_json
from indexer.interpreter.values import Class, Either, External, Function, Generic, Instance, Unknown, Value
from indexer.lock.records import Field, Shape
from indexer.plumbing.codec import ABSENT, Json
from indexer.schemas.constraints import constrain
from indexer.schemas.inspector import Inspector, member, truth
from indexer.schemas.shapes import Shaper, maker_of
from indexer.source import facts as f
from indexer.source.printer import show, show_optional

_NO_DEFAULT = (External("builtins...."), External("builtins.Ellipsis"), External("dataclasses.MISSING"))
_MAX_WRAPPING = 12
_UPPER = ("lt", "le", "max_length")
_ALIAS_KEYS = {"alias", "validation_alias"}
_ANY_KEY = ("*",)
"""The aliases of a field that is filled from a key that we cannot name."""
_EMPTY: dict[str | None, Json] = {"builtins.list": [], "builtins.dict": {}, "builtins.tuple": [], "builtins.set": []}


def is_class_variable(m: Inspector, annotation: Value) -> bool:
    return dotted_name(_unwrapped(m, annotation)[0]) in ("typing.ClassVar", "dataclasses.KW_ONLY")


def _unwrapped(m: Inspector, annotation: Value) -> tuple[Value, list[Value]]:
    """A type without the `Annotated` around it, and the notes of those, the innermost first."""
    annotation = m.final(annotation)
    notes: list[Value] = []
    for _ in range(_MAX_WRAPPING):
        if not (isinstance(annotation, Generic) and dotted_name(annotation) == "typing.Annotated" and annotation.args):
            break
        notes = [*map(m.final, annotation.args[1:]), *notes]
        annotation = m.final(annotation.args[0])
    return annotation, notes


def read_field(m: Inspector, cls: Class, name: str, configs: list[Value]) -> Field:
    statement, annotation = cls.scope.annotated[name]
    annotation = m.final(annotation)
    shape = Shaper(m, cls.scope, configs).read(annotation)
    written = cls.scope.assigned.get(name)
    is_assigned = written is not None and name in cls.scope.names
    field = Field(name, show_optional(statement.annotation) or "", shape, True, assigned=is_assigned, doc=statement.doc)
    for note in _unwrapped(m, annotation)[1]:
        if isinstance(note, Instance) and maker_of(note) == "Field":
            field = _apply_field_call(m, field, note, None)
        elif maker_of(note) == "deprecated":
            field = replace(field, deprecated=True)
        elif isinstance(note, Unknown | Either) or _may_be_field(note):
            field = replace(field, aliases=_ANY_KEY)
    if written is None or written.value is None or not is_assigned:
        return field
    value = m.final(member(cls.scope, name))
    if isinstance(value, Instance) and maker_of(value) in ("Field", "field"):
        return _apply_field_call(m, replace(field, shape=_with_assigned(shape, value)), value, written.value)
    if _may_be_field(value) or any(_argument(written.value, key) for key in _ALIAS_KEYS):
        field = replace(field, aliases=_ANY_KEY)
    return _with_default(m, field, value, written.value, ellipsis_counts=cls.is_dataclass)


def _may_be_field(value: Value) -> bool:
    """Whether something that we cannot read as a `Field` may be one that gives an alias."""
    if isinstance(value, Either):
        return any(maker_of(option) == "Field" or _may_be_field(option) for option in value.options)
    return isinstance(value, Instance) and not _ALIAS_KEYS.isdisjoint(value.keywords)


def _with_assigned(shape: Shape, call: Instance) -> Shape:
    """Where the annotation and the assigned `Field` set the same rule, pydantic's versions differ on which holds.

    We take the one that refuses less.
    """
    parts = [shape, *(shape.of if shape.kind == "union" else ())]
    given = dict(call.keywords)
    for part in parts:
        for key, limit in part.bounds.items():
            if isinstance(other := to_json(given.get(key)), int | float) and other != limit:
                given[key] = Unknown() if key == "multiple_of" else (max if key in _UPPER else min)(limit, other)
        disputed = ["pattern"] if part.pattern else []
        disputed += ["strict", "allow_inf_nan"] if part.exempt else []
        given |= {key: Unknown() for key in disputed if key in given}
    return constrain(shape, given)


def _with_default(
    m: Inspector, field: Field, value: Value, node: f.Expression | None, *, ellipsis_counts: bool = False
) -> Field:
    if (isinstance(value, External) and value in _NO_DEFAULT and not ellipsis_counts) or _is_sentinel(m, value):
        return field
    known = to_json(value)
    source = show(node) if node is not None else None if known is ABSENT else repr(known)
    return replace(field, required=False, default=known, default_source=source)


def _is_sentinel(m: Inspector, value: Value) -> bool:
    """A zoo's own mark for a value that must be given."""
    name = value.name if isinstance(value, External) else ""
    if isinstance(value, Instance) and dotted_name(value.of) == "builtins.object":
        name = value.variable
    return name.rpartition(".")[2] in m.sentinels


def _argument(node: f.Expression | None, keyword: str, position: int | None = None) -> f.Expression | None:
    if not isinstance(node, f.Call):
        return None
    positional = node.args[position] if position is not None and position < len(node.args) else None
    return next((given.value for given in node.keywords if given.name == keyword), positional)


def _apply_field_call(m: Inspector, field: Field, call: Instance, node: f.Expression | None) -> Field:
    keywords = call.keywords
    if (factory := keywords.get("default_factory")) is not None:
        field = replace(
            field, required=False, attribute=False, **_from_factory(m, factory, _argument(node, "default_factory"))
        )
    elif call.args or "default" in keywords:
        field = _with_default(
            m, field, call.args[0] if call.args else keywords["default"], _argument(node, "default", 0)
        )
    else:
        field = replace(field, attribute=False)
    description = keywords.get("description")
    alias = keywords.get("validation_alias") or keywords.get("alias")
    aliases = alias.args if isinstance(alias, Instance) and maker_of(alias) == "AliasChoices" else [alias]
    metadata = to_json(keywords.get("metadata"))  # which pydantic takes for more arguments of `Field`
    is_hidden = "**" in keywords or (isinstance(metadata, dict) and not _ALIAS_KEYS.isdisjoint(metadata))
    if is_hidden or not all(name is None or isinstance(name, str) for name in aliases):
        aliases = list(_ANY_KEY)
    return replace(
        field,
        deprecated=field.deprecated or truth(keywords.get("deprecated")) is not False,
        aliases=tuple(name for name in aliases if isinstance(name, str) and name) or field.aliases,
        init=truth(keywords.get("init", True)) is not False,
        doc=description if isinstance(description, str) else field.doc,
    )


def _from_factory(m: Inspector, factory: Value, node: f.Expression | None) -> dict[str, Json]:
    default = _EMPTY.get(dotted_name(factory), ABSENT)
    if isinstance(factory, Function):
        with m.aside():
            default = to_json(m.call(factory, []))
    called = None if node is None else node.body if isinstance(node, f.Lambda) else f.Call(node, [], [], 0)
    return {"default": default, "default_source": show_optional(called)}
