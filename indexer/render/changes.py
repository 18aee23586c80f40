"""Writes the result of `diff` as an upgrade note, in text or Markdown, and as JSON."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from indexer.plumbing.errors import count
from indexer.query.diff import IndexChange
from indexer.render.markdown import code_span
from indexer.render.terminal import bold, wrapped

_Quote = Callable[[str], str]
"""Makes text from the zoo safe to put into the note."""
_Items = dict[str, list[str]]
"""The items of one section, under their headings."""

_BREAKING, _DEFAULTS, _REGISTRATIONS, _FIELDS, _CODE = _SECTIONS = (
    "Breaks existing YAML",
    "Changed defaults",
    "Other changes to registrations",
    "Other changes to fields",
    "Docstrings, bases and methods",
)


class _SharedChange(NamedTuple):
    """A change less the name that it happened to. One in a base class happens to many registrations at once."""

    kind: str
    change: str
    field: str | None
    detail: str


def as_json(changes: Sequence[IndexChange]) -> str:
    rows = []
    for change in changes:
        rows.append({key: value for key, value in vars(change).items() if value is not None and key != "topic"})
    return json.dumps(rows, indent=2)


def summary(changes: Sequence[IndexChange]) -> str:
    if not changes:
        return "No changes."
    breaking = sum(change.breaking for change in changes)
    return f"{count(len(changes), 'change')}, of which {breaking} can break existing YAML."


def as_text(changes: Sequence[IndexChange]) -> str:
    lines = [summary(changes)]
    for title, items_by_heading in _sections(changes, str):
        lines += ["", bold(title)]
        for heading, items in items_by_heading.items():
            lines += wrapped(heading, 2, 4)
            for item in items:
                lines += wrapped(f"- {item}", 4, 2)
    return "\n".join(lines)


def as_markdown(changes: Sequence[IndexChange]) -> str:
    lines = [summary(changes)]
    for title, items_by_heading in _sections(changes, code_span):
        lines += ["", f"### {title}", ""]
        for heading, items in items_by_heading.items():
            lines.append(f"- {heading}")
            lines += [f"  - {item}" for item in items]
    return "\n".join(lines)


def _sections(changes: Sequence[IndexChange], quote: _Quote) -> Iterator[tuple[str, _Items]]:
    """Yield the title and the items of each section that has any, the most pressing first."""
    for title in _SECTIONS:
        in_section = [change for change in changes if _section_of(change) == title]
        if in_section:
            yield title, _comings_and_goings(in_section, quote) | _alterations(in_section, quote)


def _section_of(change: IndexChange) -> str:
    if change.breaking:
        return _BREAKING
    if change.topic == "default":
        return _DEFAULTS
    if change.topic == "code":
        return _CODE
    return _REGISTRATIONS if change.field is None else _FIELDS


def _is_of_a_whole_registration(change: IndexChange) -> bool:
    return change.field is None and change.change != "changed"


def _comings_and_goings(changes: list[IndexChange], quote: _Quote) -> _Items:
    """Return the registrations that were added, removed or renamed: one list of names for each kind and change."""
    names = defaultdict(list)
    for change in filter(_is_of_a_whole_registration, changes):
        name = quote(change.name)
        if change.old_name is not None:
            name = f"{quote(change.old_name)} -> {name}"
        if change.topic == "missing target":
            name += " (its class is missing)"
        names[f"{quote(change.kind)} {change.change}"].append(name)
    return {heading: [", ".join(listed)] for heading, listed in names.items()}


def _alterations(changes: list[IndexChange], quote: _Quote) -> _Items:
    """Return the other changes. One that happened to several names is told once, under all of them."""
    items: _Items = {}
    fields_alike = defaultdict(list)
    for shared, names in _with_their_names(changes):
        heading = f"{quote(shared.kind)} {', '.join(map(quote, names))}"
        items.setdefault(heading, [])
        if shared.field is None:
            items[heading].append(quote(shared.detail))
        else:
            fields_alike[heading, shared.change, shared.detail].append(quote(shared.field))

    for (heading, change, detail), fields in fields_alike.items():
        listed = ", ".join(fields)
        if change == "changed":
            items[heading].append(f"{listed}: {quote(detail)}")
        elif detail:
            items[heading].append(f"{change} {listed} ({quote(detail)})")
        else:
            items[heading].append(f"{change} {listed}")
    return items


def _with_their_names(changes: list[IndexChange]) -> list[tuple[_SharedChange, list[str]]]:
    """Return each change with the names that it happened to: models first, and in each kind the widest change."""
    names = defaultdict(list)
    for change in changes:
        if _is_of_a_whole_registration(change):
            continue
        is_optional_addition = change.change == "added" and change.topic != "new required field"
        detail = "" if is_optional_addition else change.detail  # with their defaults, no two could share a line
        names[_SharedChange(change.kind, change.change, change.field, detail)].append(change.name)

    def order(pair: tuple[_SharedChange, list[str]]) -> tuple[bool, str, int, list[str]]:
        shared, its_names = pair
        return shared.kind != "model", shared.kind, -len(its_names), its_names

    return sorted(names.items(), key=order)
