"""Checks a YAML node against a shape, which is the resolved type of a config's field."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from indexer.frameworks.cerebras import scalars, sections
from indexer.frameworks.cerebras.issues import (
    NOUNS,
    Issue,
    alternatives,
    as_warnings,
    missing_key,
    name_of,
    one_of,
    shape_in_words,
    value_in_words,
)
from indexer.frameworks.cerebras.keys import MappingKeys
from indexer.frameworks.cerebras.sections import Section
from indexer.lock import members
from indexer.lock.hierarchy import Hierarchy
from indexer.lock.records import Shape
from indexer.plumbing.findings import suggest
from indexer.source.yamltree import MappingEntry


class ShapeChecker:
    """Checks values as pydantic would, one file after another."""

    def __init__(self, index: Hierarchy, check_layout_part: Callable[[MappingEntry, Shape], list[Issue]]) -> None:
        """`check_layout_part` is given the kinds of shape that only a layout has, such as "the model's section"."""
        self._index = index
        self._check_layout_part = check_layout_part
        self._sections: dict[tuple[str, str], Section] = {}
        self._config_issues: dict[tuple[MappingEntry, str, str], list[Issue]] = {}
        self.visited: list[tuple[MappingEntry, Section]] = []
        """Each mapping of the current file that was checked, with the section that it was checked against."""

    def start_file(self) -> None:
        self._config_issues.clear()
        self.visited.clear()

    def section(self, target: str, within: str = "") -> Section:
        """Return the section for a config class. `within` is the pydantic class in which it is nested, if any."""
        owner = ""
        if within:
            owner = sections.options_owner(self._index, target, within)
        if (target, owner) not in self._sections:
            self._sections[target, owner] = sections.from_config(self._index, target, owner)
        return self._sections[target, owner]

    def check(self, entry: MappingEntry, shape: Shape) -> list[Issue]:
        """Return what is wrong with the value of an entry."""
        value = entry.node.value
        is_rewritten_by_code = "any" in shape.rewrites or scalars.kind_of(value) in shape.rewrites
        if shape.kind == "any" or is_rewritten_by_code:
            return []
        if shape.kind == "union":
            return self._union(entry, shape)
        if shape.kind == "config":
            return self._config(entry, shape)
        if shape.kind == "literal":
            return [] if scalars.is_choice(value, shape) else [_wrong_value(entry, shape)]
        if shape.kind in ("list", "set", "tuple", "dict"):
            return self._collection(entry, shape)
        if shape.kind in NOUNS:
            coerced = scalars.coerce(value, shape.kind, strict=shape.strict)
            if coerced is scalars.REFUSED:
                return [_wrong_value(entry, shape)]
            return _out_of_bounds(entry, coerced, shape)
        return self._check_layout_part(entry, shape)

    def mapping(self, entry: MappingEntry, section: Section, handled: tuple[str, ...] = ()) -> list[Issue]:
        """Return what is wrong with a mapping's keys and values. The zoo deals with the `handled` keys itself."""
        if not isinstance(entry.node.value, dict):
            if section.takes_anything:
                return []
            return [_wrong_value(entry, Shape("dict"))]
        self.visited.append((entry, section))
        keys = MappingKeys(entry, section, handled)
        issues = keys.extra_keys()
        for name, key in keys.filled.items():
            field = section.fields[name]
            inner = entry.node.value[key]
            if field.deprecated:
                issues.append(Issue("deprecated-key", "warning", inner.key, f"{key!r} is deprecated", "remove it"))
            value_issues = self.check(inner, field.shape)
            if keys.may_be_rewritten:
                value_issues = as_warnings(value_issues)
            issues += value_issues
        return issues + keys.missing_keys(issues)

    def _config(self, entry: MappingEntry, shape: Shape) -> list[Issue]:
        # Unions of recursive configs would otherwise try the same pair again and again.
        pair = (entry, shape.name, shape.within)
        if pair not in self._config_issues:
            self._config_issues[pair] = self.mapping(entry, self.section(shape.name, shape.within))
        return self._config_issues[pair]

    def _collection(self, entry: MappingEntry, shape: Shape) -> list[Issue]:
        value = entry.node.value
        if shape.kind == "dict" and isinstance(value, dict):
            issues = list(self._dict_entries(value, shape))
        elif shape.kind != "dict" and isinstance(value, list):
            issues = list(self._items(entry, shape))
        else:
            return [_wrong_value(entry, shape)]
        return issues + _out_of_bounds(entry, value, shape)

    def _dict_entries(self, entries: dict[object, MappingEntry], shape: Shape) -> Iterator[Issue]:
        if len(shape.of) != 2:  # a bare `dict`
            return
        key_shape, value_shape = shape.of
        for entry in entries.values():
            key_issues = self.check(MappingEntry(entry.key, entry.key), key_shape)
            yield from key_issues or self.check(entry, value_shape)

    def _items(self, entry: MappingEntry, shape: Shape) -> Iterator[Issue]:
        items = entry.node.value
        if not shape.of:  # a bare `list` or `tuple`
            return
        if shape.kind != "tuple":
            for item in items:
                yield from self.check(MappingEntry(item, item), shape.of[0])
        elif len(items) == len(shape.of):
            for item, item_shape in zip(items, shape.of, strict=True):
                yield from self.check(MappingEntry(item, item), item_shape)
        else:
            problem = f"{name_of(entry)} must have {len(shape.of)} items, not {len(items)}"
            yield Issue("wrong-type", "error", entry.key, problem)

    def _union(self, entry: MappingEntry, shape: Shape) -> list[Issue]:
        """Return nothing if any member of a union takes the value, and else the issues of the one that fits best."""
        if shape.discriminator and isinstance(entry.node.value, dict):
            options_by_tag = self._options_by_tag(shape)
            if options_by_tag is not None:
                return self._tagged_union(entry, shape.discriminator, options_by_tag)
        candidates = []
        for option in shape.of:
            if shape.bounds:
                option = replace(option, bounds=option.bounds | shape.bounds)
            issues = self.check(entry, option)
            if not issues:
                return []
            # Only a member that fits the value's outer form has something useful to say about it.
            if not any(issue.at is entry.key and issue.rule in ("wrong-type", "wrong-choice") for issue in issues):
                candidates.append(issues)
        if not candidates:
            return [_wrong_value(entry, shape)]
        return min(candidates, key=_badness)

    def _options_by_tag(self, union: Shape) -> dict[object, Shape] | None:
        """Return the member that each value of a union's discriminator picks, or None if some tag is not known."""
        options: dict[object, Shape] = {}
        for option in union.of:
            if option.kind == "none":
                continue
            if option.kind != "config":
                return None
            section = self.section(option.name, option.within)
            field = section.fields.get(union.discriminator)
            if section.takes_anything or field is None or field.aliases or field.shape.kind != "literal":
                return None
            for tag in field.shape.values:
                options[tag] = option
        return options

    def _tagged_union(self, entry: MappingEntry, key: str, options_by_tag: dict[object, Shape]) -> list[Issue]:
        tags = tuple(options_by_tag)
        tag_entry = entry.node.value.get(key)
        if tag_entry is None:
            return [missing_key(entry, key, name_of(entry), f"it is {one_of(tags)}")]
        tag = tag_entry.node.value
        if not isinstance(tag, list | dict) and tag in options_by_tag:
            return self.check(entry, options_by_tag[tag])
        return self.check(tag_entry, Shape("literal", values=tags))


