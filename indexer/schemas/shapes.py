"""Turns an evaluated annotation into a shape: what a YAML value of that type may be."""

from dataclasses import replace

from indexer.interpreter import attributes, expressions
from indexer.interpreter.machine import Machine
from indexer.interpreter.values import (
    Class,
    Either,
    External,
    Generic,
    Instance,
    Member,
    Scope,
    Value,
    dotted_name,
    is_open,
    primary,
    to_json,
    truth,
)
from indexer.lock.members import PYDANTIC_BASES, style
from indexer.lock.records import Shape
from indexer.plumbing.codec import ABSENT
from indexer.schemas import validators

ANY = Shape()
BOUNDS = ("gt", "ge", "lt", "le", "multiple_of", "min_length", "max_length")

_MAX_PARTS = 2000
_KINDS = {
    **{f"builtins.{name}": name for name in ("bool", "int", "float", "str", "list", "tuple", "dict", "set")},
    **{f"typing.{name}": name.lower() for name in ("List", "Tuple", "Dict", "Set")},
    **{
        f"{home}.{name}": kind
        for home in ("typing", "collections.abc")
        for name, kind in (("Sequence", "list"), ("Mapping", "dict"), ("MutableMapping", "dict"), ("Callable", "code"))
    },
    "builtins.frozenset": "set",
    "typing.FrozenSet": "set",
    "pathlib.Path": "str",
}
_SIGNS = {"Positive": {"gt": 0}, "NonNegative": {"ge": 0}, "Negative": {"lt": 0}, "NonPositive": {"le": 0}}
_PYDANTIC = {
    **{sign + base: Shape(base.lower(), bounds=bounds) for sign, bounds in _SIGNS.items() for base in ("Int", "Float")},
    **{f"Strict{base}": Shape(base.lower(), strict=True) for base in ("Int", "Float", "Bool", "Str")},
}
_CONSTRAINED = {"conint": "int", "confloat": "float", "constr": "str", "conlist": "list"}
_CONSTRAINTS = {"Field", "Interval", "StringConstraints", "Len"}
_SINGLE_BOUNDS = dict(zip(("Gt", "Ge", "Lt", "Le", "MultipleOf", "MinLen", "MaxLen"), BOUNDS, strict=True))
_INERT = {"AfterValidator", "Tag", "WrapSerializer", "PlainSerializer", "WithJsonSchema", "deprecated", "Doc"}


def maker_of(value: Value) -> str:
    """`Field`, for an instance that a call of pydantic's `Field` made, and so on for its helper libraries."""
    name = dotted_name(value.of) or "" if isinstance(value, Instance) else ""
    is_known = name.startswith(("pydantic.", "annotated_types.", "typing.", "warnings.", "dataclasses."))
    return name.rpartition(".")[2] if is_known else ""


def is_config(m: Machine, cls: Value) -> bool:
    if isinstance(cls, External):
        target = m.upstreams.target(cls.name)
        return bool((index := m.upstreams.holding(target)) and style(index, target))
    return isinstance(cls, Class) and any(
        base.is_dataclass if isinstance(base, Class) else dotted_name(base) in PYDANTIC_BASES or is_config(m, base)
        for base in attributes.resolution_order(cls)
    )


