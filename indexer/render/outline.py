"""Picks out of an answer what `describe` and the catalogue both show, so that the two always say the same."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from indexer.lock.records import PROCESSOR
from indexer.query.answers import Answer
from indexer.query.converters import formats
from indexer.query.signatures import bounds_text

_LOADED = {False: "no: start-up never makes this registration", None: "unknown: it depends on how the program starts"}


class Fact(NamedTuple):
    """One labelled row at the top of a description, such as `bases` or `file`."""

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
    """Return the last part of a dotted name."""
    return target.rpartition(".")[2]


def is_config(answer: Answer) -> bool:
    """Tell whether an answer is about a config class itself, and not about something that has one."""
    return "config" in answer and answer["config"] == answer["target"]


def facts(answer: Answer) -> list[Fact]:
    """Return the labelled rows of an answer, without those that would be empty."""
    rows = [*_definition(answer), *_places(answer), *_other_names(answer), *_links(answer)]
    return [fact for fact in rows if fact.items]


def package_of(answer: Answer) -> list[str]:
    """Return the installed package that an answer is from, with its version, as a list of one or none."""
    return [f"{answer['package']} {answer['version'] or ''}".strip()] if "package" in answer else []


def _plain(label: str, *texts: str | None) -> Fact:
    """Return a row with one line for each text, and no links."""
    return Fact(label, [(text, "") for text in texts if text])


def _names(label: str, names: list[str], prefix: str | None = None) -> Fact:
    """Return a row of names. With a `prefix`, such as `loss:`, each links to the entry that the two spell."""
    if prefix is None:
        return Fact(label, [(name, "") for name in names], is_list=True)
    return Fact(label, [(name, prefix + name) for name in names], is_list=True)


def _definition(answer: Answer) -> Iterator[Fact]:
    """Yield the rows that say which class or function it is."""
    target = answer["target"]
    is_module = "functions" in answer  # whose name is its target already
    if target and not is_module:
        yield Fact(_target_label(answer), [(target, target)])
    bases = []
    for base in answer.get("bases", []):
        if base in answer.get("unread_bases", []):
            bases.append((f"{base} (not read)", ""))
        else:
            bases.append((base, base))
    yield Fact("bases", bases)
    yield _plain("returns", answer.get("returns"))


def _target_label(answer: Answer) -> str:
    if "bases" in answer:
        return "class"
    return "function" if "signature" in answer else "target"


def _places(answer: Answer) -> Iterator[Fact]:
    """Yield the rows that say where it is defined and what loads it."""
    yield _plain("package", *package_of(answer))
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


def _other_names(answer: Answer) -> Iterator[Fact]:
    """Yield the rows about its other names, and about the others that have its name."""
    prefix = f"{answer['kind']}:"
    if successor := answer.get("arguments", {}).get("deprecated_for"):
        name = str(successor).partition(".")[0]  # what follows a dot picks one set of the successor's weights
        yield Fact("deprecated for", [(str(successor), prefix + name)])
    deprecated = answer.get("deprecated_aliases", [])
    current = [name for name in answer.get("aliases", []) if name not in deprecated]
    yield _names("other names", current, prefix)
    yield _names("deprecated names", deprecated, prefix)
    yield _names("registered as", answer.get("registered_as", []), "")
    rivals = [(f"{rival['target']} ({rival['file']})", rival["target"] or "") for rival in answer.get("duplicates", [])]
    yield Fact("name shared by", rivals)


def _links(answer: Answer) -> Iterator[Fact]:
    """Yield the rows about what it uses, and what uses it."""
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
    if "registry" in answer and "package" not in answer:
        yield _plain("all uses", f"run `zoo-index usages {shlex.quote(answer['name'])}`")


def fields(answer: Answer) -> list[Member]:
    """Return the fields of an answer's config, those of the nearest class first. In a class the required ones lead."""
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
    return Member(
        field["name"],
        field["defined_in"],
        field["type"],
        _default_text(field),
        field["doc"] or "",
        required=field["required"],
        deprecated=field["deprecated"],
        notes="; ".join(notes),
        configs=tuple(field.get("configs", ())),
    )


def _default_text(field: Answer) -> str:
    if field["required"]:
        return ""
    if "default" in field:
        return repr(field["default"])
    return str(field["default_source"] or "(made at run time)")


def parameters(answer: Answer) -> list[Member]:
    """Return the parameters of a function or a constructor. A class that has a config shows its fields instead."""
    if "config" in answer:
        return []
    found = [_parameter(parameter, answer["target"]) for parameter in answer.get("parameters", [])]
    for parameter in answer.get("inherited_parameters", []):
        # It is not shown as required, since the subclass may pass it to its base itself.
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
    """Return the public methods, properties and class variables, or a module's functions, by their heading."""
    found = {}
    for key in ("functions", "methods", "properties", "class_variables"):
        rows = answer.get(key, [])
        if key != "functions":  # of a module, the lockfile holds only the public ones
            rows = [row for row in rows if not row["name"].startswith("_")]
        if rows:
            heading = key.replace("_", " ").capitalize()
            found[heading] = [_member(row, answer["target"]) for row in rows]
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
