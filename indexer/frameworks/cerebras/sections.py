"""Works out which keys one mapping of a params file may hold, from the config class or constructor that gets it.

A config's own code may change its input before the types are checked:

    @model_validator(mode="before")
    def fill(cls, data):
        data.setdefault("head_dim", 64)
        return data

A section allows for that. Here `head_dim` is no longer required.
"""

from dataclasses import replace
from functools import cached_property

from indexer.lock import members
from indexer.lock.hierarchy import Hierarchy
from indexer.lock.records import Field, Shape, Validator
from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass

_NAMING_OPTIONS = ("populate_by_name", "validate_by_name", "validate_by_alias")
"""Pydantic's options for whether a field is filled by its name, by its alias, or by either."""
_AGREEING_NAMING_OPTIONS = (
    {("validate_by_name", True), ("validate_by_alias", True)},
    {("validate_by_name", True), ("validate_by_alias", False)},
    {("validate_by_name", True), ("populate_by_name", True)},
)
"""The combinations of those that mean the same in every version of pydantic."""
_TEXT_CHANGING_OPTIONS = ("str_strip_whitespace", "str_to_lower", "str_to_upper")


@dataclass(frozen=True)
class Section:
    """What one mapping of a params file may hold."""

    title: str
    fields: dict[str, Field]
    spellings: dict[str, tuple[str, ...]]
    """The keys that can fill each field. The first that is given does, and one key may fill several fields."""
    extra: str
    """What happens to any other key: `forbid`, `ignore`, `allow`, or `unknown`."""
    doc: str | None = None
    rewritten_unless: tuple[str, ...] = ()
    """For each validator that may change anything, the key whose presence stops it, or `""` if no key does."""
    takes_anything: bool = False
    """Its code may also accept something that is not a mapping."""
    target: str = ""
    """The config class, if it comes from one."""

    @cached_property
    def keys(self) -> dict[str, str]:
        """Each accepted key, with the name of a field that it can fill."""
        field_names = {}
        for name, keys in self.spellings.items():
            for key in keys:
                field_names[key] = name
        return field_names


def from_signature(shape: Shape) -> Section:
    """Return the section for a constructor's parameters."""
    fields = {}
    for field in shape.fields:
        # A constructor takes None wherever that is the default, whatever the annotation says.
        if field.default is None:
            field = _also_accepting(field, "none")
        fields[field.name] = field
    spellings: dict[str, tuple[str, ...]] = {name: (name,) for name in fields}
    return Section(shape.name, fields, spellings, extra="forbid" if shape.strict else "allow")


def from_config(index: Hierarchy, target: str, within: str = "") -> Section:
    """Return the section for a config class. `within` is the pydantic class in which it is nested, if any."""
    owner = options_owner(index, target, within)
    options = members.options(index, owner)
    validators = members.validators(index, target)
    fields = _declared_fields(index, target, owner, options)
    for validator in validators:
        fields = _allowing_for(validator, members.affected_keys(index, target, validator), fields)
    rewritten_unless = [validator.unless for validator in validators if validator.effect == "anything"]
    if _is_opaque(index, target, owner, fields):
        rewritten_unless.append("")
    record = index.classes.get(target)
    section = Section(
        title=target.rpartition(".")[2],
        fields=fields,
        spellings={name: _spellings(field, options) for name, field in fields.items()},
        extra=members.extra_policy(index, target, owner),
        doc=record.doc if record else None,
        rewritten_unless=tuple(rewritten_unless),
        takes_anything="" in rewritten_unless,
        target=target,
    )
    return _with_keys_that_code_takes_out(index, section, validators)


def options_owner(index: Hierarchy, target: str, within: str = "") -> str:
    """Return the class whose pydantic options a config is built with. A plain dataclass has those of its holder."""
    if members.style(index, target) == "pydantic" or "extra" in members.options(index, target):
        return target
    return within


def _declared_fields(index: Hierarchy, target: str, owner: str, options: dict[str, Json]) -> dict[str, Field]:
    """Return the fields that input can fill, with the class's options applied to their types."""
    is_model = members.style(index, target) == "pydantic"
    fields = {}
    for name, (field, _) in members.fields(index, target).items():
        if not field.init and not is_model:  # `init=False` means nothing to a pydantic model
            continue
        if owner:
            fields[name] = replace(field, shape=_under_options(field.shape, options, owner))
        else:
            fields[name] = replace(field, shape=_with_tuples_as_lists(field.shape))
    return fields


def _with_keys_that_code_takes_out(index: Hierarchy, section: Section, validators: list[Validator]) -> Section:
    """Accept the keys that a validator touches though they are no field's, as in `data.pop("old_name")`."""
    fields = dict(section.fields)
    spellings = dict(section.spellings)
    for validator in validators:
        if validator.effect != "sets" or validator.name == "__post_init__":
            continue
        for key in members.affected_keys(index, section.target, validator):
            if key not in section.keys:
                fields.setdefault(key, Field(key))
                spellings[key] = (*section.spellings.get(key, ()), key)
    return replace(section, fields=fields, spellings=spellings)


