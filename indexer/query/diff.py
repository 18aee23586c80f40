"""Compares two indexes: their registrations, the keys that YAML may give each one, and their docstrings."""

from collections.abc import Iterator, Mapping
from typing import Literal

from indexer.lock import members
from indexer.lock.index import Index, in_force
from indexer.lock.records import Field, Registration
from indexer.plumbing.dataclass import dataclass
from indexer.query.definition_changes import definition_changes
from indexer.query.field_changes import Difference, Topic, field_differences, new_field
from indexer.query.renames import find_renames

_KindAndName = tuple[str, str]
_MAX_NESTING = 3
"""Configs can hold each other, and a change deeper than this is reported where that config is registered."""


@dataclass(frozen=True)
class IndexChange:
    """One line of a diff: a registration, one of its fields, or a class or function, and what happened to it."""

    change: Literal["added", "removed", "renamed", "changed"]
    kind: str
    name: str
    field: str | None = None
    detail: str = ""
    breaking: bool = False
    """A YAML file that was valid before may be refused now."""
    old_name: str | None = None
    topic: Topic = ""


def compare(old: Index, new: Index) -> list[IndexChange]:
    """Return the changes from one index to another, those of models first."""
    before = _by_name(old)
    after = _by_name(new)
    removed = [registration for key, registration in before.items() if key not in after]
    added = [registration for key, registration in after.items() if key not in before]
    renames = find_renames(old, removed, new, added)
    for (kind, old_name), new_name in renames.items():
        before[kind, new_name] = before.pop((kind, old_name))

    changes: list[IndexChange] = []
    for kind, name in sorted(before.keys() | after.keys(), key=lambda key: (key[0] != "model", key)):
        was = before.get((kind, name))
        now = after.get((kind, name))
        if was and now:
            changes += _Versions(old, was, new, now, renames).changes()
        elif was:
            changes.append(_removal(old, was, after))
        elif now:
            topic: Topic = "missing target" if now.missing else ""
            changes.append(IndexChange("added", kind, name, detail=_target_text(now), topic=topic))
    for kind, target, detail in definition_changes(old, new):
        changes.append(IndexChange("changed", kind, target, detail=detail, topic="code"))
    return changes


def _by_name(index: Index) -> dict[_KindAndName, Registration]:
    groups: dict[_KindAndName, list[Registration]] = {}
    for registration in index.own:
        groups.setdefault((registration.kind, registration.name), []).append(registration)
    return {key: in_force(group)[-1] for key, group in groups.items()}


def _target_text(registration: Registration) -> str:
    if registration.missing:
        return f"{registration.target} (which is missing)"
    return registration.target or ""


def _is_a_config(index: Index, registration: Registration) -> bool:
    return registration.config is None and bool(registration.target and members.style(index, registration.target))


def _removal(old: Index, removed: Registration, after: dict[_KindAndName, Registration]) -> IndexChange:
    is_a_config = _is_a_config(old, removed)
    if is_a_config and any(other.name == removed.name and other.config for other in after.values()):
        detail = "its config is now found without a registration"
        return IndexChange("removed", removed.kind, removed.name, detail=detail)
    return IndexChange("removed", removed.kind, removed.name, breaking=_may_be_named_in_yaml(old, removed))


def _may_be_named_in_yaml(index: Index, registration: Registration) -> bool:
    return registration.kind != "loss" and not _is_a_config(index, registration) and registration.loaded is not False


def _config_to_compare(index: Index, registration: Registration) -> str | None:
    """Return the config whose fields belong to a registration. One that is a component's is compared there."""
    if registration.config:
        return members.section_config(index, registration.config, registration.kind)
    belongs_to_a_component = any(other.config == registration.target for other in index.named(registration.name))
    if _is_a_config(index, registration) and not belongs_to_a_component:
        return registration.target
    return None


