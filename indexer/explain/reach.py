"""Finds the registrations that a change can reach.

The unit is one top-level name of one module. A re-export is then only a link, and does not tie a package together.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from posixpath import dirname

import networkx as nx

from indexer.interpreter.values import Class, Function
from indexer.lock import members
from indexer.plumbing.paths import ancestors, is_within, relative
from indexer.source import facts as f
from indexer.zoo.assemble import Zoo

Node = tuple[str, str]
"""A module and a name in it. With no module it is a registration, by `kind:name`."""
_WHOLE, _BODY, _PACKAGE = "*", "(top level)", "(package)"


@dataclass(frozen=True)
class Impact:
    kind: str
    name: str
    via: list[str]
    """The chain from the change to the registration."""


class Dependents:
    def __init__(self, zoo: Zoo) -> None:
        self._zoo, self._library = zoo, zoo.machine.library
        self._known = self._library.files.keys() | self._library.namespaces
        self._tables: dict[str, dict[str, list[f.Statement]]] = {}
        self._graph: nx.DiGraph[Node] = nx.DiGraph()
        """An edge leads from a name to one that uses it."""
        pending = []
        configured = {it.config: it.id for it in zoo.entries.values() if it.config}
        for entry, record in zoo.entries.items():
            needs = [self._locate(name) for name in (record.target, record.config, entry.written_path) if name]
            needs += [
                ("", f"{kind}:{name}")
                for kind, names in (*record.references.items(), ("loss", record.losses))
                for name in names
            ]
            # A model that nests another's config builds that model by name, with no import to follow.
            fields = members.fields(zoo.classes, record.config).values() if record.config else ()
            nested = (name for field, _ in fields for name in members.configs_in(field.shape))
            needs += [("", configured[name]) for name in nested if name in configured]
            is_own_decorator = (
                isinstance(entry.value, Class | Function) and entry.value.scope.module.path == entry.site.path
            )
            needs += [(entry.site.path, _BODY)] if not is_own_decorator else []
            pending.append((("", record.id), needs))
        seen: set[Node] = set()
        edges = []
        while pending:
            user, needs = pending.pop()
            for node in dict.fromkeys(needs):
                edges.append((node, user))
                if node not in seen and node[0] in self._library.files:
                    seen.add(node)
                    pending.append((node, sorted(self._needs(node))))
        self._graph.add_edges_from(sorted(edges))

    def _locate(self, dotted: str) -> Node:
        """Splits a dotted name after the longest part that is a module, or that could have been one."""
        parts = dotted.split(".")
        length = next((n for n in range(len(parts), 0, -1) if ".".join(parts[:n]) in self._known), 0)
        module = ".".join(parts[:length])
        if length < len(parts) - 1 and self._table(module).keys().isdisjoint((parts[length], _WHOLE)):
            return ".".join(parts[: length + 1]), parts[length + 1]
        return module, parts[length] if length < len(parts) else _WHOLE

    def _table(self, module: str) -> dict[str, list[f.Statement]]:
        """The statements that bind each of a module's names. Those that bind none are its top level."""
        if module not in self._tables:
            table = self._tables.setdefault(module, defaultdict(list))
            path = self._library.files.get(module)
            for statement in self._library.statements(path) if path else ():
                for name in _bound_by(statement):
                    table[name].append(statement)
        return self._tables[module]

    def _needs(self, node: Node) -> set[Node]:
        module, name = node
        table = self._table(module)
        if name == _WHOLE:
            return {(module, other) for other in list(table) if other != _WHOLE} | self._starred(module, _WHOLE)
        found = set() if name in table or name == _BODY else self._starred(module, name)
        parent = module.rpartition(".")[0]
        if name == _BODY and parent:
            found.add((parent, _PACKAGE))
        elif name == _PACKAGE:
            return {(parent, name)} if parent else set()
        for statement in table.get(name, []):
            if isinstance(statement, f.Import):
                found.add(self._locate(self._imported(module, statement)))
            else:
                found |= {(module, _BODY), *self._mentioned(module, statement)}
        return found

    def _starred(self, module: str, name: str) -> set[Node]:
        stars = (it for it in self._table(module).get(_WHOLE, []) if isinstance(it, f.Import))
        sources = [self._library.absolute_module(self._library.files[module], star) for star in stars]
        modules = {it: self._zoo.machine.modules.get(self._library.files.get(it, "")) for it in sources}
        return {(it, name) for it, run in modules.items() if name == _WHOLE or not run or name in run.scope.names}

    def _imported(self, module: str, statement: f.Import) -> str:
        source = self._library.absolute_module(self._library.files[module], statement)
        return (
            f"{source}.{statement.name}" if statement.name else source if statement.alias else source.partition(".")[0]
        )

    def _mentioned(self, module: str, statement: f.Statement) -> Iterator[Node]:
        table = self._table(module)
        local: dict[str, list[f.Statement]] = defaultdict(list)
        for function in f.walk(statement):
            if isinstance(function, f.FunctionDef) and "import" in function.words.split():
                for inner in f.walk(self._library.body(self._library.files[module], function)):
                    if isinstance(inner, f.Import):
                        local[_bound_by(inner)[0]].append(inner)
        for word in f.words(statement[1] if isinstance(statement, f.Loop) else statement):
            head, dot, rest = word.partition(".")
            for binding in (*local.get(head, ()), *table.get(head, ())):
                if isinstance(binding, f.Import):
                    yield self._locate(self._imported(module, binding) + dot + rest)
                else:
                    yield module, head
            if head and head not in table and _WHOLE in table:
                yield from self._starred(module, head)

    def of_file(self, path: str) -> list[Node]:
        """The nodes that a change to a file, or its deletion, touches."""
        module = self._library.names.get(path) or self._former_name(path)
        found = [node for node in self._graph if node[0] in (module, path)]
        if path.endswith((".yaml", ".yml")):
            homes = [(f"{self._zoo.base}/{it.run_path}", it) for it in self._zoo.entries.values() if it.run_path]
            found += [("", it.id) for home, it in homes if is_within(relative(path, "/"), relative(home, "/"))]
        return found

    def _former_name(self, path: str) -> str | None:
        for place in ancestors(dirname(path)) if path.endswith(".py") else ():
            if place in self._library.packages:
                return (self._library.packages[place] + path[len(place) : -3].replace("/", ".")).removesuffix(
                    ".__init__"
                )
        return None

    def of_name(self, dotted: str) -> list[Node]:
        module, name = self._locate(dotted)
        if name == _WHOLE:
            return [node for node in self._graph if f"{node[0]}.".startswith(f"{module}.")]
        return [(module, name)] if name in self._table(module) else []

    def reach(self, changes: Iterable[tuple[str, list[Node]]]) -> list[Impact]:
        """Each change is what to call it and the nodes that it touches. Every chain is a shortest one."""
        labels: dict[Node, str] = {}
        for label, nodes in changes:
            for node in sorted(nodes):
                labels.setdefault(node, label)
        self._graph.add_nodes_from(labels)
        paths = nx.multi_source_dijkstra_path(self._graph, list(labels)) if labels else {}
        found = {}
        for record in self._zoo.entries.values():
            if path := paths.get(("", record.id)):
                start = dict.fromkeys([labels[path[0]], *_label(path[0])])
                found[record.id] = Impact(record.kind, record.name, [*start, *chain(*map(_label, path[1:]))])
        return sorted(found.values(), key=lambda it: (it.kind, it.name))


def _label(node: Node) -> list[str]:
    module, name = node
    return [name] if not module else [] if "/" in module else [module if name[0] in "*(" else f"{module}.{name}"]


def _bound_by(statement: f.Statement) -> list[str]:
    match statement:
        case f.Import(module, _, name, alias):
            return [alias or name or module.partition(".")[0]]
        case f.FunctionDef(name) | f.ClassDef(name):
            return [name]
        case f.Assign() | f.Augment() | f.Loop(f.Name() | f.Display()):
            return sorted({word.partition(".")[0] for word in f.words(statement[0])} - {""})
        case f.Evaluate():
            return [_BODY]
    return []
