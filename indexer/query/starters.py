"""What a new config for a component holds: its name, its required keys, and then the others with their defaults."""

import ast
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from indexer.lock import members
from indexer.lock.index import Index
from indexer.lock.records import Registration
from indexer.plumbing.codec import ABSENT, Json
from indexer.query import parameters
from indexer.query.docstrings import parameter_docs


@dataclass(frozen=True)
class Key:
    name: str
    value: Json = ABSENT
    """For a key that is not required, its default, if that is plain data."""
    source: str = ""
    """The default as the code spells it."""
    is_required: bool = True
    type: str = ""
    doc: str = ""
    keys: "tuple[Key, ...] | None" = None
    """Those of a mapping."""


def keys_of(index: Index, entry: Registration, *, supplied: Sequence[str] = (), positional: int = 0) -> list[Key]:
    """Those of its config class if it has one, and else of its constructor, less what the building code passes."""
    if entry.config and entry.config in index.classes:
        found = _fields(index, members.section_config(index, entry.config, entry.kind))
    else:
        found = _parameters(index, entry.target or "")[positional:]
    return sorted((key for key in found if key.name not in supplied), key=lambda key: not key.is_required)


def _fields(index: Index, config: str) -> list[Key]:
    found, filled = [], members.filled_keys(index, config)
    for field, owner in members.fields(index, config).values():
        if field.init and not field.deprecated:
            name = next((it for it in field.aliases if it != "*"), field.name)
            doc = field.doc or parameters.doc_of(index, config, field.name, owner) or ""
            is_required = field.required and field.name not in filled
            found.append(Key(name, field.default, field.default_source or "", is_required, field.type, doc))
    return found


def _parameters(index: Index, target: str) -> list[Key]:
    found = []
    docs = parameter_docs(index.functions[target].definition.doc) if target in index.functions else {}
    for it, owner in (*parameters.own(index, target), *parameters.inherited(index, target)):
        if it.kind in ("either", "keyword"):
            doc = docs.get(it.name) or parameters.doc_of(index, target, it.name, owner, it.default) or ""
            key = Key(it.name, ABSENT, it.default or "", it.default is None, it.annotation or "", doc)
            with contextlib.suppress(ValueError, SyntaxError, TypeError):
                key = replace(key, value=_plain(ast.literal_eval(key.source)))
            found.append(key)
    return found


def _plain(value: object) -> Json:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if value is None or isinstance(value, str | int | float):
        return value
    raise ValueError(value)


def nested(path: Sequence[str], keys: Sequence[Key]) -> list[Key]:
    for name in reversed(path):
        keys = [Key(name, keys=tuple(keys))]
    return list(keys)


def joined(keys: Sequence[Key]) -> list[Key]:
    """With the mappings of one name made one."""
    found: dict[str, Key] = {}
    for key in keys:
        first = found.setdefault(key.name, key)
        if first is not key and first.keys is not None:
            found[key.name] = replace(first, keys=tuple(joined([*first.keys, *(key.keys or ())])))
    return list(found.values())