@dataclass(frozen=True)
class _Versions:
    """One registration, as it was and as it is."""

    old: Index
    was: Registration
    new: Index
    now: Registration
    renames: Mapping[_KindAndName, str]
    """What follows from these, such as a list that has the new name, is no change of its own."""

    def changes(self) -> Iterator[IndexChange]:
        if self.was.name != self.now.name:
            is_breaking = _may_be_named_in_yaml(self.old, self.was)
            yield IndexChange("renamed", self.now.kind, self.now.name, breaking=is_breaking, old_name=self.was.name)
        for difference in (*self._of_target(), *self._of_lists()):
            yield self._change("changed", difference)
        old_config = _config_to_compare(self.old, self.was)
        new_config = _config_to_compare(self.new, self.now)
        if old_config and new_config:
            yield from self._of_fields(old_config, new_config, prefix="")
        elif self.was.missing or self.now.missing:  # which already explains why a config is gone
            return
        elif new_config:
            yield self._change("changed", Difference(f"now checked against {new_config}", is_breaking=True))
        elif old_config:
            yield self._change("changed", Difference("no longer has a config"))

    def _change(
        self, change: Literal["added", "removed", "changed"], difference: Difference, field: str | None = None
    ) -> IndexChange:
        detail, is_breaking, topic = difference
        return IndexChange(change, self.now.kind, self.now.name, field, detail, is_breaking, topic=topic)

    def _of_target(self) -> Iterator[Difference]:
        was, now = self.was, self.now
        is_another = was.target != now.target and was.name == now.name
        if is_another or was.missing != now.missing:
            yield Difference(f"now {_target_text(now)}, was {_target_text(was)}", now.missing and not was.missing)
        elif was.loaded is not False and now.loaded is False:
            yield Difference("no longer loaded", is_breaking=True)
        elif was.loaded is False and now.loaded is not False:
            yield Difference("now loaded")

    def _of_lists(self) -> Iterator[Difference]:
        was, now = self.was, self.now
        takes_only_listed = now.pinned is not None
        for kind in sorted(was.references.keys() | now.references.keys()):
            listed_before = {self.renames.get((kind, name), name) for name in was.references.get(kind, ())}
            listed_now = set(now.references.get(kind, ()))
            if listed_before - listed_now:
                yield Difference(f"no longer lists {', '.join(sorted(listed_before - listed_now))}", takes_only_listed)
            if listed_now - listed_before:
                yield Difference(f"now lists {', '.join(sorted(listed_now - listed_before))}")
        if takes_only_listed and was.pinned is None:
            yield Difference("now accepts only the data processors that it lists", is_breaking=True)

    def _repeats_the_name(self, was: Field, now: Field) -> bool:
        """Tell whether a field changed only with the registration, as `name: Literal["finch"]` does."""
        choices = [self.now.name if choice == self.was.name else choice for choice in was.shape.values]
        return was.shape.values != now.shape.values and choices == list(now.shape.values)

    def _of_fields(self, old_config: str, new_config: str, prefix: str) -> Iterator[IndexChange]:
        before = {name: field for name, (field, _) in members.fields(self.old, old_config).items()}
        after = {name: field for name, (field, _) in members.fields(self.new, new_config).items()}
        field_of_alias = {}
        for field in after.values():
            field_of_alias.update(dict.fromkeys(field.aliases, field.name))
        refuses_extra_keys = members.extra_policy(self.new, new_config) == "forbid"
        filled_by_code = members.filled_keys(self.new, new_config)

        for name in before:
            if name in after:
                continue
            if name in field_of_alias:
                yield self._change("removed", Difference(f"now an alias of {field_of_alias[name]}"), prefix + name)
            else:
                yield self._change("removed", Difference("", refuses_extra_keys), prefix + name)

        for name, field in after.items():
            must_be_given = field.required and name not in filled_by_code
            if name not in before:
                yield self._change("added", new_field(field, must_be_given=must_be_given), prefix + name)
                continue
            if self._repeats_the_name(before[name], field):
                continue
            for difference in field_differences(before[name], field, must_be_given=must_be_given):
                yield self._change("changed", difference, prefix + name)
            old_nested = members.configs_in(before[name].shape)
            new_nested = members.configs_in(field.shape)
            if len(old_nested) == len(new_nested) == 1 and prefix.count(".") < _MAX_NESTING:
                yield from self._of_fields(old_nested[0], new_nested[0], f"{prefix}{name}.")
