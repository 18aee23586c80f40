"""Makes the catalogue: a whole index as one page, which needs no server and no network.

This file gathers the data. The scripts in `assets/` show it, and are joined in the order of `_SCRIPTS`.
"""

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
from indexer.plumbing.docstrings import without_parameters
from indexer.query import answers
from indexer.query.names import Subject
from indexer.query.terms import Term, searchables
from indexer.render import outline
from indexer.render.places import PublicPaths
from indexer.render.terminal import printable

_SCRIPTS = ("data.js", "search.js", "markup.js", "picture.js", "entry.js", "results.js", "navigation.js")


def _asset(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "assets", name), encoding="utf-8") as file:
        return file.read()


def page(index: Index, title: str) -> str:
    """Return the HTML of an index's catalogue, with its data, style and scripts inside."""
    # Inside a script element only `<` can end the data early. The scripts write text nodes, never markup.
    data = json.dumps(_PageData(index).as_json(), separators=(",", ":")).replace("<", "\\u003c")
    script = "\n".join(map(_asset, _SCRIPTS))
    parts = {
        "title": html.escape(printable(title)),
        "style": _asset("catalogue.css"),
        "script": script,
        "digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),  # lets only this script run
        "data": data,
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda match: parts[match.group(1)], _asset("catalogue.html"))


class _PageData:
    """All that the page's scripts know of an index.

    Most docstrings, members and search terms are inherited by many entries. So each is stored once, in the list
    `shared`, and an entry holds its number.
    """

    def __init__(self, index: Index) -> None:
        self._index = index
        self._paths = PublicPaths(index)
        self._ids = node_ids(index.registrations)
        self._numbers: dict[object, int] = {}

    def as_json(self) -> Json:
        index = self._index
        entries = {}
        for item in searchables(index):
            terms = [self._term_number(term) for term in item.terms]
            entries[self._id(item.subject)] = self._entry(item.subject) | {"terms": terms}
        # A registered class is found by its registration, but a link may still lead to the class itself.
        for definitions in (index.classes, index.functions, index.modules):
            for target in definitions:
                if target not in entries:
                    entries[target] = self._entry(definitions[target])
        return {
            "entries": list(entries.values()),
            "shared": list(self._numbers),
            "edges": sorted(set(edges(index.registrations, index.classes.values()))),
            "notice": self._notice(),
        }

    def _number(self, value: object) -> int:
        """Return a value's place in `shared`."""
        return self._numbers.setdefault(value, len(self._numbers))

    def _term_number(self, term: Term) -> int:
        return self._number((term.matched, self._number(term.spelling), term.cost, term.member))

    def _notice(self) -> str:
        """Return the note on what the index lacks, with paths as the page shows them."""
        text = self._index.incompleteness()
        for record in self._index.all(UnreadableRecord):
            path = answers.shown_path(self._index, record.file)
            text = text.replace(f" {path}", f" {self._paths.shown(path)}", 1)
        return text

    def _id(self, subject: Subject) -> str:
        return self._ids[id(subject)] if isinstance(subject, Registration) else subject.target

    def _entry(self, subject: Subject) -> Json:
        answer = answers.describe(self._index, subject)
        for holder in (answer, *answer.get("duplicates", [])):
            self._make_paths_public(holder)
        parameters = outline.parameters(answer)
        doc = answer.get("doc") or ""
        if any(parameter.doc for parameter in parameters):  # which are listed with that text
            doc = without_parameters(doc)
        sections = {"Parameters": parameters, "Fields": outline.fields(answer), **outline.members(answer)}
        return {
            "id": self._id(subject),
            "kind": answer["kind"],
            "name": answer["name"],
            "target": answer["target"],
            "config": answer.get("config"),
            "state": _state(subject) if isinstance(subject, Registration) else None,
            "doc": self._number(doc),
            "facts": [self._number((fact.label, tuple(fact.items), fact.is_list)) for fact in outline.facts(answer)],
            "sections": {title: self._section_number(members) for title, members in sections.items() if members},
        }

    def _section_number(self, members: list[outline.Member]) -> int:
        return self._number(tuple(map(self._number, members)))

    def _make_paths_public(self, answer: Json) -> None:
        for key in ("file", "run_path"):
            if key in answer:
                answer[key] = self._paths.shown(answer[key])
        answer["loaded_by"] = [self._paths.shown(path) for path in answer.get("loaded_by", ())]


def _state(registration: Registration) -> str:
    """Return the word that the list puts before a registration's kind, if it needs one."""
    if registration.missing:
        return "missing"
    if answers.is_deprecated(registration):
        return "deprecated"
    if registration.loaded is False and not registration.loaded_by:
        return "never loaded"
    return ""
