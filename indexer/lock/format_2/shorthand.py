"""Turns the row of a record into a block of logical lines and back, leaving out all that follows from the rest.

A block has a line for the record itself, and one for each member. A registration is a member of the class or function
that it registers, so that the target is written once and a reviewer sees the two together.
"""

from collections.abc import Iterable
from typing import NamedTuple

from indexer.lock.format_2 import signatures
from indexer.plumbing.codec import Json

REGISTERED_AS = "as"
METHOD = "def"

_TITLE_KEYS = {
    "class": "target",
    "function": "target",
    "module": "target",
    "registry": "name",
    "layout": "key",
    "converter": "key",
    "unreadable": "file",
}
"""For each type of record, the key whose value is its title."""
_MEMBER_KEYS = {"field": "fields", "variable": "variables", "validator": "validators"}
_VALUE_AND_SOURCE = {"field": ("default", "default_source"), "variable": ("value", "source")}


class LogicalLine(NamedTuple):
    """A record or one of its members, as in `field "depth" {"type":"int"} "How deep it cuts."`."""

    keyword: str
    title: str
    details: dict[str, Json]
    doc: str | None = None


def to_blocks(rows: Iterable[Json]) -> list[list[LogicalLine]]:
    """Return the block of each row, in no order. The rows are used up."""
    blocks = []
    registrations = []
    definitions: dict[str, list[LogicalLine]] = {}
    for row in sorted(rows, key=lambda row: row.get("upstream", "")):
        keyword = row.pop("record")
        if keyword == "registration":
            registrations.append(row)
            continue
        block = _block_of(keyword, row)
        blocks.append(block)
        if keyword in ("class", "function"):
            definitions.setdefault(block[0].title, block)

    # Each is put right below its definition's line, so the last in this order comes first.
    for row in sorted(registrations, key=repr, reverse=True):
        title = _take_registration_title(row)
        _drop_file(row, row.get("target"))
        if row.get("target") in definitions:
            definitions[row.pop("target")].insert(1, LogicalLine(REGISTERED_AS, title, row))
        else:
            blocks.append([LogicalLine("registration", title, row)])
    return blocks


def _block_of(keyword: str, row: Json) -> list[LogicalLine]:
    title = row.pop(_TITLE_KEYS[keyword]) if keyword in _TITLE_KEYS else ""
    name = title.rpartition(".")[2]
    members = []
    for member_keyword, key in _MEMBER_KEYS.items():
        members += [_member_line(member_keyword, member) for member in row.pop(key, ())]
    members += [_method_line(method) for method in row.pop("methods", ())]
    members += [_method_line(function) for function in row.pop("functions", ())]
    if keyword == "function":
        definition = row.pop("definition")
        if definition["name"] == name:
            definition["name"] = ""
        members.append(_method_line(definition))
    if keyword in ("class", "function"):
        _drop_file(row, title)
    if keyword == "class" and "exports" in row:
        row["exports"] = [_without_name(export, name) for export in row["exports"]]
    doc = row.pop("doc", None)
    return [LogicalLine(keyword, title, row, doc), *members]


def _without_name(export: str, name: str) -> str:
    """Return `zoo.tools.` for `zoo.tools.Saw`. All the classes of a package then share one list of exports."""
    return export.removesuffix(name) if export.endswith(f".{name}") else export


def _member_line(keyword: str, member: Json) -> LogicalLine:
    value_key, source_key = _VALUE_AND_SOURCE.get(keyword, ("", ""))
    if value_key in member:
        source = member.pop(source_key, None)
        if source != ascii(member[value_key]):
            member[source_key] = source
    name = member.pop("name")
    doc = member.pop("doc", None)
    return LogicalLine(keyword, name, member, doc)


def _method_line(method: Json) -> LogicalLine:
    doc = method.pop("doc", None)
    title = signatures.to_text(method)
    if title is None:
        return LogicalLine(METHOD, "", method, doc)
    details = {key: value for key, value in method.items() if key not in ("name", "parameters", "returns")}
    return LogicalLine(METHOD, title, details, doc)


def _take_registration_title(row: Json) -> str:
    """Take the keys out of a row that make its title, `KIND:NAME in REGISTRY`, unless that would be ambiguous."""
    if ":" in row["kind"] or " " in row["registry"]:
        return ""
    return f"{row.pop('kind')}:{row.pop('name')} in {row.pop('registry')}"


def _usual_file(target: str) -> str:
    """Return `zoo/saws.py` for `zoo.saws.Saw`."""
    return target.rpartition(".")[0].replace(".", "/") + ".py"


def _drop_file(row: Json, target: str | None) -> None:
    """Leave out a file that follows from the target. The folder above its package, if any, is kept as `under`."""
    if target is None:
        return
    file = row.pop("file", None)
    usual = _usual_file(target)
    if file is None or not file.endswith(usual):
        row["file"] = file
    elif file != usual:
        row["under"] = file.removesuffix(usual)


def _restore_file(row: Json) -> None:
    if "file" not in row and "target" in row:
        row["file"] = row.pop("under", "") + _usual_file(row["target"])


def to_registration(line: LogicalLine, target: str | None) -> Json:
    """Return the row of a registration. `target` is the title of the block that it is a member of, if any."""
    row = line.details
    if line.title:
        identifier, _, row["registry"] = line.title.rpartition(" in ")
        row["kind"], _, row["name"] = identifier.partition(":")
    if target is not None:
        row["target"] = target
    _restore_file(row)
    return row


def to_row(head: LogicalLine, members: Iterable[LogicalLine]) -> Json:
    """Return the row of a record. Its registrations are rows of their own, and are not among `members`."""
    if head.keyword == "registration":
        return to_registration(head, None)
    row = _with_doc(head.details, head.doc)
    name = head.title.rpartition(".")[2]
    if head.keyword in _TITLE_KEYS:
        row[_TITLE_KEYS[head.keyword]] = head.title
    if head.keyword in ("class", "function"):
        _restore_file(row)
    if head.keyword == "class" and "exports" in row:
        row["exports"] = [export + name if export.endswith(".") else export for export in row["exports"]]

    # By name, since a merge may leave two versions of a member. The later one counts.
    by_key: dict[str, dict[str, Json]] = {}
    for line in members:
        if line.keyword == METHOD:
            key = "functions" if head.keyword == "module" else "methods"
            member = _to_method(line)
        else:
            key = _MEMBER_KEYS[line.keyword]
            member = _to_member(line)
        by_key.setdefault(key, {})[member["name"]] = member
    for key, by_name in by_key.items():
        row[key] = list(by_name.values())
    if head.keyword == "function" and "methods" in row:
        definition = row.pop("methods")[-1]
        row["definition"] = definition | {"name": definition["name"] or name}
    return row


def _to_method(line: LogicalLine) -> Json:
    signature = signatures.from_text(line.title) if line.title else {}
    return _with_doc(signature | line.details, line.doc)


def _to_member(line: LogicalLine) -> Json:
    member = {"name": line.title} | line.details
    value_key, source_key = _VALUE_AND_SOURCE.get(line.keyword, ("", ""))
    if value_key in member:
        member.setdefault(source_key, ascii(member[value_key]))
    return _with_doc(member, line.doc)


def _with_doc(row: Json, doc: str | None) -> Json:
    return row if doc is None else row | {"doc": doc}
