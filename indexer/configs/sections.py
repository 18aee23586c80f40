"""What one mapping in a params file may hold, with the effects of its config's own code allowed for."""

from dataclasses import dataclass, replace

from indexer.lock import members
from indexer.lock import records as r
from indexer.lock.hierarchy import Hierarchy


@dataclass(frozen=True)
class Section:
    title: str
    fields: dict[str, r.Field]
    keys: dict[str, str]
    """The field that each accepted key fills."""
    extra: str
    """What happens to any other key: `forbid`, `ignore`, `allow`, or `unknown`."""
    doc: str | None = None
    rewritten_unless: tuple[str, ...] = ()
    """For each validator that may change anything, the key whose presence stops it, or an empty string."""
    takes_anything: bool = False
    """Its code may also accept something that is not a mapping."""


def from_signature(shape: r.Shape) -> Section:
    """A constructor's keys. It takes None wherever that is the default, whatever the annotation says."""
    fields = {it.name: _accepting(it, "none") if it.default is None else it for it in shape.fields}
    return Section(shape.name, fields, {name: name for name in fields}, "forbid" if shape.strict else "allow")


def _accepting(field: r.Field, *inputs: str) -> r.Field:
    return replace(field, shape=replace(field.shape, rewrites=(*field.shape.rewrites, *inputs)))


def _loosened(shape: r.Shape) -> r.Shape:
    """Nothing holds a dataclass to the length of a tuple, and `Tuple[int]` is often meant as any number of them."""
    if shape.kind == "tuple":
        return r.Shape("list")
    return replace(shape, of=tuple(map(_loosened, shape.of)))


def from_config(index: Hierarchy, target: str) -> Section:
    options, validators = members.options(index, target), members.validators(index, target)
    fields = {name: field for name, (field, _) in members.fields(index, target).items() if field.init}
    extra, passing = members.extra_policy(index, target), set()
    if members.style(index, target) == "dataclass":
        fields = {name: replace(field, shape=_loosened(field.shape)) for name, field in fields.items()}
    for validator in (it for it in validators if it.effect != "nested"):
        keys = members.affected_keys(index, target, validator)
        for name, field in fields.items():
            if validator.effect == "filters":
                fields[name] = _accepting(field, "none")
            elif {"*", name, *field.aliases} & set(keys):
                field = field if validator.effect == "fills" else _accepting(field, *validator.inputs)
                fields[name] = field if validator.effect == "rewrites" else replace(field, required=False)
        if validator.effect == "sets" and validator.name != "__post_init__":
            passing.update(keys)
    if any(
        options.get(name) for name in ("coerce_numbers_to_str", "str_strip_whitespace", "str_to_lower", "str_to_upper")
    ):
        fields = {
            name: _accepting(it, "str", "int", "float") if "'str'" in repr(it.shape) else it
            for name, it in fields.items()
        }
    by_name = options.get("populate_by_name") or options.get("validate_by_name")
    keys_to_fields = {name: name for name, it in fields.items() if by_name or not it.aliases}
    keys_to_fields |= {alias: name for name, it in fields.items() for alias in it.aliases}
    for key in passing - keys_to_fields.keys():  # the code may take it out again
        fields[key], keys_to_fields[key] = r.Field(key), key
    unless = [it.unless for it in validators if it.effect == "anything"]
    if options.get("alias_generator") or "*" in keys_to_fields or members.builds_itself(index, target):
        unless.append("")
    doc = index.classes[target].doc if target in index.classes else None
    return Section(target.rpartition(".")[2], fields, keys_to_fields, extra, doc, tuple(unless), "" in unless)
