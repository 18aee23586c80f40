"""The records of a lockfile. Each stands alone on its line; paths are relative to the lockfile."""

from dataclasses import field
from typing import Literal, get_args

from indexer.lock.build import Build
from indexer.plumbing.codec import ABSENT, Json, MisfitError
from indexer.plumbing.dataclass import dataclass

PROCESSOR = "datasetprocessor"
"""The kind of a data processor."""

Effect = Literal["rewrites", "sets", "fills", "filters", "anything", "nested"]


@dataclass(frozen=True)
class RegistryRecord:
    """One registry, by the dotted name of the variable or module that holds it."""

    name: str
    profile: str = ""
    exports: tuple[str, ...] = ()
    attributes: dict[str, Json] = field(default_factory=dict)
    file: str | None = None
    repeats: dict[str, str] = field(default_factory=dict)
    """For each of its kinds, what a repeat does: `raises`, `overwrites`, `keeps first`, `allowed` or `unknown`."""
    style: str = ""
    """With no profile, how it was found: `call`, `subclass` or `table`."""
    scope: str = ""
    """The prefix that picks it among registries of one kind, where that is not its package's name."""


@dataclass(frozen=True)
class DirectoryRecord:
    """A directory that is registered with a zoo, which imports what it finds there."""

    kind: str
    position: int
    path: str
    exists: bool = True


@dataclass(frozen=True)
class Registration:
    """One name in one kind of one registry."""

    kind: str
    name: str
    registry: str
    target: str | None = None
    file: str | None = None
    loaded: bool | None = True
    """Whether start-up makes this registration. None if that depends on something that cannot be known."""
    shadowed: bool = False
    """Another registration of this name is known to be the one in force."""
    missing: bool = False
    """Its target is given as a dotted path, which leads nowhere."""
    arguments: dict[str, Json] = field(default_factory=dict)
    config: str | None = None
    references: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The names that it lists, by their kind."""
    pinned: tuple[str, ...] | None = None
    """The targets of those names, where the registry allows these and no others."""
    losses: tuple[str, ...] = ()
    run_path: str | None = None
    yaml_configs: tuple[str, ...] = ()
    dependencies: tuple[str, ...] = ()
    loaded_by: tuple[str, ...] = ()
    """The programs that load it, where the library's own start-up does not."""
    upstream: str | None = None
    copy: str = ""
    """Its file, where a sibling project has a module of the same name that registers the same."""
    yaml_configs_of_others: tuple[str, ...] = ()
    """The `yaml_configs` that lie in its folder but name another model."""

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.name}"

    @property
    def is_listed(self) -> bool:
        """Whether the zoo's own registry may list it. A table lists its entries without looking for their classes."""
        return self.loaded is not False or self.missing


@dataclass(frozen=True)
class Shape:
    """A resolved type: what a YAML value may be."""

    kind: str = "any"
    """A scalar's or a collection's type, `union`, `literal`, `config`, or one of the parts of a layout."""
    of: "tuple[Shape, ...]" = ()
    """The members of a union, or the types of a collection's items."""
    name: str = ""
    """The class of a config or of an enum."""
    values: tuple[Json, ...] = ()
    bounds: dict[str, Json] = field(default_factory=dict)
    discriminator: str = ""
    strict: bool = False
    rewrites: tuple[str, ...] = ()
    """The kinds of input that code changes before the type is checked; `any` for all."""
    fields: "tuple[Field, ...]" = ()
    pattern: str = ""
    finite: bool = False
    exempt: bool = False
    """The field lifts a rule that the options of its class may set, as `strict=False` does."""
    converted: bool = False
    """Code replaces the value after the type is checked, so a later constraint is not about the input."""
    within: str = ""
    """For a plain dataclass, the pydantic class whose options it is built with. It is worked out, never stored."""

    def __post_init__(self) -> None:
        if any(isinstance(value, list | dict) for value in self.values):
            raise MisfitError("expected single values", ".values")
        if not all(isinstance(limit, int | float) for limit in self.bounds.values()):
            raise MisfitError("expected numbers", ".bounds")
        lacks_parts = self.kind in ("union", "many") and not self.of
        lacks_naming_keys = self.kind in ("model", "processor") and not self.values
        if lacks_parts or lacks_naming_keys:
            raise MisfitError(f"this {self.kind} is empty")


