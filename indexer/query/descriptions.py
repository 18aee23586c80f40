"""Classes, fields and methods as the Python API gives them, with what they inherit joined in."""

from dataclasses import dataclass

from indexer.lock.index import Index
from indexer.plumbing.codec import Json
from indexer.query import definitions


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
    """Return the description of a class. Of one that is not in the index, only the name is known."""
    cls = index.classes.get(target)
    if cls is None:
        return ClassDescription(target, mro=(target,))
    return ClassDescription(
        target=target,
        file=index.location(cls.file, cls.upstream),
        doc=cls.doc,
        bases=cls.bases,
        mro=tuple(index.mro(target)),
        fields=describe_fields(index, target),
        methods=tuple(MethodDescription(**row) for row in definitions.methods(index, target)),
    )


def describe_fields(index: Index, target: str) -> tuple[FieldDescription, ...]:
    return tuple(map(_field_description, definitions.fields(index, target)))


def _field_description(row: definitions.Answer) -> FieldDescription:
    return FieldDescription(
        name=row["name"],
        type=row["type"],
        required=row["required"],
        default=row.get("default"),
        has_default_value="default" in row,
        default_source=row["default_source"],
        deprecated=row["deprecated"],
        aliases=tuple(row["aliases"]),
        choices=tuple(row["choices"]),
        bounds=tuple(row["bounds"].items()),
        doc=row["doc"],
        defined_in=row["defined_in"],
    )
