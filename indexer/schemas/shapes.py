"""Turns an evaluated annotation into a shape: what a YAML value of that type may be.

`Optional[Annotated[int, Field(gt=0)]]` becomes a union of `int` with the bound `gt: 0`, and `none`. A type that is not
understood becomes `any`.
"""

from dataclasses import replace

from indexer.interpreter import expressions, hierarchy
from indexer.interpreter.known import dotted_name, has_gap, primary, to_json
from indexer.interpreter.stdlib.enum import members_of
from indexer.interpreter.values import Class, Either, External, Generic, Instance, Scope, Value
from indexer.lock.members import PYDANTIC_BASES, style
from indexer.lock.records import Shape
from indexer.plumbing.codec import ABSENT, Json
from indexer.schemas import validators
from indexer.schemas.constraints import constrain
from indexer.schemas.inspector import Inspector, members
from indexer.source import facts

ANY = Shape()

# A type alias can refer to itself, or double at every level.
_MAX_PARTS = 2000
_MAX_DEPTH = 12

_KINDS = {
    "builtins.bool": "bool",
    "builtins.int": "int",
    "builtins.float": "float",
    "builtins.str": "str",
    **dict.fromkeys(("builtins.list", "typing.List", "typing.Sequence", "collections.abc.Sequence"), "list"),
    **dict.fromkeys(("builtins.tuple", "typing.Tuple"), "tuple"),
    **dict.fromkeys(("builtins.set", "builtins.frozenset", "typing.Set", "typing.FrozenSet"), "set"),
    **dict.fromkeys(("builtins.dict", "typing.Dict", "typing.Mapping", "typing.MutableMapping"), "dict"),
    **dict.fromkeys(("collections.abc.Mapping", "collections.abc.MutableMapping"), "dict"),
    **dict.fromkeys(("typing.Callable", "collections.abc.Callable"), "code"),
}
_PYDANTIC_TYPES = {
    "PositiveInt": Shape("int", bounds={"gt": 0}),
    "NonNegativeInt": Shape("int", bounds={"ge": 0}),
    "NegativeInt": Shape("int", bounds={"lt": 0}),
    "NonPositiveInt": Shape("int", bounds={"le": 0}),
    "PositiveFloat": Shape("float", bounds={"gt": 0}),
    "NonNegativeFloat": Shape("float", bounds={"ge": 0}),
    "NegativeFloat": Shape("float", bounds={"lt": 0}),
    "NonPositiveFloat": Shape("float", bounds={"le": 0}),
    "FiniteFloat": Shape("float", finite=True),
    "StrictInt": Shape("int", strict=True),
    "StrictFloat": Shape("float", strict=True),
    "StrictBool": Shape("bool", strict=True),
    "StrictStr": Shape("str", strict=True),
}
_CONSTRAINED_TYPES = {
    "conint": "int", "confloat": "float", "constr": "str", "conlist": "list", "conset": "set", "confrozenset": "set",
}  # fmt: skip
_CONSTRAINTS: dict[str, tuple[str, ...]] = {
    "Field": (),
    "Interval": (),
    "StringConstraints": (),
    "Len": ("min_length", "max_length"),
    "Strict": ("strict",),
    "AllowInfNan": ("allow_inf_nan",),
    "Gt": ("gt",),
    "Ge": ("ge",),
    "Lt": ("lt",),
    "Le": ("le",),
    "MultipleOf": ("multiple_of",),
    "MinLen": ("min_length",),
    "MaxLen": ("max_length",),
}
"""The metadata in `Annotated` that constrains a type, with the names of its positional arguments."""
_HARMLESS_METADATA = {
    "Tag", "WrapSerializer", "PlainSerializer", "WithJsonSchema", "deprecated", "Doc", "Predicate", "FailFast",
}  # fmt: skip
_METADATA_MODULES = ("pydantic.", "annotated_types.", "typing.", "warnings.", "dataclasses.")
_ENUM_BASES = {"enum.Enum", "enum.IntEnum", "enum.StrEnum", "builtins.str", "builtins.int", "builtins.float"}
_HARMLESS_ENUM_HOOKS = {"__str__", "__repr__", "__format__", "__doc__", "_generate_next_value_"}
"""The special members that leave an enum's choices as they are written. `_missing_` would add to them."""


