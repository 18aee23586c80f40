"""The fields of a config and of the configs nested in it, and the answer of `describe NAME.FIELD`."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from indexer.lock import members
from indexer.lock.index import Index
from indexer.lock.records import Field, ModuleRecord, Registration
from indexer.plumbing.errors import CLOSE, ZooIndexError, did_you_mean, sentence
from indexer.plumbing.findings import Suggestion
from indexer.plumbing.key_advice import MAX_LISTED, with_same_words
from indexer.query import definitions
from indexer.query.answers import Answer, shown_path
from indexer.query.names import AmbiguousError, Subject, find


class NestedField(NamedTuple):
    """A field, as it is reached from an outer config."""

    path: str
    """The keys that lead to it, as in `mixture.num_experts`."""
    field: Field
    config: str
    """The config class that has it, perhaps by inheritance."""


def config_of(index: Index, subject: Subject) -> str | None:
    """Return the config class that is linked to a subject, or else the subject's own class if that is a config."""
    if isinstance(subject, Registration) and subject.config:
        return subject.config
    is_config = subject.target and members.style(index, subject.target) is not None
    return subject.target if is_config else None


def nested_fields(index: Index, config: str) -> Iterator[NestedField]:
    """Yield the fields of a config, and then of each config within it, once and by the shortest path to it."""
    prefixes = {config: ""}
    pending = [config]
    for target in pending:  # which grows as nested configs are met
        for field, _ in members.fields(index, target).values():
            path = prefixes[target] + field.name
            yield NestedField(path, field, target)
            for nested in members.configs_in(field.shape):
                if nested not in prefixes:
                    prefixes[nested] = f"{path}."
                    pending.append(nested)


def describe_field(index: Index, text: str) -> Answer | None:
    """Return the description of `NAME.FIELD` or `NAME.PARAMETER`. None if no such NAME starts the text."""
    parts = text.split(".")
    for length in range(len(parts) - 1, 0, -1):  # a name may have dots of its own
        name, keys = ".".join(parts[:length]), parts[length:]
        try:
            subject = find(index, name)
        except AmbiguousError:
            raise
        except ZooIndexError:
            continue
        if isinstance(subject, ModuleRecord):
            return None
        if config := config_of(index, subject):
            kind, row = "field", _field_row(index, name, _with_sections(index, subject, config), keys)
        else:
            kind, row = "parameter", _parameter_row(index, name, subject.target or "", ".".join(keys))
        owner = index.classes.get(row["defined_in"]) or index.functions.get(row["defined_in"])
        file = shown_path(index, owner.file, owner.upstream) if owner else None
        return row | {"kind": kind, "name": text, "key": row["name"], "target": row["defined_in"], "file": file}
    return None


def _with_sections(index: Index, subject: Subject, config: str) -> list[str]:
    """Return the configs whose fields are the subject's.

    In older zoos a model's config describes a whole params file. The config of its `model` section then comes first.
    """
    if not isinstance(subject, Registration):
        return [config]
    return [members.section_config(index, config, subject.kind), config]


def _field_row(index: Index, name: str, configs: list[str], keys: list[str]) -> Answer:
    """Return the field to which some keys lead from one of the configs."""
    key, *inner_keys = keys
    rows = [row for config in configs for row in definitions.fields(index, config)]
    row = next((row for row in rows if key == row["name"] or key in row["aliases"]), None)
    if row is None:
        raise ZooIndexError(sentence(f"{name} has no field {key!r}", _advice_on_field(index, name, configs, key)))
    if inner_keys:
        return _field_row(index, f"{name}.{key}", row.get("configs", []), inner_keys)
    return row


def _advice_on_field(index: Index, name: str, configs: list[str], key: str) -> str:
    if not configs:
        return "its type is no config"
    fields = [nested for nested in nested_fields(index, configs[0]) if not nested.field.deprecated]
    for nested in fields:
        if nested.field.name == key:
            return f"did you mean {name}.{nested.path}?"
    own = [nested.path for nested in fields if "." not in nested.path]
    question = did_you_mean(key, own, CLOSE) or Suggestion(key, with_same_words(key, own)).question
    if not own:
        return "it has none"
    if len(own) <= MAX_LISTED:
        return question or f"its fields are {', '.join(sorted(own))}"
    return question or f"`zoo-index describe {configs[0]}` lists its fields"


def _parameter_row(index: Index, name: str, target: str, key: str) -> Answer:
    definition = definitions.definition(index, target)
    rows = [row | {"defined_in": target} for row in definition.get("parameters", [])]
    rows += definition.get("inherited_parameters", [])
    by_name = {row["name"]: row for row in rows if "*" not in row["kind"]}
    if key not in by_name:
        advice = (
            did_you_mean(key, by_name, CLOSE) or f"`zoo-index describe {shlex.quote(name)}` shows what is known of it"
        )
        raise ZooIndexError(sentence(f"{name} has no parameter {key!r}", advice))
    row = by_name[key]
    return {
        "name": key,
        "type": row["annotation"] or "",
        "required": row["default"] is None,
        "default_source": row["default"],
        "doc": row["doc"],
        "defined_in": row["defined_in"],
    }