@dataclass(frozen=True)
class Field:
    """A field of a config class, or a key of a layout."""

    name: str
    type: str = ""
    shape: Shape = Shape()
    required: bool = False
    default: Json = ABSENT
    default_source: str | None = None
    assigned: bool = True
    """False for a bare annotation, which may take its default from a base."""
    attribute: bool = True
    """False if the default does not stay on the class, as with `field(default_factory=...)`."""
    deprecated: bool = False
    aliases: tuple[str, ...] = ()
    init: bool = True
    doc: str | None = None


@dataclass(frozen=True)
class ParameterRecord:
    """A parameter of a function. Its default and its annotation are kept as source."""

    name: str
    default: str | None = None
    annotation: str | None = None
    kind: str = "either"


@dataclass(frozen=True)
class Method:
    """The signature and the docstring of a method or a function."""

    name: str
    parameters: tuple[ParameterRecord, ...] = ()
    returns: str | None = None
    binding: str = "instance"
    doc: str | None = None


@dataclass(frozen=True)
class Variable:
    """A class variable."""

    name: str
    type: str | None = None
    source: str | None = None
    value: Json = ABSENT
    doc: str | None = None


@dataclass(frozen=True)
class Validator:
    """What a config's own code does to its input before the types are checked."""

    name: str
    effect: Effect
    """It `rewrites` given values, `fills` absent keys, `sets` keys either way, or `filters` unknown ones out.

    With `nested`, the keys are set in the configs that this one holds.
    """
    keys: tuple[str, ...] = ()
    """The keys affected. `*` is all of them, and `@x` the one named by the class variable `x`."""
    inputs: tuple[str, ...] = ("any",)
    unless: str = ""
    """A key whose presence makes the validator leave the input alone."""


@dataclass(frozen=True)
class ClassRecord:
    """A class with its own members only."""

    target: str
    file: str | None = None
    bases: tuple[str, ...] = ()
    doc: str | None = None
    exports: tuple[str, ...] = ()
    dataclass: bool = False
    options: dict[str, Json] = field(default_factory=dict)
    fields: tuple[Field, ...] = ()
    validators: tuple[Validator, ...] = ()
    methods: tuple[Method, ...] = ()
    variables: tuple[Variable, ...] = ()
    upstream: str | None = None


@dataclass(frozen=True)
class FunctionRecord:
    """A function that is registered, or that was asked for with `--include`."""

    target: str
    definition: Method
    file: str | None = None
    upstream: str | None = None


@dataclass(frozen=True)
class ModuleRecord:
    """A module that was asked for with `--include`, with its public functions and classes."""

    target: str
    file: str | None = None
    doc: str | None = None
    functions: tuple[Method, ...] = ()
    classes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Converter:
    """A checkpoint converter under one key of the zoo's table, with the formats on each of its two sides."""

    key: str
    target: str
    formats: tuple[tuple[str, ...], ...] = ()
    model: str | None = None
    """The registered model, where the table spells it differently."""


@dataclass(frozen=True)
class Layout:
    """The shape of one kind of params file, known by its top-level `key`."""

    key: str
    shape: Shape

    def __post_init__(self) -> None:
        if all(field.name != self.key for field in self.shape.fields):
            raise MisfitError("it is not one of the shape's fields", ".key")


@dataclass(frozen=True)
class UnreadableRecord:
    """A file that could not be read, so that the index may lack some registrations."""

    file: str


Record = (
    Build
    | RegistryRecord
    | DirectoryRecord
    | Registration
    | ClassRecord
    | FunctionRecord
    | ModuleRecord
    | Converter
    | Layout
    | UnreadableRecord
)
TYPES: tuple[type[Record], ...] = get_args(Record)


def type_name(record_type: type) -> str:
    """Return what the lockfile calls a type of record: `class` for `ClassRecord`, `layout` for `Layout`."""
    return record_type.__name__.removesuffix("Record").lower()
