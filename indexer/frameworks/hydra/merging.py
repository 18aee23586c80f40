"""Builds a config as OmegaConf does: by merging files, and then by applying overrides.

What is merged in is shared and never changed. A mapping is copied just before something is written into it, so a
composition costs only as much as its files overlap.
"""

from typing import Any, Literal

from indexer.configs.tree import UNKNOWN, ConfigTable, ConfigValue, Place, UnknownValue
from indexer.frameworks.hydra.errors import ClashError, CompositionError
from indexer.frameworks.hydra.interpolation import is_interpolated
from indexer.frameworks.hydra.overrides import Override, Sweep
from indexer.frameworks.hydra.resolving import InterpolationError, KeyPath, Resolver, ValueAtPath, spell
from indexer.frameworks.hydra.structured import (
    FieldType,
    Structured,
    converted,
    is_dataclass_node,
    is_missing,
    type_of,
    with_schema,
)
from indexer.plumbing.findings import Suggestion, suggest

NewKeys = Literal["refused", "unless-dataclass", "allowed", "allowed-throughout"]
"""Whether a mapping takes keys that it does not have yet. Only the last holds for the dataclasses inside it too."""
_Container = Any
"""A `ConfigTable` or a list. Which keys it takes depends on which it is, and no type can say that."""
_NOWHERE = Place("")
_TYPE_NAMES = {"int": "an int", "float": "a float", "bool": "a bool", "str": "text"}


