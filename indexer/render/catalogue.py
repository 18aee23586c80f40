"""The whole index as one page that needs no server and no network."""

import base64
import hashlib
import html
import json
import os
import re

from indexer.lock.edges import edges, node_ids
from indexer.lock.index import Index
from indexer.lock.records import Registration, UnreadableRecord
from indexer.plumbing.codec import Json
from indexer.query import answers
from indexer.query.docstrings import without_parameters
from indexer.query.names import Subject
from indexer.query.terms import searchables
from indexer.render import outline
from indexer.render.places import Places
from indexer.render.terminal import printable

_SCRIPTS = ("data.js", "search.js", "picture.js", "entry.js", "navigation.js")


def _asset(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "assets", name), encoding="utf-8") as file:
        return file.read()


def page(index: Index, title: str) -> str:
    # Inside a script element only `<` can end the data early. The script itself writes text nodes, never markup.
    data = json.dumps(_Catalogue(index).data(), separators=(",", ":")).replace("<", "\\u003c")
    script = "\n".join(map(_asset, _SCRIPTS))
    parts = {
        "title": html.escape(printable(title)),
        "style": _asset("catalogue.css"),
        "script": script,
        "digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "data": data,
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda match: parts[match.group(1)], _asset("catalogue.html"))


class _Catalogue:
    """Most docs, members and terms are inherited by many entries, so each is stored once and named by its number."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._places = Places(index)
        self._ids = node_ids(index.registrations)
        self._numbers: dict[object, int] = {}

    def _shared(self, value: object) -> int:
        return self._numbers.setdefault(value, len(self._numbers))

    def data(self) -> Json:
        index = self._index
        entries = {}
        for item in searchables(index):
            terms = [self._shared((it.matched, self._shared(it.spelling), it.cost, it.member)) for it in item.terms]
            entries[self._id(item.subject)] = self._entry(item.subject) | {"terms": terms}
        for table in (index.classes, index.functions, index.modules):
            entries |= {target: self._entry(table[target]) for target in table if target not in entries}
        return {
            "entries": list(entries.values()),
            "shared": list(self._numbers),
            "edges": sorted(set(edges(index.registrations, index.classes.values()))),
            "notice": self._notice(),
        }

    def _notice(self) -> str:
        text = self._index.incompleteness()
        for record in self._index.all(UnreadableRecord):
            path = answers.shown_path(self._index, record.file)
            text = text.replace(f" {path}", f" {self._places.shown(path)}", 1)
        return text

    def _id(self, subject: Subject) -> str:
        return self._ids[id(subject)] if isinstance(subject, Registration) else subject.target

    def _entry(self, subject: Subject) -> Json:
        answer = answers.describe(self._index, subject)
        for holder in (answer, *answer.get("duplicates", [])):
            holder.update({key: self._places.shown(holder[key]) for key in ("file", "run_path") if key in holder})
            holder["loaded_by"] = [self._places.shown(path) for path in holder.get("loaded_by", ())]
        parameters = outline.parameters(answer)
        sections = {"Parameters": parameters, "Fields": outline.fields(answer), **outline.members(answer)}
        doc = answer.get("doc") or ""
        return {
            "id": self._id(subject),
            "kind": answer["kind"],
            "name": answer["name"],
            "target": answer["target"],
            "config": answer.get("config"),
            "state": _state(subject) if isinstance(subject, Registration) else None,
            "doc": self._shared(without_parameters(doc) if any(it.doc for it in parameters) else doc),
            "facts": [self._shared((it.label, tuple(it.items), it.is_list)) for it in outline.facts(answer)],
            "sections": {title: self._shared(tuple(map(self._shared, it))) for title, it in sections.items() if it},
        }


def _state(entry: Registration) -> str:
    if entry.missing:
        return "missing"
    if answers.is_deprecated(entry):
        return "deprecated"
    return "never loaded" if entry.loaded is False and not entry.loaded_by else ""
