"""Compares the merged values of two configs."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher

from indexer.plumbing.codec import ABSENT, Json
from indexer.plumbing.dataclass import dataclass

KeyPath = tuple[str | int, ...]


@dataclass(frozen=True)
class ValueDifference:
    """One place at which two configs differ. The value of a config that lacks the place is ABSENT."""

    path: KeyPath
    """The keys and positions that lead to it: in the new config, or in the old one if only that has it."""
    old: Json
    new: Json

    @property
    def change(self) -> str:
        if self.old is ABSENT:
            return "added"
        return "removed" if self.new is ABSENT else "changed"


def differences(old: Json, new: Json, path: KeyPath = ()) -> Iterator[ValueDifference]:
    """Yield the innermost places at which two values differ. The order of keys does not count."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from differences(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key))
    elif _is_list_of_mappings(old) and _is_list_of_mappings(new):
        yield from _between_lists(old, new, path)
    elif old is ABSENT or new is ABSENT or _spelling(old) != _spelling(new):
        yield ValueDifference(path, old, new)


def _is_list_of_mappings(value: Json) -> bool:
    """A list of numbers, such as a size, is easier to compare whole."""
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _between_lists(old: list[Json], new: list[Json], path: KeyPath) -> Iterator[ValueDifference]:
    """Pair the items of two lists, so that a step put into a pipeline does not change all those after it."""
    matcher = SequenceMatcher(a=list(map(_outline, old)), b=list(map(_outline, new)), autojunk=False)
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old_positions, new_positions = range(old_start, old_end), range(new_start, new_end)
        if operation == "equal":
            for old_position, new_position in zip(old_positions, new_positions, strict=True):
                yield from differences(old[old_position], new[new_position], (*path, new_position))
        else:
            yield from (ValueDifference((*path, position), old[position], ABSENT) for position in old_positions)
            yield from (ValueDifference((*path, position), ABSENT, new[position]) for position in new_positions)


def _outline(item: Json) -> str:
    """Return what tells an item from its neighbours: the name in `{type: Resize, ...}`, the key in `{Adam: ...}`.

    Whatever a library calls the key that holds the name, people write it first.
    """
    if not isinstance(item, dict) or not item:
        return _spelling(item)
    key, value = next(iter(item.items()))
    return f"{key}: {value}" if isinstance(value, str) else str(key)


def _spelling(value: Json) -> str:
    """Return a text that tells `1` from `1.0` and from `True`, as a program might."""
    return json.dumps(value)
