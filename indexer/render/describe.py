"""The text of `describe`."""

from collections.abc import Iterator

from indexer.plumbing.errors import count
from indexer.query.answers import Answer
from indexer.query.docstrings import summary
from indexer.render import outline
from indexer.render.outline import Fact, Member
from indexer.render.terminal import accent, bold, dim, docstring, labelled, printable, table, wrapped

_MAX_NAMES = 24
_STATUS = {"unknown": "(not registered)", "unloaded": "(not loaded)", "open": "(not known)", "found": ""}


def describe(answer: Answer, *, fields: bool = False, deprecated: bool = False, members: bool = False) -> list[str]:
    """A registration is a summary unless more is asked for. A class or module asked for by name is a whole page."""
    if "builds" in answer:
        return list(_builds_lines(answer))
    is_page = members or "registry" not in answer
    shows_fields = "fields" in answer and (fields or deprecated or outline.is_config(answer))
    lines = [f"{bold(printable(answer['name']))}  {dim(printable(answer['kind']))}"]
    lines += docstring(answer.get("doc"), 2) if is_page else wrapped(summary(answer.get("doc")), 2)
    rows = {fact.label: _fact_lines(fact) for fact in outline.facts(answer)}
    if "config" in rows and not shows_fields:
        rows["config"].append(_field_summary(answer["fields"]))
    lines += ["", *labelled(rows.items())]
    lines += _section("Parameters", outline.parameters(answer), answer["target"], "through **kwargs, from")
    if shows_fields:
        shown = [field for field in outline.fields(answer) if deprecated or not field.deprecated]
        lines += _section("Fields", shown, answer["config"]) if shown else ["", bold("Fields (0)")]
        if hidden := len(answer["fields"]) - len(shown):
            lines += ["", dim(f"  {count(hidden, 'deprecated field')} hidden (see --deprecated)")]
    if is_page:
        for title, found in outline.members(answer).items():
            lines += _section(title, found, answer["target"], keeps_lines=True)
    return lines


def _builds_lines(answer: Answer) -> Iterator[str]:
    yield f"{bold(printable(answer['name']))}  {dim(answer['kind'])}"
    rows = [
        (f"  {it['kind'] or ''}", it["name"], it["target"] or _STATUS[it["status"]], f"{it['file']}:{it['line']}")
        for it in answer["builds"]
    ]
    yield from ["", *table(rows)] if rows else ["  it builds nothing by name on its own"]


def _fact_lines(fact: Fact) -> list[str]:
    texts = [text for text, _ in fact.items]
    if not fact.is_list:
        return texts
    return [", ".join(texts[:_MAX_NAMES]) + (f" and {len(texts) - _MAX_NAMES} more" if len(texts) > _MAX_NAMES else "")]


def _field_summary(fields: list[Answer]) -> str:
    current = [field for field in fields if not field["deprecated"]]
    required = sum(field["required"] for field in current)
    return f"{count(len(current), 'field')}, {required} required (see --fields)" if current else ""


def _section(
    title: str, members: list[Member], owner: str, origin: str = "inherited from", *, keeps_lines: bool = False
) -> Iterator[str]:
    if members:
        yield from ("", bold(f"{title} ({len(members)})"))
    for member in members:
        if member.owner != owner:
            owner = member.owner
            yield dim(f"  {origin} {printable(outline.short(owner))}:")
        yield from _headline(member)
        yield from docstring(member.doc, 6) if keeps_lines else wrapped(member.doc, 6)
        yield from map(dim, wrapped(member.notes, 6))


def _headline(member: Member) -> list[str]:
    """A member's name in colour, followed by its signature, or its type and default."""
    text = member.name + member.signature
    if member.type:
        text += f": {member.type}"
    if member.required:
        text += " (required)"
    elif member.default:
        text += f" = {member.default}"
    first, *more = wrapped(text, 2, 6) or [""]
    name = printable(member.name)
    return ["  " + accent(name) + first[2 + len(name) :] if first.startswith(f"  {name}") else first, *more]
