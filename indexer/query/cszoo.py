"""The answers of the `model` and `data_processor` commands, with the keys that `cszoo` gives them."""

import re

from indexer.lock import members
from indexer.lock.index import Index
from indexer.lock.kinds import in_words
from indexer.lock.records import PROCESSOR, Registration
from indexer.plumbing.codec import Json
from indexer.plumbing.errors import ZooIndexError
from indexer.query import kinds
from indexer.query.answers import Answer, shown_path
from indexer.query.descriptions import FieldDescription, describe_fields

_MARKDOWN_LINK = re.compile(r"\[([^\]\n]*)\]\([^)\n]*\)")


def names(index: Index, kind: str) -> list[str]:
    """Return the names that the zoo's own registry would list, even an entry of its table whose class is gone."""
    registrations = kinds.among(index.own, kinds.foremost(index, kind))
    return sorted({registration.name for registration in registrations if registration.is_listed})


def info(index: Index, registration: Registration, kind: str) -> Answer:
    """Return the answer of `model info` or `data_processor info`."""
    if kind != PROCESSOR:
        return {
            "Name": registration.name,
            "Path": shown_path(index, registration.run_path, registration.upstream),
            "Configs": list(registration.yaml_configs),
            "Dataprocessors": list(registration.references.get(PROCESSOR, ())),
        }
    path = None if registration.missing else shown_path(index, registration.file, registration.upstream)
    return {"Name": registration.name, "Path": path, "Supported Models": _models_that_list(index, registration)}


def _models_that_list(index: Index, processor: Registration) -> list[str]:
    models = set()
    for model in index.registrations:
        lists_the_name = processor.name in model.references.get(PROCESSOR, ())
        if lists_the_name and processor in index.referenced(model, PROCESSOR, processor.name):
            models.add(model.name)
    return sorted(models)


def fields(index: Index, registration: Registration) -> list[Answer]:
    """Return the answer of `model describe` or `data_processor describe`: the fields that are not deprecated."""
    if registration.config is None:
        lacking = "class" if registration.missing else "config"
        problem = f"{in_words(registration.kind)} {registration.name!r} has no {lacking} in the indexed tree"
        raise ZooIndexError(f"{problem}; `zoo-index describe` shows what is known of it")
    rows = []
    for field in describe_fields(index, members.section_config(index, registration.config, registration.kind)):
        if not field.deprecated:
            description = field.doc and _MARKDOWN_LINK.sub(r"\1", field.doc)
            rows.append(
                {"Name": field.name, "Type": field.type, "Default": _default(field), "Description": description}
            )
    return rows


def _default(field: FieldDescription) -> Json:
    if field.required:
        return ""
    if not field.has_default_value:
        return field.default_source
    if isinstance(field.default, str):
        return f"'{field.default}'"
    if field.default is None:
        return "None"
    return field.default
