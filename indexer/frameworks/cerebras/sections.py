"""What one mapping in a params file may hold, with the effects of its config's own code allowed for."""

from dataclasses import dataclass, replace
from functools import cached_property

from indexer.lock import members
from indexer.lock import records as r
from indexer.lock.hierarchy import Hierarchy
from indexer.plumbing.codec import Json

_NAMING = ("populate_by_name", "validate_by_name", "validate_by_alias")
_TEXT_CHANGES = ("str_strip_whitespace", "str_to_lower", "str_to_upper")


@dataclass(frozen=True)
class Section:
    title: str
    fields: dict[str, r.Field]
    spellings: dict[str, tuple[str, ...]]
    """The keys that can fill each field. The first that is given does, and one key may fill several fields."""
    extra: str
    """What happens to any other key: `forbid`, `ignore`, `allow`, or `unknown`."""
    doc: str | None = None
    rewritten_unless: tuple[str, ...] = ()
    """For each validator that may change anything, the key whose presence stops it, or an empty string."""
    takes_anything: bool = False
    """Its code may also accept something that is not a mapping."""
    target: str = ""
    """The config class, if it comes from one."""

    @cached_property
    def keys(self) -> dict[str, str]:
        """Each accepted key, with a field that it can fill."""
        return {key: name for name, keys in self.spellings.items() for key in keys}


def from_signature(shape: r.Shape) -> Section:
    """A constructor's keys. It takes None wherever that is the default, whatever the annotation says."""
    fields = {it.name: _accepting(it, "none") if it.default is None else it for it in shape.fields}
    return Section(shape.name, fields, {name: (name,) for name in fields}, "forbid" if shape.strict else "allow")


def _accepting(field: r.Field, *inputs: str) -> r.Field:
    return replace(field, shape=replace(field.shape, rewrites=(*field.shape.rewrites, *inputs)))


def _loosened(shape: r.Shape) -> r.Shape:
    """Nothing holds a dataclass to the length of a tuple, and `Tuple[int]` is often meant as any number of them."""
    if shape.kind == "tuple":
        return r.Shape("list")
    return replace(shape, of=tuple(map(_loosened, shape.of)))


def _configured(shape: r.Shape, options: dict[str, Json], owner: str) -> r.Shape:
    """A shape under the options of a pydantic class, which reach every part of it."""
    if shape.of:
        shape = replace(shape, of=tuple(_configured(part, options, owner) for part in shape.of))
    if shape.kind == "config":
        return replace(shape, within=owner)
    if options.keys() <= {"extra", *_NAMING}:
        return shape
    if shape.kind in ("bool", "int", "float", "str") and not shape.exempt:
        shape = replace(shape, strict=shape.strict or options.get("strict") is True)
        shape = replace(shape, finite=shape.finite or (shape.kind == "float" and options.get("allow_inf_nan") is False))
    if shape.kind == "str" and not shape.exempt:
        limits = {key: options.get(f"str_{key}") for key in ("min_length", "max_length")}
        shape = replace(shape, bounds={key: it for key, it in limits.items() if isinstance(it, int)} | shape.bounds)
    if _holds_text(shape) and any(options.get(name) for name in _TEXT_CHANGES):
        shape = replace(shape, pattern="", bounds={})
    if options.get("coerce_numbers_to_str") and (shape.kind == "str" or (shape.kind == "literal" and shape.name)):
        shape = replace(shape, rewrites=(*shape.rewrites, "int", "float"))
    return shape


def _holds_text(shape: r.Shape) -> bool:
    return shape.kind == "str" or (shape.kind == "union" and any(map(_holds_text, shape.of)))


def options_owner(index: Hierarchy, target: str, within: str = "") -> str:
    """The class whose pydantic options a config is built with. A plain dataclass has those of the class around it."""
    return target if members.style(index, target) == "pydantic" or "extra" in members.options(index, target) else within


def from_config(index: Hierarchy, target: str, within: str = "") -> Section:
    owner = options_owner(index, target, within)
    options, validators = members.options(index, owner), members.validators(index, target)
    is_model = members.style(index, target) == "pydantic"
    fields = {
        name: replace(field, shape=_configured(field.shape, options, owner) if owner else _loosened(field.shape))
        for name, (field, _) in members.fields(index, target).items()
        if field.init or is_model
    }
    for validator in validators:
        fields = _allowing_for(validator, members.affected_keys(index, target, validator), fields)
    unless = [it.unless for it in validators if it.effect == "anything"]
    if _is_opaque(index, target, owner, fields):
        unless.append("")
    spellings = {name: _spellings(field, options) for name, field in fields.items()}
    section = Section(
        target.rpartition(".")[2],
        fields,
        spellings,
        members.extra_policy(index, target, owner),
        index.classes[target].doc if target in index.classes else None,
        tuple(unless),
        "" in unless,
        target,
    )
    setters = (it for it in validators if it.effect == "sets" and it.name != "__post_init__")
    passing = [key for it in setters for key in members.affected_keys(index, target, it) if key not in section.keys]
    # The code may take such a key out again.
    return replace(
        section,
        fields={**fields, **{key: r.Field(key) for key in passing if key not in fields}},
        spellings=spellings | {key: (*spellings.get(key, ()), key) for key in passing},
    )


def _allowing_for(validator: r.Validator, keys: list[str], fields: dict[str, r.Field]) -> dict[str, r.Field]:
    changed = {}
    for name, field in fields.items():
        if validator.effect == "filters":
            changed[name] = _accepting(field, "none")
        elif validator.effect != "nested" and {"*", name, *field.aliases} & set(keys):
            field = field if validator.effect == "fills" else _accepting(field, *validator.inputs)
            changed[name] = field if validator.effect == "rewrites" else replace(field, required=False)
    return fields | changed


def _spellings(field: r.Field, options: dict[str, Json]) -> tuple[str, ...]:
    if not field.aliases or options.get("validate_by_alias") is False:
        return (field.name,)
    by_name = options.get("populate_by_name") or options.get("validate_by_name")
    return tuple(dict.fromkeys((*field.aliases, field.name))) if by_name else field.aliases


def _is_opaque(index: Hierarchy, target: str, owner: str, fields: dict[str, r.Field]) -> bool:
    """Whether we cannot tell which keys fill the fields, or what happens to the values first."""
    if members.options(index, owner).get("alias_generator") or members.builds_itself(index, target):
        return True
    if members.SETTINGS_BASE in index.mro(target) or (owner and members.unread_bases(index, target)):
        return True
    aliases = {alias for field in fields.values() for alias in field.aliases}
    is_filtered = any(it.effect == "filters" for it in members.validators(index, target))
    return "*" in aliases or (bool(aliases) and (is_filtered or _is_naming_disputed(index, owner)))


def _is_naming_disputed(index: Hierarchy, owner: str) -> bool:
    """Pydantic derives these options from each other and hands the results down, in ways that vary by version."""
    said = {(key, bool(cls.options[key])) for cls in index.lineage(owner) for key in _NAMING if key in cls.options}
    return len(said) > 1 and said not in (
        {("validate_by_name", True), ("validate_by_alias", True)},
        {("validate_by_name", True), ("validate_by_alias", False)},
        {("validate_by_name", True), ("populate_by_name", True)},
    )
