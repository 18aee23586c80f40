"""Follows a library's own function with a name in hand, to see what it does with that name.

create("hub:net50")  # takes the name apart, and never asks the registry: open
create("Net50.tag")  # lowers the case, cuts off the tag, and has it: found
create("nett50")     # asks, is told no, and surely raises: refused
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

from indexer.installed.code import InstalledCode
from indexer.installed.machines import LibraryMachine
from indexer.installed.records import LibraryCall, LibraryFunction, LibrarySurvey, Reply, package_of
from indexer.installed.tables import container_at, fill, opaque_definition
from indexer.interpreter import operators
from indexer.interpreter.known import content_of, is_outside, primary
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.state import STEPS, Attempt, ExhaustedError, RaisedError
from indexer.interpreter.thrift import STEPS_PER_NAME, Thrift
from indexer.interpreter.trace import Frame
from indexer.interpreter.values import (
    MISSING,
    Dict,
    External,
    Function,
    Gap,
    Instance,
    Keywords,
    Module,
    Native,
    Partial,
    Scope,
    Table,
    Unknown,
    Value,
)
from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass
from indexer.source import facts

MADE_UP_NAME = "zqxmadeup"
"""A name that no library has, and that lowering or splitting leaves as it is."""
_ANY_ERROR = Attempt((External("builtins.BaseException"),))
_KEY_ERROR = External("builtins.KeyError")


class KeySearch(NamedTuple):
    """One search for a key in a dict or a set that outlives the call."""

    table: Table
    prefix: tuple[Hashable, ...]
    name: str
    found: Value


@dataclass
class AttemptedCall:
    """What one call came to."""

    searches: list[KeySearch]
    surely_raises: bool = False
    may_raise: bool = False
    """Some way through it raises after a search has failed."""
    imports: tuple[str, ...] = ()
    """What it imports on the way that is not read. A name that was not worked out is the empty string."""
    stored_in: tuple[Table, ...] = ()


class AskingMachine(LibraryMachine):
    """Runs a library's modules only as a call needs them, and fills their dicts from surveys."""

    def __init__(self, code: InstalledCode, package: str, surveys: Sequence[LibrarySurvey] = ()) -> None:
        super().__init__(code, package, [])
        self._surveys = surveys
        self._registries: dict[tuple[Table, tuple[Hashable, ...]], tuple[str, str]] = {}
        self._searches: list[KeySearch] = []
        self._may_raise = False
        self._steps_left = 0
        self._has_found = False
        """The call has found its component. What it goes on to do with that is not followed into further modules."""

    # Running

    def run_module(self, module: Module) -> None:
        searches, self._searches = self._searches, []
        super().run_module(module)
        kept = [table for survey in self._surveys for table in survey.tables if table.address.module == module.name]
        with self.as_top_level(module):
            for table in kept:
                if (container := container_at(module, table.address.steps, self.reveal)) is not None:
                    fill(self, container, table)
            self._note_registries(module)
        self._searches = searches

    def _note_registries(self, module: Module) -> None:
        """Find a module's registries, and give each the names that a profile has entered without a store."""
        registries = [registry for survey in self._surveys for registry in survey.registries]
        names: dict[tuple[str, str], list[str]] = defaultdict(list)
        for registry in registries:
            names[registry.name, registry.kind] += [kept.name for kept in registry.names]
        for registry in registries:
            for address in registry.tables:
                table = container_at(module, address.steps, self.reveal) if address.module == module.name else None
                if not isinstance(table, Table):
                    continue
                self._registries[table, address.prefix] = registry.name, registry.kind
                if len(registry.tables) != 1:
                    continue
                for name in names[registry.name, registry.kind]:
                    table.entries.setdefault((*address.prefix, name) if address.prefix else name, opaque_definition())

    def evaluate(self, node: facts.Expression, scope: Scope) -> Value:
        """Inside a call, whatever a module has taken from the rest of its package is read."""
        value = super().evaluate(node, scope)
        if self.frame is None or self._has_found or not is_outside(value) or isinstance(node, facts.Call):
            return value
        if isinstance(value, External) and package_of(value.name) != package_of(scope.module.name):
            return value
        return self.reveal(value)

    def call_dependency(self, callee: Value, args: list[Value], keywords: Keywords) -> Value:
        return MISSING if self._has_found else super().call_dependency(callee, args, keywords)

    def outlives_call(self, table: Table) -> bool:
        """A module may first run in the middle of the call that needs it. Its dicts last all the same."""
        return super().outlives_call(table) or (self.owner is self.questioner and table.owner is not self.questioner)

    def held(self, table: Table, item: Value) -> Value:
        found = super().held(table, item)
        key = self.key_of(item)
        *prefix, name = key if isinstance(key, tuple) and key else (key,)
        if isinstance(name, str) and self.outlives_call(table):
            if MADE_UP_NAME in name.lower() and key not in table.entries:
                found = MISSING  # even in a dict that other modules would fill
            self._searches.append(KeySearch(table, tuple(prefix), name, found))
            self._has_found |= found is not MISSING and (table, tuple(prefix)) in self._registries
        return found

    def note_raised(self, error: RaisedError) -> None:
        if self.attempts == (_ANY_ERROR,) and _is_refusal(error):
            self._may_raise |= bool(self._searches) and self._searches[-1].found is MISSING
        super().note_raised(error)

    def renew_budget(self) -> None:
        """A lookup may first fill its registry, which takes work for each name."""
        if self.owner is self.questioner:
            self._steps_left += STEPS_PER_NAME
        super().renew_budget()

    def spend(self, steps: int = 1) -> None:
        """The call has a budget of its own, apart from that of the modules which it needs."""
        if self.owner is self.questioner and self.frame:
            self._steps_left -= steps
            if self._steps_left < 0:
                raise ExhaustedError
        super().spend(steps)

    def _idle_steps_allowed(self, frame: Frame) -> int:
        return STEPS  # a lookup stores nothing, and may well go through every name

    def _attempt_call(self, dotted: str, args: list[Value], keywords: Keywords, steps: int) -> AttemptedCall:
        self._searches = []
        self._has_found = self._may_raise = False
        self.thrift = Thrift()  # or a reply would depend on how many questions came before it
        attempted = AttemptedCall(self._searches)

        def call() -> None:
            self._steps_left = STEPS
            callee = self._callable(dotted)
            self._steps_left = steps
            self.attempts = (_ANY_ERROR,)  # so that a KeyError is raised, and not merely noted
            try:
                self.call(callee, args, keywords)
            except RaisedError as error:
                attempted.surely_raises = not error.at.guards and _is_refusal(error)
                self._may_raise |= _is_refusal(error)

        trace = self.trace_of(call)
        attempted.may_raise = self._may_raise
        imports = ["" if event.is_vague else event.name for event in trace.imports if event.at.owner is self.questioner]
        attempted.imports = tuple(dict.fromkeys(imports))
        attempted.stored_in = tuple(store.table for store in trace.stores if MADE_UP_NAME in repr(store.key))
        if trace.gave_up and any(event.at.owner is self.questioner for event in trace.gave_up):
            attempted.surely_raises = False
        return attempted

    def _callable(self, dotted: str) -> Value:
        """Return what a dotted name stands for. An object that holds a registry stands for its subscript."""
        value = primary(self.reveal(External(dotted)))
        subscript = self.special(value, "__getitem__") if isinstance(value, Instance) else MISSING
        if isinstance(subscript, Partial) and isinstance(subscript.function, Function):
            return subscript
        if isinstance(content_of(value), Dict):
            return Native(lambda args, keywords: operators.subscript(self, value, args[0]), wrapped=value)
        return value

    # Asking

    def ask(self, call: LibraryCall, name: str) -> Reply:
        """Return what a call does with a name."""
        function = call.function
        args = [*self._arguments_up_to(function, name), *map(_argument, call.positional)]
        keywords = {keyword: _argument(argument) for keyword, argument in call.keywords}
        if call.has_more:
            keywords["**"] = Unknown()
        attempted = self._attempt_call(function.dotted, args, keywords, STEPS)
        last = attempted.searches[-1] if attempted.searches else None
        if function.role == "registers":
            is_taken = attempted.surely_raises and last and last.name == name and last.found is not MISSING
            return Reply("taken" if is_taken else "open", name)

        asked = [search for search in attempted.searches if (search.table, search.prefix) in self._registries]
        surveyed = {module for survey in self._surveys for module in survey.modules}
        may_have_more = any(module not in surveyed for module in attempted.imports if _may_register(module))
        if asked and last and attempted.surely_raises and not may_have_more:
            largest = max(asked, key=lambda search: len(search.table.entries))  # the others hold aliases
            has_found = any(search.found is not MISSING for search in asked)
            if not has_found:
                return self._reply("refused", largest._replace(name=asked[0].name))
            if last.found is MISSING and last.name == name:  # it has the stem, and not the whole
                return self._reply("refused", largest._replace(name=name))
        for search in asked:
            if search.found is not MISSING and _has_key(search):
                return self._reply("found", search)
        return Reply("open", name)

    def _reply(self, verdict: Literal["found", "refused"], search: KeySearch) -> Reply:
        registry, kind = self._registries[search.table, search.prefix]
        return Reply(verdict, search.name, registry, kind)

    def _arguments_up_to(self, function: LibraryFunction, name: str) -> list[Value]:
        leading: list[Value] = [Unknown() if text is None else text for text in function.leading]
        return [*leading, self._under_keys(function.keys, name)]

    def _under_keys(self, keys: Sequence[str], name: str) -> Value:
        """Return a config that has a name under some keys, and may have anything else."""
        value: Value = name
        for key in reversed(keys):
            value = Dict(self.questioner, entries={key: value}, gap=Gap())
        return value


def _argument(written: tuple[Json, ...]) -> Value:
    constant: Value = written[0] if written else Unknown()
    return constant


def _is_refusal(error: RaisedError) -> bool:
    return error.is_explicit or error.type == _KEY_ERROR


def _has_key(search: KeySearch) -> bool:
    """Tell whether a key is among a dict's entries, and not merely among those that it may have unknown to us."""
    return ((*search.prefix, search.name) if search.prefix else search.name) in search.table.entries


def _may_register(module: str) -> bool:
    return package_of(module) not in fixed_names("standard_library")
