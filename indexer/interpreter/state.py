"""Where a run stands: its guards, its calls and its budget; and how tables are read and written from there."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from indexer.interpreter import trace
from indexer.interpreter.guards import Guard, Guards, given, undecided
from indexer.interpreter.hierarchy import defining, is_subclass
from indexer.interpreter.known import content_of, dotted_name, fingerprint, is_unclear, text_of, why
from indexer.interpreter.trace import Frame, Moment, Site, Step, Trace
from indexer.interpreter.values import (
    MISSING,
    Class,
    Dict,
    Either,
    External,
    Function,
    Gap,
    History,
    Instance,
    List,
    Member,
    Module,
    Set,
    Table,
    Unknown,
    Value,
    Version,
    either,
    present,
)

STEPS = 200_000
"""The most that one top-level statement may take."""
IDLE_STEPS = 30_000
"""The most that a call may take without storing anything that outlives it."""
OUT_OF_STEPS = "working it out takes more than the limit of steps"
_REVIEW_EVERY = 2_000
_MAX_VERSIONS = 12
_OWN_KEYS = (str, int, float, type(None), Class, Function, Module, PurePosixPath, Member, External)
_IMPORT_ERROR = External("builtins.ImportError")


class ExhaustedError(Exception):
    def __init__(self, frame: Frame | None = None) -> None:
        """`frame` is the call to give up; with none it is the whole statement."""
        self.frame = frame


class RaisedError(Exception):
    """An exception in the code that is being followed."""

    def __init__(self, value: Value, at: Moment, *, is_explicit: bool) -> None:
        self.value, self.at, self.is_explicit = value, at, is_explicit
        self.type = value.of if isinstance(value, Instance) else value


@dataclass(eq=False, slots=True)
class Attempt:
    """A `try` whose body is running."""

    catches: tuple[Value, ...]
    is_doubted: bool = False
    """Something in it may have raised."""
    only_imports: bool = field(init=False)

    def __post_init__(self) -> None:
        self.only_imports = all(is_subclass(caught, _IMPORT_ERROR) for caught in self.catches)


class State:
    def __init__(self) -> None:
        self.trace = Trace()
        self.owner = Module("", None)
        """The module whose top level is running."""
        self.guards: Guards = ()
        """Those that were entered since that module began."""
        self.importers_guards: Guards = ()
        self.loaded: dict[Module, Guards] | None = {}
        """The modules of the running program, each with the guards of its import. None stands for every module."""
        self.frame: Frame | None = None
        self.attempts: tuple[Attempt, ...] = ()
        self.handling: list[Value] = []
        """The exceptions whose handlers are running."""
        self.site = Site("")
        self.step: Step | None = None
        self.steps = 0
        self.step_limit = STEPS
        self.next_review = 0

    def now(self) -> Moment:
        is_caught = any(not attempt.only_imports for attempt in self.attempts) if self.attempts else False
        return Moment(self.owner, self.site, self.guards, self.frame, self.step, is_caught)

    def at(self, module: Module, site: int) -> None:
        """Notes the place that whatever happens next is put down to."""
        if self.frame is None or not self.frame.keeps_site:
            self.site = Site(module.path or "", site)

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > self.next_review:
            self.review_budget()

    def review_budget(self) -> None:
        if self.steps > self.step_limit:
            raise ExhaustedError
        self.next_review = min(self.steps + _REVIEW_EVERY, self.step_limit)
        for frame in self.frame.stack() if self.frame else ():
            if frame.stores == len(self.trace.stores) and self.steps - frame.steps > IDLE_STEPS:
                raise ExhaustedError(frame)

    # What is not known

    def unknown(self, *values: Value, via: str = "") -> Unknown:
        """The result of an operation on values that are not all known. Such an operation may also raise."""
        self.may_raise()
        key = (via, *map(fingerprint, values)) if via else None
        reason = next((why(value) for value in values if is_unclear(value)), None)
        return Unknown(reason, key=key) if reason else Unknown(key=key)

    def may_raise(self, *, on_import: bool = False) -> None:
        self.owner.may_fail = True
        for attempt in self.attempts:
            attempt.is_doubted |= on_import or not attempt.only_imports

    def is_caught(self, exception: Value) -> bool:
        return any(is_subclass(exception, attempt.catches) is not False for attempt in self.attempts)

    def fail(self, type_name: str, message: str, *, name: str = "", within: Value = None) -> Unknown:
        """An error of Python's own. If nothing would catch it, it is noted and the run goes on without the value."""
        exception = External(f"builtins.{type_name}")
        if self.is_caught(exception):
            raise RaisedError(Instance(exception, [Unknown()], {}), self.now(), is_explicit=False)
        self.owner.may_fail = True
        self.trace.raised.append(trace.Raised(self.now(), type_name, message, name, within))
        return Unknown(message)

    def note_raised(self, error: RaisedError) -> None:
        """An exception ends a way, and is not passed on."""
        if self.is_caught(error.type):
            self.may_raise(on_import=True)
            return
        self.owner.may_fail = True
        first = error.value.args[0] if isinstance(error.value, Instance) and error.value.args else None
        name = (dotted_name(error.type) or "an error").rpartition(".")[2]
        self.trace.raised.append(trace.Raised(error.at, name, text_of(first) or "", is_explicit=error.is_explicit))

    @contextmanager
    def perhaps(self, *guards: Guard) -> Iterator[None]:
        """For code that runs only where the guards hold. If it raises, they are taken not to."""
        before, self.guards = self.guards, (*self.guards, *guards)
        self.spend(len(before) // 10)
        try:
            yield
        except RaisedError as error:
            if not guards:
                raise
            self.note_raised(error)
        finally:
            self.guards = before

    def catching(self, type_name: str, action: Callable[[], Value]) -> Value:
        """The result of an action, with MISSING in its place if it raises that error, or beside it if it may."""
        exception = External(f"builtins.{type_name}")
        before, guards = self.attempts, self.guards
        self.attempts = (*before, attempt := Attempt((exception,)))
        try:
            result = action()
            return either([result, MISSING]) if attempt.is_doubted else result
        except RaisedError as error:
            if not is_subclass(error.type, exception):
                raise
            return MISSING
        finally:
            self.attempts, self.guards = before, guards

    def guards_since(self, born: Guards) -> Guards:
        """The open guards that were not yet there when something was made."""
        if not self.guards or self.guards is born:
            return ()
        return tuple(guard for guard in self.guards if not guard.is_certain and guard not in born)

    def uncertain(self, item: Value, guards: Guards) -> Value:
        """An item of a collection that is there only under these guards."""
        if not guards:
            return item
        if isinstance(item, Gap):
            return Gap(item.reason, item=item.item, guards=(*guards, *item.guards) if item.guards else ())
        if any(guard.repeats for guard in guards):
            return Gap(why(item) if is_unclear(item) else "the items are only known at run time", item=item)
        return Gap("whether it is there is only decided at run time", item=item, guards=guards)

    # Tables

    def new_dict(self, *, is_namespace: bool = False) -> Dict:
        return Dict(self.owner, self.guards, is_namespace=is_namespace)

    def new_list(self, items: list[Value]) -> List:
        return List(items, self.guards)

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
            keys = tuple(map(self.key_of, value))
            return next((key for key in keys if isinstance(key, Unknown)), keys)
        if isinstance(value, Instance) and isinstance(value.of, Class):
            has_own_equality = value.of.is_dataclass or defining(value.of, "__eq__")
            return Unknown("its class has its own idea of equality") if has_own_equality else value
        if isinstance(value, Instance) and not value.is_opaque:
            return value
        return value if isinstance(value, Unknown) else Unknown(why(value))

    def held(self, table: Table, item: Value) -> Value:
        """What a dict or a set has for an item, allowing for whatever more it may hold."""
        key = self.key_of(item)
        if isinstance(key, Unknown):
            return either([self.unknown(item), MISSING]) if table.entries or table.gap else MISSING
        held = self.read(table, key)
        if table.gap and (held is MISSING or (isinstance(held, Either) and MISSING in held.options)):
            return either([held, Unknown(table.gap.reason)], (table, key))
        return held

    def outlives_call(self, table: Table) -> bool:
        return self.frame is None or table.time < self.frame.time

    def look_for(self, table: Table, item: Value) -> Value:
        """As `held`, for code that asks whether the item is there."""
        found = self.held(table, item)
        if isinstance(key := self.key_of(item), str | tuple) and self.outlives_call(table):
            self.trace.lookups.append(trace.Lookup(self.now(), table, key, found))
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
        self.write(table, key, value)

    def store(self, table: Table, item: Value, value: Value) -> None:
        """Changes a table that is already there."""
        key = self.key_of(item)
        if isinstance(key, str | tuple | Unknown) and isinstance(table, Dict) and not table.is_namespace:
            previous = MISSING if isinstance(key, Unknown) else self.read(table, key)
            if self.outlives_call(table):
                self.trace.stores.append(trace.Store(self.now(), table, key, value, previous))
        self.put(table, item, value)

    def remove(self, table: Dict | Set, item: Value) -> None:
        if isinstance(key := self.key_of(item), Unknown):
            self.distrust(table)
            return
        if self.outlives_call(table):
            self.trace.deletes.append(trace.Delete(self.now(), table, key))
        self.write(table, key, MISSING)

    def open(self, table: Table, reason: str, overwriting: Value = MISSING) -> None:
        """The table may have got a key that we cannot name, which may be one that it had."""
        is_first, table.gap = table.gap is None, table.gap or Gap(reason)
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
        if isinstance(value, List) and not (value.items and value.items[-1:] == [_CHANGED]):
            self.spend(len(value.items) // 5)
            value.items[:] = [*(self.uncertain(item, (Guard(),)) for item in value.items), _CHANGED]
        elif isinstance(value, Dict | Set) and not (isinstance(value, Dict) and value.is_namespace):
            self.spend(len(value.entries) // 5)
            value.gap = Gap(reason)
            for key, held in value.entries.items():
                value.entries[key] = self._with_doubt(held, Either([Unknown(reason), MISSING]))

    def pairs(self, table: Table) -> list[Value]:
        """Each key with its value, as a tuple; among them gaps for those that may or may not be there."""
        self.spend(len(table.entries) // 10)
        found: list[Value] = []
        for key in list(table.entries):
            if (held := self.read(table, key)) is not MISSING:
                pair = (table.keys.get(key, key) if table.keys else key, present(held))
                found.append(pair if pair[1] is held else self.uncertain(pair, (Guard((table, key)),)))  # type: ignore[arg-type]
        if table.gap:
            found.append(Gap(table.gap.reason, item=(Unknown(table.gap.reason), Unknown(table.gap.reason))))
        return found


_CHANGED = Gap("code that was not followed may have changed the list")