def _also_accepting(field: Field, *kinds: str) -> Field:
    """Return a field that takes these kinds of value too, whatever its type."""
    shape = replace(field.shape, rewrites=(*field.shape.rewrites, *kinds))
    return replace(field, shape=shape)


def _with_tuples_as_lists(shape: Shape) -> Shape:
    """Return a shape with a bare list in place of each tuple.

    Nothing holds a dataclass to the length of a tuple, and `Tuple[int]` is often meant as any number of them.
    """
    if shape.kind == "tuple":
        return Shape("list")
    return replace(shape, of=tuple(map(_with_tuples_as_lists, shape.of)))


def _under_options(shape: Shape, options: dict[str, Json], owner: str) -> Shape:
    """Return a shape as the options of a pydantic class change it. They reach every part of it."""
    if shape.of:
        shape = replace(shape, of=tuple(_under_options(part, options, owner) for part in shape.of))
    if shape.kind == "config":
        return replace(shape, within=owner)
    if options.keys() <= {"extra", *_NAMING_OPTIONS}:
        return shape
    if shape.kind in ("bool", "int", "float", "str") and not shape.exempt:
        shape = _tightened(shape, options)
    if _holds_text(shape) and any(options.get(name) for name in _TEXT_CHANGING_OPTIONS):
        # The pattern and the length are those of the changed text.
        shape = replace(shape, pattern="", bounds={})
    is_enum = shape.kind == "literal" and shape.name
    if options.get("coerce_numbers_to_str") and (shape.kind == "str" or is_enum):
        shape = replace(shape, rewrites=(*shape.rewrites, "int", "float"))
    return shape


def _tightened(scalar: Shape, options: dict[str, Json]) -> Shape:
    """Return a scalar's shape with the rules that its class's options add. Its own bounds win over theirs."""
    if options.get("strict") is True:
        scalar = replace(scalar, strict=True)
    if scalar.kind == "float" and options.get("allow_inf_nan") is False:
        scalar = replace(scalar, finite=True)
    if scalar.kind == "str":
        bounds = {}
        for bound in ("min_length", "max_length"):
            limit = options.get(f"str_{bound}")
            if isinstance(limit, int):
                bounds[bound] = limit
        scalar = replace(scalar, bounds=bounds | scalar.bounds)
    return scalar


def _holds_text(shape: Shape) -> bool:
    if shape.kind == "union":
        return any(map(_holds_text, shape.of))
    return shape.kind == "str"


def _allowing_for(validator: Validator, keys: list[str], fields: dict[str, Field]) -> dict[str, Field]:
    """Return the fields, loosened by what a validator does to these keys."""
    if validator.effect == "nested":  # its keys are those of other configs
        return fields
    loosened = {}
    for name, field in fields.items():
        is_affected = "*" in keys or name in keys or any(alias in keys for alias in field.aliases)
        if validator.effect == "filters":  # which may drop the nulls too
            field = _also_accepting(field, "none")
        elif is_affected:
            if validator.effect != "fills":  # it may replace a value that is given
                field = _also_accepting(field, *validator.inputs)
            if validator.effect != "rewrites":  # it may supply one that is not
                field = replace(field, required=False)
        loosened[name] = field
    return loosened


def _spellings(field: Field, options: dict[str, Json]) -> tuple[str, ...]:
    """Return the keys that fill a field, in the order in which pydantic looks for them."""
    if not field.aliases or options.get("validate_by_alias") is False:
        return (field.name,)
    if options.get("populate_by_name") or options.get("validate_by_name"):
        return tuple(dict.fromkeys((*field.aliases, field.name)))
    return field.aliases


def _is_opaque(index: Hierarchy, target: str, owner: str, fields: dict[str, Field]) -> bool:
    """Tell whether we cannot know which keys fill a config's fields, or what happens to the values first."""
    if members.options(index, owner).get("alias_generator") or members.builds_itself(index, target):
        return True
    if members.SETTINGS_BASE in index.mro(target):  # the environment fills its fields too
        return True
    if owner and members.unread_bases(index, target):
        return True
    aliases: set[str] = set()
    for field in fields.values():
        aliases.update(field.aliases)
    if not aliases:
        return False
    # A filter that keeps only the names of fields drops their aliases.
    is_filtered = any(validator.effect == "filters" for validator in members.validators(index, target))
    return "*" in aliases or is_filtered or _is_naming_disputed(index, owner)


def _is_naming_disputed(index: Hierarchy, owner: str) -> bool:
    """Tell whether a class and its bases set naming options whose sum varies with pydantic's version."""
    written = set()
    for record in index.lineage(owner):
        for option in _NAMING_OPTIONS:
            if option in record.options:
                written.add((option, bool(record.options[option])))
    return len(written) > 1 and written not in _AGREEING_NAMING_OPTIONS