class ConfigBuilder:
    """A config under construction. Its methods raise CompositionError."""

    def __init__(self) -> None:
        self.root = ConfigTable()

    def merge(self, values: ConfigTable, new_keys: NewKeys = "unless-dataclass") -> None:
        """Lay a file's values, already moved to their package, over the config."""
        self.root = _writable(self.root, values)
        self._merge_tables(self.root, values, (), new_keys)

    def apply(self, override: Override) -> None:
        """Apply an override of a value to the composed config, which takes a new key only with a `+`."""
        if override.package is not None:
            raise override.refused(f"there is no group {override.key!r}", "only a group takes an @package")
        keys = override.key.split(".")
        if override.action == "delete":
            self._delete(override, keys)
            return
        is_container = isinstance(override.value, ConfigTable | list)
        if override.action == "add" and self._is_set(override, keys) and not is_container:
            raise override.refused(f"the config has {override.key!r} already", "leave out the +, or write ++")
        try:
            self._update(override, keys)
        except CompositionError as error:
            raise override.refused(error.problem, error.advice, error.rule, error.suggestion) from None

    # Merging

    def _merge_tables(self, target: ConfigTable, source: ConfigTable, path: KeyPath, new_keys: NewKeys) -> None:
        target.is_open |= source.is_open
        target.place = target.place or source.place
        inner_new_keys: NewKeys = "unless-dataclass" if new_keys == "allowed" else new_keys
        if new_keys == "refused" and target.is_open:
            inner_new_keys = "unless-dataclass"
        for key, value in source.items():
            place = source.places.get(key)
            if key in target:
                self._merge_value(target, value, (*path, key), place, inner_new_keys)
                continue
            if not is_dataclass_node(source):  # a subclass may add fields
                _require_room(target, (*path, key), place, new_keys)
            target.put(key, self._typed(value, type_of(target, key), (*path, key), place), place)

    def _merge_value(
        self, target: ConfigTable, value: ConfigValue, path: KeyPath, place: Place | None, new_keys: NewKeys
    ) -> None:
        key = path[-1]
        if is_interpolated(target[key]) and (isinstance(value, ConfigTable | list) or is_missing(value)):
            target[key] = self._container_behind(target[key], path)
        earlier = target[key]
        if is_missing(value):
            return
        if isinstance(earlier, ConfigTable) and isinstance(value, ConfigTable):
            target[key] = _writable(earlier, value)
            self._merge_tables(target[key], value, path, new_keys)
            return
        if isinstance(earlier, ConfigTable | list) and isinstance(value, ConfigTable | list):
            _require_same_container(earlier, value, path, place)
        if isinstance(earlier, UnknownValue) and isinstance(value, ConfigTable):
            value = value.copy()
            value.is_open = True
        target.put(key, self._typed(value, type_of(target, key), path, place), place)

    def _container_behind(self, text: str, path: KeyPath) -> ConfigValue:
        """Return the mapping or list that `${other}` stands for at this moment, or else the text as it is."""
        try:
            found = Resolver(self.root).resolve(ValueAtPath(text, path)).value
        except InterpolationError:
            return text
        return found if isinstance(found, ConfigTable | list) else text

    def _typed(self, value: ConfigValue, wanted: FieldType, path: KeyPath, place: Place | None) -> ConfigValue:
        """Return a value as a field of a dataclass holds it."""
        try:
            value = converted(value, wanted)
        except (ValueError, OverflowError):
            written = "null" if value is None else _kind_of(value)
            problem = f"{spell(path)!r} must be {_TYPE_NAMES.get(wanted.kind, f'a {wanted.kind}')}, not {written}"
            raise CompositionError(place or _NOWHERE, problem, subject=spell(path), rule="wrong-type") from None
        if isinstance(value, list) and wanted.item:
            return [self._typed(item, wanted.item, (*path, index), place) for index, item in enumerate(value)]
        if isinstance(value, ConfigTable) and wanted.blank is not None and not is_dataclass_node(value):
            filled = wanted.blank.copy()
            self._merge_tables(filled, value, path, "unless-dataclass")
            return filled
        return value

    # Overrides

    def _selected(self, override: Override, keys: list[str]) -> ValueAtPath | None:
        try:
            return Resolver(self.root).select(keys)
        except InterpolationError as error:
            if error.source:
                raise override.refused(f"Hydra reads the old value first, and {error.problem}") from None
            return None

    def _is_set(self, override: Override, keys: list[str]) -> bool:
        found = self._selected(override, keys)
        if found is None or found.value is None:
            return False
        if not isinstance(found.value, UnknownValue):
            return True
        written: ConfigValue = self.root
        for key in keys:
            written = written.get(key) if isinstance(written, ConfigTable) else None
        return is_interpolated(written)

    def _delete(self, override: Override, keys: list[str]) -> None:
        found = self._selected(override, keys)
        if found is None or found.value is None:
            raise override.refused(f"the config has no value at {override.key!r} to delete", rule="unknown-key")
        is_known = not isinstance(found.value, UnknownValue) and not isinstance(override.value, UnknownValue)
        if is_known and override.value is not None and override.value != found.value:
            raise override.refused(f"{override.key!r} is {_kind_of(found.value)}")
        parent = Resolver(self.root).select(keys[:-1])
        if isinstance(parent.value, list):
            raise override.refused("an item of a list cannot be deleted", "give the whole list")
        if is_dataclass_node(parent.value) and parent.path:
            raise override.refused(f"a field of {parent.value.schema.name} cannot be deleted")
        if isinstance(parent.value, ConfigTable):
            self.root = self.root.copy()
            container: _Container = self.root
            for key in parent.path:
                container[key] = container[key].copy()
                container = container[key]
            container.pop(keys[-1], None)

    def _update(self, override: Override, keys: list[str]) -> None:
        new_keys: NewKeys = "refused" if override.action == "set" else "allowed"
        self.root = self.root.copy()
        container: _Container = self.root
        path: KeyPath = ()
        for written in keys[:-1]:
            if isinstance(container, ConfigTable) and container.is_open:
                new_keys = "allowed"
            path = (*path, _key_in(container, written, path, override.place))
            container = _writable_child(container, path, override.place, new_keys)
            if isinstance(container, UnknownValue):
                return
        path = (*path, _key_in(container, keys[-1], path, override.place))
        self._set(container, override, path, new_keys)

    def _set(self, container: _Container, override: Override, path: KeyPath, new_keys: NewKeys) -> None:
        key = path[-1]
        value = UNKNOWN if isinstance(override.value, Sweep) else override.value
        if isinstance(container, ConfigTable) and key not in container:
            _require_room(container, path, override.place, new_keys)
        earlier = container.get(key) if isinstance(container, ConfigTable) else container[key]
        if isinstance(earlier, ConfigTable | list) and isinstance(value, ConfigTable | list):
            _require_same_container(earlier, value, path, override.place)
        if isinstance(earlier, ConfigTable) and isinstance(value, ConfigTable):
            container[key] = earlier.copy()
            self._merge_tables(container[key], value, path, "refused" if new_keys == "refused" else "unless-dataclass")
        elif isinstance(container, ConfigTable):
            container.put(key, self._typed(value, type_of(container, key), path, override.place), override.place)
        else:
            container[key] = value


