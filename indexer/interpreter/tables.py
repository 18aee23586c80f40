"""How dicts, sets and namespaces are read and written under guards.

Each module runs only once, however many programs import it. So an entry that one module writes into another's table
keeps a `History`, and a reader sees only the versions whose module its own program has loaded.
"""

from collections.abc import Hashable
from pathlib import PurePosixPath
from typing import cast

from indexer.interpreter.gaps import GuardedLists
from indexer.interpreter.guards import UNORDERED, Guard, Guards, given, undecided
from indexer.interpreter.hierarchy import defining, is_standard_class
from indexer.interpreter.known import content_of, may_be_missing, why_unknown
from indexer.interpreter.trace import Deletion, KeyTest, Store
from indexer.interpreter.values import (
    MISSING,
    Class,
    Dict,
    Either,
    EnumMember,
    External,
    Function,
    Gap,
    History,
    Instance,
    List,
    Module,
    Set,
    Table,
    Unknown,
    Value,
    Version,
    either,
    present,
)

_MAX_VERSIONS = 12
_TYPES_THAT_ARE_KEYS = (
    str,
    int,
    float,
    range,
    type(None),
    Class,
    Function,
    Module,
    PurePosixPath,
    EnumMember,
    External,
)
_MAY_HAVE_CHANGED = Gap("code that was not followed may have changed the list")


def _is_outside_name(key: object) -> bool:
    """Return whether a key is a name such as `outside.KIND`, which may stand for any value."""
    return isinstance(key, External) and not is_standard_class(key)


def _is_plain_data(value: Value) -> bool:
    """Return whether a value is surely no component, as a number, an empty dict or text with no dot in it is not."""
    if isinstance(value, str):
        return "." not in value and ":" not in value
    return value is None or isinstance(value, (int, float)) or (isinstance(value, Dict) and not value.entries)


def _with_doubt(entry: Value | History, other: Value) -> History:
    """Return the history of an entry that may, or may not, have been overwritten with `other`."""
    versions = entry.versions if isinstance(entry, History) else [Version(entry, None, ())]
    return History([*versions[-_MAX_VERSIONS:], Version(other, None, (Guard(),))])


def _with_version(entry: Value | History, new: Version) -> History:
    """Return the history of an entry after one more write."""
    if isinstance(entry, History):
        versions = list(entry.versions)
    elif entry is MISSING:
        versions = []
    else:
        versions = [Version(entry, None, ())]

    if versions and versions[-1].owner is new.owner and versions[-1].guards == new.guards:
        overwritten = versions.pop()
        if any(guard.is_try for guard in new.guards):
            # The body of the `try` may stop between the two writes, and its handler then sees the first.
            versions.append(Version(overwritten.value, new.owner, (Guard(),)))
    if len(versions) > _MAX_VERSIONS:
        merged = either([versions[1].value, versions[2].value])
        versions[1:3] = [Version(merged, None, (Guard(),))]
    return History([*versions, new])


