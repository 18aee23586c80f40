"""Finds the name by which users reach a dict: its own, or that of the object or class that holds it."""

from collections import deque
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from indexer.interpreter.known import content_of
from indexer.interpreter.values import Class, Dict, Either, Function, History, Instance, Module, Partial, Table, Value

_MAX_DEPTH = 5
_Holder = Dict | Instance | Class | Function | Partial


@dataclass(frozen=True)
class Home:
    module: Module
    name: str
    """The dotted name of the object that holds the dict, or else of the dict."""
    holder: Value
    rest: tuple[str, ...] = ()
    """The attributes and keys that lead from there to the dict."""

    @property
    def last_word(self) -> str:
        return self.rest[-1] if self.rest else self.name.rpartition(".")[2]


def find_homes(modules: Iterable[Module], tables: Sequence[Table]) -> dict[Table, Home]:
    """The shortest way to each dict, from the module that made it if there is one. The order settles a tie."""
    wanted = dict.fromkeys(tables)
    found: dict[Table, Home] = {}
    _search(dict.fromkeys(table.owner for table in wanted if table.owner), wanted, found)
    _search(modules, wanted, found)
    return found


def _search(modules: Iterable[Module], wanted: Collection[Table], found: dict[Table, Home]) -> None:
    pending: deque[tuple[Value, Home, int]] = deque()
    for module in modules:
        for name, value in _held(module.scope.names):
            home = Home(module, f"{module.name}.{name}", value)
            pending.append((value, home, 0))
            if isinstance(value, Dict) and value in wanted and value.owner is module:
                found.setdefault(value, home)
    seen: set[_Holder] = set()
    while pending and len(found) < len(wanted):
        value, home, depth = pending.popleft()
        if not isinstance(value, _Holder) or value in seen:
            continue
        seen.add(value)
        home = _own_home(value, home.module) or home
        if isinstance(value, Dict) and value in wanted:
            found.setdefault(value, home)
        if depth < _MAX_DEPTH:
            pending += [(inner, _further(home, key), depth + 1) for key, inner in _inside(value)]


def _own_home(value: _Holder, module: Module) -> Home | None:
    """What has a name of its own goes by it. A class goes by its instance, if it has one beside it."""
    if isinstance(value, Class) and "<locals>" not in value.target:
        instance = value.first_instance.variable if value.first_instance else ""
        is_beside = instance.rpartition(".")[0] == value.scope.module.name
        return Home(value.scope.module, instance if is_beside else value.target, value)
    if isinstance(value, Instance) and value.variable:
        return Home(value.attributes.owner or module, value.variable, value)
    return None


def _further(home: Home, key: Hashable) -> Home:
    if isinstance(key, Class):  # one table for each base class
        return Home(key.scope.module, key.target, key)
    return replace(home, rest=(*home.rest, key)) if isinstance(key, str) else home


def _held(table: Table) -> Iterator[tuple[Hashable, Value]]:
    """Every value that each key has had, in any program."""
    for key, held in table.entries.items():
        for value in [version.value for version in held.versions] if isinstance(held, History) else [held]:
            for option in value.options if isinstance(value, Either) else [value]:
                if isinstance(option, _Holder):
                    yield key, option


def _inside(value: _Holder) -> Iterator[tuple[Hashable, Value]]:
    """What it holds, each with its key or attribute if it has one."""
    if isinstance(value, Dict):
        for key, inner in _held(value):
            if isinstance(key, str | Class) and isinstance(inner, Dict | Instance):
                yield key, inner
    elif isinstance(value, Instance):
        yield None, value.content if value.is_opaque else content_of(value)
        yield from _held(value.attributes)
    elif isinstance(value, Class):
        yield from ((key, inner) for key, inner in _held(value.scope.names) if not isinstance(inner, Function))
        yield None, value.metaclass
    elif isinstance(value, Partial):
        yield from ((None, inner) for inner in (value.function, *value.args, *value.keywords.values()))
    else:
        yield from _inside_function(value)


def _inside_function(function: Function) -> Iterator[tuple[Hashable, Value]]:
    """Its attributes, its closure, its cached results and its defaults."""
    if function.attributes:
        yield from _held(function.attributes)
    if function.scope.kind == "function":
        yield from _held(function.scope.names)
    if function.memo:
        yield from ((None, result) for _, result in _held(function.memo))
    yield from function.defaults.items()
