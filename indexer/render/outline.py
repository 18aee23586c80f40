"""What `describe` and the catalogue both say of an answer, before either lays it out."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from indexer.lock.records import PROCESSOR
from indexer.query.answers import Answer
from indexer.query.converters import formats
from indexer.query.signatures import bounds_text

_LOADED = {False: "no: start-up never makes this registration", None: "unknown: it depends on how the program starts"}


class Fact(NamedTuple):
    label: str
    items: list[tuple[str, str]]
    """Each text, with the dotted name or the `kind:name` that it stands for, if any."""
    is_list: bool = False
    """Whether the items are names that run on in one line."""


class Member(NamedTuple):
    """A field, parameter, method, property or variable."""

    name: str
    owner: str
    type: str = ""
    default: str = ""
    doc: str = ""
    signature: str = ""
    required: bool = False
    deprecated: bool = False
    notes: str = ""
    configs: tuple[str, ...] = ()
    """The config classes that its type mentions."""


def short(target: str) -> str:
    return target.rpartition(".")[2]


def is_config(answer: Answer) -> bool:
    return "config" in answer and answer["config"] == answer["target"]


def facts(answer: Answer) -> list[Fact]:
    return [fact for fact in (*_identity(answer), *_links(answer)) if fact.items]


def _plain(label: str, *texts: str | None) -> Fact:
    return Fact(label, [(text, "") for text in texts if text])


def _names(label: str, names: list[str], prefix: str | None = None) -> Fact:
    return Fact(label, [(name, "" if prefix is None else prefix + name) for name in names], is_list=True)


def _identity(answer: Answer) -> Iterator[Fact]:
    if answer["target"] and "functions" not in answer:  # a module is named by its target
        label = "class" if "bases" in answer else "function" if "signature" in answer else "target"
        yield Fact(label, [(answer["target"], answer["target"])])
    unread = answer.get("unread_bases", [])
    yield Fact("bases", [(f"{it} (not read)", "") if it in unread else (it, it) for it in answer.get("bases", [])])
    yield _plain("returns", answer.get("returns"))
    yield _plain("file", f"{answer['file']}:{answer['line']}" if "line" in answer else answer["file"])
    for key in ("registered_at", "config_at"):
        if place := answer.get(key):
            yield _plain(key.replace("_", " "), f"{place['file']}:{place['line']}")
    if answer.get("missing"):
        yield _plain("missing", "the tree does not have the target that this entry names; see `zoo-index check`")
    elif answer.get("loaded_by"):
        yield _names("loaded by", answer["loaded_by"])
    else:
        yield _plain("loaded", _LOADED.get(answer.get("loaded", True)))
    yield _plain("run path", answer.get("run_path"))
    kind, deprecated = answer["kind"] + ":", answer.get("deprecated_aliases", [])
    if successor := answer.get("arguments", {}).get("deprecated_for"):
        # What follows a dot picks one set of the successor's weights.
        yield Fact("deprecated for", [(str(successor), kind + str(successor).partition(".")[0])])
    yield _names("other names", [name for name in answer.get("aliases", []) if name not in deprecated], kind)
    yield _names("deprecated names", deprecated, kind)
    yield _names("registered as", answer.get("registered_as", []), "")
    rivals = answer.get("duplicates", [])
    yield Fact("name shared by", [(f"{it['target']} ({it['file']})", it["target"] or "") for it in rivals])


def _links(answer: Answer) -> Iterator[Fact]:
    if "config" in answer and not is_config(answer):
        yield Fact("config", [(answer["config"], answer["config"])])
    if not ("bases" in answer or "signature" in answer or answer.get("missing")):
        yield _plain("arguments", *(f"{key} = {value!r}" for key, value in answer.get("arguments", {}).items()))
    yield _names("losses", answer.get("losses", []), "loss:")
    yield _names("data processors", answer.get("data_processors", []), f"{PROCESSOR}:")
    yield _names("datasets", answer.get("datasets", []), "dataset:")
    of_others = answer.get("yaml_configs_of_others", [])
    yield _names("own YAML configs", [name for name in answer.get("yaml_configs", []) if name not in of_others])
    yield _names("others' YAML configs", of_others)
    yield _names("used by", answer.get("used_by", []), "")
    yield _plain("checkpoints", ", ".join(formats(answer.get("converters", []))))
    yield Fact("classes", [(name, name) for name in answer.get("classes", [])])
    if "registry" in answer:
        yield _plain("all uses", f"run `zoo-index usages {shlex.quote(answer['name'])}`")


def fields(answer: Answer) -> list[Member]:
    """By the class that they come from, the nearest first. In each class the required ones lead."""
    found = [_field(field) for field in answer.get("fields", [])]
    order = {owner: place for place, owner in enumerate(answer.get("config_mro", []))}
    return sorted(found, key=lambda field: (order.get(field.owner, 0), not field.required))


def _field(field: Answer) -> Member:
    notes = []
    if field["deprecated"]:
        notes.append("deprecated")
    if field["choices"] and "Literal[" not in field["type"]:
        notes.append("one of " + ", ".join(map(repr, field["choices"])))
    if field["bounds"]:
        notes.append(bounds_text(field["bounds"]))
    if field["aliases"]:
        notes.append("also spelt " + ", ".join(field["aliases"]))
    default = repr(field["default"]) if "default" in field else field["default_source"] or "(made at run time)"
    return Member(
        field["name"],
        field["defined_in"],
        field["type"],
        "" if field["required"] else default,
        field["doc"] or "",
        required=field["required"],
        deprecated=field["deprecated"],
        notes="; ".join(notes),
        configs=tuple(field.get("configs", ())),
    )


def parameters(answer: Answer) -> list[Member]:
    """Nothing for what has a config, which stands for its parameters."""
    if "config" in answer:
        return []
    found = [_parameter(it, answer["target"]) for it in answer.get("parameters", [])]
    for parameter in answer.get("inherited_parameters", []):
        # The subclass may well give its parent this one itself.
        found.append(_parameter(parameter, parameter["defined_in"])._replace(required=False))
    return found


def _parameter(parameter: Answer, owner: str) -> Member:
    stars = parameter["kind"] if "*" in parameter["kind"] else ""
    return Member(
        stars + parameter["name"],
        owner,
        parameter["annotation"] or "",
        parameter["default"] or "",
        parameter["doc"] or "",
        required=parameter["default"] is None and not stars,
        notes="by position only" if parameter["kind"] == "positional" else "",
    )


def members(answer: Answer) -> dict[str, list[Member]]:
    """The public ones, by their heading."""
    found = {}
    for key in ("functions", "methods", "properties", "class_variables"):
        public = [it for it in answer.get(key, []) if key == "functions" or not it["name"].startswith("_")]
        if public:
            found[key.replace("_", " ").capitalize()] = [_member(it, answer["target"]) for it in public]
    return found


def _member(member: Answer, target: str) -> Member:
    mark = {"static": "static ", "class": "classmethod "}.get(member.get("binding", ""), "")
    return Member(
        mark + member["name"],
        member.get("defined_in", target),
        member.get("type") or "",
        member.get("source") or "",
        member["doc"] or "",
        member.get("signature", ""),
    )
