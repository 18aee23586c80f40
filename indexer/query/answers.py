"""The answers of `list` and `describe`, as the JSON that the commands print."""

import os

from indexer.lock.index import Index
from indexer.lock.records import PROCESSOR, ModuleRecord, Registration, type_name
from indexer.plumbing.paths import relative
from indexer.query import converters, definitions, kinds
from indexer.query.definitions import Answer
from indexer.query.names import Subject, find_model

__all__ = ["Answer", "describe", "is_deprecated", "listing", "row", "shown_path"]


def shown_path(index: Index, path: str | None, upstream: str | None = None) -> str | None:
    """Return a path of the lockfile as the user would type it from the working directory."""
    location = index.location(path, upstream)
    if location and os.path.isabs(location):
        return relative(location)
    return location


def row(index: Index, registration: Registration) -> Answer:
    """Return the row of `list` for one registration."""
    return {
        "registry": registration.registry,
        "kind": registration.kind,
        "name": registration.name,
        "target": registration.target,
        "file": shown_path(index, registration.file, registration.upstream),
        "loaded": registration.loaded,
        "loaded_by": [shown_path(index, path, registration.upstream) for path in registration.loaded_by],
    }


def is_deprecated(registration: Registration) -> bool:
    return bool(registration.arguments.get("deprecated_for"))


def listing(index: Index, kind: str | None = None, model: str | None = None) -> list[Answer]:
    """Return the rows of `list`: all registrations, those of a kind, or those that a model uses."""
    registrations = index.own
    if model is not None:
        user = find_model(index, model)
        registrations = [registration for registration in index.registrations if _uses(user, registration)]
    if kind:
        registrations = kinds.among(registrations, kinds.require(index, kind))
    return [row(index, registration) for registration in registrations]


def _uses(user: Registration, used: Registration) -> bool:
    """Tell whether one registration has another for its loss, lists it by name, or is configured by it."""
    if used.kind == "loss" and used.name in user.losses:
        return True
    if used.name in user.references.get(used.kind, ()):
        return user.pinned is None or used.target in user.pinned
    is_its_config = user.config is not None and user.config == used.target and user.name == used.name
    return is_its_config and user is not used


def describe(index: Index, subject: Subject) -> Answer:
    """Return all that the index knows of a registration, a class, a function or a module."""
    if isinstance(subject, Registration):
        return _describe_registration(index, subject)
    if isinstance(subject, ModuleRecord):
        return _describe_module(index, subject)
    target = subject.target
    return {
        "kind": type_name(type(subject)),
        "name": target.rpartition(".")[2],
        "target": target,
        "file": shown_path(index, subject.file, subject.upstream),
        **definitions.definition(index, target),
        **definitions.config(index, target, None),
        "registered_as": [registration.id for registration in index.having("target", target)],
        "used_by": sorted({registration.id for registration in index.having("config", target)}),
    }


def _describe_module(index: Index, module: ModuleRecord) -> Answer:
    return {
        "kind": "module",
        "name": module.target,
        "target": module.target,
        "file": shown_path(index, module.file),
        "doc": module.doc,
        "functions": [{"name": function.name, **definitions.function(function)} for function in module.functions],
        "classes": list(module.classes),
    }


def _describe_registration(index: Index, registration: Registration) -> Answer:
    own_kind = {(registration.registry, registration.kind)}
    answer = row(index, registration) | {"doc": None, "arguments": registration.arguments}
    answer |= definitions.definition(index, registration.target or "")
    answer |= definitions.config(index, registration.target, registration.config)

    of_same_target = kinds.among(index.having("target", registration.target), own_kind)
    aliases = [other for other in of_same_target if other.name != registration.name]
    answer["aliases"] = sorted({alias.name for alias in aliases})
    deprecated_aliases = sorted({alias.name for alias in aliases if is_deprecated(alias)})
    if deprecated_aliases:
        answer["deprecated_aliases"] = deprecated_aliases

    if registration.kind == "model" or kinds.among([registration], kinds.model_kinds(index)):
        answer |= _links_of_model(index, registration)
    namesakes = index.named(registration.name)
    answer["used_by"] = sorted({user.id for user in (*index.referrers, *namesakes) if _uses(user, registration)})
    duplicates = [row(index, other) for other in kinds.among(namesakes, own_kind) if other is not registration]
    if duplicates:
        answer["duplicates"] = duplicates
    if registration.missing:
        answer["missing"] = True
    return answer


def _links_of_model(index: Index, model: Registration) -> Answer:
    return {
        "run_path": shown_path(index, model.run_path, model.upstream),
        "data_processors": list(model.references.get(PROCESSOR, ())),
        "datasets": list(model.references.get("dataset", ())),
        "losses": list(model.losses),
        "yaml_configs": list(model.yaml_configs),
        "yaml_configs_of_others": list(model.yaml_configs_of_others),
        "dependencies": list(model.dependencies),
        "converters": [converters.row(converter) for converter in converters.of_model(index, model.name)],
    }
