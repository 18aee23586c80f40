"""Narrows a shape by the arguments of `Field` and its kin, as in `Field(gt=0, strict=True)`.

An argument that is not listed here lifts every rule, since we cannot tell what it lets through.
"""

from dataclasses import replace

from indexer.interpreter.known import to_json
from indexer.interpreter.values import Value
from indexer.lock.records import Shape
from indexer.schemas.inspector import truth

BOUNDS = ("gt", "ge", "lt", "le", "multiple_of", "min_length", "max_length")

_ANY_INPUT = "any"
"""In `Shape.rewrites`, it says that code may change any input before it is checked. No value is then refused."""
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
    """Return a shape with the rules that these arguments add. Each replaces an earlier rule of its name."""
    given: dict[str, Value] = {}
    for key, value in keywords.items():
        if value is not None:
            given[_OLD_NAMES.get(key, key)] = value
    if given.keys() <= _HARMLESS and not shape.bounds:  # as for most fields
        return shape
    for key, value in given.items():
        if key not in _MODELLED and key not in _HARMLESS and truth(value) is not False:
            shape = replace(shape, rewrites=(_ANY_INPUT,))
    discriminator = given.get("discriminator")
    if isinstance(discriminator, str):
        shape = replace(shape, discriminator=discriminator)
    bounds = {key: limit for key, limit in shape.bounds.items() if key not in given}
    if not _is_converted(shape):
        bounds |= _known_limits(given)
    if _may_drop_items(shape):
        bounds.pop("max_length", None)
    return _with_rules(replace(shape, bounds=bounds), given)


def _known_limits(given: dict[str, Value]) -> dict[str, float]:
    limits = {}
    for key in BOUNDS:
        limit = to_json(given.get(key))
        if isinstance(limit, (int, float)):
            limits[key] = limit
    return limits


def _is_converted(shape: Shape) -> bool:
    """Tell whether an after-validator has replaced the value by the time that a later rule sees it."""
    if shape.converted:
        return True
    return shape.kind == "union" and any(map(_is_converted, shape.of))


def _may_drop_items(shape: Shape) -> bool:
    """Tell whether code may leave items out of a collection, as `OnErrorOmit` does, before it is measured."""
    if shape.kind == "union":
        return any(map(_may_drop_items, shape.of))
    return any(_ANY_INPUT in part.rewrites for part in shape.of)


def _with_rules(shape: Shape, given: dict[str, Value], *, may_narrow: bool = True) -> Shape:
    """Apply strictness, the pattern and finiteness. They reach through `Optional`, but through no other union.

    A field that overrides a rule may be `exempt` from the options of its class. Here `depth` takes "3":

        model_config = ConfigDict(strict=True)
        depth: int = Field(strict=False)
    """
    if shape.converted:
        may_narrow = False
    if shape.kind == "union":
        if sum(option.kind != "none" for option in shape.of) != 1:
            may_narrow = False
        return replace(shape, of=tuple(_with_rules(option, given, may_narrow=may_narrow) for option in shape.of))
    if shape.kind == "none":
        return shape
    # A limit that cannot be worked out still replaces the one that was there.
    unknown_limits = (given.keys() & set(BOUNDS)) - _known_limits(given).keys()
    shape = replace(shape, bounds={key: limit for key, limit in shape.bounds.items() if key not in unknown_limits})
    is_exempt = shape.exempt or bool(unknown_limits)
    if "strict" in given:
        shape = replace(shape, strict=may_narrow and truth(given["strict"]) is True)
        is_exempt = is_exempt or not shape.strict
    if "allow_inf_nan" in given:
        shape = replace(shape, finite=may_narrow and truth(given["allow_inf_nan"]) is False)
        is_exempt = is_exempt or not shape.finite
    if "pattern" in given:
        pattern = to_json(given["pattern"])
        if not may_narrow or not isinstance(pattern, str):
            pattern = ""
        shape = replace(shape, pattern=pattern)
    return replace(shape, exempt=is_exempt)