def maker_of(value: Value) -> str:
    """Return `Field` for what a call of pydantic's `Field` gave, and so on for its kin. For anything else, nothing."""
    if not isinstance(value, Instance):
        return ""
    name = dotted_name(value.of) or ""
    if not name.startswith(_METADATA_MODULES):
        return ""
    return name.rpartition(".")[2]


def is_config(inspector: Inspector, cls: Value) -> bool:
    """Tell whether a class is a dataclass or a pydantic model, in the tree or in an upstream lockfile."""
    if isinstance(cls, External):
        target = inspector.upstreams.target(cls.name)
        index = inspector.upstreams.holding(target)
        return index is not None and style(index, target) is not None
    if not isinstance(cls, Class):
        return False
    for base in hierarchy.resolution_order(cls):
        if isinstance(base, Class):
            if base.is_dataclass:
                return True
        elif dotted_name(base) in PYDANTIC_BASES or is_config(inspector, base):
            return True
    return False


def has_plain_body(cls: Class) -> bool:
    """Tell whether a class's body only names its members, with no branch, loop or call that may add others."""
    return all(map(_only_names_a_member, cls.definition.body))


def _only_names_a_member(statement: facts.Statement) -> bool:
    if isinstance(statement, facts.Assign):
        return all(isinstance(target, facts.Name) for target in statement.targets)
    if isinstance(statement, facts.Evaluate):
        return not isinstance(statement.value, facts.Call)
    if isinstance(statement, facts.If) and len(statement.arms) == 1:
        test = facts.dotted(statement.arms[0].test) or ""
        return test.rpartition(".")[2] == "TYPE_CHECKING"
    return isinstance(statement, (facts.FunctionDef, facts.ClassDef, facts.Import))


def _is_plain_enum(base: Value) -> bool:
    if not isinstance(base, Class):
        return dotted_name(base) in _ENUM_BASES
    hooks = {name for name in members(base.scope) if name.startswith("_") and name.endswith("_")}
    return hooks <= _HARMLESS_ENUM_HOOKS and not base.keywords and has_plain_body(base)