def _writable(target: ConfigTable, source: ConfigTable) -> ConfigTable:
    """Return a copy to merge into. A dataclass that is merged into a mapping brings its schema along."""
    if isinstance(source, Structured) and (is_dataclass_node(source) or not isinstance(target, Structured)):
        return with_schema(target, source.schema)
    return target.copy()


def _writable_child(container: _Container, path: KeyPath, place: Place, new_keys: NewKeys) -> _Container:
    """Return a copy of what lies under a key on an override's way. What is no container makes way for a mapping."""
    key = path[-1]
    if isinstance(container, ConfigTable) and key not in container:
        _require_room(container, path, place, new_keys)
        container.put(key, None, place)
    child = container[key]
    if isinstance(child, ConfigTable | list):
        container[key] = child.copy()
    elif not isinstance(child, UnknownValue):
        blank = type_of(container, key).blank
        container[key] = ConfigTable(place) if blank is None else blank.copy()
    return container[key]


def _key_in(container: _Container, written: str, path: KeyPath, place: Place) -> str | int:
    if not isinstance(container, list):
        return written
    if not written.isdecimal() or int(written) >= len(container):
        problem = f"{spell(path)!r} is a list of {len(container)}, and has no item {written!r}"
        raise CompositionError(place, problem, "give the whole list", subject=spell(path), rule="unknown-key")
    return int(written)


def _require_room(table: ConfigTable, path: KeyPath, place: Place | None, new_keys: NewKeys) -> None:
    """Refuse a key that a mapping does not have and cannot take."""
    if new_keys in ("allowed", "allowed-throughout") or table.is_open:
        return
    if isinstance(table, Structured) and is_dataclass_node(table):
        problem = f"{table.schema.name} has no field {path[-1]!r}"
        advice = "remove it, or add the field"
    elif new_keys == "refused":
        problem = f"the config has no key {spell(path)!r}"
        holders = [key for key, inner in table.items() if isinstance(inner, ConfigTable) and path[-1] in inner]
        deeper = tuple(spell((*path[:-1], holder, path[-1])) for holder in holders)
        advice = Suggestion(spell(path), deeper).question or "put a + before it to add the key"
    else:
        return
    suggestion = suggest(str(path[-1]), map(str, table))
    raise CompositionError(
        place or _NOWHERE, problem, advice, subject=spell(path), rule="unknown-key", suggestion=suggestion
    )


def _require_same_container(earlier: ConfigValue, later: ConfigValue, path: KeyPath, place: Place | None) -> None:
    if isinstance(earlier, ConfigTable) != isinstance(later, ConfigTable):
        problem = f"{spell(path)!r} is {_kind_of(earlier)}, and {_kind_of(later)} cannot be merged into it"
        raise ClashError(place or _NOWHERE, problem, subject=spell(path), rule="wrong-type")


def _kind_of(value: ConfigValue) -> str:
    if isinstance(value, ConfigTable):
        return "a mapping"
    return "a list" if isinstance(value, list) else repr(value)
