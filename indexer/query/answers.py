"""The answers of `list` and `describe`, as the JSON that the commands print."""

import os

from indexer.lock.index import Index
from indexer.lock.records import PROCESSOR, ModuleRecord, Registration, type_name
from indexer.plumbing.codec import Json
from indexer.plumbing.paths import relative
from indexer.query import converters, definitions, kinds
from indexer.query.names import Subject, find_model

Answer = dict[str, Json]


def shown_path(index: Index, path: str | None, upstream: str | None = None) -> str | None:
    location = index.location(path, upstream)
    return relative(location) if location and os.path.isabs(location) else location


def row(index: Index, entry: Registration) -> Answer:
    return {
        "registry": entry.registry,
        "kind": entry.kind,
        "name": entry.name,
        "target": entry.target,
        "file": shown_path(index, entry.file, entry.upstream),
        "loaded": entry.loaded,
        "loaded_by": [shown_path(index, path, entry.upstream) for path in entry.loaded_by],
    }


def is_deprecated(entry: Registration) -> bool:
    return bool(entry.arguments.get("deprecated_for"))


def listing(index: Index, kind: str | None = None, model: str | None = None) -> list[Answer]:
    entries = index.own
    if model is not None:
        subject = find_model(index, model)
        entries = [entry for entry in index.registrations if _uses(subject, entry)]
    if kind:
        entries = kinds.among(entries, kinds.require(index, kind))
    return [row(index, entry) for entry in entries]


def _uses(user: Registration, entry: Registration) -> bool:
    if entry.kind == "loss" and entry.name in user.losses:
        return True
    if entry.name in user.references.get(entry.kind, ()):
        return user.pinned is None or entry.target in user.pinned
    return user.config is not None and user.config == entry.target and user.name == entry.name and user is not entry


def describe(index: Index, subject: Subject) -> Answer:
    if isinstance(subject, Registration):
        return _registration(index, subject)
    kind = type_name(type(subject))
    answer: Answer = {
        "kind": kind,
        "name": subject.target if isinstance(subject, ModuleRecord) else subject.target.rpartition(".")[2],
        "target": subject.target,
        "file": shown_path(index, subject.file, getattr(subject, "upstream", None)),
    }
    if isinstance(subject, ModuleRecord):
        functions = [{"name": it.name, **definitions.function(it)} for it in subject.functions]
        return answer | {"doc": subject.doc, "functions": functions, "classes": list(subject.classes)}
    answer |= definitions.definition(index, subject.target) | definitions.config(index, subject.target, None)
    answer["registered_as"] = [entry.id for entry in index.having("target", subject.target)]
    answer["used_by"] = sorted({entry.id for entry in index.having("config", subject.target)})
    return answer


def _registration(index: Index, entry: Registration) -> Answer:
    answer = row(index, entry) | {"doc": None, "arguments": entry.arguments}
    answer |= definitions.definition(index, entry.target or "") | definitions.config(index, entry.target, entry.config)
    own_kind = {(entry.registry, entry.kind)}
    aliases = [it for it in kinds.among(index.having("target", entry.target), own_kind) if it.name != entry.name]
    answer["aliases"] = sorted({it.name for it in aliases})
    if deprecated := sorted({it.name for it in aliases if is_deprecated(it)}):
        answer["deprecated_aliases"] = deprecated
    if entry.kind == "model" or kinds.among([entry], kinds.model_kinds(index)):
        answer |= {
            "run_path": shown_path(index, entry.run_path, entry.upstream),
            "data_processors": list(entry.references.get(PROCESSOR, ())),
            "datasets": list(entry.references.get("dataset", ())),
            "losses": list(entry.losses),
            "yaml_configs": list(entry.yaml_configs),
            "yaml_configs_of_others": list(entry.yaml_configs_of_others),
            "dependencies": list(entry.dependencies),
            "converters": [converters.row(it) for it in converters.of_model(index, entry.name)],
        }
    answer["used_by"] = sorted({user.id for user in (*index.referrers, *index.named(entry.name)) if _uses(user, entry)})
    if rivals := [row(index, it) for it in kinds.among(index.named(entry.name), own_kind) if it is not entry]:
        answer["duplicates"] = rivals
    return answer | ({"missing": True} if entry.missing else {})
