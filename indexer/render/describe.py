"""The text of `describe`."""

import shlex
from collections.abc import Iterator

from indexer.plumbing.docstrings import summary
from indexer.plumbing.errors import count
from indexer.query.answers import Answer
from indexer.query.signatures import bounds_text
from indexer.render import outline
from indexer.render.converters import sides
from indexer.render.outline import Fact, Member
from indexer.render.terminal import accent, bold, dim, docstring, labelled, printable, table, wrapped

_MAX_NAMES = 24
_STATUS = {"unknown": "(not registered)", "unloaded": "(not loaded)", "open": "(not known)", "found": ""}


def describe(answer: Answer, *, fields: bool = False, deprecated: bool = False, members: bool = False) -> list[str]:
    """Return the lines for one answer. A registration is a summary unless more is asked for."""
    lines = [f"{bold(printable(answer['name']))}  {dim(printable(answer['kind']))}"]
    if "builds" in answer:
        return lines + _components(answer["builds"])
    if "key" in answer:
        return lines + _one_field(answer)
    if "formats" in answer:
        return lines + _converter(answer)

    # A class or module that is asked for by name gets a whole page.
    is_page = members or "registry" not in answer
    shows_fields = "fields" in answer and (fields or deprecated or outline.is_config(answer))
    lines += docstring(answer.get("doc"), 2) if is_page else wrapped(summary(answer.get("doc")), 2)
    rows = {fact.label: _fact_lines(fact) for fact in outline.facts(answer)}
    if "config" in rows and not shows_fields:
        rows["config"].append(_field_summary(answer["fields"]))
    lines += ["", *labelled(rows.items())]
    lines += _section("Parameters", outline.parameters(answer), answer["target"], "through **kwargs, from")
    if shows_fields:
        lines += _fields(answer, with_deprecated=deprecated)
    if is_page:
        for title, found in outline.members(answer).items():
            lines += _section(title, found, answer["target"], keeps_lines=True)
    return lines


def _components(components: list[Answer]) -> list[str]:
    """Return what a config file builds."""
    if not components:
        return ["  it builds nothing by name on its own"]
    rows = []
    for component in components:
        target = component["target"] or _STATUS[component["status"]]
        rows.append((f"  {component['kind'] or ''}", component["name"], target, _place(component)))
    return ["", *table(rows)]


def _one_field(field: Answer) -> list[str]:
    """Return the description of one field or parameter."""
    if field["required"]:
        default = "none: it is required"
    elif "default" in field:
        default = repr(field["default"])
    else:
        default = field["default_source"] or "(made at run time)"
    rows = {
        "type": field["type"],
        "default": default,
        "choices": "" if "Literal[" in field["type"] else ", ".join(map(repr, field.get("choices", []))),
        "bounds": bounds_text(field.get("bounds", {})),
        "also spelt": ", ".join(field.get("aliases", [])),
        "deprecated": "yes" if field.get("deprecated") else "",
        "its fields": ", ".join(f"run `zoo-index describe {config}`" for config in field.get("configs", [])),
        "defined in": field["defined_in"],
        "file": _place(field),
        "who sets it": f"run `zoo-index search {shlex.quote(field['key'] + '=')}`",
    }
    return [*docstring(field["doc"], 2), "", *labelled((label, [text]) for label, text in rows.items())]


def _converter(converter: Answer) -> list[str]:
    rows = {
        "class": converter["target"],
        "file": _place(converter),
        "formats": sides(converter["formats"]),
        "models": ", ".join(converter["models"]),
    }
    return ["", *labelled((label, [text]) for label, text in rows.items())]


def _place(answer: Answer) -> str:
    if "line" in answer:
        return f"{answer['file']}:{answer['line']}"
    return answer["file"] or ""


def _fact_lines(fact: Fact) -> list[str]:
    texts = [text for text, _ in fact.items]
    if not fact.is_list:
        return texts
    line = ", ".join(texts[:_MAX_NAMES])
    if len(texts) > _MAX_NAMES:
        line += f" and {len(texts) - _MAX_NAMES} more"
    return [line]


def _field_summary(fields: list[Answer]) -> str:
    current = [field for field in fields if not field["deprecated"]]
    required = sum(field["required"] for field in current)
    return f"{count(len(current), 'field')}, {required} required (see --fields)" if current else ""


def _fields(answer: Answer, *, with_deprecated: bool) -> list[str]:
    shown = [field for field in outline.fields(answer) if with_deprecated or not field.deprecated]
    lines = list(_section("Fields", shown, answer["config"])) or ["", bold("Fields (0)")]
    if hidden := len(answer["fields"]) - len(shown):
        lines += ["", dim(f"  {count(hidden, 'deprecated field')} hidden (see --deprecated)")]
    return lines


def _section(
    title: str, members: list[Member], owner: str, origin: str = "inherited from", *, keeps_lines: bool = False
) -> Iterator[str]:
    """Yield some members under a title, with a line of `origin` wherever their class is no longer the `owner`."""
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
    """Return a member's name in colour, followed by its signature, or its type and default."""
    text = member.name + member.signature
    if member.type:
        text += f": {member.type}"
    if member.required:
        text += " (required)"
    elif member.default:
        text += f" = {member.default}"
    first, *more = wrapped(text, 2, 6) or [""]
    name = printable(member.name)
    if first.startswith(f"  {name}"):
        first = first.replace(name, accent(name), 1)
    return [first, *more]
