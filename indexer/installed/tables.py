"""Carries what importing a library leaves in its dicts from one machine to another, as JSON.

    MODELS = {}                    # library/registry.py: running this module alone leaves the dict empty
    register("small", Small)       # library/small.py: what this adds is frozen, and is thawed into that dict later

Only data survives. A class or a function becomes something opaque, as a lookup needs no more than to find it.
"""

from collections.abc import Callable, Hashable, Iterator

from indexer.installed.records import KeptTable, TableAddress
from indexer.interpreter.known import has_gap, may_be_missing
from indexer.interpreter.machine import Machine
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
    Module,
    Partial,
    Set,
    Table,
    Unknown,
    Value,
    present,
)
from indexer.plumbing.codec import Json
from indexer.registries.ledger import Simulation

_MAX_STEPS = 5
"""How many attributes and keys may lie between a module and a dict."""
_MAX_DEPTH = 4
"""How deep a frozen value goes: far enough for a dict of groups of records, and their attributes."""
_NOT_KEPT = "it was not kept"

Steps = tuple[str, ...]
Container = Table | List


def containers_of(module: Module) -> Iterator[tuple[Steps, Container]]:
    """Yield the dicts, sets, lists and namespaces that a module's variables lead to, each by its shortest way."""
    pending: list[tuple[Steps, Value]] = [((), module.scope.names)]
    seen: set[int] = set()
    for steps, value in pending:  # which grows meanwhile
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, Container):
            yield steps, value
        if len(steps) < 2 * _MAX_STEPS:  # an attribute takes two: one to the namespace, and one into it
            pending += [((*steps, step), inner) for step, inner in _inside(value, module)]


def container_at(module: Module, steps: Steps, reveal: Callable[[Value], Value] | None = None) -> Container | None:
    """Return what `containers_of` would yield for these steps. `reveal` makes an object that has not been made yet."""
    value: Value = module.scope.names
    for step in steps:
        value = dict(_inside(value, module)).get(step)
        if reveal and isinstance(value, Instance) and value.is_opaque:
            value = reveal(value)
    return value if isinstance(value, Container) else None


def _inside(value: Value, module: Module) -> Iterator[tuple[str, Value]]:
    """Yield the parts of a value that may lead to a container. Other modules' classes and functions are their own."""
    if isinstance(value, Dict):
        for key in value.entries:
            inner = value.get(key)
            if isinstance(inner, Instance) and inner.is_opaque and inner.content is not MISSING:
                inner = inner.content  # what a call that was first passed over has proved to give
            if isinstance(key, str | Class) and isinstance(inner, Container | Instance | Class | Function | Partial):
                yield (key if isinstance(key, str) else key.target), inner
    elif isinstance(value, Instance) and value.attributes.owner in (module, None):
        yield "(attributes)", value.attributes
        yield "(content)", value.content
    elif isinstance(value, Class) and value.scope.module is module:
        yield "(attributes)", value.scope.names
    elif isinstance(value, Partial):
        yield from ((f"({position})", argument) for position, argument in enumerate(value.args))
    elif isinstance(value, Function):
        if value.scope.module is module:
            yield "(attributes)", value.attributes
        if value.scope.kind == "function":
            yield "(closure)", value.scope.names


# Freezing


def tables_filled_by(machine: Simulation, is_author: Callable[[Module], bool]) -> list[KeptTable]:
    """Return what some modules have put in the registries, and in other modules' containers, of installed code."""
    registries = {table for table, _ in machine.ledger.tables}
    kept = []
    for module in list(machine.modules.values()):
        if not module.is_dependency or module.state != "ran":
            continue
        filled = []
        lists = []
        for steps, container in containers_of(module):
            if isinstance(container, List):
                lists.append((steps, container))
            elif container in registries and is_author(module):
                filled.append(KeptTable(TableAddress(module.name, steps), freeze(container), is_whole=True))
            elif keys := _keys_written(container, is_author):
                filled.append(KeptTable(TableAddress(module.name, steps), _frozen_table(container, keys, 0)))
            elif steps and container.gap and not (isinstance(container, Dict) and container.is_namespace):
                filled.append(KeptTable(TableAddress(module.name, steps), _frozen_table(container, [], 0)))
        # A list does not tell who has added to it. Beside a dict that others fill, they may well have.
        if filled:
            for steps, items in lists:
                if not steps[-1].startswith("__"):
                    filled.append(
                        KeptTable(TableAddress(module.name, steps), freeze(items), is_whole=is_author(module))
                    )
        kept += filled
    return kept


