"""What a new config for a component holds: its name, its required keys, and then the others with their defaults."""

import ast
import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from indexer.lock import members
from indexer.lock.index import Index
from indexer.lock.records import Registration
from indexer.plumbing.codec import ABSENT, Json
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.docstrings import parameter_docs
from indexer.query import parameters


@dataclass(frozen=True)
class StarterKey:
    """One key of a new config."""

    name: str
    value: Json = ABSENT
    """What it is set to, or else its default if that is plain data."""
    source: str = ""
    """The default as the code spells it."""
    is_written: bool = True
    """Whether the new config sets it. A required key is set even where its value is left to the user."""
    type: str = ""
    doc: str = ""
    keys: "tuple[StarterKey, ...] | None" = None
    """The keys inside it, if it is a mapping."""
    is_list: bool = False
    """That mapping is the one item of a list."""


def keys_of(
    index: Index, component: Registration, *, supplied: Sequence[str] = (), positional: int = 0
) -> list[StarterKey]:
    """Return the keys of a component's config class, or else of its constructor, the required ones first.

    The code that builds it passes the `supplied` keywords and so many `positional` arguments, so those are left out.
    """
    if component.config and component.config in index.classes:
        keys = _of_fields(index, members.section_config(index, component.config, component.kind))
    else:
        keys = _of_parameters(index, component.target or "")[positional:]
    to_write = [key for key in keys if key.name not in supplied]
    return sorted(to_write, key=lambda key: not key.is_written)


def _of_fields(index: Index, config: str) -> list[StarterKey]:
    filled_by_code = members.filled_keys(index, config)
    keys = []
    for field, owner in members.fields(index, config).values():
        if not field.init or field.deprecated:
            continue
        key = StarterKey(
            name=next((alias for alias in field.aliases if alias != "*"), field.name),
            value=field.default,
            source=field.default_source or "",
            is_written=field.required and field.name not in filled_by_code,
            type=field.type,
            doc=field.doc or parameters.doc_of(index, config, field.name, owner) or "",
        )
        keys.append(key)
    return keys


def _of_parameters(index: Index, target: str) -> list[StarterKey]:
    function_docs = {}
    if target in index.functions:
        function_docs = parameter_docs(index.functions[target].definition.doc)
    keys = []
    for parameter, owner in (*parameters.own(index, target), *parameters.inherited(index, target)):
        if parameter.kind not in ("either", "keyword"):
            continue
        name = parameter.name
        key = StarterKey(
            name=name,
            value=literal(parameter.default or ""),
            source=parameter.default or "",
            is_written=parameter.default is None,
            type=parameter.annotation or "",
            doc=function_docs.get(name) or parameters.doc_of(index, target, name, owner, parameter.default) or "",
        )
        keys.append(key)
    return keys


def literal(source: str) -> Json:
    """Return the value of a default that is written as plain data, or else ABSENT."""
    with contextlib.suppress(ValueError, SyntaxError, TypeError):
        return _as_json(ast.literal_eval(source))
    return ABSENT


def _as_json(value: object) -> Json:
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if value is None or isinstance(value, str | int | float):
        return value
    raise ValueError(value)


def with_values(keys: Sequence[StarterKey], values: Mapping[str, Json]) -> list[StarterKey]:
    """Return keys with those that another config sets given its values, in its order and before the rest."""
    unset = {key.name: key for key in keys}
    written = []
    for name, value in values.items():
        key = unset.pop(name, StarterKey(name))
        written.append(replace(key, value=value, source="", is_written=True))
    return [*written, *unset.values()]


def nested(path: Sequence[str], keys: Sequence[StarterKey]) -> list[StarterKey]:
    """Return keys inside the mappings that a path names, the outermost first."""
    for name in reversed(path):
        keys = [StarterKey(name, keys=tuple(keys))]
    return list(keys)


def joined(keys: Sequence[StarterKey]) -> list[StarterKey]:
    """Return keys with the mappings of one name made one."""
    by_name: dict[str, StarterKey] = {}
    for key in keys:
        first = by_name.setdefault(key.name, key)
        if first is not key and first.keys is not None:
            inner_keys = joined([*first.keys, *(key.keys or ())])
            by_name[key.name] = replace(first, keys=tuple(inner_keys))
    return list(by_name.values())
