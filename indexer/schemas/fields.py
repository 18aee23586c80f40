"""Reads one annotated attribute of a class as a field: its type, its default, its aliases and its description.

depth: int = 4
width: Annotated[int, Field(alias="size")]
heads: list[int] = field(default_factory=list)
"""

from dataclasses import replace

from indexer.interpreter.known import dotted_name, to_json
from indexer.interpreter.values import Class, Either, External, Function, Generic, Instance, Unknown, Value
from indexer.lock.records import Field, Shape
from indexer.plumbing.codec import ABSENT, Json
from indexer.schemas.constraints import constrain
from indexer.schemas.inspector import Inspector, member, truth
from indexer.schemas.shapes import Shaper, maker_of
from indexer.source import facts
from indexer.source.printer import show, show_optional

_NO_DEFAULT = (External("builtins...."), External("builtins.Ellipsis"), External("dataclasses.MISSING"))
_MAX_WRAPPING = 12
"""A type alias can wrap itself in `Annotated` without end."""
_UPPER_BOUNDS = ("lt", "le", "max_length")
_ALIAS_KEYS = {"alias", "validation_alias"}
_ANY_KEY = ("*",)
"""The aliases of a field that is filled from a key that we cannot name."""
_EMPTY: dict[str | None, Json] = {"builtins.list": [], "builtins.dict": {}, "builtins.tuple": [], "builtins.set": []}


def is_class_variable(inspector: Inspector, annotation: Value) -> bool:
    """Tell whether an annotation makes no field."""
    bare_type, _ = _unwrapped(inspector, annotation)
    return dotted_name(bare_type) in ("typing.ClassVar", "dataclasses.KW_ONLY")


def read_field(inspector: Inspector, cls: Class, name: str, configs: list[Value]) -> Field:
    """Return the record of one field. The config classes that its type mentions are added to `configs`."""
    statement, annotation = cls.scope.annotated[name]
    annotation = inspector.final(annotation)
    assignment = cls.scope.assigned.get(name)
    field = Field(
        name=name,
        type=show_optional(statement.annotation) or "",
        shape=Shaper(inspector, cls.scope, configs).read(annotation),
        required=True,
        assigned=assignment is not None and name in cls.scope.names,
        doc=statement.doc,
    )
    _, all_metadata = _unwrapped(inspector, annotation)
    for metadata in all_metadata:
        field = _with_metadata(inspector, field, metadata)
    if assignment is None or assignment.value is None or not field.assigned:
        return field

    value = inspector.final(member(cls.scope, name))
    if isinstance(value, Instance) and maker_of(value) in ("Field", "field"):
        field = replace(field, shape=_with_assigned_rules(field.shape, value))
        return _with_field_call(inspector, field, value, assignment.value)
    if _may_give_alias(value) or any(_argument(assignment.value, key) for key in _ALIAS_KEYS):
        field = replace(field, aliases=_ANY_KEY)
    # To pydantic, `x: int = ...` has no default. To a dataclass, the ellipsis is one.
    if _means_no_default(value) and not cls.is_dataclass:
        return field
    return _with_default(inspector, field, value, assignment.value)


def _unwrapped(inspector: Inspector, annotation: Value) -> tuple[Value, list[Value]]:
    """Return a type without the `Annotated` around it, and the metadata of those, the innermost first."""
    annotation = inspector.final(annotation)
    metadata: list[Value] = []
    for _ in range(_MAX_WRAPPING):
        if not (isinstance(annotation, Generic) and dotted_name(annotation) == "typing.Annotated" and annotation.args):
            break
        metadata = [*map(inspector.final, annotation.args[1:]), *metadata]
        annotation = inspector.final(annotation.args[0])
    return annotation, metadata


def _with_metadata(inspector: Inspector, field: Field, metadata: Value) -> Field:
    if isinstance(metadata, Instance) and maker_of(metadata) == "Field":
        return _with_field_call(inspector, field, metadata, None)
    if maker_of(metadata) == "deprecated":
        return replace(field, deprecated=True)
    if isinstance(metadata, (Unknown, Either)) or _may_give_alias(metadata):
        return replace(field, aliases=_ANY_KEY)
    return field


def _may_give_alias(value: Value) -> bool:
    """Tell whether something that we cannot read as a `Field` may be one that gives an alias."""
    if isinstance(value, Either):
        return any(maker_of(option) == "Field" or _may_give_alias(option) for option in value.options)
    return isinstance(value, Instance) and not _ALIAS_KEYS.isdisjoint(value.keywords)