def _keys_written(table: Table, is_author: Callable[[Module], bool]) -> list[Hashable]:
    keys = []
    for key, entry in table.entries.items():
        if isinstance(entry, History) and any(version.owner and is_author(version.owner) for version in entry.versions):
            keys.append(key)
    return keys


def freeze(value: Value | Table, depth: int = 0) -> Json:
    """Return a value as JSON. A scalar stands for itself, and an object for anything else: `{}` for the unknown."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Class | Function | Partial):
        return {"definition": True}
    if depth > _MAX_DEPTH:
        return {}
    if isinstance(value, tuple) and not has_gap(value):
        return {"tuple": [freeze(item, depth + 1) for item in value]}
    if isinstance(value, List):
        items = [freeze(item, depth + 1) for item in value.items if not isinstance(item, Gap)]
        return {"list": items, "is_open": has_gap(value.items)}
    if isinstance(value, Table):
        return _frozen_table(value, list(value.entries), depth)
    if isinstance(value, Instance) and isinstance(value.of, Class) and value.content is MISSING:
        return {"instance": value.of.target, "attributes": freeze(value.attributes, depth + 1)}
    return {}


def _frozen_table(table: Table, keys: list[Hashable], depth: int) -> Json:
    """A key is text or a tuple of texts. Each row has it, its value, and whether it may be absent."""
    rows = []
    is_open = table.gap is not None
    for key in keys:
        entry = table.entries[key]
        value = entry.at_end() if isinstance(entry, History) else entry
        if not _is_plain_key(key):
            is_open = True
        elif value is not MISSING:
            rows.append([key, freeze(present(value), depth + 1), may_be_missing(value)])
    return {"set" if isinstance(table, Set) else "dict": rows, "is_open": is_open}


def _is_plain_key(key: Hashable) -> bool:
    return isinstance(key, str) or (isinstance(key, tuple) and all(isinstance(part, str) for part in key))


# Thawing


def fill(machine: Machine, container: Container, kept: KeptTable) -> None:
    """Put what was kept into the container that its module has just made."""
    frozen = _thaw(machine, kept.contents)
    if isinstance(container, List) and isinstance(frozen, List):
        container.items[:] = frozen.items if kept.is_whole else [*container.items, *frozen.items]
    elif isinstance(container, Table) and isinstance(frozen, Table):
        if kept.is_whole:
            container.entries.clear()
            container.gap = None
        container.entries.update(frozen.entries)
        container.gap = container.gap or frozen.gap


def opaque_definition() -> Value:
    """Return what stands for a registered class or function. It is surely there, and calling it leads nowhere."""
    return Unknown(_NOT_KEPT, truth=True)


def _thaw(machine: Machine, frozen: Json) -> Value:
    if not isinstance(frozen, dict):
        scalar: Value = frozen
        return scalar
    if "definition" in frozen:
        return opaque_definition()
    if "tuple" in frozen:
        return tuple(_thaw(machine, item) for item in frozen["tuple"])
    if "list" in frozen:
        items = [_thaw(machine, item) for item in frozen["list"]]
        return List([*items, Gap(_NOT_KEPT)] if frozen["is_open"] else items)
    if "instance" in frozen:
        cls: Value = External(frozen["instance"])
        if frozen["instance"].rpartition(".")[0] in machine.module_table:  # no other module is run for its sake
            cls = machine.reveal(cls)
        attributes = _thaw(machine, frozen["attributes"])
        if not isinstance(attributes, Dict):
            return opaque_definition()
        attributes.is_namespace = True
        return Instance(cls, [], {}, attributes)
    if "dict" not in frozen and "set" not in frozen:
        return Unknown(_NOT_KEPT)
    table = Dict() if "dict" in frozen else Set()
    table.gap = Gap(_NOT_KEPT) if frozen["is_open"] else None
    for key, held, may_be_absent in frozen.get("dict") or frozen.get("set") or ():
        value = _thaw(machine, held)
        if may_be_absent:
            value = Either([value, MISSING])
        table.entries[key if isinstance(key, str) else tuple(key)] = value
    return table
