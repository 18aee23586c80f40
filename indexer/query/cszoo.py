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

_LINK = re.compile(r"\[([^\]\n]*)\]\([^)\n]*\)")


def names(index: Index, kind: str) -> list[str]:
    """What the zoo's registry would list: an entry of its table even if the class is missing, but nothing unloaded."""
    entries = kinds.among(index.own, kinds.foremost(index, kind))
    return sorted({entry.name for entry in entries if entry.loaded is not False or entry.missing})


def info(index: Index, entry: Registration, kind: str) -> Answer:
    if kind == PROCESSOR:
        users = (it for it in index.registrations if entry in index.referenced(it, PROCESSOR, entry.name))
        models = sorted({it.name for it in users if entry.name in it.references.get(PROCESSOR, ())})
        path = None if entry.missing else shown_path(index, entry.file, entry.upstream)
        return {"Name": entry.name, "Path": path, "Supported Models": models}
    return {
        "Name": entry.name,
        "Path": shown_path(index, entry.run_path, entry.upstream),
        "Configs": list(entry.yaml_configs),
        "Dataprocessors": list(entry.references.get(PROCESSOR, ())),
    }


def fields(index: Index, entry: Registration) -> list[Answer]:
    if entry.config is None:
        raise ZooIndexError(
            f"{in_words(entry.kind)} {entry.name!r} has no {'class' if entry.missing else 'config'} in the indexed "
            "tree; `zoo-index describe` shows what is known of it"
        )
    return [
        {"Name": it.name, "Type": it.type, "Default": _default(it), "Description": it.doc and _LINK.sub(r"\1", it.doc)}
        for it in describe_fields(index, members.section_config(index, entry.config, entry.kind))
        if not it.deprecated
    ]


def _default(field: FieldDescription) -> Json:
    if field.required:
        return ""
    if not field.has_default_value:
        return field.default_source
    return (
        f"'{field.default}'" if isinstance(field.default, str) else "None" if field.default is None else field.default
    )
