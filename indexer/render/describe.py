"""The text of `describe`."""

from collections.abc import Iterator

from indexer.plumbing.codec import Json
from indexer.plumbing.errors import count
from indexer.query.answers import Answer
from indexer.query.converters import formats
from indexer.query.descriptions import bounds_text
from indexer.render.terminal import accent, bold, dim, docstring, labelled, printable, wrapped

_LOADED = {False: "no: start-up never makes this registration", None: "unknown: it depends on how the program starts"}
_MAX_NAMES = 24


def short(target: str) -> str:
    return target.rpartition(".")[2]


def describe(answer: Answer, *, fields: bool = False, deprecated: bool = False, members: bool = False) -> list[str]:
    """A registration is a summary unless more is asked for. A class or module asked for by name is a whole page."""
    is_page = "registry" not in answer
    is_config = "config" in answer and answer["config"] == answer["target"]
    shows_fields = "fields" in answer and (fields or deprecated or is_config)
    doc = answer.get("doc") or ""
    lines = [f"{bold(printable(answer['name']))}  {dim(printable(answer['kind']))}"]
    lines += docstring(doc, 2) if is_page or members else wrapped(doc.partition("\n\n")[0], 2)
    lines += ["", *labelled(_facts(answer, is_config, shows_fields))]
    if shows_fields:
        lines += _fields(answer, deprecated)
    if is_page or members:
        lines += _members(answer)
    return lines


def _names(names: list[str]) -> list[str]:
    return [", ".join(names[:_MAX_NAMES]) + (f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else "")]


def _facts(answer: Answer, is_config: bool, shows_fields: bool) -> Iterator[tuple[str, list[str]]]:
    unread = answer.get("unread_bases", [])
    if answer["kind"] != "module":
        yield (
            "class" if "bases" in answer else "function" if "signature" in answer else "target",
            [answer["target"] or ""],
        )
    yield "bases", [f"{base} (not read)" if base in unread else base for base in answer.get("bases", [])]
    yield "file", [answer["file"] or ""]
    if answer.get("missing"):
        yield "missing", ["the tree does not have this target; see `zoo-index check`"]
    else:
        yield "loaded", [_LOADED.get(answer.get("loaded", True), "")]
    yield "run path", [answer.get("run_path") or ""]
    yield "other names", _names(answer.get("aliases", []))
    yield "registered as", _names(answer.get("registered_as", []))
    yield "name shared by", [f"{other['target']} ({other['file']})" for other in answer.get("duplicates", [])]
    if "config" in answer and not is_config:
        yield "config", [answer["config"], "" if shows_fields else _field_summary(answer["fields"])]
    if "config" not in answer:
        yield (
            "parameters",
            [answer["signature"][1:-1] if answer.get("signature", "").endswith(")") else answer.get("signature", "")],
        )
    if not ("bases" in answer or "signature" in answer or answer.get("missing")):
        yield "arguments", [f"{key} = {value!r}" for key, value in answer.get("arguments", {}).items()]
    yield "deprecated for", [str(answer.get("arguments", {}).get("deprecated_for") or "")]
    for label in ("losses", "data processors", "datasets", "YAML configs", "used by"):
        yield label, _names(answer.get(label.lower().replace(" ", "_"), []))
    yield "checkpoints", [", ".join(formats(answer.get("converters", [])))]
    yield "depends on", [", ".join(answer.get("dependencies", []))]


def _field_summary(fields: list[Answer]) -> str:
    current = [field for field in fields if not field["deprecated"]]
    required = sum(field["required"] for field in current)
    return f"{count(len(current), 'field')}, {required} required (see --fields)" if current else ""


def _heading(title: str) -> list[str]:
    return ["", bold(printable(title))]


def _entry(name: str, rest: str) -> list[str]:
    """A member's name in colour, followed by its type or signature."""
    first, *more = wrapped(name + rest, 2, 6) or [""]
    name = printable(name)
    return ["  " + accent(name) + first[2 + len(name) :] if first.startswith(f"  {name}") else first, *more]


def _fields(answer: Answer, with_deprecated: bool) -> Iterator[str]:
    shown = [field for field in answer["fields"] if with_deprecated or not field["deprecated"]]
    yield from _heading(f"Fields ({len(shown)})")
    for field in shown:
        default = "  (required)" if field["required"] else f" = {_default(field)}"
        yield from _entry(field["name"], f": {field['type']}{default}")
        notes = [
            "deprecated" * field["deprecated"],
            "one of " + ", ".join(map(repr, field["choices"]))
            if field["choices"] and "Literal[" not in field["type"]
            else "",
            bounds_text(field["bounds"]),
            "also spelt " + ", ".join(field["aliases"]) if field["aliases"] else "",
            f"from {short(owner)}" if (owner := field["defined_in"]) != answer["config"] else "",
        ]
        yield from wrapped(field["doc"] or "", 6)
        yield from map(dim, wrapped("; ".join(note for note in notes if note), 6))
    if hidden := len(answer["fields"]) - len(shown):
        yield from ("", dim(f"  {count(hidden, 'deprecated field')} hidden (see --deprecated)"))


def _default(field: Answer) -> str:
    return repr(field["default"]) if "default" in field else field["default_source"] or "(made at run time)"


def _members(answer: Answer) -> Iterator[str]:
    for key in ("functions", "methods", "properties", "class_variables"):
        owner = answer["target"]
        public = [member for member in answer.get(key, []) if key == "functions" or not member["name"].startswith("_")]
        if public:
            yield from _heading(f"{key.replace('_', ' ').capitalize()} ({len(public)})")
        for member in public:
            if member.get("defined_in", owner) != owner:
                owner = member["defined_in"]
                yield dim(f"  inherited from {printable(short(owner))}:")
            yield from _member(member)
    if answer.get("classes"):
        yield from (*_heading("Classes"), *(f"  {printable(name)}" for name in answer["classes"]))


def _member(member: dict[str, Json]) -> Iterator[str]:
    mark = {"static": "static ", "class": "classmethod "}.get(member.get("binding", ""), "")
    rest = member.get("signature") or (f": {member['type']}" if member.get("type") else "")
    yield from _entry(mark + member["name"], rest + (f" = {member['source']}" if member.get("source") else ""))
    yield from docstring(member["doc"], 6)
