"""What is wrong at one node of a params file, and the words that the messages share."""

from collections.abc import Sequence
from dataclasses import replace

from indexer.frameworks.cerebras import scalars
from indexer.lock.records import Shape
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.findings import Severity, Suggestion
from indexer.source.yamltree import MappingEntry, Node

MAX_ADVISED = 100
"""Looking for near names is slow, and helps nobody in a file that has more mistakes than this."""
NOUNS = {
    "none": "null",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "str": "text",
    "list": "a list",
    "set": "a list",
    "tuple": "a list",
    "code": "a Python function",
}
"""What a message calls each kind of shape. Any other is a mapping."""
_MAX_LISTED = 12
_MAX_SHOWN_LENGTH = 80


@dataclass(frozen=True)
class Issue:
    """A finding that does not yet know its file."""

    rule: str
    severity: Severity
    at: Node
    problem: str
    advice: str = ""
    key: str = ""
    """The key that is unknown or missing."""
    within: Node | None = None
    """The mapping that a key is missing from. Behind an anchor it is one mapping, however often it is used."""
    suggestion: Suggestion | None = None


def missing_key(section: MappingEntry, key: str, needed_by: str, advice: str, severity: Severity = "error") -> Issue:
    """Return the issue of a section that lacks a key."""
    problem = f"{needed_by} needs the key {key!r}"
    return Issue("missing-key", severity, section.key, problem, advice, key=key, within=section.node)


def as_warnings(issues: list[Issue]) -> list[Issue]:
    return [replace(issue, severity="warning") for issue in issues]


def name_of(entry: MappingEntry) -> str:
    """Return what a message calls a value: its key. An item of a list has none, and stands for its own key."""
    if entry.key is entry.node:
        return "this item"
    return str(entry.key.value)


def value_in_words(value: object) -> str:
    if isinstance(value, list):
        return "a list"
    if isinstance(value, dict):
        return "a mapping"
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | int | float):
        return repr(value)[:_MAX_SHOWN_LENGTH]
    return f"the {scalars.kind_of(value)} {value}"[:_MAX_SHOWN_LENGTH]


def alternatives(shape: Shape) -> list[Shape]:
    """Return the members of a union that YAML can write, or else the shape itself."""
    if shape.kind != "union":
        return [shape]
    found = []
    for option in shape.of:
        if option.kind != "code":
            found += alternatives(option)
    return found


def shape_in_words(shape: Shape) -> str:
    """Return what a value of this shape must be, as in "a whole number or null"."""
    phrases = []
    for option in alternatives(shape):
        if option.kind == "literal":
            phrases.append(one_of(option.values))
        else:
            phrases.append(NOUNS.get(option.kind, "a mapping"))
    return " or ".join(dict.fromkeys(phrases))


def one_of(choices: Sequence[object]) -> str:
    listed = ", ".join(map(value_in_words, choices[:_MAX_LISTED]))
    if len(choices) == 1:
        return listed
    if len(choices) > _MAX_LISTED:
        listed += ", ..."
    return f"one of {listed}"