def _badness(issues: list[Issue]) -> tuple[int, int]:
    errors = sum(issue.severity == "error" for issue in issues)
    return errors, len(issues)


def _wrong_value(entry: MappingEntry, shape: Shape) -> Issue:
    """Return the issue of a value that is not of a shape's type, or not among its choices."""
    value = entry.node.value
    problem = f"{name_of(entry)} must be {shape_in_words(shape)}, not {value_in_words(value)}"
    if isinstance(value, list | dict):
        return Issue("wrong-type", "error", entry.key, problem)
    choices = members.choices(shape)
    if choices and isinstance(value, str):
        suggestion = suggest(value, [choice for choice in choices if isinstance(choice, str)])
        return Issue("wrong-choice", "error", entry.key, problem, suggestion.question, suggestion=suggestion)
    if choices:
        return Issue("wrong-choice", "error", entry.key, problem)
    if value is not None and any(option.kind == "str" for option in alternatives(shape)):
        return Issue("wrong-type", "error", entry.key, problem, "put it in quotes")
    return Issue("wrong-type", "error", entry.key, problem)


def _out_of_bounds(entry: MappingEntry, value: object, shape: Shape) -> list[Issue]:
    """Return the issue of a value that breaks a bound. `value` is the entry's, after conversion to the right type."""
    rule = scalars.broken_rule(value, shape)
    if not rule:
        return []
    given = value_in_words(entry.node.value)
    if isinstance(value, list | dict):
        given = str(len(value))
    return [Issue("out-of-bounds", "error", entry.key, f"{name_of(entry)} must be {rule}, not {given}")]
