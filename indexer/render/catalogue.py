"""The whole index as one page that needs no server and no network."""

import base64
import hashlib
import html
import json
import os
import re

from indexer.lock import members
from indexer.lock.edges import edges, node_ids
from indexer.lock.index import Index
from indexer.plumbing.codec import Json
from indexer.query import converters
from indexer.query.descriptions import constructor, describe_fields, signature
from indexer.render.terminal import printable


def _asset(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        return file.read()


def page(index: Index, title: str) -> str:
    # Inside a script element only `<` can end the data early. The script itself writes text nodes, never markup.
    data = json.dumps(_data(index), separators=(",", ":")).replace("<", "\\u003c")
    script = _asset("catalogue.js")
    parts = {
        "title": html.escape(printable(title)),
        "style": _asset("catalogue.css"),
        "script": script,
        "digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "data": data,
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda match: parts[match.group(1)], _asset("catalogue.html"))


def _data(index: Index) -> Json:
    """Entries refer to fields by number, since most fields are inherited by many configs."""
    fields: dict[str, int] = {}
    definitions: dict[str, Json] = {}
    for target, cls in index.classes.items():
        method = constructor(index, target)
        rows = (
            [
                it.name,
                it.type,
                None if it.required else repr(it.default) if it.has_default_value else it.default_source or "",
                it.doc,
                it.deprecated,
                it.choices,
            ]
            for it in describe_fields(index, target)
        )
        definitions[target] = {
            "kind": "class",
            "doc": cls.doc,
            "file": cls.file,
            "signature": method and signature(method),
            "fields": [fields.setdefault(json.dumps(row), len(fields)) for row in rows],
        }
    for target, function in index.functions.items():
        definition = function.definition
        definitions[target] = {
            "kind": "function",
            "doc": definition.doc,
            "file": function.file,
            "signature": signature(definition),
            "fields": [],
        }
    ids = node_ids(index.registrations)
    entries = [
        {
            "id": ids[id(it)],
            "kind": it.kind,
            "name": it.name,
            "target": it.target,
            "file": it.file,
            "config": it.config and members.section_config(index, it.config, it.kind),
            "state": "missing" if it.missing else "never loaded" if it.loaded is False else None,
            "facts": {
                "Run path": it.run_path,
                "YAML configs": ", ".join(it.yaml_configs),
                "Checkpoints": ", ".join(
                    converters.formats([*map(converters.row, converters.of_model(index, it.name))])
                )
                if it.kind == "model"
                else "",
                "Depends on": ", ".join(it.dependencies),
            },
        }
        for it in index.registrations
    ]
    links = sorted(set(edges(index.registrations, index.classes.values())))
    return {
        "entries": entries,
        "definitions": definitions,
        "fields": [*map(json.loads, fields)],
        "edges": links,
        "notice": index.incompleteness(),
    }
