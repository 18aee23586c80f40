"""Knows the objects by which code reaches each registry: its dict, and the instance or class that holds the dict."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from indexer.interpreter import values
from indexer.interpreter.known import content_of
from indexer.lookups.records import RegistryKey
from indexer.lookups.symbols import Receiver, Symbol
from indexer.registries.homes import find_homes
from indexer.registries.ledger import Entry, Simulation
from indexer.registries.tables import folders


class RegistryHolders:
    def __init__(self, machine: Simulation, entries: Sequence[Entry]) -> None:
        self.tables: dict[RegistryKey, list[values.Table]] = {}
        """The dicts that each registry fills. There are none if its own code could not be followed."""
        self.variables: dict[RegistryKey, set[str]] = defaultdict(set)
        """The names of the variables that hold each registry."""
        self.lookup_functions = {call: name for profile in machine.profiles for call, name in profile.lookups.items()}
        """The functions that a profile says look a name up, as patterns of dotted names, each with its registry."""
        self._keys_by_table: dict[int, list[RegistryKey]] = defaultdict(list)
        self._holders: dict[int, tuple[values.Value, set[str]]] = {}
        self._unread: dict[values.Value, list[RegistryKey]] = defaultdict(list)

        for registry_key, table in dict.fromkeys((key_of(entry), entry.table) for entry in entries):
            self.tables.setdefault(registry_key, [])
            if table:
                self.tables[registry_key].append(table)
                self._keys_by_table[id(table)].append(registry_key)

        homes = find_homes(machine.modules.values(), [table for tables in self.tables.values() for table in tables])
        own = {key_of(entry) for entry in entries if not entry.owner.is_dependency}
        for registry_key, tables in self.tables.items():
            if not tables and registry_key not in own:
                continue  # it is a library's, which is asked by way of its own functions
            self._add_holder(
                registry_key, machine.ledger.registries[registry_key.registry].holder, registry_key.registry
            )
            for table in tables:
                if table in homes:
                    self._add_holder(registry_key, homes[table].holder, homes[table].name)

    def _add_holder(self, registry_key: RegistryKey, holder: values.Value, dotted: str) -> None:
        if holder is None:
            holder = values.External(dotted)
        variable = dotted.rpartition(".")[2]
        _, variables = self._holders.setdefault(id(holder), (holder, set()))
        variables.add(variable)
        self.variables[registry_key].add(variable)
        if not self.tables[registry_key]:
            self._unread[holder].append(registry_key)

    def __iter__(self) -> Iterator[tuple[values.Value, set[str]]]:
        """Yield each holder, with the names of its variables."""
        return iter(self._holders.values())

    def is_variable(self, name: str) -> bool:
        """Tell whether some registry is held in a variable of this name."""
        return any(name in names for names in self.variables.values())

    def is_holder(self, receiver: Receiver | None) -> bool:
        """Tell whether an object, or its class, holds a registry."""
        if isinstance(receiver, values.Instance) and id(receiver.of) in self._holders:
            return True
        return receiver is not None and id(receiver) in self._holders

    def held_in(self, mapping: Symbol | values.Value) -> Sequence[RegistryKey]:
        """Return the registry that `mapping[name]` asks, if any.

        A dict whose keys are tuples, or that several kinds share, is not asked for a plain name.
        """
        if not isinstance(mapping, (values.Dict, values.Instance)):
            return ()
        held = self._keys_by_table.get(id(content_of(mapping)), ())
        return held if len(held) == 1 else ()

    def dicts_in(self, holder: Receiver) -> list[str]:
        """Return the attributes under which a holder keeps the dict of a registry."""
        attributes = holder.attributes if isinstance(holder, values.Instance) else holder.scope.names
        return [name for name in attributes.named() if self.held_in(attributes.get(name))]

    def group_in(self, mapping: Symbol, key: str | None) -> values.Dict | None:
        """Return what a registry has under a key, if that is no component but a dict that leads to more names."""
        table = content_of(mapping) if isinstance(mapping, (values.Dict, values.Instance)) else None
        inner = table.get(key) if isinstance(table, values.Dict) and key else None
        is_group = any(id(folder) in self._keys_by_table for folder in folders(inner))
        return inner if is_group and isinstance(inner, values.Dict) else None

    # Where a registry's own code was not followed, its lookups are known only by convention.

    def asked_by_function(self, callee: Symbol) -> Sequence[RegistryKey]:
        """Return the registries that a profile says a library's function asks."""
        if not isinstance(callee, values.External):
            return ()
        asked = {name for pattern, name in self.lookup_functions.items() if fnmatchcase(callee.name, pattern)}
        return [registry_key for registry_key in self.tables if registry_key.registry in asked]

    def asked_by_method(self, receiver: Symbol, method: str) -> Sequence[RegistryKey]:
        """Return the registries that `receiver.get(name)` or `receiver.get_<kind>_class(name)` asks."""
        held = self._unread_in(receiver)
        # An object called `registry` has a method for each kind, and its own `get` is for something else.
        if method == "get" and len(held) == 1 and held[0].registry.rpartition(".")[2] != "registry":
            return held
        return [registry_key for registry_key in held if method == _getter(registry_key)]

    def conventional_methods(self, holder: values.Value) -> set[str]:
        """Return the methods by which code may ask a holder whose own code was not followed."""
        held = self._unread_in(holder)
        return {"get", *map(_getter, held)} if held else set()

    def _unread_in(self, holder: Symbol | values.Value) -> list[RegistryKey]:
        if not isinstance(holder, (values.External, values.Instance, values.Class)):
            return []
        if holder not in self._unread and isinstance(holder, values.Instance):
            return self._unread.get(holder.of, [])
        return self._unread.get(holder, [])


def key_of(entry: Entry) -> RegistryKey:
    return RegistryKey(entry.registry, entry.kind)


def _getter(registry_key: RegistryKey) -> str:
    return f"get_{registry_key.kind}_class"