class Shaper:
    """Reads one annotation. `configs` collects the config classes that it mentions."""

    def __init__(self, m: Machine, scope: Scope, configs: list[Value]) -> None:
        self._m, self._scope, self._configs = m, scope, configs
        self._room = _MAX_PARTS

    def read(self, value: Value, depth: int = 0) -> Shape:
        self._room -= 1
        if self._room < 0 or depth > 12:
            return ANY
        value = self._m.final(value)
        if isinstance(value, str):
            value = self._forward(value)
        if isinstance(value, Either):
            names = {dotted_name(option) for option in value.options}
            value = primary(value) if len(names) == 1 and isinstance(primary(value), External) else value
        if value is None:
            return Shape("none")
        if isinstance(value, Generic):
            return self._generic(value, depth + 1)
        if is_config(self._m, value):
            self._configs.append(value)
            return Shape("config", name=self._m.upstreams.target(dotted_name(value) or ""))
        if isinstance(value, Class):
            members = [member for member in value.scope.names.values() if isinstance(member, Member)]
            is_closed = members and not attributes.defining(value, "_missing_")
            return replace(self._literal(members, depth), name=value.target) if is_closed else ANY
        if maker_of(value) in _CONSTRAINED:
            return constrain(Shape(_CONSTRAINED[maker_of(value)]), value.keywords)
        name = dotted_name(value) or ""
        if name.startswith("pydantic."):
            return _PYDANTIC.get(name.rpartition(".")[2], ANY)
        return Shape(_KINDS.get(name, "any"))

    def _forward(self, text: str) -> Value:
        head, *rest = text.split(".")
        value = expressions.look_up(head, self._scope)
        with self._m.aside():
            for name in rest:
                value = self._m.attribute(value, name)
        return value

    def _generic(self, generic: Generic, depth: int) -> Shape:
        name, args = dotted_name(generic.base) or "", generic.args
        if is_open(args) or not args or isinstance(generic.base, Generic):
            return ANY
        if name in ("typing.Optional", "typing.Union"):
            return union([self.read(arg, depth) for arg in [*args, *[None] * (name == "typing.Optional")]])
        if name == "typing.Literal":
            return self._literal(args, depth)
        if name == "typing.Annotated":
            shape = self.read(args[0], depth)
            for note in args[1:]:
                shape = self._annotate(shape, self._m.final(note))
            return shape
        if name in ("typing.Final", "dataclasses.InitVar"):
            return self.read(args[0], depth)
        kind = _KINDS.get(name, "any")
        if kind == "tuple" and args[-1] == External("builtins...."):
            kind, args = "list", args[:1]
        if kind in ("list", "set", "tuple", "dict"):
            return Shape(kind, tuple(self.read(arg, depth) for arg in args))
        return Shape(kind)

    def _literal(self, args: list[Value], depth: int) -> Shape:
        values: list[Value] = []
        for arg in map(self._m.final, args):
            nested = self.read(arg, depth + 1) if isinstance(arg, Generic) else None
            values += [to_json(arg)] if nested is None else nested.values or [ABSENT]
        is_known = all(value is None or isinstance(value, str | int | float) for value in values)
        return Shape("literal", values=tuple({repr(value): value for value in values}.values())) if is_known else ANY

    def _annotate(self, shape: Shape, note: Value) -> Shape:
        maker = maker_of(note)
        if maker in _CONSTRAINTS:
            return constrain(shape, note.keywords)
        if maker in _SINGLE_BOUNDS:
            return constrain(shape, note.keywords | dict(zip([_SINGLE_BOUNDS[maker]], note.args, strict=False)))
        if maker == "Discriminator":
            return constrain(shape, {"discriminator": note.args[0] if note.args else None})
        if maker == "BeforeValidator":
            inputs = validators.rewritten_inputs(self._m, note.args[0] if note.args else note.keywords.get("func"), 0)
            return replace(shape, rewrites=tuple(sorted({*shape.rewrites, *inputs})))
        return shape if maker in _INERT or isinstance(note, str) else replace(shape, rewrites=("any",))


def union(options: list[Shape]) -> Shape:
    flat: list[Shape] = []
    for option in options:
        is_bare = option.kind == "union" and option == Shape("union", option.of)
        flat += [part for part in (option.of if is_bare else [option]) if part not in flat]
    return flat[0] if len(flat) == 1 else Shape("union", tuple(flat))


def constrain(shape: Shape, keywords: dict[str, Value]) -> Shape:
    """The shape with the bounds, strictness and discriminator that a `Field` gives it."""
    bounds = {key: value for key in BOUNDS if isinstance(value := to_json(keywords.get(key)), int | float)}
    discriminator = keywords.get("discriminator")
    return replace(
        shape,
        bounds=shape.bounds | bounds,
        strict=shape.strict or truth(keywords.get("strict")) is True,
        discriminator=discriminator if isinstance(discriminator, str) else shape.discriminator,
        rewrites=("any",)
        if keywords.get("coerce_numbers_to_str") or keywords.get("strip_whitespace")
        else shape.rewrites,
    )
