"""Finds the registrations that a change can reach, in a graph of what uses what."""

from collections.abc import Iterable, Sequence
from posixpath import dirname

import networkx as nx

from indexer.explain.symbols import ALL_NAMES, TOP_LEVEL, Symbol, SymbolUses
from indexer.interpreter.values import Class, Function
from indexer.lock import members
from indexer.lock.records import Registration
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.paths import absolute, ancestors, is_within
from indexer.registries.ledger import Entry
from indexer.zoo.assemble import Zoo


@dataclass(frozen=True)
class ChangedPart:
    """Something that the user has changed, or asks about."""

    label: str
    symbols: list[Symbol]
    """The nodes of the graph that it touches."""
    path: str | None = None
    """Its file, if it is a whole one."""


@dataclass(frozen=True)
class Impact:
    """Something that a change reaches."""

    kind: str
    name: str
    via: list[str]
    """The chain from the change to it."""


def node_of_registration(registration_id: str) -> Symbol:
    """Return the node of `kind:name`. It is in no module."""
    return Symbol("", registration_id)


class Dependents:
    """The graph of all that the registrations use. An edge leads from a symbol to one that uses it."""

    def __init__(self, zoo: Zoo, options: Sequence[Registration]) -> None:
        """`options` are the names that files give, and that the zoo's code does not register."""
        self._zoo = zoo
        self._options = options
        self.registrations = [*zoo.entries.values(), *options]
        self._library = zoo.machine.library
        self._uses = SymbolUses(zoo.machine)
        self._configured = {record.config: record.id for record in zoo.entries.values() if record.config}
        self._graph: nx.DiGraph[Symbol] = nx.DiGraph()
        # Sorted, so that a tie between two chains is always settled alike.
        self._graph.add_edges_from(sorted(self._edges()))

    def _edges(self) -> list[tuple[Symbol, Symbol]]:
        edges = []
        for entry, record in self._zoo.entries.items():
            user = node_of_registration(record.id)
            edges += [(symbol, user) for symbol in self._used_by_registration(entry, record)]
        for option in self._options:
            edges += [(symbol, node_of_registration(option.id)) for symbol in self._used_by_option(option)]
        visited = set()
        for symbol, _ in edges:  # which grows meanwhile
            if symbol not in visited and symbol.module in self._library.files:
                visited.add(symbol)
                edges += [(used, symbol) for used in self._uses.used_by(symbol)]
        return edges

    def _used_by_registration(self, entry: Entry, record: Registration) -> list[Symbol]:
        used = [self._uses.locate(name) for name in (record.target, record.config, entry.written_path) if name]
        for kind, names in (*record.references.items(), ("loss", record.losses)):
            used += [node_of_registration(f"{kind}:{name}") for name in names]
        if record.config:
            # A model that nests another's config builds that model by name, with no import to follow.
            for field, _ in members.fields(self._zoo.classes, record.config).values():
                nested = [config for config in members.configs_in(field.shape) if config in self._configured]
                used += [node_of_registration(self._configured[config]) for config in nested]
        is_beside_definition = (
            isinstance(entry.value, Class | Function) and entry.value.scope.module.path == entry.site.path
        )
        if not is_beside_definition:
            # The file that registers it may be YAML, so its path stands for the module.
            used.append(Symbol(entry.site.path, TOP_LEVEL))
        return used

    def _used_by_option(self, option: Registration) -> list[Symbol]:
        used = [Symbol(absolute(option.file or "", self._zoo.base), TOP_LEVEL)]
        if option.target:
            used.append(self._uses.locate(option.target))
        for kind, names in option.references.items():
            used += [node_of_registration(f"{kind}:{name}") for name in names]
        return used

    def of_file(self, path: str) -> list[Symbol]:
        """Return the nodes that a change to a file, or its deletion, touches."""
        module = self._library.names.get(path) or self._former_module_name(path)
        touched = [symbol for symbol in self._graph if symbol.module in (module, path)]
        if path.endswith((".yaml", ".yml")):
            for record in self._zoo.entries.values():
                if record.run_path and is_within(path, absolute(record.run_path, self._zoo.base)):
                    touched.append(node_of_registration(record.id))
        return touched

    def _former_module_name(self, path: str) -> str | None:
        """Return the name that a deleted Python file had."""
        if not path.endswith(".py"):
            return None
        for folder in ancestors(dirname(path)):
            if folder in self._library.packages:
                below_package = path.removeprefix(folder).removesuffix(".py").removesuffix("/__init__")
                return self._library.packages[folder] + below_package.replace("/", ".")
        return None

    def of_name(self, dotted: str) -> list[Symbol]:
        """Return the nodes that a change to a definition, a module or a package touches."""
        named = self._uses.locate(dotted)
        if named.name == ALL_NAMES:
            return [symbol for symbol in self._graph if f"{symbol.module}.".startswith(f"{named.module}.")]
        return [named] if self._uses.is_bound(named) else []

    def reach(self, changes: Iterable[ChangedPart]) -> list[Impact]:
        """Return the registrations that some changes reach, each by a shortest chain."""
        labels: dict[Symbol, str] = {}
        for change in changes:
            for symbol in sorted(change.symbols):
                labels.setdefault(symbol, change.label)
        if not labels:
            return []
        self._graph.add_nodes_from(labels)
        chains = nx.multi_source_dijkstra_path(self._graph, list(labels))
        impacts = {}
        for record in self.registrations:
            if chain := chains.get(node_of_registration(record.id)):
                impacts[record.id] = Impact(record.kind, record.name, _in_words(labels[chain[0]], chain))
        return sorted(impacts.values(), key=lambda impact: (impact.kind, impact.name))


def _in_words(label: str, chain: list[Symbol]) -> list[str]:
    steps = [label]
    for position, symbol in enumerate(chain):
        step = symbol.dotted if symbol.module else symbol.name
        is_file = "/" in symbol.module
        repeats_label = position == 0 and step == label
        if not is_file and not repeats_label:
            steps.append(step)
    return steps