class Tables(GuardedLists):
    """The layer that reads and writes tables, at two levels.

    `read` and `write` take a key as it is filed, such as a variable's name. `held` and `put` take any value of the
    code, even an unknown one. `look_for`, `store` and `remove` do that too, and leave an event in the trace.
    """

    def new_dict(self, *, is_namespace: bool = False) -> Dict:
        """Return an empty dict that is made here and now."""
        return Dict(self.owner, self.guards, is_namespace=is_namespace)

    def outlives_call(self, table: Table) -> bool:
        """Return whether a table is older than the running call, and so is no mere local of it."""
        return self.frame is None or table.time < self.frame.time

    def key_of(self, value: Value) -> Hashable:
        """Return what a value is filed under in a table: an `Unknown` if we cannot tell what it is equal to."""
        if type(value) is str:
            return value
        value = content_of(value)
        if isinstance(value, _TYPES_THAT_ARE_KEYS):
            return value
        if isinstance(value, tuple):
            self.spend(1 + len(value) // 10)
            keys = tuple(map(self.key_of, value))
            for key in keys:
                if isinstance(key, Unknown):
                    return key
            return keys
        if isinstance(value, Instance) and isinstance(value.of, Class):
            has_own_equality = value.of.is_dataclass or defining(value.of, "__eq__")
            return Unknown("its class has its own idea of equality") if has_own_equality else value
        if isinstance(value, Unknown) or (isinstance(value, Instance) and not value.is_opaque):
            return value
        return Unknown(why_unknown(value))

    # Reading

    def read(self, table: Table, key: Hashable) -> Value:
        """Return what is known to be under a key here. MISSING may be the answer, or one of its options."""
        entry = table.entries.get(key, MISSING)
        if isinstance(entry, History):
            return entry.under(self._open_conditions)
        return entry

    def _open_conditions(self, version: Version) -> Guards | None:
        """Return the guards on which it depends whether a version is seen here, or None if it surely is not."""
        guards = version.guards
        if version.owner is not self.owner and version.owner is not None and self.loaded is not None:
            import_guards = self.loaded.get(version.owner)
            if import_guards is not None:
                guards = import_guards + guards
            elif not version.owner.is_dependency:  # an installed module runs on demand, with no import of it
                return None
        return given(guards, self.importers_guards + self.guards) if guards else ()

    def held(self, table: Table, item: Value) -> Value:
        """Return what a dict or a set has for an item, allowing for whatever more it may hold."""
        key = self.key_of(item)
        if isinstance(key, Unknown):
            if not table.entries and not table.gap:
                return MISSING
            return either([self.unknown(item), MISSING])
        found = self.read(table, key)
        if not may_be_missing(found):
            return found
        if table.gap:
            return either([found, Unknown(table.gap.reason)], (table, key))
        if table.has_outside_keys or (table.entries and _is_outside_name(key)):
            return either([found, Unknown("an outside name may stand for any key")], (table, key))
        return found

    def look_for(self, table: Table, item: Value) -> Value:
        """Return what `held` does, and note in the trace that the code asks whether the item is there."""
        found = self.held(table, item)
        key = self.key_of(item)
        if isinstance(key, (str, tuple)) and self.outlives_call(table):
            self.trace.lookups.append(KeyTest(self.now(), table, key, found))
        return found

    def pairs(self, table: Table) -> list[Value]:
        """Return each key with its value, as a tuple; among them gaps for those that may or may not be there."""
        self.spend(len(table.entries) // 10)
        pairs: list[Value] = []
        for key in list(table.entries):
            value = self.read(table, key)
            if value is MISSING:
                continue
            item = cast(Value, key)  # `key_of` gives only values
            if table.keys:
                item = table.keys.get(key, item)
            pair = (item, present(value))
            if may_be_missing(value):
                pairs.append(self.uncertain(pair, (Guard((table, key)),)))
            elif table.is_ordered:
                pairs.append(pair)
            else:
                pairs.append(self.uncertain(pair, (UNORDERED,)))
        if table.gap:
            reason = table.gap.reason
            pairs.append(Gap(reason, item=(Unknown(reason), Unknown(reason))))
        return pairs

    # Writing

    def write(self, table: Table, key: Hashable, value: Value) -> None:
        """Set an entry, under the present guards. Writing MISSING deletes."""
        if type(value) is Dict and not value.entries and isinstance(table, Dict) and not table.is_namespace:
            value.time = min(value.time, table.time)  # it lasts as long as the dict that holds it
        if table.owner is not self.owner:
            version = Version(value, self.owner, undecided(self.guards))
        elif self.guards and (guards := self.guards_since(table.born)):
            version = Version(value, None, guards)
        elif value is MISSING:
            table.entries.pop(key, None)
            return
        else:
            table.entries[key] = value
            return
        table.entries[key] = _with_version(table.entries.get(key, MISSING), version)

    def put(self, table: Table, item: Value, value: Value) -> None:
        """Set the value for an item, with no event in the trace. This is for filling a table that is being made."""
        key = self.key_of(item)
        if isinstance(key, Unknown):
            self.open(table, key.reason, overwriting=value if isinstance(table, Dict) else MISSING)
            return
        if key is not item and not isinstance(item, tuple):
            table.keys = table.keys or {}
            table.keys.setdefault(key, item)
        if _is_outside_name(key):
            table.has_outside_keys = True
        if self._unsettles_order(table, key):
            table.is_ordered = False
        self.write(table, key, value)

    def _unsettles_order(self, table: Table, key: Hashable) -> bool:
        """Return whether the order of a dict is no longer known once this key is written."""
        if not isinstance(table, Dict) or table.is_namespace:
            return False
        if key not in table.entries:
            return bool(self.guards) and UNORDERED in self.guards and UNORDERED not in table.born
        if key == next(reversed(table.entries)):
            return False
        # A key keeps the position of its first store, so it matters whether the earlier one happened.
        earlier = self.read(table, key)
        return isinstance(earlier, Either) and may_be_missing(earlier)

    def store(self, table: Table, item: Value, value: Value) -> None:
        """Do `table[item] = value`, and note it in the trace if the table is a dict that lasts."""
        if _is_outside_name(item) and isinstance(next(iter(table.entries), None), str):
            item = Unknown(why_unknown(item))  # among keys of text, it is text too
        key = self.key_of(item)
        if isinstance(key, (str, tuple, Unknown)) and isinstance(table, Dict) and not table.is_namespace:
            previous = MISSING if isinstance(key, Unknown) else self.read(table, key)
            if self.outlives_call(table):
                self.trace.stores.append(Store(self.now(), table, key, value, previous))
                self.renew_budget()
                if isinstance(key, str) and not _is_plain_data(value):
                    self.thrift.names_stored += 1
                if isinstance(value, Dict) and not self.outlives_call(value):
                    self._note_earlier_stores(value, table)
        self.put(table, item, value)

    def _note_earlier_stores(self, local: Dict, holder: Dict) -> None:
        """Note the stores in a dict that the running call began empty, now that it turns out to last.

        group = GROUPS.get(kind, {})
        group[name] = cls
        GROUPS[kind] = group
        """
        if local.written and not local.written.items:
            local.time = holder.time
            for key, value in local.named().items():
                self.trace.stores.append(Store(self.now(), local, key, value, MISSING))

    def remove(self, table: Dict | Set, item: Value) -> None:
        """Take an item out of a table, and note it in the trace if the table lasts."""
        key = self.key_of(item)
        if isinstance(key, Unknown):
            self.distrust(table)
            return
        if self.outlives_call(table):
            self.trace.deletes.append(Deletion(self.now(), table, key))
        self.write(table, key, MISSING)

    # Changes that cannot be followed

    def open(self, table: Table, reason: str, overwriting: Value = MISSING) -> None:
        """Note that a table may have got a key that we cannot name. `overwriting` is the value, if it got one."""
        was_complete = table.gap is None
        if was_complete:
            table.gap = Gap(reason)
        if overwriting is MISSING or not isinstance(table, Dict) or table.is_namespace:
            return
        # The key may be one that the dict already had.
        self.spend(len(table.entries) // 5)
        for key, entry in table.entries.items():
            if was_complete or not isinstance(entry, (Either, History)):
                table.entries[key] = _with_doubt(entry, Unknown(reason))

    def distrust(self, value: Value, reason: str = "code that was not followed may have changed it") -> None:
        """Note that anything may have been added to a list, a dict or a set, or taken out. Other values are let be."""
        value = content_of(value)
        if isinstance(value, Dict) and value.is_namespace:
            return
        if isinstance(value, List) and value.items[-1:] != [_MAY_HAVE_CHANGED]:
            self.steps += len(value.items) // 5
            doubted = [self.uncertain(item, (Guard(),)) for item in value.items]
            value.items[:] = [*doubted, _MAY_HAVE_CHANGED]
        elif isinstance(value, (Dict, Set)):
            self.steps += len(value.entries) // 5
            value.gap = Gap(reason)
            for key, entry in value.entries.items():
                value.entries[key] = _with_doubt(entry, Either([Unknown(reason), MISSING]))