def _with_assigned_rules(shape: Shape, call: Instance) -> Shape:
    """Return a shape with the rules of the `Field(...)` that is assigned.

    Where the annotation sets the same rule, pydantic's versions differ on which holds. We take the laxer.
    """
    given = dict(call.keywords)
    parts = [shape]
    if shape.kind == "union":
        parts += shape.of
    for part in parts:
        for key, limit in part.bounds.items():
            other_limit = to_json(given.get(key))
            if isinstance(other_limit, (int, float)) and other_limit != limit:
                given[key] = _laxer(key, limit, other_limit)
        disputed = []
        if part.pattern:
            disputed.append("pattern")
        if part.exempt:
            disputed += ["strict", "allow_inf_nan"]
        given |= {key: Unknown() for key in disputed if key in given}
    return constrain(shape, given)


def _laxer(bound: str, one: float, other: float) -> Value:
    if bound == "multiple_of":
        return Unknown()
    if bound in _UPPER_BOUNDS:
        return max(one, other)
    return min(one, other)


def _with_field_call(inspector: Inspector, field: Field, call: Instance, written: facts.Expression | None) -> Field:
    """Return a field with what a call of `Field` or `field` says of it. `written` is that call, if it is in sight."""
    keywords = call.keywords
    factory = keywords.get("default_factory")
    if factory is not None:
        field = _with_factory(inspector, field, factory, _argument(written, "default_factory"))
    elif call.args or "default" in keywords:
        default = call.args[0] if call.args else keywords["default"]
        if not _means_no_default(default):
            field = _with_default(inspector, field, default, _argument(written, "default", position=0))
    else:
        field = replace(field, attribute=False)
    description = keywords.get("description")
    if isinstance(description, str):
        field = replace(field, doc=description)
    return replace(
        field,
        deprecated=field.deprecated or truth(keywords.get("deprecated")) is not False,
        aliases=_aliases(keywords) or field.aliases,
        init=truth(keywords.get("init", True)) is not False,
    )


def _aliases(keywords: dict[str, Value]) -> tuple[str, ...]:
    metadata = to_json(keywords.get("metadata"))  # which pydantic takes for more arguments of `Field`
    if "**" in keywords or (isinstance(metadata, dict) and not _ALIAS_KEYS.isdisjoint(metadata)):
        return _ANY_KEY
    alias = keywords.get("validation_alias") or keywords.get("alias")
    choices = [alias]
    if isinstance(alias, Instance) and maker_of(alias) == "AliasChoices":
        choices = alias.args
    if not all(choice is None or isinstance(choice, str) for choice in choices):
        return _ANY_KEY
    return tuple(choice for choice in choices if isinstance(choice, str) and choice)


def _means_no_default(value: Value) -> bool:
    return isinstance(value, External) and value in _NO_DEFAULT


def _with_default(inspector: Inspector, field: Field, value: Value, written: facts.Expression | None) -> Field:
    if _is_sentinel(inspector, value):
        return field
    default = to_json(value)
    source = None
    if written is not None:
        source = show(written)
    elif default is not ABSENT:
        source = repr(default)
    return replace(field, required=False, default=default, default_source=source)


def _is_sentinel(inspector: Inspector, value: Value) -> bool:
    """Tell whether a default is a zoo's own mark for a value that must be given, such as `required = object()`."""
    name = ""
    if isinstance(value, External):
        name = value.name
    elif isinstance(value, Instance) and dotted_name(value.of) == "builtins.object":
        name = value.variable
    return name.rpartition(".")[2] in inspector.sentinels


def _with_factory(inspector: Inspector, field: Field, factory: Value, written: facts.Expression | None) -> Field:
    default = _EMPTY.get(dotted_name(factory), ABSENT)
    if isinstance(factory, Function):
        with inspector.aside():
            default = to_json(inspector.call(factory, []))
    source = None
    if isinstance(written, facts.Lambda):
        source = show(written.body)
    elif written is not None:
        source = show(facts.Call(written, [], [], 0))
    return replace(field, required=False, attribute=False, default=default, default_source=source)


def _argument(call: facts.Expression | None, keyword: str, position: int | None = None) -> facts.Expression | None:
    """Return one argument of a call, as it is written."""
    if not isinstance(call, facts.Call):
        return None
    for given in call.keywords:
        if given.name == keyword:
            return given.value
    if position is not None and position < len(call.args):
        return call.args[position]
    return None
