"""How dicts, sets, lists and namespaces are read and written under guards."""

from collections.abc import Hashable
from pathlib import PurePosixPath
from typing import cast

from indexer.interpreter import trace
from indexer.interpreter.guards import UNORDERED, Guard, Guards, given, undecided
from indexer.interpreter.hierarchy import defining, is_standard_class
from indexer.interpreter.known import content_of, is_there, is_unclear, may_be_missing, why_unknown
from indexer.interpreter.state import State
from indexer.interpreter.values import (
    MAX_SIZE,
    MISSING,
    TOO_LARGE,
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
_OWN_KEYS = (str, int, float, range, type(None), Class, Function, Module, PurePosixPath, EnumMember, External)
_CHANGED = Gap("code that was not followed may have changed the list")


def _is_outside_name(key: object) -> bool:
    return isinstance(key, External) and not is_standard_class(key)


def _after(guards: Guards, start: Guards) -> Guards:
    """Guards mostly begin with the earlier ones, which need not be compared one by one."""
    return guards[len(start) :] if guards[: len(start)] == start else guards


class Tables(State):
    def __init__(self) -> None:
        super().__init__()
        self._waiting: dict[Guard, set[List]] = {}
        """The lists that have items under each guard."""

    def is_in_step(self, start: Guards) -> bool:
        """Whether, since the guards were these, each item of a loop has been certain and in its place."""
        return self.guards is start or not self._doubts(self.guards, start)

    def _doubts(self, guards: Guards, start: Guards) -> Guards:
        later = _after(guards, start)
        return tuple(guard for guard in later if (guard is UNORDERED or not guard.is_certain) and guard not in start)

    def as_item(self, item: Value, start: Guards) -> Value:
        """An item that is collected now, by code that began under the guards `start`."""
        return item if self.guards is start else self.uncertain(item, self._doubts(self.guards, start))

    def guards_since(self, born: Guards) -> Guards:
        """The open guards that were not yet there when something was made."""
        if not self.guards or self.guards is born:
            return ()
        return tuple(guard for guard in _after(self.guards, born) if not guard.is_certain and guard not in born)

    def uncertain(self, item: Value, guards: Guards) -> Value:
        """An item of a collection that is there only under these guards."""
        if not guards:
            return item
        if isinstance(item, Gap):
            return Gap(item.reason, item=item.item, guards=(*guards, *item.guards) if item.guards else ())
        if any(guard.repeats for guard in guards):
            return Gap(why_unknown(item) if is_unclear(item) else "the items are only known at run time", item=item)
        return Gap("whether it is there is only decided at run time", item=item, guards=guards)

    def new_dict(self, *, is_namespace: bool = False) -> Dict:
        return Dict(self.owner, self.guards, is_namespace=is_namespace)

    def new_list(self, items: list[Value]) -> List:
        return List(items, self.importers_guards + self.guards)

    def guards_on(self, target: List) -> Guards:
        """Those under which a change to a list is made."""
        guards = self.importers_guards + self.guards
        return self._doubts(guards, target.born) if guards else ()

    def insert(self, target: List, position: int, items: list[Value]) -> None:
        if guards := self.guards_on(target):
            items = [self.uncertain(item, guards) for item in items]
            for guard in guards:
                self._waiting.setdefault(guard, set()).add(target)
        target.items[position:position] = items
        if len(target.items) > MAX_SIZE:
            target.items[:] = [Gap(TOO_LARGE)]

    def confirm(self, guard: Guard) -> None:
        """The guard turns out to hold, and so the items that lists were given under it are there."""
        guard.is_certain = True
        for target in self._waiting.pop(guard, ()) if self._waiting else ():
            self.steps += len(target.items) // 50
            for position, item in enumerate(target.items):
                if isinstance(item, Gap) and is_there(item) and UNORDERED not in item.guards:
                    target.items[position] = item.item

    def read(self, table: Table, key: Hashable) -> Value:
        """What is known to be under a key here. MISSING may be the answer, or one of its options."""
        held = table.entries.get(key, MISSING)
        return held.under(self._open_conditions) if isinstance(held, History) else held

    def _open_conditions(self, version: Version) -> Guards | None:
        guards = version.guards
        if version.owner is not self.owner and version.owner is not None and self.loaded is not None:
            if (imported := self.loaded.get(version.owner)) is None and not version.owner.is_dependency:
                return None
            guards = (imported or ()) + guards
        return given(guards, self.importers_guards + self.guards) if guards else ()

    def write(self, table: Table, key: Hashable, value: Value) -> None:
        """Writing MISSING deletes."""
        if isinstance(value, Dict) and not value.entries and isinstance(table, Dict) and not table.is_namespace:
            value.time = min(value.time, table.time)  # it lasts as long as the dict that holds it
        is_own = table.owner is self.owner
        guards = self.guards_since(table.born) if is_own else undecided(self.guards)
        if is_own and not guards:
            if value is MISSING:
                table.entries.pop(key, None)
            else:
                table.entries[key] = value
            return
        history = table.entries.get(key, MISSING)
        if not isinstance(history, History):
            history = History([] if history is MISSING else [Version(history, None, ())])
        owner = None if is_own else self.owner
        versions = list(history.versions)
        if versions and versions[-1].owner is owner and versions[-1].guards == guards:
            overwritten = versions.pop()
            if any(guard.is_try for guard in guards):  # a handler may see it as it was
                versions.append(Version(overwritten.value, owner, (Guard(),)))
        if len(versions) > _MAX_VERSIONS:
            versions[1:3] = [Version(either([versions[1].value, versions[2].value]), None, (Guard(),))]
        table.entries[key] = History([*versions, Version(value, owner, guards)])

    def key_of(self, value: Value) -> Hashable:
        """What a value is filed under in a table: an Unknown if we cannot tell what it is equal to."""
        value = content_of(value)
        if isinstance(value, _OWN_KEYS):
            return value
        if isinstance(value, tuple):
            self.spend(1 + len(value) // 10)
            keys = tuple(map(self.key_of, value))
            return next((key for key in keys if isinstance(key, Unknown)), keys)
        if isinstance(value, Instance) and isinstance(value.of, Class):
            has_own_equality = value.of.is_dataclass or defining(value.of, "__eq__")
            return Unknown("its class has its own idea of equality") if has_own_equality else value
        if isinstance(value, Instance) and not value.is_opaque:
            return value
        return value if isinstance(value, Unknown) else Unknown(why_unknown(value))

    def held(self, table: Table, item: Value) -> Value:
        """What a dict or a set has for an item, allowing for whatever more it may hold."""
        key = self.key_of(item)
        if isinstance(key, Unknown):
            return either([self.unknown(item), MISSING]) if table.entries or table.gap else MISSING
        held = self.read(table, key)
        if not may_be_missing(held):
            return held
        if table.gap:
            return either([held, Unknown(table.gap.reason)], (table, key))
        if table.has_outside_keys or (table.entries and _is_outside_name(key)):
            return either([held, Unknown("an outside name may stand for any key")], (table, key))
        return held

    def outlives_call(self, table: Table) -> bool:
        return self.frame is None or table.time < self.frame.time

    def look_for(self, table: Table, item: Value) -> Value:
        """As `held`, for code that asks whether the item is there."""
        found = self.held(table, item)
        if isinstance(key := self.key_of(item), str | tuple) and self.outlives_call(table):
            self.trace.lookups.append(trace.KeyTest(self.now(), table, key, found))
        return found

    def put(self, table: Table, item: Value, value: Value) -> None:
        """Fills a table that is being made."""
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
        """A key keeps the position of its first store, so it matters whether an earlier one happened."""
        if not isinstance(table, Dict) or table.is_namespace:
            return False
        if key not in table.entries:
            return bool(self.guards) and UNORDERED in self.guards and UNORDERED not in table.born
        is_last = key == next(reversed(table.entries))
        return not is_last and isinstance(held := self.read(table, key), Either) and may_be_missing(held)

    def store(self, table: Table, item: Value, value: Value) -> None:
        """Changes a table that is already there."""
        if _is_outside_name(item) and isinstance(next(iter(table.entries), None), str):
            item = Unknown(why_unknown(item))  # among keys of text, it is text too
        key = self.key_of(item)
        if isinstance(key, str | tuple | Unknown) and isinstance(table, Dict) and not table.is_namespace:
            previous = MISSING if isinstance(key, Unknown) else self.read(table, key)
            if self.outlives_call(table):
                self.trace.stores.append(trace.Store(self.now(), table, key, value, previous))
                self.renew_budget()
                if isinstance(value, Dict) and not self.outlives_call(value):
                    self._keep(value, table)
        self.put(table, item, value)

    def _keep(self, made: Dict, holder: Dict) -> None:
        """A dict that the running call began empty and has filled turns out to last, and so its stores count."""
        if made.written and not made.written.items:
            made.time = holder.time
            for key, value in made.named().items():
                self.trace.stores.append(trace.Store(self.now(), made, key, value, MISSING))

    def remove(self, table: Dict | Set, item: Value) -> None:
        if isinstance(key := self.key_of(item), Unknown):
            self.distrust(table)
            return
        if self.outlives_call(table):
            self.trace.deletes.append(trace.Deletion(self.now(), table, key))
        self.write(table, key, MISSING)

    def open(self, table: Table, reason: str, overwriting: Value = MISSING) -> None:
        """The table may have got a key that we cannot name, which may be one that it had."""
        is_first = table.gap is None
        table.gap = table.gap or Gap(reason)
        if overwriting is not MISSING and isinstance(table, Dict) and not table.is_namespace:
            self.spend(len(table.entries) // 5)
            for key, held in table.entries.items():
                if is_first or not isinstance(held, Either | History):
                    table.entries[key] = self._with_doubt(held, Unknown(reason))

    def _with_doubt(self, held: Value | History, other: Value) -> History:
        versions = held.versions if isinstance(held, History) else [Version(held, None, ())]
        return History([*versions[-_MAX_VERSIONS:], Version(other, None, (Guard(),))])

    def distrust(self, value: Value, reason: str = "code that was not followed may have changed it") -> None:
        """Anything may have been added to a collection, or taken out of it."""
        value = content_of(value)
        if isinstance(value, List) and value.items[-1:] != [_CHANGED]:
            self.steps += len(value.items) // 5
            value.items[:] = [*(self.uncertain(item, (Guard(),)) for item in value.items), _CHANGED]
        elif isinstance(value, Dict | Set) and not (isinstance(value, Dict) and value.is_namespace):
            self.steps += len(value.entries) // 5
            value.gap = Gap(reason)
            for key, held in value.entries.items():
                value.entries[key] = self._with_doubt(held, Either([Unknown(reason), MISSING]))

    def pairs(self, table: Table) -> list[Value]:
        """Each key with its value, as a tuple; among them gaps for those that may or may not be there."""
        self.spend(len(table.entries) // 10)
        found: list[Value] = []
        for key in list(table.entries):
            if (held := self.read(table, key)) is MISSING:
                continue
            item = cast(Value, key)  # `key_of` gives only values
            pair = (table.keys.get(key, item) if table.keys else item, present(held))
            if may_be_missing(held):
                found.append(self.uncertain(pair, (Guard((table, key)),)))
            else:
                found.append(pair if table.is_ordered else self.uncertain(pair, (UNORDERED,)))
        if table.gap:
            found.append(Gap(table.gap.reason, item=(Unknown(table.gap.reason), Unknown(table.gap.reason))))
        return found
