"""Narrows a shape by the arguments of `Field` and its kin. An argument that is not listed here lifts every rule."""

from dataclasses import replace

from indexer.interpreter.known import to_json
from indexer.interpreter.values import Value
from indexer.lock.records import Shape
from indexer.schemas.inspector import truth

BOUNDS = ("gt", "ge", "lt", "le", "multiple_of", "min_length", "max_length")

_OLD_NAMES = {"min_items": "min_length", "max_items": "max_length"}
_MODELLED = {*BOUNDS, *_OLD_NAMES, "strict", "pattern", "allow_inf_nan", "discriminator"}
_HARMLESS = {
    "default", "default_factory", "alias", "validation_alias", "serialization_alias", "alias_priority", "title",
    "field_title_generator", "description", "examples", "example", "exclude", "exclude_if", "deprecated", "frozen",
    "json_schema_extra", "validate_default", "repr", "init", "init_var", "kw_only", "hash", "compare", "metadata",
    "max_digits", "decimal_places", "union_mode", "fail_fast", "item_type", "ascii_only",
}  # fmt: skip
"""These change nothing of what a value may be, or only refuse more."""


def constrain(shape: Shape, keywords: dict[str, Value]) -> Shape:
    given: dict[str, Value] = {_OLD_NAMES.get(key, key): value for key, value in keywords.items() if value is not None}
    if any(key not in _MODELLED | _HARMLESS and truth(value) is not False for key, value in given.items()):
        shape = replace(shape, rewrites=("any",))
    if isinstance(discriminator := given.get("discriminator"), str):
        shape = replace(shape, discriminator=discriminator)
    bounds = {key: limit for key, limit in shape.bounds.items() if key not in given}
    if not _is_converted(shape):
        bounds |= {key: limit for key in BOUNDS if isinstance(limit := to_json(given.get(key)), int | float)}
    if _may_drop_items(shape):
        bounds.pop("max_length", None)
    return _with_rules(replace(shape, bounds=bounds), given)


def _is_converted(shape: Shape) -> bool:
    return shape.converted or (shape.kind == "union" and any(map(_is_converted, shape.of)))


def _may_drop_items(shape: Shape) -> bool:
    if shape.kind == "union":
        return any(map(_may_drop_items, shape.of))
    return any("any" in part.rewrites for part in shape.of)


def _with_rules(shape: Shape, given: dict[str, Value], *, may_narrow: bool = True) -> Shape:
    """Strictness, the pattern and finiteness. They reach through `Optional`, and replace what was said before."""
    may_narrow = may_narrow and not shape.converted
    if shape.kind == "union":
        may_narrow = may_narrow and sum(option.kind != "none" for option in shape.of) == 1
        return replace(shape, of=tuple(_with_rules(option, given, may_narrow=may_narrow) for option in shape.of))
    if shape.kind == "none":
        return shape
    # A limit that cannot be worked out still replaces the one that was there.
    unread = {key for key in BOUNDS if key in given and not isinstance(to_json(given[key]), int | float)}
    shape = replace(shape, bounds={key: limit for key, limit in shape.bounds.items() if key not in unread})
    is_exempt = shape.exempt or bool(unread)
    if "strict" in given:
        shape = replace(shape, strict=may_narrow and truth(given["strict"]) is True)
        is_exempt = is_exempt or not shape.strict
    if "allow_inf_nan" in given:
        shape = replace(shape, finite=may_narrow and truth(given["allow_inf_nan"]) is False)
        is_exempt = is_exempt or not shape.finite
    if "pattern" in given:
        pattern = to_json(given["pattern"])
        shape = replace(shape, pattern=pattern if may_narrow and isinstance(pattern, str) else "")
    return replace(shape, exempt=is_exempt)
