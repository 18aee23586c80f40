"""Says how one field of a config differs between two indexes, and whether a file that was valid may now be refused."""

import json
from collections.abc import Iterator
from typing import Literal, NamedTuple

from indexer.lock import members
from indexer.lock.records import Field, Shape
from indexer.plumbing.codec import ABSENT, Json
from indexer.query.signatures import bounds_text

_MAX_CHOICES_SHOWN = 5
_YAML_KINDS = {"config": "dict", "tuple": "list", "set": "list"}
"""The kinds of shape that YAML writes as another."""

Topic = Literal["default", "new required field", "missing target", "code", ""]
"""What a change is about, where that decides how a note presents it."""


class Difference(NamedTuple):
    """One change, in words."""

    detail: str
    is_breaking: bool = False
    topic: Topic = ""


def new_field(field: Field, *, must_be_given: bool) -> Difference:
    """Describe a field that was added. `must_be_given` is false where the config's code fills a required one."""
    if must_be_given:
        return Difference("required", is_breaking=True, topic="new required field")
    if field.required:
        return Difference("")
    return Difference(f"default {_default_text(field)}")


def field_differences(was: Field, now: Field, *, must_be_given: bool) -> Iterator[Difference]:
    """Yield each way in which a field has changed."""
    yield from _of_default(was, now, must_be_given)
    if now.deprecated and not was.deprecated:
        yield Difference("now deprecated")
    lost_aliases = sorted(set(was.aliases) - set(now.aliases))
    if lost_aliases:
        yield Difference(f"no longer has the alias {', '.join(lost_aliases)}", is_breaking=True)
    yield from _of_type(was, now)
    yield from _of_bounds(members.bounds(was.shape), members.bounds(now.shape))


def _default_text(field: Field) -> str:
    if field.default is ABSENT:
        return field.default_source or "?"
    return json.dumps(field.default)


def _of_default(was: Field, now: Field, must_be_given: bool) -> Iterator[Difference]:
    old_default = _default_text(was)
    new_default = _default_text(now)
    is_same_value = was.default is not ABSENT and was.default == now.default  # as 1 and 1.0 are
    if must_be_given and not was.required:
        yield Difference(f"now required, had the default {old_default}", is_breaking=True)
    elif was.required and not now.required:
        yield Difference(f"no longer required, default {new_default}")
    elif not now.required and old_default != new_default and not is_same_value:
        yield Difference(f"default {old_default} -> {new_default}", topic="default")


def _of_type(was: Field, now: Field) -> Iterator[Difference]:
    choices = members.choices(now.shape)
    if choices and _takes_only_choices(now.shape):
        lost_choices = [choice for choice in members.choices(was.shape) if choice not in choices]
        if lost_choices:
            yield Difference(f"no longer accepts {_some_of(lost_choices)}", is_breaking=True)
            return
        if not _takes_only_choices(was.shape):
            yield Difference(f"now one of {_some_of(choices)}", is_breaking=True)
            return
    old_kinds = _accepted_kinds(was.shape)
    new_kinds = _accepted_kinds(now.shape)
    if old_kinds != new_kinds and was.type != now.type:
        lost_kinds = old_kinds - new_kinds
        if "float" in new_kinds:
            lost_kinds.discard("int")
        yield Difference(f"type {was.type} -> {now.type}", bool(lost_kinds) and "any" not in new_kinds)


def _accepted_kinds(shape: Shape) -> set[str]:
    """Return the kinds of YAML value that a shape takes, such as `int`, `list` and `none`."""
    if shape.kind == "union":
        kinds: set[str] = set()
        for option in shape.of:
            kinds |= _accepted_kinds(option)
    elif shape.values:
        kinds = {type(value).__name__.replace("NoneType", "none") for value in shape.values}
    else:
        kinds = {_YAML_KINDS.get(shape.kind, shape.kind)} - {"code"}
    return kinds | set(shape.rewrites)


def _takes_only_choices(shape: Shape) -> bool:
    if shape.kind == "union":
        return all(map(_takes_only_choices, shape.of))
    return shape.kind in ("literal", "none", "code")


def _some_of(values: list[Json]) -> str:
    text = ", ".join(map(repr, values[:_MAX_CHOICES_SHOWN]))
    if len(values) > _MAX_CHOICES_SHOWN:
        text += f" and {len(values) - _MAX_CHOICES_SHOWN} more"
    return text


def _of_bounds(before: dict[str, Json], after: dict[str, Json]) -> Iterator[Difference]:
    if before == after:
        return
    if not after:
        yield Difference("no longer bounded")
        return
    is_tighter = any(_is_tighter(name, limit, before.get(name)) for name, limit in after.items())
    yield Difference(f"must now be {bounds_text(after)}", is_tighter)


def _is_tighter(bound: str, limit: float, earlier_limit: float | None) -> bool:
    if earlier_limit is None:
        return True
    if bound == "multiple_of":
        return limit != earlier_limit
    if bound in ("gt", "ge", "min_length"):
        return limit > earlier_limit
    return limit < earlier_limit