class Shaper:
    """Reads one annotation."""

    def __init__(self, inspector: Inspector, scope: Scope, configs: list[Value]) -> None:
        """`scope` is where the annotation is written. The config classes that it mentions are added to `configs`."""
        self._inspector = inspector
        self._scope = scope
        self._configs = configs
        self._parts_left = _MAX_PARTS

    def read(self, annotation: Value, depth: int = 0) -> Shape:
        """Return the shape of an annotation."""
        self._parts_left -= 1
        if self._parts_left < 0 or depth > _MAX_DEPTH:
            return ANY
        annotation = self._inspector.final(annotation)
        if isinstance(annotation, str):
            annotation = self._forward_reference(annotation)
        if isinstance(annotation, Either):
            # A name that is imported from `typing` or else from `typing_extensions` is one type.
            names = {dotted_name(option) for option in annotation.options}
            annotation = primary(annotation)
            if len(names) > 1 or not isinstance(annotation, External):
                return ANY
        if annotation is None:
            return Shape("none")
        if isinstance(annotation, Generic):
            return self._generic(annotation, depth + 1)
        if is_config(self._inspector, annotation):
            self._configs.append(annotation)
            return Shape("config", name=self._inspector.upstreams.target(dotted_name(annotation) or ""))
        if isinstance(annotation, Class):
            return self._enum(annotation, depth)
        if isinstance(annotation, Instance) and maker_of(annotation) in _CONSTRAINED_TYPES:
            return self._constrained_type(annotation, depth)
        name = dotted_name(annotation) or ""
        if name == "pathlib.Path":
            return Shape("str", exempt=True)  # a class's options for text do not bind a path
        if name.startswith("pydantic."):
            return _PYDANTIC_TYPES.get(name.rpartition(".")[2], ANY)
        return Shape(_KINDS.get(name, "any"))

    def _forward_reference(self, text: str) -> Value:
        head, *attributes = text.split(".")
        value = expressions.look_up(head, self._scope)
        with self._inspector.aside():
            for name in attributes:
                value = self._inspector.attribute(value, name)
        return value

    def _enum(self, cls: Class, depth: int) -> Shape:
        """Return an enum's choices, or `any` for a class that is no plain enum."""
        choices: list[Value] = list(members_of(cls).values())
        if not choices or not all(map(_is_plain_enum, hierarchy.resolution_order(cls))):
            return ANY
        return replace(self._literal(choices, depth), name=cls.target)

    def _constrained_type(self, call: Instance, depth: int) -> Shape:
        """Return the shape of `conint(gt=0)`, `conlist(int, min_length=1)` and their kin."""
        shape = Shape(_CONSTRAINED_TYPES[maker_of(call)])
        item_type = call.args[0] if call.args else call.keywords.get("item_type")
        if item_type is not None:
            shape = replace(shape, of=(self.read(item_type, depth + 1),))
        return constrain(shape, call.keywords)

    def _generic(self, generic: Generic, depth: int) -> Shape:
        name = dotted_name(generic.base) or ""
        args = generic.args
        if has_gap(args) or not args or isinstance(generic.base, Generic):
            return ANY
        if name == "typing.Optional":
            return union(self._read_each([*args, None], depth))
        if name == "typing.Union":
            return union(self._read_each(args, depth))
        if name == "typing.Literal":
            return self._literal(args, depth)
        if name == "typing.Annotated":
            shape = self.read(args[0], depth)
            for metadata in args[1:]:
                shape = self._with_metadata(shape, self._inspector.final(metadata))
            return shape
        if name == "dataclasses.InitVar":
            return self.read(args[0], depth)
        if name.endswith(".OnErrorOmit"):
            return Shape(rewrites=("any",))
        return self._collection(_KINDS.get(name, "any"), args, depth)

    def _collection(self, kind: str, args: list[Value], depth: int) -> Shape:
        if kind == "tuple" and args[-1] == External("builtins...."):  # `tuple[int, ...]`
            return Shape("list", (self.read(args[0], depth),))
        if kind == "tuple" and any(dotted_name(arg) == "typing.Unpack" for arg in args):
            return Shape("list")
        if kind in ("list", "set", "tuple", "dict"):
            return Shape(kind, tuple(self._read_each(args, depth)))
        return Shape(kind)

    def _read_each(self, annotations: list[Value], depth: int) -> list[Shape]:
        return [self.read(annotation, depth) for annotation in annotations]

    def _literal(self, args: list[Value], depth: int) -> Shape:
        choices: list[Json] = []
        for arg in map(self._inspector.final, args):
            if isinstance(arg, Generic):  # a `Literal` inside another
                choices += self.read(arg, depth + 1).values or [ABSENT]  # ABSENT makes the whole `any`, below
            else:
                choices.append(to_json(arg))
        if not all(choice is None or isinstance(choice, (str, int, float)) for choice in choices):
            return ANY
        distinct = {repr(choice): choice for choice in choices}  # by repr, which tells 1 from True
        return Shape("literal", values=tuple(distinct.values()))

    def _with_metadata(self, shape: Shape, metadata: Value) -> Shape:
        """Return the shape of `Annotated[shape, metadata]`."""
        maker = maker_of(metadata)
        if isinstance(metadata, str) or maker in _HARMLESS_METADATA:
            return shape
        if isinstance(metadata, Instance):
            if maker in _CONSTRAINTS:
                return constrain(shape, _constraint_arguments(maker, metadata))
            if maker == "Discriminator":
                return constrain(shape, {"discriminator": metadata.args[0] if metadata.args else None})
            if maker in ("BeforeValidator", "AfterValidator"):
                return self._with_validator(shape, metadata, is_before=maker == "BeforeValidator")
        return replace(shape, rewrites=("any",))

    def _with_validator(self, shape: Shape, validator: Instance, *, is_before: bool) -> Shape:
        function = validator.args[0] if validator.args else validator.keywords.get("func")
        rewritten = validators.rewritten_inputs(self._inspector, function, is_method=False)
        if is_before:
            return replace(shape, rewrites=tuple(sorted({*shape.rewrites, *rewritten})))
        return replace(shape, converted=shape.converted or bool(rewritten))


def _constraint_arguments(maker: str, call: Instance) -> dict[str, Value]:
    parameters = _CONSTRAINTS[maker]
    arguments = dict(zip(parameters, call.args, strict=False)) | call.keywords
    if not arguments and maker in ("Strict", "AllowInfNan"):  # which are on by default
        return {parameters[0]: True}
    return arguments


def union(options: list[Shape]) -> Shape:
    """Return the union of some shapes, with nested unions flattened and repeats left out."""
    flat: list[Shape] = []
    for option in options:
        is_bare_union = option.kind == "union" and option == Shape("union", option.of)
        parts = option.of if is_bare_union else (option,)
        flat += [part for part in parts if part not in flat]
    if len(flat) == 1:
        return flat[0]
    return Shape("union", tuple(flat))
