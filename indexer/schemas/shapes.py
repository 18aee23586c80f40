"""Turns an evaluated annotation into a shape: what a YAML value of that type may be."""

from dataclasses import replace

from indexer.interpreter import expressions, hierarchy
from indexer.interpreter.known import dotted_name, has_gap, primary, to_json
from indexer.interpreter.stdlib.enum import members_of
from indexer.interpreter.values import Class, Either, External, Generic, Instance, Scope, Value
from indexer.lock.members import PYDANTIC_BASES, style
from indexer.lock.records import Shape
from indexer.plumbing.codec import ABSENT, Json
from indexer.schemas import validators
from indexer.schemas.constraints import BOUNDS, constrain
from indexer.schemas.inspector import Inspector, members
from indexer.source import facts as f

ANY = Shape()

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
}
_SIGNS = {"Positive": {"gt": 0}, "NonNegative": {"ge": 0}, "Negative": {"lt": 0}, "NonPositive": {"le": 0}}
_PYDANTIC = {
    **{sign + base: Shape(base.lower(), bounds=bounds) for sign, bounds in _SIGNS.items() for base in ("Int", "Float")},
    **{f"Strict{base}": Shape(base.lower(), strict=True) for base in ("Int", "Float", "Bool", "Str")},
    "FiniteFloat": Shape("float", finite=True),
}
_CONSTRAINED = {
    "conint": "int", "confloat": "float", "constr": "str", "conlist": "list", "conset": "set", "confrozenset": "set",
}  # fmt: skip
_CONSTRAINTS: dict[str, tuple[str, ...]] = {
    "Field": (),
    "Interval": (),
    "StringConstraints": (),
    "Len": ("min_length", "max_length"),
    "Strict": ("strict",),
    "AllowInfNan": ("allow_inf_nan",),
    **{
        maker: (bound,)
        for maker, bound in zip(("Gt", "Ge", "Lt", "Le", "MultipleOf", "MinLen", "MaxLen"), BOUNDS, strict=True)
    },
}
"""The notes that constrain a type, with the names of their positional arguments."""
_INERT = {"Tag", "WrapSerializer", "PlainSerializer", "WithJsonSchema", "deprecated", "Doc", "Predicate", "FailFast"}
_ENUM_BASES = {"enum.Enum", "enum.IntEnum", "enum.StrEnum", "builtins.str", "builtins.int", "builtins.float"}
_ENUM_HOOKS = {"__str__", "__repr__", "__format__", "__doc__", "_generate_next_value_"}
"""The special members that leave an enum's choices as they are written."""


def maker_of(value: Value) -> str:
    """`Field`, for an instance that a call of pydantic's `Field` made, and so on for its helper libraries."""
    name = dotted_name(value.of) or "" if isinstance(value, Instance) else ""
    is_known = name.startswith(("pydantic.", "annotated_types.", "typing.", "warnings.", "dataclasses."))
    return name.rpartition(".")[2] if is_known else ""


def is_config(m: Inspector, cls: Value) -> bool:
    if isinstance(cls, External):
        target = m.upstreams.target(cls.name)
        return bool((index := m.upstreams.holding(target)) and style(index, target))
    return isinstance(cls, Class) and any(
        base.is_dataclass if isinstance(base, Class) else dotted_name(base) in PYDANTIC_BASES or is_config(m, base)
        for base in hierarchy.resolution_order(cls)
    )


