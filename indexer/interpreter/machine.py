"""The state of one simulated start-up, through which the parts of the resolver reach one another."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from indexer.interpreter import attributes, calls, expressions, imports, statements
from indexer.interpreter.budget import Budget, ExhaustedError
from indexer.interpreter.values import Class, Deferred, Guard, Module, Scope, Unknown, Value, settled
from indexer.lock.upstreams import Upstreams
from indexer.registries.ledger import Ledger, Site
from indexer.registries.profiles.schema import Profile
from indexer.registries.registrars import Registrars
from indexer.source import facts as f
from indexer.workspace.library import Library


class Edge(NamedTuple):
    module: str
    guards: tuple[Guard, ...]


class Machine:
    def __init__(self, library: Library, profiles: list[Profile], upstreams: Upstreams) -> None:
        self.library, self.profiles, self.upstreams = library, profiles, upstreams
        self.registrars = Registrars(self)
        self.ledger = Ledger()
        self.budget = Budget()
        self.modules: dict[str, Module] = {}
        self.classes: list[Class] = []
        self.edges: dict[str, list[Edge]] = {}
        """What each module imports while it runs. Start-up itself is the module with no name."""
        self.vague_imports: list[tuple[str, str]] = []
        """Each module that imports a name we do not know, with how that name starts."""
        self.unreadable: dict[str, f.Unreadable] = {}
        self.owner = ""
        """The module whose top level is running."""
        self.guards: tuple[Guard, ...] = ()
        self.site = Site("", 0)
        self.site_is_fixed = False
        self.import_depth = 0

    def evaluate(self, node: f.Expression, scope: Scope) -> Value:
        return expressions.evaluate(self, node, scope)

    def run(self, block: f.Block, scope: Scope) -> str | None:
        """Follows a block, and tells how it was left: None at its end, or the kind of its exit."""
        return statements.run(self, block, scope)

    def assign(self, target: f.Expression, value: Value, scope: Scope) -> None:
        statements.assign(self, target, value, scope)

    def call(self, callee: Value, args: list[Value], keywords: dict[str, Value] | None = None) -> Value:
        return calls.call(self, callee, args, keywords or {})

    def attribute(self, owner: Value, name: str) -> Value:
        return attributes.get(self, owner, name)

    def import_module(self, name: str) -> Value:
        return imports.import_module(self, name)

    def add_edge(self, module: str) -> None:
        self.edges.setdefault(self.owner, []).append(Edge(module, self.guards))

    def at(self, scope: Scope, site: int) -> None:
        """Notes the place that a registration made now would be reported at."""
        if not self.site_is_fixed:
            self.site = Site(scope.module.path or "", site)

    @contextmanager
    def guarded(self, *guards: Guard) -> Iterator[None]:
        self.budget.spend(len(self.guards) // 10)
        before, self.guards = self.guards, (*self.guards, *guards)
        try:
            yield
        finally:
            self.guards = before

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For questions that start-up does not ask: what they import does not count as loaded."""
        owner, self.owner = self.owner, "(aside)"
        self.budget.renew()
        try:
            yield
        except (ExhaustedError, RecursionError):
            pass
        finally:
            self.owner = owner

    def final(self, value: Value) -> Value:
        """What a deferred or late value is, now that every module has run."""
        if isinstance(value, Deferred):
            deferred, value = value, Unknown()
            with self.aside():
                value = self.evaluate(deferred.expression, deferred.scope)
        return settled(value)

    def find(self, dotted: str) -> Value:
        """What a dotted name stands for, importing as much of it as is a module."""
        value: Value = Unknown()
        with self.aside():
            value = imports.find(self, dotted)
        return value
