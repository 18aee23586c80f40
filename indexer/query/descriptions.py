"""Classes, fields and methods as people and programs are told of them, with what they inherit joined in."""

from collections.abc import Sequence
from dataclasses import dataclass

from indexer.lock import members
from indexer.lock import records as r
from indexer.lock.index import Index
from indexer.plumbing.codec import ABSENT, Json

_BOUNDS = {
    "gt": ">",
    "ge": ">=",
    "lt": "<",
    "le": "<=",
    "multiple_of": "multiple of",
    "min_length": "length >=",
    "max_length": "length <=",
}


@dataclass(frozen=True)
class FieldDescription:
    """A field of a config class. `default` means something only if `has_default_value`."""

    name: str
    type: str
    required: bool
    default: Json
    has_default_value: bool
    default_source: str | None
    deprecated: bool
    aliases: tuple[str, ...]
    choices: tuple[Json, ...]
    bounds: tuple[tuple[str, float], ...]
    doc: str | None
    defined_in: str


@dataclass(frozen=True)
class MethodDescription:
    """A method. `binding` is `instance`, `class` or `static`."""

    name: str
    signature: str
    binding: str
    doc: str | None
    defined_in: str


@dataclass(frozen=True, eq=False, repr=False)
class ClassDescription:
    """Stands where the zoo's own registry would give a class. Two are equal if they describe the same class."""

    target: str
    file: str | None = None
    doc: str | None = None
    bases: tuple[str, ...] = ()
    mro: tuple[str, ...] = ()
    fields: tuple[FieldDescription, ...] = ()
    methods: tuple[MethodDescription, ...] = ()

    @property
    def name(self) -> str:
        return self.target.rpartition(".")[2]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ClassDescription) and other.target == self.target

    def __hash__(self) -> int:
        return hash(self.target)

    def __repr__(self) -> str:
        return f"<ClassDescription of {self.target}>"


def describe_class(index: Index, target: str) -> ClassDescription:
    if (cls := index.classes.get(target)) is None:
        return ClassDescription(target, mro=(target,))
    file = index.location(cls.file, cls.upstream)
    found = tuple(method for method in describe_methods(index, target) if method.binding != "property")
    return ClassDescription(
        target, file, cls.doc, cls.bases, tuple(index.mro(target)), describe_fields(index, target), found
    )


def describe_fields(index: Index, target: str) -> tuple[FieldDescription, ...]:
    return tuple(
        FieldDescription(
            field.name,
            field.type,
            field.required,
            None if field.default is ABSENT else field.default,
            field.default is not ABSENT,
            field.default_source,
            field.deprecated,
            tuple(alias for alias in field.aliases if alias != "*"),
            tuple(members.choices(field.shape)),
            tuple(members.bounds(field.shape).items()),
            field.doc,
            owner,
        )
        for field, owner in members.fields(index, target).values()
    )


def bounds_text(bounds: dict[str, Json]) -> str:
    return ", ".join(f"{_BOUNDS.get(name, name)} {limit}" for name, limit in bounds.items())


def describe_methods(index: Index, target: str) -> list[MethodDescription]:
    """Methods and properties."""
    return [
        MethodDescription(method.name, signature(method), method.binding, method.doc, owner)
        for method, owner in members.methods(index, target).values()
    ]


def constructor(index: Index, target: str) -> r.Method | None:
    """A class's `__init__`, own or inherited, as a caller sees it."""
    if (found := members.methods(index, target).get("__init__")) is None:
        return None
    parameters = found[0].parameters
    return r.Method("__init__", parameters[1:] if parameters and "*" not in parameters[0].kind else parameters)


def signature(method: r.Method) -> str:
    return f"({', '.join(parameter_texts(method.parameters))})" + (f" -> {method.returns}" if method.returns else "")


def parameter_texts(parameters: Sequence[r.Parameter]) -> list[str]:
    texts, previous = [], ""
    for parameter in parameters:
        if previous == "positional" != parameter.kind:
            texts.append("/")
        if parameter.kind == "keyword" and previous not in ("*", "keyword"):
            texts.append("*")
        text = starred(parameter) + (f": {parameter.annotation}" if parameter.annotation else "")
        equals = " = " if parameter.annotation else "="
        texts.append(text if parameter.default is None else text + equals + parameter.default)
        previous = parameter.kind
    return [*texts, "/"] if previous == "positional" else texts


def starred(parameter: r.Parameter) -> str:
    return parameter.kind + parameter.name if "*" in parameter.kind else parameter.name