def has_plain_body(cls: Class) -> bool:
    """Whether a class's body only names its members, with no branch, loop or call that may add others."""
    for statement in cls.definition.body:
        match statement:
            case f.Assign(targets) if all(isinstance(target, f.Name) for target in targets):
                continue
            case f.Evaluate(value) if not isinstance(value, f.Call):
                continue
            case f.If([f.Arm(test)]) if f.dotted(test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING"):
                continue
            case f.FunctionDef() | f.ClassDef() | f.Import():
                continue
        return False
    return True


def _is_plain_enum(base: Value) -> bool:
    if not isinstance(base, Class):
        return dotted_name(base) in _ENUM_BASES
    special = {name for name in members(base.scope) if name.startswith("_") and name.endswith("_")}
    return special <= _ENUM_HOOKS and not base.keywords and has_plain_body(base)


class Shaper:
    """Reads one annotation. `configs` collects the config classes that it mentions."""

    def __init__(self, m: Inspector, scope: Scope, configs: list[Value]) -> None:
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
            if len(names) > 1 or not isinstance(value := primary(value), External):
                return ANY
        if value is None:
            return Shape("none")
        if isinstance(value, Generic):
            return self._generic(value, depth + 1)
        if is_config(self._m, value):
            self._configs.append(value)
            return Shape("config", name=self._m.upstreams.target(dotted_name(value) or ""))
        if isinstance(value, Class):
            choices: list[Value] = list(members_of(value).values())
            is_closed = choices and all(map(_is_plain_enum, hierarchy.resolution_order(value)))
            return replace(self._literal(choices, depth), name=value.target) if is_closed else ANY
        if isinstance(value, Instance) and maker_of(value) in _CONSTRAINED:
            item = value.args[0] if value.args else value.keywords.get("item_type")
            items = () if item is None else (self.read(item, depth + 1),)
            return constrain(Shape(_CONSTRAINED[maker_of(value)], items), value.keywords)
        name = dotted_name(value) or ""
        if name == "pathlib.Path":
            return Shape("str", exempt=True)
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
        if has_gap(args) or not args or isinstance(generic.base, Generic):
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
        if name == "dataclasses.InitVar":
            return self.read(args[0], depth)
        if name.endswith(".OnErrorOmit"):
            return Shape(rewrites=("any",))
        kind = _KINDS.get(name, "any")
        if kind == "tuple" and args[-1] == External("builtins...."):
            kind, args = "list", args[:1]
        if kind == "tuple" and any(dotted_name(arg) == "typing.Unpack" for arg in args):
            return Shape("list")
        if kind in ("list", "set", "tuple", "dict"):
            return Shape(kind, tuple(self.read(arg, depth) for arg in args))
        return Shape(kind)

    def _literal(self, args: list[Value], depth: int) -> Shape:
        values: list[Json] = []
        for arg in map(self._m.final, args):
            nested = self.read(arg, depth + 1) if isinstance(arg, Generic) else None
            values += [to_json(arg)] if nested is None else nested.values or [ABSENT]
        is_known = all(value is None or isinstance(value, str | int | float) for value in values)
        return Shape("literal", values=tuple({repr(value): value for value in values}.values())) if is_known else ANY

    def _annotate(self, shape: Shape, note: Value) -> Shape:
        if not isinstance(note, Instance):
            return shape if isinstance(note, str) else replace(shape, rewrites=("any",))
        maker = maker_of(note)
        if maker in _CONSTRAINTS:
            given = dict(zip(_CONSTRAINTS[maker], note.args, strict=False)) | note.keywords
            is_bare_switch = not given and maker in ("Strict", "AllowInfNan")
            return constrain(shape, {_CONSTRAINTS[maker][0]: True} if is_bare_switch else given)
        if maker == "Discriminator":
            return constrain(shape, {"discriminator": note.args[0] if note.args else None})
        if maker in ("BeforeValidator", "AfterValidator"):
            inputs = validators.rewritten_inputs(self._m, note.args[0] if note.args else note.keywords.get("func"), 0)
            if maker == "AfterValidator":
                return replace(shape, converted=shape.converted or bool(inputs))
            return replace(shape, rewrites=tuple(sorted({*shape.rewrites, *inputs})))
        return shape if maker in _INERT else replace(shape, rewrites=("any",))


def union(options: list[Shape]) -> Shape:
    flat: list[Shape] = []
    for option in options:
        is_bare = option.kind == "union" and option == Shape("union", option.of)
        flat += [part for part in (option.of if is_bare else [option]) if part not in flat]
    return flat[0] if len(flat) == 1 else Shape("union", tuple(flat))
