"""Finds the names by which modules reach a dict, and from those what to call the registry and its kind."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from indexer.interpreter.known import content_of
from indexer.interpreter.values import (
    Class,
    Dict,
    Either,
    Function,
    History,
    Instance,
    Module,
    Partial,
    Table,
    Value,
)
from indexer.lock.kinds import in_words

_DEPTH = 5
_EMPTY_WORDS = frozenset(
    "add all by call catalog class classes cls collection content data deco decorator dict do entries entry fn func"
    " index init inner item items known lookup map mapping module name names new obj objects of reg register registered"
    " registry resolver set setitem store subclass subclasses table tables the to type types wrap wrapper".split()
)


class Home(NamedTuple):
    module: Module
    name: str
    """The dotted name of the object that holds the dict, or else of the dict."""
    holder: Value
    rest: tuple[str, ...] = ()
    """The attributes and keys that lead from there to the dict."""


def find_homes(modules: Iterable[Module], wanted: Collection[Table]) -> dict[Table, Home]:
    """The shortest way to each dict, from the module that made it if there is one from there."""
    found: dict[Table, Home] = {}
    makers = list(dict.fromkeys(table.owner for table in wanted if table.owner))
    for starts in (makers, list(modules)):
        if all(table in found for table in wanted):
            break
        pending: deque[tuple[Value, Home, int]] = deque()
        for module in starts:
            for name, value in _held(module.scope.names):
                pending.append((value, Home(module, f"{module.name}.{name}", value), 0))
        _search(pending, wanted, found)
    return found


def _search(pending: deque[tuple[Value, Home, int]], wanted: Collection[Table], found: dict[Table, Home]) -> None:
    seen: set[int] = set()
    while pending:
        value, home, depth = pending.popleft()
        if not isinstance(value, Dict | Instance | Class | Function | Partial):
            continue
        if isinstance(value, Dict) and value in wanted and not depth and value.owner is home.module:
            found.setdefault(value, home)
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, Class) and "<locals>" not in value.target:
            variable = value.first_instance.variable if value.first_instance else ""
            is_only_one = variable.rpartition(".")[0] == value.scope.module.name
            home = Home(value.scope.module, variable if is_only_one else value.target, value)
        elif isinstance(value, Instance) and value.variable:
            home = Home(home.module, value.variable, value)
        elif isinstance(value, Dict) and value in wanted:
            found.setdefault(value, home)
        for key, inner in _inside(value) if depth < _DEPTH else ():
            if isinstance(key, Class):  # one table for each base class
                pending.append((inner, Home(key.scope.module, key.target, key), depth + 1))
            else:
                pending.append((inner, home._replace(rest=(*home.rest, key) if key else home.rest), depth + 1))


def _held(table: Table) -> Iterator[tuple[str | Class, Value]]:
    """Every value that each key has had, in any program."""
    for key, held in table.entries.items():
        if isinstance(key, str | Class):
            for value in [version.value for version in held.versions] if isinstance(held, History) else [held]:
                yield from ((key, option) for option in (value.options if isinstance(value, Either) else [value]))


def _inside(value: Dict | Instance | Class | Function | Partial) -> Iterator[tuple[str | Class, Value]]:
    if isinstance(value, Dict):
        yield from ((key, inner) for key, inner in _held(value) if isinstance(inner, Dict | Instance))
    elif isinstance(value, Instance):
        yield "", value.content if value.is_opaque else content_of(value)
        yield from _held(value.attributes)
    elif isinstance(value, Class):
        yield from ((key, inner) for key, inner in _held(value.scope.names) if not isinstance(inner, Function))
        yield "", value.metaclass
    elif isinstance(value, Partial):
        yield from (("", inner) for inner in (value.function, *value.args, *value.keywords.values()))
    else:
        for table in (value.attributes, value.scope.names if value.scope.kind == "function" else None):
            yield from _held(table) if table else ()
        for held in value.memo.entries.values() if value.memo else ():
            yield "", held.versions[0].value if isinstance(held, History) else held
        yield from value.defaults.items()


def kind_from(names: Iterable[str]) -> str:
    """The first of these names that says what is held, as `model` in `register_model` or `MODEL_REGISTRY` does."""
    for name in names:
        words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower())
        words = words[words.index("to") + 1 :] if "to" in words[:-1] else words
        if telling := [word for word in words if word not in _EMPTY_WORDS and word not in ("base", "meta", "mixin")]:
            return in_words("_".join(telling)).replace(" ", "_")
    return "component"
