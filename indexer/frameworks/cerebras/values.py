"""Checks a YAML node against a shape."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from indexer.frameworks.cerebras import scalars, sections
from indexer.frameworks.cerebras.sections import Section
from indexer.lock import members
from indexer.lock.hierarchy import Hierarchy
from indexer.lock.records import Shape
from indexer.plumbing.errors import did_you_mean
from indexer.plumbing.findings import Severity
from indexer.source.yamltree import MappingEntry, Node

_NOUNS = {
    "none": "null", "bool": "true or false", "int": "a whole number", "float": "a number", "str": "text",
    "list": "a list", "set": "a list", "tuple": "a list", "code": "a Python function",
}  # fmt: skip
_MAX_LISTED = 12
MAX_ADVISED = 100
"""Looking for near names is slow, and helps nobody in a file that has more mistakes than this."""


@dataclass(frozen=True)
class Issue:
    rule: str
    severity: Severity
    at: Node
    problem: str
    advice: str = ""
    key: str = ""
    """The key that is unknown or missing."""
    within: Node | None = None
    """The mapping that a key is missing from. Behind an anchor it is one mapping, however often it is used."""


def errors(issues: list[Issue]) -> int:
    return sum(issue.severity == "error" for issue in issues)


def as_warnings(issues: list[Issue]) -> list[Issue]:
    return [replace(issue, severity="warning") for issue in issues]


def _show(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a mapping"
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    return repr(value)[:80] if isinstance(value, str | int | float) else f"the {scalars.kind_of(value)} {value}"[:80]


def _expected(shape: Shape) -> str:
    if shape.kind == "union":
        return " or ".join(dict.fromkeys(_expected(option) for option in shape.of if option.kind != "code"))
    return one_of(shape.values) if shape.kind == "literal" else _NOUNS.get(shape.kind, "a mapping")


def one_of(choices: tuple[object, ...] | list[str]) -> str:
    listed = ", ".join(map(_show, choices[:_MAX_LISTED])) + (", ..." if len(choices) > _MAX_LISTED else "")
    return listed if len(choices) == 1 else f"one of {listed}"


def _name(entry: MappingEntry) -> str:
    return "this item" if entry.key is entry.node else str(entry.key.value)


class Checker:
    """`special` checks the kinds of shape that only layouts have."""

    def __init__(self, index: Hierarchy, special: Callable[[MappingEntry, Shape], list[Issue]]) -> None:
        self._index, self._special = index, special
        self._sections: dict[tuple[str, str], Section] = {}
        self._done: dict[tuple[MappingEntry, str, str], list[Issue]] = {}
        self.visited: list[tuple[MappingEntry, Section]] = []

    def start_file(self) -> None:
        self._done.clear()
        self.visited.clear()

    def section(self, target: str, within: str = "") -> Section:
        key = target, within and sections.options_owner(self._index, target, within)
        if key not in self._sections:
            self._sections[key] = sections.from_config(self._index, *key)
        return self._sections[key]

    def check(self, entry: MappingEntry, shape: Shape) -> list[Issue]:
        value, kind = entry.node.value, shape.kind
        if kind == "any" or not {"any", scalars.kind_of(value)}.isdisjoint(shape.rewrites):
            return []
        if kind == "union":
            return self._union(entry, shape)
        if kind == "config":
            # Unions of recursive configs would otherwise try the same pair again and again.
            if (key := (entry, shape.name, shape.within)) not in self._done:
                self._done[key] = self.mapping(entry, self.section(shape.name, shape.within))
            return self._done[key]
        if kind == "literal":
            return [] if scalars.is_choice(value, shape) else [self._refusal(entry, shape)]
        if kind in ("list", "set", "tuple", "dict"):
            if not isinstance(value, dict if kind == "dict" else list):
                return [self._refusal(entry, shape)]
            return [*self._items(entry, shape), *self._bounds(entry, value, shape)]
        if kind in _NOUNS:
            coerced = scalars.coerce(value, kind, strict=shape.strict)
            return [self._refusal(entry, shape)] if coerced is scalars.REFUSED else self._bounds(entry, coerced, shape)
        return self._special(entry, shape)

    def _refusal(self, entry: MappingEntry, shape: Shape) -> Issue:
        value, choices = entry.node.value, members.choices(shape)
        problem = f"{_name(entry)} must be {_expected(shape)}, not {_show(value)}"
        if choices and not isinstance(value, list | dict):
            near = did_you_mean(value, [it for it in choices if isinstance(it, str)]) if isinstance(value, str) else ""
            return Issue("wrong-choice", "error", entry.key, problem, near)
        wants_text = "text" in _expected(shape) and value is not None and not isinstance(value, list | dict)
        return Issue("wrong-type", "error", entry.key, problem, "put it in quotes" * wants_text)

    def _bounds(self, entry: MappingEntry, value: object, shape: Shape) -> list[Issue]:
        if not (limit := scalars.broken_rule(value, shape)):
            return []
        given = len(value) if isinstance(value, list | dict) else _show(entry.node.value)
        return [Issue("out-of-bounds", "error", entry.key, f"{_name(entry)} must be {limit}, not {given}")]

    def _items(self, entry: MappingEntry, shape: Shape) -> Iterator[Issue]:
        value = entry.node.value
        if shape.kind == "dict":
            for inner in value.values() if len(shape.of) == 2 else ():
                yield from self.check(MappingEntry(inner.key, inner.key), shape.of[0]) or self.check(inner, shape.of[1])
        elif shape.kind == "tuple" and shape.of and len(value) != len(shape.of):
            yield Issue(
                "wrong-type", "error", entry.key, f"{_name(entry)} must have {len(shape.of)} items, not {len(value)}"
            )
        elif shape.of:
            for number, item in enumerate(value):
                yield from self.check(MappingEntry(item, item), shape.of[number if shape.kind == "tuple" else 0])

    def _union(self, entry: MappingEntry, shape: Shape) -> list[Issue]:
        value = entry.node.value
        options = [
            replace(option, bounds=option.bounds | shape.bounds) if shape.bounds else option for option in shape.of
        ]
        if (
            shape.discriminator
            and isinstance(value, dict)
            and (chosen := self._discriminated(entry, shape)) is not None
        ):
            return chosen
        results = []
        for option in options:
            if not (issues := self.check(entry, option)):
                return []
            results.append((option, issues))
        # Only an option that fits the value's outer form has something useful to say about it.
        fitting = [
            issues
            for _, issues in results
            if not any(i.at is entry.key and i.rule.startswith("wrong-") for i in issues)
        ]
        return (
            min(fitting, key=lambda issues: (errors(issues), len(issues))) if fitting else [self._refusal(entry, shape)]
        )

    def _discriminated(self, entry: MappingEntry, shape: Shape) -> list[Issue] | None:
        key, tags = shape.discriminator, {}
        for option in shape.of:
            if option.kind == "none":
                continue
            section = self.section(option.name, option.within) if option.kind == "config" else None
            field = section.fields.get(key) if section and not section.takes_anything else None
            if field is None or field.aliases or field.shape.kind != "literal":
                return None
            tags.update(dict.fromkeys(field.shape.values, option))
        if (tag := entry.node.value.get(key)) is None:
            problem = f"{_name(entry)} needs the key {key!r}"
            return [Issue("missing-key", "error", entry.key, problem, f"it is {one_of(tuple(tags))}", key, entry.node)]
        if not isinstance(tag.node.value, list | dict) and tag.node.value in tags:
            return self.check(entry, tags[tag.node.value])
        return self.check(tag, Shape("literal", values=tuple(tags)))

    def mapping(self, entry: MappingEntry, section: Section, known: tuple[str, ...] = ()) -> list[Issue]:
        """`known` are keys that were dealt with already, if the section has no field for them."""
        given = entry.node.value
        if not isinstance(given, dict):
            return [] if section.takes_anything else [self._refusal(entry, Shape("dict"))]
        self.visited.append((entry, section))
        is_rewritten = any(key not in given for key in section.rewritten_unless)
        issues: list[Issue] = []
        filled = {
            name: keys[0] for name in section.fields if (keys := [it for it in section.spellings[name] if it in given])
        }
        for key, inner in given.items():
            if key not in section.keys:
                issues += [] if key in known else _stray(inner, section, is_rewritten, len(issues) < MAX_ADVISED)
            elif key not in filled.values():
                issues.append(_second_name(inner, section, filled, is_spared=is_rewritten or key in known))
        for name, key in filled.items():
            field, inner = section.fields[name], given[key]
            if field.deprecated:
                issues.append(Issue("deprecated-key", "warning", inner.key, f"{key!r} is deprecated", "remove it"))
            found = self.check(inner, field.shape)
            issues += as_warnings(found) if is_rewritten else found
        misspelt = " ".join(it.advice for it in issues if it.rule == "unknown-key" and it.severity == "error")
        for name, field in section.fields.items():
            key = name if name in section.spellings[name] else section.spellings[name][0]
            is_missing = field.required and name not in filled and key not in known
            if is_missing and not is_rewritten and repr(key) not in misspelt:
                problem = f"{section.title or _name(entry)} needs the key {key!r}"
                advice = f"add it, as {_expected(field.shape)}" if field.shape.kind != "any" else "add it"
                issues.append(Issue("missing-key", "error", entry.key, problem, advice, key, entry.node))
        return issues


def _second_name(entry: MappingEntry, section: Section, filled: dict[str, str], *, is_spared: bool) -> Issue:
    """A key whose field another key has filled. Pydantic counts it as an extra one."""
    name = section.keys[entry.key.value]
    is_refused = section.extra == "forbid" and not is_spared and "any" not in section.fields[name].shape.rewrites
    problem = f"{entry.key.value!r} and {filled[name]!r} are two names for one key"
    return Issue("repeated-key", "error" if is_refused else "warning", entry.key, problem, "keep one of them")


def _stray(entry: MappingEntry, section: Section, is_rewritten: bool, advises: bool) -> list[Issue]:
    key, title = str(entry.key.value), section.title or "this section"
    is_refused = section.extra == "forbid" and not is_rewritten
    usable = [name for name, field in section.keys.items() if advises and not section.fields[field].deprecated]
    near = did_you_mean(key, usable, 0.7 if is_refused or section.extra == "ignore" else 0.88)
    if is_refused:
        return [Issue("unknown-key", "error", entry.key, f"{title} has no key {key!r}", near, key)]
    if section.extra == "ignore" and not is_rewritten:
        return [Issue("ignored-key", "warning", entry.key, f"{title} has no key {key!r}, and ignores it", near, key)]
    # Other keys may be welcome here, so only what looks like a slip is worth a word.
    return (
        [Issue("unknown-key", "warning", entry.key, f"{key!r} is not a known key of {title}", near, key)]
        if near
        else []
    )
