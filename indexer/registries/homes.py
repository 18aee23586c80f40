"""Finds the name by which users reach a dict: its own, or that of the object or class that holds it.

The dict `self._held` of `TOOLS = Registry()` in the module `shed` has the home `shed.TOOLS`, and the rest `_held`.
"""

from collections import deque
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from typing import get_args

from indexer.interpreter.known import content_of
from indexer.interpreter.values import Class, Dict, Either, Function, History, Instance, Module, Partial, Table, Value
from indexer.plumbing.dataclass import dataclass

_MAX_DEPTH = 5
"""How many attributes and keys may lie between a module and a dict. The search could else cover every object."""
_Holder = Dict | Instance | Class | Function | Partial
_HOLDERS = get_args(_Holder)


@dataclass(frozen=True)
class Home:
    """The way from a module to a dict."""

    module: Module
    name: str
    """The dotted name of the object that holds the dict, or else of the dict."""
    holder: Value
    rest: tuple[str, ...] = ()
    """The attributes and keys that lead from there to the dict."""

    @property
    def last_word(self) -> str:
        """The name that code writes before the brackets when it looks something up in the dict."""
        if self.rest:
            return self.rest[-1]
        return self.name.rpartition(".")[2]


def find_homes(modules: Iterable[Module], tables: Sequence[Table]) -> dict[Table, Home]:
    """Return the shortest way to each dict, from the module that made it if there is one. The order settles a tie."""
    wanted = dict.fromkeys(tables)
    makers = dict.fromkeys(table.owner for table in wanted if table.owner)
    homes: dict[Table, Home] = {}
    _search(makers, wanted, homes)
    _search(modules, wanted, homes)
    return homes


def _search(modules: Iterable[Module], wanted: Collection[Table], homes: dict[Table, Home]) -> None:
    """Add to `homes` the wanted dicts that the modules lead to, breadth first."""
    if len(homes) == len(wanted):
        return
    pending: deque[tuple[Value, Home, int]] = deque()
    for module in modules:
        for name, value in _holders_in(module.scope.names):
            home = Home(module, f"{module.name}.{name}", value)
            pending.append((value, home, 0))
            if isinstance(value, Dict) and value in wanted and value.owner is module:
                homes.setdefault(value, home)
    seen: set[_Holder] = set()
    while pending and len(homes) < len(wanted):
        value, home, depth = pending.popleft()
        if not isinstance(value, _Holder) or value in seen:
            continue
        seen.add(value)
        home = _own_home(value, home.module) or home
        if isinstance(value, Dict) and value in wanted:
            homes.setdefault(value, home)
        if depth < _MAX_DEPTH:
            for key, inner in _inside(value):
                if isinstance(inner, _HOLDERS) and inner not in seen:
                    pending.append((inner, _one_step_further(home, key), depth + 1))


def _own_home(value: _Holder, module: Module) -> Home | None:
    """Return the home of what has a name of its own. A class goes by its instance, if its module has one."""
    if isinstance(value, Class) and "<locals>" not in value.target:
        name = value.target
        instance = value.first_instance
        if instance and instance.variable.rpartition(".")[0] == value.scope.module.name:
            name = instance.variable
        return Home(value.scope.module, name, value)
    if isinstance(value, Instance) and value.variable:
        return Home(value.attributes.owner or module, value.variable, value)
    return None


def _one_step_further(home: Home, key: Hashable) -> Home:
    if isinstance(key, Class):  # one table for each base class, as in `REGISTRY[Optimizer]["adam"]`
        return Home(key.scope.module, key.target, key)
    if isinstance(key, str):
        return Home(home.module, home.name, home.holder, (*home.rest, key))
    return home


def _holders_in(table: Table) -> Iterator[tuple[Hashable, Value]]:
    """Yield every value that each key has had, in any program, if it can hold a dict."""
    for key, held in table.object_entries().items():
        values = [version.value for version in held.versions] if isinstance(held, History) else [held]
        for value in values:
            options = value.options if isinstance(value, Either) else [value]
            for option in options:
                if isinstance(option, _HOLDERS):
                    yield key, option


def _inside(holder: _Holder) -> Iterator[tuple[Hashable, Value]]:
    """Yield what a value holds, each with its key or attribute if it has one."""
    if isinstance(holder, Dict):
        for key, inner in _holders_in(holder):
            if isinstance(key, (str, Class)) and isinstance(inner, (Dict, Instance)):
                yield key, inner
    elif isinstance(holder, Instance):
        yield None, holder.content if holder.is_opaque else content_of(holder)
        yield from _holders_in(holder.attributes)
    elif isinstance(holder, Class):
        for key, inner in _holders_in(holder.scope.names):
            if not isinstance(inner, Function):
                yield key, inner
        yield None, holder.metaclass
    elif isinstance(holder, Partial):
        for inner in (holder.function, *holder.args, *holder.keywords.values()):
            yield None, inner
    else:
        yield from _inside_function(holder)


def _inside_function(function: Function) -> Iterator[tuple[Hashable, Value]]:
    """Yield a function's attributes, its closure, its cached results and its defaults."""
    if function.attributes:
        yield from _holders_in(function.attributes)
    if function.scope.kind == "function":
        yield from _holders_in(function.scope.names)
    if function.memo:
        for _, result in _holders_in(function.memo):
            yield None, result
    yield from function.defaults.items()
