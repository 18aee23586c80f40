"""Compares two indexes: their registrations, and the keys that YAML may give each one."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from indexer.lock import members
from indexer.lock.index import Index, in_force
from indexer.lock.records import Field, Registration, Shape
from indexer.plumbing.codec import ABSENT, Json
from indexer.query.signatures import bounds_text

_Key = tuple[str, str]
_MAX_NESTING = 3


@dataclass(frozen=True)
class Change:
    change: Literal["added", "removed", "changed"]
    kind: str
    name: str
    field: str | None = None
    detail: str = ""
    breaking: bool = False
    """A YAML file that was valid before may be refused now."""


def compare(old: Index, new: Index) -> list[Change]:
    before, after = _by_name(old), _by_name(new)
    changes = []
    for key in sorted(before.keys() | after.keys(), key=lambda key: (key[0] != "model", key)):
        if key not in after:
            changes.append(_removal(old, before[key], after))
        elif key not in before:
            changes.append(Change("added", *key, detail=_place(after[key])))
        else:
            changes += _changes(old, before[key], new, after[key])
    return changes


def _by_name(index: Index) -> dict[_Key, Registration]:
    groups: dict[_Key, list[Registration]] = {}
    for entry in index.own:
        groups.setdefault((entry.kind, entry.name), []).append(entry)
    return {key: in_force(group)[-1] for key, group in groups.items()}


def _place(entry: Registration) -> str:
    return f"{entry.target} (which is missing)" if entry.missing else entry.target or ""


def _is_config(index: Index, entry: Registration) -> bool:
    return entry.config is None and bool(entry.target and members.style(index, entry.target))


def _removal(old: Index, entry: Registration, after: dict[_Key, Registration]) -> Change:
    if _is_config(old, entry) and any(name == entry.name and it.config for (_, name), it in after.items()):
        return Change("removed", entry.kind, entry.name, detail="its config is now found without a registration")
    is_named_in_yaml = entry.kind != "loss" and not _is_config(old, entry)
    return Change("removed", entry.kind, entry.name, breaking=is_named_in_yaml and entry.loaded is not False)


def _changes(old: Index, was: Registration, new: Index, now: Registration) -> Iterator[Change]:
    key = now.kind, now.name
    if was.target != now.target or was.missing != now.missing:
        yield Change(
            "changed", *key, detail=f"now {_place(now)}, was {_place(was)}", breaking=now.missing and not was.missing
        )
    elif (was.loaded is False) != (now.loaded is False):
        yield Change(
            "changed",
            *key,
            detail="no longer loaded" if was.loaded is not False else "now loaded",
            breaking=now.loaded is False,
        )
    for kind in sorted(was.references.keys() | now.references.keys()):
        had, has = (set(entry.references.get(kind, ())) for entry in (was, now))
        if had - has:
            yield Change(
                "changed",
                *key,
                detail=f"no longer lists {', '.join(sorted(had - has))}",
                breaking=now.pinned is not None,
            )
        if has - had:
            yield Change("changed", *key, detail=f"now lists {', '.join(sorted(has - had))}")
    if was.pinned is None and now.pinned is not None:
        yield Change("changed", *key, detail="now accepts only the data processors that it lists", breaking=True)
    one, other = _config(old, was), _config(new, now)
    if one and other:
        yield from _Fields(old, new, key).compare(one, other, "")
    elif (one or other) and not (was.missing or now.missing):
        yield Change(
            "changed",
            *key,
            detail=f"now checked against {other}" if other else "no longer has a config",
            breaking=bool(other),
        )


def _config(index: Index, entry: Registration) -> str | None:
    """A config that is registered for a component is compared once, as part of that component."""
    if entry.config:
        return members.section_config(index, entry.config, entry.kind)
    is_paired = any(other.config == entry.target for other in index.named(entry.name))
    return entry.target if _is_config(index, entry) and not is_paired else None


def _default(field: Field) -> str:
    return field.default_source or "?" if field.default is ABSENT else json.dumps(field.default)


class _Fields:
    def __init__(self, old: Index, new: Index, key: _Key) -> None:
        self._old, self._new, self._key = old, new, key

    def compare(self, one: str, other: str, prefix: str) -> Iterator[Change]:
        before = {name: field for name, (field, _) in members.fields(self._old, one).items()}
        after = {name: field for name, (field, _) in members.fields(self._new, other).items()}
        aliases = {alias: field.name for field in after.values() for alias in field.aliases}
        is_strict = members.extra_policy(self._new, other) == "forbid"
        filled = members.filled_keys(self._new, other)
        for name in before:
            if name not in after:
                detail = f"now an alias of {aliases[name]}" if name in aliases else ""
                yield Change("removed", *self._key, prefix + name, detail, is_strict and not detail)
        for name, now in after.items():
            is_needed = now.required and name not in filled
            if name not in before:
                detail = "required" if is_needed else "" if now.required else f"default {_default(now)}"
                yield Change("added", *self._key, prefix + name, detail, is_needed)
                continue
            for detail, breaking in _differences(before[name], now, is_needed):
                yield Change("changed", *self._key, prefix + name, detail, breaking)
            nested = [members.configs_in(field.shape) for field in (before[name], now)]
            if all(len(names) == 1 for names in nested) and prefix.count(".") < _MAX_NESTING:
                yield from self.compare(nested[0][0], nested[1][0], f"{prefix}{name}.")


def _kinds(shape: Shape) -> set[str]:
    if shape.kind == "union":
        return {kind for option in shape.of for kind in _kinds(option)} | set(shape.rewrites)
    same = {"config": "dict", "tuple": "list", "set": "list"}
    literals = {type(value).__name__.replace("NoneType", "none") for value in shape.values}
    return (literals or {same.get(shape.kind, shape.kind)}) - {"code"} | set(shape.rewrites)


def _is_closed(shape: Shape) -> bool:
    return all(map(_is_closed, shape.of)) if shape.kind == "union" else shape.kind in ("literal", "none", "code")


def _differences(was: Field, now: Field, is_needed: bool) -> Iterator[tuple[str, bool]]:
    if is_needed and not was.required:
        yield f"now required, had the default {_default(was)}", True
    elif was.required and not now.required:
        yield f"no longer required, default {_default(now)}", False
    elif not now.required and _default(was) != _default(now) and not (was.default == now.default is not ABSENT):
        yield f"default {_default(was)} -> {_default(now)}", False
    if now.deprecated and not was.deprecated:
        yield "now deprecated", False
    if lost := sorted(set(was.aliases) - set(now.aliases)):
        yield f"no longer has the alias {', '.join(lost)}", True
    had, has = _kinds(was.shape), _kinds(now.shape)
    choices = members.choices(now.shape)
    gone = [value for value in members.choices(was.shape) if value not in choices]
    if _is_closed(now.shape) and choices and (gone or not _is_closed(was.shape)):
        yield (
            f"no longer accepts {_few(gone)}" if gone else f"now one of {_few(choices)}",
            True,
        )
    elif had != has and was.type != now.type:
        yield (
            f"type {was.type} -> {now.type}",
            "any" not in has and bool(had - has - ({"int"} if "float" in has else set())),
        )
    if (bounds := members.bounds(now.shape)) != (earlier := members.bounds(was.shape)):
        is_tighter = any(_is_tighter(name, limit, earlier.get(name)) for name, limit in bounds.items())
        yield f"must now be {bounds_text(bounds)}" if bounds else "no longer bounded", is_tighter


def _few(values: list[Json]) -> str:
    return ", ".join(map(repr, values[:5])) + (f" and {len(values) - 5} more" if len(values) > 5 else "")


def _is_tighter(name: str, limit: object, earlier: object) -> bool:
    if not (isinstance(limit, int | float) and isinstance(earlier, int | float)):
        return True
    return (
        limit > earlier
        if name in ("gt", "ge", "min_length")
        else limit < earlier
        if name != "multiple_of"
        else limit != earlier
    )
